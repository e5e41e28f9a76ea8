//! How well the tokens of each candidate match those of a query.

use hashbrown::HashMap;
use session2vec_kernels::{View, multiply, normalise};

use super::reader::{Reader, Reading, Token};
use super::signals::{Signal, Signals};

/// Only this many tokens of a candidate are compared with the query's.
const COMPARED_TOKENS: usize = 96;

/// Fills in the signals that compare tokens, for candidates with these `texts`.
pub(crate) fn measure(reader: Reader<'_>, reading: &Reading, texts: &[&[u32]], signals: &mut [Signals]) {
    let (mut slot_of, mut distinct) = (HashMap::with_capacity(2 * texts.len()), Vec::new());
    let mut slot = |&token: &u32| {
        *slot_of.entry(token).or_insert_with(|| {
            distinct.push(token);
            distinct.len() - 1
        })
    };
    let text = |tokens: &&[u32]| tokens.iter().take(COMPARED_TOKENS).map(&mut slot).collect();
    let texts: Vec<Vec<usize>> = texts.iter().map(text).collect();
    let comparison = Comparison::new(reader, reading, &distinct, &slot_of);
    texts.iter().zip(signals).for_each(|(text, signals)| comparison.measure(text, signals));
}

/// Each distinct token of the candidates, compared once with each of the query's. They are known by their slots.
struct Comparison<'a> {
    asked: &'a [Token],
    /// A row for each slot and a column for each query token: their likeness in spelling, and in meaning.
    spelt: Vec<f32>,
    meant: Vec<f32>,
    weights: Vec<Weights>,
    asked_grams: f32,
}

/// What a token weighs: itself, its n-grams, and those of them that the query has too.
#[derive(Clone, Copy)]
struct Weights {
    rarity: f32,
    grams: f32,
    shared_grams: f32,
}

impl<'a> Comparison<'a> {
    fn new(reader: Reader<'_>, reading: &'a Reading, distinct: &[u32], slot_of: &HashMap<u32, usize>) -> Self {
        let (asked, dim) = (&reading.tokens, reading.vector.len());
        let mut spelt = vec![0.0_f32; distinct.len() * asked.len()];
        for (column, token) in asked.iter().enumerate() {
            for (slot, worth) in token.matches.iter().filter_map(|(id, worth)| Some((slot_of.get(id)?, *worth))) {
                let cell = &mut spelt[slot * asked.len() + column];
                *cell = cell.max(worth);
            }
        }

        let (mut meant, mut vectors) = (vec![0.0; spelt.len()], vec![0.0; distinct.len() * dim]);
        reader.token_vectors.fetch(distinct);
        for (vector, &token) in vectors.chunks_mut(dim).zip(distinct) {
            reader.token_vectors.read(token, vector);
            normalise(vector);
        }
        let asked_vectors: Vec<f32> = asked.iter().flat_map(|token| token.vector.iter().copied()).collect();
        multiply(&mut meant, View::new(&vectors, dim), View::new(&asked_vectors, dim).transposed(), 1.0);

        let mut asked_grams: Vec<u32> = asked.iter().flat_map(|token| token.grams.iter().copied()).collect();
        asked_grams.sort_unstable();
        let weight = |gram: &u32| reader.gram_rarities[*gram as usize].powi(2);
        let weights = distinct.iter().map(|&token| {
            let grams = reader.token_grams.get(token);
            Weights {
                rarity: reader.token_rarities[token as usize],
                grams: grams.iter().map(weight).sum(),
                shared_grams: grams.iter().filter(|gram| asked_grams.binary_search(gram).is_ok()).map(weight).sum(),
            }
        });
        Comparison {
            asked,
            spelt,
            meant,
            weights: weights.collect(),
            asked_grams: asked_grams.iter().map(weight).sum(),
        }
    }

    fn measure(&self, text: &[usize], signals: &mut Signals) {
        let columns = self.asked.len();
        let spelt = |slot: usize, column: usize| self.spelt[slot * columns + column];
        let share = |part: f32, whole: f32| part / whole.max(f32::EPSILON);

        let asked_rarity: f32 = self.asked.iter().map(|token| token.rarity).sum();
        let numbers = self.asked.iter().filter(|token| token.is_number).count() as f32;
        [signals[Signal::WorstCoverage], signals[Signal::FullCoverage]] = [1.0; 2];
        for (column, token) in self.asked.iter().enumerate() {
            let as_spelt = text.iter().map(|&slot| spelt(slot, column)).fold(0.0, f32::max);
            let as_meant = text.iter().map(|&slot| self.meant[slot * columns + column]).fold(as_spelt, f32::max);
            signals[Signal::Coverage] += share(token.rarity * as_spelt, asked_rarity);
            signals[Signal::SoftCoverage] += share(token.rarity * as_meant, asked_rarity);
            signals[Signal::WorstCoverage] = signals[Signal::WorstCoverage].min(as_meant);
            signals[Signal::FullCoverage] *= 0.4 + 0.6 * as_spelt;
            signals[Signal::LastToken] = as_meant;
            if token.is_number {
                signals[Signal::NumbersMissed] += (1.0 - as_spelt) / numbers;
            }
            if column > 0 && as_spelt > 0.0 {
                let pairs = text.windows(2).map(|pair| spelt(pair[0], column - 1) * spelt(pair[1], column));
                signals[Signal::Adjacency] += pairs.fold(0.0, f32::max) / (columns - 1) as f32;
            }
        }

        let (mut matched, mut rarity, mut grams, mut shared_grams) = (0.0, 0.0, 0.0, 0.0);
        for (at, &slot) in text.iter().enumerate().rev() {
            let (weights, as_spelt) =
                (self.weights[slot], (0..columns).map(|column| spelt(slot, column)).fold(0.0, f32::max));
            if as_spelt > 0.5 {
                signals[Signal::Earliness] = (1.0 + at as f32).sqrt().recip();
            }
            matched += weights.rarity * as_spelt;
            rarity += weights.rarity;
            grams += weights.grams;
            shared_grams += weights.shared_grams;
        }
        signals[Signal::Precision] = share(matched, rarity);
        signals[Signal::Grams] = share(f32::min(shared_grams, self.asked_grams), (grams * self.asked_grams).sqrt());
        signals[Signal::Length] = ((1 + text.len()) as f32 / (1 + columns) as f32).ln();
    }
}
