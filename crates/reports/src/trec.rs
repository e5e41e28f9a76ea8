//! TREC's qrels and runs.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;

use session2vec_data::{Error, Result, clean_doc};
use session2vec_logs::{Audit, Judged, JudgedPair, ReadOptions, read_lines};
use session2vec_text::normalise;

use crate::judged::{Grades, JudgedSet};

/// A key as a run writes it: fields are split at white space, so that and `%` before it are percent-encoded.
pub(crate) fn run_id(key: &str) -> String {
    if !key.contains(char::is_whitespace) {
        return key.into();
    }
    let mut id = String::new();
    for c in key.chars() {
        if c.is_whitespace() || c == '%' {
            c.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| _ = write!(id, "%{byte:02X}"));
        } else {
            id.push(c);
        }
    }
    id
}

/// Calls `each` with the lines that are not empty. It returns what is wrong with one, if anything is.
pub(crate) fn for_each_line(
    path: &Path,
    options: &ReadOptions,
    mut each: impl FnMut(&str) -> Result<(), String>,
) -> Result<Audit> {
    let mut number = 0;
    read_lines(path, options, |line| {
        number += 1;
        let read = if line.trim().is_empty() { Ok(()) } else { each(line.trim()) };
        read.map_err(|problem| Error::Insufficient(format!("{}, line {number}: {problem}", path.display())))
    })
}

impl JudgedSet {
    /// Reads qrels (`topic 0 doc grade`), with each topic's text from lines of `topic text`.
    ///
    /// As in trec_eval, a grade of 0 or less has no gain.
    pub fn read_qrels(qrels: &Path, topics: &Path, judged: Judged, options: &ReadOptions) -> Result<Self> {
        let mut texts = HashMap::new();
        for_each_line(topics, options, |line| {
            let (topic, text) = line.split_once(char::is_whitespace).ok_or("give a topic's id, a tab and its text")?;
            texts.insert(topic.to_string(), normalise(text));
            Ok(())
        })?;
        let mut grades = Grades::default();
        let audit = for_each_line(qrels, options, |line| {
            let fields: Vec<&str> = line.split_whitespace().collect();
            let [topic, _, doc, grade] = fields[..] else {
                return Err("qrels have four fields: topic 0 doc grade".into());
            };
            let grade: i32 = grade.parse().map_err(|_| format!("the grade {grade:?} is not a whole number"))?;
            let subject = texts.get(topic).ok_or_else(|| format!("topic {topic:?} is not in {}", topics.display()))?;
            grades.add(
                Some(topic),
                &JudgedPair { subject, candidate: &clean_doc(doc), title: None, grade: grade.max(0).into() },
            );
            Ok(())
        })?;
        grades.into_set(judged, Some(0.0), qrels, audit)
    }

    /// Each list's topic and text, as lines that [`JudgedSet::read_qrels`] takes.
    pub fn topics(&self) -> String {
        self.lists.iter().map(|list| format!("{}\t{}\n", list.id, list.subject.replace(['\n', '\r'], " "))).collect()
    }
}
