//! The result of reading.

pub(crate) use session2vec_data::{InputError as Error, excerpt, printable};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;
