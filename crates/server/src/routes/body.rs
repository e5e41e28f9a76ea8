//! A request's JSON body, within the limits of size, time and memory.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;

use axum::Json;
use axum::body::HttpBody;
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, StatusCode, header};
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use crate::allowance::{Allowance, Held};
use crate::clients::Waiting;
use crate::limits::{BODY_BYTES, REQUEST_TIME};
use crate::refusal::Refusal;
use crate::state::Shared;

/// Parsed JSON can be many times the size of its text, so a body waits in the queue as it came.
pub struct Body(Held);

impl Body {
    pub fn parse<T: DeserializeOwned>(self) -> Result<T, Refusal> {
        Json::from_bytes(self.0.as_ref()).map(|Json(parsed)| parsed).map_err(|why| Refusal::bad(why.body_text()))
    }
}

impl FromRequest<Arc<Shared>> for Body {
    type Rejection = Refusal;

    async fn from_request(request: Request, shared: &Arc<Shared>) -> Result<Self, Refusal> {
        let (head, body) = request.into_parts();
        if body.size_hint().lower() > BODY_BYTES as u64 {
            return Err(too_large());
        }
        if !is_json(&head.headers) {
            let message = "send the body with Content-Type: application/json";
            return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "unsupported_media_type", message));
        }
        let waiting = head.extensions.get::<Waiting>();
        waiting.inspect(|waiting| waiting.for_client());
        let received = timeout(REQUEST_TIME, receive(body, &shared.bodies)).await;
        waiting.inspect(|waiting| waiting.for_server());
        let late = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "timeout", "the body took too long to arrive");
        received.map_err(late)?.map(Body)
    }
}

/// Only bytes that have come take room, so announcing a large body keeps nobody out.
async fn receive(mut body: axum::body::Body, allowance: &Allowance) -> Result<Held, Refusal> {
    let mut held = Held::default();
    while let Some(frame) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {
        let frame = frame.map_err(|why| Refusal::bad(format!("the body cannot be read: {why}")))?;
        let bytes = frame.into_data().unwrap_or_default();
        if held.as_ref().len() + bytes.len() > BODY_BYTES {
            return Err(too_large());
        }
        allowance.extend(&mut held, &bytes)?;
    }
    Ok(held)
}

fn is_json(headers: &HeaderMap) -> bool {
    let given = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let media_type = given.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    media_type.strip_prefix("application/").is_some_and(|subtype| subtype == "json" || subtype.ends_with("+json"))
}

fn too_large() -> Refusal {
    let message = format!("the body is over the limit of {} MiB; send smaller batches", BODY_BYTES >> 20);
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message)
}
