//! Writes what the ranker reads about documents and queries: their words, who leads to them, and their popularity.

use super::evidence::Pair;
use super::run::Run;
use crate::rank::{Link, Posting, Strength, section};
use crate::space::FileWriter;
use crate::store::{NONE, Ragged, some};
use crate::train::elements::Elements;
use crate::{Kind, Result};

/// BM25's constants, at Lucene's values.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.75;
/// Only the strongest links from a query, and to an item, are kept.
const LINKS_FROM_QUERY: usize = 100;
const LINKS_TO_ITEM: usize = 8;

/// `written` has the corpus's ids of each kind, in the model's order. Withheld queries leave no link behind.
pub(crate) fn write_index(file: &mut FileWriter<'_>, run: &Run<'_>, written: &[(Kind, Vec<u32>)]) -> Result<()> {
    let ids_of = |kind| written.iter().find(|(other, _)| *other == kind).map(|(_, ids)| ids.as_slice());
    let queries = ids_of(Kind::Query).unwrap_or_default();
    let query_places = places(queries, run.corpus.queries.len());
    if let Some(docs) = ids_of(Kind::Doc) {
        let mut clicks = vec![Strength::default(); run.corpus.docs.len()];
        run.evidence.clicks.iter().for_each(|pair| clicks[pair.to as usize] += pair.strength);
        write_words(file, run, Kind::Doc, docs)?;
        write_popularity(file, Kind::Doc, docs, &clicks)?;
        let links = renumbered(&run.evidence.clicks, &query_places, &places(docs, clicks.len()));
        write_links(file, Kind::Doc, &links, queries.len(), docs.len())?;
    }
    if ids_of(Kind::Query).is_some() {
        write_words(file, run, Kind::Query, queries)?;
        write_popularity(file, Kind::Query, queries, &run.evidence.searches)?;
        let links = renumbered(&run.evidence.rewrites, &query_places, &query_places);
        write_links(file, Kind::Query, &links, queries.len(), queries.len())?;
    }
    Ok(())
}

/// For each id below `count`, its place in `ids`.
fn places(ids: &[u32], count: usize) -> Vec<u32> {
    let mut places = vec![NONE; count];
    (0..).zip(ids).for_each(|(place, &id)| places[id as usize] = place);
    places
}

/// The pairs whose ends are both in the model, under its numbers, strongest first.
fn renumbered(pairs: &[Pair], from: &[u32], to: &[u32]) -> Vec<Pair> {
    let renumber =
        |pair: &Pair| Some(Pair { from: some(from[pair.from as usize])?, to: some(to[pair.to as usize])?, ..*pair });
    let mut pairs: Vec<Pair> = pairs.iter().filter_map(renumber).collect();
    pairs.sort_by(|a, b| b.strength.total.total_cmp(&a.strength.total));
    pairs
}

fn write_links(file: &mut FileWriter<'_>, kind: Kind, pairs: &[Pair], queries: usize, items: usize) -> Result<()> {
    let strongest = |all: Ragged<Link>, most: usize| -> Ragged<Link> {
        all.iter().map(|links| links.iter().copied().take(most)).collect()
    };
    let forward = Ragged::grouped(
        queries,
        pairs.iter().map(|pair| (pair.from, Link { item: pair.to, people: pair.people, strength: pair.strength })),
    );
    let backward = Ragged::grouped(
        items,
        pairs.iter().map(|pair| (pair.to, Link { item: pair.from, people: pair.people, strength: pair.strength })),
    );
    file.lists(&section::links(kind), strongest(forward, LINKS_FROM_QUERY).lists())?;
    file.lists(&section::sources(kind), strongest(backward, LINKS_TO_ITEM).lists())
}

/// Popularity is relative to that of the average item with any, so a mix tuned on a sample suits the whole log.
fn write_popularity(file: &mut FileWriter<'_>, kind: Kind, ids: &[u32], strengths: &[Strength]) -> Result<()> {
    let kept = || ids.iter().map(|&id| strengths[id as usize]);
    let chosen = kept().filter(|strength| strength.total > 0.0).count() as f64;
    let factor = |part: fn(Strength) -> f32| {
        (chosen / kept().map(|strength| f64::from(part(strength))).sum::<f64>().max(1e-9)) as f32
    };
    let (total, recent) = (factor(|strength| strength.total), factor(|strength| strength.recent));
    let relative = |strength: Strength| Strength { total: strength.total * total, recent: strength.recent * recent };
    file.array(&section::popularity(kind), &kept().map(relative).collect::<Vec<_>>())
}

fn write_words(file: &mut FileWriter<'_>, run: &Run<'_>, kind: Kind, ids: &[u32]) -> Result<()> {
    let (lexicon, elements) = (&run.encoder.lexicon, Elements::of(run.corpus));
    let texts: Ragged<u32> = ids.iter().map(|&id| lexicon.texts[elements.number(kind, id)].iter().copied()).collect();
    let mean_length = texts.lists().values.len() as f32 / ids.len() as f32;
    let (mut entries, mut sorted) = (Vec::new(), Vec::new());
    for (item, tokens) in (0..).zip(texts.iter()) {
        tokens.clone_into(&mut sorted);
        sorted.sort_unstable();
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * tokens.len() as f32 / mean_length);
        for same in sorted.chunk_by(u32::eq) {
            let frequency = same.len() as f32;
            entries.push((same[0], Posting { item, impact: frequency * (SATURATION + 1.0) / (frequency + damping) }));
        }
    }
    file.lists(&section::tokens(kind), texts.lists())?;
    file.lists(&section::postings(kind), Ragged::grouped(lexicon.tokens.len(), entries.into_iter()).lists())
}
