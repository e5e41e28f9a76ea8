//! Any question of the library, with the command line's flags as parameters and its JSON as the reply.

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use session2vec::Question;

use super::parameters::Parameters;
use super::{App, Reply};
use crate::refusal::Refusal;

pub async fn ask<Q: Question>(State(shared): App, mut parameters: Parameters) -> Reply {
    let text = parameters.optional("q")?.ok_or_else(|| Refusal::bad("give the text as q, as in ?q=rain+jacket"))?;
    let question: Q = parameters.options()?;
    shared.answer(move |served| Ok(Json(Q::reply(&text, &served.model.ask(&text, &question)?)).into_response())).await
}
