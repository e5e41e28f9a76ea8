//! Thrift's compact protocol, in which Parquet has its footer and its pages' headers.

use std::io::{self, Read};

/// No struct or list in parquet.thrift is as deep.
const DEEPEST: usize = 16;
/// The id that stands for the end of a struct.
pub(super) const END: i64 = 0;

/// Takes the ids of the fields that lead to a struct, and the id and value of one of its integers.
type Note<'a> = &'a mut dyn FnMut(&[i64], i64, i64) -> io::Result<()>;

/// Reads a struct, and gives `note` each integer in it and the [`END`] of each struct.
pub(super) fn read_struct(bytes: &mut impl Read, note: Note<'_>) -> io::Result<()> {
    Walk { bytes, note, path: Vec::new() }.fields()
}

struct Walk<'a, R> {
    bytes: &'a mut R,
    note: Note<'a>,
    path: Vec<i64>,
}

impl<R: Read> Walk<'_, R> {
    fn fields(&mut self) -> io::Result<()> {
        let mut id: i64 = 0;
        loop {
            let head = byte(self.bytes)?;
            if head == 0 {
                return (self.note)(&self.path, END, 0);
            }
            id = if head >> 4 == 0 { signed(self.bytes)? } else { id.wrapping_add((head >> 4).into()) };
            match head & 0x0f {
                // A boolean, whose value is its type.
                1 | 2 => {}
                // A list or a set, whose head has its items' type and, if it is under 15, their number.
                9 | 10 => {
                    let head = byte(self.bytes)?;
                    let items = if head >> 4 == 15 { unsigned(self.bytes)? } else { (head >> 4).into() };
                    (0..items).try_for_each(|_| self.value(id, head & 0x0f))?;
                }
                kind => self.value(id, kind)?,
            }
        }
    }

    fn value(&mut self, id: i64, kind: u8) -> io::Result<()> {
        match kind {
            // A boolean in a list, or a byte.
            1..=3 => byte(self.bytes).map(drop),
            // An integer of 16, 32 or 64 bits.
            4..=6 => (self.note)(&self.path, id, signed(self.bytes)?),
            // A double.
            7 => self.bytes.read_exact(&mut [0; 8]),
            // A string.
            8 => {
                let length = unsigned(self.bytes)?;
                io::copy(&mut self.bytes.by_ref().take(length), &mut io::sink()).map(drop)
            }
            12 if self.path.len() < DEEPEST => {
                self.path.push(id);
                self.fields()?;
                self.path.pop();
                Ok(())
            }
            _ => Err(damaged("its metadata")),
        }
    }
}

fn byte(bytes: &mut impl Read) -> io::Result<u8> {
    let mut byte = [0];
    bytes.read_exact(&mut byte).map(|()| byte[0])
}

pub(super) fn unsigned(bytes: &mut impl Read) -> io::Result<u64> {
    let mut value = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = byte(bytes)?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(damaged("a number"))
}

pub(super) fn signed(bytes: &mut impl Read) -> io::Result<i64> {
    unsigned(bytes).map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
}

pub(super) fn damaged(part: &str) -> io::Error {
    io::Error::other(format!("{part} is damaged"))
}
