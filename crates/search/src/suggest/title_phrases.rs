//! Phrases of the catalogue's titles that someone might search for, so that completion works on a site's first day.

use std::cmp::Reverse;

use hashbrown::HashMap;
use rayon::prelude::*;
use session2vec_text::{Analyser, clauses, is_function_word, is_paired};
use xxhash_rust::xxh3::xxh3_64;

use crate::spelling::{HeldTexts, span_in};

/// Phrases come from this many titles, the most clicked first. The words of the others still finish a query.
pub const PHRASE_TITLES: usize = 20_000;
const READ_BYTES: usize = 200;
/// A title's first clause is a phrase if it has at most this many words, and so is a run that several titles share.
const CLAUSE_WORDS: usize = 6;
const RUN_WORDS: usize = 3;
/// A run is a whole name if a clause ends with it at least once in this many times. "cordless" never does.
const USES_AN_ENDING: u32 = 6;
/// A word that starts this many titles, and most of those that have it, is a brand.
const BRAND_TITLES: u32 = 10;

/// A phrase, and a document whose title has it.
pub(super) struct TitlePhrase {
    pub text: String,
    pub doc: u32,
    /// Below 1, so that whatever people have searched for comes first.
    pub weight: f32,
}

#[derive(Default)]
struct Uses<'t> {
    doc: u32,
    titles: u32,
    endings: u32,
    openings: u32,
    is_name: bool,
    worth: f32,
    /// The word that most often comes before it, if any does, and by what margin: Boyer and Moore's majority vote.
    before: &'t str,
    margin: u32,
}

/// One place where a title has a run of words.
struct Run<'t> {
    text: &'t str,
    /// The word before it, unless that is a number or a function word.
    before: &'t str,
    /// Whether a name ends here, and whether it is all of the title's first clause.
    is_ending: bool,
    is_name: bool,
    /// Whether it is the title's first word.
    is_brand: bool,
}

pub(super) fn of(held: &HeldTexts<'_>) -> Vec<TitlePhrase> {
    let mut docs: Vec<usize> = (0..held.titles.len()).filter(|&doc| !held.titles[doc].is_empty()).collect();
    docs.sort_by_cached_key(|&doc| (Reverse(held.docs[doc].1), xxh3_64(held.titles[doc].as_bytes())));
    docs.truncate(PHRASE_TITLES);
    let read = |&doc: &usize| {
        let title = held.titles[doc];
        let end =
            if title.len() > READ_BYTES { title[..title.floor_char_boundary(READ_BYTES)].rfind(' ') } else { None };
        // Normalising would turn a trademark sign into letters.
        held.analyser
            .presentable(&title[..end.unwrap_or(title.floor_char_boundary(READ_BYTES))].replace(['™', '®', '©'], ""))
    };
    let titles: Vec<String> = docs.par_iter().map(read).collect();

    let mut found: HashMap<&str, Uses> = HashMap::new();
    for (title, &doc) in titles.iter().zip(&docs) {
        let worth = 1.0 + (held.docs[doc].1 as f32).ln_1p();
        for_each_run(held.analyser, title, |Run { text, before, is_ending, is_name, is_brand }| {
            let uses = found.entry(text).or_insert_with(|| Uses { doc: doc as u32, ..Uses::default() });
            uses.titles += 1;
            uses.endings += u32::from(is_ending);
            uses.openings += u32::from(is_brand);
            uses.is_name |= is_name || uses.openings >= BRAND_TITLES && 2 * uses.openings > uses.titles;
            uses.worth += worth;
            if uses.margin == 0 {
                uses.before = before;
            }
            uses.margin = if uses.before == before { uses.margin + 1 } else { uses.margin - 1 };
        });
    }
    let is_fit = |text: &str, uses: &Uses| {
        let is_shared = uses.titles > 1 || !text.contains(' ');
        // Like the "serve coffee maker" of "single serve coffee maker".
        let is_fragment =
            !uses.before.is_empty() && 3 * uses.margin >= uses.titles && (uses.titles > 1 || text.contains(' '));
        uses.is_name || is_shared && !is_fragment && uses.endings * USES_AN_ENDING >= uses.titles
    };
    let phrase = |(text, uses): (&str, Uses)| TitlePhrase {
        text: text.into(),
        doc: uses.doc,
        weight: uses.worth / (uses.worth + 10.0),
    };
    let mut phrases: Vec<_> = found.into_iter().filter(|(text, uses)| is_fit(text, uses)).map(phrase).collect();
    phrases.par_sort_unstable_by(|a, b| a.text.cmp(&b.text));
    phrases
}

/// Calls `each` with every run of words that could be a phrase.
fn for_each_run<'t>(analyser: Analyser, title: &'t str, mut each: impl FnMut(Run<'t>)) {
    for (place, clause) in clauses(title).enumerate() {
        let words = words(analyser, clause);
        let text = |run: &[&str]| &clause[span_in(clause, run[0]).start..span_in(clause, run[run.len() - 1]).end];
        let is_plain =
            |word: &str| word.chars().all(|c| !c.is_ascii() || c.is_ascii_alphabetic() || matches!(c, '-' | '\''));
        let is_content: Vec<bool> =
            words.iter().map(|word| is_plain(word) && word.len() > 2 && !is_function_word(word)).collect();
        let is_name = place == 0 && (1..=CLAUSE_WORDS).contains(&words.len()) && is_content.contains(&true);
        // A clause that ends with a size may have been cut at the dash of a range.
        let is_name = is_name
            && (clause.len() == title.len()
                || is_content[words.len() - 1]
                || title[span_in(title, clause).end..].starts_with([':', ',']));
        if is_name {
            each(Run { text: text(&words), before: "", is_ending: true, is_brand: false, is_name });
        }
        for start in (0..words.len()).filter(|&start| is_content[start]) {
            for end in (start + 1..=words.len()).take(RUN_WORDS).filter(|&end| is_content[end - 1]) {
                let run = &words[start..end];
                let is_ending = words.get(end).is_none_or(|next| is_function_word(next) || is_paired(next));
                let is_worded = run.iter().all(|word| word.chars().all(|c| !c.is_ascii_digit() && c != '.'));
                // One Chinese character is seldom a word.
                let has_edges = [run[0], run[run.len() - 1]].iter().all(|word| word.chars().nth(1).is_some());
                // A long word after a hyphen is a label, as in "Sink-DISCONTINUED".
                let is_labelled =
                    run[run.len() - 1].rsplit_once('-').is_some_and(|(_, label)| label.chars().count() > 7);
                if is_worded && has_edges && !is_labelled && !(is_name && run.len() == words.len()) {
                    let is_brand = place == 0 && end == 1;
                    let is_ending = is_ending && (run.len() == 1 || !is_paired(run[0]) || end == words.len());
                    let before = if start > 0 && is_content[start - 1] { words[start - 1] } else { "" };
                    each(Run { text: text(run), before, is_ending, is_brand, is_name: false });
                }
            }
        }
    }
}

/// What stands between spaces, without quotation marks or a full stop, and the words of Chinese and Japanese.
fn words(analyser: Analyser, clause: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for spaced in clause.split(' ') {
        if spaced.char_indices().any(|(at, _)| is_paired(&spaced[at..])) {
            analyser.for_each_word(spaced, |word| words.push(word));
        } else {
            let word = spaced.trim_matches(|c: char| c.is_ascii_punctuation() && !matches!(c, '+' | '#' | '&' | '%'));
            words.extend((!word.is_empty()).then_some(word));
        }
    }
    words
}
