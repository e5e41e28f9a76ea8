//! One spelling for text that differs only in case, width, spacing or invisible marks.

use icu_casemap::CaseMapper;
use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;

/// `text` in NFKC, case-folded, without invisible marks, and with single spaces between its words.
pub fn normalise(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    normalise_into(text, &mut out);
    out
}

/// As [`normalise`], replacing the contents of `out`, so that a loop allocates once.
pub fn normalise_into(text: &str, out: &mut String) {
    out.clear();
    if text.is_ascii() {
        if is_plainly_spaced(text.as_bytes()) {
            out.push_str(text);
        } else {
            push_spaced(text, out);
        }
        out.make_ascii_lowercase();
        return;
    }
    let invisible = CodePointSetData::new::<DefaultIgnorableCodePoint>();
    let nfkc = ComposingNormalizerBorrowed::new_nfkc();
    let composed: String = nfkc.normalize_iter(text.chars().filter(|c| !invisible.contains(*c))).collect();
    // Folding can undo composition, so compose once more after it.
    push_spaced(&nfkc.normalize(&CaseMapper::new().fold_string(&composed)), out);
    // NFKC splits the Thai and Lao vowel am in two, and no dictionary then knows the word.
    for (parts, vowel) in [("\u{e4d}\u{e32}", "\u{e33}"), ("\u{ecd}\u{eb2}", "\u{eb3}")] {
        if out.contains(parts) {
            *out = out.replace(parts, vowel);
        }
    }
}

/// `text` without the spaces, control characters and byte-order marks at its ends.
#[inline]
pub fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim_matches(|c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{200b}')),
    }
}

/// Whether `text` is one of `words`, in any ASCII case.
pub fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn is_plainly_spaced(bytes: &[u8]) -> bool {
    let mut previous = b' ';
    let mut plain = true;
    for &byte in bytes {
        plain &= !byte.is_ascii_control() & ((byte != b' ') | (previous != b' '));
        previous = byte;
    }
    plain && previous != b' '
}

fn push_spaced(text: &str, out: &mut String) {
    for word in text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()) {
        if !out.is_empty() {
            out.push(' ');
        }
        out.push_str(word);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_text_agree() {
        for (typed, expected) in [
            ("  Rain\t JACKET ", "rain jacket"),
            ("Cafe\u{301}", "café"),
            ("ＰＳ５\u{3000}Pro", "ps5 pro"),
            ("Straße", "strasse"),
            ("ΟΔΟΣ", "οδοσ"),
            ("rain\u{a0}jack\u{ad}et\u{200b}", "rain jacket"),
            ("ทำ ท\u{e4d}\u{e32}", "ทำ ทำ"),
            ("a\0b", "a b"),
            ("", ""),
        ] {
            assert_eq!(normalise(typed), expected);
            assert_eq!(normalise(expected), expected);
        }
    }
}
