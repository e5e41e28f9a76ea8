//! `session2vec._native`: what the Python package calls. `python/session2vec/_native.pyi` has its types.
//!
//! Keyword arguments fill the library's structs of options, and results cross as their JSON.

mod errors;
mod jobs;
mod keywords;
mod shards;
mod space;
mod threads;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::jobs::{compare, forget, insights, judgments, main, rollback, sessions, train, update};
    #[pymodule_export]
    use crate::keywords::keywords;
    #[pymodule_export]
    use crate::shards::{Shards, add_changes, add_counts, apply, id_limits, unknown_ids, with_tuning};
    #[pymodule_export]
    use crate::space::Space;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The module has its own copy of Rust's runtime, so this hook sees no other module's panics.
    #[pymodule_init]
    fn init(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        std::panic::set_hook(session2vec::ignoring_caught_panics(std::panic::take_hook()));
        Ok(())
    }
}
