//! What the explorer shows besides rankings: what the model holds, its documents, its map, and its dimensions.

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use serde_json::json;
use session2vec::{Classify, Point, Result};

use super::parameters::Parameters;
use super::{App, Reply};

pub async fn info(State(shared): App) -> Reply {
    let answer = shared.answer(|served| {
        let model = &served.model;
        let info = model.info();
        let fields = info.fields.iter().map(|field| json!({"name": field.name, "type": field.field_type}));
        let described = json!({
            "name": served.name,
            "checksum": model.id(),
            "model": info.model,
            "dim": info.dim,
            "sessions": info.sessions,
            "items": info.items,
            "kinds": model.kinds(),
            "collections": model.collections()?.map(|known| known.names).unwrap_or_default(),
            "fields": Vec::from_iter(fields),
            "index": served.model.indexes()?,
        });
        Ok(Json(described).into_response())
    });
    answer.await
}

pub async fn documents(State(shared): App, mut parameters: Parameters) -> Reply {
    let ids = parameters.repeated("id");
    let show = parameters.repeated("show");
    parameters.finish()?;
    shared
        .answer(move |served| Ok(Json(json!({"documents": served.model.documents(&ids, &show)?})).into_response()))
        .await
}

pub async fn map(State(shared): App, mut parameters: Parameters) -> Reply {
    let text = parameters.optional("q")?.unwrap_or_default();
    parameters.finish()?;
    let answer = shared.answer(move |served| {
        let model = &served.model;
        // A model with nothing to lay out has an empty map.
        let points = served.map.get_or_init(|| model.map().unwrap_or_default());
        let queries: Vec<&str> = points.iter().map(|point| point.query.as_str()).collect();
        let cosines = model.cosines(&text, &queries).unwrap_or_else(|_| vec![None; queries.len()]);
        let has_collections = model.collections()?.is_some();
        let describe = |(Point { query, searches, place: [x, y] }, cosine): (&Point, Option<f32>)| {
            let collection = if has_collections { model.ask(query, &Classify { k: 1 })?.pop() } else { None };
            let collection = collection.map(|best| best.key);
            Ok(json!({"key": query, "count": searches, "x": x, "y": y, "collection": collection, "cosine": cosine}))
        };
        Ok(Json(json!({"points": points.iter().zip(cosines).map(describe).collect::<Result<Vec<_>>>()?}))
            .into_response())
    });
    answer.await
}

pub async fn dimensions(State(shared): App) -> Reply {
    let answer = shared.answer(|served| {
        if served.dimensions.get().is_none() {
            served.dimensions.set(served.model.dimensions()?).ok();
        }
        Ok(Json(json!({"dimensions": served.dimensions.get()})).into_response())
    });
    answer.await
}
