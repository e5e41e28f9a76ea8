//! Writes a model file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::OnceLock;

use bytemuck::Pod;
use serde::Serialize;
use session2vec_data::{Error, Result};
use session2vec_store::{Ragged, WholeFile};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::container::{ALIGNMENT, HEAD_BYTES, MAGIC, Section, is_model};
use crate::{FORMAT_VERSION, ModelFile};

/// Writes sections one after another, so that a model never has to be in memory twice.
pub struct FileWriter<'a> {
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
        // A file must not change while it is mapped.
        let sections = BTreeMap::from_iter(model.into_sections());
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
        let bytes = self.written - start;
        let checksum = self.hasher.digest();
        self.sections.insert(name.into(), Section { start, bytes, checksum, is_intact: OnceLock::new() });
        Ok(())
    }

    /// Adds to the section that is being written.
    pub fn write<T: Pod>(&mut self, values: &[T]) -> Result<()> {
        let bytes = bytemuck::cast_slice(values);
        self.hasher.update(bytes);
        self.written += bytes.len() as u64;
        self.out.write_all(bytes).map_err(|cause| Error::file("write", self.path, cause))
    }

    /// A section of numbers or records.
    pub fn array<T: Pod>(&mut self, name: &str, values: &[T]) -> Result<()> {
        self.section(name, |writer| writer.write(values))
    }

    /// Two sections: the values of all the lists, and `NAME.bounds`.
    pub fn lists<T: Pod>(&mut self, name: &str, lists: impl Iterator<Item: IntoIterator<Item = T>>) -> Result<()> {
        let mut bounds = vec![0];
        let mut values = Vec::new();
        let mut written = 0;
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

    /// The same, of lists that are in memory already.
    pub fn ragged<T: Pod>(&mut self, name: &str, lists: &Ragged<T>) -> Result<()> {
        self.array(name, lists.lists().values)?;
        self.array(&format!("{name}.bounds"), lists.lists().bounds)
    }

    /// A section of JSON.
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

/// Fails now, not after training, if `output` cannot be written or holds something other than a model.
pub fn claim_output(output: &Path) -> Result<WholeFile> {
    let is_replaceable = |old: std::fs::Metadata| old.is_file() && (old.len() == 0 || is_model(output));
    if !output.metadata().map_or(true, is_replaceable) {
        let path = output.display();
        return Err(Error::WrongCall(format!("{path} exists and is not a model, so it is kept; give another path")));
    }
    WholeFile::create(output)
}
