//! What each gram reads: sentences and titles, queries, clicks and sessions.

use fastrand::Rng;
use session2vec_corpus::{Corpus, Terms, sentences};
use session2vec_data::{Error, Gram, Grams, Result};
use session2vec_store::BlockFile;
use strum::VariantArray;

/// Small, so that the sources interleave finely even on a small log.
const BLOCK_NUMBERS: usize = 1024;

/// The terms that one gram makes examples of.
#[derive(Clone, Copy, Debug)]
pub(super) struct Passage<'a> {
    pub gram: Gram,
    pub terms: &'a [u32],
    /// For ClickGram, the query's id and the terms of the clicked title.
    pub click: Option<(u32, &'a [u32])>,
}

/// The passages of the chosen grams, in blocks: first those of the log and titles, then those of `--text`.
pub(super) struct Passages<'a> {
    corpus: &'a Corpus,
    terms: &'a Terms,
    /// Each record is a gram, a length, and that many ids: a document, a query, both, or a session's queries.
    records: BlockFile,
    text_blocks: usize,
}

#[derive(Default)]
pub(super) struct Scratch {
    block: Vec<u32>,
    terms: Vec<u32>,
}

/// The grams that were asked for, if the input has what they need, or else all that it has.
pub(super) fn choose(asked: Option<&Grams>, corpus: &Corpus, terms: &Terms) -> Result<Grams> {
    let refusal = |gram: Gram| lack(gram, corpus, terms).map(|lack| format!("--grams {gram} needs {lack}"));
    if let Some(asked) = asked {
        let refusals: Vec<String> = asked.0.keys().copied().filter_map(refusal).collect();
        return if refusals.is_empty() { Ok(asked.clone()) } else { Err(Error::Insufficient(refusals.join("; "))) };
    }
    let usable = Gram::VARIANTS.iter().filter(|&&gram| refusal(gram).is_none());
    Some(Grams(usable.map(|&gram| (gram, 1.0)).collect())).filter(|grams| !grams.0.is_empty()).ok_or_else(|| {
        let lacks = "no --text, no title or query of two words, no clicks on titles and no session with a second query";
        Error::Insufficient(format!("query2vec learns from words that occur together, and the input has {lacks}"))
    })
}

fn lack(gram: Gram, corpus: &Corpus, terms: &Terms) -> Option<&'static str> {
    let has_pair = |terms: &[u32]| terms.len() > 1;
    let mut clicked = terms.of_doc.iter().zip(&corpus.docs.counts).filter(|&(_, &clicks)| clicks > 0);
    match gram {
        Gram::Skip => (corpus.plain_text.is_empty() && !terms.of_doc.iter().any(has_pair))
            .then_some("--text or titles of two words, and there are none; give --text or --catalog"),
        _ if corpus.sessions.is_empty() => Some("a log, and none was given"),
        Gram::Query => (!terms.of_query.iter().any(has_pair)).then_some("queries of two words, and the log has none"),
        Gram::Click if corpus.clicks() == 0 => Some("clicks, and the log has none; it needs a doc column"),
        Gram::Click => clicked
            .all(|(title, _)| title.is_empty())
            .then_some("titles or URLs, and no clicked document has one; give --catalog or a title column"),
        Gram::Session => (!corpus.has_rewrites)
            .then_some("sessions with a second query, and the log has none; it needs a user or session column"),
    }
}

impl<'a> Passages<'a> {
    pub fn collect(corpus: &'a Corpus, terms: &'a Terms, grams: &Grams, seed: u64) -> Result<Self> {
        let records = BlockFile::new()?;
        let mut block = Vec::new();
        // An aggregated row is repeated once more for each doubling of its count, so that time follows the rows.
        let mut add = |gram: Gram, ids: &[u32], count: u32| {
            for _ in 0..if grams.has(gram) { 1 + count.max(1).ilog2() } else { 0 } {
                block.extend([gram as u32, ids.len() as u32]);
                block.extend_from_slice(ids);
            }
            if block.len() >= BLOCK_NUMBERS { records.push(&mut block).map(drop) } else { Ok(()) }
        };
        // A catalogue is often sorted by kind of product, which would make each block lopsided.
        let mut docs: Vec<u32> = corpus.docs.keys.ids().collect();
        Rng::with_seed(seed).shuffle(&mut docs);
        docs.into_iter().try_for_each(|doc| add(Gram::Skip, &[doc], 1))?;
        let mut queries = Vec::new();
        corpus.sessions.try_for_each(|session| {
            queries.clear();
            for (search, clicks) in session.steps() {
                queries.push(search.query);
                add(Gram::Query, &[search.query], search.count)?;
                clicks.iter().try_for_each(|click| add(Gram::Click, &[search.query, click.doc], click.count))?;
            }
            add(Gram::Session, &queries, 1)
        })?;
        records.push(&mut block)?;
        let text_blocks = if grams.has(Gram::Skip) { corpus.plain_text.blocks.len() } else { 0 };
        Ok(Passages { corpus, terms, records, text_blocks })
    }

    pub fn blocks(&self) -> usize {
        self.records.len() + self.text_blocks
    }

    pub fn for_each(&self, block: usize, scratch: &mut Scratch, mut each: impl FnMut(Passage<'_>)) -> Result<()> {
        let Terms { of_query, of_doc, .. } = self.terms;
        if let Some(block) = block.checked_sub(self.records.len()) {
            self.corpus.plain_text.blocks.read(block, &mut scratch.block)?;
            for words in sentences(&scratch.block) {
                self.terms.of_words(words, &mut scratch.terms);
                each(Passage { gram: Gram::Skip, terms: &scratch.terms, click: None });
            }
            return Ok(());
        }
        self.records.read(block, &mut scratch.block)?;
        let mut rest = scratch.block.as_slice();
        while let Some((&[gram, length], after)) = rest.split_first_chunk() {
            let gram = Gram::VARIANTS[gram as usize];
            let ids = &after[..length as usize];
            rest = &after[ids.len()..];
            let terms = match gram {
                Gram::Skip => &of_doc[ids[0]],
                Gram::Query | Gram::Click => &of_query[ids[0]],
                Gram::Session => {
                    scratch.terms.clear();
                    ids.iter().for_each(|&query| scratch.terms.extend_from_slice(&of_query[query]));
                    scratch.terms.as_slice()
                }
            };
            each(Passage { gram, terms, click: (gram == Gram::Click).then(|| (ids[0], &of_doc[ids[1]])) });
        }
        Ok(())
    }

    /// How often each term occurs in an epoch, and how often each query is the input of a click.
    pub fn counts(&self) -> Result<(Vec<u64>, Vec<u64>)> {
        let mut terms = vec![0; self.terms.keys.len()];
        let mut queries = vec![0; self.corpus.queries.len()];
        let mut scratch = Scratch::default();
        for block in 0..self.blocks() {
            self.for_each(block, &mut scratch, |passage| {
                passage.terms.iter().for_each(|&term| terms[term as usize] += 1);
                if let Some((query, title)) = passage.click {
                    title.iter().for_each(|&term| terms[term as usize] += 1);
                    queries[query as usize] += 1;
                }
            })?;
        }
        Ok((terms, queries))
    }
}
