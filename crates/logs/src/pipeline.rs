//! Two stages of work on two threads.

use std::sync::mpsc;

use crate::error::Error;

/// Runs `produce` beside `consume`, which stays on the calling thread and sees the batches in order.
///
/// `produce` hands over a full batch and gets a used one back in its place, so that buffers are reused.
pub fn pipeline<B: Default + Send, T: Send, E: From<Error> + Send>(
    threads: usize,
    produce: impl FnOnce(&mut dyn FnMut(&mut B) -> Result<(), E>) -> Result<T, E> + Send,
    mut consume: impl FnMut(&B) -> Result<(), E>,
) -> Result<T, E> {
    if threads < 2 {
        return produce(&mut |batch| consume(batch));
    }
    std::thread::scope(|scope| {
        let (send_full, full) = mpsc::sync_channel(4);
        let (send_used, used) = mpsc::channel();
        let producer = scope.spawn(move || {
            produce(&mut |batch| {
                let next = used.try_recv().unwrap_or_default();
                send_full.send(std::mem::replace(batch, next)).map_err(|_| Error::Stopped.into())
            })
        });
        for batch in full {
            consume(&batch)?;
            // The producer may have finished, and then has no use for it.
            send_used.send(batch).ok();
        }
        joined(producer)
    })
}

/// A thread's result; its panic becomes this thread's.
pub(crate) fn joined<T>(thread: std::thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
