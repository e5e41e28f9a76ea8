//! An open model.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use numpy::{IntoPyArray, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rayon::prelude::*;
use serde::Serialize;
use session2vec::{self as core, Context, Error, Question};
use session2vec_cli::check_text;

use crate::errors::raised;
use crate::threads::detached;

#[pyclass(frozen, module = "session2vec._native")]
pub struct Space(pub Arc<core::Space>);

/// Earlier queries, clicked documents and the user.
type Before = (Vec<String>, Vec<String>, Option<String>);

#[pymethods]
impl Space {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        detached(py, || core::Space::open(&path)).map(|space| Space(space.into()))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        detached(py, || core::Space::from_bytes(bytes)).map(|space| Space(space.into()))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, self.0.as_bytes())
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        detached(py, || self.0.save(&path))
    }

    fn answer(
        &self,
        py: Python<'_>,
        texts: Vec<String>,
        kinds: (String, String, Option<String>),
        ranking: (usize, bool, bool),
        before: Before,
    ) -> PyResult<String> {
        let (kind, to, variant) = kinds;
        let (k, vectors_only, explain) = ranking;
        let (kind, to, variant) = (named("kind", &kind)?, named("kind", &to)?, variant_named(variant)?);
        let question =
            Question { kind, to, k, variant, vectors_only, explain, context: context(before).map_err(raised)? };
        json(py, || self.0.answer(&borrowed(&texts)?, &question))
    }

    fn complete(&self, py: Python<'_>, prefixes: Vec<String>, k: usize, before: Before) -> PyResult<String> {
        json(py, || self.0.complete(&borrowed(&prefixes)?, &context(before)?, k))
    }

    fn classify(&self, py: Python<'_>, queries: Vec<String>, k: usize) -> PyResult<String> {
        json(py, || self.0.classify(&borrowed(&queries)?, k))
    }

    fn analogy(&self, py: Python<'_>, texts: [String; 3], kind: Option<String>, k: usize) -> PyResult<String> {
        let kind = kind.map_or(Ok(self.0.analogy_kind()), |kind| named("kind", &kind))?;
        borrowed(&texts).map_err(raised)?;
        json(py, || Ok(self.0.analogies(&[texts.each_ref().map(String::as_str)], kind, k)?.remove(0)))
    }

    /// A row for each text, of NaN where the model knows nothing about it.
    fn embed<'py>(
        &self,
        py: Python<'py>,
        texts: Vec<String>,
        kind: &str,
        variant: Option<String>,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let kind = named("kind", kind)?;
        let variant = variant_named(variant)?;
        let dim = self.0.info().dim;
        let texts = borrowed(&texts).map_err(raised)?;
        let mut values = vec![f32::NAN; texts.len() * dim];
        let fill = |(row, text): (&mut [f32], &&str)| {
            self.0.embed(text, kind, variant).map(|vector| vector.iter().for_each(|vector| row.copy_from_slice(vector)))
        };
        detached(py, || values.par_chunks_mut(dim).zip(&texts).try_for_each(fill))?;
        values.into_pyarray(py).reshape([texts.len(), dim])
    }
}

fn json<T: Serialize>(py: Python<'_>, work: impl FnOnce() -> core::Result<T> + Send) -> PyResult<String> {
    detached(py, || anyhow::Ok(serde_json::to_string(&work()?)?))
}

fn named<T: FromStr + strum::VariantNames>(what: &str, name: &str) -> PyResult<T> {
    let unknown =
        |_| raised(Error::WrongCall(format!("{name:?} is no {what}; give one of {}", T::VARIANTS.join(", "))));
    name.to_lowercase().parse().map_err(unknown)
}

fn variant_named(name: Option<String>) -> PyResult<Option<core::Variant>> {
    name.map(|name| named("variant", &name)).transpose()
}

fn context((after, clicked, user): Before) -> core::Result<Context> {
    after.iter().chain(&clicked).chain(&user).try_for_each(|text| check_text(text).map(drop))?;
    Ok(Context { after, clicked, user })
}

fn borrowed(texts: &[String]) -> core::Result<Vec<&str>> {
    texts.iter().map(|text| check_text(text)).collect()
}
