//! Draws a batch, and lays it out so that each token is composed once and each row is updated once.

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use session2vec_data::Result;
use session2vec_kernels::prefetch_slice;
use session2vec_store::{NONE, Ragged};

use super::encoder::Encoder;
use super::tasks::{Objective, SamplerPosition, Task};
use super::training_set::TrainingSet;

/// The most examples in a batch.
pub(super) const MOST_EXAMPLES: usize = 512;
/// The negatives that are drawn uniformly for a batch, besides the answers of its other examples.
pub(super) const NEGATIVES: usize = 128;
/// The share of its tokens that the left text keeps in a link.
const LINKED_SHARE: f32 = 0.9;
/// The share of a document's excerpts that are of its fields, and about how many tokens those have.
const SUMMARY_EXCERPTS: f32 = 0.3;
const SUMMARY_EXCERPT_TOKENS: f32 = 3.0;
/// How often a token goes without its own row, so that its n-grams learn to stand for it, as they must for a typo.
const SPELLING_ONLY: f32 = 0.2;

/// Examples in a batch, and negatives drawn uniformly besides their answers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub examples: usize,
    pub negatives: usize,
}

/// The examples of one step. Each left text (a query, say) must pick its answer out of all the right texts.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    /// 1 / τ: a logit is a cosine times this.
    pub inverse_temperature: f32,
    /// The share of the learning rate that its step takes.
    pub rate_share: f32,
    /// The `(unit, weight)` parts of each left text and then of each right text. Units are numbered within the batch.
    pub texts: Ragged<(u32, f32)>,
    /// For each left text, its answer among the right texts.
    pub answers: Vec<u32>,
    /// For each left text, the right text that is its own node and so no negative, or `NONE`.
    pub selves: Vec<u32>,
    /// −ln Q, added to each right text's logit, where Q is its chance of being in the batch (Yi et al., 2019).
    pub corrections: Vec<f32>,
    /// The `(row, weight)` parts of each unit.
    pub units: Ragged<(u32, f32)>,
    /// For each unit, the `(text, weight)` that it is a part of.
    pub texts_of_unit: Ragged<(u32, f32)>,
    /// The distinct rows, and for each the `(unit, weight)` that it is a part of.
    pub rows: Vec<u32>,
    pub units_of_row: Ragged<(u32, f32)>,
}

/// Numbers the distinct ids that it is shown, from 0.
#[derive(Debug)]
struct Slots {
    slot_of: Vec<u32>,
    ids: Vec<u32>,
}

impl Slots {
    fn new(ids: usize) -> Self {
        Slots { slot_of: vec![NONE; ids], ids: Vec::new() }
    }

    #[inline]
    fn slot(&mut self, id: u32) -> u32 {
        let slot = &mut self.slot_of[id as usize];
        if *slot == NONE {
            *slot = self.ids.len() as u32;
            self.ids.push(id);
        }
        *slot
    }

    /// The ids in the order of their slots, which are free again.
    fn take(&mut self) -> Vec<u32> {
        self.ids.iter().for_each(|&id| self.slot_of[id as usize] = NONE);
        std::mem::take(&mut self.ids)
    }
}

/// How far a stream of batches has got.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct BatchPosition {
    seed: u64,
    tasks: Vec<(f64, SamplerPosition)>,
}

/// An endless stream of batches that depends on its seed alone.
#[derive(Debug)]
pub(crate) struct Batches {
    tasks: Vec<Task>,
    /// How many batches each task has had.
    turns: Vec<f64>,
    shape: Shape,
    rng: Rng,
    nodes: Slots,
    units: Slots,
    rows: Slots,
}

impl Batches {
    pub fn new(tasks: Vec<Task>, encoder: &Encoder, shape: Shape, seed: u64) -> Self {
        let [nodes, units, rows] = [encoder.lexicon.texts.len(), encoder.units.len(), encoder.rows].map(Slots::new);
        Batches { turns: vec![0.0; tasks.len()], tasks, shape, rng: Rng::with_seed(seed), nodes, units, rows }
    }

    pub fn place(&self) -> BatchPosition {
        let drawn = self.tasks.iter().map(|task| task.drawn);
        BatchPosition { seed: self.rng.get_seed(), tasks: self.turns.iter().copied().zip(drawn).collect() }
    }

    pub fn go_to(&mut self, place: &BatchPosition, set: &TrainingSet<'_>) -> Result<()> {
        self.rng = Rng::with_seed(place.seed);
        self.turns = place.tasks.iter().map(|&(turns, _)| turns).collect();
        self.tasks.iter_mut().zip(&place.tasks).try_for_each(|(task, &(_, drawn))| task.go_to(drawn, set))
    }

    pub fn next(&mut self, set: &TrainingSet<'_>) -> Result<Batch> {
        let encoder = &set.encoder;
        let due = |task: &usize| (self.turns[*task] + 0.5) / self.tasks[*task].size;
        let Some(turn) = (0..self.tasks.len()).min_by(|a, b| due(a).total_cmp(&due(b))) else {
            return Ok(Batch::default());
        };
        self.turns[turn] += 1.0;
        let mut batch = if self.tasks[turn].objective == Objective::Cloze {
            self.cloze(turn, set)?
        } else {
            self.matching(turn, set)?
        };
        batch.inverse_temperature = self.tasks[turn].sharpness.inverse_temperature;
        batch.rate_share = self.tasks[turn].sharpness.rate_share;

        self.units.ids.iter().for_each(|&unit| prefetch_slice(&encoder.units[unit]));
        for unit in self.units.take() {
            let parts = &encoder.units[unit];
            batch.units.push(if parts.len() > 1 && self.rng.f32() < SPELLING_ONLY { &parts[1..] } else { parts });
        }
        batch.texts_of_unit = batch.texts.transposed(|unit| unit);
        batch.units_of_row = batch.units.transposed(|row| self.rows.slot(row));
        batch.rows = self.rows.take();
        Ok(batch)
    }

    fn matching(&mut self, turn: usize, set: &TrainingSet<'_>) -> Result<Batch> {
        let encoder = &set.encoder;
        let Batches { tasks, shape, rng, nodes, units, .. } = self;
        let task = &mut tasks[turn];
        let mut batch = Batch::default();
        let mut parts = Vec::new();
        let pairs = (0..shape.examples).map(|_| task.draw(set, rng)).collect::<Result<Vec<_>>>()?;
        let kept_share = if task.objective == Objective::Excerpt { task.sharpness.excerpt_share } else { LINKED_SHARE };
        prefetch_texts(encoder, pairs.iter().map(|&(from, _)| from));
        for &(from, to) in &pairs {
            let summary = encoder.lexicon.summary(from);
            let is_of_fields =
                task.objective == Objective::Excerpt && !summary.is_empty() && rng.f32() < SUMMARY_EXCERPTS;
            let tokens = if is_of_fields { summary } else { encoder.lexicon.leading(from) };
            let kept_share = if is_of_fields { SUMMARY_EXCERPT_TOKENS / tokens.len() as f32 } else { kept_share };
            let sure = rng.usize(..tokens.len().max(1));
            let kept = tokens.iter().enumerate().filter(|&(at, _)| at == sure || rng.f32() < kept_share);
            encoder.bag(kept.map(|(_, &token)| token), &mut parts);
            if task.objective == Objective::Linked {
                encoder.own_parts(from, &mut parts);
            }
            add_text(&mut batch, units, &mut parts);
            batch.answers.push(nodes.slot(to));
        }
        for negative in
            (0..shape.negatives).map(|_| rng.u32(task.negatives.clone())).filter(|&node| encoder.has_vector(node))
        {
            nodes.slot(negative);
        }
        batch.selves =
            pairs.iter().map(|&(from, to)| if from == to { NONE } else { nodes.slot_of[from as usize] }).collect();
        prefetch_texts(encoder, nodes.ids.iter().copied());
        for node in nodes.take() {
            encoder.parts(node, &mut parts);
            add_text(&mut batch, units, &mut parts);
            let chance = task.chances[(node - task.negatives.start) as usize];
            let draws = shape.examples as f32 * chance + shape.negatives as f32 / task.negatives.len() as f32;
            batch.corrections.push(-(-(-draws).exp_m1()).ln());
        }
        Ok(batch)
    }

    fn cloze(&mut self, turn: usize, set: &TrainingSet<'_>) -> Result<Batch> {
        let encoder = &set.encoder;
        let Batches { tasks, shape, rng, units, .. } = self;
        let mut batch = Batch::default();
        let mut parts = Vec::new();
        let mut split = |_| {
            let mut tokens = encoder.lexicon.leading(tasks[turn].draw(set, rng)?.0).to_vec();
            rng.shuffle(&mut tokens);
            let rest = tokens.split_off(rng.usize(1..=tokens.len().div_ceil(3)));
            Ok((tokens, rest))
        };
        let (lefts, rights): (Vec<_>, Vec<_>) = (0..shape.examples).map(&mut split).collect::<Result<_>>()?;
        for tokens in lefts.into_iter().chain(rights) {
            encoder.bag(tokens.into_iter(), &mut parts);
            add_text(&mut batch, units, &mut parts);
        }
        let examples = shape.examples;
        Ok(Batch {
            answers: (0..examples as u32).collect(),
            selves: vec![NONE; examples],
            corrections: vec![0.0; examples],
            ..batch
        })
    }
}

/// The texts of a batch are far apart, so the waits for them are made to overlap.
fn prefetch_texts(encoder: &Encoder, nodes: impl Iterator<Item = u32>) {
    nodes.for_each(|node| prefetch_slice(encoder.lexicon.leading(node)));
}

/// Moves `parts` into the batch as its next text.
fn add_text(batch: &mut Batch, units: &mut Slots, parts: &mut Vec<(u32, f32)>) {
    parts.drain(..).for_each(|(unit, weight)| batch.texts.add((units.slot(unit), weight)));
    batch.texts.close();
}
