//! What the explorer shows besides rankings: what the model holds, its map, and its dimensions.

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use serde_json::json;
use session2vec::{Kind, Result};
use session2vec_kernels::dot;
use session2vec_reports::Point;

use super::parameters::Parameters;
use super::{App, Reply};
use crate::limits::{QUERY_BYTES, at_most};

/// The items of each kind that are shown for a dimension.
const SALIENT: usize = 5;

pub async fn info(State(shared): App) -> Reply {
    let answer = shared.answer(|served| {
        let space = &served.space;
        let info = served.space.info();
        let kinds: Vec<_> = info.items.keys().filter(|&&kind| space.directions(kind).is_ok()).collect();
        let described = json!({
            "name": served.name,
            "checksum": served.space.model_id(),
            "model": info.model,
            "dim": info.dim,
            "sessions": info.sessions,
            "items": info.items,
            "kinds": kinds,
            "collections": space.collections()?.map(|known| known.names).unwrap_or_default(),
            "index": served.indexed.get().cloned().unwrap_or_default(),
        });
        Ok(Json(described).into_response())
    });
    answer.await
}

pub async fn map(State(shared): App, mut parameters: Parameters) -> Reply {
    let text = parameters.optional("q")?.unwrap_or_default();
    at_most(text.len(), QUERY_BYTES, "bytes of q")?;
    parameters.finish()?;
    let answer = shared.answer(move |served| {
        let space = &served.space;
        // A model with nothing to lay out has an empty map.
        let points = served.map.get_or_init(|| session2vec_reports::map(space, space.info().seed).unwrap_or_default());
        let asked = space.direction(&text, Kind::Query).unwrap_or_default();
        let has_collections = space.collections()?.is_some();
        let describe = |Point { query, searches, place: [x, y] }: &Point| {
            let collection = if has_collections { space.classify(&[query], 1)?.concat().pop() } else { None };
            let cosine = asked.as_ref().zip(space.direction(query, Kind::Query)?).map(|(asked, own)| dot(asked, &own));
            let collection = collection.map(|best| best.key);
            Ok(json!({"key": query, "count": searches, "x": x, "y": y, "collection": collection, "cosine": cosine}))
        };
        Ok(Json(json!({"points": points.iter().map(describe).collect::<Result<Vec<_>>>()?})).into_response())
    });
    answer.await
}

pub async fn dimensions(State(shared): App) -> Reply {
    let answer = shared.answer(|served| {
        if served.dimensions.get().is_none() {
            served.dimensions.set(served.space.salient(SALIENT)?).ok();
        }
        Ok(Json(json!({"dimensions": served.dimensions.get()})).into_response())
    });
    answer.await
}
