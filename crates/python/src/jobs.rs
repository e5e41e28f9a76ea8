//! The jobs that start from a log. Each gives its result as JSON, and its messages to `tell`.

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use session2vec::Event;
use session2vec::display::write_full_audit;

use crate::errors::raised;
use crate::keywords::{Keywords, job_options};
use crate::threads::watched;

#[pyfunction]
pub fn train(keywords: Keywords, output: PathBuf, tell: Bound<'_, PyAny>) -> PyResult<()> {
    let options = job_options(keywords)?;
    watched(&tell, move |observer| Ok(session2vec::train(&options, output, observer).map(drop)?))
}

#[pyfunction]
pub fn update(model: PathBuf, keywords: Keywords, output: PathBuf, tell: Bound<'_, PyAny>) -> PyResult<String> {
    let options = job_options(keywords)?;
    watched(&tell, move |observer| json(&session2vec::update(model, &options, output, observer)?.1))
}

#[pyfunction]
pub fn forget(model: PathBuf, keywords: Keywords, tell: Bound<'_, PyAny>) -> PyResult<String> {
    let options = job_options(keywords)?;
    watched(&tell, move |observer| json(&session2vec::forget(model, &options, observer)?.1))
}

#[pyfunction]
pub fn rollback(py: Python<'_>, model: PathBuf) -> PyResult<()> {
    py.detach(|| session2vec::rollback(model).map(drop)).map_err(raised)
}

#[pyfunction]
pub fn compare(keywords: Keywords, output: PathBuf, tell: Bound<'_, PyAny>) -> PyResult<String> {
    let options = job_options(keywords)?;
    watched(&tell, move |observer| json(&session2vec::compare(&options, output, observer)?))
}

#[pyfunction]
pub fn judgments(keywords: Keywords, output: PathBuf, tell: Bound<'_, PyAny>) -> PyResult<String> {
    let options = job_options(keywords)?;
    watched(&tell, move |observer| json(&session2vec::judgments(&options, output, observer)?))
}

#[pyfunction]
pub fn insights(keywords: Keywords, output: PathBuf, tell: Bound<'_, PyAny>) -> PyResult<String> {
    let options = job_options(keywords)?;
    watched(&tell, move |observer| json(&session2vec::insights(&options, output, observer)?))
}

/// Each session, and the audit.
#[pyfunction]
pub fn sessions(keywords: Keywords, tell: Bound<'_, PyAny>) -> PyResult<(Vec<String>, String)> {
    let options = job_options(keywords)?;
    watched(&tell, move |observer| {
        let mut sessions = Vec::new();
        let audit = session2vec::sessions(&options, |session| {
            sessions.push(json(session)?);
            // This is where Ctrl-C stops it.
            anyhow::Ok(observer(Event::Advanced(1))?)
        })?;
        let mut text = Vec::new();
        write_full_audit(&mut text, &audit)?;
        observer(Event::Note(String::from_utf8_lossy(&text).trim_end()))?;
        Ok((sessions, json(&audit)?))
    })
}

/// The `session2vec` command itself.
#[pyfunction]
pub fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| session2vec_cli::run(words))
}

pub fn json(result: &impl serde::Serialize) -> anyhow::Result<String> {
    Ok(serde_json::to_string(result)?)
}
