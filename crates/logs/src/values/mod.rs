//! What single values mean: times, numbers, event names and user agents.

pub(crate) mod agent;
pub(crate) mod html;
pub(crate) mod kind;
pub(crate) mod number;
pub(crate) mod time;
mod written_time;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
pub(crate) use session2vec_text::{is_one_of, trim};

const MISSING_MARKS: [&str; 3] = ["-", "\\N", "NA"];
const MISSING_SHORT: [&str; 7] = ["nan", "nat", "n/a", "null", "none", "<na>", "#n/a"];
const MISSING_LONG: [&str; 4] = ["(null)", "(none)", "undefined", "(not set)"];
const NOBODY: [&str; 6] = ["anonymous", "anon", "guest", "unknown", "-1", "00000000-0000-0000-0000-000000000000"];

/// What logs write in place of a user's or a session's id.
pub fn unknown_ids() -> impl Iterator<Item = &'static str> {
    MISSING_MARKS.into_iter().chain(MISSING_SHORT).chain(MISSING_LONG).chain(NOBODY)
}

/// `text`, or nothing if it is what databases and spreadsheets write for a missing value.
#[inline]
pub(crate) fn present(text: &str) -> &str {
    let missing = match text.len() {
        1 | 2 => MISSING_MARKS.contains(&text),
        3 | 4 => is_one_of(text, &MISSING_SHORT),
        6 | 9 => is_one_of(text, &MISSING_LONG),
        _ => false,
    };
    if missing { "" } else { text }
}

pub(crate) fn non_empty(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

/// `id`, or nothing if it is what logs write for somebody unknown.
pub(crate) fn person_id(id: &str) -> &str {
    if is_one_of(id, &NOBODY) { "" } else { session2vec_data::clean_id(present(id)) }
}

/// Finds any of a few words in a text, in any ASCII case and in one pass.
pub(crate) struct Words(AhoCorasick);

impl Words {
    pub fn new(words: &[&str]) -> Words {
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA));
        Words(builder.build(words).expect("a few short words are within its limits"))
    }

    pub fn any_in(&self, text: &str) -> bool {
        self.0.is_match(text)
    }
}
