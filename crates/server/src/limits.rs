//! What one request, and all of them together, may ask. docs/http.md and openapi.json state these.

use std::fmt::Display;
use std::num::NonZero;
use std::time::Duration;

use crate::refusal::Refusal;

pub const HEAD_BYTES: usize = 64 << 10;
pub const BODY_BYTES: usize = 2 << 20;
/// Of a query, an id, or a step of a session.
pub const QUERY_BYTES: usize = 2 << 10;
/// Of a text to embed or rerank.
pub const TEXT_BYTES: usize = 32 << 10;
/// Texts to embed or rerank at once.
pub const BATCH: usize = 2048;
pub const RESULTS: usize = 1000;
/// Of `after`, and of `clicked`.
pub const STEPS: usize = 50;

/// What a body or an answer may take without a share of the two limits below.
pub const SMALL_BYTES: usize = 32 << 10;
/// Of the bodies that are arriving, or wait to be worked on.
pub const ALL_BODIES_BYTES: usize = 64 << 20;
/// Of the answers that wait to be read.
pub const ALL_ANSWERS_BYTES: usize = 64 << 20;
/// What the system is asked to buffer for one connection. Left to itself, Linux gives each up to 4 MiB.
pub const SEND_BUFFER_BYTES: u32 = 128 << 10;

pub const CONNECTIONS: usize = 900;
/// Requests that are being worked on, or wait for that.
pub const QUEUE: usize = 512;
/// For a request's head to arrive, which also ends an idle connection.
pub const HEAD_TIME: Duration = Duration::from_secs(10);
/// For its body to arrive, for its answer to be worked out, and for its client to read some more of that.
pub const REQUEST_TIME: Duration = Duration::from_secs(10);
/// A connection is closed at this age, so that a client that barely reads cannot keep it.
pub const CONNECTION_TIME: Duration = Duration::from_secs(600);

/// The threads that work out answers.
pub fn workers() -> usize {
    std::thread::available_parallelism().map_or(2, NonZero::get).max(2)
}

/// Refuses more than `limit` of `what`.
pub fn at_most(count: usize, limit: usize, what: impl Display) -> Result<(), Refusal> {
    if count <= limit { Ok(()) } else { Err(Refusal::bad(format!("{count} {what} are over the limit of {limit}"))) }
}
