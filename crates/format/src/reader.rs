//! Reads a model file.

use std::path::{Path, PathBuf};

use bytemuck::Pod;
use hashbrown::HashMap;
use session2vec_data::{Error, Result};
use session2vec_kernels::MappedFile;
use session2vec_store::Lists;
use xxhash_rust::xxh3::xxh3_64;

use crate::container::{HEAD_BYTES, MAGIC, Section, TAIL_BYTES};
use crate::migration::migrate;
use crate::{FORMAT_VERSION, requirement, section};

/// A mapped model file. A section is verified before it is first used.
#[derive(Debug)]
pub struct ModelFile {
    bytes: MappedFile,
    path: PathBuf,
    sections: HashMap<String, Section>,
    /// Sections that its format lacked, with the contents that stand for them.
    supplied: &'static [(&'static str, &'static str)],
    version: u32,
}

impl ModelFile {
    /// `path` is what errors call the file.
    pub fn new(bytes: MappedFile, path: &Path) -> Result<Self> {
        let mut model = ModelFile { bytes, path: path.into(), sections: HashMap::new(), supplied: &[], version: 0 };
        let Some(&version) = model.bytes.strip_prefix(MAGIC).and_then(<[u8]>::first_chunk) else {
            return Err(model.bad("this is not a session2vec model; `session2vec train` makes one".into()));
        };
        let version = u32::from_le_bytes(version);
        if version > FORMAT_VERSION {
            return Err(
                model.newer(&format!("its format is version {version}, and this one reads up to {FORMAT_VERSION}"))
            );
        }
        let contents = contents(&model.bytes).filter(|_| version > 0);
        model.sections = contents.ok_or_else(|| model.damaged("table of contents"))?;
        model.version = version;
        model.supplied = migrate(version, &mut model.sections);
        let requirements: Vec<String> = model.json(section::REQUIRES)?;
        match requirements.iter().find(|name| !requirement::KNOWN.contains(&name.as_str())) {
            Some(unknown) => Err(model.newer(&format!("it needs {unknown:?}"))),
            None => Ok(model),
        }
    }

    /// The version of the format that it was written in.
    pub fn version(&self) -> u32 {
        self.version
    }

    pub(crate) fn into_sections(self) -> HashMap<String, Section> {
        self.sections
    }

    /// Whether the file has this section.
    pub fn has(&self, name: &str) -> bool {
        self.sections.contains_key(name)
    }

    /// A section as numbers or records.
    pub fn array<T: Pod>(&self, name: &str) -> Result<&[T]> {
        let verified = || {
            let section = self.sections.get(name)?;
            let bytes = self.bytes.get(section.start as usize..)?.get(..section.bytes as usize)?;
            let is_intact = section.is_intact.get_or_init(|| xxh3_64(bytes) == section.checksum);
            is_intact.then(|| bytemuck::try_cast_slice(bytes).ok())?
        };
        verified().ok_or_else(|| self.damaged(name))
    }

    /// A section that [`FileWriter::lists`](crate::FileWriter::lists) wrote.
    pub fn lists<T: Pod>(&self, name: &str) -> Result<Lists<'_, T>> {
        let lists = Lists { bounds: self.array(&[name, ".bounds"].concat())?, values: self.array(name)? };
        if lists.bounds.last() == Some(&(lists.values.len() as u64)) { Ok(lists) } else { Err(self.damaged(name)) }
    }

    /// A section of JSON. Fields that `T` lacks are passed over.
    pub fn json<T: serde::de::DeserializeOwned>(&self, name: &str) -> Result<T> {
        let supplied = self.supplied.iter().find(|(known, _)| *known == name);
        let bytes = supplied.map_or_else(|| self.array(name), |(_, json)| Ok(json.as_bytes()))?;
        // The checksum holds, so this is just what was written.
        serde_json::from_slice(bytes).map_err(|cause| self.newer(&format!("in its {name}: {cause}")))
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

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The error for a `part` of the file that is not as it was written.
    pub fn damaged(&self, part: &str) -> Error {
        self.bad(format!("the model is damaged or cut short (in its {part}); restore it or train it again"))
    }

    /// The error for something that a later version wrote, and that this one cannot do without.
    pub fn newer(&self, what: &str) -> Error {
        self.bad(format!("the model is newer than this program ({what}); upgrade session2vec"))
    }

    fn bad(&self, problem: String) -> Error {
        Error::BadModel { path: self.path.clone(), problem }
    }
}

fn contents(file: &[u8]) -> Option<HashMap<String, Section>> {
    let (body, tail) = file.split_last_chunk::<TAIL_BYTES>()?;
    let [length, checksum]: [u64; 2] = bytemuck::pod_read_unaligned(tail);
    let contents = &body[body.len().checked_sub(usize::try_from(length).ok()?)?..];
    (xxh3_64(contents) == checksum).then(|| serde_json::from_slice(contents).ok())?
}
