//! What reading a Parquet file would hold in memory, told from the headers of its pages.
//!
//! The library unpacks a page whatever its size, and keeps its headers to itself, so they are read here first. They are
//! the `PageHeader` of parquet.thrift, in Thrift's compact protocol.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use parquet::basic::{Compression, Type};
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};

/// Rows that are decoded together. They keep their pages in memory.
pub(super) const BATCH_ROWS: usize = 16;
/// A footer grows by about this much when it is parsed.
const FOOTER_GROWTH: u64 = 8;
/// A dictionary's entry for a text, and for a number.
const TEXT_ENTRY_BYTES: u64 = 32;
const NUMBER_ENTRY_BYTES: u64 = 12;
/// A value of a list, on its way to a record.
const VALUE_BYTES: u64 = 128;
/// Statistics, within the header of a data page, are the deepest.
const DEEPEST_STRUCT: usize = 3;

/// The memory that the list of row groups takes.
pub(super) fn footer_bytes(mut file: &File) -> io::Result<u64> {
    let size = file.seek(SeekFrom::End(-8))?;
    let mut tail = [[0; 4]; 2];
    file.read_exact(tail.as_flattened_mut())?;
    let [length, magic] = tail;
    let length = u64::from(u32::from_le_bytes(length));
    if magic == *b"PAR1" && length <= size { Ok(FOOTER_GROWTH * length) } else { Err(damaged("its footer")) }
}

/// The memory that a row group takes: each column's dictionary and largest page, and one more page being unpacked.
/// Counting ends once it is over `limit`.
pub(super) fn group_bytes(file: &File, group: &RowGroupMetaData, limit: u64) -> io::Result<u64> {
    let mut file = BufReader::new(file);
    let mut held = 0;
    let mut unpacking = 0;
    for column in group.columns() {
        let values_a_row = column.num_values() / group.num_rows().max(1);
        held += VALUE_BYTES * values_a_row.clamp(0, u32::MAX.into()) as u64;
        let is_text = matches!(column.column_type(), Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY);
        let entry_bytes = if is_text { TEXT_ENTRY_BYTES } else { NUMBER_ENTRY_BYTES };
        let (mut at, length) = column.byte_range();
        let end = at.saturating_add(length);
        let mut largest = 0;
        while at < end {
            file.seek(SeekFrom::Start(at))?;
            let mut page = Page::default();
            page.read_struct(&mut file, &[])?;
            at = file.stream_position()? + page.packed;
            match page.entries {
                Some(entries) => held += page.unpacked + entry_bytes * entries,
                None => largest = page.unpacked.max(largest),
            }
            unpacking = (page.packed + page.unpacked).max(unpacking);
            if held + largest + unpacking > limit {
                return Ok(held + largest + unpacking);
            }
            page.check_size(&mut file, column)?;
        }
        held += largest;
    }
    Ok(held + unpacking)
}

#[derive(Default)]
struct Page {
    packed: u64,
    unpacked: u64,
    /// Of a dictionary.
    entries: Option<u64>,
    /// The bytes at its start that are never packed.
    levels: u64,
}

impl Page {
    /// `path` has the ids of the fields that lead to this struct.
    fn read_struct(&mut self, bytes: &mut impl Read, path: &[i64]) -> io::Result<()> {
        let mut id: i64 = 0;
        loop {
            let head = byte(bytes)?;
            if head == 0 {
                return Ok(());
            }
            id = if head >> 4 == 0 { signed(bytes)? } else { id.wrapping_add((head >> 4).into()) };
            match head & 0x0f {
                // A boolean, whose value is its type.
                1 | 2 => {}
                // An integer of 16, 32 or 64 bits.
                4..=6 => self.note(path, id, signed(bytes)?)?,
                // A string.
                8 => {
                    let length = unsigned(bytes)?;
                    io::copy(&mut bytes.take(length), &mut io::sink())?;
                }
                12 if path.len() < DEEPEST_STRUCT => self.read_struct(bytes, &[path, &[id]].concat())?,
                _ => return Err(damaged("a page's header")),
            }
        }
    }

    fn note(&mut self, path: &[i64], id: i64, value: i64) -> io::Result<()> {
        let size = u32::try_from(value).map(u64::from).map_err(|_| damaged("a page's size"));
        match (path, id) {
            ([], 2) => self.unpacked = size?,
            ([], 3) => self.packed = size?,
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

fn byte(bytes: &mut impl Read) -> io::Result<u8> {
    let mut byte = [0];
    bytes.read_exact(&mut byte).map(|()| byte[0])
}

fn unsigned(bytes: &mut impl Read) -> io::Result<u64> {
    let mut value = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = byte(bytes)?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(damaged("a page's header"))
}

fn signed(bytes: &mut impl Read) -> io::Result<i64> {
    unsigned(bytes).map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
}

fn damaged(part: &str) -> io::Error {
    io::Error::other(format!("{part} is damaged"))
}
