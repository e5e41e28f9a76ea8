//! Gathers a query's candidates and measures them.

use rapidfuzz::distance::osa;
use rayon::prelude::*;
use session2vec_kernels::{add_scaled, dot, normalise, softmax};
use strum::VariantArray;

use super::asked::{Asked, steer};
use super::bm25::Bm25;
use super::index::{Index, Link};
use super::mix::Mix;
use super::reader::{Reader, Reading, Token, letters};
use super::signals::{Candidates, Signal, Signals};
use super::{behaviour, words};
use crate::space::scan::Best;
use crate::space::{Finder, Memo, Strings, Vectors};
use crate::{Kind, Result, Space, Variant};

/// Vectors, words and the query's own clicks each give at least this many candidates, and popularity this many.
const POOL: usize = 50;
const POPULAR: usize = 10;
/// Unrelated texts reach about this cosine. A query that does no better with any item, and has no words or clicks to
/// go by, would get arbitrary results.
const CHANCE_COSINE: f32 = 0.5;

/// Ranks documents, or queries, for a query.
pub(crate) struct Ranker<'a> {
    reader: Reader<'a>,
    index: Index<'a>,
    finder: Finder<'a>,
    memo: &'a Memo,
    keys: Strings<'a>,
    queries: Option<Vectors<'a>>,
}

impl<'a> Ranker<'a> {
    pub fn open(space: &'a Space, kind: Kind) -> Result<Self> {
        let queries = space.holds(Kind::Query).then(|| space.vectors(Kind::Query, Variant::A)).transpose()?;
        Ok(Ranker {
            keys: space.items(kind)?.keys,
            index: Index::open(space, kind)?,
            reader: Reader::open(space)?,
            finder: space.finder(kind, Variant::A)?,
            memo: &space.memo,
            queries,
        })
    }

    /// Enough candidates for each of `asked` to choose `k` results from, in order.
    pub fn candidates(&self, asked: &[Asked], k: usize) -> Vec<Candidates> {
        let (pool, popular) = (k.saturating_add(1).max(POOL), self.popular());
        let plain: Vec<_> = asked.iter().map(Asked::vector).collect();
        let steered =
            asked.iter().zip(&plain).map(|(asked, plain)| steer(plain.as_ref()?, &asked.need, &asked.profile));
        let [near, near_need] = [&plain, &steered.collect()].map(|vectors: &Vec<_>| self.finder.nearest(vectors, pool));
        let gather = |(asked, near, near_need): (&Asked, Vec<_>, Vec<_>)| {
            let Some(reading) = &asked.reading else { return self.by_clicks_alone(asked) };
            let bm25 = Bm25::new(self.index.postings, reading, true);
            let mut items = bm25.best(pool, || self.highest_impact());
            items.extend(near.into_iter().chain(near_need).map(|(_, item): (f32, u32)| item));
            items.extend(self.links(asked).iter().take(pool).map(|link| link.item).chain(popular.iter().copied()));
            items.extend(&asked.also);
            items.sort_unstable();
            items.dedup();
            items.retain(|&item| self.index.kind != Kind::Query || Some(item) != asked.query);
            self.measure(asked, reading, items, &bm25)
        };
        (asked, near, near_need).into_par_iter().map(gather).collect()
    }

    /// The best `k` items by plain BM25, for each of `asked`.
    pub fn by_words(&self, asked: &[Asked], k: usize) -> Vec<Vec<u32>> {
        let best = |reading| Bm25::new(self.index.postings, reading, false).best(k, || self.highest_impact());
        asked.par_iter().map(|asked| asked.reading.as_ref().map(best).unwrap_or_default()).collect()
    }

    /// Where this very query led, most often first.
    pub fn links(&self, asked: &Asked) -> &'a [Link] {
        behaviour::links(self.index, asked)
    }

    /// Makes the passes over every item now, which the first query would otherwise wait for.
    pub fn prepare(&self) {
        self.popular();
        self.highest_impact();
    }

    fn popular(&self) -> &'a [u32] {
        self.memo.popular[self.index.kind].get_or_init(|| self.most_popular(POPULAR))
    }

    fn highest_impact(&self) -> f32 {
        let impacts = self.index.postings.values.iter().map(|posting| posting.impact);
        *self.memo.highest_impact[self.index.kind].get_or_init(|| impacts.fold(0.0, f32::max))
    }

    /// The `k` items that were chosen most of late.
    pub fn most_popular(&self, k: usize) -> Vec<u32> {
        let chosen = self.index.popularity.iter().map(|popularity| popularity.recent).zip(0..);
        Best::of(k, chosen.filter(|&(popularity, _)| popularity > 0.0)).into_iter().map(|(_, item)| item).collect()
    }

    /// The candidates of a query that has no words to go by, such as an emoji.
    fn by_clicks_alone(&self, asked: &Asked) -> Candidates {
        let mut items: Vec<u32> = self.links(asked).iter().map(|link| link.item).collect();
        items.sort_unstable();
        let mut signals = vec![Signals::default(); items.len()];
        behaviour::measure(self.index, self.queries, asked, &items, &mut signals);
        Candidates { items, signals }
    }

    fn measure(&self, asked: &Asked, reading: &Reading, items: Vec<u32>, bm25: &Bm25<'_>) -> Candidates {
        let (titles, dim) = (&asked.new_titles, reading.vector.len());
        let mut signals = vec![Signals::default(); items.len() + titles.len()];
        let texts = items.iter().map(|&item| self.index.tokens.get(item));
        let texts: Vec<&[u32]> = texts.chain(titles.iter().map(|title| &title.tokens[..])).collect();
        words::measure(self.reader, reading, &texts, &mut signals);
        behaviour::measure(self.index, self.queries, asked, &items, &mut signals);
        if self.index.kind == Kind::Query {
            self.measure_queries(asked, reading, &items, &mut signals);
        }

        let mut vectors = vec![0.0; items.len() * dim];
        self.index.vectors.fetch(&items);
        items.iter().zip(vectors.chunks_mut(dim)).for_each(|(&item, vector)| self.index.vectors.read(item, vector));
        titles.iter().for_each(|title| vectors.extend(&title.vector));
        let asked_rarity: f32 = reading.tokens.iter().map(|token| token.rarity).sum();
        for (place, (vector, signals)) in vectors.chunks(dim).zip(&mut signals).enumerate() {
            let nearness = |other: &Option<Vec<f32>>| other.as_ref().map_or(0.0, |other| dot(vector, other));
            let item = items.get(place);
            signals[Signal::Cosine] = dot(vector, &reading.vector);
            signals[Signal::Need] = nearness(&asked.need);
            signals[Signal::Profile] = nearness(&asked.profile);
            signals[Signal::Repeat] = f32::from(item.is_some_and(|item| asked.seen.contains(item)));
            signals[Signal::Bm25] =
                item.map_or_else(|| bm25_of_new(reading, texts[place]), |&item| bm25.score(item)) / asked_rarity;
        }

        let best = |signal: Signal| signals.iter().map(|signals| signals[signal]).fold(0.0, f32::max);
        let [best_cosine, best_bm25, best_own] = [Signal::Cosine, Signal::Bm25, Signal::OwnShare].map(best);
        if best_bm25 == 0.0 && best_own == 0.0 && best_cosine < CHANCE_COSINE {
            return Candidates::default();
        }
        let centre = centre(&vectors, &signals, dim);
        // The more often a query has been clicked on, the less its results need to be guessed.
        let guess = 1.0 - 0.9 * behaviour::sureness(self.links(asked));
        for (vector, signals) in vectors.chunks(dim).zip(&mut signals) {
            signals[Signal::Feedback] = dot(vector, &centre);
            signals[Signal::CosineIfKnown] = signals[Signal::Cosine] * best_cosine;
            signals[Signal::CosineGap] = (8.0 * (signals[Signal::Cosine] - best_cosine)).exp();
            signals[Signal::Bm25Gap] = (signals[Signal::Bm25] / best_bm25.max(f32::EPSILON)).powi(3);
            let plausibility =
                (guess * signals[Signal::CosineGap].sqrt()).max(2.0 * signals[Signal::OwnLogShare]).min(1.0);
            signals[Signal::NeedIfPlausible] = signals[Signal::Need] * plausibility;
            Signal::VARIANTS.iter().filter(|signal| signal.is_guess()).for_each(|&signal| signals[signal] *= guess);
        }
        Candidates { items, signals }
    }

    /// The signals that only queries have.
    fn measure_queries(&self, asked: &Asked, reading: &Reading, items: &[u32], signals: &mut [Signals]) {
        let comparer = osa::BatchComparator::new(reading.letters.iter().copied());
        let keys: Vec<&str> = items.iter().map(|&item| self.keys.get(item)).collect();
        let links: Vec<&[Link]> = items.iter().map(|&item| self.index.links.get(item)).collect();
        for ((key, links), signals) in keys.into_iter().zip(links).zip(signals) {
            signals[Signal::Likeness] = comparer.normalized_similarity(letters(key)).powi(3) as f32;
            signals[Signal::Reverse] = f32::from(links.iter().any(|link| Some(link.item) == asked.query));
        }
    }
}

/// BM25 for a title that has no postings, as if it were of the usual length.
fn bm25_of_new(reading: &Reading, tokens: &[u32]) -> f32 {
    let part = |token: &Token| Some(token.rarity * token.matches.iter().find(|(id, _)| tokens.contains(id))?.1);
    reading.tokens.iter().filter_map(part).sum()
}

/// The mean direction of the candidates, each by the chance that the usual mix gives it.
fn centre(vectors: &[f32], signals: &[Signals], dim: usize) -> Vec<f32> {
    let (usual, mut centre) = (Mix::default(), vec![0.0; dim]);
    let mut chances: Vec<f32> = signals.iter().map(|signals| usual.score(signals)).collect();
    softmax(&mut chances);
    vectors.chunks(dim).zip(chances).for_each(|(vector, chance)| add_scaled(&mut centre, vector, chance));
    normalise(&mut centre);
    centre
}
