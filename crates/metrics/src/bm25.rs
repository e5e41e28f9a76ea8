//! The BM25 baselines: the session2vec paper's, and one that reads text as a site's search engine does.

use rapidfuzz::distance::osa;
use session2vec_store::{Dictionary, Ragged};
use session2vec_text::{Analyser, normalise};

/// The paper gives neither constant. These are the usual ones.
const K1: f32 = 1.2;
const B: f32 = 0.75;

/// How a text becomes the words that are matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Analysis {
    WholeWords,
    Stems,
}

impl Analysis {
    fn words(self, text: &str, analyser: Analyser) -> Vec<String> {
        let text = normalise(text);
        match self {
            Analysis::WholeWords => analyser.words(&text).into_iter().map(String::from).collect(),
            Analysis::Stems => analyser.tokens(&text).iter().map(|token| analyser.stem(token).into_owned()).collect(),
        }
    }
}

/// Ranks titles for a query by the words that they share.
///
/// Each word of the query adds ln((N + 1) / df) · (k₁ + 1) tf / (tf + k₁ (1 − b + b · length / mean length)): term
/// frequency under pivoted length normalisation, and an IDF that stays positive however common the word is.
///
/// ```
/// use session2vec_metrics::Bm25;
/// use session2vec_text::Analyser;
///
/// let titles = ["Rain jacket", "Wool hat", "Rain boots for deep puddles"];
/// let ranking = Bm25::new(titles, Analyser::default()).rank("rain");
/// assert_eq!(ranking.iter().map(|&(title, _)| title).collect::<Vec<_>>(), [0, 2]);
/// ```
#[derive(Debug)]
pub struct Bm25 {
    analysis: Analysis,
    analyser: Analyser,
    words: Dictionary,
    /// For each word, the titles that have it, in order, with what it adds to their score.
    postings: Ragged<(u32, f32)>,
}

impl Bm25 {
    /// The paper's BM25, which matches whole words. `titles` are numbered from 0.
    pub fn new(titles: impl IntoIterator<Item = impl AsRef<str>>, analyser: Analyser) -> Self {
        Bm25::index(titles, Analysis::WholeWords, analyser)
    }

    /// BM25 as a search engine has it: over the default model's stemmed tokens, and with typo tolerance for a word
    /// that no title has.
    pub fn stemmed(titles: impl IntoIterator<Item = impl AsRef<str>>, analyser: Analyser) -> Self {
        Bm25::index(titles, Analysis::Stems, analyser)
    }

    fn index(titles: impl IntoIterator<Item = impl AsRef<str>>, analysis: Analysis, analyser: Analyser) -> Self {
        let mut words = Dictionary::default();
        let mut sorted_words = |title: &str| {
            let mut ids: Vec<u32> = analysis.words(title, analyser).iter().map(|word| words.intern(word)).collect();
            ids.sort_unstable();
            ids
        };
        let titles: Ragged<u32> = titles.into_iter().map(|title| sorted_words(title.as_ref())).collect();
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
        Bm25 { analysis, analyser, postings: Ragged::grouped(words.len(), weighted), words }
    }

    /// The number and score of each title that shares a word with `query`, best first. The others score 0.
    pub fn rank(&self, query: &str) -> Vec<(usize, f32)> {
        let words = self.analysis.words(query, self.analyser);
        let words = words.iter().filter_map(|word| self.words.find(word).or_else(|| self.correction(word)));
        let mut parts: Vec<(u32, f32)> = words.flat_map(|word| &self.postings[word]).copied().collect();
        parts.sort_by_key(|&(title, _)| title);
        let total = |parts: &[(u32, f32)]| (parts[0].0 as usize, parts.iter().map(|&(_, part)| part).sum());
        let mut ranking: Vec<(usize, f32)> = parts.chunk_by(|a, b| a.0 == b.0).map(total).collect();
        ranking.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranking
    }

    /// The nearest word with the same first letter, and of those the commonest. As with Elasticsearch's automatic
    /// fuzziness, a word of three to five letters may have one slip, and a longer one two.
    fn correction(&self, word: &str) -> Option<u32> {
        let first = word.chars().next().filter(|first| self.analysis == Analysis::Stems && first.is_alphabetic())?;
        let most_slips = match word.chars().count() {
            0..3 => return None,
            3..6 => 1,
            _ => 2,
        };
        let comparer = osa::BatchComparator::new(word.chars());
        let cutoff = osa::Args::default().score_cutoff(most_slips);
        let alike = self.words.ids().filter(|&id| self.words[id].starts_with(first));
        let near = alike.filter_map(|id| Some((comparer.distance_with_args(self.words[id].chars(), &cutoff)?, id)));
        near.min_by_key(|&(slips, id)| (slips, std::cmp::Reverse(self.postings[id].len()))).map(|(_, id)| id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_stemmed_index_forgives_endings_accents_spacing_and_typos() {
        let titles = ["Rain jackets", "Café table", "PS5 stand", "Umbrella"];
        let papers = Bm25::new(titles, Analyser::default());
        let stemmed = Bm25::stemmed(titles, Analyser::default());
        for (title, query) in ["jacket", "cafe", "ps 5", "umbrlela"].into_iter().enumerate() {
            assert_eq!(Vec::from_iter(stemmed.rank(query).iter().map(|found| found.0)), [title], "{query}");
            assert!(papers.rank(query).is_empty(), "{query}");
        }
        assert!(stemmed.rank("rope 6").is_empty());
    }

    /// N = 3 and the mean length is 4, so k₁ (1 − b + b · length / 4) is 0.75, 1.2 and 1.65 for lengths 2, 4 and 6.
    /// The IDF of "red" is ln(4/2) = 0.693147, and that of "hat" is ln(4/3) = 0.287682.
    #[test]
    fn scores_equal_a_case_worked_on_paper() {
        let titles = ["Red hat", "Blue wool winter hat", "Red scarf, red gloves and hat"];
        let index = Bm25::new(titles, Analyser::default());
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
        assert!(index.rank("zzqx").is_empty() && Bm25::new([""], Analyser::default()).rank("hat").is_empty());
    }
}
