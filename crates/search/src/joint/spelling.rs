//! The known tokens that a typed one may have meant.

use std::sync::OnceLock;

use rapidfuzz::distance::osa;
use session2vec_format::Strings;
use session2vec_store::{Ragged, TopK};
use session2vec_text::{Analyser, is_paired};

use super::deletions;

const LETTER_BITS: u32 = 56;
/// Shorter tokens are near too many others, and longer ones are no words.
const CORRECTED_LENGTHS: std::ops::RangeInclusive<usize> = 3..=48;
const MOST_ALTERNATIVES: usize = 6;
const MOST_COMPLETIONS: usize = 16;
const MOST_COMPOUNDS: usize = 24;
/// The bytes of the shortest first part of a compound. That is one Korean syllable.
const SHORTEST_MODIFIER: usize = 3;

/// A token's length in the top byte, and a bit for each of its letters: enough to rule most tokens out as near.
pub fn signature(token: &str) -> u64 {
    let letters = token.chars().fold(0, |bits, letter| bits | 1 << (u32::from(letter) % LETTER_BITS));
    (token.chars().count().min(255) as u64) << LETTER_BITS | letters
}

/// The known tokens, in order, with their signatures and IDFs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Speller<'a> {
    pub analyser: Analyser,
    pub tokens: Strings<'a>,
    pub signatures: &'a [u64],
    pub idfs: &'a [f32],
    /// Until this is filled, each search passes over all the signatures.
    pub deletions: &'a OnceLock<Ragged<u32>>,
}

impl Speller<'_> {
    pub fn index(self) {
        self.deletions.get_or_init(|| deletions::file((0..self.tokens.len() as u32).map(|id| self.tokens.get(id))));
    }

    /// Other tokens that are spelt like `token` or complete it, each with a likeness below 1, likeliest first.
    pub fn alternatives(self, token: &str) -> Vec<(u32, f32)> {
        if !is_correctable(token) {
            return Vec::new();
        }
        let length = token.chars().count() as f32;
        let mut found = if length < 6.0 { self.within::<1>(token) } else { self.within::<2>(token) };
        let following = (self.tokens.first_from(token)..self.tokens.len() as u32).map(|id| (id, self.tokens.get(id)));
        for (id, longer) in following.take_while(|(_, other)| other.starts_with(token)).take(MOST_COMPLETIONS) {
            if longer != token && found.iter().all(|&(other, _)| other != id) {
                found.push((id, 0.9 * (length / longer.chars().count() as f32).sqrt()));
            }
        }
        // Of two equally near tokens the commoner is likelier.
        let likelihood = |&(id, likeness): &(u32, f32)| likeness - 0.02 * self.idfs[id as usize];
        found.sort_by(|a, b| likelihood(b).total_cmp(&likelihood(a)));
        found.truncate(MOST_ALTERNATIVES);
        found
    }

    /// The compounds that end with `token`, commonest first.
    pub fn compounds(self, token: &str) -> Vec<u32> {
        if !token.starts_with(char::is_alphabetic) || token.chars().count() < if token.is_ascii() { 3 } else { 2 } {
            return Vec::new();
        }
        let letters = signature(token) << 8;
        let with_its_letters = (0..).zip(self.signatures).filter(|&(_, &other)| letters & !(other << 8) == 0);
        let is_compound =
            |&id: &u32| self.tokens.get(id).strip_suffix(token).is_some_and(|first| first.len() >= SHORTEST_MODIFIER);
        let compounds = with_its_letters.map(|(id, _)| id).filter(is_compound);
        let commonest = TopK::of(MOST_COMPOUNDS, compounds.map(|id| (-self.idfs[id as usize], id)));
        commonest.into_iter().map(|(_, id)| id).collect()
    }

    /// `token` as two known tokens run together, the commonest pair if there are several.
    pub fn halves(self, token: &str) -> Option<[u32; 2]> {
        let cuts = token.char_indices().map(|(at, _)| at).skip(3).take_while(|_| is_correctable(token));
        let cuts = cuts.filter(|&at| token[at..].chars().nth(1).is_some());
        let pairs = cuts.filter_map(|at| {
            Some([self.tokens.find(&self.analyser.stem(&token[..at]))?, self.tokens.find(&token[at..])?])
        });
        let idf = |pair: &[u32; 2]| self.idfs[pair[0] as usize].max(self.idfs[pair[1] as usize]);
        pairs.min_by(|a, b| idf(a).total_cmp(&idf(b)))
    }

    /// The tokens at most `EDITS` insertions, deletions, changes or swaps away.
    fn within<const EDITS: usize>(self, token: &str) -> Vec<(u32, f32)> {
        let own = signature(token);
        // Each letter of difference in length needs an edit, and so does each letter that only one of the two has.
        let is_few = |letters: u64| (0..EDITS).fold(letters << 8, |rest, _| rest & rest.wrapping_sub(1)) == 0;
        let may_be_near = |other: u64| {
            is_few(own & !other)
                && is_few(other & !own)
                && (own >> LETTER_BITS).abs_diff(other >> LETTER_BITS) <= EDITS as u64
        };
        let comparer = osa::BatchComparator::new(token.chars());
        let cutoff = osa::Args::default().score_cutoff(EDITS);
        let likeness = |id: u32| {
            let longer = (own.max(self.signatures[id as usize]) >> LETTER_BITS) as f32;
            let distance = comparer.distance_with_args(self.tokens.get(id).chars(), &cutoff)?;
            (distance > 0 && longer > 3.0).then(|| (id, 1.0 - distance as f32 / longer))
        };
        let mut ids: Vec<u32> = match self.deletions.get() {
            Some(filed) => {
                deletions::near(filed, token, EDITS).filter(|&id| may_be_near(self.signatures[id as usize])).collect()
            }
            None => (0..).zip(self.signatures).filter(|&(_, &other)| may_be_near(other)).map(|(id, _)| id).collect(),
        };
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().filter_map(likeness).collect()
    }
}

/// A number is not corrected: a different number is a different thing.
fn is_correctable(token: &str) -> bool {
    token.starts_with(char::is_alphabetic) && !is_paired(token) && CORRECTED_LENGTHS.contains(&token.chars().count())
}
