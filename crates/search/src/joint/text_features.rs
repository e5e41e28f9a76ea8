//! How well the tokens of each candidate match those of a query.

use std::hint::select_unpredictable;

use fixedbitset::FixedBitSet;
use session2vec_format::Necessity;
use session2vec_kernels::prefetch_slice;

use super::features::{Feature, Features};
use super::parser::{ParsedQuery, QueryParser, Token};
use crate::space::scan::cosine_table;

/// Only this many tokens of a candidate are compared with the query's.
const COMPARED_TOKENS: usize = 96;
/// A candidate is compared with this many of the query's tokens at once.
const LANES: usize = 4;

type Lanes = [f32; LANES];

/// Fills in the features that compare tokens, for candidates with these `texts`.
pub(crate) fn measure(
    parser: QueryParser<'_>,
    necessity: &[Necessity],
    parsed: &ParsedQuery,
    texts: &[&[u32]],
    features: &mut [Features],
) {
    let texts = Vec::from_iter(texts.iter().map(|tokens| &tokens[..tokens.len().min(COMPARED_TOKENS)]));
    let mut slots = texts.concat();
    let tokens = into_slots(&mut slots);
    let comparison = Comparison::new(parser, necessity, parsed, &tokens);
    let mut rest = &slots[..];
    for (text, features) in texts.into_iter().zip(features) {
        let (own, later) = rest.split_at(text.len());
        comparison.measure_query_tokens(own, features);
        comparison.measure_own_tokens(own, features);
        rest = later;
    }
}

/// Puts a slot in the place of each token, and gives the token of each slot. A token seldom gets a second slot.
fn into_slots(tokens: &mut [u32]) -> Vec<u32> {
    let mut slot_of = vec![0_u32; 2 * tokens.len().next_power_of_two()];
    let mask = slot_of.len() - 1;
    let mut slotted = vec![0; tokens.len()];
    let mut count = 0;
    for token in tokens {
        let slot = &mut slot_of[*token as usize & mask];
        let is_new = (*slot >= count) | (slotted[*slot as usize] != *token);
        slotted[count as usize] = *token;
        *slot = select_unpredictable(is_new, count, *slot);
        count += u32::from(is_new);
        *token = *slot;
    }
    slotted.truncate(count as usize);
    slotted
}

/// The candidates' tokens, each compared once with each of the query's. They are known by their slots.
struct Comparison<'a> {
    query: &'a [Token],
    /// For each [`LANES`] of the query's tokens, and then for each slot.
    likenesses: Vec<Vec<Likeness>>,
    weights: Vec<Weights>,
    query_grams: f32,
    query_idf: f32,
    numbers: f32,
    /// For each of the query's tokens.
    needs: Vec<Need>,
}

/// How like some of the query's tokens a token is.
#[derive(Clone, Copy)]
struct Likeness {
    spelt: Lanes,
    /// In spelling, to the token before each.
    spelt_before: Lanes,
    meant: Lanes,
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
    fn new(parser: QueryParser<'_>, necessity: &[Necessity], parsed: &'a ParsedQuery, tokens: &[u32]) -> Self {
        let query = &parsed.tokens;
        let grams: Vec<&[u32]> = tokens.iter().map(|&token| parser.token_grams.get(token)).collect();
        grams.iter().for_each(|grams| prefetch_slice(grams));
        let mut likenesses = Vec::from_iter(query.chunks(LANES).map(|some| meanings(parser, some, tokens)));

        let query_grams = query.iter().flat_map(|token| &token.grams);
        let mut shared = FixedBitSet::with_capacity(parser.gram_idfs.len());
        shared.extend(query_grams.clone().map(|&gram| gram as usize));
        let weight = |gram: &u32| parser.gram_idfs[*gram as usize].powi(2);
        let weights = tokens.iter().zip(grams).enumerate().map(|(slot, (&token, grams))| {
            let mut weights = Weights {
                spelt: 0.0,
                idf: parser.token_idfs[token as usize],
                unasked: necessity.get(token as usize).map_or(0.0, |it| (1.0 - it.in_query).ln()),
                grams: 0.0,
                shared_grams: 0.0,
            };
            for gram in grams {
                weights.grams += weight(gram);
                weights.shared_grams += weight(gram) * f32::from(shared.contains(*gram as usize));
            }
            for (at, worth) in parsed.matches.of(token) {
                let raise = |likeness: &mut f32| *likeness = likeness.max(worth);
                raise(&mut weights.spelt);
                raise(&mut likenesses[at / LANES][slot].spelt[at % LANES]);
                if let Some(of_next) = likenesses.get_mut((at + 1) / LANES) {
                    raise(&mut of_next[slot].spelt_before[(at + 1) % LANES]);
                }
            }
            weights
        });
        Comparison {
            query,
            weights: weights.collect(),
            likenesses,
            query_idf: query.iter().map(|token| token.idf).sum(),
            numbers: query.iter().filter(|token| token.is_number).count() as f32,
            needs: needs(parsed, necessity),
            query_grams: query_grams.map(weight).sum(),
        }
    }

    /// How well `text` matches each of the query's tokens.
    fn measure_query_tokens(&self, text: &[u32], features: &mut Features) {
        let columns = self.query.len();
        let Comparison { query_idf, numbers, .. } = *self;
        [features[Feature::WorstCoverage], features[Feature::FullCoverage]] = [1.0; 2];
        for ((likenesses, query), needs) in
            self.likenesses.iter().zip(self.query.chunks(LANES)).zip(self.needs.chunks(LANES))
        {
            let [mut spelt, mut meant, mut paired, mut before] = [[0.0; LANES]; 4];
            for &slot in text {
                let likeness = &likenesses[slot as usize];
                for lane in 0..LANES {
                    spelt[lane] = larger(spelt[lane], likeness.spelt[lane]);
                    meant[lane] = larger(meant[lane], likeness.meant[lane]);
                    paired[lane] = larger(paired[lane], before[lane] * likeness.spelt[lane]);
                }
                before = likeness.spelt_before;
            }
            for (lane, (token, need)) in query.iter().zip(needs).enumerate() {
                let as_spelt = spelt[lane];
                let as_meant = larger(meant[lane], as_spelt);
                features[Feature::Coverage] += share(token.idf * as_spelt, query_idf);
                features[Feature::Missing] += (1.0 - as_spelt) * need.missing / 4.0;
                features[Feature::NecessaryCoverage] += as_meant * need.share;
                features[Feature::TokenShare] += as_spelt / columns as f32;
                features[Feature::SoftCoverage] += share(token.idf * as_meant, query_idf);
                features[Feature::WorstCoverage] = features[Feature::WorstCoverage].min(as_meant);
                features[Feature::FullCoverage] *= 0.4 + 0.6 * as_spelt;
                features[Feature::LastToken] = as_meant;
                if token.is_number {
                    features[Feature::NumbersMissed] += (1.0 - as_spelt) / numbers;
                }
                features[Feature::Adjacency] += paired[lane] / (columns.max(2) - 1) as f32;
            }
        }
    }

    /// How much of `text` the query asks for.
    fn measure_own_tokens(&self, text: &[u32], features: &mut Features) {
        let columns = self.query.len();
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

/// The likeness in meaning of each of `tokens` to at most [`LANES`] of a query's.
fn meanings(parser: QueryParser<'_>, query: &[Token], tokens: &[u32]) -> Vec<Likeness> {
    let units: Vec<f32> = query.iter().flat_map(|token| &token.vector).copied().collect();
    let likeness = |cosines: &[f32]| Likeness {
        spelt: [0.0; LANES],
        spelt_before: [0.0; LANES],
        meant: std::array::from_fn(|lane| cosines.get(lane).copied().unwrap_or_default()),
    };
    cosine_table(parser.token_vectors.into(), &units, tokens).chunks(query.len()).map(likeness).collect()
}

fn share(part: f32, whole: f32) -> f32 {
    part / larger(f32::EPSILON, whole)
}

/// `a` if `b` is NaN. `f32::max` minds NaN on both sides, which takes three times the instructions.
#[inline]
fn larger(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}
