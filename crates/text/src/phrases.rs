//! Phrases as terms: finding collocations, and finding known phrases in a text.
//!
//! Words are numbers here, so the same code serves any language and any dictionary.

use hashbrown::HashMap;

/// The most words that a phrase has.
pub const MAX_PHRASE_WORDS: usize = 4;

const MIN_TEXTS: u32 = 5;
/// Normalised pointwise mutual information (Bouma, 2009): 0 for chance, 1 for parts that never occur apart.
const MIN_ASSOCIATION: f64 = 0.6;

/// Calls `each` with the phrases of `words` and where they end: the longest one at each place, left to right,
/// without overlaps. `find` says which phrase a run of words is, if any.
pub fn for_each_phrase<Word, Phrase>(
    words: &[Word],
    mut find: impl FnMut(&[Word]) -> Option<Phrase>,
    mut each: impl FnMut(Phrase, usize),
) {
    let mut start = 0;
    while start + 1 < words.len() {
        let mut ends = (start + 2..=words.len().min(start + MAX_PHRASE_WORDS)).rev();
        match ends.find_map(|end| Some((find(&words[start..end])?, end))) {
            Some((phrase, end)) => {
                each(phrase, end);
                start = end;
            }
            None => start += 1,
        }
    }
}

/// The runs of words that keep together far more often than chance, shortest first and then in order.
///
/// A phrase grows a word at a time, so "new york times" is found by way of "new york". Words are below `vocabulary`.
pub fn mine_phrases(texts: &[&[u32]], vocabulary: usize) -> Vec<Vec<u32>> {
    let mut word_counts = vec![0_u32; vocabulary];
    texts.iter().copied().flatten().for_each(|&word| word_counts[word as usize] += 1);
    let total: f64 = texts.iter().map(|text| text.len() as f64).sum();

    let mut phrases = Vec::new();
    // Each text from each place on where a phrase may start, with the count of the words matched so far.
    let tails = texts.iter().flat_map(|text| (1..text.len()).map(|next| &text[next - 1..]));
    let mut growing: Vec<(&[u32], u32)> = tails.map(|tail| (tail, word_counts[tail[0] as usize])).collect();
    for length in 2..=MAX_PHRASE_WORDS {
        let last_count = |tail: &[u32]| word_counts[tail[length - 1] as usize];
        let association = |together: u32, head: u32, last: u32| {
            let together = f64::from(together);
            (together * total / (f64::from(head) * f64::from(last))).ln() / (total / together).ln()
        };
        // Parts cannot meet more often than the rarer one occurs, which rules most out before they are counted.
        growing.retain(|&(tail, head)| {
            tail.len() >= length && {
                let most = head.min(last_count(tail));
                most >= MIN_TEXTS && association(most, head, last_count(tail)) >= MIN_ASSOCIATION
            }
        });
        let mut counts: HashMap<&[u32], u32> = HashMap::new();
        growing.iter().for_each(|(tail, _)| *counts.entry(&tail[..length]).or_default() += 1);
        growing.retain_mut(|(tail, head)| {
            let together = counts[&tail[..length]];
            let alone = *head;
            *head = together;
            together >= MIN_TEXTS && association(together, alone, last_count(tail)) >= MIN_ASSOCIATION
        });
        let mut found: Vec<&[u32]> = growing.iter().map(|(tail, _)| &tail[..length]).collect();
        found.sort_unstable();
        found.dedup();
        phrases.extend(found.into_iter().map(<[u32]>::to_vec));
    }
    phrases
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_keep_together_become_a_phrase_and_chance_neighbours_do_not() {
        let new = 50;
        let york = 51;
        let times = 52;
        let mut rng = fastrand::Rng::with_seed(1);
        let mut texts: Vec<Vec<u32>> = (0..3000).map(|_| (0..4).map(|_| rng.u32(..50)).collect()).collect();
        texts.extend((0..20).map(|word| vec![word, new, york, times, word + 1]));
        texts.extend((0..10).map(|word| vec![new, york, word]));
        let texts: Vec<&[u32]> = texts.iter().map(Vec::as_slice).collect();
        assert_eq!(mine_phrases(&texts, 53), [vec![new, york], vec![york, times], vec![new, york, times]]);
    }

    #[test]
    fn the_longest_phrase_wins() {
        let known = ["new york", "york times", "new york times"];
        let words: Vec<&str> = "the new york times in new york".split(' ').collect();
        let mut found = Vec::new();
        let find = |run: &[&str]| known.into_iter().find(|phrase| *phrase == run.join(" "));
        for_each_phrase(&words, find, |phrase, end| found.push((phrase, end)));
        assert_eq!(found, [("new york times", 4), ("new york", 7)]);
    }
}
