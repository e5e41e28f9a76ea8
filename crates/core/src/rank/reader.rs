//! Reads any text as the default model does: into tokens, what they may have meant, and one vector.

use session2vec_kernels::{add_scaled, normalise};
use session2vec_text::{WordBreaks, character_grams, for_each_token, is_paired, stem};

use super::index::section;
use super::spelling::{alternatives, halves};
use crate::knob::knob;
use crate::space::{Rows, Strings};
use crate::store::Lists;
use crate::{Result, Space};

/// Only this many tokens of a text are matched word by word. All of them count in its vector.
const MATCHED_TOKENS: usize = 64;

/// One token of a text.
#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub id: Option<u32>,
    pub rarity: f32,
    pub is_number: bool,
    /// The tokens that count as a match for it, each with its likeness. It is its own first, at 1, if it is known.
    pub matches: Vec<(u32, f32)>,
    pub grams: Vec<u32>,
    /// Of unit length, or zero.
    pub vector: Vec<f32>,
}

/// A text that the model has some evidence about.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub tokens: Vec<Token>,
    /// Its first letters and digits, with nothing between them.
    pub letters: String,
    /// Of unit length.
    pub vector: Vec<f32>,
}

/// The default model's tokens and n-grams.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader<'a> {
    word_breaks: WordBreaks,
    dim: usize,
    tokens: Strings<'a>,
    signatures: &'a [u64],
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
        Ok(Reader {
            word_breaks: space.info().word_breaks,
            dim,
            tokens,
            signatures: file.array(section::SIGNATURES)?,
            token_vectors: file.rows(section::TOKEN_VECTORS, tokens.len(), dim)?,
            token_rarities: file.array(section::TOKEN_RARITIES)?,
            token_grams: file.lists(section::TOKEN_GRAMS)?,
            grams,
            gram_vectors: file.rows(section::GRAM_VECTORS, grams.len(), dim)?,
            gram_rarities: file.array(section::GRAM_RARITIES)?,
        })
    }

    /// `None` if no token of `text` is known, is spelt like a known one, or is mostly made of known n-grams.
    pub fn read(&self, text: &str) -> Option<Reading> {
        let spellings = self.spellings(text);
        let (mut reading, mut has_evidence) = (
            Reading {
                tokens: Vec::new(),
                letters: letters(&session2vec_text::normalise(text)),
                vector: vec![0.0; self.dim],
            },
            false,
        );
        for (at, (spelling, _)) in spellings.iter().enumerate() {
            let (mut token, known_share) = self.token(spelling, at < MATCHED_TOKENS);
            has_evidence |= !token.matches.is_empty() || known_share >= 2.0 / 3.0;
            add_scaled(&mut reading.vector, &token.vector, 1.0);
            normalise(&mut token.vector);
            reading.tokens.extend((at < MATCHED_TOKENS).then_some(token));
        }
        // "dish washer" matches "dishwasher".
        for at in 1..reading.tokens.len() {
            let [(_, first), (_, second)] = [&spellings[at - 1], &spellings[at]];
            if let Some(joined) = self.tokens.find(&stem(&format!("{first}{second}"))).filter(|_| {
                !is_paired(first) && !first.is_empty() && !second.is_empty() && !reading.tokens[at].is_number
            }) {
                reading.tokens[at - 1..=at].iter_mut().for_each(|token| token.matches.push((joined, 0.95)));
            }
        }
        (has_evidence && normalise(&mut reading.vector) > 0.0).then_some(reading)
    }

    pub fn is_number(&self, token: u32) -> bool {
        self.tokens.get(token).starts_with(|c: char| c.is_ascii_digit())
    }

    /// Each token's stem, and the token as it was typed. A pair of Chinese characters was not typed as such.
    fn spellings(&self, text: &str) -> Vec<(String, String)> {
        let (mut spellings, mut previous) = (Vec::new(), None::<String>);
        self.word_breaks.for_each_word(&session2vec_text::normalise(text), |word| {
            for_each_token(word, |token| {
                spellings.push((stem(token).into_owned(), token.to_string()));
                let current = is_paired(token).then(|| token.to_string());
                if let Some(first) = std::mem::replace(&mut previous, current).filter(|_| is_paired(token)) {
                    spellings.push((first + token, String::new()));
                }
            });
        });
        spellings
    }

    /// The token with its vector not yet scaled, and the share of its n-grams that are known.
    fn token(&self, spelling: &str, is_corrected: bool) -> (Token, f32) {
        let id = self.tokens.find(spelling);
        let (mut grams, mut all_grams) = (Vec::new(), 0);
        character_grams(spelling, |gram| {
            grams.extend(self.grams.find(gram));
            all_grams += 1;
        });
        let mut matches = Vec::from_iter(id.map(|id| (id, 1.0)));
        let (mut vector, mut row) = (vec![0.0; self.dim], vec![0.0; self.dim]);
        let mut add = |rows: Rows<'_>, id: u32, weight: f32| {
            rows.read(id, &mut row);
            add_scaled(&mut vector, &row, weight);
        };
        if is_corrected && !is_paired(spelling) {
            matches.extend(alternatives(spelling, self.tokens, self.signatures, self.token_rarities));
        }
        if let Some(id) = id {
            add(self.token_vectors, id, 1.0);
        } else {
            grams.iter().for_each(|&gram| add(self.gram_vectors, gram, 1.0));
            let fix = knob("FIX", 0.7);
            match (
                matches.first(),
                halves(spelling, self.tokens, self.token_rarities)
                    .filter(|_| spelling.starts_with(char::is_alphabetic)),
            ) {
                (Some(&(meant, likeness)), halves) if halves.is_none() || likeness > 0.8 => {
                    add(self.token_vectors, meant, fix * likeness)
                }
                (_, Some(halves)) => {
                    halves.iter().for_each(|&half| add(self.token_vectors, half, fix * 0.8));
                    matches.extend(halves.map(|half| (half, 0.7)));
                }
                _ => {}
            }
        }
        // What nothing has is as rare as what it was probably meant to be, or else no help in telling items apart.
        let rarity = matches.first().map_or(1.0, |&(id, _)| self.token_rarities[id as usize]);
        let known_share = grams.len() as f32 / all_grams.max(1) as f32;
        (
            Token { id, rarity, is_number: spelling.starts_with(|c: char| c.is_ascii_digit()), matches, grams, vector },
            known_share,
        )
    }
}

/// The first letters and digits of a normalised text, with nothing between them.
pub(crate) fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).take(48).collect()
}
