//! What a column of delta-encoded texts takes once it is decoded.
//!
//! Each text is stored as a prefix of the one before and a suffix, so a few bytes can stand for a long text many times
//! over. The library also holds all of a page's lengths at once. It keeps their decoder to itself, so they are read
//! here first. They are in the encoding DELTA_BINARY_PACKED.

use std::io;

use parquet::basic::Encoding;
use parquet::column::page::Page;
use parquet::errors::Result;
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::ColumnDescriptor;

use super::thrift::{damaged, signed, unsigned};

/// The longest prefix that a text in `column` takes from the one before it.
pub(super) fn longest_prefix(group: &dyn RowGroupReader, column: usize) -> Result<u64> {
    let descriptor = group.metadata().column(column).column_descr();
    let mut longest = 0;
    for page in group.get_column_page_reader(column)? {
        let page = page?;
        let has_prefixes = page.encoding() == Encoding::DELTA_BYTE_ARRAY;
        if has_prefixes || page.encoding() == Encoding::DELTA_LENGTH_BYTE_ARRAY {
            let mut values = after_levels(&page, descriptor).ok_or_else(|| damaged("a page"))?;
            if has_prefixes {
                longest = longest.max(largest_length(&mut values, page.num_values().into())?);
            }
            largest_length(&mut values, page.num_values().into())?;
        }
    }
    Ok(longest)
}

fn after_levels<'a>(page: &'a Page, column: &ColumnDescriptor) -> Option<&'a [u8]> {
    match *page {
        Page::DataPageV2 { ref buf, rep_levels_byte_len, def_levels_byte_len, .. } => {
            buf.get(rep_levels_byte_len as usize + def_levels_byte_len as usize..)
        }
        Page::DataPage { ref buf, num_values, rep_level_encoding, def_level_encoding, .. } => {
            let levels = [(column.max_rep_level(), rep_level_encoding), (column.max_def_level(), def_level_encoding)];
            levels.into_iter().filter(|&(deepest, _)| deepest > 0).try_fold(&buf[..], |bytes, (deepest, encoding)| {
                let length = match encoding {
                    Encoding::RLE => 4 + u32::from_le_bytes(*bytes.first_chunk()?) as usize,
                    _ => (num_values as usize * (deepest.ilog2() as usize + 1)).div_ceil(8),
                };
                bytes.get(length..)
            })
        }
        Page::DictionaryPage { .. } => None,
    }
}

/// Reads a run of at most `most` lengths.
fn largest_length(bytes: &mut &[u8], most: u64) -> io::Result<u64> {
    let broken = || damaged("a text's length");
    let block_values = unsigned(bytes)?;
    let miniblocks = unsigned(bytes)?;
    let count = unsigned(bytes)?;
    let mut length = signed(bytes)? as i32;
    let miniblock_values = block_values.checked_div(miniblocks).filter(|_| count <= most).ok_or_else(broken)?;
    let mut largest = length;
    let mut left = count.saturating_sub(1);
    while left > 0 {
        let least_delta = signed(bytes)? as i32;
        for &width in bytes.split_off(..miniblocks as usize).ok_or_else(broken)? {
            // The last block has widths for miniblocks that are not there.
            if left == 0 {
                break;
            }
            let width = usize::from(width);
            let size = (miniblock_values as usize).checked_mul(width).filter(|_| width <= 32).ok_or_else(broken)?;
            let packed = bytes.split_off(..size.div_ceil(8)).ok_or_else(broken)?;
            let values = miniblock_values.min(left);
            left -= values;
            for first in (0..values as usize).map(|value| value * width) {
                let bit = |place: usize| i32::from(packed[(first + place) / 8] >> ((first + place) % 8) & 1) << place;
                let delta = (0..width).fold(0, |delta, place| delta | bit(place));
                length = length.wrapping_add(least_delta).wrapping_add(delta);
                largest = largest.max(length);
            }
        }
    }
    Ok(largest.max(0) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_read_to_the_end_of_their_last_miniblock() {
        // 7, 5, 8 and 6: the least delta is -2, and the others are 0, 5 and 0 above it in 3 bits each.
        let mut run = vec![0x80, 0x01, 4, 4, 14, 3, 3, 9, 9, 9, 0b0010_1000];
        run.extend([0; 11]);
        run.push(0xff);
        let mut bytes = &run[..];
        assert_eq!(largest_length(&mut bytes, 4).unwrap(), 8);
        assert_eq!(bytes, [0xff]);
        assert!(largest_length(&mut &run[..], 3).is_err());
        assert!(largest_length(&mut &run[..15], 4).is_err());
    }
}
