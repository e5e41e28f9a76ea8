//! Word breaks.

use std::sync::LazyLock;

use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};

use crate::korean;
use crate::script::{is_hangul, is_unspaced, is_word_char};

static DICTIONARY: LazyLock<WordSegmenterBorrowed<'static>> =
    LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));

/// Calls `each` with the words of a normalised text, in any script.
pub(crate) fn for_each_word<'t>(text: &'t str, mut each: impl FnMut(&'t str)) {
    for_each_run(text, |run| {
        if run.starts_with(is_hangul) {
            korean::for_each_part(run, &mut each);
        } else if run.starts_with(is_unspaced) {
            let mut start = 0;
            for end in DICTIONARY.segment_str(run).skip(1) {
                each(&run[start..end]);
                start = end;
            }
        } else {
            each(run);
        }
    });
}

/// Calls `each` with every word of a spaced script, and every unbroken stretch of an unspaced one.
fn for_each_run<'t>(text: &'t str, mut each: impl FnMut(&'t str)) {
    let mut rest = text;
    while let Some(start) = rest.find(is_word_char) {
        rest = &rest[start..];
        let end = if rest.starts_with(is_unspaced) {
            rest.find(|c| !(is_unspaced(c) && is_word_char(c))).unwrap_or(rest.len())
        } else if rest.starts_with(is_hangul) {
            rest.find(|c| !is_hangul(c)).unwrap_or(rest.len())
        } else {
            word_end(rest)
        };
        each(&rest[..end]);
        rest = &rest[end..];
    }
}

/// The length of the word that `text` starts with.
fn word_end(text: &str) -> usize {
    let mut end = 0;
    loop {
        end += text.as_bytes()[end..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let mut ahead = text[end..].chars();
        match ahead.next() {
            None | Some(' ') => return end,
            Some(c) if is_word_char(c) && !is_unspaced(c) && !is_hangul(c) => end += c.len_utf8(),
            Some(c) if joins(text[..end].chars().next_back(), c, ahead.next()) => end += c.len_utf8(),
            Some(_) => return end + language_suffix(&text[..end], &text[end..]),
        }
    }
}

/// Whether the punctuation `mark` is inside a word.
fn joins(before: Option<char>, mark: char, after: Option<char>) -> bool {
    let (Some(before), Some(after)) = (before, after) else { return false };
    match mark {
        '.' | ',' | '/' => before.is_ascii_digit() && after.is_ascii_digit(),
        '-' => before.is_ascii_alphabetic() && after.is_ascii_digit(),
        '\'' | '’' => before.is_alphabetic() && after.is_ascii_alphabetic(),
        _ => false,
    }
}

/// The length of the `++` or `#` that makes a single letter a name.
fn language_suffix(word: &str, rest: &str) -> usize {
    let ends_name =
        |suffix: &&str| rest.strip_prefix(suffix).is_some_and(|after| !after.starts_with(char::is_alphabetic));
    let is_letter = word.len() == 1 && word.starts_with(char::is_alphabetic);
    ["++", "#"].into_iter().find(|suffix| is_letter && ends_name(suffix)).map_or(0, str::len)
}

/// The readable part of a URL or path, as text that can stand in for a title. A bare id has none.
pub fn url_words(doc: &str) -> String {
    const PLUMBING: [&str; 12] =
        ["www", "com", "org", "net", "htm", "html", "shtml", "php", "asp", "aspx", "jsp", "index"];
    if !doc.contains(['/', '.', '-', '_', ' ']) {
        return String::new();
    }
    let address = doc.split_once("://").map_or(doc, |(_, address)| address);
    let decoded = percent_encoding::percent_decode_str(address).decode_utf8_lossy();
    let is_plumbing = |word: &str| PLUMBING.iter().any(|plumbing| word.eq_ignore_ascii_case(plumbing));
    let words: Vec<&str> =
        decoded.split(|c| !is_word_char(c)).filter(|word| !word.is_empty() && !is_plumbing(word)).collect();
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Analyser;

    #[test]
    fn words_break_where_a_reader_would() {
        for (text, expected) in [
            ("storm shell, blue!", "storm|shell|blue"),
            ("3.5mm jack. 1/2 in. ab-1200 12-gauge", "3.5mm|jack|1/2|in|ab-1200|12|gauge"),
            ("c++ and c# but a+b, c++11", "c++|and|c#|but|a|b|c++|11"),
            ("men's 'quoted' café", "men's|quoted|café"),
            ("हिन्दी भाषा", "हिन्दी|भाषा"),
            ("北京大学ps5游戏。", "北京|大学|ps5|游戏"),
            ("밥을 ps5는 LG전자에서", "밥|을|ps5|는|lg|전자|에서"),
            ("東京の天気予報", "東京|の|天気|予報"),
            ("ฉันทำงานที่บ้าน", "ฉัน|ทำงาน|ที่|บ้าน"),
            ("🙂 … --", ""),
        ] {
            assert_eq!(Analyser::default().words(&crate::normalise(text)).join("|"), expected);
        }
        assert_eq!(
            Analyser { word_breaks: crate::WordBreaks::Spaces, ..Analyser::default() }.words("밥을 東京の a.b !"),
            ["밥을", "東京の", "a.b", "!"]
        );
    }

    #[test]
    fn any_text_breaks_into_words_that_are_in_it() {
        let alphabet: Vec<char> = "ac1 .-/'’+#é\u{301}北ー・ก\u{e31}๏밥을🙂".chars().collect();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: String = (0..rng.usize(..8)).filter_map(|_| rng.choice(&alphabet)).collect();
            for word in Analyser::default().words(&text) {
                assert!(word.starts_with(is_word_char) && text.contains(word), "{word:?} in {text:?}");
            }
        }
    }

    #[test]
    fn a_url_gives_its_readable_words() {
        assert_eq!(url_words("https://www.shop.com/caf%C3%A9_tables/oak-2.html"), "shop café tables oak 2");
        assert_eq!(url_words("B2"), "");
    }
}
