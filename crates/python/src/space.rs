//! An open model. Answers and results cross as the command line's JSON.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{IntoPyArray, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use session2vec::{
    Boost, Candidate, Classify, Complete, Correct, Embed, Event, Indexing, Judged, Model, Question, Related, RulesFile,
    Search, Similar,
};

use crate::errors::{UsageError, raised};
use crate::jobs::json;
use crate::keywords::{Keywords, argument, job_options, question_options};
use crate::threads::{detached, detached_here, watched};

#[pyclass(frozen, module = "session2vec._native")]
pub struct Space(Arc<Model>);

#[pymethods]
impl Space {
    #[staticmethod]
    #[pyo3(signature = (path, exact=false))]
    fn open(py: Python<'_>, path: PathBuf, exact: bool) -> PyResult<Self> {
        detached(py, || Model::open(path)).map(|model| Space(if exact { model.exact() } else { model }.into()))
    }

    /// `rules` is their JSON.
    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8], rules: &str) -> PyResult<Self> {
        detached(py, || {
            let model = Model::from_bytes(bytes)?;
            model.set_rules(serde_json::from_str(rules)?)?;
            anyhow::Ok(Space(model.into()))
        })
    }

    /// Takes up the rules in `named`, or else those beside `path`, and gives any warning about them.
    fn read_rules(&self, py: Python<'_>, path: PathBuf, named: Option<PathBuf>) -> PyResult<Option<String>> {
        detached(py, || self.0.set_rules(RulesFile::of(path, named.as_deref()).read()?))
    }

    /// All of them, or those that bear on a query's results.
    fn rules(&self, py: Python<'_>, query: Option<&str>) -> PyResult<String> {
        let search = Search { explain: true, ..Search::default() };
        detached(py, || json(&query.map_or_else(|| self.0.rules(), |query| search.explaining_rules(&self.0, query))?))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, self.0.as_bytes())
    }

    fn save(&self, py: Python<'_>, opened_at: Option<PathBuf>, path: PathBuf) -> PyResult<()> {
        detached(py, || self.0.save_with_history(opened_at.as_deref(), path))
    }

    /// Builds the neighbour indexes that the model lacks.
    fn index(&self, tell: Bound<'_, PyAny>) -> PyResult<()> {
        let model = self.0.clone();
        watched(&tell, move |observer| {
            let is_wanted = || observer(Event::Advanced(0)).is_ok();
            let log = |line: &str| _ = observer(Event::Note(line));
            Ok(model.index(&Indexing { is_wanted: &is_wanted, log: &log })?)
        })
    }

    fn info(&self, py: Python<'_>, keywords: Keywords) -> PyResult<String> {
        let options = question_options(keywords)?;
        detached(py, || json(&self.0.describe(&options)?))
    }

    fn keys(&self, kind: &str) -> PyResult<Vec<&str>> {
        Ok(self.0.keys(argument("kind", kind)?).map_err(raised)?.collect())
    }

    fn search(&self, py: Python<'_>, texts: Vec<String>, keywords: Keywords) -> PyResult<String> {
        self.ask::<Search>(py, &texts, keywords)
    }

    fn boost(&self, py: Python<'_>, texts: Vec<String>, keywords: Keywords) -> PyResult<String> {
        self.ask::<Boost>(py, &texts, keywords)
    }

    fn similar(&self, py: Python<'_>, texts: Vec<String>, keywords: Keywords) -> PyResult<String> {
        self.ask::<Similar>(py, &texts, keywords)
    }

    fn complete(&self, py: Python<'_>, texts: Vec<String>, keywords: Keywords) -> PyResult<String> {
        self.ask::<Complete>(py, &texts, keywords)
    }

    fn correct(&self, py: Python<'_>, texts: Vec<String>, keywords: Keywords) -> PyResult<String> {
        self.ask::<Correct>(py, &texts, keywords)
    }

    fn related(&self, py: Python<'_>, texts: Vec<String>, keywords: Keywords) -> PyResult<String> {
        self.ask::<Related>(py, &texts, keywords)
    }

    fn classify(&self, py: Python<'_>, texts: Vec<String>, keywords: Keywords) -> PyResult<String> {
        self.ask::<Classify>(py, &texts, keywords)
    }

    fn analogy(&self, py: Python<'_>, texts: [String; 3], keywords: Keywords) -> PyResult<String> {
        let options = question_options(keywords)?;
        detached(py, || json(&self.0.analogies(&[texts.each_ref().map(String::as_str)], &options)?[0]))
    }

    /// Each document is its id, if the caller has it, and its text.
    fn rerank(
        &self,
        py: Python<'_>,
        query: &str,
        documents: Vec<(Option<String>, String)>,
        keywords: Keywords,
    ) -> PyResult<String> {
        let options = question_options(keywords)?;
        let documents: Vec<_> = documents.iter().map(|(id, text)| Candidate { id: id.as_deref(), text }).collect();
        detached(py, || json(&self.0.rerank(query, &documents, &options)?))
    }

    /// A row for each text, of NaN where the model knows nothing about it.
    fn embed<'py>(
        &self,
        py: Python<'py>,
        texts: Vec<String>,
        keywords: Keywords,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let question: Embed = question_options(keywords)?;
        let dim = question.dimensions.unwrap_or(self.0.info().dim);
        let vectors = self.answer(py, &texts, &question, Ok)?;
        let rows: Vec<_> = vectors.into_iter().map(|vector| vector.unwrap_or_else(|| vec![f32::NAN; dim])).collect();
        rows.concat().into_pyarray(py).reshape([texts.len(), dim])
    }

    fn evaluate(&self, task: &str, cases: PathBuf, keywords: Keywords, tell: Bound<'_, PyAny>) -> PyResult<String> {
        let model = self.0.clone();
        let judged = match task {
            "similarity" => Judged::Queries,
            "ranking" => Judged::Docs,
            "sites" => Judged::Sites,
            "analogy" => {
                let reading = job_options(keywords)?;
                return watched(&tell, move |observer| json(&model.evaluate_analogies(cases, &reading, observer)?));
            }
            "collections" => {
                let options = job_options(keywords)?;
                return watched(&tell, move |observer| json(&model.evaluate_collections(cases, &options, observer)?));
            }
            _ => {
                let tasks = "similarity, ranking, sites, analogy or collections";
                return Err(UsageError::new_err(format!("{task:?} is no task; give {tasks}")));
            }
        };
        let options = job_options(keywords)?;
        watched(&tell, move |observer| json(&model.evaluate(judged, cases, &options, observer)?))
    }

    fn synonyms(&self, keywords: Keywords, output: PathBuf, tell: Bound<'_, PyAny>) -> PyResult<String> {
        let model = self.0.clone();
        let options = job_options(keywords)?;
        watched(&tell, move |observer| json(&model.synonyms(&options, output, observer)?))
    }

    fn export(&self, format: &str, keywords: Keywords, output: PathBuf, tell: Bound<'_, PyAny>) -> PyResult<String> {
        let model = self.0.clone();
        let format = argument("format", format)?;
        let options = job_options(keywords)?;
        watched(&tell, move |observer| json(&model.export(format, &options, output, observer)?))
    }
}

impl Space {
    fn ask<Q: Question>(&self, py: Python<'_>, texts: &[String], keywords: Keywords) -> PyResult<String> {
        let question: Q = question_options(keywords)?;
        self.answer(py, texts, &question, |answers| json(&answers))
    }

    /// What `then` makes of the answers.
    fn answer<Q: Question, T: Send>(
        &self,
        py: Python<'_>,
        texts: &[String],
        question: &Q,
        then: impl FnOnce(Vec<Q::Answer>) -> anyhow::Result<T> + Send,
    ) -> PyResult<T> {
        let work = || then(self.0.ask_each(&borrowed(texts), question)?);
        if texts.len() == 1 { detached_here(py, work) } else { detached(py, work) }
    }
}

fn borrowed(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}
