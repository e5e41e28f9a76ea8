//! Errors as the exceptions of `session2vec.errors`.

use std::io;

use pyo3::PyErr;
use pyo3::exceptions::PyKeyboardInterrupt;
use session2vec::{Error, InputError};

pyo3::import_exception!(session2vec.errors, UsageError);
pyo3::import_exception!(session2vec.errors, DataError);
pyo3::import_exception!(session2vec.errors, ModelError);
pyo3::import_exception!(session2vec.errors, MemoryLimitError);

pub fn raised(error: impl Into<anyhow::Error>) -> PyErr {
    let error = error.into();
    let message = format!("{error:#}");
    // PyO3 picks the subclass of `OSError` by the kind.
    let system = |cause: &io::Error| io::Error::new(cause.kind(), message.clone()).into();
    // A job that calls back, as `sessions` does, passes on a reader's error as it is.
    let input = match error.downcast_ref() {
        Some(Error::Input(input)) => Some(input),
        _ => error.downcast_ref(),
    };
    if let Some(InputError::Io { cause, .. } | InputError::Spill(cause)) = input {
        return system(cause);
    }
    match error.downcast_ref::<Error>() {
        Some(Error::WrongCall(_) | Error::Diverged) => UsageError::new_err(message),
        Some(Error::BadModel { .. }) => ModelError::new_err(message),
        Some(Error::Memory { .. }) => MemoryLimitError::new_err(message),
        Some(Error::Stopped) => PyKeyboardInterrupt::new_err(message),
        Some(Error::System { cause, .. }) => system(cause),
        Some(Error::Input(_) | Error::Insufficient(_) | Error::Refused(_)) | None => DataError::new_err(message),
    }
}
