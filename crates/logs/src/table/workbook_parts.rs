//! The sizes of the parts of a workbook, checked before the library reads any of them whole.

use std::fs::File;
use std::io::{self, BufReader, Read};

use quick_xml::Reader;
use quick_xml::events::Event as Xml;
use zip::ZipArchive;
use zip::result::ZipResult;

use crate::limits::{LINE_BYTES, SMALL_WORKBOOK_BYTES, WORKBOOK_GROWTH, XML_DEPTH};

/// The parts that the library keeps, by the ends of their names, with what it keeps for each tag besides the text.
const KEPT: [(&str, u64); 5] =
    [("sharedstrings.xml", 12), ("styles.xml", 256), ("theme1.xml", 32), ("workbook.xml", 128), (".rels", 128)];

/// How many times over the library may hold a cell while it reads it.
const CELL_COPIES: u64 = 4;

/// Why a workbook is not read.
pub(super) enum Excess {
    /// It unpacks to far more than any sheet does.
    Growth,
    /// One cell or tag is over the limit of a line.
    Cell,
    /// Its strings and styles would take this many bytes, or more.
    Memory(u64),
}

/// The limit that the workbook in `file` is over, if any. The zip library holds a part to the size that it declares.
pub(super) fn excess(file: &File, memory: u64) -> ZipResult<Option<Excess>> {
    let most_unpacked = file.metadata()?.len().saturating_mul(WORKBOOK_GROWTH).max(SMALL_WORKBOOK_BYTES);
    let mut archive = ZipArchive::new(BufReader::new(file))?;
    let mut unpacked: u64 = 0;
    let mut kept = 0;
    for index in 0..archive.len() {
        let name = archive.name_for_index(index).transpose()?.unwrap_or_default().to_lowercase();
        let part = archive.by_index(index)?;
        unpacked = unpacked.saturating_add(part.size());
        if unpacked > most_unpacked {
            return Ok(Some(Excess::Growth));
        }
        let tag_bytes = KEPT.iter().find(|(end, _)| name.ends_with(end)).map(|&(_, bytes)| bytes);
        kept += tag_bytes.map_or(0, |_| part.size());
        // A sheet that would fit in memory as one cell is spared being unpacked twice.
        let is_large_sheet = name.contains("sheet") && name.ends_with(".xml") && part.size() > memory / CELL_COPIES;
        if kept <= memory && (tag_bytes.is_some() || is_large_sheet) {
            let Some(tags) = count_tags(part)? else { return Ok(Some(Excess::Cell)) };
            kept += tags * tag_bytes.unwrap_or(0);
        }
        if kept > memory {
            return Ok(Some(Excess::Memory(kept)));
        }
    }
    Ok(None)
}

/// How many tags `part` has, or `None` if a cell, a shared string, or any tag or text outside them is over the limit.
fn count_tags(part: impl Read) -> io::Result<Option<u64>> {
    const ALLOWED: u64 = LINE_BYTES as u64;
    let mut reader = Reader::from_reader(BufReader::new(part).take(ALLOWED));
    let mut buffer = Vec::new();
    let mut tags = 0;
    let mut depth = 0;
    // A cell's text may come in any number of runs, which the library joins.
    let mut cell_depth = None;
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            return Ok(None);
        }
        match event.map_err(io::Error::other)? {
            Xml::Start(_) if depth == XML_DEPTH => {
                return Err(io::Error::other(format!("it is nested deeper than the limit of {XML_DEPTH} levels")));
            }
            Xml::Start(tag) => {
                tags += 2;
                cell_depth = cell_depth.or(["c", "si"].contains(&tag.local_name().as_ref()).then_some(depth));
                depth += 1;
            }
            Xml::End(_) => {
                depth -= 1;
                cell_depth = cell_depth.filter(|&outer| outer < depth);
            }
            Xml::Empty(_) => tags += 2,
            Xml::Eof => return Ok(Some(tags)),
            _ => {}
        }
        if cell_depth.is_none() {
            reader.get_mut().set_limit(ALLOWED);
        }
    }
}
