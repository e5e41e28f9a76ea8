//! Python's keyword arguments as the library's options.

use std::collections::BTreeMap;
use std::ffi::OsString;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use session2vec::options::{KeywordError, Value};
use session2vec::{
    Analogy, Boost, Classify, CompareOptions, Complete, Correct, Embed, EvalOptions, ExportOptions, ForgetOptions,
    InfoOptions, InsightsOptions, JudgmentsOptions, Options, Related, Rerank, Search, SessionsOptions, Similar,
    SynonymsOptions, TrainOptions, UpdateOptions,
};

use crate::errors::UsageError;

/// The text of each keyword's values, as `_keywords.py` gives it.
pub type Keywords = BTreeMap<String, Vec<OsString>>;

/// A job's options. Its messages name flags, and so does that of an unknown keyword.
pub fn job_options<T: Options>(keywords: Keywords) -> PyResult<T> {
    T::from_keywords(keywords).map_err(|error| match &error {
        KeywordError::Unknown(name) => UsageError::new_err(format!("{error}, or flag --{}", name.replace('_', "-"))),
        _ => UsageError::new_err(error.to_string()),
    })
}

/// A question's options. An unknown keyword is a `TypeError`, as for any function.
pub fn question_options<T: Options>(keywords: Keywords) -> PyResult<T> {
    T::from_keywords(keywords).map_err(|error| match error {
        KeywordError::Unknown(_) => PyTypeError::new_err(error.to_string()),
        _ => UsageError::new_err(error.to_string()),
    })
}

/// An argument that is not among the options.
pub fn argument<T: Value>(name: &str, text: &str) -> PyResult<T> {
    T::parse(text).map_err(|advice| UsageError::new_err(KeywordError::Invalid(name.into(), advice).to_string()))
}

/// The options of each call, as JSON. Tests hold the package's types and the server's OpenAPI document to them.
#[pyfunction]
pub fn keywords() -> String {
    let calls = serde_json::json!({
        "train": TrainOptions::keywords(),
        "update": UpdateOptions::keywords(),
        "forget": ForgetOptions::keywords(),
        "sessions": SessionsOptions::keywords(),
        "compare": CompareOptions::keywords(),
        "insights": InsightsOptions::keywords(),
        "judgments": JudgmentsOptions::keywords(),
        "evaluate": EvalOptions::keywords(),
        "export": ExportOptions::keywords(),
        "synonyms": SynonymsOptions::keywords(),
        "info": InfoOptions::keywords(),
        "search": Search::keywords(),
        "boost": Boost::keywords(),
        "similar": Similar::keywords(),
        "complete": Complete::keywords(),
        "correct": Correct::keywords(),
        "related": Related::keywords(),
        "classify": Classify::keywords(),
        "embed": Embed::keywords(),
        "analogy": Analogy::keywords(),
        "rerank": Rerank::keywords(),
    });
    calls.to_string()
}
