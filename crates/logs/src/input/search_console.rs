//! Search Console's download: a zip archive with a table for each tab of the report, of which one has the queries.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result};
use crate::limits::LINE_BYTES;

const QUERIES: &str = "Queries.csv";
const OTHER_TABS: [&str; 7] =
    ["Pages.csv", "Countries.csv", "Devices.csv", "Search appearance.csv", "Dates.csv", "Chart.csv", "Filters.csv"];

/// The table of queries, if `archive` is such a download. It has at most 1,000 rows.
pub(super) fn queries_in(archive: &File, name: &str) -> Result<Option<Vec<u8>>> {
    let Ok(mut archive) = zip::ZipArchive::new(archive) else { return Ok(None) };
    let Ok(table) = archive.by_name(QUERIES) else { return Ok(None) };
    let mut bytes = Vec::new();
    table.take(LINE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|cause| Error::io(name, cause))?;
    if bytes.len() > LINE_BYTES {
        let problem = format!("its {QUERIES} is over the limit of {} MiB. Unpack it", LINE_BYTES >> 20);
        return Err(Error::in_file(name, problem));
    }
    Ok(Some(bytes))
}

/// Whether `file` is one of the other tables of a download that was unpacked.
pub(super) fn is_other_tab(file: &Path) -> bool {
    file.file_name().is_some_and(|name| OTHER_TABS.iter().any(|tab| name == *tab))
        && file.with_file_name(QUERIES).is_file()
}
