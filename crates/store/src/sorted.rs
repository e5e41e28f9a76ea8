//! Many lookups in one sorted list.

use std::hint::select_unpredictable;

/// Calls `found` with the place of each of `keys` that some value of `sorted` has, and with that value.
#[inline]
pub fn find_each<T: Copy>(sorted: &[T], key_of: impl Fn(T) -> u32, keys: &[u32], mut found: impl FnMut(usize, T)) {
    /// Binary searches go in step, so that they wait for memory together.
    const IN_STEP: usize = 16;
    let Some(last) = sorted.len().checked_sub(1) else { return };
    for (first, keys) in (0..).step_by(IN_STEP).zip(keys.chunks(IN_STEP)) {
        let mut starts = [0; IN_STEP];
        let mut length = sorted.len();
        while length > 1 {
            let half = length / 2;
            for (start, &key) in starts.iter_mut().zip(keys) {
                let middle = (*start + half).min(last);
                *start = select_unpredictable(key_of(sorted[middle]) <= key, middle, *start);
            }
            length -= half;
        }
        for ((place, &key), start) in (first..).zip(keys).zip(starts) {
            if key_of(sorted[start]) == key {
                found(place, sorted[start]);
            }
        }
    }
}
