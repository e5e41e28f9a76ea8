//! Cuts texts into tokens on all threads, and numbers their stems.

use std::iter::repeat;

use rayon::prelude::*;
use session2vec_corpus::{Corpus, Counted};
use session2vec_data::VALUE_SEPARATOR;
use session2vec_format::FieldToken;
use session2vec_store::{Dictionary, Ragged};
use session2vec_text::{Analyser, is_paired, normalise};

/// Texts are cut on all threads, this many at a time.
const TEXTS_AT_ONCE: usize = 2048;
/// Only so much of a field is searched: some 1,300 words of English.
const SEARCHED_BYTES: usize = 8 << 10;

/// Numbers tokens as they are met.
pub(super) struct TokenTable {
    analyser: Analyser,
    pub tokens: Dictionary,
    pub is_public: Vec<bool>,
    /// Tokens before stemming, and the number of each one's stem.
    spellings: Dictionary,
    stems: Vec<u32>,
}

impl TokenTable {
    pub fn new(analyser: Analyser) -> Self {
        let [tokens, spellings] = Default::default();
        TokenTable { analyser, tokens, is_public: Vec::new(), spellings, stems: Vec::new() }
    }

    pub fn intern(&mut self, token: &str) -> u32 {
        let id = self.tokens.intern(token);
        if id as usize == self.is_public.len() {
            self.is_public.push(false);
        }
        id
    }

    /// Adds to `out` the tokens of `count` texts, each of which `text_of` gives normalised.
    pub fn texts(
        &mut self,
        count: usize,
        text_of: impl Fn(u32) -> String + Sync,
        is_public: &[bool],
        out: &mut Ragged<u32>,
    ) {
        let analyser = self.analyser;
        let cut = |text: usize| {
            let text = text_of(text as u32);
            let mut spellings = String::with_capacity(2 * text.len());
            analyser.for_each_token(&text, |spelling| spellings.extend([spelling, " "]));
            spellings
        };
        for first in (0..count).step_by(TEXTS_AT_ONCE) {
            let cut: Vec<String> = (first..count.min(first + TEXTS_AT_ONCE)).into_par_iter().map(cut).collect();
            for (spellings, &is_public) in cut.iter().zip(&is_public[first..]) {
                for spelling in spellings.split_terminator(' ') {
                    let token = self.number(spelling).1;
                    self.is_public[token as usize] |= is_public;
                    out.add(token);
                }
                out.close();
            }
        }
    }

    /// The tokens of each document's searched fields and years, and how often each word is in those that a model may hold.
    pub fn fields(&mut self, corpus: &Corpus) -> (Ragged<FieldToken>, Counted) {
        let analyser = self.analyser;
        let searched = corpus
            .fields
            .columns
            .iter()
            .enumerate()
            .filter(|(_, column)| column.field_type.is_searched() || column.has_years());
        let searched: Vec<_> = searched.collect();
        // A line for each field, with a tab before each value.
        let cut = |doc: u32| {
            let mut spellings = String::new();
            let Some(row) = corpus.row(doc) else { return spellings };
            for (_, column) in &searched {
                let cell = column.cell(row);
                for value in cell[..cell.floor_char_boundary(SEARCHED_BYTES)].split_terminator(VALUE_SEPARATOR) {
                    let value = if column.field_type.is_searched() { value } else { value.get(..4).unwrap_or(value) };
                    spellings.push('\t');
                    analyser.for_each_token(&normalise(value), |spelling| spellings.extend([spelling, " "]));
                }
                spellings.push('\n');
            }
            spellings
        };
        let mut fields = Ragged::default();
        let mut counts = Vec::new();
        let docs = if searched.is_empty() { 0 } else { corpus.docs.len() as u32 };
        for first in (0..docs).step_by(TEXTS_AT_ONCE) {
            let cut: Vec<String> = (first..docs.min(first + TEXTS_AT_ONCE as u32)).into_par_iter().map(cut).collect();
            for (lines, &is_public) in cut.iter().zip(&corpus.public_docs.docs[first as usize..]) {
                let values =
                    lines.lines().zip(&searched).flat_map(|(line, &(field, _))| line.split('\t').zip(repeat(field)));
                for (value, field) in values {
                    for (at, spelling) in value.split_terminator(' ').enumerate() {
                        let (spelling, token) = self.number(spelling);
                        self.is_public[token as usize] |= is_public;
                        counts.resize(self.spellings.len(), 0);
                        counts[spelling as usize] += u64::from(is_public);
                        FieldToken::new(token, field, at == 0).into_iter().for_each(|token| fields.add(token));
                    }
                }
                fields.close();
            }
        }
        let mut words = Counted::default();
        for (spelling, count) in self.spellings.ids().map(|id| &self.spellings[id]).zip(counts) {
            if count > 0 && spelling.chars().all(char::is_alphabetic) && !is_paired(spelling) {
                words.add(spelling, count);
            }
        }
        (fields, words)
    }

    /// The numbers of `spelling` and of its stem.
    fn number(&mut self, spelling: &str) -> (u32, u32) {
        let id = self.spellings.intern(spelling);
        if id as usize == self.stems.len() {
            let stem = self.intern(&self.analyser.stem(spelling));
            self.stems.push(stem);
        }
        (id, self.stems[id as usize])
    }
}
