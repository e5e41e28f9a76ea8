//! The HTTP API and the explorer of session2vec.
