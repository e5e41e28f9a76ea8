//! Training on a log that is cut by user into shards, for a cluster's scheduler to drive. docs/spark.md explains it.
//!
//! Each function is one task, from bytes to bytes, and gives the same bytes when it is run again.
//!
//! 1. [`times`] and [`count`] on each shard, and [`add_counts`].
//! 2. [`start`] on the driver, which gives the plan and the first tables.
//! 3. [`tune`] on a sample of the log.
//! 4. In each round, [`learn`] on each shard, [`add_changes`], and [`apply`] on the driver.
//! 5. [`finish`] on the driver.

mod change;
mod counts;
mod plan;
mod round;

use std::path::Path;

use session2vec_corpus::{Corpus, Event, Inputs, Job, Joining, Observer, Settings};
use session2vec_data::{Error, Result};
use session2vec_format::{FileWriter, Info};
use session2vec_papers::TermVectors;
use session2vec_search::Space;
use session2vec_train::message::{decode, encode};
use session2vec_train::{Classifier, ShardEnd, ShardStart, finished};

pub use counts::{add_counts, count, times};
pub use round::{add_changes, apply, learn};
pub use session2vec_train::ShardRound;

use crate::output::{Output, Replaced};
use crate::train::first_history;
use crate::trainers::training_job;
use counts::ShardCounts;
use plan::{Plan, cosine_rule, open, planned, shard_trainer};
use round::Tables;

/// The plan and the first tables, given the whole log's counts. `listed` has the catalogue and the labels.
pub fn start(
    counts: &[u8],
    listed: &Inputs,
    settings: &Settings,
    observer: Observer<'_>,
) -> Result<(Vec<u8>, Vec<u8>)> {
    check(listed, settings)?;
    let job = Job::new(settings, observer)?;
    job.on_threads(|| {
        let ShardCounts { census, pairs, used, dropped, .. } = with_catalog(counts, listed, job)?;
        let total: u64 = dropped.values().sum();
        job.tell(Event::Note(&format!("{} rows read = {used} used + {total} dropped", used + total)))?;
        dropped.iter().try_for_each(|(reason, rows)| job.tell(Event::Note(&format!("  {rows} {reason}"))))?;
        if used == 0 {
            return Err(Error::Insufficient("the log has no searches".into()));
        }
        let kept = encode(&census)?;
        let (corpus, terms, job) = open(census, &Inputs::default(), job)?;
        let rule = cosine_rule(settings).filter(|_| corpus.has_rewrites);
        let term_vectors = rule.map(|_| TermVectors::learn(&corpus, &terms, job)).transpose()?;
        let ShardStart { info, tables, schedule } = shard_trainer(settings)?.start(&corpus, &terms, pairs, job)?;
        let Info { dim, min_count, cut_to_fit, .. } = info;
        let plan = Plan { census: decode(&kept)?, dim, min_count, cut_to_fit, schedule, term_vectors };
        Ok((encode(&plan)?, encode(&Tables { tables, ..Tables::default() })?))
    })
}

/// The default model's epochs and ranker, which a trial run on `sample` chooses.
pub fn tune(plan: &[u8], sample: &Inputs, settings: &Settings) -> Result<Vec<u8>> {
    let (plan, settings) = planned(plan, settings)?;
    let job = Job::unwatched(&settings)?;
    job.on_threads(|| {
        let corpus = plan.census.into_corpus(&Corpus::read(sample, job)?, &settings)?;
        shard_trainer(&settings)?.tune(&plan.schedule, &corpus, job.beside(&corpus)?)
    })
}

/// Puts what [`tune`] gave into the plan.
pub fn with_tuning(plan: &[u8], tuning: &[u8]) -> Result<Vec<u8>> {
    encode(&Plan { schedule: tuning.into(), ..decode(plan)? })
}

/// Saves the model at `output`. The other arguments are those of [`start`], and what the rounds made of its results.
///
/// If `listed` has logs, they are the whole log, and are saved as the model's history.
pub fn finish(
    [counts, plan, tables]: [&[u8]; 3],
    listed: &Inputs,
    settings: &Settings,
    output: &Path,
) -> Result<Space> {
    let whole = Output::claim(output)?;
    let (plan, settings) = planned(plan, settings)?;
    let learnt: Tables = decode(tables)?;
    let job = Job::unwatched(&settings)?;
    let mut history = (!listed.logs.is_empty()).then(|| first_history(&whole, &settings)).transpose()?;
    let space = job.on_threads(|| {
        let read = |history| Corpus::read_after(listed, Some(history), None, job).map(|corpus| corpus.history_key);
        let history_key = history.as_mut().map(read).transpose()?.flatten();
        let listed = &Inputs { logs: Vec::new(), ..listed.clone() };
        let ShardCounts { pairs, recency, .. } = with_catalog(counts, listed, job)?;
        let (mut corpus, terms, job) = open(plan.census, &Inputs::default(), job)?;
        corpus.history_key = history_key;
        corpus.session_cosine = cosine_rule(&settings).filter(|_| plan.term_vectors.is_some()).map(|rule| rule.cosine);
        let end = ShardEnd {
            corpus: &corpus,
            terms: &terms,
            pairs,
            recency,
            tables: &learnt.tables,
            schedule: &plan.schedule,
            sessions: learnt.shards.values().map(|shard| shard.sessions).sum(),
            losses: learnt.losses.clone(),
            cut_to_fit: plan.cut_to_fit,
        };
        shard_trainer(&settings)?.finish(end, FileWriter::new(whole.file(), output)?, job)?;
        finished(whole.file(), output, job, |space| Classifier::train(space, &Corpus::read(listed, job)?, job))
    })?;
    whole.commit(&space, history, Replaced::Removed).map(|()| space)
}

/// Refuses what training in shards cannot do.
pub fn check(listed: &Inputs, settings: &Settings) -> Result<()> {
    shard_trainer(settings)?;
    if settings.user_profiles || !listed.texts.is_empty() || listed.phrases.is_some() {
        return Err(Error::WrongCall("training on a cluster takes no user profiles, text or phrases".into()));
    }
    training_job(settings, &|_| Ok(())).map(drop)
}

/// The catalogue comes first, so that its titles win.
fn with_catalog(counts: &[u8], listed: &Inputs, job: Job<'_>) -> Result<ShardCounts> {
    let counts: ShardCounts = decode(counts)?;
    let (catalog, docs) = Corpus::read_for_census(listed, Joining::Shards(&counts.census), job)?;
    let mut all = ShardCounts::of(catalog, docs, job)?;
    all.add(counts);
    Ok(all)
}
