//! The form in which a rule's words are compared with a text's.

use session2vec_text::{is_paired, normalise};

use crate::Space;

/// The stems of a text, which are the same whatever its case, punctuation and endings.
pub(super) type Stems = Vec<String>;

/// It is never empty: a text with no letter or digit, such as an emoji, stands for itself.
pub(super) fn stems(space: &Space, text: &str) -> Stems {
    let analyser = space.info().analyser;
    let text = normalise(text);
    let is_bigram = |token: &&String| is_paired(token) && token.chars().nth(1).is_some();
    let tokens = analyser.tokens(&text);
    let stems: Stems =
        tokens.iter().filter(|token| !is_bigram(token)).map(|token| analyser.stem(token).into()).collect();
    if stems.is_empty() { vec![text] } else { stems }
}
