//! The one way in which text is cut, in training and in answering.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{tokens, words};

/// Cuts [normalised](crate::normalise) text in stages: into words, those into tokens, and their stems into n-grams.
///
/// The papers' models stop at words, and the default model uses every stage. A model saves its analyser, so that a
/// question is cut as the training text was.
///
/// ```
/// use session2vec_text::Analyser;
///
/// let analyser = Analyser::Automatic;
/// assert_eq!(analyser.words("ps5 jackets!"), ["ps5", "jackets"]);
/// assert_eq!(analyser.tokens("ps5 jackets!"), ["ps", "5", "jackets"]);
/// assert_eq!(analyser.stem("jackets"), "jacket");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Analyser {
    /// Words end at spaces and punctuation, and by dictionary in Chinese, Japanese, Thai, Lao, Khmer and Burmese.
    /// Korean particles and endings become words of their own.
    /// `3.5mm`, `1/2`, `ab-1200`, `c++` and `men's` stay whole.
    #[default]
    Automatic,
    /// Words end at spaces alone, for text that is already tokenised.
    Spaces,
}

impl Analyser {
    /// Calls `each` with the words of `text`, in order.
    pub fn for_each_word<'t>(self, text: &'t str, each: impl FnMut(&'t str)) {
        match self {
            Analyser::Automatic => words::for_each_word(text, each),
            Analyser::Spaces => text.split(' ').filter(|word| !word.is_empty()).for_each(each),
        }
    }

    /// The words of `text`.
    pub fn words(self, text: &str) -> Vec<&str> {
        let mut words = Vec::new();
        self.for_each_word(text, |word| words.push(word));
        words
    }

    /// Calls `each` with the tokens of one word: its letters apart from its digits, and each Chinese character.
    pub fn for_each_token<'w>(self, word: &'w str, each: impl FnMut(&'w str)) {
        tokens::for_each_token(word, each);
    }

    /// The tokens of `text` before stemming, with each [bigram](Bigrams) after its second character.
    pub fn tokens(self, text: &str) -> Vec<String> {
        let mut tokens = Vec::new();
        let mut bigrams = Bigrams::default();
        self.for_each_word(text, |word| {
            self.for_each_token(word, |token| {
                tokens.push(token.to_string());
                tokens.extend(bigrams.ending_in(token, tokens::is_paired(token)).map(|pair| pair.concat()));
            });
        });
        tokens
    }

    /// `token` without accents, apostrophes or an English ending.
    pub fn stem(self, token: &str) -> Cow<'_, str> {
        tokens::stem(token)
    }

    /// Calls `each` with the character n-grams of a stem, as in fastText (Bojanowski et al., 2017).
    pub fn for_each_gram(self, stem: &str, each: impl FnMut(&str)) {
        tokens::character_grams(stem, each);
    }
}

/// Finds each two Chinese or Japanese characters that stand side by side, as Lucene's CJK bigram filter does.
/// A token may be its text or its number.
#[derive(Debug)]
pub struct Bigrams<Token>(Option<Token>);

impl<Token> Default for Bigrams<Token> {
    fn default() -> Self {
        Bigrams(None)
    }
}

impl<Token: Copy> Bigrams<Token> {
    /// Takes the next token and whether it [is such a character](crate::is_paired), and gives the bigram that it ends.
    pub fn ending_in(&mut self, token: Token, is_paired: bool) -> Option<[Token; 2]> {
        let current = is_paired.then_some(token);
        Some([std::mem::replace(&mut self.0, current)?, current?])
    }
}
