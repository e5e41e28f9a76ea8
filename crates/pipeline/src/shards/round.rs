//! One round: each shard trains from the same tables, and their changes are merged.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use session2vec_corpus::{Inputs, Job, Settings};
use session2vec_data::Result;
use session2vec_train::message::{decode, encode};
use session2vec_train::{Loss, ShardResult, ShardRound, ShardTask};

use super::change::Change;
use super::plan::{cosine_rule, open, planned, shard_trainer};
use crate::estimates;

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
    /// The trainer's own.
    position: Vec<u8>,
    pub sessions: u64,
    /// Of the last round.
    total: Loss,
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
    round: ShardRound,
    pieces: usize,
) -> Result<Vec<Vec<u8>>> {
    let (plan, settings) = planned(plan, settings)?;
    let job = estimates::shard_tables(Job::unwatched(&settings)?, tables)?;
    let mut before: Tables = decode(tables)?;
    let position = before.shards.remove(&round.shard).unwrap_or_default().position;
    job.on_threads(|| {
        let (mut corpus, terms, job) = open(plan.census, shard, job)?;
        if let Some((rule, vectors)) = cosine_rule(&settings).zip(plan.term_vectors) {
            rule.apply_by(&vectors, &mut corpus, &terms)?;
        }
        let task = ShardTask {
            corpus: &corpus,
            terms: &terms,
            round,
            tables: &before.tables,
            schedule: &plan.schedule,
            position: &position,
        };
        let mut changes = Vec::new();
        shard_trainer(&settings)?.learn(task, job, &mut |ShardResult { state, widths, loss, position }| {
            let progress = Progress { position, sessions: corpus.sessions.len(), total: loss };
            let mut shards = BTreeMap::from([(round.shard, progress)]);
            for piece in 0..pieces {
                let both = before.tables.iter().zip(&state.tables).zip(widths.iter().cycle());
                let tables = both.map(|((old, new), &width)| Change::between(old, new, width, piece, pieces)).collect();
                changes.push(encode(&Changes { tables, shards: std::mem::take(&mut shards) })?);
            }
            Ok(())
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
    let mut total = Loss::default();
    state.shards.values().for_each(|progress| total += progress.total);
    state.losses.extend((total.examples > 0).then_some(total.mean()?));
    Ok((encode(&state)?, total.mean()?))
}
