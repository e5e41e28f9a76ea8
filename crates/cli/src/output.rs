//! Guards the files that a command writes.

pub use session2vec_export::check_output as check;
