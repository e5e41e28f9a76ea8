//! The session2vec paper's BM25 baseline.

use session2vec_text::{WordBreaks, normalise};

use crate::store::{Dictionary, Ragged};

/// The paper gives neither constant. These are the usual ones.
const K1: f32 = 1.2;
const B: f32 = 0.75;

/// Ranks titles for a query by the words that they share.
///
/// Each word of the query adds ln((N + 1) / df) · (k₁ + 1) tf / (tf + k₁ (1 − b + b · length / mean length)): term
/// frequency under pivoted length normalisation, and an IDF that stays positive however common the word is.
///
/// ```
/// use session2vec_core::{Bm25, WordBreaks};
///
/// let titles = ["Rain jacket", "Wool hat", "Rain boots for deep puddles"];
/// let ranking = Bm25::new(titles, WordBreaks::Automatic).rank("rain");
/// assert_eq!(ranking.iter().map(|&(title, _)| title).collect::<Vec<_>>(), [0, 2]);
/// ```
#[derive(Debug)]
pub struct Bm25 {
    word_breaks: WordBreaks,
    words: Dictionary,
    /// For each word, the titles that have it, in order, with what it adds to their score.
    postings: Ragged<(u32, f32)>,
}

impl Bm25 {
    /// Indexes `titles`, which are numbered from 0.
    pub fn new(titles: impl IntoIterator<Item = impl AsRef<str>>, word_breaks: WordBreaks) -> Self {
        let mut words = Dictionary::default();
        let mut sorted_words = |title: &str| {
            let mut ids: Vec<u32> = word_breaks.words(title).into_iter().map(|word| words.intern(word)).collect();
            ids.sort_unstable();
            ids
        };
        let titles: Ragged<u32> = titles.into_iter().map(|title| sorted_words(&normalise(title.as_ref()))).collect();
        let runs = (0..).zip(titles.iter()).flat_map(|(number, title)| {
            title.chunk_by(u32::eq).map(move |run| (run[0], number, run.len() as f32, title.len() as f32))
        });
        let mut titles_with = vec![0_u32; words.len()];
        runs.clone().for_each(|(word, ..)| titles_with[word as usize] += 1);
        let count = titles.len() as f32;
        let mean_length = titles.iter().map(<[u32]>::len).sum::<usize>() as f32 / count;
        let weighted = runs.map(|(word, title, frequency, length)| {
            let idf = ((count + 1.0) / titles_with[word as usize] as f32).ln();
            (word, (title, idf * (K1 + 1.0) * frequency / (frequency + K1 * (1.0 - B + B * length / mean_length))))
        });
        Bm25 { word_breaks, postings: Ragged::grouped(words.len(), weighted), words }
    }

    /// The number and score of each title that shares a word with `query`, best first. The others score 0.
    pub fn rank(&self, query: &str) -> Vec<(usize, f32)> {
        let query = normalise(query);
        let words = self.word_breaks.words(&query).into_iter().filter_map(|word| self.words.find(word));
        let mut parts: Vec<(u32, f32)> = words.flat_map(|word| &self.postings[word]).copied().collect();
        parts.sort_by_key(|&(title, _)| title);
        let total = |parts: &[(u32, f32)]| (parts[0].0 as usize, parts.iter().map(|&(_, part)| part).sum());
        let mut ranking: Vec<(usize, f32)> = parts.chunk_by(|a, b| a.0 == b.0).map(total).collect();
        ranking.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranking
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// N = 3 and the mean length is 4, so k₁ (1 − b + b · length / 4) is 0.75, 1.2 and 1.65 for lengths 2, 4 and 6.
    /// The IDF of "red" is ln(4/2) = 0.693147, and that of "hat" is ln(4/3) = 0.287682.
    #[test]
    fn scores_equal_a_case_worked_on_paper() {
        let titles = ["Red hat", "Blue wool winter hat", "Red scarf, red gloves and hat"];
        let index = Bm25::new(titles, WordBreaks::Automatic);
        let expected = [
            (0, 1.233_042), // (0.693147 + 0.287682) · 2.2 / 1.75
            (2, 1.074_405), // 0.693147 · 4.4 / 3.65 + 0.287682 · 2.2 / 2.65
            (1, 0.287_682), // 0.287682 · 2.2 / 2.2
        ];
        let ranking = index.rank("RED hat zzqx");
        assert_eq!(ranking.len(), expected.len());
        for (found, expected) in ranking.into_iter().zip(expected) {
            assert!(found.0 == expected.0 && (found.1 - expected.1).abs() < 1e-5, "{found:?} is not {expected:?}");
        }
        assert!(index.rank("zzqx").is_empty() && Bm25::new([""], WordBreaks::Automatic).rank("hat").is_empty());
    }
}
