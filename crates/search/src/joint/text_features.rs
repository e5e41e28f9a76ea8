//! How well the tokens of each candidate match those of a query.

use hashbrown::HashMap;
use session2vec_format::Necessity;
use session2vec_kernels::{cosines_with, prefetch_slice};

use super::features::{Feature, Features};
use super::parser::{ParsedQuery, QueryParser, Token};

/// Only this many tokens of a candidate are compared with the query's.
const COMPARED_TOKENS: usize = 96;
const FILTER_BITS: usize = 4096;

/// Fills in the features that compare tokens, for candidates with these `texts`.
pub(crate) fn measure(
    parser: QueryParser<'_>,
    necessity: &[Necessity],
    parsed: &ParsedQuery,
    texts: &[&[u32]],
    features: &mut [Features],
) {
    let texts = texts.iter().map(|tokens| &tokens[..tokens.len().min(COMPARED_TOKENS)]);
    let length = texts.clone().map(<[u32]>::len).sum();
    let mut slot_of = HashMap::with_capacity(length);
    let mut distinct = Vec::with_capacity(length);
    let slot = |&token: &u32| {
        *slot_of.entry(token).or_insert_with(|| {
            distinct.push(token);
            distinct.len() as u32 - 1
        })
    };
    let slots: Vec<u32> = texts.clone().flatten().map(slot).collect();
    let comparison = Comparison::new(parser, necessity, parsed, &distinct, &slot_of);
    let mut rest = &slots[..];
    for (text, features) in texts.zip(features) {
        let (own, later) = rest.split_at(text.len());
        comparison.measure(own, features);
        rest = later;
    }
}

/// Each distinct token of the candidates, compared once with each of the query's. They are known by their slots.
struct Comparison<'a> {
    query: &'a [Token],
    /// A row for each slot and a column for each query token: their likeness in spelling, and in meaning.
    spelt: Vec<f32>,
    meant: Vec<f32>,
    weights: Vec<Weights>,
    query_grams: f32,
    query_idf: f32,
    numbers: f32,
    /// For each of the query's tokens.
    needs: Vec<Need>,
}

/// What a token weighs: itself, its n-grams, and those of them that the query has too.
#[derive(Clone, Copy)]
struct Weights {
    /// Its likeness in spelling to the nearest of the query's tokens.
    spelt: f32,
    idf: f32,
    grams: f32,
    shared_grams: f32,
    /// The log of the chance that a query lacks it.
    unasked: f32,
}

/// How far a query's token is needed.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    /// Its share of the query, by IDF times necessity.
    pub share: f32,
    /// The log of the chance that a chosen item lacks it.
    pub missing: f32,
}

/// A token that the model does not know is in no item, so it is not needed.
pub(crate) fn needs(parsed: &ParsedQuery, necessity: &[Necessity]) -> Vec<Need> {
    let chance = |token: &Token| {
        token.matches.first().and_then(|&(id, _)| necessity.get(id as usize)).map_or(0.0, |it| it.in_item)
    };
    let total: f32 = parsed.tokens.iter().map(|token| token.idf * chance(token)).sum();
    let need = |token: &Token| Need {
        share: token.idf * chance(token) / total.max(f32::EPSILON),
        missing: (-chance(token)).ln_1p(),
    };
    parsed.tokens.iter().map(need).collect()
}

impl<'a> Comparison<'a> {
    fn new(
        parser: QueryParser<'_>,
        necessity: &[Necessity],
        parsed: &'a ParsedQuery,
        distinct: &[u32],
        slot_of: &HashMap<u32, u32>,
    ) -> Self {
        let query = &parsed.tokens;
        let dim = parsed.vector.len();
        let mut spelt = vec![0.0_f32; distinct.len() * query.len()];
        for (column, token) in query.iter().enumerate() {
            for (slot, worth) in token.matches.iter().filter_map(|(id, worth)| Some((slot_of.get(id)?, *worth))) {
                let cell = &mut spelt[*slot as usize * query.len() + column];
                *cell = cell.max(worth);
            }
        }

        let mut meant = vec![0.0; spelt.len()];
        let query_vectors: Vec<f32> = query.iter().flat_map(|token| token.vector.iter().copied()).collect();
        parser.token_vectors.for_each(distinct, |slot, vector| {
            cosines_with(&query_vectors, vector, dim, &mut meant[slot * query.len()..][..query.len()]);
        });

        let mut query_grams: Vec<u32> = query.iter().flat_map(|token| token.grams.iter().copied()).collect();
        query_grams.sort_unstable();
        let mut may_be_shared = [false; FILTER_BITS];
        query_grams.iter().for_each(|&gram| may_be_shared[gram as usize % FILTER_BITS] = true);
        let is_shared =
            |gram: u32| may_be_shared[gram as usize % FILTER_BITS] && query_grams.binary_search(&gram).is_ok();
        let weight = |gram: &u32| parser.gram_idfs[*gram as usize].powi(2);
        let grams: Vec<&[u32]> = distinct.iter().map(|&token| parser.token_grams.get(token)).collect();
        grams.iter().for_each(|grams| prefetch_slice(grams));
        let weights = distinct.iter().zip(grams).zip(spelt.chunks(query.len())).map(|((&token, grams), spelt)| {
            let mut weights = Weights {
                spelt: spelt.iter().copied().fold(0.0, larger),
                idf: parser.token_idfs[token as usize],
                unasked: necessity.get(token as usize).map_or(0.0, |it| (1.0 - it.in_query).ln()),
                grams: 0.0,
                shared_grams: 0.0,
            };
            for gram in grams {
                weights.grams += weight(gram);
                if is_shared(*gram) {
                    weights.shared_grams += weight(gram);
                }
            }
            weights
        });
        let weights = weights.collect();
        Comparison {
            query,
            spelt,
            meant,
            weights,
            query_idf: query.iter().map(|token| token.idf).sum(),
            numbers: query.iter().filter(|token| token.is_number).count() as f32,
            needs: needs(parsed, necessity),
            query_grams: query_grams.iter().map(weight).sum(),
        }
    }

    fn measure(&self, text: &[u32], features: &mut Features) {
        let columns = self.query.len();
        let share = |part: f32, whole: f32| part / whole.max(f32::EPSILON);

        let Comparison { query_idf, numbers, .. } = *self;
        [features[Feature::WorstCoverage], features[Feature::FullCoverage]] = [1.0; 2];
        for (column, token) in self.query.iter().enumerate() {
            let mut as_spelt = 0.0;
            let mut as_meant = 0.0;
            let mut as_pair = 0.0;
            // How well the item's previous token matches the query's.
            let mut before = 0.0;
            for cell in text.iter().map(|&slot| slot as usize * columns + column) {
                as_spelt = larger(as_spelt, self.spelt[cell]);
                as_meant = larger(as_meant, self.meant[cell]);
                as_pair = larger(as_pair, before * self.spelt[cell]);
                before = if column > 0 { self.spelt[cell - 1] } else { 0.0 };
            }
            let as_meant = larger(as_meant, as_spelt);
            features[Feature::Coverage] += share(token.idf * as_spelt, query_idf);
            features[Feature::Missing] += (1.0 - as_spelt) * self.needs[column].missing / 4.0;
            features[Feature::NecessaryCoverage] += as_meant * self.needs[column].share;
            features[Feature::TokenShare] += as_spelt / columns as f32;
            features[Feature::SoftCoverage] += share(token.idf * as_meant, query_idf);
            features[Feature::WorstCoverage] = features[Feature::WorstCoverage].min(as_meant);
            features[Feature::FullCoverage] *= 0.4 + 0.6 * as_spelt;
            features[Feature::LastToken] = as_meant;
            if token.is_number {
                features[Feature::NumbersMissed] += (1.0 - as_spelt) / numbers;
            }
            features[Feature::Adjacency] += as_pair / (columns.max(2) - 1) as f32;
        }

        let mut matched = 0.0;
        let mut idf = 0.0;
        let mut grams = 0.0;
        let mut shared_grams = 0.0;
        let mut unasked = 0.0;
        for &slot in text.iter().rev() {
            let weights = self.weights[slot as usize];
            let as_spelt = weights.spelt;
            matched += weights.idf * as_spelt;
            idf += weights.idf;
            unasked += (1.0 - as_spelt) * weights.unasked;
            grams += weights.grams;
            shared_grams += weights.shared_grams;
        }
        let first_match = text.iter().position(|&slot| self.weights[slot as usize].spelt > 0.5);
        features[Feature::Earliness] = first_match.map_or(0.0, |at| (1.0 + at as f32).sqrt().recip());
        features[Feature::Unasked] = unasked / 4.0;
        features[Feature::QueryLength] = (columns as f32).ln();
        features[Feature::Precision] = share(matched, idf);
        features[Feature::Grams] = share(f32::min(shared_grams, self.query_grams), (grams * self.query_grams).sqrt());
        features[Feature::Length] = ((1 + text.len()) as f32 / (1 + columns) as f32).ln();
    }
}

/// `f32::max` also minds NaN, which takes three times the instructions.
#[inline]
fn larger(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}
