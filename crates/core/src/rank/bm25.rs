//! BM25 over the default model's postings.

use super::index::Index;
use super::reader::Reading;
use crate::space::scan::Best;

/// The scores of one query, with room that the next one reuses.
pub(crate) struct Bm25 {
    /// For each item its score, and the number of the query token that last added to it.
    cells: Vec<(f32, u32)>,
    touched: Vec<u32>,
}

impl Bm25 {
    pub fn new(index: Index<'_>) -> Self {
        Bm25 { cells: vec![(0.0, 0); index.tokens.len()], touched: Vec::new() }
    }

    /// Scores every item, and returns the best `k`. With `is_forgiving`, near spellings count too.
    pub fn run(&mut self, index: Index<'_>, reading: &Reading, is_forgiving: bool, k: usize) -> Vec<u32> {
        self.touched.drain(..).for_each(|item| self.cells[item as usize] = (0.0, 0));
        for (number, token) in (1..).zip(&reading.tokens) {
            for &(id, worth) in token.matches.iter().filter(|&&(_, worth)| is_forgiving || worth == 1.0) {
                for posting in index.postings.get(id) {
                    let (score, last) = &mut self.cells[posting.item as usize];
                    if *last == 0 {
                        self.touched.push(posting.item);
                    }
                    // A query token counts once, for the likeliest of its matches.
                    if std::mem::replace(last, number) != number {
                        *score += token.rarity * worth * posting.impact;
                    }
                }
            }
        }
        Best::of(k, self.touched.iter().map(|&item| (self.score(item), item)))
            .into_iter()
            .map(|(_, item)| item)
            .collect()
    }

    pub fn score(&self, item: u32) -> f32 {
        self.cells[item as usize].0
    }
}
