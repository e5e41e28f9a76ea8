//! The model file's container: named sections, each with a checksum. docs/model-file.md has the layout.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bytemuck::Pod;
use serde::{Deserialize, Serialize};
use session2vec_kernels::MappedFile;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::store::Lists;
use crate::{Error, Result};

/// The version of the model files that this build writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

const MAGIC: &[u8; 12] = b"session2vec\0";
const HEAD_BYTES: usize = 16;
const TAIL_BYTES: usize = 16;
const ALIGNMENT: u64 = 64;

const _: () = assert!(cfg!(target_endian = "little"), "model files are mapped as little-endian numbers");

#[derive(Debug, Serialize, Deserialize)]
struct Section {
    start: u64,
    bytes: u64,
    checksum: u64,
    #[serde(skip)]
    is_intact: OnceLock<bool>,
}

/// Whether the file at `path` starts as a model does.
pub(crate) fn is_model(path: &Path) -> bool {
    let mut magic = [0; MAGIC.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *MAGIC
}

/// Writes sections one after another, so that a model never has to be in memory twice.
pub(crate) struct FileWriter<'a> {
    out: BufWriter<&'a File>,
    path: &'a Path,
    sections: BTreeMap<String, Section>,
    written: u64,
    hasher: Xxh3,
}

impl<'a> FileWriter<'a> {
    /// `path` is what errors call the file.
    pub fn new(file: &'a File, path: &'a Path) -> Result<Self> {
        let out = BufWriter::with_capacity(1 << 16, file);
        let mut writer = FileWriter { out, path, sections: BTreeMap::new(), written: 0, hasher: Xxh3::new() };
        writer.write(MAGIC)?;
        writer.write(&[FORMAT_VERSION])?;
        Ok(writer)
    }

    /// Goes on with `model`, which is mapped from `file`. New sections take the place of its table of contents.
    pub fn resume(model: ModelFile, mut file: &'a File, path: &'a Path) -> Result<Self> {
        let ModelFile { bytes, sections, .. } = model;
        // A file must not change while it is mapped.
        drop(bytes);
        let written = sections.values().map(|section| section.start + section.bytes).max().unwrap_or(HEAD_BYTES as u64);
        let cut = file.set_len(written).and_then(|()| file.seek(SeekFrom::Start(written)));
        cut.map_err(|cause| Error::file("write", path, cause))?;
        Ok(FileWriter { out: BufWriter::new(file), path, sections, written, hasher: Xxh3::new() })
    }

    /// A section of what `fill` passes to [`FileWriter::write`].
    pub fn section(&mut self, name: &str, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.write(&[0_u8; ALIGNMENT as usize][..(self.written.next_multiple_of(ALIGNMENT) - self.written) as usize])?;
        let start = self.written;
        self.hasher.reset();
        fill(self)?;
        let (bytes, checksum) = (self.written - start, self.hasher.digest());
        self.sections.insert(name.into(), Section { start, bytes, checksum, is_intact: OnceLock::new() });
        Ok(())
    }

    pub fn write<T: Pod>(&mut self, values: &[T]) -> Result<()> {
        let bytes = bytemuck::cast_slice(values);
        self.hasher.update(bytes);
        self.written += bytes.len() as u64;
        self.out.write_all(bytes).map_err(|cause| Error::file("write", self.path, cause))
    }

    pub fn array<T: Pod>(&mut self, name: &str, values: &[T]) -> Result<()> {
        self.section(name, |writer| writer.write(values))
    }

    pub fn lists<T: Pod>(&mut self, name: &str, lists: impl Iterator<Item: IntoIterator<Item = T>>) -> Result<()> {
        let (mut bounds, mut values, mut written) = (vec![0], Vec::new(), 0);
        self.section(name, |writer| {
            for list in lists {
                values.extend(list);
                bounds.push((written + values.len()) as u64);
                if values.len() >= 1 << 14 {
                    writer.write(&values)?;
                    written += values.len();
                    values.clear();
                }
            }
            writer.write(&values)
        })?;
        self.array(&format!("{name}.bounds"), &bounds)
    }

    pub fn json(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.array(name, &self.encode(value)?)
    }

    /// Ends the file with its table of contents.
    pub fn finish(mut self) -> Result<()> {
        let contents = self.encode(&self.sections)?;
        self.write(&contents)?;
        self.write(&[contents.len() as u64, xxh3_64(&contents)])?;
        self.out.flush().map_err(|cause| Error::file("write", self.path, cause))
    }

    fn encode(&self, value: &impl Serialize) -> Result<Vec<u8>> {
        serde_json::to_vec(value).map_err(|cause| Error::file("write", self.path, cause.into()))
    }
}

/// A mapped model file. A section is verified before it is first used.
#[derive(Debug)]
pub(crate) struct ModelFile {
    bytes: MappedFile,
    path: PathBuf,
    sections: BTreeMap<String, Section>,
}

impl ModelFile {
    /// `path` is what errors call the file.
    pub fn new(bytes: MappedFile, path: &Path) -> Result<Self> {
        let mut model = ModelFile { bytes, path: path.into(), sections: BTreeMap::new() };
        let Some(&version) = model.bytes.strip_prefix(MAGIC).and_then(<[u8]>::first_chunk) else {
            return Err(model.bad("this is not a session2vec model; `session2vec train` makes one".into()));
        };
        let version = u32::from_le_bytes(version);
        if version > FORMAT_VERSION {
            let problem = format!("its format is version {version}, newer than this program's {FORMAT_VERSION}");
            return Err(model.bad(format!("{problem}; upgrade session2vec")));
        }
        let contents = contents(&model.bytes).filter(|_| version == FORMAT_VERSION);
        model.sections = contents.ok_or_else(|| model.damaged("table of contents"))?;
        Ok(model)
    }

    pub fn has(&self, name: &str) -> bool {
        self.sections.contains_key(name)
    }

    pub fn array<T: Pod>(&self, name: &str) -> Result<&[T]> {
        let verified = || {
            let section = self.sections.get(name)?;
            let bytes = self.bytes.get(section.start as usize..)?.get(..section.bytes as usize)?;
            let is_intact = section.is_intact.get_or_init(|| xxh3_64(bytes) == section.checksum);
            is_intact.then(|| bytemuck::try_cast_slice(bytes).ok())?
        };
        verified().ok_or_else(|| self.damaged(name))
    }

    pub fn lists<T: Pod>(&self, name: &str) -> Result<Lists<'_, T>> {
        let lists = Lists { bounds: self.array(&format!("{name}.bounds"))?, values: self.array(name)? };
        if lists.bounds.last() == Some(&(lists.values.len() as u64)) { Ok(lists) } else { Err(self.damaged(name)) }
    }

    pub fn json<T: serde::de::DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_slice(self.array(name)?).map_err(|_| self.damaged(name))
    }

    /// Checks every byte: the sections against their checksums, and the padding between them.
    pub fn verify(&self) -> Result<()> {
        self.sections.keys().try_for_each(|name| self.array::<u8>(name).map(drop))?;
        let mut spans: Vec<_> = self.sections.values().map(|section| (section.start, section.bytes)).collect();
        spans.sort_unstable();
        let mut end = HEAD_BYTES;
        for (start, bytes) in spans {
            if self.bytes.get(end..start as usize).is_none_or(|padding| padding.iter().any(|&byte| byte != 0)) {
                return Err(self.damaged("padding"));
            }
            end = (start + bytes) as usize;
        }
        Ok(())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn damaged(&self, part: &str) -> Error {
        self.bad(format!("the model is damaged or cut short (in its {part}); restore it or train it again"))
    }

    fn bad(&self, problem: String) -> Error {
        Error::BadModel { path: self.path.clone(), problem }
    }
}

fn contents(file: &[u8]) -> Option<BTreeMap<String, Section>> {
    let (body, tail) = file.split_last_chunk::<TAIL_BYTES>()?;
    let [length, checksum]: [u64; 2] = bytemuck::pod_read_unaligned(tail);
    let contents = &body[body.len().checked_sub(usize::try_from(length).ok()?)?..];
    (xxh3_64(contents) == checksum).then(|| serde_json::from_slice(contents).ok())?
}
