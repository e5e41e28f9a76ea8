//! A scratch folder to run the binary in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Folder(tempfile::tempdir().unwrap())
    }

    /// A folder with the example shop's `log.csv` and `catalog.csv`.
    pub fn shop() -> Self {
        let folder = Folder::new();
        let shop = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/shop");
        for name in ["log.csv", "catalog.csv"] {
            fs::copy(shop.join(name), folder.path(name)).unwrap();
        }
        folder
    }

    /// The shop, with `m.s2v` trained on one thread with these further flags.
    pub fn trained(flags: &str) -> Self {
        let folder = Folder::shop();
        folder.ok(&format!("train log.csv --catalog catalog.csv -o m.s2v --threads 1 {flags}"));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names of its files, in order.
    pub fn names(&self) -> Vec<String> {
        let names = self.0.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        Vec::from_iter(std::collections::BTreeSet::from_iter(names))
    }

    /// The checksum of each section of a model, by name.
    pub fn sections(&self, name: &str) -> std::collections::BTreeMap<String, Value> {
        let model = self.read(name);
        let (body, tail) = model.split_at(model.len() - 16);
        let length = u64::from_le_bytes(*tail.first_chunk().unwrap()) as usize;
        let contents: serde_json::Map<_, _> = serde_json::from_slice(&body[body.len() - length..]).unwrap();
        contents.into_iter().map(|(name, mut section)| (name, section["checksum"].take())).collect()
    }

    /// Runs a command line, in which single quotes keep words together.
    pub fn run(&self, line: &str, input: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_session2vec"));
        for (part, is_quoted) in line.split('\'').zip([false, true].into_iter().cycle()) {
            if is_quoted {
                command.arg(part)
            } else {
                command.args(part.split_whitespace())
            };
        }
        command.current_dir(self.0.path()).write_stdin(input).output().unwrap()
    }

    /// Runs a command that must succeed, and returns its standard output and its standard error.
    #[track_caller]
    pub fn ok(&self, line: &str) -> (String, String) {
        let output = self.run(line, "");
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{line}: {errors}");
        (out, errors)
    }

    /// Runs a command that must exit with `code`, print no result, and say `cause`.
    #[track_caller]
    pub fn fails(&self, line: &str, code: i32, cause: &str) {
        let output = self.run(line, "");
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(code) && errors.contains(cause), "{line}: {}: {errors}", output.status);
        assert!(output.stdout.is_empty(), "{line}");
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json")).0).unwrap()
    }

    /// The keys of a command's results, in order.
    #[track_caller]
    pub fn keys(&self, line: &str) -> Vec<String> {
        let answer = self.json(line);
        answer["results"].as_array().unwrap().iter().map(|hit| hit["key"].as_str().unwrap().into()).collect()
    }

    /// Asserts that a command's first result is one of `expected`, which has `|` between them.
    #[track_caller]
    pub fn first_is(&self, line: &str, expected: &str) {
        let keys = self.keys(line);
        assert!(keys.first().is_some_and(|first| expected.split('|').any(|key| key == first)), "{line}: {keys:?}");
    }

    #[track_caller]
    pub fn vector(&self, line: &str) -> Vec<f32> {
        serde_json::from_value(self.json(line)["vector"].take()).unwrap()
    }
}

/// Asserts that two vectors agree as far as half precision allows.
#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f32]) {
    let largest = expected.iter().fold(0.0_f32, |largest, value| largest.max(value.abs()));
    assert!(found.len() == expected.len() && largest > 0.0);
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 4e-3 * largest), "{found:?} is not {expected:?}");
}

pub fn sum(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}
