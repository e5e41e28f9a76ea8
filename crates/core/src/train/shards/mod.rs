//! Training on a log that is cut by user into shards, for a cluster's scheduler to drive. docs/spark.md explains it.
//!
//! Each function is one task, from bytes to bytes, and gives the same bytes when it is run again.
//!
//! 1. [`times`] and [`count`] on each shard, and [`add_tallies`].
//! 2. [`start`] on the driver, which gives the plan and the first tables.
//! 3. [`tune`] on a sample of the log.
//! 4. In each round, [`learn`] on each shard, [`add_changes`], and [`apply`] on the driver.
//! 5. [`finish`] on the driver.

mod change;
mod plan;
mod round;
mod tally;

use std::path::Path;

use super::checkpoint::State;
use super::classifier::Classifier;
use super::driver::Learner;
use super::joint::shard::Course;
use super::joint::{Material, Optimiser};
pub use super::stint::Stint;
use super::topics::{Cut, TermVectors};
use super::{s2v, with_classifier};
use crate::corpus::Corpus;
use crate::job::Job;
use crate::space::{FileWriter, claim_output};
use crate::{Error, Event, Info, Inputs, Model, Observer, Result, Settings, Space};
use plan::{Plan, decode, encode, open, planned};
use round::Tables;
pub use round::{add_changes, apply, learn};
use tally::Tally;
pub use tally::{add_tallies, count, times};

/// The plan and the first tables, given the whole log's tally. `listed` has the catalogue and the labels.
pub fn start(tally: &[u8], listed: &Inputs, settings: &Settings, observer: Observer<'_>) -> Result<(Vec<u8>, Vec<u8>)> {
    check(listed, settings)?;
    let job = Job::new(settings, observer)?;
    job.on_threads(|| {
        let Tally { census, evidence, used, dropped, .. } = with_catalog(tally, listed, job)?;
        let total: u64 = dropped.values().sum();
        job.tell(Event::Note(&format!("{} rows read = {used} used + {total} dropped", used + total)))?;
        dropped.iter().try_for_each(|(reason, rows)| job.tell(Event::Note(&format!("  {rows} {reason}"))))?;
        if used == 0 {
            return Err(Error::Insufficient("the log has no searches".into()));
        }
        let kept = encode(&census)?;
        let (corpus, terms, job) = open(census, &Inputs::default(), job)?;
        let (mut first, mut course, mut term_vectors) = (Tables::default(), Course::default(), None);
        let mut keep = |state: State<'_>| first.tables = state.tables.into_iter().map(|table| table.to_vec()).collect();
        let info = if settings.model == Model::Joint {
            let material = Material::counted(&corpus, &terms, evidence, None, job)?;
            course = Course::of(&material)?;
            keep(Optimiser::first(&material)?.state());
            material.info()
        } else {
            let wanted = Cut::wanted(settings).filter(|_| corpus.has_rewrites);
            term_vectors = wanted.map(|_| TermVectors::learn(&corpus, &terms, job)).transpose()?;
            s2v::train(&corpus, Some(&terms), job, |learner, _| {
                keep(learner.state());
                Ok(Vec::new())
            })?
            .info
        };
        let Info { dim, min_count, cut_to_fit, .. } = info;
        Ok((
            encode(&Plan { census: decode(&kept)?, dim, min_count, cut_to_fit, course, term_vectors })?,
            encode(&first)?,
        ))
    })
}

/// The default model's epochs and mix, which a trial run on `sample` chooses.
pub fn tune(plan: &[u8], sample: &Inputs, settings: &Settings) -> Result<Vec<u8>> {
    let (plan, settings) = planned(plan, settings)?;
    let job = Job::new(&settings, &|_| Ok(()))?;
    job.on_threads(|| {
        let corpus = plan.census.into_corpus(&Corpus::read(sample, job)?, &settings)?;
        encode(&plan.course.tuned(&corpus, job.holding(corpus.bytes())?)?)
    })
}

/// Puts what [`tune`] gave into the plan.
pub fn with_tuning(plan: &[u8], tuning: &[u8]) -> Result<Vec<u8>> {
    encode(&Plan { course: decode(tuning)?, ..decode(plan)? })
}

/// Saves the model at `output`. The other arguments are those of [`start`], and what the rounds made of its results.
pub fn finish([tally, plan, tables]: [&[u8]; 3], listed: &Inputs, settings: &Settings, output: &Path) -> Result<Space> {
    let (whole, (plan, settings)) = (claim_output(output)?, planned(plan, settings)?);
    let (job, learnt): (_, Tables) = (Job::new(&settings, &|_| Ok(()))?, decode(tables)?);
    let space = job.on_threads(|| {
        let Tally { evidence, recency, .. } = with_catalog(tally, listed, job)?;
        let (mut corpus, terms, job) = open(plan.census, &Inputs::default(), job)?;
        let (file, sessions) =
            (FileWriter::new(whole.file(), output)?, learnt.shards.values().map(|it| it.sessions).sum());
        let with_rounds =
            |info: Info| Info { sessions, losses: learnt.losses.clone(), cut_to_fit: plan.cut_to_fit, ..info };
        if settings.model == Model::Joint {
            let material = Material::counted(&corpus, &terms, evidence, recency, job)?;
            plan.course.finish(&material, &learnt.tables, with_rounds, file, job)?;
        } else {
            if learnt.losses.is_empty() || corpus.clicks() == 0 && !corpus.has_rewrites {
                return Err(Error::Insufficient(
                    "s2v+ learns from clicks and successive queries, and the log has none".into(),
                ));
            }
            corpus.session_cosine =
                Cut::wanted(&settings).filter(|_| plan.term_vectors.is_some()).map(|cut| cut.cosine);
            let mut model = s2v::train(&corpus, Some(&terms), job, |learner, _| {
                learner.state().load(&learnt.tables).map(|()| Vec::new())
            })?;
            model.info = with_rounds(model.info);
            model.save(file, &corpus, &settings)?;
        }
        with_classifier(whole.file(), output, |space| Classifier::train(space, &Corpus::read(listed, job)?, job))
    })?;
    whole.commit().map(|()| space)
}

/// Refuses what training in shards cannot do.
pub fn check(listed: &Inputs, settings: &Settings) -> Result<()> {
    let problem = if !matches!(settings.model, Model::Joint | Model::S2vPlus) {
        "trains the default model and s2v+"
    } else if settings.user_profiles || !listed.texts.is_empty() || listed.phrases.is_some() {
        "takes no user profiles, text or phrases"
    } else {
        return settings.check();
    };
    Err(Error::WrongCall(format!("training on a cluster {problem}")))
}

/// The catalogue comes first, so that its titles win.
fn with_catalog(tally: &[u8], listed: &Inputs, job: Job<'_>) -> Result<Tally> {
    let (catalog, docs) = Corpus::read_for_census(listed, job)?;
    let mut all = Tally::of(catalog, docs, job)?;
    all.add(decode(tally)?);
    Ok(all)
}
