//! From a known token to the tokens of a query that it matches.

use fixedbitset::FixedBitSet;

use super::parser::Token;

const FILTER_BITS: usize = 4096;

#[derive(Clone, Debug)]
pub(crate) struct Matches {
    /// Each match, with the place of the query's token and what it is worth, in order.
    sorted: Vec<(u32, usize, f32)>,
    /// Rules most tokens out at a glance.
    filter: FixedBitSet,
}

impl Matches {
    pub fn new(tokens: &[Token]) -> Self {
        let placed = tokens.iter().enumerate();
        let mut sorted: Vec<_> =
            placed.flat_map(|(at, token)| token.matches.iter().map(move |&(id, worth)| (id, at, worth))).collect();
        sorted.sort_by_key(|&(id, ..)| id);
        let mut filter = FixedBitSet::with_capacity(FILTER_BITS);
        filter.extend(sorted.iter().map(|&(id, ..)| id as usize % FILTER_BITS));
        Matches { sorted, filter }
    }

    /// The places of the query's tokens that `token` matches, each with what that is worth.
    #[inline]
    pub fn of(&self, token: u32) -> impl Iterator<Item = (usize, f32)> {
        let may_match = self.filter.contains(token as usize % FILTER_BITS);
        let from = if may_match { &self.sorted[self.sorted.partition_point(|&(id, ..)| id < token)..] } else { &[] };
        from.iter().take_while(move |&&(id, ..)| id == token).map(|&(_, at, worth)| (at, worth))
    }

    /// What the best of them is worth.
    #[inline]
    pub fn worth(&self, token: u32) -> f32 {
        self.of(token).map(|(_, worth)| worth).fold(0.0, f32::max)
    }
}
