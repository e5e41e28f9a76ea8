//! How well the words of each candidate match those of a query.

use hashbrown::HashMap;
use session2vec_kernels::{View, multiply, normalise};

use super::index::Index;
use super::reader::{Reader, Reading};
use super::signals::{Signal, Signals};
use crate::space::scan::Best;

/// Only this many tokens of a candidate are compared with the query's.
const COMPARED_TOKENS: usize = 96;

/// BM25 over a whole index, with room to reuse between queries.
pub(crate) struct Bm25 {
    /// For each item its score, and the number of the query token that last added to it.
    cells: Vec<(f32, u32)>,
    touched: Vec<u32>,
}

impl Bm25 {
    pub fn new(index: Index<'_>) -> Self {
        Bm25 { cells: vec![(0.0, 0); index.tokens.len()], touched: Vec::new() }
    }

    /// Scores every item, and returns the best `k`. With `is_forgiving`, near spellings count too.
    pub fn run(&mut self, index: Index<'_>, reading: &Reading, is_forgiving: bool, k: usize) -> Vec<(f32, u32)> {
        self.touched.drain(..).for_each(|item| self.cells[item as usize] = (0.0, 0));
        for (number, token) in (1..).zip(&reading.tokens) {
            for &(id, likeness) in token.matches.iter().filter(|(id, _)| is_forgiving || Some(*id) == token.id) {
                let weight = token.rarity * match_weight(likeness);
                for posting in index.postings.get(id) {
                    let (score, last) = &mut self.cells[posting.item as usize];
                    if *last == 0 {
                        self.touched.push(posting.item);
                    }
                    // A query token counts once, for the likeliest of its matches.
                    if std::mem::replace(last, number) != number {
                        *score += weight * posting.impact;
                    }
                }
            }
        }
        let mut best = Best::new(k);
        self.touched.iter().for_each(|&item| best.offer(self.score(item), item));
        best.into_sorted()
    }

    pub fn score(&self, item: u32) -> f32 {
        self.cells[item as usize].0
    }
}

fn match_weight(likeness: f32) -> f32 {
    likeness.powi(3)
}

/// How one token of the candidates relates to the query.
struct Relation {
    rarity: f32,
    /// The squared weight of its n-grams, and of those that the query has too.
    grams: f32,
    shared_grams: f32,
}

/// Fills in the signals that compare tokens.
pub(crate) fn measure(reader: Reader<'_>, index: Index<'_>, reading: &Reading, items: &[u32], signals: &mut [Signals]) {
    let (asked, dim) = (&reading.tokens, reading.vector.len());
    let (mut slot_of, mut distinct) = (HashMap::new(), Vec::new());
    let mut slot = |&token: &u32| {
        *slot_of.entry(token).or_insert_with(|| {
            distinct.push(token);
            distinct.len() - 1
        })
    };
    let texts: Vec<Vec<usize>> = items
        .iter()
        .map(|&item| index.tokens.get(item).iter().take(COMPARED_TOKENS).map(&mut slot).collect())
        .collect();

    // Both tables have a row for each distinct token of the candidates, and a column for each of the query's.
    let (mut spelt, mut meant) = (vec![0.0_f32; distinct.len() * asked.len()], vec![0.0; distinct.len() * asked.len()]);
    for (column, token) in asked.iter().enumerate() {
        for (slot, likeness) in token.matches.iter().filter_map(|(id, likeness)| Some((slot_of.get(id)?, *likeness))) {
            let cell = &mut spelt[slot * asked.len() + column];
            *cell = cell.max(match_weight(likeness));
        }
    }
    let mut vectors = vec![0.0; distinct.len() * dim];
    for (vector, &token) in vectors.chunks_mut(dim).zip(&distinct) {
        reader.token_vectors.read(token, vector);
        normalise(vector);
    }
    let asked_vectors: Vec<f32> = asked.iter().flat_map(|token| token.vector.iter().copied()).collect();
    multiply(&mut meant, View::new(&vectors, dim), View::new(&asked_vectors, dim).transposed(), 1.0);

    let mut asked_grams: Vec<u32> = asked.iter().flat_map(|token| token.grams.iter().copied()).collect();
    asked_grams.sort_unstable();
    let energy = |gram: &u32| reader.gram_rarities[*gram as usize].powi(2);
    let asked_energy: f32 = asked_grams.iter().map(energy).sum();
    let relation = |&token: &u32| {
        let grams = reader.token_grams.get(token);
        let shared_grams = grams.iter().filter(|gram| asked_grams.binary_search(gram).is_ok()).map(energy).sum();
        Relation { rarity: reader.token_rarities[token as usize], grams: grams.iter().map(energy).sum(), shared_grams }
    };
    let relations: Vec<Relation> = distinct.iter().map(relation).collect();

    let asked_rarity: f32 = asked.iter().map(|token| token.rarity).sum();
    let numbers = asked.iter().filter(|token| token.is_number).count();
    let (mut best_spelt, mut best_meant, mut is_adjacent) =
        (vec![0.0_f32; asked.len()], vec![0.0_f32; asked.len()], vec![0.0_f32; asked.len()]);
    for (text, signals) in texts.iter().zip(signals) {
        for best in [&mut best_spelt, &mut best_meant, &mut is_adjacent] {
            best.fill(0.0);
        }
        let (mut rarity, mut grams, mut shared_grams, mut first_match) = (0.0, 0.0, 0.0, None);
        let row = |slot: usize| slot * asked.len()..(slot + 1) * asked.len();
        for (at, &slot) in text.iter().enumerate() {
            let (mut most_spelt, mut most_meant) = (0.0_f32, 0.0_f32);
            for (column, (&spelt_as, &meant_as)) in spelt[row(slot)].iter().zip(&meant[row(slot)]).enumerate() {
                let meant_as = meant_as.max(spelt_as);
                best_spelt[column] = best_spelt[column].max(spelt_as);
                best_meant[column] = best_meant[column].max(meant_as);
                (most_spelt, most_meant) = (most_spelt.max(spelt_as), most_meant.max(meant_as));
                if spelt_as > 0.0 && at > 0 && column > 0 {
                    is_adjacent[column] = is_adjacent[column].max(spelt_as * spelt[row(text[at - 1])][column - 1]);
                }
            }
            let relation = &relations[slot];
            signals[Signal::Precision] += relation.rarity * most_spelt;
            signals[Signal::SoftPrecision] += relation.rarity * most_meant;
            if most_spelt == 0.0 && reader.is_number(distinct[slot]) {
                signals[Signal::NumbersExtra] = 1.0;
            }
            if most_spelt < 1.0 {
                let excess = if most_spelt > 0.0 { Signal::Misspelt } else { Signal::RarestExtra };
                let intended = spelt[row(slot)]
                    .iter()
                    .zip(asked)
                    .find(|(spelt, _)| **spelt > 0.0)
                    .map_or(0.0, |(_, token)| token.rarity);
                signals[excess] = signals[excess].max((relation.rarity - intended) / 5.0);
            }
            first_match = first_match.or((most_spelt > 0.5).then_some(at));
            rarity += relation.rarity;
            grams += relation.grams;
            shared_grams += relation.shared_grams;
        }
        signals[Signal::Precision] /= rarity.max(f32::EPSILON);
        signals[Signal::SoftPrecision] /= rarity.max(f32::EPSILON);
        signals[Signal::Grams] =
            (shared_grams.min(asked_energy) / (grams * asked_energy).sqrt().max(f32::EPSILON)).min(1.0);
        signals[Signal::Earliness] = first_match.map_or(0.0, |at| 1.0 / (1.0 + at as f32).sqrt());
        signals[Signal::Length] = ((1 + text.len()) as f32 / (1 + asked.len()) as f32).ln();
        signals[Signal::LastToken] = best_meant[asked.len() - 1];
        signals[Signal::Adjacency] = is_adjacent.iter().sum::<f32>() / (asked.len() - 1).max(1) as f32;
        signals[Signal::WorstCoverage] = 1.0;
        signals[Signal::FullCoverage] = 1.0;
        for ((token, &spelt), &meant) in asked.iter().zip(&best_spelt).zip(&best_meant) {
            let share = token.rarity / asked_rarity;
            signals[Signal::ExactCoverage] += share * spelt.floor();
            signals[Signal::Coverage] += share * spelt;
            signals[Signal::SoftCoverage] += share * meant;
            signals[Signal::WorstCoverage] = signals[Signal::WorstCoverage].min(meant);
            signals[Signal::FullCoverage] *= 0.4 + 0.6 * spelt;
            if token.is_number {
                signals[Signal::NumbersMissed] += (1.0 - spelt) / numbers as f32;
            }
        }
        if numbers == 0 {
            signals[Signal::NumbersExtra] *= 0.5;
        }
    }
}
