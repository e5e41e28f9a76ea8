//! The text of a value that a shop keeps as HTML.

use std::borrow::Cow;

use html_escape::decode_html_entities;

/// `value` without tags and entities. One with no closing tag or line break, such as `Vec<T>`, has no tags.
pub(crate) fn plain_text(value: &str) -> Cow<'_, str> {
    if !value.contains("</") && !value.contains("<br") {
        return decode_html_entities(value);
    }
    let mut pieces = value.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_tag = piece.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '/' | '!'));
        match piece.split_once('>').filter(|_| is_tag) {
            Some((_, after)) => text.extend([" ", after]),
            None => text.extend(["<", piece]),
        }
    }
    decode_html_entities(&text).split_whitespace().collect::<Vec<_>>().join(" ").into()
}
