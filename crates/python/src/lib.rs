//! The Python bindings of session2vec.
