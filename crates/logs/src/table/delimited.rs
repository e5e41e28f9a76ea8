//! CSV, TSV and their kin. The separator is the one under which the header makes most sense.

use super::EachRow;
use super::columns::Schema;
use super::grid::{Body, Grid, Header};
use super::split::{NO_SEPARATOR, Splitter};
use crate::audit::Tally;
use crate::error::Result;
use crate::input::Text;
use crate::limits::HEADER_ROWS;
use crate::options::{Format, ReadOptions};
use crate::pipeline::pipeline;

const SEPARATORS: [(u8, &str); 4] =
    [(b',', "CSV"), (b'\t', "TSV"), (b';', "CSV with semicolons"), (b'|', "CSV with vertical bars")];
const GRID_BYTES: usize = 128 << 10;

/// A separator, and the header that was found with it.
pub(crate) struct Layout {
    splitter: Splitter,
    header: Header,
    format: &'static str,
}

impl Layout {
    /// `None` if the text has no cell at all.
    pub fn find(text: &mut Text, schema: &Schema<'_>, format: Option<Format>) -> Result<Option<Layout>> {
        text.line_from(0)?;
        text.head()?;
        let mut best: Option<Layout> = None;
        for (separator, name) in SEPARATORS {
            let is_absent = best.is_some() && !text.window().as_bytes().contains(&separator);
            if is_absent || format == Some(Format::Tsv) && separator != b'\t' {
                continue;
            }
            let (mut head, mut top) = (Text::of(&text.name, text.window()), Grid::default());
            let splitter = Splitter { separator, width: None };
            while top.rows.len() < HEADER_ROWS && splitter.next_row(&mut head, &mut top)? {}
            let Some(header) = Header::find(&top, schema) else { continue };
            let merit = |header: &Header| (header.merit(schema), header.names.len());
            if best.as_ref().is_none_or(|best| merit(&header) > merit(&best.header)) {
                let width = header.names.len();
                let separator = if width == 1 { NO_SEPARATOR } else { separator };
                best = Some(Layout { splitter: Splitter { separator, width: Some(width) }, header, format: name });
            }
        }
        Ok(best)
    }

    pub fn read(
        self,
        mut text: Text,
        schema: &Schema<'_>,
        options: &ReadOptions,
        tally: &mut Tally,
        each: EachRow<'_>,
    ) -> Result<()> {
        let Layout { splitter, header, format } = self;
        tally.file().format = format.to_owned();
        let mut body = Body::new(header, schema, tally, each)?;
        let split = |hand_over: &mut dyn FnMut(&mut Grid) -> Result<()>| {
            let mut grid = Grid::default();
            while splitter.next_row(&mut text, &mut grid)? {
                if grid.text.len() + grid.cells.len() >= GRID_BYTES {
                    hand_over(&mut grid)?;
                    grid.clear();
                }
            }
            hand_over(&mut grid)
        };
        pipeline(options.threads, split, |grid| body.take(grid, tally))?;
        body.finish(tally);
        Ok(())
    }
}
