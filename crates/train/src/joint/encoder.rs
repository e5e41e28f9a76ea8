//! How rows of one table add up to the vector of a text.
//!
//! A *unit* is a token, which is its own row plus its n-grams' rows, or the own row of a site or of a document with
//! no text. A *node* (a query, document, site or passage) is the sum of its units. The rows start as noise, so the
//! untrained model is already a random projection of TF-IDF, and training only has to add what the log knows.

use std::collections::BTreeMap;

use session2vec_corpus::Corpus;
use session2vec_data::{Kind, Result};
use session2vec_kernels::Matrix;
use session2vec_store::{NONE, Ragged, some};
use session2vec_text::is_paired;

use super::lexicon::Lexicon;
use crate::elements::Elements;
use crate::{randomise, zeros};

/// Beside a token's own row, the weights of an n-gram and of a pair of Chinese characters.
const GRAM_WEIGHT: f32 = 0.4;
const PAIR_WEIGHT: f32 = 0.25;
/// Beside a document's text, the weights of its site and of its fields' summary.
const SITE_WEIGHT: f32 = 0.3;
const SUMMARY_WEIGHT: f32 = 0.5;
/// A query needs a vector to be answered, so trailing tokens with no n-gram share one row, too faint to sway others.
const SHARED_WEIGHT: f32 = 0.01;

/// The layout of the table: tokens' rows, n-grams' rows, any shared row, and then documents' and sites' own rows.
#[derive(Debug)]
pub(crate) struct Encoder {
    pub lexicon: Lexicon,
    /// The `(row, weight)` parts of each unit. Tokens come first, under their ids.
    pub units: Ragged<(u32, f32)>,
    /// Each token's squared length before training.
    squared_norms: Vec<f32>,
    gram_weights: Vec<f32>,
    first_gram: u32,
    /// For each element, its own unit and its site's. Either may be `NONE`.
    own_units: Vec<[u32; 2]>,
    pub rows: usize,
    pub min_count: u32,
    /// How many tokens and clicked documents `--min-count` left without a row of their own.
    pub too_rare: BTreeMap<Kind, usize>,
}

impl Encoder {
    pub fn new(lexicon: Lexicon, corpus: &Corpus, min_count: u32) -> Self {
        let weight = |texts: u32| lexicon.idf(texts).sqrt();
        let gram_weights: Vec<f32> = lexicon.gram_texts.iter().map(|&texts| GRAM_WEIGHT * weight(texts)).collect();
        let public = lexicon.tokens.len() as u32;
        let is_leading = |token: u32| !lexicon.is_trailing[token as usize];
        let has_row = |token: u32| {
            is_leading(token)
                && (lexicon.token_texts[token as usize] >= min_count || lexicon.grams_of[token].is_empty())
        };
        let first_gram = (0..public).filter(|&token| has_row(token)).count() as u32;
        let mut units = Ragged::default();
        let mut next_row = 0;
        let rare_tokens = (0..public).filter(|&token| min_count > 1 && is_leading(token) && !has_row(token)).count();
        let mut too_rare = BTreeMap::from([(Kind::Term, rare_tokens)]);
        let shared_row = first_gram + lexicon.grams.len() as u32;
        let mut rows = shared_row as usize;
        for (token, (grams, &texts)) in (0..).zip(lexicon.grams_of.iter().zip(&lexicon.token_texts)) {
            if token < public && has_row(token) {
                let text = &lexicon.tokens[token];
                let is_pair = is_paired(text) && text.chars().count() > 1;
                units.add((next_row, weight(texts) * if is_pair { PAIR_WEIGHT } else { 1.0 }));
                next_row += 1;
            }
            grams.iter().for_each(|&gram| units.add((first_gram + gram, gram_weights[gram as usize])));
            if units.open().is_empty() {
                units.add((shared_row, SHARED_WEIGHT));
                rows = shared_row as usize + 1;
            }
            units.close();
        }
        let squared_norms = units.iter().map(|parts| parts.iter().map(|(_, weight)| weight * weight).sum()).collect();

        let mut own_unit = |is_wanted: bool| {
            if is_wanted {
                units.push(&[(rows as u32, 1.0)]);
                rows += 1;
            }
            if is_wanted { units.len() as u32 - 1 } else { NONE }
        };
        let elements = Elements::of(corpus);
        let sites: Vec<u32> = corpus.sites.keys.ids().map(|_| own_unit(true)).collect();
        let mut own_units = vec![[NONE; 2]; corpus.queries.len()];
        for (doc, &clicks) in (0..).zip(&corpus.docs.counts) {
            let is_bare = clicks > 0 && lexicon.texts[elements.number(Kind::Doc, doc)].is_empty();
            let own = own_unit(is_bare && clicks >= min_count.into());
            *too_rare.entry(Kind::Doc).or_default() += usize::from(is_bare && own == NONE);
            own_units.push([own, corpus.site(doc).map_or(NONE, |site| sites[site as usize])]);
        }
        own_units.extend(sites.into_iter().map(|site| [site, NONE]));
        Encoder { lexicon, units, squared_norms, gram_weights, first_gram, own_units, rows, min_count, too_rare }
    }

    /// How many rows there are whatever the least count is, and the count behind each of the others.
    pub fn rows<'a>(lexicon: &'a Lexicon, corpus: &'a Corpus) -> (usize, impl Iterator<Item = u64> + Clone + 'a) {
        let leading = lexicon.tokens.ids().filter(|&token| !lexicon.is_trailing[token as usize]);
        let spelt = leading.clone().filter(|&token| !lexicon.grams_of[token].is_empty());
        let bare =
            corpus.docs.keys.ids().filter(|&doc| lexicon.texts[Elements::of(corpus).number(Kind::Doc, doc)].is_empty());
        let sure = leading.count() - spelt.clone().count() + lexicon.grams.len() + corpus.sites.len();
        let texts = spelt.map(|token| lexicon.token_texts[token as usize].into());
        (sure, texts.chain(bare.map(|doc| corpus.docs.counts[doc as usize])))
    }

    /// A token's own row and its weight, if it has one.
    pub fn token_row(&self, token: u32) -> Option<(u32, f32)> {
        self.units[token].first().copied().filter(|&(row, _)| row < self.first_gram)
    }

    pub fn gram_row(&self, gram: u32) -> (u32, f32) {
        (self.first_gram + gram, self.gram_weights[gram as usize])
    }

    /// The row that an element has to itself, if it has one.
    pub fn own_row(&self, element: u32) -> Option<u32> {
        some(self.own_units[element as usize][0]).map(|unit| self.units[unit][0].0)
    }

    /// The table before training. An own row starts at zero, unless it is all that its item has.
    pub fn first_table(&self, dim: usize, seed: u64) -> Result<Matrix> {
        let mut table = zeros(self.rows, dim)?;
        randomise(&mut table, (3.0 / dim as f32).sqrt(), seed);
        for (tokens, &[own, _]) in self.lexicon.texts.iter().zip(&self.own_units) {
            if own != NONE && !tokens.is_empty() {
                table.row_mut(self.units[own][0].0 as usize).fill(0.0);
            }
        }
        Ok(table)
    }

    /// Appends the `(unit, weight)` parts of a bag of tokens, scaled so that it starts at about unit length.
    pub fn bag(&self, tokens: impl Iterator<Item = u32>, out: &mut Vec<(u32, f32)>) {
        let start = out.len();
        out.extend(tokens.map(|token| (token, 1.0)));
        let squared_norm: f32 = out[start..].iter().map(|&(token, _)| self.squared_norms[token as usize]).sum();
        out[start..].iter_mut().for_each(|(_, weight)| *weight = squared_norm.sqrt().recip());
    }

    /// Appends the parts that a node has besides its text.
    pub fn own_parts(&self, node: u32, out: &mut Vec<(u32, f32)>) {
        let [own, site] = self.own_units.get(node as usize).map_or([None; 2], |units| units.map(some));
        out.extend(own.map(|unit| (unit, 1.0)).into_iter().chain(site.map(|unit| (unit, SITE_WEIGHT))));
    }

    /// Appends all the parts of a node.
    pub fn parts(&self, node: u32, out: &mut Vec<(u32, f32)>) {
        self.bag(self.lexicon.leading(node).iter().copied(), out);
        let start = out.len();
        self.bag(self.lexicon.summary(node).iter().copied(), out);
        out[start..].iter_mut().for_each(|(_, weight)| *weight *= SUMMARY_WEIGHT);
        self.own_parts(node, out);
    }

    /// Whether a node has anything to make a vector from.
    pub fn has_vector(&self, node: u32) -> bool {
        !self.lexicon.texts[node].is_empty()
            || !self.lexicon.summary(node).is_empty()
            || self.own_units.get(node as usize).is_some_and(|units| *units != [NONE; 2])
    }
}
