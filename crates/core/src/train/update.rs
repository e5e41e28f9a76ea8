//! `update`: folds new searches and documents into a model.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use serde::Serialize;
use session2vec_kernels::normalise;
use session2vec_logs::ReadOptions;

use super::checkpoint::Checkpoints;
use super::classifier::Classifier;
use super::joint::seen_by;
use super::joint::update::Grown;
use super::{commit, with_classifier};
use crate::corpus::Corpus;
use crate::job::Job;
use crate::space::scan::cosine;
use crate::space::{FileWriter, claim_output};
use crate::{Error, Inputs, Kind, Model, Observer, Result, Settings, Space, Variant};

/// Drift is measured on about this many items of each kind.
const MEASURED_ITEMS: usize = 10_000;

/// What an update did.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Update {
    /// Whether anything was new. If not, the output is the model as it was.
    pub changed: bool,
    /// The new searches.
    pub searches: u64,
    /// Files that were passed over because the model had learnt from them.
    pub repeated_files: usize,
    /// Searches of the other files that it had learnt from.
    pub repeated_searches: u64,
    /// How many more items of each kind the model holds.
    pub added: BTreeMap<Kind, usize>,
    /// How far the vectors of the items that it had have moved.
    pub drift: BTreeMap<Kind, Drift>,
}

/// The cosines between items' old vectors and their new ones.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Drift {
    /// Their mean.
    pub mean: f32,
    /// One item in a hundred is below this.
    pub low: f32,
}

/// Folds `inputs` into the default model at `model` and saves it at `output`, which may be the same path.
///
/// Of `settings` it takes the threads, the memory and the time between checkpoints. The rest is the model's.
pub fn update(
    model: &Path,
    inputs: &Inputs,
    settings: &Settings,
    output: &Path,
    observer: Observer<'_>,
) -> Result<(Space, Update)> {
    if inputs.logs.is_empty() && inputs.catalog.is_none() && inputs.labels.is_none() {
        return Err(Error::WrongCall("there is nothing to add: give a LOG, --catalog or --labels".into()));
    }
    // The output is claimed first, or two runs could start from one model and the second lose the first one's work.
    let whole = claim_output(output)?;
    let old = Space::open(model)?;
    let settings = settings_of(&old, settings)?;
    let job = Job::new(&settings, observer)?;
    let job = Job { budget: job.budget.expecting(old.bytes() as usize), ..job }.holding(old.bytes() as usize)?;
    job.on_threads(|| {
        old.verify()?;
        let mut seen = seen_by(&old)?;
        let (logs, repeated_files) = seen.add_files(&inputs.logs)?;
        let is_share_of_users = old.info().has_ids == Some(true);
        let reading = ReadOptions { may_be_empty: true, is_share_of_users, ..inputs.reading.clone() };
        let new = Corpus::read_with_key(&Inputs { logs, reading, ..inputs.clone() }, old.profile_key()?, job)?;
        let job = job.holding(new.bytes())?;
        job.holding(new.bytes() + old.corpus_bytes())?;
        let grown = Grown::of(&old, &new, &seen.repeated_in(&new)?, job)?;
        let job = job.holding(grown.corpus.bytes())?;
        Classifier::check_room(&new, &grown.corpus, job)?;

        let (file, changed) = (whole.file(), grown.has_news() || inputs.labels.is_some());
        let checkpoints = Checkpoints::beside(output, grown.corpus.digest() ^ old.checksum(), job)?;
        let space = if changed {
            grown.train(&old, seen, FileWriter::new(file, output)?, &checkpoints, job)?;
            with_classifier(file, output, |space| Classifier::update(space, &old, &new, job))?
        } else {
            (&mut &*file).write_all(old.file.bytes()).map_err(|cause| Error::file("write", output, cause))?;
            with_classifier(file, output, |_| Ok(None))?
        };
        let mut update = Update {
            changed,
            searches: grown.searches,
            repeated_files,
            repeated_searches: grown.repeated,
            ..Update::default()
        };
        drop((grown, new));
        for (&kind, &items) in &space.info().items {
            update.added.insert(kind, items.saturating_sub(old.info().items.get(&kind).copied().unwrap_or(0)));
            update.drift.extend(drift(&old, &space, kind)?.map(|drift| (kind, drift)));
        }
        commit(whole, checkpoints, job)?;
        Ok((space, update))
    })
}

fn settings_of(old: &Space, given: &Settings) -> Result<Settings> {
    let info = old.info();
    if info.model != Model::Joint {
        let problem = format!("only the default model can be updated, and this is {}", info.model);
        return Err(Error::WrongCall(format!("{problem}; train it again on the whole log")));
    }
    Ok(Settings {
        dim: Some(info.dim),
        min_count: Some(info.min_count),
        learning_rate: Some(info.learning_rate),
        seed: info.seed,
        min_users: info.min_users,
        user_profiles: old.holds(Kind::User),
        word_breaks: info.word_breaks,
        threads: given.threads,
        memory: given.memory,
        checkpoint_every: given.checkpoint_every,
        ..Settings::default()
    })
}

fn drift(old: &Space, new: &Space, kind: Kind) -> Result<Option<Drift>> {
    if !old.holds(kind) {
        return Ok(None);
    }
    let (old_keys, new_keys) = (old.items(kind)?.keys, new.items(kind)?.keys);
    let (before, after) = (old.vectors(kind, Variant::A)?, new.vectors(kind, Variant::A)?);
    let moved = |id: u32| {
        let mut vector = before.get(id);
        (normalise(&mut vector) > 0.0).then(|| cosine(after, &vector, new_keys.find(old_keys.get(id))?))?
    };
    let step = old_keys.len().div_ceil(MEASURED_ITEMS).max(1);
    let mut cosines: Vec<f32> = (0..old_keys.len() as u32).step_by(step).filter_map(moved).collect();
    cosines.sort_by(f32::total_cmp);
    let mean = (cosines.iter().copied().map(f64::from).sum::<f64>() / cosines.len() as f64) as f32;
    Ok(cosines.get(cosines.len() / 100).map(|&low| Drift { mean, low }))
}
