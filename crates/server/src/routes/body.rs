//! A request's JSON body, within the limits of size and time.

use axum::Json;
use axum::body::HttpBody;
use axum::extract::rejection::JsonRejection;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use crate::limits::{BODY_BYTES, REQUEST_TIME};
use crate::refusal::Refusal;

pub struct Body<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refusal> {
        if request.body().size_hint().lower() > BODY_BYTES as u64 {
            return Err(too_large());
        }
        let late = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "timeout", "the body took too long to arrive");
        let Json(body) =
            timeout(REQUEST_TIME, Json::from_request(request, state)).await.map_err(late)?.map_err(refusal)?;
        Ok(Body(body))
    }
}

fn too_large() -> Refusal {
    let message = format!("the body is over the limit of {} MiB; send smaller batches", BODY_BYTES >> 20);
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message)
}

fn refusal(rejection: JsonRejection) -> Refusal {
    match rejection.status() {
        StatusCode::PAYLOAD_TOO_LARGE => too_large(),
        status @ StatusCode::UNSUPPORTED_MEDIA_TYPE => {
            Refusal::new(status, "unsupported_media_type", "send the body with Content-Type: application/json")
        }
        _ => Refusal::bad(rejection.body_text()),
    }
}
