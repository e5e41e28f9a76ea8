//! The model file's container: named sections, each with a checksum. docs/model-file.md has the layout.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

/// The version of the model files that this build writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 2;

pub(crate) const MAGIC: &[u8; 12] = b"session2vec\0";
pub(crate) const HEAD_BYTES: usize = 16;
pub(crate) const TAIL_BYTES: usize = 16;
pub(crate) const ALIGNMENT: u64 = 64;

const _: () = assert!(cfg!(target_endian = "little"), "model files are mapped as little-endian numbers");

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Section {
    pub start: u64,
    pub bytes: u64,
    pub checksum: u64,
    #[serde(skip)]
    pub is_intact: OnceLock<bool>,
}

/// Whether the file at `path` starts as a model does.
pub(crate) fn is_model(path: &Path) -> bool {
    let mut magic = [0; MAGIC.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *MAGIC
}
