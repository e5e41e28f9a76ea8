//! The strings of a sorted list that are a few edits from another.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rapidfuzz::distance::osa;
use session2vec_format::Strings;
use session2vec_kernels::{prefetch_slice, vectorised};
use session2vec_store::Ragged;

use super::deletions;

const LETTER_BITS: u32 = 56;
/// The bytes of the shortest first part of a compound. That is one Korean syllable.
const SHORTEST_MODIFIER: usize = 3;

/// A string's length in the top byte, and a bit for each of its letters: enough to rule most strings out as near.
pub fn signature(token: &str) -> u64 {
    let letters = token.chars().fold(0, |bits, letter| bits | 1 << (u32::from(letter) % LETTER_BITS));
    (token.chars().count().min(255) as u64) << LETTER_BITS | letters
}

/// Filing the strings takes as long as at least this many passes over their signatures.
const SCANS_AN_INDEX: usize = 1000;

/// The index of some strings, which is built once many searches have gone without it.
#[derive(Debug, Default)]
pub(crate) struct Deletions {
    filed: OnceLock<Ragged<u32>>,
    scans: AtomicUsize,
}

/// Strings in order, with their signatures.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NearSpellings<'a> {
    pub keys: Strings<'a>,
    pub signatures: &'a [u64],
    pub deletions: &'a Deletions,
}

/// The places of the few `signatures` that match. `is_match` must not branch, so that a block is tested at once.
#[inline(always)]
fn matching(signatures: &[u64], is_match: impl Fn(u64) -> bool) -> Vec<u32> {
    const BLOCK: usize = 32;
    let mut ids = Vec::new();
    vectorised(
        #[inline(always)]
        || {
            for (first, block) in (0..).step_by(BLOCK).zip(signatures.chunks(BLOCK)) {
                let mut found = 0_u64;
                for (at, &signature) in block.iter().enumerate() {
                    found |= u64::from(is_match(signature)) << at;
                }
                while found != 0 {
                    ids.push(first + found.trailing_zeros());
                    found &= found - 1;
                }
            }
        },
    );
    ids
}

impl<'a> NearSpellings<'a> {
    /// Makes searches faster, at a cost that only many of them repay.
    pub fn index(self) {
        self.deletions.filed.get_or_init(|| deletions::file((0..self.keys.len() as u32).map(|id| self.keys.get(id))));
    }

    /// How many letters a string has.
    pub fn length(self, id: u32) -> usize {
        (self.signatures[id as usize] >> LETTER_BITS) as usize
    }

    /// The other strings at most `edits` insertions, deletions, changes or swaps away, each with its distance. Of
    /// three edits, only two may be among the first letters, which are all that the index has.
    pub fn within(self, token: &str, edits: usize) -> Vec<(u32, usize)> {
        match edits {
            0 => Vec::new(),
            1 => self.search::<1>(token),
            2 => self.search::<2>(token),
            _ => self.search::<3>(token),
        }
    }

    fn search<const EDITS: usize>(self, token: &str) -> Vec<(u32, usize)> {
        let own = signature(token);
        // Each letter of difference in length needs an edit, and so does each letter that only one of the two has.
        let is_few = |letters: u64| (0..EDITS).fold(letters << 8, |rest, _| rest & rest.wrapping_sub(1)) == 0;
        let may_be_near = |other: u64| {
            is_few(own & !other)
                & is_few(other & !own)
                & ((own >> LETTER_BITS).abs_diff(other >> LETTER_BITS) <= EDITS as u64)
        };
        if self.deletions.filed.get().is_none()
            && self.deletions.scans.fetch_add(1, Ordering::Relaxed) == SCANS_AN_INDEX
        {
            self.index();
        }
        let mut ids: Vec<u32> = match self.deletions.filed.get() {
            Some(filed) => {
                let near = deletions::near(filed, token, EDITS.min(2));
                let signatures = Vec::from_iter(near.iter().map(|&id| self.signatures[id as usize]));
                matching(&signatures, may_be_near).into_iter().map(|place| near[place as usize]).collect()
            }
            None => matching(self.signatures, may_be_near),
        };
        if ids.is_empty() {
            return Vec::new();
        }
        ids.sort_unstable();
        ids.dedup();
        let comparer = osa::BatchComparator::new(token.chars());
        let cutoff = osa::Args::default().score_cutoff(EDITS);
        // All are asked for first, so that the waits for memory overlap.
        let keys = Vec::from_iter(ids.iter().map(|&id| self.keys.bytes(id)));
        keys.iter().for_each(|key| prefetch_slice(key));
        let measure = |(id, key): (u32, &[u8])| {
            let distance = match key {
                ascii if ascii.is_ascii() => {
                    comparer.distance_with_args(ascii.iter().copied().map(char::from), &cutoff)
                }
                _ => comparer.distance_with_args(self.keys.get(id).chars(), &cutoff),
            };
            let distance = distance.filter(|&distance| distance > 0)?;
            let start = |word: &str| Vec::from_iter(word.chars().take(deletions::START));
            (distance <= 2 || osa::distance(start(token), start(self.keys.get(id))) <= 2).then_some((id, distance))
        };
        ids.into_iter().zip(keys).filter_map(measure).collect()
    }

    /// The strings that are compounds and end with `token`.
    pub fn compounds(self, token: &'a str) -> impl Iterator<Item = u32> + use<'a> {
        self.inflected_compounds(token, 0)
    }

    /// The same, with an ending of up to `ending` bytes after it.
    pub fn inflected_compounds(self, token: &'a str, ending: usize) -> impl Iterator<Item = u32> + use<'a> {
        let shortest = if token.is_ascii() { 3 } else { 2 };
        let is_part = token.starts_with(char::is_alphabetic) && token.chars().count() >= shortest;
        let letters = signature(token) << 8;
        let signatures = if is_part { self.signatures } else { &[] };
        let with_its_letters = (0..).zip(signatures).filter(move |&(_, &other)| letters & !(other << 8) == 0);
        with_its_letters.map(|(id, _)| id).filter(move |&id| {
            let key = self.keys.get(id);
            let mut bare = (0..=ending).filter_map(|cut| key.get(..key.len().checked_sub(cut)?));
            bare.any(|bare| bare.strip_suffix(token).is_some_and(|first| first.len() >= SHORTEST_MODIFIER))
        })
    }
}
