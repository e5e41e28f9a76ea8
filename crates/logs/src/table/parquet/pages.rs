//! What reading a Parquet file would hold in memory, told from the headers of its pages.
//!
//! The library unpacks a page whatever its size, and keeps its headers to itself, so they are read here first. They are
//! the `PageHeader` of parquet.thrift.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use parquet::basic::{Compression, Type};
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};

use super::thrift::{self, damaged};

/// A dictionary's entry for a text, and for a number.
const TEXT_ENTRY_BYTES: u64 = 32;
const NUMBER_ENTRY_BYTES: u64 = 12;
/// The numbers of the encodings DELTA_LENGTH_BYTE_ARRAY and DELTA_BYTE_ARRAY, and what they hold for each value of a page.
const DELTA_TEXT_ENCODINGS: [i64; 2] = [6, 7];
const DELTA_LENGTH_BYTES: u64 = 8;

/// What the pages of a row group take.
pub(super) struct GroupBytes {
    /// Each column's dictionary and largest page, and one more page being unpacked.
    pub held: u64,
    pub columns: Vec<Values>,
}

/// What the pages' headers tell of one column's values.
#[derive(Clone, Copy, Default)]
pub(super) struct Values {
    /// Their mean size in the page where that is largest.
    pub bytes: u64,
    pub has_delta_texts: bool,
}

/// Counting ends once the memory held is over `limit`.
pub(super) fn group_bytes(file: &File, group: &RowGroupMetaData, limit: u64) -> io::Result<GroupBytes> {
    let mut file = BufReader::new(file);
    let mut held = 0;
    let mut unpacking = 0;
    let mut columns = vec![Values::default(); group.num_columns()];
    for (column, values) in group.columns().iter().zip(&mut columns) {
        let is_text = matches!(column.column_type(), Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY);
        let entry_bytes = if is_text { TEXT_ENTRY_BYTES } else { NUMBER_ENTRY_BYTES };
        let (mut at, length) = column.byte_range();
        let end = at.saturating_add(length);
        let mut largest = 0;
        while at < end {
            file.seek(SeekFrom::Start(at))?;
            let mut page = Page::default();
            thrift::read_struct(&mut file, &mut |path, id, value| page.note(path, id, value))?;
            at = file.stream_position()? + page.packed;
            match page.entries {
                Some(entries) => held += page.unpacked + entry_bytes * entries,
                None => {
                    let lengths = if page.has_delta_texts { DELTA_LENGTH_BYTES * page.values } else { 0 };
                    largest = (page.unpacked + lengths).max(largest);
                    values.bytes = (page.unpacked / page.values.max(1)).max(values.bytes);
                    values.has_delta_texts |= page.has_delta_texts;
                }
            }
            unpacking = (page.packed + page.unpacked).max(unpacking);
            if held + largest + unpacking > limit {
                return Ok(GroupBytes { held: held + largest + unpacking, columns });
            }
            page.check_size(&mut file, column)?;
        }
        held += largest;
    }
    Ok(GroupBytes { held: held + unpacking, columns })
}

#[derive(Default)]
struct Page {
    packed: u64,
    unpacked: u64,
    values: u64,
    has_delta_texts: bool,
    /// Of a dictionary.
    entries: Option<u64>,
    /// The bytes at its start that are never packed.
    levels: u64,
}

impl Page {
    fn note(&mut self, path: &[i64], id: i64, value: i64) -> io::Result<()> {
        let size = u32::try_from(value).map(u64::from).map_err(|_| damaged("a page's size"));
        match (path, id) {
            ([], 2) => self.unpacked = size?,
            ([], 3) => self.packed = size?,
            ([5 | 8], 1) => self.values = size?,
            ([5], 2) | ([8], 4) => self.has_delta_texts = DELTA_TEXT_ENCODINGS.contains(&value),
            ([7], 1) => self.entries = Some(size?),
            ([8], 5 | 6) => self.levels += size?,
            _ => {}
        }
        Ok(())
    }

    /// The library unpacks gzip and Brotli to their ends, whatever size the header gave.
    fn check_size(&self, file: &mut BufReader<&File>, column: &ColumnChunkMetaData) -> io::Result<()> {
        file.seek_relative(self.levels as i64)?;
        let packed = file.take(self.packed.saturating_sub(self.levels));
        let unpacked: Box<dyn Read + '_> = match column.compression() {
            Compression::GZIP(_) => Box::new(flate2::read::MultiGzDecoder::new(packed)),
            Compression::BROTLI(_) => Box::new(brotli::Decompressor::new(packed, 8 << 10)),
            _ => return Ok(()),
        };
        // A page may be left unpacked, so an error here proves nothing.
        let size = io::copy(&mut unpacked.take(self.unpacked + 1), &mut io::sink());
        if size.is_ok_and(|size| size > self.unpacked) { Err(damaged("a page's size")) } else { Ok(()) }
    }
}
