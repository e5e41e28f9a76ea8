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
use crate::train::stint::Stint;
use crate::train::topics::Cut;
use crate::{Inputs, Model, Result, Settings};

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

/// What some shards learnt in a round, about one piece of the tables. The first piece says how far they got.
#[derive(Serialize, Deserialize)]
struct Changes {
    tables: Vec<Change>,
    shards: BTreeMap<usize, Progress>,
}

/// What one shard changes in one round, in `pieces` that each cover the same rows in every shard.
pub fn learn(
    plan: &[u8],
    tables: &[u8],
    shard: &Inputs,
    settings: &Settings,
    stint: Stint,
    pieces: usize,
) -> Result<Vec<Vec<u8>>> {
    let (plan, settings) = planned(plan, settings)?;
    // Beside the tables that it trains, a task holds their bytes, their values before, and the changes.
    let job = Job::new(&settings, &|_| Ok(()))?.holding(3 * tables.len())?;
    let mut before: Tables = decode(tables)?;
    let (mut progress, width) = (before.shards.remove(&stint.shard).unwrap_or_default(), padded(plan.dim));
    let changed = |state: State<'_>, widths: &[usize], progress: Progress| {
        let mut shards = BTreeMap::from([(stint.shard, progress)]);
        let encoded = |piece| {
            let both = before.tables.iter().zip(&state.tables).zip(widths.iter().cycle());
            let tables = both.map(|((old, new), &width)| Change::between(old, new, width, piece, pieces)).collect();
            encode(&Changes { tables, shards: std::mem::take(&mut shards) })
        };
        (0..pieces).map(encoded).collect()
    };
    job.on_threads(|| {
        let (mut corpus, terms, job) = open(plan.census, shard, job)?;
        if let Some((cut, vectors)) = Cut::wanted(&settings).zip(plan.term_vectors) {
            cut.apply_by(&vectors, &mut corpus, &terms)?;
        }
        progress.sessions = corpus.sessions.len();
        if settings.model == Model::Joint {
            let (mut optimiser, tally) =
                plan.course.learn(&corpus, &terms, stint, &before.tables, &mut progress.place, job)?;
            return changed(optimiser.state(), &[width, 1], Progress { tally, ..progress });
        }
        let mut changes = Vec::new();
        s2v::train(&corpus, Some(&terms), job, |learner, schedule| {
            learner.state().load(&before.tables)?;
            let schedule = driver::Schedule { seed: stint.seed(schedule.seed), ..schedule };
            let turns: Vec<_> = schedule.turns(learner.blocks()).flatten().collect();
            let tally = driver::take_turns(learner, &turns[stint.share_of(turns.len())], || false, job)?.1;
            changes = changed(learner.state(), &[width], Progress { tally, ..progress })?;
            Ok(Vec::new())
        })?;
        Ok(changes)
    })
}

/// The sum of two shards' changes to one piece, or of two such sums.
pub fn add_changes(first: &[u8], second: &[u8]) -> Result<Vec<u8>> {
    let (mut first, mut second): (Changes, Changes) = (decode(first)?, decode(second)?);
    first.shards.append(&mut second.shards);
    encode(&Changes {
        tables: first.tables.iter().zip(&second.tables).map(|(a, b)| a.plus(b)).collect(),
        shards: first.shards,
    })
}

/// The tables after a round, given the summed changes to each piece, and the round's mean loss.
pub fn apply(tables: &[u8], pieces: &[&[u8]]) -> Result<(Vec<u8>, f64)> {
    let mut state: Tables = decode(tables)?;
    for piece in pieces {
        let mut changes: Changes = decode(piece)?;
        state.shards.append(&mut changes.shards);
        for (change, table) in changes.tables.iter().zip(&mut state.tables) {
            change.apply(table, state.shards.len());
        }
    }
    let mut tally = driver::Tally::default();
    state.shards.values().for_each(|progress| tally += progress.tally);
    state.losses.extend((tally.examples > 0).then_some(tally.mean()?));
    Ok((encode(&state)?, tally.mean()?))
}
