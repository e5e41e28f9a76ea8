//! Which items get a row in a table, and how often a frequent one is skipped.

use fastrand::Rng;
use session2vec_store::{NONE, Ragged, some};

use super::huffman::Huffman;

/// How many rare items share a row.
pub(crate) const GROUP_ITEMS: usize = 64;

/// The items that occur often enough, most frequent first, so that the busy rows lie together.
#[derive(Debug)]
pub(crate) struct Vocabulary {
    row_of_item: Vec<u32>,
    items: Vec<u32>,
    counts: Vec<u64>,
    /// Each row's chance of being trained on. Empty when subsampling is off.
    keep_chances: Vec<f32>,
    /// How many items occur, but too rarely.
    pub too_rare: usize,
}

impl Vocabulary {
    /// Items with equal counts keep their place in `order`, which lists every item.
    pub fn new(counts: &[u64], order: impl IntoIterator<Item = u32>, min_count: u32, subsample: f64) -> Self {
        Vocabulary::with_groups(counts, order, &[], min_count, subsample)
    }

    /// Those of `sharing` that are too rare for a row of their own share one with their neighbours in that list.
    pub fn with_groups(
        counts: &[u64],
        order: impl IntoIterator<Item = u32>,
        sharing: &[u32],
        min_count: u32,
        subsample: f64,
    ) -> Self {
        let counted = order.into_iter().map(|item| (counts[item as usize], item));
        let mut kept: Vec<(u64, u32)> = counted.filter(|&(count, _)| count >= min_count.into()).collect();
        let too_rare = counts.iter().filter(|&&count| count > 0).count() - kept.len();
        let mut rare = sharing.iter().copied().filter(|&item| counts[item as usize] < min_count.into()).peekable();
        let mut groups = Ragged::default();
        while rare.peek().is_some() {
            rare.by_ref().take(GROUP_ITEMS).for_each(|item| groups.add(item));
            groups.close();
            kept.push((GROUP_ITEMS as u64, NONE));
        }
        kept.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
        let mut row_of_item = vec![NONE; counts.len()];
        let mut groups = groups.iter();
        for (row, (_, item)) in (0..).zip(&kept) {
            let owners = if *item == NONE { groups.next().unwrap_or_default() } else { std::slice::from_ref(item) };
            owners.iter().for_each(|&item| row_of_item[item as usize] = row);
        }
        let (counts, items): (Vec<u64>, Vec<u32>) = kept.into_iter().unzip();

        // The formula of word2vec's code, which its users know, not the harsher one of its paper.
        let threshold = subsample * counts.iter().sum::<u64>() as f64;
        let keep_chance = |&count: &u64| ((threshold / count as f64).sqrt() + threshold / count as f64) as f32;
        let keep_chances = if subsample > 0.0 { counts.iter().map(keep_chance).collect() } else { Vec::new() };
        Vocabulary { row_of_item, items, counts, keep_chances, too_rare }
    }

    pub fn len(&self) -> usize {
        self.counts.len()
    }

    /// The item in each row, or `NONE` in one that is shared.
    pub fn items(&self) -> &[u32] {
        &self.items
    }

    /// The count of each row.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    #[inline]
    pub fn row(&self, item: u32) -> Option<u32> {
        some(self.row_of_item[item as usize])
    }

    /// The row that `item` has to itself.
    pub fn own_row(&self, item: u32) -> Option<u32> {
        self.row(item).filter(|&row| self.items[row as usize] == item)
    }

    /// Whether to train on this occurrence of `row`.
    #[inline]
    pub fn keeps(&self, row: u32, rng: &mut Rng) -> bool {
        self.keep_chances.get(row as usize).is_none_or(|&chance| chance >= 1.0 || rng.f32() < chance)
    }

    /// The Huffman tree whose leaves are the rows.
    pub fn tree(&self) -> Huffman {
        Huffman::new(&self.counts)
    }
}
