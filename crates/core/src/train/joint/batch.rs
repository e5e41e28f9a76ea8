//! Draws a batch, and lays it out so that each token is composed once and each row is updated once.

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::encoder::Encoder;
use super::material::Material;
use super::tasks::{Drawn, Style, Task};
use crate::Result;
use crate::store::{NONE, Ragged};

/// The share of its tokens that the left text keeps, in an excerpt and in a link.
const EXCERPT_SHARE: f32 = 0.4;
const LINKED_SHARE: f32 = 0.9;
/// How often a token goes without its own row, so that its n-grams learn to stand for it, as they must for a typo.
const SPELLING_ONLY: f32 = 0.2;

/// Examples in a batch, and rivals drawn at random besides their answers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub examples: usize,
    pub rivals: usize,
}

/// Left texts, each to be matched with one of the right texts.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    /// The `(unit, weight)` parts of each left text and then of each right text. Units are numbered within the batch.
    pub texts: Ragged<(u32, f32)>,
    /// For each left text, its answer among the right texts.
    pub answers: Vec<u32>,
    /// For each left text, the right text that is its own node and so no rival, or `NONE`.
    pub selves: Vec<u32>,
    /// Added to each right text's logit, to undo how much likelier than others it was to be drawn.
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
pub(crate) struct Place {
    seed: u64,
    tasks: Vec<(f64, Drawn)>,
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

    pub fn place(&self) -> Place {
        let drawn = self.tasks.iter().map(|task| task.drawn);
        Place { seed: self.rng.get_seed(), tasks: self.turns.iter().copied().zip(drawn).collect() }
    }

    pub fn go_to(&mut self, place: &Place, material: &Material<'_>) -> Result<()> {
        (self.rng, self.turns) = (Rng::with_seed(place.seed), place.tasks.iter().map(|&(turns, _)| turns).collect());
        self.tasks.iter_mut().zip(&place.tasks).try_for_each(|(task, &(_, drawn))| task.go_to(drawn, material))
    }

    pub fn next(&mut self, material: &Material<'_>) -> Result<Batch> {
        let encoder = &material.encoder;
        let due = |task: &usize| (self.turns[*task] + 0.5) / self.tasks[*task].size;
        let Some(turn) = (0..self.tasks.len()).min_by(|a, b| due(a).total_cmp(&due(b))) else {
            return Ok(Batch::default());
        };
        self.turns[turn] += 1.0;
        let mut batch = if self.tasks[turn].style == Style::Cloze {
            self.cloze(turn, material)?
        } else {
            self.matching(turn, material)?
        };

        for unit in self.units.take() {
            let parts = &encoder.units[unit];
            batch.units.push(if parts.len() > 1 && self.rng.f32() < SPELLING_ONLY { &parts[1..] } else { parts });
        }
        batch.texts_of_unit = batch.texts.transposed(|unit| unit);
        batch.units_of_row = batch.units.transposed(|row| self.rows.slot(row));
        batch.rows = self.rows.take();
        Ok(batch)
    }

    fn matching(&mut self, turn: usize, material: &Material<'_>) -> Result<Batch> {
        let encoder = &material.encoder;
        let Batches { tasks, shape, rng, nodes, units, .. } = self;
        let (task, mut batch, mut parts) = (&mut tasks[turn], Batch::default(), Vec::new());
        let pairs = (0..shape.examples).map(|_| task.draw(material, rng)).collect::<Result<Vec<_>>>()?;
        let kept_share = if task.style == Style::Excerpt { EXCERPT_SHARE } else { LINKED_SHARE };
        for &(from, to) in &pairs {
            let tokens = encoder.lexicon.leading(from);
            let sure = rng.usize(..tokens.len().max(1));
            let kept = tokens.iter().enumerate().filter(|&(at, _)| at == sure || rng.f32() < kept_share);
            encoder.bag(kept.map(|(_, &token)| token), &mut parts);
            if task.style == Style::Linked {
                encoder.own_parts(from, &mut parts);
            }
            add_text(&mut batch, units, &mut parts);
            batch.answers.push(nodes.slot(to));
        }
        for rival in (0..shape.rivals).map(|_| rng.u32(task.rivals.clone())).filter(|&node| encoder.has_vector(node)) {
            nodes.slot(rival);
        }
        batch.selves =
            pairs.iter().map(|&(from, to)| if from == to { NONE } else { nodes.slot_of[from as usize] }).collect();
        for node in nodes.take() {
            encoder.parts(node, &mut parts);
            add_text(&mut batch, units, &mut parts);
            let chance = task.chances[(node - task.rivals.start) as usize];
            let draws = shape.examples as f32 * chance + shape.rivals as f32 / task.rivals.len() as f32;
            batch.corrections.push(-(-(-draws).exp_m1()).ln());
        }
        Ok(batch)
    }

    fn cloze(&mut self, turn: usize, material: &Material<'_>) -> Result<Batch> {
        let encoder = &material.encoder;
        let Batches { tasks, shape, rng, units, .. } = self;
        let (mut batch, mut parts) = (Batch::default(), Vec::new());
        let mut split = |_| {
            let mut tokens = encoder.lexicon.leading(tasks[turn].draw(material, rng)?.0).to_vec();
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

/// Moves `parts` into the batch as its next text.
fn add_text(batch: &mut Batch, units: &mut Slots, parts: &mut Vec<(u32, f32)>) {
    parts.drain(..).for_each(|(unit, weight)| batch.texts.add((units.slot(unit), weight)));
    batch.texts.close();
}
