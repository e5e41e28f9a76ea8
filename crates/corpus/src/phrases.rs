//! Finds a corpus's phrases, and puts them beside their words.

use hashbrown::HashMap;
use session2vec_data::Result;
use session2vec_store::{Dictionary, Ragged};
use session2vec_text::{for_each_phrase, mine_phrases};

use crate::{Corpus, sentences};

/// Phrases are mined from at most this many words of each source: queries, titles and `--text`.
pub(crate) const MINED_WORDS: usize = 2_000_000;

/// Collocations in the texts that the model may hold, so that a phrase gives nothing away.
pub(crate) fn mine(
    corpus: &Corpus,
    of_query: &Ragged<u32>,
    of_doc: &Ragged<u32>,
    words: usize,
) -> Result<Vec<Vec<u32>>> {
    fn sample<'a>(texts: impl Iterator<Item = &'a [u32]> + Clone) -> impl Iterator<Item = &'a [u32]> {
        let words: usize = texts.clone().map(<[u32]>::len).sum();
        texts.step_by(words.div_ceil(MINED_WORDS).max(1))
    }
    let mut plain_text = Vec::new();
    let mut block = Vec::new();
    let plain_words = corpus.plain_text.words.counts.iter().sum::<u64>() as usize;
    for index in (0..corpus.plain_text.blocks.len()).step_by(plain_words.div_ceil(MINED_WORDS).max(1)) {
        corpus.plain_text.blocks.read(index, &mut block)?;
        plain_text.extend_from_slice(&block);
    }
    let [queries, docs] = [(of_query, &corpus.is_public), (of_doc, &corpus.public_docs.docs)]
        .map(|(texts, is_public)| texts.iter().zip(is_public).filter_map(|(words, &public)| public.then_some(words)));
    let texts: Vec<&[u32]> = sample(queries).chain(sample(docs)).chain(sentences(&plain_text)).collect();
    Ok(mine_phrases(&texts, words))
}

#[derive(Debug)]
pub(crate) struct PhraseTable {
    pub ids: HashMap<Vec<u32>, u32>,
    /// For each word, whether a phrase starts with it. Most do not, which saves the lookup.
    starts: Vec<bool>,
}

impl PhraseTable {
    /// Adds each phrase to `keys`, as its words with spaces between.
    pub fn new<'a>(phrases: impl Iterator<Item = &'a [u32]>, keys: &mut Dictionary) -> Self {
        let mut table = PhraseTable { ids: HashMap::new(), starts: vec![false; keys.len()] };
        for words in phrases.filter(|words| words.len() > 1) {
            let text = words.iter().map(|&word| &keys[word]).collect::<Vec<_>>().join(" ");
            table.ids.insert(words.to_vec(), keys.intern(&text));
            table.starts[words[0] as usize] = true;
        }
        table
    }

    pub fn find(&self, words: &[u32]) -> Option<u32> {
        self.starts[words[0] as usize].then(|| self.ids.get(words).copied()).flatten()
    }

    /// Replaces `out` with `words`, each phrase following its last word.
    pub fn terms(&self, words: &[u32], out: &mut Vec<u32>) {
        out.clear();
        let mut copied = 0;
        if !self.ids.is_empty() {
            let add = |phrase, end| {
                out.extend_from_slice(&words[std::mem::replace(&mut copied, end)..end]);
                out.push(phrase);
            };
            for_each_phrase(words, |run| self.find(run), add);
        }
        out.extend_from_slice(&words[copied..]);
    }

    pub fn added_to(&self, texts: Ragged<u32>) -> Ragged<u32> {
        if self.ids.is_empty() {
            return texts;
        }
        let mut added = Ragged::default();
        let mut terms = Vec::new();
        for words in texts.iter() {
            self.terms(words, &mut terms);
            added.push(&terms);
        }
        added
    }
}
