//! Finds the heaviest phrases that start with a prefix, without reading them all.

use std::ops::Range;

use rayon::prelude::*;
use session2vec_data::Result;
use session2vec_format::{FileWriter, ModelFile, PhraseKey, section};
use session2vec_store::TopK;
use session2vec_text::{Analyser, is_paired};

use crate::spelling::{span_in, spelt_words};

/// The heaviest weight of each block of this many keys is saved, so that most blocks are passed over.
const BLOCK: usize = 32;
/// After one start, no alphabet has more different letters than this.
const MOST_LETTERS: usize = 48;

/// The letters of `text` as prefixes are compared, with single spaces for its punctuation, and where its later words
/// start in them.
pub(super) fn key_of(analyser: Analyser, text: &str) -> (String, Vec<usize>) {
    let mut key = String::with_capacity(text.len());
    let mut starts = Vec::new();
    let mut end = 0;
    for word in spelt_words(analyser, text) {
        let span = span_in(text, word);
        let is_apart = !key.is_empty() && span.start > end;
        end = span.end;
        key.extend(is_apart.then_some(' '));
        starts.extend((is_apart || !key.is_empty() && is_paired(word)).then_some(key.len()));
        key.extend(analyser.letters(word).chars().map(|c| if matches!(c, '.' | ',' | '/') { ' ' } else { c }));
    }
    (key, starts)
}

/// Keys in order. Each is a slice of `text`.
#[derive(Clone, Copy)]
pub(super) struct Prefixes<'a> {
    text: &'a [u8],
    keys: &'a [PhraseKey],
    peaks: &'a [f32],
}

impl<'a> Prefixes<'a> {
    pub fn write(file: &mut FileWriter<'_>, name: &str, text: &[u8], mut keys: Vec<PhraseKey>) -> Result<()> {
        keys.par_sort_unstable_by_key(|key| (&text[key.start as usize..key.end as usize], key.start));
        let peak = |block: &[PhraseKey]| block.iter().map(|key| key.weight).fold(0.0, f32::max);
        file.array(name, &keys)?;
        file.array(&section::peaks(name), &keys.chunks(BLOCK).map(peak).collect::<Vec<_>>())
    }

    pub fn open(file: &'a ModelFile, name: &str) -> Result<Self> {
        Ok(Prefixes {
            text: file.array(section::PHRASE_LETTERS)?,
            keys: file.array(name)?,
            peaks: file.array(&section::peaks(name))?,
        })
    }

    fn letters(self, key: &PhraseKey) -> &'a [u8] {
        &self.text[key.start as usize..key.end as usize]
    }

    /// The keys that start with `prefix`.
    pub fn starting(self, prefix: &str) -> Range<usize> {
        self.narrowed(0..self.keys.len(), 0, prefix.as_bytes())
    }

    /// The keys that are `letters` and no more.
    pub fn equal_to(self, letters: &str) -> Range<usize> {
        let range = self.starting(letters);
        range.start..range.start + self.keys[range].partition_point(|key| self.letters(key).len() == letters.len())
    }

    /// Those of the keys in `range`, which share their first `depth` bytes, that go on with `more`.
    fn narrowed(self, range: Range<usize>, depth: usize, more: &[u8]) -> Range<usize> {
        let keys = &self.keys[range.clone()];
        let first = keys.partition_point(|key| &self.letters(key)[depth..] < more);
        let goes_on = |key: &PhraseKey| self.letters(key)[depth..].starts_with(more);
        let count = if keys.get(first).is_some_and(goes_on) { keys[first..].partition_point(goes_on) } else { 0 };
        range.start + first..range.start + first + count
    }

    /// The keys that start with `prefix` but for one slip after its first letter.
    pub fn nearly_starting(self, prefix: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let mut range = 0..self.keys.len();
        for (depth, letter) in prefix.char_indices() {
            let (typed, rest) = prefix[depth..].split_at(letter.len_utf8());
            if let Some(next) = rest.chars().next() {
                let swapped = [&rest[..next.len_utf8()], typed, &rest[next.len_utf8()..]].concat();
                found.push(self.narrowed(range.clone(), depth, swapped.as_bytes()));
            }
            // A different number is a different thing.
            if depth > 0 && !letter.is_numeric() {
                found.push(self.narrowed(range.clone(), depth, rest.as_bytes()));
                for (length, branch) in self.branches(range.clone(), depth).filter(|_| !rest.is_empty()) {
                    let changed_or_dropped = [rest, &prefix[depth..]];
                    found.extend(
                        changed_or_dropped.map(|rest| self.narrowed(branch.clone(), depth + length, rest.as_bytes())),
                    );
                }
            }
            range = self.narrowed(range, depth, typed.as_bytes());
            if range.is_empty() {
                break;
            }
        }
        found.retain(|range| !range.is_empty());
        found
    }

    /// For each letter that the keys in `range` have at `depth`, its length and the keys that have it.
    fn branches(self, mut range: Range<usize>, depth: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        range.start += self.keys[range.clone()].partition_point(|key| self.letters(key).len() == depth);
        let next = move || {
            let rest = &self.letters(self.keys[range.clone()].first()?)[depth..];
            let length = (rest[0].leading_ones() as usize).max(1);
            let branch = self.narrowed(range.clone(), depth, &rest[..length]);
            range.start = branch.end;
            Some((length, branch))
        };
        std::iter::from_fn(next).take(MOST_LETTERS)
    }

    /// The `most` heaviest keys in `range`, as their weights and phrases.
    pub fn heaviest(self, range: Range<usize>, most: usize) -> impl Iterator<Item = (f32, u32)> {
        let blocks = range.start / BLOCK..range.end.div_ceil(BLOCK);
        // The peaks of the first and last block may lie outside the range.
        let peaks = self.peaks[blocks.clone()].iter().copied().zip(blocks.start as u32..);
        let mut best = TopK::new(most);
        for (_, block) in TopK::of(most.saturating_add(2), peaks) {
            let keys = (block as usize * BLOCK).max(range.start)..((block as usize + 1) * BLOCK).min(range.end);
            keys.for_each(|at| best.offer(self.keys[at].weight, at as u32));
        }
        best.into_sorted().into_iter().map(move |(weight, at)| (weight, self.keys[at as usize].phrase))
    }
}

#[cfg(test)]
mod tests {
    use rapidfuzz::distance::osa;

    use super::*;

    #[test]
    fn the_keys_found_are_those_that_reading_them_all_gives() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut word = |length| (0..length).map(|_| ['a', 'b', 'c', 'é', '字'][rng.usize(..5)]).collect::<String>();
        let mut words: Vec<String> = (0..3000).map(|at| word(1 + at % 7)).collect();
        words.sort();
        let mut end = 0;
        let key = |(phrase, word): (u32, &String)| {
            end += word.len() as u32;
            PhraseKey { start: end - word.len() as u32, end, phrase, weight: (phrase * 7919 % 3001) as f32 }
        };
        let keys: Vec<PhraseKey> = (0..).zip(&words).map(key).collect();
        let peaks: Vec<f32> =
            keys.chunks(BLOCK).map(|block| block.iter().map(|key| key.weight).fold(0.0, f32::max)).collect();
        let text = words.concat();
        let prefixes = Prefixes { text: text.as_bytes(), keys: &keys, peaks: &peaks };
        for prefix in (0..100).map(|at| word(at % 5)) {
            let matching = keys.iter().filter(|key| words[key.phrase as usize].starts_with(&prefix));
            let expected = TopK::of(5, matching.map(|key| (key.weight, key.phrase)));
            assert_eq!(Vec::from_iter(prefixes.heaviest(prefixes.starting(&prefix), 5)), expected);
            for word in prefixes.nearly_starting(&prefix).into_iter().flatten().map(|at| &words[at]) {
                assert!(
                    (0..7).any(|length| osa::distance(Vec::from_iter(word.chars().take(length)), prefix.chars()) <= 1)
                );
            }
        }
    }
}
