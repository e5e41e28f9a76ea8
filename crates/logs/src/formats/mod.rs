//! Recognises each file's format, and turns its rows into events.

mod rows;

use std::path::Path;

use crate::audit::Tally;
use crate::error::{Error, Result};
use crate::events::Intake;
use crate::input::{self, Input};
use crate::table::columns::Schema;
use crate::table::delimited::Layout;

pub(crate) fn read_log(path: &Path, intake: &mut Intake<'_>, tally: &mut Tally) -> Result<()> {
    let options = intake.options;
    let schema = Schema::new(&rows::ROLES, options, true);
    let Input::Text(mut text) = input::open(path, options)? else {
        return Err(Error::in_file(&input::name_of(path), "this is not a text file. Save it as CSV"));
    };
    let Some(layout) = Layout::find(&mut text, &schema, options.format)? else { return Ok(()) };
    layout.read(text, &schema, options, tally, &mut |tally, row| rows::take(intake, tally, row))
}
