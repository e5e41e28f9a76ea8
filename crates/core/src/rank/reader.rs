//! Reads any text as the default model does: into tokens, what they may have meant, and one vector.

use session2vec_kernels::{add_scaled, normalise};
use session2vec_text::{WordBreaks, character_grams, is_paired, stem};

use super::index::section;
use super::spelling::Speller;
use crate::space::{Rows, Strings};
use crate::store::Lists;
use crate::{Result, Space};

/// Only this many tokens of a text are corrected and matched one by one. All of them count in its vector.
const MATCHED_TOKENS: usize = 64;
/// An unknown token with this share of known n-grams is evidence.
const FAMILIAR_SHARE: f32 = 2.0 / 3.0;
/// How much of a likely correction's vector an unknown token takes, on top of its n-grams'.
const CORRECTION: f32 = 0.7;
/// What a match is worth where two tokens are written as one, and where one is half of a token.
const JOINED: f32 = 0.85;
const HALF: f32 = 0.35;

/// One token of a text.
#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub rarity: f32,
    pub is_number: bool,
    /// The known tokens that match it, with what a match is worth. It is its own first, at 1, if it is known.
    pub matches: Vec<(u32, f32)>,
    pub grams: Vec<u32>,
    /// Of unit length, or zero.
    pub vector: Vec<f32>,
}

/// A text that the model has some evidence about.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub tokens: Vec<Token>,
    /// As [`letters`] gives them.
    pub letters: Vec<char>,
    /// Of unit length.
    pub vector: Vec<f32>,
}

/// The text of a document that the model does not hold.
#[derive(Clone, Debug)]
pub(crate) struct Title {
    /// Those that the model knows, in order.
    pub tokens: Vec<u32>,
    /// Of unit length, or zero.
    pub vector: Vec<f32>,
}

impl Title {
    pub fn is_understood(&self) -> bool {
        self.vector.iter().any(|&value| value != 0.0)
    }
}

/// The default model's tokens and n-grams.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader<'a> {
    word_breaks: WordBreaks,
    dim: usize,
    speller: Speller<'a>,
    pub token_vectors: Rows<'a>,
    pub token_rarities: &'a [f32],
    pub token_grams: Lists<'a, u32>,
    grams: Strings<'a>,
    gram_vectors: Rows<'a>,
    pub gram_rarities: &'a [f32],
}

impl<'a> Reader<'a> {
    pub fn open(space: &'a Space) -> Result<Self> {
        let (file, dim) = (&space.file, space.info().dim);
        let (tokens, grams) = (file.strings(section::TOKENS)?, file.strings(section::GRAMS)?);
        let rarities = file.array(section::TOKEN_RARITIES)?;
        Ok(Reader {
            word_breaks: space.info().word_breaks,
            dim,
            speller: Speller {
                tokens,
                signatures: file.array(section::SIGNATURES)?,
                rarities,
                deletions: &space.memo.deletions,
            },
            token_vectors: file.rows(section::TOKEN_VECTORS, tokens.len(), dim)?,
            token_rarities: rarities,
            token_grams: file.lists(section::TOKEN_GRAMS)?,
            grams,
            gram_vectors: file.rows(section::GRAM_VECTORS, grams.len(), dim)?,
            gram_rarities: file.array(section::GRAM_RARITIES)?,
        })
    }

    /// Makes every later reading faster, at a cost that only many readings repay.
    pub fn index_spellings(&self) {
        self.speller.index();
    }

    pub fn title(&self, text: &str) -> Title {
        let spellings = self.spellings(&session2vec_text::normalise(text));
        Title {
            tokens: spellings.iter().filter_map(|spelling| self.speller.tokens.find(&stem(spelling))).collect(),
            vector: self.compose(&spellings, false).map_or_else(|| vec![0.0; self.dim], |(_, vector)| vector),
        }
    }

    /// The unit vector of `text`, as [`Reader::read`] gives it, with less work.
    pub fn embed(&self, text: &str) -> Option<Vec<f32>> {
        self.compose(&self.spellings(&session2vec_text::normalise(text)), false).map(|(_, vector)| vector)
    }

    /// `None` if no token of `text` is known, is spelt like a known one, or is mostly made of known n-grams.
    pub fn read(&self, text: &str) -> Option<Reading> {
        let text = session2vec_text::normalise(text);
        let spellings = self.spellings(&text);
        let (mut tokens, vector) = self.compose(&spellings, true)?;
        // "dish washer" matches "dishwasher".
        let is_spaced_word = |spelling: &String| spelling.starts_with(char::is_alphabetic) && !is_paired(spelling);
        for (at, pair) in
            spellings[..tokens.len()].windows(2).enumerate().filter(|(_, pair)| pair.iter().all(is_spaced_word))
        {
            if let Some(joined) = self.speller.tokens.find(&stem(&pair.concat())) {
                tokens[at..at + 2].iter_mut().for_each(|token| token.matches.push((joined, JOINED)));
            }
        }
        Some(Reading { tokens, letters: letters(&text), vector })
    }

    fn spellings(&self, text: &str) -> Vec<String> {
        session2vec_text::tokens(text, self.word_breaks)
    }

    /// A known token's other spellings do not change its vector, so they are looked for only `for_matching`.
    fn compose(&self, spellings: &[String], for_matching: bool) -> Option<(Vec<Token>, Vec<f32>)> {
        let (mut tokens, mut vector, mut has_evidence) = (Vec::new(), vec![0.0; self.dim], false);
        for (at, spelling) in spellings.iter().enumerate() {
            let spelling = stem(spelling);
            let id = self.speller.tokens.find(&spelling);
            let is_corrected = at < MATCHED_TOKENS && (for_matching || id.is_none());
            let (mut token, is_evidence) = self.token(&spelling, id, is_corrected);
            has_evidence |= is_evidence;
            add_scaled(&mut vector, &token.vector, 1.0);
            normalise(&mut token.vector);
            tokens.extend((at < MATCHED_TOKENS).then_some(token));
        }
        (has_evidence && normalise(&mut vector) > 0.0).then_some((tokens, vector))
    }

    /// The token with its vector not yet scaled, and whether the model knows anything about it.
    fn token(&self, spelling: &str, id: Option<u32>, is_corrected: bool) -> (Token, bool) {
        let (mut grams, mut all_grams) = (Vec::new(), 0);
        character_grams(spelling, |gram| {
            grams.extend(self.grams.find(gram));
            all_grams += 1;
        });
        let alternatives = if is_corrected { self.speller.alternatives(spelling) } else { Vec::new() };
        let near = alternatives.iter().map(|&(id, likeness)| (id, likeness.powi(3)));
        let mut matches: Vec<_> = id.map(|id| (id, 1.0)).into_iter().chain(near).collect();

        let mut vector = vec![0.0; self.dim];
        let mut add = |rows: Rows<'_>, row: u32, weight: f32| add_scaled(&mut vector, &rows.get(row), weight);
        if let Some(id) = id {
            add(self.token_vectors, id, 1.0);
        } else {
            grams.iter().for_each(|&gram| add(self.gram_vectors, gram, 1.0));
            // Two known tokens run together are about as likely as one slip in five letters.
            const HALVES_LIKENESS: f32 = 0.8;
            let is_slip = alternatives.first().is_some_and(|&(_, likeness)| likeness > HALVES_LIKENESS);
            if let Some(halves) = (is_corrected && !is_slip).then(|| self.speller.halves(spelling)).flatten() {
                halves.iter().for_each(|&half| add(self.token_vectors, half, CORRECTION * HALVES_LIKENESS));
                matches.extend(halves.map(|half| (half, HALF)));
            } else if let Some(&(meant, likeness)) = alternatives.first() {
                add(self.token_vectors, meant, CORRECTION * likeness);
            }
        }
        // An unknown token is as rare as what it probably meant. One that matches nothing tells no items apart.
        let rarity = matches.first().map_or(1.0, |&(id, _)| self.token_rarities[id as usize]);
        let is_evidence = !matches.is_empty() || grams.len() as f32 >= FAMILIAR_SHARE * all_grams.max(1) as f32;
        let is_number = spelling.starts_with(|c: char| c.is_ascii_digit());
        (Token { rarity, is_number, matches, grams, vector }, is_evidence)
    }
}

/// The first letters and digits of a normalised text, with nothing between them.
pub(crate) fn letters(text: &str) -> Vec<char> {
    text.chars().filter(|c| c.is_alphanumeric()).take(64).collect()
}
