//! Recognises each file's format, and turns its rows into events.

mod access;
mod algolia;
mod ga4;
mod pages;
mod research;
mod rows;
mod segment;
mod shop;
mod trec;
mod ubi;

use std::path::Path;

use self::access::{NamedRequests, Requests};
use crate::auditor::Auditor;
use crate::error::Result;
use crate::events::Intake;
use crate::input::{self, Input, Text};
use crate::options::Format;
use crate::table::columns::Schema;
use crate::table::delimited::Layout;
use crate::table::fields::Fields;
use crate::table::names::fold;
use crate::table::records::Records;
use crate::table::{self, json};

/// Lines at the top of a file, any of which may show its format.
const LINES_LOOKED_AT: usize = 10;

pub(crate) fn read_log(path: &Path, intakes: &mut [Intake<'_>], auditor: &mut Auditor) -> Result<()> {
    let intake = &mut intakes[0];
    let options = intake.options;
    let schema = Schema::new(&rows::ROLES, options, true).with_partition_of(path);
    let of_requests = Schema::new(&access::ROLES, options, false).with_partition_of(path);
    let mut text = match input::open(path, options)? {
        Input::Text(text) => text,
        Input::Parquet(file) => return read_records(Records::Parquet(file), &schema, &of_requests, intake, auditor),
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
            if let Some(layout) = layout_of_requests(&mut text, &layout, &schema, &of_requests, options.format)? {
                let mut requests = Requests::default();
                layout.read(text, &of_requests, auditor, &mut |auditor, row| {
                    requests.take_named(intake, auditor, row.place, &row.values)
                })?;
                auditor.file().format.insert_str(0, "access log in ");
                requests.finish(auditor);
                return Ok(());
            }
            layout.read_in_parallel(text, &schema, auditor, intakes, rows::take)
        }
        Format::Access if !json::recognises(text.head()?) => access::read(text, intake, auditor),
        Format::Json | Format::Ubi | Format::Ga4 | Format::Access => {
            read_records(Records::Json(text), &schema, &of_requests, intake, auditor)
        }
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
    if lines.clone().any(access::names_fields) {
        return Ok(Format::Access);
    }
    let headerless =
        lines.find_map(|line| access::recognises(line).then_some(Format::Access).or_else(|| research::recognise(line)));
    Ok(match headerless {
        Some(format) if !Layout::find(text, schema, None)?.is_some_and(|layout| layout.is_certain(schema)) => format,
        _ => Format::Csv,
    })
}

/// The layout of a table of requests, unless the table has a column of queries that is not their parameters.
fn layout_of_requests(
    text: &mut Text,
    as_log: &Layout,
    schema: &Schema<'_>,
    of_requests: &Schema<'_>,
    format: Option<Format>,
) -> Result<Option<Layout>> {
    let query = as_log.column(schema, "query").map(fold);
    if query.is_some_and(|name| name != "querystring") {
        return Ok(None);
    }
    Ok(Layout::find(text, of_requests, format)?.filter(|layout| layout.is_certain(of_requests)))
}

/// Each record shows its own format, so that neither the order of records nor their split into files matters.
fn read_records(
    records: Records,
    schema: &Schema<'_>,
    of_requests: &Schema<'_>,
    intake: &mut Intake<'_>,
    auditor: &mut Auditor,
) -> Result<()> {
    let options = intake.options;
    let given = options.format.or(options.columns.name_for("query").map(|_| Format::Json));
    let is = |format, recognises: &dyn Fn() -> bool| given.map_or_else(recognises, |given| given == format);
    let container = records.name();
    let mut fields = Fields::new(schema);
    let mut named = NamedRequests::new(of_requests);
    let mut known = None;
    records.read(schema, options.threads, auditor, &mut |auditor, line, record| {
        if is(Format::Ga4, &|| ga4::recognises(record)) {
            known = Some("GA4 export");
            ga4::take(intake, auditor, line, record)
        } else if is(Format::Ubi, &|| ubi::recognises(record, &schema.partition)) {
            known = Some("OpenSearch UBI");
            ubi::take(intake, auditor, line, record)
        } else if given.is_none() && segment::recognises(record) {
            known = Some("Segment events");
            segment::take(intake, auditor, line, record)
        } else if given.is_none() && algolia::recognises(record) {
            known = Some("Algolia");
            algolia::take(intake, auditor, line, record)
        } else if is(Format::Access, &|| true) && named.take(intake, auditor, line, record)? {
            known = Some("access log");
            Ok(())
        } else {
            fields.take(auditor, line, record, &mut |auditor, row| rows::take(intake, auditor, row))
        }
    })?;
    named.requests.finish(auditor);
    auditor.file().format = known.map_or_else(|| container.to_owned(), |known| format!("{known} in {container}"));
    if known.is_none() { fields.finish(auditor) } else { Ok(()) }
}
