//! A window of decoded text that moves through a file and knows its line.

use std::io::{self, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Bytes;
use crate::auditor::{Auditor, Place};
use crate::error::{Error, Result};
use crate::limits::LINE_BYTES;
use crate::options::Encoding;
use crate::reason::Reason;

const CHUNK_BYTES: usize = 128 << 10;
/// Stands for bytes that were not text. It is a noncharacter, so files do not hold it as they may U+FFFD.
const BAD_BYTES: char = '\u{ffff}';

/// Where a line ends and where the next starts, as offsets into the window.
#[derive(Clone, Copy)]
pub(crate) struct LineEnd {
    pub end: usize,
    pub next: usize,
}

pub(crate) struct Text {
    pub name: String,
    /// The line on which the window starts.
    pub line: u64,
    bytes: Bytes,
    chunk: Vec<u8>,
    /// Bytes at the start of `chunk` that are the first part of a character.
    carried: usize,
    buffer: String,
    start: usize,
    ended: bool,
    transcoded: bool,
    damaged: bool,
}

impl Text {
    /// Decodes by the byte-order mark, else by `encoding`, else as UTF-8.
    pub fn decoding(name: String, bytes: Bytes, encoding: Option<Encoding>) -> Text {
        let encoding = encoding.map(|encoding| encoding.0).filter(|encoding| *encoding != encoding_rs::UTF_8);
        let mut builder = DecodeReaderBytesBuilder::new();
        let decoder = builder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true).build(bytes);
        Text {
            bytes: Box::new(decoder),
            chunk: vec![0; CHUNK_BYTES],
            ended: false,
            transcoded: encoding.is_some(),
            ..Text::of(&name, "")
        }
    }

    pub fn of(name: &str, text: &str) -> Text {
        Text {
            name: name.to_owned(),
            line: 1,
            bytes: Box::new(io::empty()),
            chunk: Vec::new(),
            carried: 0,
            buffer: text.to_owned(),
            start: 0,
            ended: true,
            transcoded: false,
            damaged: text.contains(BAD_BYTES),
        }
    }

    /// The text that has been read and not yet passed.
    pub fn window(&self) -> &str {
        &self.buffer[self.start..]
    }

    pub fn advance(&mut self, bytes: usize, lines: u64) {
        self.start += bytes;
        self.line += lines;
    }

    /// Moves past `bytes` bytes, counting the lines in them.
    pub fn pass(&mut self, bytes: usize) {
        self.advance(bytes, count_lines(&self.window()[..bytes]));
    }

    /// Whether `part` of this text stands for bytes that were not valid in its encoding.
    pub fn has_bad_bytes(&self, part: &str) -> bool {
        self.damaged && part.contains(BAD_BYTES)
    }

    /// Lengthens the window; false at the end of the file.
    pub fn grow(&mut self) -> Result<bool> {
        if self.ended {
            return Ok(false);
        }
        self.buffer.drain(..std::mem::take(&mut self.start));
        let read = loop {
            match self.bytes.read(&mut self.chunk[self.carried..]) {
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                other => break other.map_err(|cause| Error::io(&self.name, cause))?,
            }
        };
        self.ended = read == 0;
        let filled = self.carried + read;
        let mut rest = &self.chunk[..filled];
        while !rest.is_empty() {
            let fault = str::from_utf8(rest).map(|text| self.buffer.push_str(text)).err();
            let Some(fault) = fault else {
                rest = &[];
                break;
            };
            let (valid, after) = rest.split_at(fault.valid_up_to());
            self.buffer.push_str(str::from_utf8(valid).unwrap_or_default());
            rest = after;
            let Some(bad) = fault.error_len().or(self.ended.then_some(rest.len())) else { break };
            self.buffer.push(BAD_BYTES);
            self.damaged = true;
            rest = &rest[bad..];
        }
        self.carried = rest.len();
        self.chunk.copy_within(filled - self.carried..filled, 0);
        if self.transcoded {
            self.mark_replacements(filled);
        }
        Ok(true)
    }

    /// The decoder writes U+FFFD for bad bytes; both marks take three bytes.
    fn mark_replacements(&mut self, new_bytes: usize) {
        let from = self.buffer.floor_char_boundary(self.buffer.len().saturating_sub(new_bytes));
        if self.buffer[from..].contains('\u{fffd}') {
            let marked = self.buffer[from..].replace('\u{fffd}', BAD_BYTES.encode_utf8(&mut [0; 3]));
            self.buffer.replace_range(from.., &marked);
            self.damaged = true;
        }
    }

    /// The start of the text, long enough to tell its format.
    pub fn head(&mut self) -> Result<&str> {
        while self.window().len() < CHUNK_BYTES && self.grow()? {}
        Ok(self.window())
    }

    /// The end of the line that starts at offset `from`, or `None` at the end of the file.
    pub fn line_from(&mut self, from: usize) -> Result<Option<LineEnd>> {
        let mut scanned = from;
        loop {
            let window = self.window().as_bytes();
            let end = memchr::memchr2(b'\n', b'\r', &window[scanned..]).map_or(window.len(), |at| scanned + at);
            if end - from > LINE_BYTES {
                let problem = format!(
                    "the line is longer than the limit of {} MiB. Check that this is the right file",
                    LINE_BYTES >> 20
                );
                return Err(Error::at_line(&self.name, self.line, problem));
            }
            match &window[end..] {
                [b'\r', b'\n', ..] => return Ok(Some(LineEnd { end, next: end + 2 })),
                [b'\n', ..] | [b'\r', _, ..] => return Ok(Some(LineEnd { end, next: end + 1 })),
                _ => scanned = end,
            }
            if !self.grow()? {
                let next = self.window().len();
                return Ok((next > from).then_some(LineEnd { end, next }));
            }
        }
    }

    /// Counts each line as a row, and hands over those that are neither empty nor damaged.
    pub fn for_each_row(
        &mut self,
        auditor: &mut Auditor,
        mut each: impl FnMut(&mut Auditor, Place, &str) -> Result<()>,
    ) -> Result<()> {
        while let Some(LineEnd { end, next }) = self.line_from(0)? {
            let line = &self.window()[..end];
            let place = auditor.row(self.line);
            if line.trim().is_empty() || line.starts_with('#') {
                auditor.drop(place, Reason::NotData, line);
            } else if self.has_bad_bytes(line) {
                auditor.drop(place, Reason::BadBytes, line);
            } else {
                each(auditor, place, line)?;
            }
            self.advance(next, 1);
        }
        Ok(())
    }

    /// Hands over each line. A line over `piece_bytes` comes in pieces cut at white space.
    pub fn for_each_piece(
        &mut self,
        piece_bytes: usize,
        each: &mut dyn FnMut(&Text, &str) -> Result<()>,
    ) -> Result<()> {
        loop {
            let window = self.window();
            let reach = window.floor_char_boundary(piece_bytes);
            let whole = memchr::memchr2(b'\n', b'\r', &window.as_bytes()[..reach]).is_some();
            if !whole && reach < window.len() {
                let space = window[..reach].char_indices().rfind(|(_, c)| c.is_whitespace());
                let (end, next) = space.map_or((reach, reach), |(at, c)| (at, at + c.len_utf8()));
                each(self, &window[..end])?;
                self.advance(next, 0);
            } else if whole || !self.grow()? {
                let Some(LineEnd { end, next }) = self.line_from(0)? else { return Ok(()) };
                each(self, &self.window()[..end])?;
                self.advance(next, 1);
            }
        }
    }
}

/// The line ends in `text`, be they LF, CRLF or CR.
pub(crate) fn count_lines(text: &str) -> u64 {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|at| !bytes[*at..].starts_with(b"\r\n")).count() as u64
}
