//! What every request shares, and the queue for the threads that work out answers.

use std::sync::Arc;

use axum::http::StatusCode;
use tokio::sync::{Semaphore, oneshot};
use tokio::time::timeout;

use crate::Log;
use crate::access::Access;
use crate::allowance::Allowance;
use crate::limits::{ALL_ANSWERS_BYTES, ALL_BODIES_BYTES, QUEUE, REQUEST_TIME};
use crate::metrics::Metrics;
use crate::model::{Current, Served};
use crate::refusal::Refusal;

pub struct Shared {
    pub model: Arc<Current>,
    pub access: Access,
    pub metrics: Metrics,
    pub log: Log,
    pub bodies: Allowance,
    pub answers: Allowance,
    queue: Queue,
}

impl Shared {
    pub fn new(model: Arc<Current>, access: Access, log: Log) -> Self {
        let bodies = Allowance::new(ALL_BODIES_BYTES, "too many large requests are waiting");
        let answers = Allowance::new(ALL_ANSWERS_BYTES, "too many large answers are waiting to be read");
        Shared { model, access, metrics: Metrics::new(), log, bodies, answers, queue: Queue::new(QUEUE) }
    }

    /// Runs `work` on the model of this moment, which lives until it ends.
    pub async fn answer<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Served) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let served = self.model.get();
        let answer = self.queue.run(REQUEST_TIME, move || work(&served)).await.flatten();
        answer.inspect_err(|refusal| {
            if refusal.status == StatusCode::INTERNAL_SERVER_ERROR {
                (self.log)(&format!("A request failed: {}", refusal.message));
            }
        })
    }
}

struct Queue(Arc<Semaphore>);

impl Queue {
    fn new(places: usize) -> Self {
        Queue(Arc::new(Semaphore::new(places)))
    }

    async fn run<T: Send + 'static>(
        &self,
        time: std::time::Duration,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let place = self.0.clone().try_acquire_owned().map_err(|_| Refusal::busy("too many requests are waiting"))?;
        let (sender, receiver) = oneshot::channel();
        tokio::task::spawn_blocking(move || {
            // Work that nobody waits for any more is not begun.
            let answer = (!sender.is_closed()).then(work);
            drop(place);
            answer.map(|answer| sender.send(answer).is_ok())
        });
        let late = |_| Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "timeout", "the answer took too long");
        let answer = timeout(time, receiver).await.map_err(late)?;
        answer.map_err(|_| Refusal::fault("the server met a fault of its own"))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[tokio::test]
    async fn slow_work_times_out_and_keeps_its_place_until_it_ends() {
        let queue = Queue::new(1);
        let long = Duration::from_secs(60);
        let (release, held) = std::sync::mpsc::channel::<()>();
        let slow = queue.run(Duration::from_millis(300), move || held.recv()).await.unwrap_err();
        assert!(slow.status == 503 && slow.message.contains("too long"));
        assert!(queue.run(long, || 1).await.unwrap_err().message.contains("waiting"));
        drop(release);
        drop(queue.0.acquire().await);
        assert_eq!(queue.run(long, || 1).await.unwrap(), 1);
    }
}
