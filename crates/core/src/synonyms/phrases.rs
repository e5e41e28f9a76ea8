//! Queries and titles as numbered words, and where a phrase occurs in them.

use std::cmp::Reverse;

use hashbrown::HashMap;
use rayon::prelude::*;
use session2vec_text::{WordBreaks, normalise, stem, url_words};

use crate::space::Strings;
use crate::store::{Dictionary, NONE, Ragged, some};
use crate::{Kind, Result, Space};

/// A phrase is looked for among this many queries or titles that have its rarest word, so that time stays linear.
const SCANNED: usize = 5_000;
/// Its commonest queries stand for all of them.
const QUERIES_A_PHRASE: usize = 100;

/// A run of words, by their numbers.
pub(super) type Phrase = Vec<u32>;

pub(super) struct Phrases<'a> {
    pub keys: Strings<'a>,
    /// How often each query was searched.
    pub searches: &'a [u32],
    /// Each query's words.
    pub queries: Ragged<u32>,
    /// Commonest first. Of queries that differ in punctuation alone, only the commonest is here.
    pub distinct: Vec<u32>,
    word_breaks: WordBreaks,
    words: Dictionary,
    /// For each word.
    stems: Vec<u32>,
    uses: Vec<u32>,
    queries_with: Ragged<u32>,
    by_words: HashMap<Phrase, u32>,
    /// Each document's stems, with `NONE` for those of no query.
    titles: Ragged<u32>,
    /// For each stem.
    titles_with: Ragged<u32>,
}

impl<'a> Phrases<'a> {
    pub fn of(space: &'a Space) -> Result<Self> {
        let (items, word_breaks) = (space.items(Kind::Query)?, space.info().word_breaks);
        let (mut words, mut queries) = (Dictionary::default(), Ragged::default());
        let mut distinct: Vec<u32> = (0..items.keys.len() as u32).collect();
        for &query in &distinct {
            word_breaks.for_each_word(items.keys.get(query), |word| queries.add(words.intern(word)));
            queries.close();
        }
        distinct.sort_by_key(|&query| Reverse(items.counts[query as usize]));
        let mut by_words = HashMap::new();
        distinct.retain(|&query| by_words.try_insert(queries[query].to_vec(), query).is_ok());

        let (terms, mut known_stems) = (space.items(Kind::Term)?, Dictionary::default());
        let spellings = || (0..words.len() as u32).map(|word| &words[word]);
        let stems = spellings().map(|word| known_stems.intern(&stem(word))).collect();
        let uses =
            spellings().map(|word| terms.keys.find(word).map_or(0, |term| terms.counts[term as usize])).collect();
        let titles = titles(space, &known_stems)?;
        Ok(Phrases {
            keys: items.keys,
            searches: items.counts,
            queries_with: inverted(&queries, distinct.iter().copied(), words.len()),
            titles_with: inverted(&titles, 0..titles.len() as u32, known_stems.len()),
            queries,
            distinct,
            word_breaks,
            words,
            stems,
            uses,
            by_words,
            titles,
        })
    }

    pub fn spelt(&self, phrase: &[u32]) -> Vec<&str> {
        phrase.iter().map(|&word| &self.words[word]).collect()
    }

    pub fn stemmed(&self, phrase: &[u32]) -> Phrase {
        phrase.iter().map(|&word| self.stems[word as usize]).collect()
    }

    /// How often the phrase's rarest word occurred, in withheld queries too.
    pub fn uses(&self, phrase: &[u32]) -> u64 {
        phrase.iter().map(|&word| self.uses[word as usize]).min().unwrap_or(0).into()
    }

    /// The query that is made of these words.
    pub fn query(&self, words: &[u32]) -> Option<u32> {
        self.by_words.get(words).copied()
    }

    /// The commonest queries that hold `phrase`, each with the place where it starts.
    pub fn queries_with(&self, phrase: &[u32]) -> Vec<(u32, usize)> {
        let holding = rarest(&self.queries_with, phrase).iter().take(SCANNED);
        holding
            .filter_map(|&query| Some((query, place(&self.queries[query], phrase)?)))
            .take(QUERIES_A_PHRASE)
            .collect()
    }

    /// Whether some title holds `phrase`, give or take word endings.
    pub fn is_in_titles(&self, phrase: &[u32]) -> bool {
        let stems = self.stemmed(phrase);
        rarest(&self.titles_with, &stems).iter().take(SCANNED).any(|&doc| place(&self.titles[doc], &stems).is_some())
    }

    /// Whether the title of `doc` has every word of `phrase`, in any order.
    pub fn is_in_title(&self, phrase: &[u32], doc: u32) -> bool {
        phrase.iter().all(|&word| self.titles[doc].contains(&self.stems[word as usize]))
    }

    /// `phrase` as it stands in `query`, with a hyphen or with nothing between its words if that is how it was typed.
    pub fn as_typed(&self, phrase: &[u32], query: u32) -> String {
        let text = self.keys.get(query);
        let start_of = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
        let first = place(&self.queries[query], phrase).unwrap_or(0);
        let (mut typed, mut end) = (String::new(), None);
        for word in self.word_breaks.words(text).into_iter().skip(first).take(phrase.len()) {
            let gap = end.replace(start_of(word) + word.len()).map_or("", |end| &text[end..start_of(word)]);
            typed.extend([if gap.chars().count() > 1 { " " } else { gap }, word]);
        }
        typed
    }
}

/// Where `phrase` first starts in `words`.
pub(super) fn place(words: &[u32], phrase: &[u32]) -> Option<usize> {
    words.windows(phrase.len()).position(|run| run == phrase)
}

fn rarest<'l>(lists: &'l Ragged<u32>, words: &[u32]) -> &'l [u32] {
    words.iter().map(|&word| &lists[word]).min_by_key(|list| list.len()).unwrap_or_default()
}

/// For each of `count` words, those of `ids` whose text has it, in their order.
fn inverted(texts: &Ragged<u32>, ids: impl Iterator<Item = u32> + Clone, count: usize) -> Ragged<u32> {
    let entries = ids.flat_map(|id| {
        let text = &texts[id];
        (0..text.len()).filter(|&at| !text[..at].contains(&text[at])).filter_map(move |at| Some((some(text[at])?, id)))
    });
    Ragged::grouped(count, entries)
}

fn titles(space: &Space, stems: &Dictionary) -> Result<Ragged<u32>> {
    if !space.holds(Kind::Doc) {
        return Ok(Ragged::default());
    }
    let (keys, titles, word_breaks) = (space.items(Kind::Doc)?.keys, space.titles()?, space.info().word_breaks);
    let read = |doc| -> Phrase {
        let title = titles.get(doc);
        let text = if title.is_empty() { normalise(&url_words(keys.get(doc))) } else { normalise(title) };
        word_breaks.words(&text).into_iter().map(|word| stems.find(&stem(word)).unwrap_or(NONE)).collect()
    };
    Ok((0..keys.len() as u32).into_par_iter().map(read).collect::<Vec<_>>().into_iter().collect())
}
