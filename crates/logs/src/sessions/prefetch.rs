//! Tells links that a browser fetched in advance, and that no header marks, by how fast they came.

use crate::auditor::Auditor;
use crate::events::{Event, Link};
use crate::limits::PREFETCHES_A_SECOND;
use crate::reason::Reason;
use crate::values::time::SECOND;

/// Moves to the front those of one person's `events`, in time order, that are no part of a burst. Says how many they are.
pub(super) fn drop_bursts(events: &mut [Event<'_>], auditor: &mut Auditor) -> usize {
    let is_request = |event: &Event<'_>| event.link == Link::Requested;
    if !events.iter().any(is_request) {
        return events.len();
    }
    let apart = |a: &Event<'_>, b: &Event<'_>| a.time.zip(b.time).map_or(i64::MAX, |(a, b)| b - a);
    // Logs count whole seconds, so a burst may go on into the next.
    let is_chained =
        |a: &Event<'_>, b: &Event<'_>| is_request(a) && is_request(b) && a.client == b.client && apart(a, b) <= SECOND;
    let mut is_kept = Vec::with_capacity(events.len());
    for run in events.chunk_by(is_chained) {
        let is_burst = run.windows(PREFETCHES_A_SECOND).any(|pages| apart(&pages[0], &pages[pages.len() - 1]) < SECOND);
        run.iter().filter(|_| is_burst).for_each(|event| auditor.drop(event.place, Reason::Prefetch, event.doc));
        is_kept.resize(is_kept.len() + run.len(), !is_burst);
    }
    let mut kept = 0;
    for index in (0..events.len()).filter(|&index| is_kept[index]) {
        events[kept] = events[index];
        kept += 1;
    }
    kept
}
