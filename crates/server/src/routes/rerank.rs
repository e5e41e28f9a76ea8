//! Reranking in the shape of Cohere's API. Its second version takes a part of what its first does.

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use session2vec::{Candidate, Context, Space};

use super::body::Body;
use super::parameters::checked;
use super::{App, Reply};
use crate::limits::{BATCH, QUERY_BYTES, TEXT_BYTES, at_most};
use crate::refusal::Refusal;

#[derive(Deserialize)]
pub struct Request {
    query: String,
    documents: Vec<Value>,
    top_n: Option<usize>,
    /// The fields of a document that make up its text.
    rank_fields: Option<Vec<String>>,
    return_documents: Option<bool>,
    after: Option<Vec<String>>,
    clicked: Option<Vec<String>>,
    user: Option<String>,
}

#[derive(Serialize)]
struct Reranked {
    id: String,
    results: Vec<Place>,
}

#[derive(Serialize)]
struct Place {
    index: usize,
    relevance_score: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    document: Option<Value>,
}

/// The most `rank_fields`.
const FIELDS: usize = 16;

pub async fn rerank(State(shared): App, body: Body) -> Reply {
    shared.answer(move |served| Ok(Json(rank(&served.space, body.parse()?)?).into_response())).await
}

fn rank(space: &Space, mut request: Request) -> Result<Reranked, Refusal> {
    at_most(request.query.len(), QUERY_BYTES, "bytes of query")?;
    at_most(request.documents.len(), BATCH, "documents")?;
    at_most(request.rank_fields.as_ref().map_or(0, Vec::len), FIELDS, "rank_fields")?;
    if request.top_n == Some(0) {
        return Err(Refusal::bad("top_n must be at least 1"));
    }
    let [after, clicked] = [request.after.take(), request.clicked.take()].map(Option::unwrap_or_default);
    let context = checked(Context { after, clicked, user: request.user.take() })?;
    let fields = request.rank_fields.clone().unwrap_or_else(|| vec!["title".into(), "text".into()]);
    let read = request.documents.iter().map(|document| read(document, &fields)).collect::<Result<Vec<_>, _>>()?;
    let documents: Vec<_> = read.iter().map(|(id, text)| Candidate { id: id.as_deref(), text }).collect();
    let mut scores: Vec<_> = space.rerank(&request.query, &documents, &context)?.into_iter().enumerate().collect();
    // The sort is stable, so where the model has nothing to say the caller's order stands.
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    let place = |(index, relevance_score): (usize, f32)| {
        let document = request.return_documents.unwrap_or_default().then(|| {
            let mut given = request.documents[index].as_object().cloned().unwrap_or_default();
            given.entry("text").or_insert_with(|| json!(documents[index].text));
            Value::Object(given)
        });
        Place { index, relevance_score, document }
    };
    let results = scores.into_iter().take(request.top_n.unwrap_or(usize::MAX)).map(place).collect();
    Ok(Reranked { id: format!("{:032x}", fastrand::u128(..)), results })
}

/// A document's id and text.
fn read(document: &Value, fields: &[String]) -> Result<(Option<String>, String), Refusal> {
    let id = match &document["id"] {
        Value::String(id) => Some(id.clone()),
        Value::Number(id) => Some(id.to_string()),
        _ => None,
    };
    let texts = Vec::from_iter(fields.iter().filter_map(|field| document[field].as_str()).chain(document.as_str()));
    if id.is_none() && texts.is_empty() {
        return Err(Refusal::bad("a document must be a string, or an object with an id, a text or a title"));
    }
    at_most(id.as_ref().map_or(0, String::len), QUERY_BYTES, "bytes of an id")?;
    at_most(texts.iter().map(|text| text.len()).sum(), TEXT_BYTES, "bytes of a document")?;
    Ok((id, texts.join(" ")))
}
