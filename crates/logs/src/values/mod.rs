//! What single values mean: times, numbers, documents, event names and user agents.

pub(crate) mod agent;
pub(crate) mod doc;
pub(crate) mod kind;
pub(crate) mod number;
pub(crate) mod results_page;
pub(crate) mod time;
pub(crate) mod url;
mod written_time;

/// `text` without the spaces, control characters and byte-order marks at its ends.
#[inline]
pub(crate) fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim_matches(|c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{200b}')),
    }
}

pub(crate) fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// `text`, or nothing if it is what databases and spreadsheets write for a missing value.
#[inline]
pub(crate) fn present(text: &str) -> &str {
    let missing = match text.len() {
        1 | 2 => matches!(text, "-" | "\\N" | "NA"),
        3 | 4 => is_one_of(text, &["nan", "nat", "n/a", "null", "none", "<na>", "#n/a"]),
        6 | 9 => is_one_of(text, &["(null)", "(none)", "undefined", "(not set)"]),
        _ => false,
    };
    if missing { "" } else { text }
}

pub(crate) fn non_empty(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

/// `id`, or nothing if it is what logs write for somebody unknown.
pub(crate) fn person_id(id: &str) -> &str {
    let unknown =
        is_one_of(id, &["anonymous", "anon", "guest", "unknown", "-1", "00000000-0000-0000-0000-000000000000"]);
    if unknown { "" } else { doc::clean_id(present(id)) }
}
