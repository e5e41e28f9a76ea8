//! Whether a title has the query's words in the very forms that were typed. Stems make "stitch" and "stitches" one.

use super::features::{Feature, Features};

/// Only so much of a title is read.
const READ_BYTES: usize = 127;
const MOST_WORDS: usize = 32;

/// The first words of a normalised text.
pub(crate) fn typed_words(text: &str) -> Vec<String> {
    words(text).take(MOST_WORDS).map(String::from).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The same of at most [`READ_BYTES`]. Their ends are found in bits, since a branch on each byte is often mispredicted.
fn ascii_words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_word = |byte: &u8| ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10);
    let bits =
        |bytes: &[u8]| bytes.iter().enumerate().fold(0, |bits, (at, byte)| bits | u64::from(is_word(byte)) << at);
    let (first, rest) = text.split_at(text.len().min(64));
    let in_words = u128::from(bits(first)) | u128::from(bits(rest)) << 64;
    let mut edges = in_words ^ in_words << 1;
    let mut next_edge = move || {
        let at = (edges != 0).then(|| edges.trailing_zeros() as usize)?;
        edges &= edges - 1;
        Some(at)
    };
    std::iter::from_fn(move || Some(&text[next_edge()?..next_edge()?]))
}

/// Fills them in for a document with this `title` in UTF-8, whose coverage is measured already.
pub(crate) fn measure(typed: &[String], title: &[u8], features: &mut Features) {
    let title = &title[..title.len().min(READ_BYTES)];
    if features[Feature::Coverage] == 0.0 || typed.is_empty() {
        return;
    }
    // Most titles need no decoding, which would take longer than the rest.
    [features[Feature::Verbatim], features[Feature::VerbatimPrecision]] = if title.is_ascii() {
        shares(typed, ascii_words(title))
    } else {
        shares(typed, words(&String::from_utf8_lossy(title).to_lowercase()).map(str::as_bytes))
    };
}

/// Of the `typed` words that are in the `title`, and of the title's that were typed.
fn shares<'t>(typed: &[String], title: impl Iterator<Item = &'t [u8]>) -> [f32; 2] {
    let mut found = 0_u32;
    let mut matched = 0;
    let mut all = 0;
    for word in title {
        let places = typed.iter().enumerate().filter(|(_, typed)| typed.as_bytes().eq_ignore_ascii_case(word));
        let places = places.fold(0, |places, (place, _)| places | 1 << place);
        found |= places;
        matched += u32::from(places != 0);
        all += 1;
    }
    [found.count_ones() as f32 / typed.len() as f32, matched as f32 / all.max(1) as f32]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_count_only_with_their_own_endings_in_any_case() {
        let shares = |query: &str, title: &str| {
            let mut features = Features::default();
            features[Feature::Coverage] = 1.0;
            measure(&typed_words(query), title.as_bytes(), &mut features);
            [features[Feature::Verbatim], features[Feature::VerbatimPrecision]]
        };
        assert_eq!(shares("red stitch", "Stitches: RED, in colour"), [0.5, 0.25]);
        assert_eq!(shares("z9", &format!("{} Z9{}", "a".repeat(62), " b".repeat(40))), [1.0, 1.0 / 33.0]);
        assert_eq!(shares("öl", "ÖL Öle"), [1.0, 0.5]);
    }
}
