//! What a model may require of its reader.
//!
//! A reader passes over sections and fields that it does not know. A writer that adds one without which answers would
//! be wrong names it in the file's `requires`, and older readers then refuse the file as newer.

/// Profiles are stored under hashes that need the model's [`ProfileKey`](crate::ProfileKey).
pub const KEYED_PROFILES: &str = "keyed-profiles";

/// Tokens are cut by the rules of the language that the model names.
pub const LANGUAGE: &str = "language";

pub(crate) const KNOWN: [&str; 2] = [KEYED_PROFILES, LANGUAGE];
