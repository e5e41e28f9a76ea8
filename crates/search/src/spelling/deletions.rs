//! Finds the tokens that may be within two edits of a word, without a pass over the vocabulary, as SymSpell does.
//!
//! Two words that are n edits apart start with letters that become equal when at most n are deleted from each. So a
//! token is filed under every way to delete up to two of its first letters, and a word looks under its own.

use arrayvec::ArrayVec;
use session2vec_kernels::prefetch_slice;
use session2vec_store::Ragged;

pub(super) const START: usize = 7;
const WAYS: usize = 1 + START + START * (START - 1) / 2;
const BUCKETS_A_TOKEN: usize = 8;

/// The numbers of `tokens`, in buckets.
pub(crate) fn file<'a>(tokens: impl ExactSizeIterator<Item = &'a str> + Clone) -> Ragged<u32> {
    let count = (tokens.len() * BUCKETS_A_TOKEN).clamp(1, u32::MAX as usize);
    let entries = tokens.zip(0..).flat_map(|(token, id)| buckets(token, 2, count).into_iter().map(move |at| (at, id)));
    Ragged::grouped(count, entries)
}

/// Every token within `edits` of `word`, which is at most two, among others and with repeats.
pub(crate) fn near(filed: &Ragged<u32>, word: &str, edits: usize) -> Vec<u32> {
    let lists: ArrayVec<&[u32], WAYS> = buckets(word, edits, filed.len()).into_iter().map(|at| &filed[at]).collect();
    lists.iter().for_each(|list| prefetch_slice(&list[..list.len().min(1)]));
    lists.concat()
}

fn buckets(word: &str, deletions: usize, count: usize) -> ArrayVec<u32, WAYS> {
    let start: ArrayVec<char, START> = word.chars().take(START).collect();
    let bucket = |deleted: u32| {
        let kept = start.iter().enumerate().filter(|&(at, _)| deleted >> at & 1 == 0);
        let hash = kept.fold(0_u64, |hash, (_, &letter)| {
            (hash.rotate_left(23) ^ u64::from(letter)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
        (((hash >> 32) * count as u64) >> 32) as u32
    };
    let mut buckets = ArrayVec::from_iter([bucket(0)]);
    for first in 0..start.len() {
        buckets.push(bucket(1 << first));
        buckets.extend((0..first).filter(|_| deletions > 1).map(|second| bucket(1 << first | 1 << second)));
    }
    buckets
}

#[cfg(test)]
mod tests {
    use rapidfuzz::distance::osa;

    use super::*;

    #[test]
    fn no_near_token_is_missed_and_most_others_are() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut word = || (0..rng.usize(1..12)).map(|_| ['a', 'b', 'é', '字'][rng.usize(..4)]).collect::<String>();
        let tokens: Vec<String> = (0..3000).map(|_| word()).collect();
        let filed = file(tokens.iter().map(String::as_str));
        let mut within = 0;
        let mut offered = 0;
        for (word, edits) in (0..300).map(|round| (word(), 1 + round % 2)) {
            let found: hashbrown::HashSet<u32> = near(&filed, &word, edits).into_iter().collect();
            for (token, id) in tokens.iter().zip(0..) {
                let is_near = osa::distance(word.chars(), token.chars()) <= edits;
                assert!(found.contains(&id) || !is_near, "{word} misses {token}");
                within += usize::from(is_near);
            }
            offered += found.len();
        }
        assert!(within > 1000 && offered < 300 * tokens.len() / 3, "{within} {offered}");
    }
}
