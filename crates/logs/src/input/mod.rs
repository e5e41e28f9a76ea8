//! From paths to bytes and text: folders, standard input, decompression and decoding.

mod files;
mod lake;
mod search_console;
mod text;

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

pub use files::list_files;
pub(crate) use files::name_of;
pub(crate) use lake::partition_of;
pub(crate) use text::{LineEnd, Text, count_lines};

use crate::error::{Error, Result};
use crate::options::ReadOptions;

type Bytes = Box<dyn Read + Send>;

/// An opened file, by what its first bytes say.
pub(crate) enum Input {
    Text(Text),
    Parquet(File),
    Workbook(File),
}

pub(crate) fn open(path: &Path, options: &ReadOptions) -> Result<Input> {
    let name = name_of(path);
    let failed = |cause| Error::io(&name, cause);
    let plain: Bytes =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(failed)?) };
    let (mut magic, mut bytes) = peek(plain).map_err(failed)?;
    let mut seekable = path != Path::new("-") && path.is_file();
    if let Some(codec) = Codec::of(&magic) {
        (magic, bytes) = codec.decoder(bytes, options.file_memory).and_then(peek).map_err(failed)?;
        seekable = false;
    }
    let file = |bytes| if seekable { File::open(path) } else { spool(bytes) }.map_err(failed);
    match magic.as_slice() {
        b"PAR1" => Ok(Input::Parquet(file(bytes)?)),
        b"PK\x03\x04" => {
            let archive = file(bytes)?;
            Ok(match search_console::queries_in(&archive, &name)? {
                Some(queries) => Input::Text(Text::decoding(name, Box::new(Cursor::new(queries)), options.encoding)),
                None => Input::Workbook(archive),
            })
        }
        b"\xd0\xcf\x11\xe0" => {
            Err(Error::in_file(&name, "this is an xls or password-protected workbook. Save it as plain xlsx or CSV"))
        }
        [b'B', b'Z', b'h', b'1'..=b'9'] | b"\xfd7zX" | b"7z\xbc\xaf" => {
            Err(Error::in_file(&name, "of compressed files only gzip and zstd are read. Unpack it, or pipe it in as -"))
        }
        _ => Ok(Input::Text(Text::decoding(name, bytes, options.encoding))),
    }
}

/// The first four bytes, and a reader that starts with them again.
fn peek(mut bytes: Bytes) -> io::Result<(Vec<u8>, Bytes)> {
    let mut magic = Vec::new();
    bytes.by_ref().take(4).read_to_end(&mut magic)?;
    Ok((magic.clone(), Box::new(Cursor::new(magic).chain(bytes))))
}

/// Copies a stream to a temporary file, for the formats that are read from their end.
fn spool(mut bytes: Bytes) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut bytes, &mut file)?;
    file.rewind()?;
    Ok(file)
}

#[derive(Clone, Copy)]
enum Codec {
    Gzip,
    Zstd,
}

impl Codec {
    fn of(magic: &[u8]) -> Option<Codec> {
        match magic {
            [0x1f, 0x8b, ..] => Some(Codec::Gzip),
            // The second is a skippable frame, which parallel compressors start with.
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Some(Codec::Zstd),
            _ => None,
        }
    }

    fn decoder(self, bytes: Bytes, memory: usize) -> io::Result<Bytes> {
        Ok(match self {
            Codec::Gzip => Box::new(Explained("gzip", flate2::read::MultiGzDecoder::new(bytes))),
            Codec::Zstd => {
                let mut decoder = zstd::Decoder::new(bytes)?;
                // Its own limit is a window of 128 MiB, and its usual levels need 8 MiB.
                decoder.window_log_max(memory.clamp(8 << 20, 128 << 20).ilog2())?;
                Box::new(Explained("zstd", decoder))
            }
        })
    }
}

/// A decompressor whose errors say what went wrong and what to do.
struct Explained<R>(&'static str, R);

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.read(buffer).map_err(|cause| {
            let problem = if cause.to_string().contains("too much memory") {
                format!("the {} data needs more memory than one file may take. Unpack it, or pipe it in as -", self.0)
            } else {
                format!("the {} data is truncated or damaged ({cause}). Copy or export it again", self.0)
            };
            io::Error::new(cause.kind(), problem)
        })
    }
}
