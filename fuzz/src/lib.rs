//! What every fuzz target checks: no panic, every row accounted for, and well-formed sessions.

use session2vec_corpus::{Corpus, EarlierModel, Inputs, Job, Settings};
use session2vec_data::Session;
use session2vec_logs::{Audit, Error, Format, ReadOptions, read_catalog, read_lines, read_sessions};
use tempfile::NamedTempFile;

thread_local! {
    static FILE: NamedTempFile = NamedTempFile::new().unwrap();
    static CATALOG: NamedTempFile = NamedTempFile::new().unwrap();
    static SETTINGS: Settings = Settings { threads: Some(1), memory: Some(1 << 30), ..Settings::default() };
}

/// Reads `bytes` as a log in `format`, or in whichever it is recognised as.
pub fn log(bytes: &[u8], format: Option<Format>) {
    if let Some(path) = saved(bytes) {
        let options = ReadOptions { format, threads: 1, ..ReadOptions::default() };
        check(read_sessions(&[path], &options, check_session));
    }
}

/// Reads `bytes` as a catalogue and as plain text.
pub fn catalog_and_text(bytes: &[u8]) {
    if let Some(path) = saved(bytes) {
        let options = ReadOptions { threads: 1, ..ReadOptions::default() };
        check(read_catalog(&path, &options, |item| {
            assert!(!item.id.is_empty());
            Ok(())
        }));
        check(read_lines(&path, &options, |line| {
            assert!(!line.contains(['\n', '\r']));
            Ok(())
        }));
    }
}

/// Joins `catalog` to a log that clicks each line of `docs`, and to a model that holds them.
pub fn join(catalog: &[u8], docs: &[u8]) {
    let docs = String::from_utf8_lossy(docs);
    let log = docs.lines().fold("query\tdoc\n".to_owned(), |log, doc| log + "hat\t" + doc + "\n");
    let Some(log) = saved(log.as_bytes()).filter(|_| !is_binary(catalog)) else { return };
    let path = CATALOG.with(|file| file.path().to_owned());
    std::fs::write(&path, catalog).unwrap();
    let inputs = Inputs { logs: vec![log], catalog: Some(path), ..Inputs::default() };
    SETTINGS.with(|settings| {
        let job = Job::unwatched(settings).unwrap();
        let held: Vec<_> = docs.lines().collect();
        let model = EarlierModel { docs: &held, profile_key: None };
        let update = Corpus::read_after(&Inputs { logs: Vec::new(), ..inputs.clone() }, None, Some(model), job);
        for corpus in [Corpus::read(&inputs, job), update].into_iter().flatten() {
            corpus
                .sessions
                .for_each(|session| {
                    assert!(session.clicks.iter().all(|click| (click.doc as usize) < corpus.docs.len()))
                })
                .unwrap();
        }
    });
}

/// Reads `bytes` as a log, if they start as a Parquet file or a zip archive does.
pub fn binary(bytes: &[u8]) {
    if is_binary(bytes) {
        let path = FILE.with(|file| file.path().to_owned());
        std::fs::write(&path, bytes).unwrap();
        let options = ReadOptions { threads: 1, file_memory: 64 << 20, ..ReadOptions::default() };
        check(read_sessions(&[path], &options, check_session));
    }
}

fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PAR1") || bytes.starts_with(b"PK")
}

/// Parquet files and workbooks are left to [`binary`].
fn saved(bytes: &[u8]) -> Option<std::path::PathBuf> {
    let path = FILE.with(|file| file.path().to_owned());
    std::fs::write(&path, bytes).unwrap();
    (!is_binary(bytes)).then_some(path)
}

fn check(read: Result<Audit, Error>) {
    match read {
        Ok(Audit { counts, .. }) => assert_eq!(counts.rows_read, counts.rows_used + counts.rows_dropped()),
        Err(error) => assert!(!error.to_string().contains(char::is_control)),
    }
}

fn check_session(session: &Session<'_>) -> Result<(), Error> {
    assert!(!session.searches.is_empty());
    for search in session.searches {
        assert!(!search.query.is_empty() && search.count > 0);
        for (index, click) in search.clicks.iter().enumerate() {
            assert!(!click.doc.is_empty() && click.count > 0 && click.rank != Some(0));
            assert!(click.dwell.is_none_or(|dwell| dwell.is_finite() && dwell >= 0.0));
            assert!(search.clicks[..index].iter().all(|other| other.doc != click.doc));
        }
    }
    Ok(())
}

/// libFuzzer's hook ends the process at any panic, even one that the reader turns into an error.
pub fn ignore_caught_panics() {
    std::panic::set_hook(session2vec_logs::ignoring_caught_panics(std::panic::take_hook()));
}
