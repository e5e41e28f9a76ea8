//! The known tokens that a typed one may have meant.

use session2vec_format::Strings;
use session2vec_store::TopK;
use session2vec_text::{Analyser, is_paired};

use crate::spelling::NearSpellings;

/// Shorter tokens are near too many others, and longer ones are no words.
const CORRECTED_LENGTHS: std::ops::RangeInclusive<usize> = 3..=48;
const MOST_ALTERNATIVES: usize = 6;
const MOST_COMPLETIONS: usize = 16;
const MOST_COMPOUNDS: usize = 24;

/// The known tokens, in order, with their IDFs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Speller<'a> {
    pub analyser: Analyser,
    pub tokens: Strings<'a>,
    pub near: NearSpellings<'a>,
    pub idfs: &'a [f32],
}

impl Speller<'_> {
    /// Other tokens that are spelt like `token` or complete it, each with a likeness below 1, likeliest first.
    pub fn alternatives(self, token: &str, is_common: bool) -> Vec<(u32, f32)> {
        if !is_correctable(token) {
            return Vec::new();
        }
        let length = token.chars().count() as f32;
        let likeness = |(id, distance): (u32, usize)| {
            let longer = length.max(self.near.length(id) as f32);
            (longer > 3.0).then(|| (id, 1.0 - distance as f32 / longer))
        };
        let near = self.near.within(token, if length < 6.0 || is_common { 1 } else { 2 });
        let mut found: Vec<(u32, f32)> = near.into_iter().filter_map(likeness).collect();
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
        let compounds = self.near.compounds(token);
        let commonest = TopK::of(MOST_COMPOUNDS, compounds.map(|id| (-self.idfs[id as usize], id)));
        commonest.into_iter().map(|(_, id)| id).collect()
    }

    /// The token that ends a compound. A stemmer takes more from a long word than from that part alone.
    fn last_part(self, part: &str) -> Option<u32> {
        const LONGEST_ENDING: usize = 4;
        let id = Some(self.tokens.first_from(part)).filter(|&id| (id as usize) < self.tokens.len())?;
        let ending = self.tokens.get(id).strip_prefix(part)?;
        let may_be_cut = self.analyser.language.joins_compounds(part) && part.len() > LONGEST_ENDING;
        (ending.is_empty() || may_be_cut && ending.len() <= LONGEST_ENDING).then_some(id)
    }

    /// `token` as two known tokens run together, the commonest pair if there are several.
    pub fn halves(self, token: &str) -> Option<[u32; 2]> {
        let cuts = token.char_indices().map(|(at, _)| at).skip(3).take_while(|_| is_correctable(token));
        let cuts = cuts.filter(|&at| token[at..].chars().nth(1).is_some());
        let pairs = cuts.filter_map(|at| {
            Some([self.tokens.find(&self.analyser.stem(&token[..at]))?, self.last_part(&token[at..])?])
        });
        let idf = |pair: &[u32; 2]| self.idfs[pair[0] as usize].max(self.idfs[pair[1] as usize]);
        pairs.min_by(|a, b| idf(a).total_cmp(&idf(b)))
    }
}

/// A number is not corrected: a different number is a different thing.
fn is_correctable(token: &str) -> bool {
    token.starts_with(char::is_alphabetic) && !is_paired(token) && CORRECTED_LENGTHS.contains(&token.chars().count())
}
