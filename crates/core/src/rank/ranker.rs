//! Gathers a query's candidates and measures them.

use rapidfuzz::distance::osa;
use rayon::prelude::*;
use session2vec_kernels::{add_scaled, dot, normalise, softmax};
use strum::VariantArray;

use super::asked::{Asked, steer};
use super::bm25::Bm25;
use super::index::{Index, Link, Strength};
use super::mix::Mix;
use super::reader::{Reader, Reading, letters};
use super::signals::{Candidates, Signal, Signals};
use super::words;
use crate::space::scan::{Best, cosine, nearest};
use crate::space::{Strings, Vectors};
use crate::{Kind, Result, Space, Variant};

/// Vectors, words and the query's own clicks each give at least this many candidates, and popularity this many.
const POOL: usize = 50;
const POPULAR: usize = 10;
/// Unrelated texts reach about this cosine. A query that does no better with any item, and has no words or clicks to
/// go by, would get arbitrary results.
const CHANCE_COSINE: f32 = 0.4;
/// Queries that one thread takes at a time, since each thread needs room for a score of every item.
const QUERIES_A_TASK: usize = 16;

/// Ranks documents, or queries, for a query.
pub(crate) struct Ranker<'a> {
    reader: Reader<'a>,
    index: Index<'a>,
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
            queries,
        })
    }

    /// Enough candidates for each of `asked` to choose `k` results from, in order.
    pub fn candidates(&self, asked: &[Asked], k: usize) -> Vec<Candidates> {
        let (pool, popular) = (k.saturating_add(1).max(POOL), self.most_popular(POPULAR));
        let plain: Vec<_> = asked.iter().map(Asked::vector).collect();
        let steered =
            asked.iter().zip(&plain).map(|(asked, plain)| steer(plain.as_ref()?, &asked.need, &asked.profile));
        let [near, near_need] = [&plain, &steered.collect()].map(|vectors| nearest(self.index.vectors, vectors, pool));
        let gather = |bm25: &mut Bm25, (asked, near, near_need): (&Asked, Vec<_>, Vec<_>)| {
            let Some(reading) = &asked.reading else { return self.by_clicks_alone(asked) };
            let mut items = bm25.run(self.index, reading, true, pool);
            items.extend(near.into_iter().chain(near_need).map(|(_, item): (f32, u32)| item));
            items.extend(self.links(asked).iter().take(pool).map(|link| link.item).chain(popular.iter().copied()));
            items.extend(&asked.also);
            items.sort_unstable();
            items.dedup();
            items.retain(|&item| self.index.kind != Kind::Query || Some(item) != asked.query);
            self.measure(asked, reading, items, bm25)
        };
        (asked, near, near_need)
            .into_par_iter()
            .with_min_len(QUERIES_A_TASK)
            .map_init(|| Bm25::new(self.index), gather)
            .collect()
    }

    /// The best `k` items by plain BM25, for each of `asked`.
    pub fn by_words(&self, asked: &[Asked], k: usize) -> Vec<Vec<u32>> {
        let best = |bm25: &mut Bm25, asked: &Asked| {
            asked.reading.as_ref().map(|reading| bm25.run(self.index, reading, false, k)).unwrap_or_default()
        };
        asked.par_iter().with_min_len(QUERIES_A_TASK).map_init(|| Bm25::new(self.index), best).collect()
    }

    /// Where this very query led, most often first.
    pub fn links(&self, asked: &Asked) -> &'a [Link] {
        asked.query.map_or(&[], |query| self.index.links.get(query))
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
        let (mut signals, evidence) = (vec![Signals::default(); items.len()], self.evidence(asked));
        items
            .iter()
            .zip(&mut signals)
            .for_each(|(&item, signals)| self.measure_behaviour(asked, item, evidence, signals));
        Candidates { items, signals }
    }

    /// All that this very query led to.
    fn evidence(&self, asked: &Asked) -> Strength {
        let mut evidence = Strength::default();
        self.links(asked).iter().for_each(|link| evidence += link.strength);
        evidence
    }

    fn measure(&self, asked: &Asked, reading: &Reading, items: Vec<u32>, bm25: &Bm25) -> Candidates {
        let mut signals = vec![Signals::default(); items.len()];
        words::measure(self.reader, self.index, reading, &items, &mut signals);
        let vectors: Vec<Vec<f32>> = items.iter().map(|&item| self.index.vectors.get(item)).collect();
        let asked_rarity: f32 = reading.tokens.iter().map(|token| token.rarity).sum();
        let evidence = self.evidence(asked);
        for ((&item, vector), signals) in items.iter().zip(&vectors).zip(&mut signals) {
            let nearness = |other: &Option<Vec<f32>>| other.as_ref().map_or(0.0, |other| dot(vector, other));
            signals[Signal::Cosine] = dot(vector, &reading.vector);
            signals[Signal::Need] = nearness(&asked.need);
            signals[Signal::Profile] = nearness(&asked.profile);
            signals[Signal::Repeat] = f32::from(asked.seen.contains(&item));
            signals[Signal::Bm25] = bm25.score(item) / asked_rarity;
            self.measure_behaviour(asked, item, evidence, signals);
            if self.index.kind == Kind::Query {
                let likeness =
                    osa::normalized_similarity(reading.letters.iter().copied(), letters(self.keys.get(item)));
                signals[Signal::Likeness] = likeness.powi(3) as f32;
                signals[Signal::Reverse] =
                    f32::from(self.index.links.get(item).iter().any(|link| Some(link.item) == asked.query));
            }
        }

        let best = |signal: Signal| signals.iter().map(|signals| signals[signal]).fold(0.0, f32::max);
        let [best_cosine, best_bm25, best_own] = [Signal::Cosine, Signal::Bm25, Signal::OwnShare].map(best);
        if best_bm25 == 0.0 && best_own == 0.0 && best_cosine < CHANCE_COSINE {
            return Candidates::default();
        }
        let centre = centre(&vectors, &signals, reading.vector.len());
        for (vector, signals) in vectors.iter().zip(&mut signals) {
            signals[Signal::Feedback] = dot(vector, &centre);
            signals[Signal::CosineIfKnown] = signals[Signal::Cosine] * best_cosine;
            signals[Signal::CosineGap] = (8.0 * (signals[Signal::Cosine] - best_cosine)).exp();
            signals[Signal::Bm25Gap] = (signals[Signal::Bm25] / best_bm25.max(f32::EPSILON)).powi(3);
            // The more often a query has been clicked on, the less its results need to be guessed.
            let guess = 1.0 - 0.9 * sureness(evidence);
            let plausibility =
                (guess * signals[Signal::CosineGap].sqrt()).max(2.0 * signals[Signal::OwnLogShare]).min(1.0);
            signals[Signal::NeedIfPlausible] = signals[Signal::Need] * plausibility;
            Signal::VARIANTS.iter().filter(|signal| signal.is_guess()).for_each(|&signal| signals[signal] *= guess);
        }
        Candidates { items, signals }
    }

    /// The signals that come from what people chose.
    fn measure_behaviour(&self, asked: &Asked, item: u32, evidence: Strength, signals: &mut Signals) {
        let own = self.links(asked).iter().find(|link| link.item == item).map(|link| link.strength).unwrap_or_default();
        let (share, sure) = (own.total / (evidence.total + 1.0), sureness(evidence));
        // Where little is recent, the share over all time stands in.
        let recent_share = (own.recent + 2.0 * share) / (evidence.recent + 2.0);
        let log_share = |share: f32| (100.0 * share).ln_1p() / 4.0;
        signals[Signal::OwnShare] = share.sqrt();
        signals[Signal::OwnLogShare] = log_share(share);
        signals[Signal::OwnRecentIfSure] = sure * log_share(recent_share);

        let sources = self.index.sources.get(item);
        let cosines =
            sources.iter().filter_map(|source| cosine(self.queries?, &asked.reading.as_ref()?.vector, source.item));
        signals[Signal::SourceCosine] = cosines.fold(0.0, f32::max);
        signals[Signal::HasSource] = f32::from(!sources.is_empty());

        let popularity = self.index.popularity[item as usize];
        let [total, recent] = [popularity.total, popularity.recent].map(|relative| (10.0 * relative).ln_1p() / 2.0);
        signals[Signal::Popularity] = total;
        signals[Signal::RecentPopularity] = recent;
        signals[Signal::IsChosen] = f32::from(total > 0.0);
        signals[Signal::PopularityIfMatch] = recent * signals[Signal::Coverage];
        signals[Signal::PopularityIfSure] = recent * sure;
    }
}

/// How far a query's own clicks can be trusted, from 0 to 1.
fn sureness(evidence: Strength) -> f32 {
    const HALF_SURE: f32 = 10.0;
    evidence.total / (evidence.total + HALF_SURE)
}

/// The mean direction of the candidates, each by the chance that the usual mix gives it.
fn centre(vectors: &[Vec<f32>], signals: &[Signals], dim: usize) -> Vec<f32> {
    let (usual, mut centre) = (Mix::default(), vec![0.0; dim]);
    let mut chances: Vec<f32> = signals.iter().map(|signals| usual.score(signals)).collect();
    softmax(&mut chances);
    vectors.iter().zip(chances).for_each(|(vector, chance)| add_scaled(&mut centre, vector, chance));
    normalise(&mut centre);
    centre
}
