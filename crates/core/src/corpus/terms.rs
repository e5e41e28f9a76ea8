//! The terms of a corpus: its words, and its phrases beside them.

use std::sync::OnceLock;

use session2vec_text::{MAX_PHRASE_WORDS, for_each_phrase, normalise_into};

use super::phrases::{MINED_WORDS, MINING_BYTES, PhraseTable, mine};
use super::privacy::are_enough;
use super::words::{number_words, pieces_at_once};
use super::{Corpus, sentences};
use crate::job::Job;
use crate::store::{Dictionary, NONE, Ragged};
use crate::{Error, Event, Result};

/// The texts that one thread cuts at a time.
const PIECE_TEXTS: usize = 2048;

/// Which phrases become terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phrases {
    /// The user's list.
    Listed,
    /// Those, and collocations found in the corpus.
    Mined,
}

/// Words come first, starting with those of [`super::Prose`] under the same ids. Phrases follow.
#[derive(Debug)]
pub(crate) struct Terms {
    pub keys: Dictionary,
    pub of_query: Ragged<u32>,
    pub of_doc: Ragged<u32>,
    /// Occurrences in searches and clicked titles.
    pub log_counts: Vec<u64>,
    /// Occurrences in searches, titles (once, if never clicked) and `--text`.
    pub counts: Vec<u64>,
    /// Whether the model may hold each term's text.
    pub is_public: Vec<bool>,
    phrases: PhraseTable,
    order: OnceLock<Vec<u32>>,
}

impl Terms {
    pub fn of(corpus: &Corpus, wanted: Phrases, job: Job<'_>) -> Result<Self> {
        let mut keys = Dictionary::default();
        for word in corpus.prose.words.keys.ids() {
            keys.intern(&corpus.prose.words.keys[word]);
        }
        let (queries, recalled) = (&corpus.queries.keys, &corpus.recalled_terms.keys);
        let of_query = cut(queries.len(), &mut keys, job, |query, text| queries[query].clone_into(text))?;
        let title = |doc, text: &mut String| normalise_into(&corpus.doc_text(doc), text);
        let of_doc = cut(corpus.docs.len(), &mut keys, job.holding(of_query.bytes())?, title)?;
        let mut listed =
            cut(corpus.phrases.len(), &mut keys, job, |at, text| text.clone_from(&corpus.phrases[at as usize]))?;
        if let Some((_, phrase)) = listed.iter().zip(&corpus.phrases).find(|(words, _)| words.len() > MAX_PHRASE_WORDS)
        {
            return Err(Error::WrongCall(format!(
                "the phrase {phrase:?} is over the limit of {MAX_PHRASE_WORDS} words"
            )));
        }

        for term in recalled.ids() {
            recalled[term].split(' ').for_each(|word| listed.add(keys.intern(word)));
            listed.close();
        }

        // Adding phrases copies the lists, and mining them sorts through a sample of the words.
        let words = (of_query.bytes() + of_doc.bytes()) / 4 + corpus.prose.words.counts.iter().sum::<u64>() as usize;
        let lists = of_query.bytes() + of_doc.bytes();
        job.holding(keys.bytes() + 40 * keys.len() + lists + lists.max(MINING_BYTES * words.min(3 * MINED_WORDS)))?;
        let mined = if wanted == Phrases::Mined { mine(corpus, &of_query, &of_doc, keys.len())? } else { Vec::new() };
        let phrases = PhraseTable::new(listed.iter().chain(mined.iter().map(Vec::as_slice)), &mut keys);
        let (of_query, of_doc) = rayon::join(|| phrases.added_to(of_query), || phrases.added_to(of_doc));
        let mut terms = Terms {
            log_counts: vec![0; keys.len()],
            counts: vec![0; keys.len()],
            is_public: vec![false; keys.len()],
            keys,
            of_query,
            of_doc,
            phrases,
            order: OnceLock::new(),
        };
        let (of_query, count) = (std::mem::take(&mut terms.of_query), terms.keys.len());
        let (typed, counted) =
            rayon::join(|| corpus.people_by_term(count, &of_query), || terms.count(corpus, &of_query));
        counted?;
        for (is_public, people) in terms.is_public.iter_mut().zip(typed?) {
            *is_public |= people.is_some_and(|people| are_enough(people, corpus.min_users));
        }
        Ok(Terms { of_query, ..terms })
    }

    /// Every id in the order of its text.
    pub fn in_order(&self) -> &[u32] {
        self.order.get_or_init(|| self.keys.sorted(|_| true))
    }

    pub fn bytes(&self) -> usize {
        let counts = self.keys.len() * (2 * size_of::<u64>() + size_of::<u32>() + 2);
        self.keys.bytes()
            + self.of_query.bytes()
            + self.of_doc.bytes()
            + counts
            + 2 * self.phrases.ids.allocation_size()
    }

    /// Replaces `out` with the terms of a sentence of words.
    pub fn of_words(&self, words: &[u32], out: &mut Vec<u32>) {
        self.phrases.terms(words, out);
    }

    /// Fills in the counts, and makes public what public queries, public documents or `--text` contain.
    fn count(&mut self, corpus: &Corpus, of_query: &Ragged<u32>) -> Result<()> {
        for ((terms, &searches), &is_public) in of_query.iter().zip(&corpus.queries.counts).zip(&corpus.is_public) {
            for &term in terms {
                self.log_counts[term as usize] += searches;
                self.is_public[term as usize] |= is_public;
            }
        }
        let mut published = vec![0; self.keys.len()];
        for ((terms, &clicks), &is_public) in self.of_doc.iter().zip(&corpus.docs.counts).zip(&corpus.public_docs.docs)
        {
            for &term in terms {
                self.log_counts[term as usize] += clicks;
                published[term as usize] += u64::from(clicks == 0);
                self.is_public[term as usize] |= is_public;
            }
        }
        published.iter_mut().zip(&corpus.prose.words.counts).for_each(|(total, count)| *total += count);
        if !self.phrases.ids.is_empty() {
            corpus.prose.blocks.for_each(|block| -> Result<()> {
                let find = |run: &[u32]| self.phrases.find(run);
                sentences(block)
                    .for_each(|words| for_each_phrase(words, find, |phrase, _| published[phrase as usize] += 1));
                Ok(())
            })?;
        }
        for (term, published) in published.into_iter().enumerate() {
            self.counts[term] = self.log_counts[term] + published;
            self.is_public[term] |= published > 0;
        }
        let recalled = &corpus.recalled_terms;
        for (term, &count) in recalled.keys.ids().map(|term| self.keys.find(&recalled.keys[term])).zip(&recalled.counts)
        {
            if let Some(term) = term.map(|term| term as usize) {
                (self.is_public[term], self.counts[term]) = (true, self.counts[term].max(count));
            }
        }
        Ok(())
    }
}

/// The words of `count` texts, each of which `text_of` gives normalised.
fn cut(
    count: usize,
    keys: &mut Dictionary,
    job: Job<'_>,
    text_of: impl Fn(u32, &mut String) + Sync,
) -> Result<Ragged<u32>> {
    let pieces: Vec<_> = (0..count).step_by(PIECE_TEXTS).map(|first| first..count.min(first + PIECE_TEXTS)).collect();
    let mut lists = Ragged::default();
    for pieces in pieces.chunks(pieces_at_once()) {
        job.holding(lists.bytes() + keys.bytes() * 3 / 2)?.tell(Event::Advanced(0))?;
        let cut = number_words(pieces, job.settings.word_breaks, keys, |piece, each| {
            let mut text = String::new();
            for at in piece.clone() {
                text_of(at as u32, &mut text);
                each(&text);
            }
        });
        cut.iter().flatten().for_each(|&word| if word == NONE { lists.close() } else { lists.add(word) });
    }
    Ok(lists)
}
