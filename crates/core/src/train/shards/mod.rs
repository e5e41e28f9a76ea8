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
mod tally;

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use session2vec_kernels::padded;

use super::checkpoint::State;
use super::classifier::Classifier;
use super::driver::{self, Learner};
use super::joint::shard::{self as joint, Course};
use super::topics::{Cut, TermVectors};
use super::{s2v, with_classifier};
use crate::corpus::{Census, Corpus, Phrases, Terms};
use crate::job::Job;
use crate::space::{FileWriter, claim_output};
use crate::{Error, Event, Info, Inputs, Model, Observer, Result, Settings, Space};
use change::Change;
use tally::Tally;
pub use tally::{add_tallies, count, times};

/// What every task is told, once.
#[derive(Serialize, Deserialize)]
struct Plan {
    census: Census,
    /// What the driver chose for the settings that were left open.
    dim: usize,
    min_count: u32,
    cut_to_fit: bool,
    /// For the default model.
    course: Course,
    /// For the cosine rule.
    term_vectors: Option<TermVectors>,
}

/// What is learnt so far.
#[derive(Default, Serialize, Deserialize)]
struct Tables {
    tables: Vec<Vec<f32>>,
    shards: BTreeMap<usize, Progress>,
    /// The mean loss of each round.
    losses: Vec<f64>,
}

/// How far one shard has got.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    place: joint::Progress,
    sessions: u64,
    /// Of the last round.
    tally: driver::Tally,
}

/// What some shards learnt in a round.
#[derive(Serialize, Deserialize)]
struct Changes {
    tables: Vec<Change>,
    shards: BTreeMap<usize, Progress>,
}

/// Which task of which round.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    /// From 0.
    pub shard: usize,
    /// How many there are.
    pub shards: usize,
    /// From 0.
    pub round: usize,
    /// How many there are.
    pub rounds: usize,
}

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
            let info;
            (info, course) = joint::start(&corpus, &terms, evidence, job, keep)?;
            info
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

/// What one shard changes in one round.
pub fn learn(plan: &[u8], tables: &[u8], shard: &Inputs, settings: &Settings, turn: Turn) -> Result<Vec<u8>> {
    let (plan, settings) = planned(plan, settings)?;
    let mut before: Tables = decode(tables)?;
    let job = Job::new(&settings, &|_| Ok(()))?.holding(2 * tables.len())?;
    let (mut progress, mut changes) = (before.shards.remove(&turn.shard).unwrap_or_default(), Vec::new());
    let mut compare = |state: State<'_>| {
        let rows = state.tables[0].len() / padded(plan.dim);
        let width =
            |table: &[f32]| if table.len() == rows && settings.model == Model::Joint { 1 } else { padded(plan.dim) };
        changes =
            before.tables.iter().zip(state.tables).map(|(old, new)| Change::between(old, new, width(new))).collect();
    };
    job.on_threads(|| {
        let (mut corpus, terms, job) = open(plan.census, shard, job)?;
        if let Some((cut, vectors)) = Cut::wanted(&settings).zip(plan.term_vectors) {
            cut.apply_by(&vectors, &mut corpus, &terms)?;
        }
        progress.sessions = corpus.sessions.len();
        if settings.model == Model::Joint {
            let load = |state: State<'_>| before.load(state);
            progress.tally = plan.course.learn(
                &corpus,
                &terms,
                ((turn.shard, turn.shards), (turn.round + 1) as f64 / turn.rounds as f64),
                &mut progress.place,
                job,
                (load, compare),
            )?;
            return Ok(());
        }
        let learnt = s2v::train(&corpus, Some(&terms), job, |learner, schedule| {
            before.load(learner.state())?;
            let schedule = driver::Schedule { seed: schedule.seed.wrapping_add(turn.shard as u64), ..schedule };
            let turns: Vec<_> = schedule.turns(learner.blocks()).flatten().collect();
            // Shards with fewer blocks than rounds take theirs in different rounds.
            let bound = |round: usize| (turns.len() * round + turn.rounds * turn.shard / turn.shards) / turn.rounds;
            progress.tally =
                driver::take_turns(learner, &turns[bound(turn.round)..bound(turn.round + 1)], || false, job)?.1;
            compare(learner.state());
            Ok(Vec::new())
        });
        learnt.map(drop)
    })?;
    encode(&Changes { tables: changes, shards: [(turn.shard, progress)].into() })
}

/// The sum of two shards' changes, or of two such sums.
pub fn add_changes(first: &[u8], second: &[u8]) -> Result<Vec<u8>> {
    let (mut first, mut second): (Changes, Changes) = (decode(first)?, decode(second)?);
    first.shards.append(&mut second.shards);
    encode(&Changes {
        tables: first.tables.iter().zip(&second.tables).map(|(a, b)| a.plus(b)).collect(),
        shards: first.shards,
    })
}

/// The tables after a round, and its mean loss.
pub fn apply(tables: &[u8], changes: &[u8]) -> Result<(Vec<u8>, f64)> {
    let (mut state, changes): (Tables, Changes) = (decode(tables)?, decode(changes)?);
    changes.tables.iter().zip(&mut state.tables).for_each(|(change, table)| change.apply(table));
    let mut tally = driver::Tally::default();
    changes.shards.values().for_each(|progress| tally += progress.tally);
    state.losses.extend((tally.examples > 0).then_some(tally.mean()?));
    Ok((encode(&Tables { shards: changes.shards, ..state })?, tally.mean()?))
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
            let load = |state: State<'_>| learnt.load(state);
            plan.course.finish(&corpus, &terms, (evidence, recency), file, job, (load, with_rounds))?;
        } else {
            if learnt.losses.is_empty() || corpus.clicks() == 0 && !corpus.has_rewrites {
                return Err(Error::Insufficient(
                    "s2v+ learns from clicks and successive queries, and the log has none".into(),
                ));
            }
            corpus.session_cosine =
                Cut::wanted(&settings).filter(|_| plan.term_vectors.is_some()).map(|cut| cut.cosine);
            let mut model =
                s2v::train(&corpus, Some(&terms), job, |learner, _| learnt.load(learner.state()).map(|()| Vec::new()))?;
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

impl Tables {
    fn load(&self, state: State<'_>) -> Result<()> {
        if !state.tables.iter().map(|table| table.len()).eq(self.tables.iter().map(Vec::len)) {
            return Err(Error::Insufficient(
                "the model does not fit this machine's memory; set memory for the whole run".into(),
            ));
        }
        state.tables.into_iter().zip(&self.tables).for_each(|(table, values)| table.copy_from_slice(values));
        Ok(())
    }
}

/// The catalogue comes first, so that its titles win.
fn with_catalog(tally: &[u8], listed: &Inputs, job: Job<'_>) -> Result<Tally> {
    let mut all = Tally::of(Corpus::read(listed, job)?, job)?;
    all.add(decode(tally)?);
    Ok(all)
}

fn planned(plan: &[u8], settings: &Settings) -> Result<(Plan, Settings)> {
    let plan: Plan = decode(plan)?;
    let settings = Settings { dim: Some(plan.dim), min_count: Some(plan.min_count), ..settings.clone() };
    Ok((plan, settings))
}

/// The whole log's items and terms, which are the same in every task, with the sessions of `shard`.
fn open<'j>(census: Census, shard: &Inputs, job: Job<'j>) -> Result<(Corpus, Terms, Job<'j>)> {
    let corpus = census.into_corpus(&Corpus::read(shard, job)?, job.settings)?;
    let job = job.holding(corpus.bytes())?;
    let terms = Terms::of(&corpus, Phrases::Mined, job)?;
    let job = job.holding(terms.bytes())?;
    Ok((corpus, terms, job))
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_extend(value, Vec::new()).map_err(garbled)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(garbled)
}

fn garbled(cause: postcard::Error) -> Error {
    Error::WrongCall(format!(
        "a task's message cannot be read ({cause}); run one version of session2vec on every machine"
    ))
}
