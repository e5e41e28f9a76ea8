//! Whether a title has the query's words in the very forms that were typed. Stems make "stitch" and "stitches" one.

use super::features::{Feature, Features};

/// Only so much of a title is read.
const READ_BYTES: usize = 256;
const MOST_WORDS: usize = 32;

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The first words of a normalised text.
pub(crate) fn typed_words(text: &str) -> Vec<String> {
    words(text).take(MOST_WORDS).map(String::from).collect()
}

/// Fills them in for a document with this `title`, whose coverage is measured already.
pub(crate) fn measure(typed: &[String], title: &str, features: &mut Features) {
    if features[Feature::Coverage] == 0.0 || typed.is_empty() {
        return;
    }
    let title = &title[..title.floor_char_boundary(READ_BYTES)];
    let lowered = (!title.is_ascii()).then(|| title.to_lowercase());
    let mut found = 0_u32;
    let mut matched = 0;
    let mut all = 0;
    for word in words(lowered.as_deref().unwrap_or(title)) {
        let places = typed.iter().enumerate().filter(|(_, typed)| typed.eq_ignore_ascii_case(word));
        let places = places.fold(0, |places, (place, _)| places | 1 << place);
        found |= places;
        matched += u32::from(places != 0);
        all += 1;
    }
    features[Feature::Verbatim] = found.count_ones() as f32 / typed.len() as f32;
    features[Feature::VerbatimPrecision] = matched as f32 / all.max(1) as f32;
}
