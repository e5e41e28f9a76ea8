//! The tasks that `session2vec.spark` schedules.

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use session2vec::shards::{self, ShardRound};
use session2vec::{Error, Inputs, Settings};
use session2vec_cli::{Host, Progress};

use crate::commands::Interpreter;
use crate::errors::raised;
use crate::threads::detached;

/// The inputs and settings of one run, from the flags of `train`.
#[pyclass(frozen, module = "session2vec._native")]
pub struct Shards {
    inputs: Inputs,
    settings: Settings,
    /// Whether the log's rows say who searched.
    has_ids: bool,
}

impl Shards {
    fn shard(&self, logs: Vec<PathBuf>) -> Inputs {
        let mut reading = self.inputs.reading.clone();
        reading.may_be_empty = true;
        reading.is_share_of_users = self.has_ids;
        Inputs { logs, reading, ..Inputs::default() }
    }

    /// One thread makes a task repeat exactly.
    fn alone(&self) -> Settings {
        Settings { threads: Some(1), ..self.settings.clone() }
    }
}

#[pymethods]
impl Shards {
    #[new]
    fn new(flags: Vec<OsString>, has_ids: bool) -> PyResult<Self> {
        let (inputs, settings) = session2vec_cli::training(flags).map_err(raised)?;
        shards::check(&inputs, &settings).map_err(raised)?;
        Ok(Shards { inputs, settings, has_ids })
    }

    /// The role and name of each column that is recognised in the table at `header`.
    fn columns(&self, header: PathBuf) -> PyResult<Vec<(&'static str, String)>> {
        let Inputs { logs, reading, .. } = self.shard(vec![header]);
        let audit = session2vec_logs::read_sessions(&logs, &reading, |_| Ok::<_, Error>(())).map_err(raised)?;
        Ok(audit.files.into_iter().flat_map(|file| file.columns).collect())
    }

    fn times(&self, py: Python<'_>, logs: Vec<PathBuf>) -> PyResult<Option<(u32, u32)>> {
        detached(py, || shards::times(&self.shard(logs), &self.alone()))
    }

    fn count(&self, py: Python<'_>, logs: Vec<PathBuf>, times: Option<(u32, u32)>) -> PyResult<Vec<u8>> {
        detached(py, || shards::count(&self.shard(logs), &self.alone(), times))
    }

    /// The plan, the first tables, and what was read.
    fn start(&self, py: Python<'_>, tally: &[u8]) -> PyResult<(Vec<u8>, Vec<u8>, String)> {
        let host = Interpreter::default();
        let progress = Progress::new(&host);
        let (plan, tables) =
            detached(py, || shards::start(tally, &self.inputs, &self.alone(), &|event| progress.show(event)))?;
        Ok((plan, tables, host.log.take_lines()))
    }

    fn tune(&self, py: Python<'_>, plan: &[u8], logs: Vec<PathBuf>) -> PyResult<Vec<u8>> {
        detached(py, || shards::tune(plan, &self.shard(logs), &self.alone()))
    }

    fn learn(
        &self,
        py: Python<'_>,
        plan: &[u8],
        tables: &[u8],
        logs: Vec<PathBuf>,
        round: [usize; 4],
        pieces: usize,
    ) -> PyResult<Vec<Vec<u8>>> {
        let [shard, shards, round, rounds] = round;
        detached(py, || {
            shards::learn(
                plan,
                tables,
                &self.shard(logs),
                &self.alone(),
                ShardRound { shard, shards, round, rounds },
                pieces,
            )
        })
    }

    /// Saves the model, and says what it holds.
    fn finish(&self, py: Python<'_>, tally: &[u8], plan: &[u8], tables: &[u8], output: PathBuf) -> PyResult<String> {
        let space = detached(py, || shards::finish([tally, plan, tables], &self.inputs, &self.settings, &output))?;
        let host = Interpreter::default();
        session2vec_cli::write_trained(&mut host.log(), &space).map_err(raised)?;
        Ok(host.log.take_lines())
    }
}

#[pyfunction]
pub fn add_counts(py: Python<'_>, first: &[u8], second: &[u8]) -> PyResult<Vec<u8>> {
    detached(py, || shards::add_counts(first, second))
}

#[pyfunction]
pub fn with_tuning(py: Python<'_>, plan: &[u8], tuning: &[u8]) -> PyResult<Vec<u8>> {
    detached(py, || shards::with_tuning(plan, tuning))
}

#[pyfunction]
pub fn add_changes(py: Python<'_>, first: &[u8], second: &[u8]) -> PyResult<Vec<u8>> {
    detached(py, || shards::add_changes(first, second))
}

#[pyfunction]
pub fn apply(py: Python<'_>, tables: &[u8], changes: Vec<PyBackedBytes>) -> PyResult<(Vec<u8>, f64)> {
    detached(py, || shards::apply(tables, &Vec::from_iter(changes.iter().map(AsRef::as_ref))))
}

/// What logs write in place of an id, in lower case.
#[pyfunction]
pub fn unknown_ids() -> Vec<String> {
    session2vec_logs::unknown_ids().map(str::to_lowercase).collect()
}

/// How many ids one alias may join, and the rows up to which a log's only id is one person's.
#[pyfunction]
pub fn id_limits() -> (u8, u64) {
    (session2vec_logs::limits::IDS_AN_ALIAS, session2vec_logs::limits::ONLY_VISITOR_ROWS)
}
