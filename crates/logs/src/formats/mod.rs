//! Recognises each file's format, and turns its rows into events.

mod access;
mod ga4;
mod pages;
mod research;
mod rows;
mod trec;
mod ubi;

use std::path::Path;

use crate::auditor::Auditor;
use crate::error::Result;
use crate::events::Intake;
use crate::input::{self, Input, Text};
use crate::options::Format;
use crate::table::columns::Schema;
use crate::table::delimited::Layout;
use crate::table::fields::Fields;
use crate::table::records::Records;
use crate::table::{self, json};

/// Lines at the top of a file, any of which may show its format.
const LINES_LOOKED_AT: usize = 10;

pub(crate) fn read_log(path: &Path, intakes: &mut [Intake<'_>], auditor: &mut Auditor) -> Result<()> {
    let intake = &mut intakes[0];
    let options = intake.options;
    let schema = Schema::new(&rows::ROLES, options, true).with_partition_of(path);
    let mut text = match input::open(path, options)? {
        Input::Text(text) => text,
        Input::Parquet(file) => return read_records(Records::Parquet(file), &schema, intake, auditor),
        workbook => {
            return table::read(workbook, &schema, options, auditor, &mut |auditor, row| {
                rows::take(intake, auditor, row)
            });
        }
    };
    let format = match options.format {
        Some(format) => format,
        None => recognise(&mut text, &schema)?,
    };
    match format {
        Format::Csv | Format::Tsv => {
            let Some(layout) = Layout::find(&mut text, &schema, options.format)? else { return Ok(()) };
            layout.read_in_parallel(text, &schema, auditor, intakes, rows::take)
        }
        Format::Json | Format::Ubi | Format::Ga4 => read_records(Records::Json(text), &schema, intake, auditor),
        Format::Access => access::read(text, intake, auditor),
        Format::Sogou => research::read_sogou(text, intake, auditor),
        Format::Orcas => research::read_orcas(text, intake, auditor),
        Format::Trec => trec::read(text, intake, auditor),
    }
}

fn recognise(text: &mut Text, schema: &Schema<'_>) -> Result<Format> {
    let head = text.head()?;
    if json::recognises(head) {
        return Ok(Format::Json);
    } else if trec::recognises(head) {
        return Ok(Format::Trec);
    }
    let mut lines = head.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).take(LINES_LOOKED_AT);
    let headerless =
        lines.find_map(|line| access::recognises(line).then_some(Format::Access).or_else(|| research::recognise(line)));
    Ok(match headerless {
        Some(format) if !Layout::find(text, schema, None)?.is_some_and(|layout| layout.is_certain(schema)) => format,
        _ => Format::Csv,
    })
}

/// Each record shows its own format, so that neither the order of records nor their split into files matters.
fn read_records(records: Records, schema: &Schema<'_>, intake: &mut Intake<'_>, auditor: &mut Auditor) -> Result<()> {
    let options = intake.options;
    let given = options.format.or(options.columns.name_for("query").map(|_| Format::Json));
    let container = records.name();
    let mut fields = Fields::new(schema);
    let mut known = None;
    records.read(schema, options.threads, auditor, &mut |auditor, line, record| {
        if given.map_or_else(|| ga4::recognises(record), |format| format == Format::Ga4) {
            known = Some("GA4 export");
            ga4::take(intake, auditor, line, record)
        } else if given.map_or_else(|| ubi::recognises(record), |format| format == Format::Ubi) {
            known = Some("OpenSearch UBI");
            ubi::take(intake, auditor, line, record)
        } else {
            fields.take(auditor, line, record, &mut |auditor, row| rows::take(intake, auditor, row))
        }
    })?;
    auditor.file().format = known.map_or_else(|| container.to_owned(), |known| format!("{known} in {container}"));
    if known.is_none() { fields.finish(auditor) } else { Ok(()) }
}
