//! One module for each command: its flags in, one call of the library, and its result out.

pub mod analogy;
pub mod ask;
pub mod compare;
pub mod eval;
pub mod export;
pub mod forget;
pub mod info;
pub mod insights;
pub mod judgments;
pub mod rollback;
pub mod serve;
pub mod sessions;
pub mod synonyms;
pub mod train;
pub mod update;
