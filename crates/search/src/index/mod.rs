//! Approximate neighbours for the large kinds of a model: read from the file beside it, or built and saved there.

mod codes;
mod file;
mod graph;
mod links;
mod tuning;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use session2vec_data::Kind;

pub use tuning::Tuning;

use crate::Space;
use graph::Graph;

/// Up to this many items, a scan takes about a millisecond and is exact.
const MOST_SCANNED: usize = 20_000;

/// From the library or the file system. It is only ever logged, since a scan can always stand in.
type Failure = Box<dyn std::error::Error + Send + Sync>;

/// How an index is built, where there is none to read.
#[derive(Clone, Copy)]
pub struct Indexing<'a> {
    /// How many threads build it; all cores by default.
    pub threads: usize,
    /// Asked now and then, so that a build can be cut short.
    pub is_wanted: &'a (dyn Fn() -> bool + Sync),
    /// Receives a line about each step and each fault.
    pub log: &'a dyn Fn(&str),
}

impl Default for Indexing<'_> {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Indexing { threads, is_wanted: &|| true, log: &|_| {} }
    }
}

/// One kind's index, as the file holds it.
struct Part {
    kind: Kind,
    tuning: Tuning,
    links: Vec<u32>,
}

/// The kinds that have too many items to scan for every question.
pub fn large_kinds(space: &Space) -> Vec<Kind> {
    let is_large = |&kind: &Kind| space.directions(kind).is_ok_and(|all| all.count() as usize > MOST_SCANNED);
    space.info().items.keys().copied().filter(is_large).collect()
}

/// Gives the space, which was loaded from `model`, its indexes. `None` if they stopped being wanted.
pub fn provide(space: &Space, model: &Path, job: &Indexing<'_>) -> Option<BTreeMap<Kind, Tuning>> {
    let path = model.with_added_extension("index");
    let log = job.log;
    let kinds = large_kinds(space);
    if kinds.is_empty() {
        return Some(BTreeMap::new());
    }
    let saved = file::read(&path, space.checksum(), &kinds);
    let parts = match saved.and_then(|parts| parts.iter().try_for_each(|part| restore(space, part)).map(|()| parts)) {
        Ok(parts) => {
            log(&format!("Using the index {}.", path.display()));
            parts
        }
        Err(why) => {
            log(&format!("Building the index {}: {why}.", path.display()));
            let parts = build(space, &kinds, job)?;
            match file::write(&path, model, space.checksum(), &parts) {
                Ok(()) => log(&format!("Saved the index {}.", path.display())),
                Err(why) => log(&format!("The index is in use, but the next start must build it again: {why}")),
            }
            parts
        }
    };
    Some(parts.into_iter().map(|part| (part.kind, part.tuning)).collect())
}

fn restore(space: &Space, part: &Part) -> Result<(), Failure> {
    let graph = Graph::new(space.directions(part.kind)?, space.info().dim, &part.links)?;
    graph.set_breadth(part.tuning.breadth);
    space.use_index(part.kind, Arc::new(graph));
    Ok(())
}

/// Each kind is put to use as soon as it is built.
fn build(space: &Space, kinds: &[Kind], job: &Indexing<'_>) -> Option<Vec<Part>> {
    let build_one = |kind| -> Result<Part, Failure> {
        let vectors = space.directions(kind)?;
        let dim = space.info().dim;
        let links = links::build(vectors, dim, job.threads, job.is_wanted)?;
        let graph = Graph::new(vectors, dim, &links)?;
        let tuning = tuning::tune(&graph, space, kind)?;
        space.use_index(kind, Arc::new(graph));
        Ok(Part { kind, tuning, links })
    };
    let mut parts = Vec::new();
    for &kind in kinds {
        let started = Instant::now();
        match build_one(kind) {
            Ok(part) => {
                let seconds = started.elapsed().as_secs();
                let recall = part.tuning.recall;
                (job.log)(&format!("Indexed the {kind} vectors in {seconds} s, with a recall@10 of {recall:.3}."));
                parts.push(part);
            }
            Err(_) if !(job.is_wanted)() => return None,
            Err(why) => (job.log)(&format!("The {kind} vectors will be scanned, as indexing failed: {why}")),
        }
    }
    Some(parts)
}
