//! The routes, and what is done for every request. openapi.json describes them.

mod body;
mod embeddings;
mod explore;
mod files;
mod parameters;
mod questions;
mod rerank;
mod status;

use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use session2vec::{Boost, Classify, Complete, Correct, Related, Search, Similar};

use crate::refusal::Refusal;
use crate::state::Shared;

type App = State<Arc<Shared>>;
type Reply = Result<Response, Refusal>;

const HEADERS: [(HeaderName, &str); 3] = [
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

pub fn router(shared: Arc<Shared>) -> Router {
    let refuse = |status, code, message| move || async move { Refusal::new(status, code, message) };
    files::router()
        .route("/healthz", get(status::health))
        .route("/metrics", get(status::metrics))
        .route("/v1/search", get(questions::ask::<Search>))
        .route("/v1/boost", get(questions::ask::<Boost>))
        .route("/v1/similar", get(questions::ask::<Similar>))
        .route("/v1/complete", get(questions::ask::<Complete>))
        .route("/v1/correct", get(questions::ask::<Correct>))
        .route("/v1/related", get(questions::ask::<Related>))
        .route("/v1/classify", get(questions::ask::<Classify>))
        .route("/v1/embeddings", post(embeddings::create))
        .route("/v1/models", get(embeddings::models))
        .route("/v1/rerank", post(rerank::rerank))
        .route("/v2/rerank", post(rerank::rerank))
        .route("/v1/info", get(explore::info))
        .route("/v1/documents", get(explore::documents))
        .route("/v1/map", get(explore::map))
        .route("/v1/dimensions", get(explore::dimensions))
        .fallback(refuse(StatusCode::NOT_FOUND, "not_found", "there is no such route; /openapi.json lists them"))
        .method_not_allowed_fallback(refuse(
            StatusCode::METHOD_NOT_ALLOWED,
            "wrong_method",
            "this route takes another method; see the Allow header",
        ))
        .layer(from_fn_with_state(shared.clone(), around))
        .with_state(shared)
}

async fn around(State(shared): App, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let route = matched.as_ref().map_or("other", MatchedPath::as_str);
    let mut response = match shared.access.check(request.headers(), route == "/healthz" || files::has(route)) {
        Ok(()) => shared.answers.hold(next.run(request).await).await.into_response(),
        Err(refusal) => refusal.into_response(),
    };
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    shared.metrics.record(route, response.status().as_u16(), started.elapsed());
    response
}
