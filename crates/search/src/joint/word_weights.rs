//! The ranker distilled into a weight for each word and document, which any search engine can add up.
//!
//! This is document expansion, as in learned sparse retrieval. A document gets its own words, those of the queries
//! that led to it, and those whose vectors are near its own. A pair's weight is linear in its signals, and is fitted
//! so that the sum over a query's words follows the ranker's score.

use hashbrown::HashMap;
use rayon::prelude::*;
use session2vec_data::{Kind, Result};
use session2vec_kernels::{View, add_scaled, dot, multiply, normalise, softmax};
use session2vec_store::TopK;
use session2vec_text::is_paired;

use super::parser::{QueryParser, Token};
use super::query::Query;
use super::retriever::Retriever;
use super::word_signals::{Doc, Docs, SIGNALS, Signals};
use crate::{Context, Space};

/// Only this many of the commonest words are given to documents for their vectors alone.
const EXPANDING_WORDS: usize = 20_000;
/// A document gets about this many of those.
const EXPANSIONS: usize = 64;
/// It gets at most this many that its title lacks, however long its fields are.
const MOST_EXPANSIONS: usize = 256;
/// The documents on which the usual number is measured.
const SAMPLED_DOCS: usize = 256;
/// The ranker's scores are divided by this before they weigh its candidates, so that the fit sees poor ones too.
const TEMPERATURE: f32 = 2.0;
/// The ridge penalty, as a share of each signal's variance.
const PENALTY: f64 = 1e-3;
const DESCENT_ROUNDS: usize = 5000;

/// The words that mean the same to the model, such as "jacket", "jackets" and "jaket".
struct Sense {
    /// Their places among the caller's words.
    words: Vec<u32>,
    uses: u64,
    /// Each with the length of its vector, and both that and its IDF relative to the mean.
    tokens: Vec<(Token, f32)>,
    vector: Vec<f32>,
}

/// What one word of a query adds to one document's score.
#[derive(Clone, Copy, Debug)]
pub struct WordWeight {
    /// Its place among the caller's words.
    pub word: u32,
    /// It is above zero, unless the word is in the title.
    pub weight: f32,
    /// Whether the title has it, in some form.
    pub is_in_title: bool,
}

/// A model's weights for a search engine's words.
pub struct WordWeights<'a> {
    space: &'a Space,
    docs: Docs<'a>,
    /// Commonest first.
    senses: Vec<Sense>,
    /// The senses that each token is the rarest of.
    with_token: HashMap<u32, Vec<u32>>,
    /// The unit vectors of the expanding senses, one after another.
    vectors: Vec<f32>,
    least_cosine: f32,
    coefficients: Signals,
}

impl<'a> WordWeights<'a> {
    /// `words` has each word with how often it is used, and one at 0 goes only to documents that have it. Each of
    /// `examples` is a query, with its places among those.
    pub fn fit(space: &'a Space, words: &[(&str, u32)], examples: &[(String, Vec<u32>)]) -> Result<Self> {
        let parser = QueryParser::open(space)?;
        parser.index_spellings();
        let senses = senses(space, parser, words)?;
        let mut with_token = HashMap::<u32, Vec<u32>>::new();
        for (at, sense) in (0..).zip(&senses) {
            let known = sense.tokens.iter().filter_map(|(token, _)| Some((token.idf, token.matches.first()?.0)));
            if let Some((_, rarest)) = known.max_by(|a, b| a.0.total_cmp(&b.0)) {
                with_token.entry(rarest).or_default().push(at);
            }
        }
        let expanding = senses.iter().take(EXPANDING_WORDS).filter(|sense| sense.uses > 0);
        let mut weights = WordWeights {
            docs: Docs::open(space, parser)?,
            vectors: expanding.flat_map(|sense| sense.vector.iter().copied()).collect(),
            least_cosine: 0.0,
            coefficients: [0.0; SIGNALS],
            space,
            senses,
            with_token,
        };
        let count = weights.docs.index.vectors.len();
        let sample: Vec<u32> = (0..count as u32).step_by(count.div_ceil(SAMPLED_DOCS).max(1)).collect();
        let nearest = TopK::of(EXPANSIONS * sample.len(), weights.cosines(&sample).into_iter().zip(0..));
        weights.least_cosine = nearest.last().map_or(0.0, |&(cosine, _)| cosine.max(0.0));
        weights.coefficients = weights.regress(examples, words.len())?;
        Ok(weights)
    }

    /// The weighted words of each of `docs`. A few hundred at a time are fastest.
    pub fn of(&self, docs: &[u32]) -> Vec<Vec<WordWeight>> {
        let cosines = self.cosines(docs);
        let expanding = cosines.len() / docs.len().max(1);
        let weigh = |(at, &id): (usize, &u32)| {
            let doc = self.docs.get(id);
            let near = cosines[at * expanding..][..expanding].iter().copied().zip(0..);
            let near = TopK::of(MOST_EXPANSIONS, near.filter(|&(cosine, _)| cosine > self.least_cosine));
            let own = doc.tokens.iter().filter_map(|token| self.with_token.get(token)).flatten().copied();
            let mut senses: Vec<u32> = own.filter(|&sense| self.sense(sense).is_in(&doc)).collect();
            senses.extend(near.into_iter().map(|(_, sense)| sense));
            senses.sort_unstable();
            senses.dedup();
            let weighed =
                senses.into_iter().map(|at| (dot(&self.signals(self.sense(at), &doc), &self.coefficients), at));
            let (in_title, others): (Vec<_>, Vec<_>) = weighed.partition(|&(_, at)| self.sense(at).is_in_title(&doc));
            let others = TopK::of(MOST_EXPANSIONS, others.into_iter().filter(|&(weight, _)| weight > 0.0));
            let mut weights = Vec::new();
            for (senses, is_in_title) in [(in_title, true), (others, false)] {
                for (weight, at) in senses {
                    weights.extend(self.sense(at).words.iter().map(|&word| WordWeight { word, weight, is_in_title }));
                }
            }
            weights
        };
        docs.iter().enumerate().map(weigh).collect()
    }

    fn sense(&self, at: u32) -> &Sense {
        &self.senses[at as usize]
    }

    /// A row for each of `docs`, and a column for each expanding sense.
    fn cosines(&self, docs: &[u32]) -> Vec<f32> {
        let dim = self.space.info().dim;
        let vectors: Vec<f32> = docs.iter().flat_map(|&doc| self.docs.index.vectors.get(doc)).collect();
        let mut cosines = vec![0.0; docs.len() * self.vectors.len() / dim];
        multiply(&mut cosines, View::new(&vectors, dim), View::new(&self.vectors, dim).transposed(), 1.0);
        cosines
    }

    fn signals(&self, sense: &Sense, doc: &Doc<'_>) -> Signals {
        let mut sum = [0.0; SIGNALS];
        for (token, length) in &sense.tokens {
            add_scaled(&mut sum, &self.docs.signals(token, *length, doc), 1.0);
        }
        sum
    }

    /// Weighted least squares within each query's candidates, by coordinate descent on the normal equations.
    fn regress(&self, examples: &[(String, Vec<u32>)], words: usize) -> Result<Signals> {
        let mut sense_of = vec![None; words];
        for (at, sense) in self.senses.iter().enumerate() {
            sense.words.iter().for_each(|&word| sense_of[word as usize] = Some(at));
        }
        let context = self.space.context_vectors(&Context::default(), Kind::Doc)?;
        // Without its own clicks a query is ranked as a new one is, and only new ones need these weights.
        let query = |(text, _): &(String, _)| Ok(Query { id: None, ..Query::new(self.space, text, &context)? });
        let queries = examples.par_iter().map(query).collect::<Result<Vec<_>>>()?;
        let found = Retriever::open(self.space, Kind::Doc)?.candidates(&queries);
        let rows = (examples, found).into_par_iter().map(|((_, words), candidates)| {
            let senses: Vec<usize> = words.iter().filter_map(|&word| sense_of[word as usize]).collect();
            let scores = self.docs.ranker.scores(&candidates).into_iter();
            self.deviations(&senses, &candidates.items, scores.collect())
        });
        let mut products = [[0.0_f64; SIGNALS + 1]; SIGNALS];
        for row in rows.flatten_iter().collect::<Vec<_>>() {
            for (products, first) in products.iter_mut().zip(row) {
                products.iter_mut().zip(row).for_each(|(product, second)| *product += f64::from(first * second));
            }
        }
        let mut fitted = [0.0_f64; SIGNALS];
        for _ in 0..DESCENT_ROUNDS {
            for (at, row) in products.iter().enumerate().filter(|(at, row)| row[*at] > 1e-9) {
                let explained: f64 = row.iter().zip(fitted).map(|(product, other)| product * other).sum();
                fitted[at] = (row[SIGNALS] - explained + row[at] * fitted[at]) / (row[at] * (1.0 + PENALTY));
            }
        }
        Ok(fitted.map(|coefficient| coefficient as f32))
    }

    /// For each candidate, how far its signals and then its score are from the query's means, times its weight's root.
    fn deviations(&self, senses: &[usize], docs: &[u32], scores: Vec<f32>) -> Vec<[f32; SIGNALS + 1]> {
        // The ranker's features are shares of the query, and an engine's score is a sum over it.
        let size: f32 = senses.iter().flat_map(|&sense| &self.senses[sense].tokens).map(|(token, _)| token.idf).sum();
        if size <= 0.0 {
            return Vec::new();
        }
        let expanding = self.vectors.len() / self.space.info().dim;
        let row = |(&id, &score): (&u32, &f32)| {
            let doc = self.docs.get(id);
            let mut row = [0.0; SIGNALS + 1];
            for (at, sense) in senses.iter().map(|&at| (at, &self.senses[at])) {
                if sense.is_in(&doc) || at < expanding && dot(&sense.vector, &doc.vector) > self.least_cosine {
                    add_scaled(&mut row[..SIGNALS], &self.signals(sense, &doc), size.recip());
                }
            }
            row[SIGNALS] = score;
            row
        };
        let mut rows: Vec<_> = docs.iter().zip(&scores).map(row).collect();
        let mut chances: Vec<f32> = scores.iter().map(|score| score / TEMPERATURE).collect();
        softmax(&mut chances);
        let mut mean = [0.0; SIGNALS + 1];
        rows.iter().zip(&chances).for_each(|(row, &chance)| add_scaled(&mut mean, row, chance));
        for (row, chance) in rows.iter_mut().zip(chances) {
            row.iter_mut().zip(mean).for_each(|(value, mean)| *value = (*value - mean) * chance.sqrt());
        }
        rows
    }
}

impl Sense {
    fn is_in_title(&self, doc: &Doc<'_>) -> bool {
        self.is_among(|token| doc.title.contains(token))
    }

    fn is_in(&self, doc: &Doc<'_>) -> bool {
        self.is_among(|token| doc.tokens.binary_search(token).is_ok())
    }

    fn is_among(&self, has: impl Fn(&u32) -> bool) -> bool {
        self.tokens.iter().all(|(token, _)| token.matches.first().is_some_and(|(id, _)| has(id)))
    }
}

/// Groups `words` by the stems that they have once they are spelt right.
fn senses(space: &Space, parser: QueryParser<'_>, words: &[(&str, u32)]) -> Result<Vec<Sense>> {
    let analyser = space.info().analyser;
    let corrections = space.correct(&Vec::from_iter(words.iter().map(|&(word, _)| word)))?;
    let mut groups = HashMap::<Vec<String>, (String, Vec<u32>)>::new();
    for ((at, &(word, _)), corrected) in (0..).zip(words).zip(corrections) {
        let meant = session2vec_text::normalise(corrected.as_deref().filter(|_| !is_paired(word)).unwrap_or(word));
        let stems = analyser.tokens(&meant).iter().map(|token| analyser.stem(token).into_owned()).collect();
        groups.entry(stems).or_insert((meant, Vec::new())).1.push(at);
    }
    let sense = |(meant, places): (String, Vec<u32>)| {
        let mut parsed = parser.parse(&meant)?;
        // Each of two paired characters is a word of its own.
        if is_paired(&meant) && meant.chars().count() == 2 {
            parsed.tokens = Vec::from_iter(parsed.tokens.pop().filter(|pair| !pair.matches.is_empty()));
            parsed.vector = parsed.tokens.first()?.vector.clone();
        }
        let with_length = |token: Token| {
            let length = token.matches.first().map_or(0.0, |&(id, _)| normalise(&mut parser.token_vectors.get(id)));
            (token, length)
        };
        Some(Sense {
            uses: places.iter().map(|&at| u64::from(words[at as usize].1)).sum(),
            words: places,
            tokens: parsed.tokens.into_iter().map(with_length).collect(),
            vector: parsed.vector,
        })
    };
    let mut senses: Vec<Sense> = Vec::from_iter(groups.into_values()).into_par_iter().filter_map(sense).collect();
    senses.sort_by_key(|sense| (std::cmp::Reverse(sense.uses), sense.words[0]));
    let mean = |value: fn(&(Token, f32)) -> f32| {
        let each = senses.iter().flat_map(|sense| sense.tokens.iter().map(|token| (sense.uses as f64, value(token))));
        let (uses, sum) =
            each.fold((0.0, 0.0), |sums, (uses, value)| (sums.0 + uses, sums.1 + uses * f64::from(value)));
        ((sum / uses) as f32).max(f32::EPSILON)
    };
    let mean_idf = mean(|(token, _)| token.idf);
    let mean_length = mean(|&(_, length)| length);
    for (token, length) in senses.iter_mut().flat_map(|sense| &mut sense.tokens) {
        token.idf /= mean_idf;
        *length /= mean_length;
    }
    Ok(senses)
}
