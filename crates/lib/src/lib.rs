//! Learns from a site's search log and catalogue, and answers with what it learnt.

pub use session2vec_corpus::{Event, Inputs, KeptAudit, Observer, SessionCosine, Settings};
pub use session2vec_data::{Error, Gram, Grams, InputError, Kind, LabelSource, ModelKind, Result, ResultPage, Variant};
pub use session2vec_format::{Collections, FORMAT_VERSION, HeldBack, Info, Split};
pub use session2vec_kernels::Isa;
pub use session2vec_pipeline::{read_sessions_by_topic, shards, train, update};
pub use session2vec_search::{
    Candidate, Collection, Context, Directions, Hit, Item, Listing, NeighbourIndex, Part, Parts, Question, Relation,
    Space, Synonym,
};
pub use session2vec_store::{WholeFile, remove_unfinished_files, write_whole};
pub use session2vec_text::Analyser;
pub use session2vec_train::{Drift, Update};
