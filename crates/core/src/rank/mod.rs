//! The default model's ranking: candidates from vectors, words and clicks, scored by a mix that training chose.

mod index;
mod mix;
mod reader;
mod signals;
mod spelling;
mod words;

use hashbrown::HashMap;
use rayon::prelude::*;
use session2vec_kernels::{add_scaled, dot, normalise};

use index::Index;
pub(crate) use index::{Link, Posting, Strength, section};
pub(crate) use mix::{Mix, Mixes};
use reader::letters;
pub(crate) use reader::{Reader, Reading};
pub(crate) use signals::{Candidates, Signal, Signals};
pub use signals::{Part, Parts};
pub(crate) use spelling::signature;
use words::Bm25;

use crate::knob::knob;
use crate::space::Vectors;
use crate::space::scan::{Best, cosine, nearest};
use crate::{Kind, Result, Space, Variant};

/// Each source of candidates gives at least this many.
const POOL: usize = 40;
/// The nearest queries, whose clicks are borrowed.
const NEIGHBOURS: usize = 16;

/// A query, and what is known of the person asking.
#[derive(Clone, Debug, Default)]
pub(crate) struct Asked {
    pub reading: Option<Reading>,
    /// Its number, if the model holds this very query.
    pub query: Option<u32>,
    /// The unit vectors of the session so far, and of the user.
    pub need: Option<Vec<f32>>,
    pub profile: Option<Vec<f32>>,
    /// Those of the items being ranked that the session has had already.
    pub seen: Vec<u32>,
}

/// Ranks documents, or queries, for a query.
pub(crate) struct Ranker<'a> {
    reader: Reader<'a>,
    index: Index<'a>,
    keys: crate::space::Strings<'a>,
    queries: Option<Vectors<'a>>,
}

impl<'a> Ranker<'a> {
    pub fn open(space: &'a Space, kind: Kind) -> Result<Self> {
        let has_queries = space.info().items.contains_key(&Kind::Query);
        let queries = has_queries.then(|| space.vectors(Kind::Query, Variant::A)).transpose()?;
        Ok(Ranker {
            keys: space.items(kind)?.keys,
            index: Index::open(space, kind)?,
            reader: Reader::open(space)?,
            queries,
        })
    }

    /// Enough candidates for each of `asked` to choose `k` results from.
    pub fn candidates(&self, asked: &[Asked], k: usize) -> Vec<Candidates> {
        let pool = k.max(knob("POOL", POOL as f32) as usize);
        let vectors: Vec<_> = asked.iter().map(|asked| Some(asked.reading.as_ref()?.vector.clone())).collect();
        let steered: Vec<_> =
            asked.iter().map(|asked| steer(&asked.reading.as_ref()?.vector, &asked.need, &asked.profile)).collect();
        let [near, near_need] = [&vectors, &steered].map(|vectors| nearest(self.index.vectors, vectors, pool + 1));
        let neighbours = match self.queries {
            Some(_) if self.index.kind == Kind::Query => near.clone(),
            Some(queries) => nearest(queries, &vectors, NEIGHBOURS),
            None => vec![Vec::new(); asked.len()],
        };
        let popular = self.most_popular(knob("POPULAR", 10.0) as usize);
        let found = (asked, near, near_need, neighbours).into_par_iter().with_min_len(16);
        let gather = |bm25: &mut Bm25, (asked, near, near_need, neighbours): (&Asked, Vec<_>, Vec<_>, Vec<_>)| {
            let near = near.into_iter().chain(near_need).map(|(_, item)| item).chain(popular.iter().copied());
            asked
                .reading
                .as_ref()
                .map(|reading| self.gather(asked, reading, near, &neighbours, bm25, pool))
                .unwrap_or_default()
        };
        found.map_init(|| Bm25::new(self.index), gather).collect()
    }

    /// The best `k` items by plain BM25, for each of `asked`.
    pub fn by_words(&self, asked: &[Asked], k: usize) -> Vec<Vec<u32>> {
        let best = |bm25: &mut Bm25, asked: &Asked| {
            let found = asked.reading.as_ref().map(|reading| bm25.run(self.index, reading, false, k));
            found.into_iter().flatten().map(|(_, item)| item).collect()
        };
        asked.par_iter().with_min_len(16).map_init(|| Bm25::new(self.index), best).collect()
    }

    /// Where this very query led, most often first.
    pub fn links(&self, asked: &Asked) -> &'a [Link] {
        asked.query.map_or(&[], |query| self.index.links.get(query))
    }

    /// The `k` most popular items.
    pub fn most_popular(&self, k: usize) -> Vec<u32> {
        let mut best = Best::new(k);
        (0..).zip(self.index.popularity).for_each(|(item, popularity)| best.offer(popularity.recent, item));
        best.into_sorted().into_iter().map(|(_, item)| item).collect()
    }

    fn gather(
        &self,
        asked: &Asked,
        reading: &Reading,
        near: impl Iterator<Item = u32>,
        neighbours: &[(f32, u32)],
        bm25: &mut Bm25,
        pool: usize,
    ) -> Candidates {
        let by_words = bm25.run(self.index, reading, true, pool + 1);
        let own = self.shares(asked.query.map(|query| (1.0, query)).as_slice());
        let borrowed = self.shares(&neighbours[..neighbours.len().min(NEIGHBOURS)]);
        let strongest = |shares: &HashMap<u32, Strength>, k: usize| {
            let mut best = Best::new(k);
            shares.iter().for_each(|(&item, share)| best.offer(share.total + share.recent, item));
            best.into_sorted()
        };
        let listed = [by_words, strongest(&own, pool), strongest(&borrowed, pool / 2)];
        let mut items: Vec<u32> = near.chain(listed.iter().flatten().map(|&(_, item)| item)).collect();
        items.sort_unstable();
        items.dedup();
        items.retain(|&item| self.index.kind != Kind::Query || Some(item) != asked.query);

        let mut signals = vec![Signals::default(); items.len()];
        words::measure(self.reader, self.index, reading, &items, &mut signals);
        let vectors: Vec<Vec<f32>> = items.iter().map(|&item| self.index.vectors.get(item)).collect();
        let most_bm25: f32 = reading.tokens.iter().map(|token| token.rarity).sum();
        let evidence: f32 = self.links(asked).iter().map(|link| link.strength.total).sum();
        for ((&item, vector), signals) in items.iter().zip(&vectors).zip(&mut signals) {
            let nearness = |other: &Option<Vec<f32>>| other.as_ref().map_or(0.0, |other| dot(vector, other));
            signals[Signal::Cosine] = dot(vector, &reading.vector);
            signals[Signal::Need] = nearness(&asked.need);
            signals[Signal::Profile] = nearness(&asked.profile);
            signals[Signal::Repeat] = f32::from(asked.seen.contains(&item));
            signals[Signal::Bm25] = bm25.score(item) / most_bm25;
            let [own, borrowed] = [&own, &borrowed].map(|shares| shares.get(&item).copied().unwrap_or_default());
            signals[Signal::OwnShare] = own.total.sqrt();
            signals[Signal::OwnRecentShare] = own.recent.sqrt();
            signals[Signal::OwnAny] = (1.0 + 100.0 * own.total).ln() / 4.0;
            signals[Signal::Neighbours] = borrowed.total.sqrt();
            signals[Signal::NeighboursRecent] = borrowed.recent.sqrt();
            let sources = self.index.sources.get(item);
            let source_cosines =
                sources.iter().filter_map(|source| cosine(self.queries?, &reading.vector, source.item));
            signals[Signal::SourceCosine] = source_cosines.fold(0.0, f32::max);
            signals[Signal::HasSource] = f32::from(!sources.is_empty());
            if self.index.kind == Kind::Query {
                signals[Signal::Reverse] =
                    f32::from(self.index.links.get(item).iter().any(|link| Some(link.item) == asked.query));
            }
            let popularity = self.index.popularity[item as usize];
            signals[Signal::Popularity] = (10.0 * popularity.total).ln_1p() / 2.0;
            signals[Signal::RecentPopularity] = (10.0 * popularity.recent).ln_1p() / 2.0;
            signals[Signal::IsChosen] = f32::from(popularity.total > 0.0);
            signals[Signal::OwnSure] = signals[Signal::OwnAny] * evidence / (evidence + 10.0);
            if self.index.kind == Kind::Query {
                signals[Signal::Likeness] = rapidfuzz::distance::osa::normalized_similarity(
                    reading.letters.chars(),
                    letters(self.keys.get(item)).chars(),
                )
                .powi(3) as f32;
            }
        }

        let most = |signal: Signal| signals.iter().map(|signals| signals[signal]).fold(0.0, f32::max);
        let [best_cosine, best_bm25, best_coverage] = [Signal::Cosine, Signal::Bm25, Signal::Coverage].map(most);
        let usual = Mix::default();
        let scores: Vec<f32> = signals.iter().map(|signals| usual.score(signals)).collect();
        let top = scores.iter().copied().fold(f32::MIN, f32::max);
        let mut centre = vec![0.0; reading.vector.len()];
        vectors.iter().zip(&scores).for_each(|(vector, score)| add_scaled(&mut centre, vector, (score - top).exp()));
        normalise(&mut centre);
        for (vector, signals) in vectors.iter().zip(&mut signals) {
            signals[Signal::Feedback] = dot(vector, &centre);
            signals[Signal::CosineGap] = (8.0 * (signals[Signal::Cosine] - best_cosine)).exp();
            signals[Signal::Bm25Gap] = (signals[Signal::Bm25] / best_bm25.max(f32::EPSILON)).powi(3);
            signals[Signal::PopularityIfVague] = signals[Signal::RecentPopularity] * (1.0 - best_coverage);
            signals[Signal::PopularityIfMatch] = signals[Signal::RecentPopularity] * signals[Signal::Coverage];
            signals[Signal::CosineIfKnown] = signals[Signal::Cosine] * best_cosine;
        }
        Candidates { items, signals }
    }

    /// Each item's share of where these `(cosine, query)` led. Nearer queries and those with more evidence count more.
    fn shares(&self, queries: &[(f32, u32)]) -> HashMap<u32, Strength> {
        let (mut shares, mut all) = (HashMap::<u32, Strength>::new(), Strength { total: 0.5, recent: 0.5 });
        let sharp = knob("NSHARP", 10.0);
        for &(cosine, query) in queries {
            let links = self.index.links.get(query);
            let mut sum = Strength::default();
            links.iter().for_each(|link| sum += link.strength);
            let nearness = (sharp * (cosine - 1.0)).exp() * if queries.len() > 1 { 4.0 } else { 1.0 };
            let weight = |sum: f32| nearness / (1.0 + sum).sqrt();
            let weighted = |strength: Strength| Strength {
                total: strength.total * weight(sum.total),
                recent: strength.recent * weight(sum.recent),
            };
            links.iter().for_each(|link| *shares.entry(link.item).or_default() += weighted(link.strength));
            all += weighted(sum);
        }
        shares
            .values_mut()
            .for_each(|share| *share = Strength { total: share.total / all.total, recent: share.recent / all.recent });
        shares
    }
}

/// A query's unit vector, turned towards the session and the user. `None` if neither is known.
pub(crate) fn steer(query: &[f32], need: &Option<Vec<f32>>, profile: &Option<Vec<f32>>) -> Option<Vec<f32>> {
    need.as_ref().or(profile.as_ref())?;
    let mut vector = query.to_vec();
    need.iter().chain(profile).for_each(|other| add_scaled(&mut vector, other, 0.5));
    (normalise(&mut vector) > 0.0).then_some(vector)
}
