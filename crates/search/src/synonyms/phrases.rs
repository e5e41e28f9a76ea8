//! Queries and titles as numbered words, and where a phrase occurs in them.

use std::cmp::Reverse;

use hashbrown::HashMap;
use session2vec_data::{Kind, Result};
use session2vec_format::Strings;
use session2vec_store::{Dictionary, Ragged};
use session2vec_text::{Analyser, normalise, url_words};

use crate::Space;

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
    /// Each document's words.
    pub titles: Ragged<u32>,
    /// Commonest first. Of queries that differ in punctuation alone, only the commonest is here.
    pub distinct: Vec<u32>,
    space: &'a Space,
    pub analyser: Analyser,
    words: Dictionary,
    /// For each word.
    stems: Vec<u32>,
    uses: Vec<u32>,
    queries_with: Ragged<u32>,
    by_words: HashMap<Phrase, u32>,
    /// For each stem.
    titles_with: Ragged<u32>,
}

impl<'a> Phrases<'a> {
    pub fn of(space: &'a Space) -> Result<Self> {
        let items = space.items(Kind::Query)?;
        let analyser = space.info().analyser;
        let mut words = Dictionary::default();
        let mut queries = Ragged::default();
        let mut distinct: Vec<u32> = (0..items.keys.len() as u32).collect();
        for &query in &distinct {
            analyser.for_each_word(items.keys.get(query), |word| queries.add(words.intern(word)));
            queries.close();
        }
        distinct.sort_by_key(|&query| Reverse(items.counts[query as usize]));
        let mut by_words = HashMap::new();
        distinct.retain(|&query| by_words.try_insert(queries[query].to_vec(), query).is_ok());

        let mut titles = Ragged::default();
        for doc in 0..space.info().items.get(&Kind::Doc).map_or(0, |&docs| docs as u32) {
            analyser.for_each_word(&title(space, doc)?, |word| titles.add(words.intern(word)));
            titles.close();
        }

        let terms = space.items(Kind::Term)?;
        let mut known_stems = Dictionary::default();
        let spellings = || (0..words.len() as u32).map(|word| &words[word]);
        let stems: Vec<u32> = spellings().map(|word| known_stems.intern(&analyser.stem(word))).collect();
        let uses =
            spellings().map(|word| terms.keys.find(word).map_or(0, |term| terms.counts[term as usize])).collect();
        Ok(Phrases {
            keys: items.keys,
            searches: items.counts,
            queries_with: inverted(&queries, distinct.iter().copied(), words.len(), |word| word),
            titles_with: inverted(&titles, 0..titles.len() as u32, known_stems.len(), |word| stems[word as usize]),
            queries,
            distinct,
            space,
            analyser,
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
        // A query that has the word twice is listed twice.
        let reserve = rarest(&self.queries_with, phrase).chunk_by(u32::eq).map(|same| &same[0]).take(SCANNED);
        reserve
            .filter_map(|&query| Some((query, place(&self.queries[query], phrase)?)))
            .take(QUERIES_A_PHRASE)
            .collect()
    }

    /// Whether some title holds `phrase`, give or take word endings.
    pub fn is_in_titles(&self, phrase: &[u32]) -> bool {
        rarest(&self.titles_with, &self.stemmed(phrase)).iter().take(SCANNED).any(|&doc| self.is_in_title(phrase, doc))
    }

    /// Whether the title of `doc` does.
    pub fn is_in_title(&self, phrase: &[u32], doc: u32) -> bool {
        let is_same = |(&a, &b): (&u32, &u32)| self.stems[a as usize] == self.stems[b as usize];
        self.titles[doc].windows(phrase.len()).any(|run| run.iter().zip(phrase).all(is_same))
    }

    /// The documents whose titles have each of `words` anywhere, in order.
    pub fn titles_with_all(&self, words: &[u32]) -> Vec<u32> {
        let docs = rarest(&self.titles_with, &self.stemmed(words)).chunk_by(u32::eq).map(|same| same[0]).take(SCANNED);
        docs.filter(|&doc| words.chunks(1).all(|word| self.is_in_title(word, doc))).collect()
    }

    pub fn title(&self, doc: u32) -> Option<String> {
        title(self.space, doc).ok()
    }

    /// `phrase` as it stands in `text`, with a hyphen or with nothing between its words if that is how it was typed.
    pub fn as_typed(&self, phrase: &[u32], text: &str) -> Option<String> {
        let start_of = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
        let words = self.analyser.words(text);
        let spelt = self.spelt(phrase);
        let mut typed = String::new();
        let mut end = None;
        for &word in words.windows(spelt.len()).find(|run| *run == spelt)? {
            let gap = end.replace(start_of(word) + word.len()).map_or("", |end| &text[end..start_of(word)]);
            typed.extend([if matches!(gap, "" | "-" | "." | "/" | "&") { gap } else { " " }, word]);
        }
        Some(typed)
    }
}

/// Where `phrase` first starts in `words`.
pub(super) fn place(words: &[u32], phrase: &[u32]) -> Option<usize> {
    words.windows(phrase.len()).position(|run| run == phrase)
}

/// Every run of words in `phrase`, itself included.
pub(super) fn runs(phrase: &[u32]) -> impl Iterator<Item = &[u32]> {
    (1..=phrase.len()).flat_map(|length| phrase.windows(length))
}

fn rarest<'l>(lists: &'l Ragged<u32>, words: &[u32]) -> &'l [u32] {
    words.iter().map(|&word| &lists[word]).min_by_key(|list| list.len()).unwrap_or_default()
}

/// For each of `count` keys, those of `ids` whose text has a word with that key, in their order.
fn inverted(
    texts: &Ragged<u32>,
    ids: impl Iterator<Item = u32> + Clone,
    count: usize,
    key: impl Fn(u32) -> u32 + Copy,
) -> Ragged<u32> {
    Ragged::grouped(count, ids.flat_map(|id| texts[id].iter().map(move |&word| (key(word), id))))
}

/// The normalised title, or else the words of the URL.
fn title(space: &Space, doc: u32) -> Result<String> {
    Ok(match space.titles()?.get(doc) {
        "" => normalise(&url_words(space.items(Kind::Doc)?.keys.get(doc))),
        title => normalise(title),
    })
}
