//! The index file: a first line that names it, then blocks, each after its length and checksum. The first block is the
//! header, as JSON, and the others are the graphs that it lists.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use session2vec_data::Kind;
use session2vec_store::WholeFile;
use xxhash_rust::xxh3::xxh3_64;

use super::{Failure, Part, Tuning};

const MAGIC: &[u8] = b"session2vec index\n";
const FORMAT: u32 = 1;
const DAMAGED: &str = "the one there is damaged";

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    model: u64,
    parts: Vec<(Kind, Tuning)>,
}

/// The indexes of `kinds` for the model with this checksum, or why the file does not have them.
pub fn read(path: &Path, model: u64, kinds: &[Kind]) -> Result<Vec<Part>, Failure> {
    let mut file = open(path)?.ok_or("there is none yet")?;
    let header: Header = serde_json::from_slice(&read_block(&mut file)?).map_err(|_| DAMAGED)?;
    if header.model != model {
        return Err("the one there is of another model".into());
    }
    if header.format != FORMAT || !header.parts.iter().map(|(kind, _)| kind).eq(kinds) {
        return Err("the one there is from another version".into());
    }
    let restore = |(kind, tuning): (Kind, Tuning)| {
        Ok(Part {
            kind,
            tuning,
            links: read_block(&mut file)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect(),
        })
    };
    header.parts.into_iter().map(restore).collect()
}

pub fn write(path: &Path, model_path: &Path, model: u64, parts: &[Part]) -> Result<(), Failure> {
    open(path)?;
    let whole = WholeFile::create(path)?;
    // It tells of the model's items, so it is no more readable than the model.
    whole.file().set_permissions(model_path.metadata()?.permissions()).ok();
    let header = Header { format: FORMAT, model, parts: parts.iter().map(|part| (part.kind, part.tuning)).collect() };
    whole.file().write_all(MAGIC)?;
    write_block(whole.file(), &serde_json::to_vec(&header)?)?;
    for part in parts {
        write_block(whole.file(), bytemuck::cast_slice(&part.links))?;
    }
    Ok(whole.commit()?)
}

/// The file after its first line, or `None` if there is none. Someone else's file is an error, and is never replaced.
fn open(path: &Path) -> Result<Option<File>, Failure> {
    let foreign = || format!("{} is not an index, so it is kept", path.display()).into();
    match path.metadata() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        Ok(other) if !other.is_file() => return Err(foreign()),
        _ => {}
    }
    let file = File::open(path)?;
    let mut start = Vec::new();
    (&file).take(MAGIC.len() as u64).read_to_end(&mut start)?;
    if MAGIC.starts_with(&start) { Ok(Some(file)) } else { Err(foreign()) }
}

fn read_block(file: &mut File) -> Result<Vec<u8>, Failure> {
    let mut number = || {
        let mut bytes = [0; 8];
        file.read_exact(&mut bytes).map(|()| u64::from_le_bytes(bytes)).map_err(|_| DAMAGED)
    };
    let length = number()?;
    let checksum = number()?;
    let mut block = Vec::with_capacity(length.min(file.metadata()?.len()) as usize);
    file.take(length).read_to_end(&mut block)?;
    if block.len() as u64 == length && xxh3_64(&block) == checksum { Ok(block) } else { Err(DAMAGED.into()) }
}

fn write_block(mut file: &File, block: &[u8]) -> io::Result<()> {
    file.write_all([block.len() as u64, xxh3_64(block)].map(u64::to_le_bytes).as_flattened())?;
    file.write_all(block)
}
