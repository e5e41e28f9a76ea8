//! The training instances of s2v, built once from the session graphs and streamed from disk in each epoch.

use super::elements::Elements;
use super::graph::SessionGraph;
use super::vocabulary::Vocabulary;
use crate::corpus::Corpus;
use crate::store::BlockFile;
use crate::{Kind, Result};

const BLOCK_NUMBERS: usize = 8192;
/// An aggregated row is trained on once for each search that it stands for, up to this many times an epoch.
const MOST_REPEATS: u32 = 1000;

/// An element to predict from its context and its session's vector. Elements are rows of their vocabulary.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Instance<'a> {
    pub session: u32,
    pub element: u32,
    pub context: &'a [u32],
}

pub(crate) struct Instances {
    pub blocks: BlockFile,
    /// How many instances have a context.
    pub linked: u64,
}

impl Instances {
    pub fn build(corpus: &Corpus, vocabulary: &Vocabulary) -> Result<Self> {
        let mut instances = Instances { blocks: BlockFile::new()?, linked: 0 };
        let elements = Elements::of(corpus);
        let row = |kind, id| vocabulary.row(elements.number(kind, id));
        // One lookup a click, where three would each miss the cache.
        let clicked: Vec<_> = (corpus.docs.keys.ids())
            .map(|doc| (row(Kind::Doc, doc), corpus.site(doc).and_then(|site| row(Kind::Site, site))))
            .collect();
        let (mut graph, mut block, mut number) = (SessionGraph::default(), Vec::new(), 0);
        corpus.sessions.try_for_each(|session| {
            graph.clear();
            for (search, clicks) in session.steps() {
                graph
                    .add_search(row(Kind::Query, search.query), clicks.iter().map(|click| clicked[click.doc as usize]));
            }
            let repeats = session.searches.iter().map(|search| search.count).min().unwrap_or(1);
            for _ in 0..repeats.min(MOST_REPEATS) {
                graph.for_each_context(|element, context| {
                    block.extend([context.len() as u32, number, element]);
                    block.extend_from_slice(context);
                    instances.linked += u64::from(!context.is_empty());
                });
            }
            number += 1;
            if block.len() >= BLOCK_NUMBERS { instances.blocks.push(&mut block) } else { Ok(()) }
        })?;
        instances.blocks.push(&mut block)?;
        Ok(instances)
    }
}

/// The instances in a block.
pub(crate) fn decode(mut block: &[u32]) -> impl Iterator<Item = Instance<'_>> {
    std::iter::from_fn(move || {
        let (&[neighbours, session, element], rest) = block.split_first_chunk()?;
        let (context, rest) = rest.split_at(neighbours as usize);
        block = rest;
        Some(Instance { session, element, context })
    })
}
