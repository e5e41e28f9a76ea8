//! Parses any text into tokens, the known tokens that each may have meant, and one vector.

use arrayvec::ArrayVec;
use session2vec_data::{Kind, Result};
use session2vec_format::{Parameters, Rows, Strings, TitleSubject, section};
use session2vec_kernels::{add_scaled, normalise};
use session2vec_store::Lists;
use session2vec_text::{Analyser, is_paired};

use super::matches::Matches;
use super::spelling::Speller;
use super::subject_features::subject_of;
use super::verbatim_features::typed_words;
use crate::Space;
use crate::spelling::NearSpellings;

/// Only this many tokens of a text are corrected and matched one by one. All of them count in its vector.
const MATCHED_TOKENS: usize = 64;
const COMPARED_LETTERS: usize = 64;

type Letters = ArrayVec<char, COMPARED_LETTERS>;

/// One token of a text.
#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub idf: f32,
    pub is_number: bool,
    /// The known tokens that match it, with what a match is worth. It is its own first, at 1, if it is known.
    pub matches: Vec<(u32, f32)>,
    pub grams: Vec<u32>,
    /// Of unit length, or zero.
    pub vector: Vec<f32>,
}

/// A text that the model has some evidence about.
#[derive(Clone, Debug)]
pub(crate) struct ParsedQuery {
    pub tokens: Vec<Token>,
    pub matches: Matches,
    /// As [`letters`] gives them.
    pub letters: Letters,
    /// As they were typed, with their endings.
    pub words: Vec<String>,
    /// Whether it names an accessory, or says what its thing is for.
    pub asks_for_accessory: bool,
    /// Of unit length.
    pub vector: Vec<f32>,
}

/// The text of a document that the model does not hold.
#[derive(Clone, Debug)]
pub(crate) struct Title {
    /// Those that the model knows, in order.
    pub tokens: Vec<u32>,
    pub text: String,
    pub subject: TitleSubject,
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
pub(crate) struct QueryParser<'a> {
    analyser: Analyser,
    dim: usize,
    parameters: &'a Parameters,
    speller: Speller<'a>,
    pub token_vectors: Rows<'a>,
    pub token_idfs: &'a [f32],
    pub token_grams: Lists<'a, u32>,
    grams: Strings<'a>,
    gram_vectors: Rows<'a>,
    pub gram_idfs: &'a [f32],
    /// The tokens with a lower IDF are common.
    common_idf: f32,
}

impl<'a> QueryParser<'a> {
    pub fn open(space: &'a Space) -> Result<Self> {
        let file = &space.file;
        let dim = space.info().dim;
        let tokens = file.strings(section::TOKENS)?;
        let grams = file.strings(section::GRAMS)?;
        let idfs = file.array(section::TOKEN_IDFS)?;
        let counts = [&space.info().items, &space.info().withheld];
        let texts: usize = counts.iter().flat_map(|it| [it.get(&Kind::Query), it.get(&Kind::Doc)]).flatten().sum();
        Ok(QueryParser {
            analyser: space.info().analyser,
            dim,
            parameters: space.parameters(),
            speller: Speller {
                analyser: space.info().analyser,
                tokens,
                near: NearSpellings {
                    keys: tokens,
                    signatures: file.array(section::SIGNATURES)?,
                    deletions: &space.cache.deletions,
                },
                idfs,
            },
            token_vectors: file.rows(section::TOKEN_VECTORS, tokens.len(), dim)?,
            token_idfs: idfs,
            token_grams: file.lists(section::TOKEN_GRAMS)?,
            grams,
            gram_vectors: file.rows(section::GRAM_VECTORS, grams.len(), dim)?,
            gram_idfs: file.array(section::GRAM_IDFS)?,
            common_idf: (texts as f32 / space.parameters().common_token_texts).ln(),
        })
    }

    /// Makes spelling correction faster, at a cost that only many queries repay.
    pub fn index_spellings(&self) {
        self.speller.near.index();
    }

    pub fn title(&self, text: &str) -> Title {
        let spellings = self.analyser.tokens(&session2vec_text::normalise(text));
        Title {
            tokens: spellings
                .iter()
                .filter_map(|spelling| self.speller.tokens.find(&self.analyser.stem(spelling)))
                .collect(),
            text: text.into(),
            subject: subject_of(text, self.analyser, |stem| self.speller.tokens.find(stem)),
            vector: self.compose(&spellings, false).map_or_else(|| vec![0.0; self.dim], |(_, vector)| vector),
        }
    }

    /// The unit vector of `text`, as [`QueryParser::parse`] gives it, with less work.
    pub fn embed(&self, text: &str) -> Option<Vec<f32>> {
        self.compose(&self.analyser.tokens(&session2vec_text::normalise(text)), false).map(|(_, vector)| vector)
    }

    /// `None` if no token of `text` is known, is spelt like a known one, or is mostly made of known n-grams.
    pub fn parse(&self, text: &str) -> Option<ParsedQuery> {
        let text = session2vec_text::normalise(text);
        let spellings = self.analyser.tokens(&text);
        let (mut tokens, vector) = self.compose(&spellings, true)?;
        // "dish washer" matches "dishwasher".
        let is_spaced_word = |spelling: &String| spelling.starts_with(char::is_alphabetic) && !is_paired(spelling);
        for (at, pair) in
            spellings[..tokens.len()].windows(2).enumerate().filter(|(_, pair)| pair.iter().all(is_spaced_word))
        {
            if let Some(joined) = self.speller.tokens.find(&self.analyser.stem(&pair.concat())) {
                tokens[at..at + 2]
                    .iter_mut()
                    .for_each(|token| token.matches.push((joined, self.parameters.joined_match)));
            }
        }
        let subject = self.analyser.subject(&text);
        let asks_for_accessory = subject.accessory.is_some() || !subject.purpose.is_empty();
        let matches = Matches::new(&tokens);
        Some(ParsedQuery {
            tokens,
            matches,
            letters: letters(&text),
            words: typed_words(&text),
            asks_for_accessory,
            vector,
        })
    }

    /// A known token's other spellings do not change its vector, so they are looked for only `for_matching`.
    fn compose(&self, spellings: &[String], for_matching: bool) -> Option<(Vec<Token>, Vec<f32>)> {
        let mut tokens = Vec::new();
        let mut vector = vec![0.0; self.dim];
        let mut has_evidence = false;
        for (at, spelling) in spellings.iter().enumerate() {
            let spelling = self.analyser.stem(spelling);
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
        let mut grams = id.map(|id| self.token_grams.get(id).to_vec()).unwrap_or_default();
        let mut all_grams = 0;
        if id.is_none() {
            self.analyser.for_each_gram(spelling, |gram| {
                grams.extend(self.grams.find(gram));
                all_grams += 1;
            });
        }
        let is_common = id.is_some_and(|id| self.token_idfs[id as usize] < self.common_idf);
        let mut alternatives = if is_corrected { self.speller.alternatives(spelling, is_common) } else { Vec::new() };
        if is_corrected && self.parameters.compound_match > 0.0 && self.analyser.language.joins_compounds(spelling) {
            let compounds = self.speller.compounds(spelling);
            alternatives.retain(|(id, _)| !compounds.contains(id));
            alternatives.splice(..0, compounds.into_iter().map(|id| (id, self.parameters.compound_match.cbrt())));
        }
        let near = alternatives.iter().map(|&(id, likeness)| (id, likeness.powi(3)));
        let mut matches: Vec<_> = id.map(|id| (id, 1.0)).into_iter().chain(near).collect();

        let mut vector = vec![0.0; self.dim];
        let mut add = |rows: Rows<'_>, row: u32, weight: f32| add_scaled(&mut vector, &rows.get(row), weight);
        if let Some(id) = id {
            add(self.token_vectors, id, 1.0);
        } else {
            grams.iter().for_each(|&gram| add(self.gram_vectors, gram, 1.0));
            let is_slip = alternatives.first().is_some_and(|&(_, likeness)| likeness > self.parameters.split_likeness);
            if let Some(halves) = (is_corrected && !is_slip).then(|| self.speller.halves(spelling)).flatten() {
                halves.iter().for_each(|&half| {
                    add(self.token_vectors, half, self.parameters.correction_weight * self.parameters.split_likeness)
                });
                matches.extend(halves.map(|half| (half, self.parameters.split_match)));
            } else if let Some(&(meant, likeness)) = alternatives.first() {
                add(self.token_vectors, meant, self.parameters.correction_weight * likeness);
            }
        }
        // An unknown token is as rare as what it probably meant. One that matches nothing tells no items apart.
        let idf = matches.first().map_or(1.0, |&(id, _)| self.token_idfs[id as usize]);
        let is_evidence =
            !matches.is_empty() || grams.len() as f32 >= self.parameters.known_gram_share * all_grams.max(1) as f32;
        let is_number = spelling.starts_with(|c: char| c.is_ascii_digit());
        (Token { idf, is_number, matches, grams, vector }, is_evidence)
    }
}

/// The first letters and digits of a normalised text, with nothing between them.
pub(crate) fn letters(text: &str) -> Letters {
    text.chars().filter(|c| c.is_alphanumeric()).take(COMPARED_LETTERS).collect()
}
