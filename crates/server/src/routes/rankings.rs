//! `search`, `similar`, `complete` and `classify`, with the command line's JSON.

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use serde::Serialize;
use session2vec::{Question, Result, ResultPage, Space};

use super::parameters::Parameters;
use super::{App, Reply};

pub async fn search(app: App, parameters: Parameters) -> Reply {
    ask(app, parameters, Question::search()).await
}

pub async fn similar(app: App, mut parameters: Parameters) -> Reply {
    let kind = parameters.kind("kind")?.unwrap_or_default();
    let kinds = Question::similar(kind, parameters.kind("to")?.unwrap_or(kind));
    ask(app, parameters, kinds).await
}

pub async fn complete(app: App, mut parameters: Parameters) -> Reply {
    let context = parameters.context()?;
    let k = parameters.k()?;
    rank(app, parameters, move |space, prefix| space.complete(&[prefix], &context, k)).await
}

pub async fn classify(app: App, mut parameters: Parameters) -> Reply {
    let k = parameters.k()?;
    rank(app, parameters, move |space, query| space.classify(&[query], k)).await
}

async fn ask(app: App, mut parameters: Parameters, kinds: Question) -> Reply {
    let question = Question {
        k: parameters.k()?,
        variant: parameters.choice("variant", "a, b or c")?,
        explain: parameters.flag("explain")?,
        vectors_only: parameters.flag("vectors_only")?,
        context: parameters.context()?,
        ..kinds
    };
    rank(app, parameters, move |space, text| space.answer(&[text], &question)).await
}

async fn rank<T: Serialize>(
    State(shared): App,
    mut parameters: Parameters,
    rankings: impl FnOnce(&Space, &str) -> Result<Vec<Vec<T>>> + Send + 'static,
) -> Reply {
    let query = parameters.text()?;
    parameters.finish()?;
    let answer = shared.answer(move |served| {
        let results = rankings(&served.space, &query)?.pop().unwrap_or_default();
        Ok(Json(ResultPage { query: &query, results: &results }).into_response())
    });
    answer.await
}
