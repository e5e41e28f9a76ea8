//! Cuts texts into numbered words on all threads, with numbers that do not depend on the threads.

use rayon::prelude::*;
use session2vec_store::{Dictionary, NONE};
use session2vec_text::Analyser;

/// How many pieces each thread is given at a time.
const PIECES_A_THREAD: usize = 8;

/// How many pieces to hand to [`number_words`] at once.
pub(crate) fn pieces_at_once() -> usize {
    PIECES_A_THREAD * rayon::current_num_threads()
}

/// Each piece as the ids of its words, with `NONE` after each text. `texts_of` calls its second argument with each
/// normalised text of a piece. New words are added to `words` in the order in which they come.
pub(crate) fn number_words<Piece: Sync>(
    pieces: &[Piece],
    breaks: Analyser,
    words: &mut Dictionary,
    texts_of: impl Fn(&Piece, &mut dyn FnMut(&str)) + Sync,
) -> Vec<Vec<u32>> {
    let known = words.len() as u32;
    let cut = |piece: &Piece| {
        let mut ids = Vec::new();
        let mut new_words = Dictionary::default();
        texts_of(piece, &mut |text| {
            breaks.for_each_word(text, |word| {
                ids.push(words.find(word).unwrap_or_else(|| known + new_words.intern(word)))
            });
            ids.push(NONE);
        });
        (ids, new_words)
    };
    let cut: Vec<_> = pieces.par_iter().map(cut).collect();
    let settle = |(mut ids, new_words): (Vec<u32>, Dictionary)| {
        let new_ids: Vec<u32> = new_words.ids().map(|word| words.intern(&new_words[word])).collect();
        ids.iter_mut().filter(|id| (known..NONE).contains(id)).for_each(|id| *id = new_ids[(*id - known) as usize]);
        ids
    };
    cut.into_iter().map(settle).collect()
}
