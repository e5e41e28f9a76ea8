//! The session graphs of s2v, built once and streamed from disk in each epoch.

use std::ops::Range;

use rayon::prelude::*;
use session2vec_corpus::{Corpus, Terms};
use session2vec_data::{Kind, Result};
use session2vec_store::{BlockFile, NONE, some};
use session2vec_train::Elements;

use super::graph::SessionGraph;
use crate::word2vec::vocabulary::Vocabulary;

/// A block ends once this many numbers are gone through in it.
const BLOCK_NUMBERS: usize = 16384;
/// No block has more sessions, since each takes five numbers or more.
pub(crate) const BLOCK_SESSIONS: usize = BLOCK_NUMBERS / 5 + 1;
/// An aggregated row is trained on once for each search that it stands for, up to this many times an epoch.
const MOST_REPEATS: u32 = 1000;

/// An element of a session, to be predicted from its context and the session's vector.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Instance<'a> {
    /// It may be shared with other rare elements, or be `None`. Its terms take part all the same.
    pub row: Option<u32>,
    /// Places among the session's instances.
    pub context: &'a [u32],
    /// Rows of terms.
    pub terms: &'a [u32],
}

/// The instances of some sessions.
pub(crate) struct Block<'a> {
    pub instances: Vec<Instance<'a>>,
    /// For each session, its instances and how often it is trained on.
    pub sessions: Vec<(Range<usize>, u32)>,
    /// How many sessions the blocks before it have.
    pub first_session: usize,
}

pub(crate) struct Instances {
    /// A session is its instances' count and its repeats. An instance is its row, two lengths, its context and its terms.
    file: BlockFile,
    /// Each block's number in the file, and its sessions.
    blocks: Vec<(usize, Range<usize>)>,
    /// How many instances have a context.
    pub linked: u64,
}

impl Instances {
    pub fn build(corpus: &Corpus, vocabulary: &Vocabulary, terms: Option<(&Terms, &Vocabulary)>) -> Result<Self> {
        let file = BlockFile::new()?;
        let elements = Elements::of(corpus);
        let rows = vocabulary.len() as u32;
        // In the graph an element is its row. One that has terms and no row of its own comes after the rows.
        let node = |kind, id| {
            let element = elements.number(kind, id);
            vocabulary.own_row(element).or((terms.is_some() && kind != Kind::Site).then_some(rows + element))
        };
        // One lookup a click, where three would each miss the cache.
        let clicked: Vec<_> = (corpus.docs.keys.ids().into_par_iter())
            .map(|doc| (node(Kind::Doc, doc), corpus.site(doc).and_then(|site| node(Kind::Site, site))))
            .collect();
        let add_terms = |node: u32, block: &mut Vec<u32>| {
            let Some((terms, term_rows)) = terms else { return };
            let own = match elements.item(node.checked_sub(rows).unwrap_or_else(|| vocabulary.items()[node as usize])) {
                (Kind::Query, query) => &terms.of_query[query],
                (Kind::Doc, doc) => &terms.of_doc[doc],
                _ => &[],
            };
            block.extend(own.iter().filter_map(|&term| term_rows.row(term)));
        };
        let stretches = corpus.sessions.map_stretches(|stretch| {
            let mut graph = SessionGraph::default();
            let mut block = Vec::new();
            let mut blocks = Vec::new();
            let mut sessions = 0;
            let mut work = 0;
            let mut linked = 0;
            stretch.try_for_each(|session| {
                graph.clear();
                for (search, clicks) in session.steps() {
                    let clicks = clicks.iter().map(|click| clicked[click.doc as usize]);
                    graph.add_search(node(Kind::Query, search.query), clicks);
                }
                let repeats = session.searches.iter().map(|search| search.count).min().unwrap_or(1).min(MOST_REPEATS);
                let start = block.len();
                block.extend([0, repeats]);
                graph.for_each_context(|node, context| {
                    let head = block.len();
                    let row = node.checked_sub(rows).map_or(Some(node), |element| vocabulary.row(element));
                    block.extend([row.unwrap_or(NONE), context.len() as u32, 0]);
                    block.extend_from_slice(context);
                    add_terms(node, &mut block);
                    block[head + 2] = (block.len() - head - 3 - context.len()) as u32;
                    block[start] += 1;
                    linked += u64::from(!context.is_empty());
                });
                if block[start] == 0 {
                    block.truncate(start);
                    return Ok(());
                }
                sessions += 1;
                work += (block.len() - start) * repeats.max(1) as usize;
                if work >= BLOCK_NUMBERS {
                    blocks.extend(file.push(&mut block)?.map(|number| (number, sessions)));
                    sessions = 0;
                    work = 0;
                }
                Ok(())
            })?;
            blocks.extend(file.push(&mut block)?.map(|number| (number, sessions)));
            Ok((blocks, linked))
        })?;
        let linked = stretches.iter().map(|(_, linked)| linked).sum();
        let blocks = stretches
            .into_iter()
            .flat_map(|(blocks, _)| blocks)
            .scan(0, |next, (number, sessions)| Some((number, std::mem::replace(next, *next + sessions)..*next)));
        Ok(Instances { file, blocks: blocks.collect(), linked })
    }

    pub fn blocks(&self) -> usize {
        self.blocks.len()
    }

    /// How many sessions have instances.
    pub fn sessions(&self) -> usize {
        self.blocks.last().map_or(0, |(_, sessions)| sessions.end)
    }

    /// Reads a block into `buffer`.
    pub fn read<'a>(&self, block: usize, buffer: &'a mut Vec<u32>) -> Result<Block<'a>> {
        let (number, sessions) = &self.blocks[block];
        self.file.read(*number, buffer)?;
        let mut block = Block { instances: Vec::new(), sessions: Vec::new(), first_session: sessions.start };
        let mut rest = buffer.as_slice();
        let mut take = |count: u32| rest.split_off(..count as usize).unwrap_or_default();
        while let &[instances, repeats] = take(2) {
            let first = block.instances.len();
            for _ in 0..instances {
                if let &[row, context, terms] = take(3) {
                    block.instances.push(Instance { row: some(row), context: take(context), terms: take(terms) });
                }
            }
            block.sessions.push((first..block.instances.len(), repeats));
        }
        Ok(block)
    }
}
