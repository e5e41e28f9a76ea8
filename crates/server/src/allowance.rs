//! The memory that clients may keep the server holding, all together.

use std::sync::Arc;

use axum::body::{Body, Bytes, to_bytes};
use axum::response::Response;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::limits::SMALL_BYTES;
use crate::refusal::Refusal;

/// Bytes that are shared out among large bodies, or among large answers. Small ones take none, so they always pass.
pub struct Allowance {
    left: Arc<Semaphore>,
    bytes: usize,
    refusal: &'static str,
}

/// Bytes whose share of an allowance goes back when they are dropped.
#[derive(Default)]
pub struct Held {
    bytes: Vec<u8>,
    share: Option<OwnedSemaphorePermit>,
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Allowance {
    /// `refusal` is the message once the `bytes` are taken.
    pub fn new(bytes: usize, refusal: &'static str) -> Self {
        Allowance { left: Arc::new(Semaphore::new(bytes)), bytes, refusal }
    }

    /// Adds `more` to `held`, if there is room.
    pub fn extend(&self, held: &mut Held, more: &[u8]) -> Result<(), Refusal> {
        self.cover(held, held.bytes.len() + more.len())?;
        held.bytes.extend_from_slice(more);
        Ok(())
    }

    /// `response`, keeping its share until its last byte is sent or its connection is closed.
    pub async fn hold(&self, response: Response) -> Result<Response, Refusal> {
        let (head, body) = response.into_parts();
        let bytes = to_bytes(body, usize::MAX).await.map_err(|why| Refusal::fault(why.to_string()))?;
        let mut held = Held::default();
        self.cover(&mut held, bytes.len())?;
        held.bytes = bytes.into();
        held.bytes.shrink_to_fit();
        Ok(Response::from_parts(head, Body::from(Bytes::from_owner(held))))
    }

    /// Raises the share of `held` to what `bytes` need. More than the whole allowance can still be had, alone.
    fn cover(&self, held: &mut Held, bytes: usize) -> Result<(), Refusal> {
        let taken = held.share.as_ref().map_or(0, OwnedSemaphorePermit::num_permits);
        let lacking = bytes.saturating_sub(SMALL_BYTES).min(self.bytes) - taken;
        if lacking > 0 {
            let more = self.left.clone().try_acquire_many_owned(lacking as u32);
            let more = more.map_err(|_| Refusal::busy(self.refusal))?;
            match &mut held.share {
                Some(share) => share.merge(more),
                None => held.share = Some(more),
            }
        }
        Ok(())
    }
}
