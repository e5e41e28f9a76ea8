//! Sorts records by key and then by their bytes, in memory while they fit and on disk after that.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use crate::error::{Error, Result};

/// Offsets into the arena are 32 bits.
const MOST_BYTES: usize = 3 << 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    pub group: u64,
    pub within: u64,
}

#[derive(Clone, Copy)]
struct Entry {
    key: Key,
    start: u32,
    end: u32,
}

impl Entry {
    fn record<'a>(&self, arena: &'a [u8]) -> &'a [u8] {
        &arena[self.start as usize..self.end as usize]
    }
}

pub(crate) struct Sorter {
    budget: usize,
    arena: Vec<u8>,
    entries: Vec<Entry>,
    /// All runs share one file, so that no number of them runs out of descriptors.
    file: Option<File>,
    runs: Vec<Range<u64>>,
}

impl Sorter {
    pub fn new(budget: usize) -> Sorter {
        let budget = budget.min(MOST_BYTES);
        Sorter { budget, arena: Vec::new(), entries: Vec::new(), file: None, runs: Vec::new() }
    }

    /// Adds the record that `write` appends.
    pub fn push(&mut self, key: Key, write: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        let start = self.arena.len() as u32;
        write(&mut self.arena);
        self.entries.push(Entry { key, start, end: self.arena.len() as u32 });
        if self.arena.len() + size_of_val(&self.entries[..]) > self.budget {
            self.spill().map_err(Error::Spill)?;
        }
        Ok(())
    }

    /// Hands over the records of all `sorters` in one order.
    pub fn drain(mut sorters: Vec<Sorter>, mut each: impl FnMut(Key, &[u8]) -> Result<()>) -> Result<()> {
        std::thread::scope(|scope| {
            for sorter in sorters.iter_mut().filter(|sorter| !sorter.entries.is_empty()) {
                scope.spawn(|| sorter.sort());
            }
        });
        let mut runs: Vec<_> = sorters.iter().flat_map(Sorter::runs).collect();
        let mut heads = BinaryHeap::new();
        for (index, run) in runs.iter_mut().enumerate() {
            let mut record = Vec::new();
            if let Some(key) = run.next(&mut record).map_err(Error::Spill)? {
                heads.push(Reverse((key, record, index)));
            }
        }
        while let Some(mut head) = heads.peek_mut() {
            let Reverse((key, record, index)) = &mut *head;
            each(*key, record)?;
            match runs[*index].next(record).map_err(Error::Spill)? {
                Some(next) => *key = next,
                None => drop(PeekMut::pop(head)),
            }
        }
        Ok(())
    }

    fn runs(&self) -> impl Iterator<Item = Run<'_>> {
        let buffer_bytes = (self.budget / 8 / self.runs.len().max(1)).clamp(1 << 10, 1 << 17);
        let stretches =
            self.file.iter().flat_map(|file| self.runs.iter().map(move |rest| Stretch { file, rest: rest.clone() }));
        let spilled = stretches.map(move |stretch| Run::Spilled(BufReader::with_capacity(buffer_bytes, stretch)));
        spilled.chain([Run::Held(self.entries.iter(), &self.arena)])
    }

    fn sort(&mut self) {
        let arena = &self.arena;
        self.entries.sort_unstable_by(|a, b| a.key.cmp(&b.key).then_with(|| a.record(arena).cmp(b.record(arena))));
    }

    fn spill(&mut self) -> io::Result<()> {
        self.sort();
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let start = file.stream_position()?;
        let mut out = BufWriter::with_capacity(1 << 18, file);
        for entry in self.entries.drain(..) {
            out.write_all(&entry.key.group.to_le_bytes())?;
            out.write_all(&entry.key.within.to_le_bytes())?;
            out.write_all(&(entry.end - entry.start).to_le_bytes())?;
            out.write_all(entry.record(&self.arena))?;
        }
        self.runs.push(start..out.stream_position()?);
        self.arena.clear();
        Ok(())
    }
}

/// Records in order.
enum Run<'a> {
    Held(std::slice::Iter<'a, Entry>, &'a [u8]),
    Spilled(BufReader<Stretch<'a>>),
}

impl Run<'_> {
    fn next(&mut self, record: &mut Vec<u8>) -> io::Result<Option<Key>> {
        match self {
            Run::Held(entries, arena) => Ok(entries.next().map(|entry| {
                record.clear();
                record.extend_from_slice(entry.record(arena));
                entry.key
            })),
            Run::Spilled(bytes) => read_record(bytes, record),
        }
    }
}

fn read_record(run: &mut impl BufRead, record: &mut Vec<u8>) -> io::Result<Option<Key>> {
    if run.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut group = [0; 8];
    let mut within = [0; 8];
    let mut length = [0; 4];
    run.read_exact(&mut group)?;
    run.read_exact(&mut within)?;
    run.read_exact(&mut length)?;
    record.resize(u32::from_le_bytes(length) as usize, 0);
    run.read_exact(record)?;
    Ok(Some(Key { group: u64::from_le_bytes(group), within: u64::from_le_bytes(within) }))
}

/// One run's part of the shared file.
struct Stretch<'a> {
    file: &'a File,
    rest: Range<u64>,
}

impl Read for Stretch<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.seek(SeekFrom::Start(self.rest.start))?;
        let read = self.file.take(self.rest.end - self.rest.start).read(buffer)?;
        self.rest.start += read as u64;
        Ok(read)
    }
}
