//! Gathers a query's candidates.

use rayon::prelude::*;
use session2vec_data::{Kind, Result};
use session2vec_format::{Link, Parameters};
use session2vec_store::TopK;

use super::bm25::Bm25;
use super::click_features;
use super::features::{Candidates, Feature};
use super::index::Index;
use super::measure::{Measurer, WordScores};
use super::parser::{ParsedQuery, Token};
use super::query::Query;
use crate::Space;
use crate::space::scan::rescored;
use crate::space::{Allowed, Cache, NeighbourIndex, NeighbourSearch};

/// A near spelling that is worth more than this makes a token known.
const KNOWN: f32 = 0.6;
/// k₁ + 1, which no impact reaches.
const HIGHEST_FIELD_IMPACT: f32 = 2.2;
/// A word's synonym is looked for in this many documents, among the first tokens of each.
const SYNONYM_DOCS: usize = 4;
const SYNONYM_TOKENS: usize = 24;

/// Finds the documents, or the queries, that are worth ranking for a query.
#[derive(Clone, Copy)]
pub struct Retriever<'a> {
    index: Index<'a>,
    neighbours: NeighbourSearch<'a>,
    cache: &'a Cache,
    parameters: &'a Parameters,
    measurer: Measurer<'a>,
}

impl<'a> Retriever<'a> {
    /// A retriever of `kind` from the default model in `space`.
    pub fn open(space: &'a Space, kind: Kind) -> Result<Self> {
        let index = Index::open(space, kind)?;
        let of_neighbours = space.index(kind)?.map(|index| index.searched(index.tuning.candidates));
        Ok(Retriever {
            index,
            neighbours: NeighbourSearch { vectors: index.vectors, index: of_neighbours },
            cache: &space.cache,
            parameters: space.parameters(),
            measurer: Measurer::open(space, index)?,
        })
    }

    /// The same retriever, which finds neighbours through `index` or else by a scan.
    pub(crate) fn through(self, index: Option<NeighbourIndex<'a>>) -> Self {
        Retriever { neighbours: NeighbourSearch { index, ..self.neighbours }, ..self }
    }

    /// For each of `queries`, the candidates for its first results.
    pub fn candidates(&self, queries: &[Query]) -> Vec<Candidates> {
        self.candidates_among(queries, self.parameters.candidates, None)
    }

    /// For each of `queries`, at least `pool` of the `allowed` items, which are the best from each source.
    /// None for a query that nothing matches.
    pub(crate) fn candidates_among(
        &self,
        queries: &[Query],
        pool: usize,
        allowed: Option<&Allowed>,
    ) -> Vec<Candidates> {
        let is_allowed = Allowed::test(allowed);
        let share = if self.index.kind == Kind::Doc { self.parameters.source_share } else { 1.0 };
        let each = (pool as f32 * share).ceil() as usize;
        let popular = self.popular();
        let plain: Vec<_> = queries.iter().map(Query::vector).collect();
        let steered = queries.iter().zip(&plain).map(|(query, plain)| query.context.steer(plain.as_ref()?));
        let wanted = each.max(self.neighbours.wanted_by_words());
        let by_words: Vec<_> = queries.par_iter().map(|query| self.by_words(query, wanted, is_allowed)).collect();
        let with_synonyms = |(query, own): (&Query, &Vec<u32>)| {
            self.with_synonyms(query, own, self.neighbours.wanted_by_words(), is_allowed)
        };
        let seeds: Vec<_> = (queries, &by_words).into_par_iter().map(with_synonyms).collect();
        let near = self.neighbours.nearest(&plain, &seeds, pool, allowed);
        let near_steered = self.neighbours.nearest(&steered.collect::<Vec<_>>(), &seeds, pool, allowed);
        let gather = |(query, mut items, near, near_steered): (&Query, Vec<u32>, Vec<_>, Vec<_>)| {
            let linked = self.links(query).iter().map(|link| link.item).filter(|&item| is_allowed(item));
            let Some(parsed) = &query.parsed else { return self.measurer.by_clicks_alone(query, linked.collect()) };
            let field_bm25 = self.index.fields.map(|fields| Bm25::new(fields.postings, parsed));
            items.truncate(each);
            items.extend(field_bm25.iter().flat_map(|bm25| bm25.best(each, is_allowed, || HIGHEST_FIELD_IMPACT)));
            let expanded = self.index.expansions.map(|postings| Bm25::new(postings, parsed));
            items.extend(expanded.iter().flat_map(|expanded| expanded.best(pool / 5, is_allowed, || 1.0)));
            items.extend(near.iter().take(each).chain(near_steered.iter().take(each)).map(|&(_, item)| item));
            items.extend(linked.take(pool));
            items.extend(popular.iter().filter(|&&item| is_allowed(item)).chain(&query.also));
            items.sort_unstable();
            items.dedup();
            // Vectors always have more to give, so they make up the number.
            let further = near.iter().map(|&(_, item)| item).filter(|item| items.binary_search(item).is_err());
            items.extend(Vec::from_iter(further.take(pool.saturating_sub(items.len()))));
            items.sort_unstable();
            items.retain(|&item| self.index.kind != Kind::Query || Some(item) != query.id);
            let candidates = self.measurer.measure(query, parsed, items, &WordScores { field_bm25, expanded });
            // What a filter leaves may match poorly, and is still the best that there is.
            let is_matched_unfiltered = || !self.candidates(std::slice::from_ref(query))[0].items.is_empty();
            if self.is_matched(parsed, &candidates) || allowed.is_some() && is_matched_unfiltered() {
                candidates
            } else {
                Candidates::default()
            }
        };
        (queries, by_words, near, near_steered).into_par_iter().map(gather).collect()
    }

    /// The `k` of the allowed items that best match the words of `query`.
    pub(crate) fn by_words(&self, query: &Query, k: usize, is_allowed: impl Fn(u32) -> bool) -> Vec<u32> {
        let best = |parsed| Bm25::new(self.index.postings, parsed).best(k, &is_allowed, || self.highest_impact());
        query.parsed.as_ref().map(best).unwrap_or_default()
    }

    /// `found`, and then the same for the words that documents have in place of those of `query` that they all lack:
    /// "boots" for "wellies". Each has the highest sum of cosines in the documents that the query's word most led to.
    pub fn with_synonyms(&self, query: &Query, found: &[u32], k: usize, is_allowed: impl Fn(u32) -> bool) -> Vec<u32> {
        let Some((parsed, expansions)) = query.parsed.as_ref().zip(self.index.expansions).filter(|_| k > 0) else {
            return found.to_vec();
        };
        let token_vectors = self.measurer.parser.token_vectors.into();
        let synonym = |token: &Token| {
            let &(id, _) = token.matches.first().filter(|&&(id, _)| self.index.postings.get(id).is_empty())?;
            let docs = TopK::of(SYNONYM_DOCS, expansions.get(id).iter().map(|posting| (posting.impact, posting.item)));
            let tokens = docs.iter().flat_map(|&(_, doc)| self.index.tokens.get(doc).iter().take(SYNONYM_TOKENS));
            let near = rescored(token_vectors, &token.vector, &Vec::from_iter(tokens.copied()), usize::MAX);
            let summed = near.chunk_by(|a, b| a.1 == b.1).map(|same| (same[0].0 * same.len() as f32, same[0].1));
            Some((TopK::of(1, summed).first()?.1, token.idf))
        };
        let synonyms = Bm25::of_tokens(self.index.postings, parsed.tokens.iter().filter_map(synonym));
        [found, &synonyms.best(k, is_allowed, || self.highest_impact())].concat()
    }

    /// Whether anything speaks for any candidate but its popularity.
    fn is_matched(&self, parsed: &ParsedQuery, Candidates { features, evidence, .. }: &Candidates) -> bool {
        let parameters = self.parameters;
        if features.iter().any(|features| features[Feature::OwnShare] > 0.0) {
            return true;
        } else if self.index.kind == Kind::Query {
            return evidence.tokens > 0.0 || evidence.cosine >= parameters.chance_query_cosine;
        }
        // A vector that is made of n-grams alone is near some document by chance, above all in a small catalogue.
        let known = parsed.tokens.iter().filter(|token| token.matches.iter().any(|&(_, worth)| worth > KNOWN));
        let known = known.count() as f32 / parsed.tokens.len() as f32;
        let has_a_token = evidence.tokens > 0.0 || features.iter().any(|features| features[Feature::Expansion] > 0.0);
        evidence.tokens > parameters.least_token_share
            || has_a_token && known >= parameters.least_token_share
            || evidence.cosine >= parameters.chance_cosine && known >= parameters.least_known_share
    }

    /// Where this very query led, most often first.
    pub fn links(&self, query: &Query) -> &'a [Link] {
        click_features::links(self.index, query)
    }

    /// Whether each of the query's tokens is in some item, as it was typed.
    pub(crate) fn has_every_token(&self, query: &Query) -> bool {
        let is_held = |&(id, worth): &(u32, f32)| worth == 1.0 && !self.index.postings.get(id).is_empty();
        query.parsed.as_ref().is_some_and(|parsed| parsed.tokens.iter().all(|token| token.matches.iter().any(is_held)))
    }

    /// Makes the passes over every item now, which the first query would otherwise wait for.
    pub fn prepare(&self) {
        self.popular();
        self.highest_impact();
    }

    fn popular(&self) -> &'a [u32] {
        self.cache.popular[self.index.kind].get_or_init(|| self.most_popular(self.parameters.popular_candidates))
    }

    fn highest_impact(&self) -> f32 {
        let impacts = self.index.postings.values.iter().map(|posting| posting.impact);
        *self.cache.highest_impact[self.index.kind].get_or_init(|| impacts.fold(0.0, f32::max))
    }

    /// The `k` items that were chosen most of late.
    pub fn most_popular(&self, k: usize) -> Vec<u32> {
        let chosen = self.index.popularity.iter().map(|popularity| popularity.recent).zip(0..);
        TopK::of(k, chosen.filter(|&(popularity, _)| popularity > 0.0)).into_iter().map(|(_, item)| item).collect()
    }
}
