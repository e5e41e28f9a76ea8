//! What the report draws from a model: a map of its queries, and a term's vector beside its query's.

use bhtsne::tSNE;
use session2vec_data::{Kind, Result, Variant};
use session2vec_kernels::{dot, normalise};
use session2vec_search::Space;

const MAP_POINTS: usize = 500;
/// Fewer points than this make no map.
const FEWEST_POINTS: usize = 12;

/// A query on the map.
#[derive(Clone, Debug)]
pub struct Point {
    /// Its text.
    pub query: String,
    /// How often it occurred.
    pub searches: u32,
    /// Where it lies, on no particular scale.
    pub place: [f32; 2],
}

/// The model's most frequent queries, most frequent first, laid out by t-SNE. The layout depends on the seed alone.
/// Terms stand in where a model has no queries.
pub fn map(space: &Space, seed: u64) -> Result<Vec<Point>> {
    let kind = if space.holds(Kind::Query) { Kind::Query } else { Kind::Term };
    let mut items = Vec::new();
    let mut vectors = Vec::new();
    for item in space.most_frequent(kind, MAP_POINTS)? {
        if let Some(mut vector) = space.embed(&item.key, kind, None)? {
            normalise(&mut vector);
            vectors.push(vector);
            items.push(item);
        }
    }
    if items.len() < FEWEST_POINTS {
        return Ok(Vec::new());
    }
    let mut rng = fastrand::Rng::with_seed(seed);
    let start: Vec<f32> = (0..2 * items.len()).map(|_| (rng.f32() - 0.5) * 1e-3).collect();
    let lay_out = || {
        let mut layout = tSNE::<f32, Vec<f32>>::new(&vectors);
        // The library needs three times as many neighbours as the perplexity.
        layout
            .perplexity(((items.len() - 2) as f32 / 3.0).min(20.0))
            .learning_rate(50.0)
            .epochs(600)
            .initial_embedding(start);
        // The small constant keeps queries with one vector apart.
        layout.exact(|a, b| (2.0 - 2.0 * dot(a, b)).max(0.0) + 1e-3).embedding()
    };
    // Its parallel sums round differently from run to run, and t-SNE magnifies that.
    let places = match rayon::ThreadPoolBuilder::new().num_threads(1).build() {
        Ok(pool) => pool.install(lay_out),
        Err(_) => lay_out(),
    };
    let points = items.into_iter().zip(places.as_chunks().0).map(|(item, &place)| Point {
        query: item.key,
        searches: item.count,
        place,
    });
    Ok(points.filter(|point| point.place.iter().all(|value| value.is_finite())).collect())
}

/// One text as a term and as a query, both at unit length: figure 3 of the session2vec paper.
#[derive(Clone, Debug)]
pub(crate) struct Twins {
    pub text: String,
    pub term: Vec<f32>,
    pub query: Vec<f32>,
    pub cosine: f32,
}

/// The twins of an s2v+ model's most frequent query that is also a term.
pub(crate) fn twins(space: &Space) -> Result<Option<Twins>> {
    for item in space.most_frequent(Kind::Query, MAP_POINTS)? {
        let vector = |kind| space.embed(&item.key, kind, Some(Variant::A));
        let is_term = space.item(&item.key, Kind::Term)?.is_some();
        if let (true, Some(mut term), Some(mut query)) = (is_term, vector(Kind::Term)?, vector(Kind::Query)?) {
            normalise(&mut term);
            normalise(&mut query);
            return Ok(Some(Twins { text: item.key, cosine: dot(&term, &query), term, query }));
        }
    }
    Ok(None)
}
