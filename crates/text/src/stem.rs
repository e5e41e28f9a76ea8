//! Stems: Snowball's for the Latin script, Russian, Greek and Tamil, and light ones for Arabic and Hindi.

use std::borrow::Cow;

use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_properties::props::Script;
use rust_stemmers::{Algorithm, Stemmer};

use crate::Language;
use crate::fold::{fold, spell_umlauts_plainly};
use crate::script::script;

/// A stemmer's time can grow with the square of a token's length.
const LONGEST_STEMMED_BYTES: usize = 1 << 10;

/// Letters are folded before the stemmer sees them, so that a word has one stem with and without its accents.
pub(crate) fn stem(token: &str, language: Language) -> Cow<'_, str> {
    if token.len() > LONGEST_STEMMED_BYTES {
        return Cow::Borrowed(token);
    }
    if language == Language::Unspecified {
        return stem_of_format_1(token);
    }
    if token.starts_with(|c: char| c.is_ascii_digit()) {
        return Cow::Borrowed(token);
    }
    let folded = fold(token);
    let stem = match folded.chars().next().map(script) {
        Some(Script::Latin) => latin(&folded, language),
        Some(Script::Cyrillic) => snowball(Algorithm::Russian, &folded),
        Some(Script::Greek) => snowball(Algorithm::Greek, &folded),
        Some(Script::Tamil) => snowball(Algorithm::Tamil, &folded),
        Some(Script::Arabic) => arabic(&folded).into(),
        Some(Script::Devanagari) => without_suffix(&folded, &["ियों", "ियां", "ाओं", "ाएं", "ों", "ें", "े", "ा", "ी"]).into(),
        _ => folded.to_string(),
    };
    Cow::Owned(if stem.is_empty() { token.into() } else { stem })
}

fn snowball(algorithm: Algorithm, word: &str) -> String {
    Stemmer::create(algorithm).stem(word).into_owned()
}

fn latin(word: &str, language: Language) -> String {
    let word = match (language, word.split_once('\'')) {
        (Language::French | Language::Italian, Some((article, noun))) if article.len() <= 4 => noun,
        (Language::Turkish, Some((name, _))) => name,
        _ => word,
    };
    let mut word = spell_umlauts_plainly(word, language).replace('\'', "");
    // The endings that a stemmer knows only with their accents.
    let (algorithm, accented): (Algorithm, &[(&str, &str)]) = match language {
        Language::Danish => (Algorithm::Danish, &[]),
        Language::Dutch => (Algorithm::Dutch, &[]),
        Language::Finnish => (Algorithm::Finnish, &[]),
        Language::French => (Algorithm::French, &[("ees", "ées"), ("ee", "ée"), ("ites", "ités"), ("ite", "ité")]),
        Language::German => (Algorithm::German, &[]),
        Language::Hungarian => (Algorithm::Hungarian, &[]),
        Language::Italian => (Algorithm::Italian, &[]),
        Language::Norwegian => (Algorithm::Norwegian, &[]),
        Language::Portuguese => (Algorithm::Portuguese, &[("ao", "ão"), ("oes", "ão"), ("aes", "ão")]),
        Language::Romanian => (Algorithm::Romanian, &[]),
        Language::Spanish => (Algorithm::Spanish, &[("acion", "ación"), ("ucion", "ución")]),
        Language::Swedish => (Algorithm::Swedish, &[]),
        Language::Turkish => (Algorithm::Turkish, &[]),
        Language::English | Language::Automatic | Language::Unspecified => (Algorithm::English, &[]),
    };
    if let Some(restored) =
        accented.iter().find_map(|(plain, ending)| Some([word.strip_suffix(plain)?, ending].concat()))
    {
        word = restored;
    }
    fold(&Stemmer::create(algorithm).stem(&word)).into_owned()
}

/// After Light10 (Larkey et al., 2007). Snowball's Arabic stemmer needs the letters that folding joins.
fn arabic(word: &str) -> &str {
    let articles = ["وال", "بال", "كال", "فال", "لل", "ال"];
    let bare = articles.iter().filter_map(|article| word.strip_prefix(article)).find(|rest| rest.chars().count() >= 2);
    without_suffix(bare.unwrap_or(word), &["ها", "ان", "ات", "ون", "ين", "يه", "ه", "ي"])
}

fn without_suffix<'w>(word: &'w str, suffixes: &[&str]) -> &'w str {
    let mut stems = suffixes.iter().filter_map(|suffix| word.strip_suffix(suffix));
    stems.find(|stem| stem.chars().count() >= 3).unwrap_or(word)
}

fn stem_of_format_1(token: &str) -> Cow<'_, str> {
    let is_dropped = |c: &char| matches!(c, '\'' | '’' | '\u{300}'..='\u{36f}');
    let decomposer = DecomposingNormalizerBorrowed::new_nfd();
    let plain: String = decomposer.normalize_iter(token.chars()).filter(|c| !is_dropped(c)).collect();
    if plain.is_ascii() && !plain.is_empty() {
        Cow::Owned(snowball(Algorithm::English, &plain))
    } else {
        Cow::Borrowed(token)
    }
}
