//! Digests of the logs that a model has learnt from, so that the same searches are not counted again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};
use session2vec_data::{Error, Result};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use crate::{Corpus, Search};

/// A span covers whole slots of this many seconds.
const SLOT_SECONDS: u32 = 600;
/// A digest of fewer searches might be matched by guessing, which would give a withheld query away.
const FEWEST_SEARCHES: u64 = 16;

/// The searches that one run had between two times.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    first: u32,
    last: u32,
    /// The sum of their hashes.
    digest: u64,
}

/// A span, and how many searches it has.
type CountedSpan = (Span, u64);

fn joined((a, of_a): CountedSpan, (b, of_b): CountedSpan) -> CountedSpan {
    (
        Span { first: a.first.min(b.first), last: a.last.max(b.last), digest: a.digest.wrapping_add(b.digest) },
        of_a + of_b,
    )
}

/// Files are known by their bytes. Spans know the same searches in another file, as when a log has grown or been packed.
#[derive(Clone, Debug, Default)]
pub struct SeenLogs {
    /// The hash of each file's bytes.
    pub files: BTreeSet<u64>,
    /// The digests of the searches, by time.
    pub spans: Vec<Span>,
}

impl SeenLogs {
    /// Notes the files that `logs` stand for. Returns those that are new, and how many are not.
    pub fn add_files(&mut self, logs: &[PathBuf]) -> Result<(Vec<PathBuf>, usize)> {
        let mut new = Vec::new();
        let mut known = 0;
        for path in session2vec_logs::list_files(logs)? {
            // A pipe can be read only once.
            let is_new = path == Path::new("-") || !path.is_file() || self.files.insert(digest_of(&path)?);
            if is_new { new.push(path) } else { known += 1 }
        }
        Ok((new, known))
    }

    /// Notes the searches of `corpus`, in spans of time.
    pub fn add_searches(&mut self, corpus: &Corpus) -> Result<()> {
        let mut slots = BTreeMap::<u32, CountedSpan>::new();
        corpus.sessions.for_each(|session| {
            for search in session.searches.iter().filter(|search| search.time > 0) {
                let one = (Span { first: search.time, last: search.time, digest: hash(corpus, search) }, 1);
                slots.entry(search.time / SLOT_SECONDS).and_modify(|slot| *slot = joined(*slot, one)).or_insert(one);
            }
        })?;
        let mut spans: Vec<CountedSpan> = Vec::new();
        for slot in slots.into_values() {
            let short = spans.pop_if(|(_, searches)| *searches < FEWEST_SEARCHES);
            spans.push(short.map_or(slot, |short| joined(short, slot)));
        }
        if let Some((short, last)) = spans.pop_if(|(_, searches)| *searches < FEWEST_SEARCHES).zip(spans.last_mut()) {
            *last = joined(*last, short);
        }
        self.spans.extend(spans.into_iter().map(|(span, _)| span));
        Ok(())
    }

    /// The times in which `corpus` has just the searches that an earlier run had, in order and apart.
    pub fn repeated_in(&self, corpus: &Corpus) -> Result<Vec<RangeInclusive<u32>>> {
        let latest = self.spans.iter().map(|span| span.last).max().unwrap_or(0);
        let mut sums = Vec::new();
        corpus.sessions.for_each(|session| {
            let early = session.searches.iter().filter(|search| (1..=latest).contains(&search.time));
            sums.extend(early.map(|search| (search.time, hash(corpus, search))));
        })?;
        sums.sort_unstable();
        (1..sums.len()).for_each(|at| sums[at].1 = sums[at].1.wrapping_add(sums[at - 1].1));
        let sum_to =
            |time: u32| sums[..sums.partition_point(|&(other, _)| other <= time)].last().map_or(0, |sum| sum.1);
        let same =
            self.spans.iter().filter(|span| sum_to(span.last).wrapping_sub(sum_to(span.first - 1)) == span.digest);
        let mut times: Vec<_> = same.map(|span| span.first..=span.last).collect();
        times.sort_by_key(|times| *times.start());
        times.dedup_by(|later, earlier| {
            let overlap = later.start() <= earlier.end();
            if overlap {
                *earlier = *earlier.start()..=*earlier.end().max(later.end());
            }
            overlap
        });
        Ok(times)
    }
}

fn hash(corpus: &Corpus, search: &Search) -> u64 {
    xxh3_64_with_seed(
        corpus.queries.keys[search.query].as_bytes(),
        u64::from(search.time) << 32 | u64::from(search.count),
    )
}

fn digest_of(path: &Path) -> Result<u64> {
    let mut hasher = Xxh3::new();
    let read = |file| std::io::copy(&mut std::io::BufReader::with_capacity(1 << 18, file), &mut hasher);
    File::open(path).and_then(read).map_err(|cause| Error::file("read", path, cause))?;
    Ok(hasher.digest())
}
