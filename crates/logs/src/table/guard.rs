//! The Parquet and xlsx libraries panic on some damaged files; here that becomes an ordinary error.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};

use crate::error::excerpt;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

type Hook = Box<dyn Fn(&PanicHookInfo<'_>) + Send + Sync>;

/// A panic hook that does what `report` does, except for the panics that reading a damaged file turns into errors.
///
/// The hook belongs to the program, so this crate installs none. Without this one such a panic is printed, and
/// the error is returned all the same.
pub fn ignoring_caught_panics(report: Hook) -> Hook {
    Box::new(move |panic| {
        if !IS_GUARDED.get() {
            report(panic);
        }
    })
}

/// What `read` gives, or its error or panic as a short text.
pub(super) fn guarded<T, E: Display>(read: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_GUARDED.set(false);
    match outcome {
        Ok(result) => result.map_err(|cause| excerpt(&cause.to_string())),
        Err(_) => Err("it is damaged, or has a column of an unsupported type".to_owned()),
    }
}
