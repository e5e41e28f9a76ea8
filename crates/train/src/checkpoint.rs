//! Saves a long run's state beside its output, so that the same command goes on from there.
//!
//! The file has a header, the cosine rule's cuts, the tables and a checksum. It holds no text of the log.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use session2vec_corpus::{Event, Job, Settings};
use session2vec_data::{Error, Result};
use session2vec_store::{FloatFile, WholeFile};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

const MAGIC: &[u8] = b"session2vec checkpoint\n";
/// Training gets at least this many times as long as the last checkpoint took to write.
const WORK_PER_PAUSE: u32 = 9;
const PIECE_VALUES: usize = 1 << 18;

/// The numbers that training changes.
pub struct State<'a> {
    /// Those in memory.
    pub tables: Vec<&'a mut [f32]>,
    /// Those that are too many for memory, such as session vectors.
    pub on_disk: Option<&'a FloatFile>,
}

impl State<'_> {
    /// Sets the tables to those that another machine sent. With less memory it may have chosen smaller ones.
    pub fn load(self, tables: &[Vec<f32>]) -> Result<()> {
        if !self.tables.iter().map(|table| table.len()).eq(tables.iter().map(Vec::len)) {
            let problem = "the model does not fit this machine's memory; set memory for the whole run";
            return Err(Error::Insufficient(problem.into()));
        }
        self.tables.into_iter().zip(tables).for_each(|(table, values)| table.copy_from_slice(values));
        Ok(())
    }

    /// A copy of the tables.
    pub fn copied(self) -> Vec<Vec<f32>> {
        self.tables.into_iter().map(|table| table.to_vec()).collect()
    }

    fn sizes(&self) -> Vec<usize> {
        self.tables.iter().map(|table| table.len()).chain(self.on_disk.map(FloatFile::len)).collect()
    }
}

/// One line of JSON.
#[derive(Serialize, Deserialize)]
struct Header<Position> {
    /// A hash of the program's version, the settings and the input.
    run: u64,
    cuts: usize,
    /// With less memory the same run may have smaller tables.
    sizes: Vec<usize>,
    position: Position,
}

/// Where and when one run's checkpoints are kept.
pub struct Checkpoints {
    path: Option<PathBuf>,
    run: u64,
    due: Mutex<Option<Instant>>,
    /// Whether the file is whole and from this run.
    is_usable: bool,
    /// For each two successive searches, 1 if the cosine rule cut between them. Threads make that differ from run to run.
    pub cuts: OnceLock<Vec<u8>>,
}

impl Checkpoints {
    /// For a run that is not worth resuming.
    pub fn none() -> Self {
        Checkpoints { path: None, run: 0, due: Mutex::new(None), is_usable: false, cuts: OnceLock::new() }
    }

    /// Keeps them in `OUTPUT.checkpoint`, and takes up one that the same run left there. `input` is a hash of it.
    pub fn beside(output: &Path, input: u64, job: Job<'_>) -> Result<Self> {
        let path = output.with_added_extension("checkpoint");
        let every = job.settings.checkpoint_every;
        let same = Settings { threads: None, memory: None, checkpoint_every: Duration::ZERO, ..job.settings.clone() };
        let run = xxh3_64(format!("{} {same:?} {input}", env!("CARGO_PKG_VERSION")).as_bytes());
        let mut found = Checkpoints { run, due: Mutex::new(Instant::now().checked_add(every)), ..Checkpoints::none() };
        if path.exists() {
            let note = |text: &str| job.tell(Event::Note(&format!("{} {text}.", path.display())));
            if open(&path).is_err() {
                note("is not a checkpoint, so it is kept and this run will save none")?;
                return Ok(Checkpoints::none());
            }
            match read_start::<serde_json::Value>(&path) {
                Ok((header, ..)) if header.run != run => {
                    note("is from other input or settings, so this run starts afresh")?
                }
                Ok((_, cuts, _)) if is_whole(&path).unwrap_or(false) => {
                    found.is_usable = true;
                    found.cuts = if cuts.is_empty() { OnceLock::new() } else { cuts.into() };
                }
                _ => note("is damaged, so this run starts afresh")?,
            }
        }
        Ok(Checkpoints { path: Some(path), ..found })
    }

    /// Fills `state` from the checkpoint and returns how far it had got, if there is one to go on from.
    pub fn resume<Position: DeserializeOwned>(&self, state: State<'_>, job: Job<'_>) -> Result<Option<Position>> {
        let Some(path) = self.path.as_ref().filter(|_| self.is_usable) else { return Ok(None) };
        let failed = |cause| Error::file("read", path, cause);
        let (header, _, mut file) = read_start::<Position>(path).map_err(failed)?;
        if header.sizes != state.sizes() {
            job.tell(Event::Note(&format!("{} had other memory to fit, so this run starts afresh.", path.display())))?;
            return Ok(None);
        }
        for table in state.tables {
            file.read_exact(bytemuck::cast_slice_mut(table)).map_err(failed)?;
        }
        for_each_piece(state.on_disk, |floats, first, piece| {
            file.read_exact(bytemuck::cast_slice_mut(piece)).map_err(failed)?;
            floats.write(first, piece)
        })?;
        job.tell(Event::Note(&format!("Going on from {}.", path.display())))?;
        Ok(Some(header.position))
    }

    /// Whether it is time to save one.
    pub fn is_due(&self) -> bool {
        self.due.lock().unwrap_or_else(PoisonError::into_inner).is_some_and(|due| Instant::now() >= due)
    }

    /// A checkpoint that cannot be written is no reason to lose the run, so that is only noted.
    pub fn save(&self, position: &impl Serialize, state: State<'_>, job: Job<'_>) -> Result<()> {
        let (Some(path), started) = (&self.path, Instant::now()) else { return Ok(()) };
        let written = self.write(path, position, &state);
        let pause = job.settings.checkpoint_every.max(started.elapsed() * WORK_PER_PAUSE);
        *self.due.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now().checked_add(pause);
        written.or_else(|error| job.tell(Event::Note(&format!("Going on without a checkpoint: {error}."))))
    }

    /// Removes the checkpoint of a run that needs it no more, and any part of one that a killed run left.
    pub fn remove(self) {
        if let Some(path) = self.path {
            drop(WholeFile::create(&path));
            fs::remove_file(path).ok();
        }
    }

    fn write(&self, path: &Path, position: &impl Serialize, state: &State<'_>) -> Result<()> {
        let failed = |cause| Error::file("write", path, cause);
        let whole = WholeFile::create(path)?;
        let cuts = self.cuts.get().map_or(&[][..], Vec::as_slice);
        let header = Header { run: self.run, cuts: cuts.len(), sizes: state.sizes(), position };
        let header = serde_json::to_vec(&header).map_err(|cause| failed(cause.into()))?;
        let mut out = BufWriter::new(whole.file());
        let mut hasher = Xxh3::new();
        let mut write = |bytes: &[u8]| {
            hasher.update(bytes);
            out.write_all(bytes).map_err(failed)
        };
        [MAGIC, &header, b"\n", cuts].into_iter().try_for_each(&mut write)?;
        state.tables.iter().try_for_each(|table| write(bytemuck::cast_slice(table)))?;
        for_each_piece(state.on_disk, |floats, first, piece| {
            floats.read(first, piece)?;
            write(bytemuck::cast_slice(piece))
        })?;
        out.write_all(&hasher.digest().to_le_bytes()).and_then(|()| out.flush()).map_err(failed)?;
        drop(out);
        whole.commit()
    }
}

/// Calls `each` with where each piece of `floats` starts, and room for it.
fn for_each_piece(
    floats: Option<&FloatFile>,
    mut each: impl FnMut(&FloatFile, usize, &mut [f32]) -> Result<()>,
) -> Result<()> {
    let (Some(floats), mut piece) = (floats, vec![0.0; PIECE_VALUES]) else { return Ok(()) };
    let mut starts = (0..floats.len()).step_by(PIECE_VALUES);
    starts.try_for_each(|first| each(floats, first, &mut piece[..PIECE_VALUES.min(floats.len() - first)]))
}

/// The file from its header on, if it starts as a checkpoint does.
fn open(path: &Path) -> io::Result<BufReader<File>> {
    let mut file = BufReader::new(File::open(path)?);
    let mut magic = [0; MAGIC.len()];
    file.read_exact(&mut magic)?;
    if magic == MAGIC { Ok(file) } else { Err(io::ErrorKind::InvalidData.into()) }
}

/// The header and the cuts, and the file from its tables on.
fn read_start<Position: DeserializeOwned>(path: &Path) -> io::Result<(Header<Position>, Vec<u8>, BufReader<File>)> {
    let mut file = open(path)?;
    let mut cuts = Vec::new();
    let header = Header::<Position>::deserialize(&mut serde_json::Deserializer::from_reader(&mut file))?;
    file.read_exact(&mut [0])?;
    file.by_ref().take(header.cuts as u64).read_to_end(&mut cuts)?;
    Ok((header, cuts, file))
}

fn is_whole(path: &Path) -> io::Result<bool> {
    let mut file = BufReader::with_capacity(1 << 18, File::open(path)?);
    let mut hasher = Xxh3::new();
    let mut checksum = [0; 8];
    let body = file.get_ref().metadata()?.len().saturating_sub(checksum.len() as u64);
    io::copy(&mut file.by_ref().take(body), &mut hasher)?;
    file.read_exact(&mut checksum)?;
    Ok(hasher.digest().to_le_bytes() == checksum)
}
