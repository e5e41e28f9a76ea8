//! From passages to training pairs: an input, and the terms that it predicts.

use std::ops::Range;

use fastrand::Rng;
use session2vec_data::Gram;

use super::passages::Passage;
use crate::word2vec::vocabulary::Vocabulary;

/// The row that predicts.
#[derive(Clone, Copy, Debug)]
pub(super) enum Input {
    Term(u32),
    /// A frequent query, as a whole.
    Query(u32),
}

/// The pairs that share an input.
#[derive(Clone, Debug)]
pub(super) struct Example {
    pub gram: Gram,
    pub input: Input,
    /// Places in [`Examples::targets`]; never empty.
    targets: Range<usize>,
}

/// What decides the pairs of a passage.
#[derive(Clone, Copy)]
pub(super) struct Pairing<'a> {
    pub terms: &'a Vocabulary,
    pub queries: &'a Vocabulary,
    pub window: usize,
}

/// The examples of one block. They are listed before they are learnt, so that their rows can be fetched ahead.
#[derive(Default)]
pub(super) struct Examples {
    pub list: Vec<Example>,
    /// Rows of terms.
    targets: Vec<u32>,
    rows: Vec<u32>,
}

impl Examples {
    pub fn clear(&mut self) {
        self.list.clear();
        self.targets.clear();
    }

    /// The rows that `example` predicts.
    #[inline]
    pub fn targets_of(&self, example: &Example) -> &[u32] {
        &self.targets[example.targets.clone()]
    }

    pub fn add(&mut self, Passage { gram, terms, click }: Passage<'_>, pairing: Pairing<'_>, rng: &mut Rng) {
        let mut keep = |terms: &[u32], rows: &mut Vec<u32>| {
            let known = terms.iter().filter_map(|&term| pairing.terms.row(term));
            rows.extend(known.filter(|&row| pairing.terms.keeps(row, rng)));
        };
        let mut push = |input, targets: Range<usize>| {
            if !targets.is_empty() {
                self.list.push(Example { gram, input, targets });
            }
        };
        self.rows.clear();
        keep(terms, &mut self.rows);
        if let Some((query, title)) = click {
            let start = self.targets.len();
            keep(title, &mut self.targets);
            let inputs = self.rows.iter().copied().map(Input::Term).chain(pairing.queries.row(query).map(Input::Query));
            return inputs.for_each(|input| push(input, start..self.targets.len()));
        }
        for (at, &row) in self.rows.iter().enumerate() {
            // As in word2vec, a random reach makes near words count for more.
            let reach = if gram == Gram::Query { 1 } else { rng.usize(1..=pairing.window) };
            let start = self.targets.len();
            self.targets.extend_from_slice(&self.rows[at.saturating_sub(reach)..at]);
            self.targets.extend_from_slice(&self.rows[at + 1..self.rows.len().min(at + 1 + reach)]);
            push(Input::Term(row), start..self.targets.len());
        }
    }
}
