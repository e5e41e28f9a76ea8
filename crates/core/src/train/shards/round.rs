//! One round: each shard trains from the same tables, and their changes are merged.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use session2vec_kernels::padded;

use super::change::Change;
use super::plan::{decode, encode, open, planned};
use crate::job::Job;
use crate::train::checkpoint::State;
use crate::train::driver::{self, Learner};
use crate::train::joint::shard as joint;
use crate::train::s2v;
use crate::train::topics::Cut;
use crate::{Error, Inputs, Model, Result, Settings};

/// What is learnt so far.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Tables {
    pub tables: Vec<Vec<f32>>,
    pub shards: BTreeMap<usize, Progress>,
    /// The mean loss of each round.
    pub losses: Vec<f64>,
}

/// How far one shard has got.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Progress {
    place: joint::Progress,
    pub sessions: u64,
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

impl Tables {
    pub fn load(&self, state: State<'_>) -> Result<()> {
        if !state.tables.iter().map(|table| table.len()).eq(self.tables.iter().map(Vec::len)) {
            return Err(Error::Insufficient(
                "the model does not fit this machine's memory; set memory for the whole run".into(),
            ));
        }
        state.tables.into_iter().zip(&self.tables).for_each(|(table, values)| table.copy_from_slice(values));
        Ok(())
    }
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
