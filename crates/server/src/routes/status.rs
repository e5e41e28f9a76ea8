//! Health and metrics. Neither waits in the queue, so a busy server still reports.

use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use serde_json::json;

use super::{App, Reply};
use crate::refusal::Refusal;

/// A stale server still answers, so it gives 200 too. It needs no token, so the log has the details.
pub async fn health(State(shared): App) -> Reply {
    let served = shared.model.get();
    let neighbours = match served.model.indexes() {
        _ if served.awaits_index() => "indexing",
        Ok(indexed) if !indexed.is_empty() => "indexed",
        _ => "exact",
    };
    let reloads = shared.model.reloads();
    let status = if reloads.is_stale || reloads.has_stale_rules { "stale" } else { "ok" };
    Ok(Json(json!({"status": status, "model": served.model.id(), "neighbours": neighbours})).into_response())
}

pub async fn metrics(State(shared): App) -> Reply {
    let text = shared.metrics.text(&shared.model).map_err(|why| Refusal::fault(why.to_string()))?;
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text).into_response())
}
