//! Phrases of the catalogue's titles that someone might search for, so that completion works on a site's first day.

use std::cmp::Reverse;

use hashbrown::HashMap;
use rayon::prelude::*;
use session2vec_text::{
    Analyser, clauses, is_broken_off, is_conjunction, is_function_word, is_paired, is_preposition, is_sentence_word,
};
use xxhash_rust::xxh3::xxh3_64;

use crate::spelling::{HeldTexts, span_in};

/// Phrases come from this many titles, the most clicked first. The words of the others still finish a query.
pub const PHRASE_TITLES: usize = 20_000;
const READ_BYTES: usize = 200;
/// A title's first clause is a phrase if it has at most this many words, and so is a run that several titles share.
const CLAUSE_WORDS: usize = 6;
const RUN_WORDS: usize = 3;
/// Chinese and Japanese words are shorter.
const UNSPACED_CLAUSE_WORDS: usize = 9;
/// A run that comes after this many different words needs none of them, or after fewer if it is longer: the
/// number is shared among its words.
const FREE_STARTS: u32 = 12;
/// A run is a whole name if a clause ends with it at least once in this many times. "cordless" never does.
const USES_AN_ENDING: u32 = 6;
/// A word that starts this many titles, and most of those that have it, is a brand.
const BRAND_TITLES: u32 = 10;
/// Model numbers count as one word: "series kitchen sinks" hangs on whichever comes before it.
const ANY_MODEL_NUMBER: &str = "0";

/// A phrase, and a document whose title has it.
pub(super) struct TitlePhrase {
    pub text: String,
    pub doc: u32,
    /// Below 1, so that whatever people have searched for comes first.
    pub weight: f32,
}

/// How the titles use one run of words.
#[derive(Default)]
struct Uses<'t> {
    doc: u32,
    titles: u32,
    endings: u32,
    openings: u32,
    /// How often it is all of a clause.
    alone: u32,
    is_name: bool,
    worth: f32,
    /// The word that comes before it, each time that one is tied to its start.
    befores: Vec<&'t str>,
}

impl<'t> Uses<'t> {
    fn add(&mut self, run: &Run<'t>, worth: f32) {
        self.titles += 1;
        self.endings += u32::from(run.is_ending);
        self.openings += u32::from(run.is_brand);
        self.alone += u32::from(run.is_alone);
        self.is_name |= run.is_name || self.openings >= BRAND_TITLES && 2 * self.openings > self.titles;
        self.worth += worth;
        self.befores.extend(Some(run.before).filter(|before| !before.is_empty()));
    }

    /// Whether it makes sense without the word before it.
    fn has_whole_start(&self, words: u32) -> bool {
        let mut befores = self.befores.clone();
        befores.sort_unstable();
        let mut counts: Vec<u32> = befores.chunk_by(PartialEq::eq).map(|same| same.len() as u32).collect();
        counts.sort_unstable_by_key(|&count| Reverse(count));
        let after_commonest = |befores: usize| counts.iter().take(befores).sum::<u32>();
        let unbound = self.titles - befores.len() as u32;
        // Like the "serve coffee maker" of "single serve coffee maker".
        let has_one_start = self.titles > 1 && 3 * after_commonest(1) >= 2 * self.titles;
        // Like the "mount skylight" of "deck mount" and "curb mount".
        let has_two_starts = self.titles > 2 && 10 * after_commonest(2) >= 9 * self.titles;
        let starts = counts.len() as u32 + u32::from(unbound > 0);
        let has_few_starts =
            4 * unbound < self.titles && starts < (FREE_STARTS / words).min((2 * self.titles).div_ceil(3));
        !has_one_start && (words == 1 || !has_two_starts && !has_few_starts)
    }

    fn is_fit(&self, text: &str) -> bool {
        let words = text.split(' ').count() as u32;
        let has_whole_start = || self.has_whole_start(words);
        if has_paired(text) {
            // With no spaces to go by, a run is a name only if it stands alone, or mostly ends its clause.
            let ends_clauses = 2 * self.endings >= self.titles && has_whole_start();
            return self.is_name || self.alone > 1 || ends_clauses;
        }
        self.is_name || self.titles >= words && has_whole_start() && self.endings * USES_AN_ENDING >= self.titles
    }
}

/// One place where a title has a run of words.
struct Run<'t> {
    text: &'t str,
    /// The word before it, unless that is a number, a unit or a word like "with".
    before: &'t str,
    /// Whether a name ends here, whether it is all of its clause, and whether it is the title's own name.
    is_ending: bool,
    is_alone: bool,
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
        for_each_run(held.analyser, title, |run| {
            found.entry(run.text).or_insert_with(|| Uses { doc: doc as u32, ..Uses::default() }).add(&run, worth);
        });
    }
    let phrase = |(text, uses): (&str, Uses)| TitlePhrase {
        text: text.into(),
        doc: uses.doc,
        weight: uses.worth / (uses.worth + 10.0),
    };
    let mut phrases: Vec<_> = found.into_iter().filter(|(text, uses)| uses.is_fit(text)).map(phrase).collect();
    phrases.par_sort_unstable_by(|a, b| a.text.cmp(&b.text));
    phrases
}

fn has_paired(text: &str) -> bool {
    !text.is_ascii() && text.char_indices().any(|(at, _)| is_paired(&text[at..]))
}

/// A size starts with its digits.
fn is_model_number(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && word.contains(|c: char| c.is_ascii_digit())
}

/// Calls `each` with every run of words that could be a phrase.
fn for_each_run<'t>(analyser: Analyser, title: &'t str, mut each: impl FnMut(Run<'t>)) {
    for (place, clause) in clauses(title).enumerate() {
        let span = span_in(title, clause);
        let words = words(analyser, clause);
        // What is in brackets is an aside, such as "batteries not included".
        if words.is_empty() || place > 0 && title[..span.start].ends_with(['(', '[']) {
            continue;
        }
        let text = |run: &[&str]| &clause[span_in(clause, run[0]).start..span_in(clause, run[run.len() - 1]).end];
        let is_plain =
            |word: &str| word.chars().all(|c| !c.is_ascii() || c.is_ascii_alphabetic() || matches!(c, '-' | '\''));
        let is_content =
            |word: &&str| is_plain(word) && word.len() > 2 && !is_function_word(word) && !is_sentence_word(word);
        let is_content: Vec<bool> = words.iter().map(is_content).collect();
        let rest = &title[span.end..];
        let whole =
            Run { text: text(&words), before: "", is_ending: true, is_alone: true, is_name: true, is_brand: false };
        let is_name = place == 0 && is_content.contains(&true);
        let is_name = if has_paired(clause) {
            // The first clause of a sentence is not what the sentence is about.
            let is_sentence = rest.contains(char::is_alphanumeric) && rest.starts_with([',', '。', '!', ';']);
            is_name && words.len() <= UNSPACED_CLAUSE_WORDS && !is_sentence && !is_broken_off(&words)
        } else {
            // A clause that ends with a size may have been cut at the dash of a range.
            let is_whole = rest.is_empty() || is_content[words.len() - 1] || rest.starts_with([':', ',']);
            is_name && words.len() <= CLAUSE_WORDS && is_whole
        };
        if is_name {
            each(whole);
        }
        for start in (0..words.len()).filter(|&start| is_content[start]) {
            let before = match words[..start] {
                [.., word] if is_content[start - 1] || word == "of" || is_paired(word) => word,
                // As in "side by side".
                [.., word, _] if word == words[start] => word,
                [.., word] if is_model_number(word) => ANY_MODEL_NUMBER,
                _ => "",
            };
            for end in (start + 1..=words.len()).take(RUN_WORDS).filter(|&end| is_content[end - 1]) {
                let run = &words[start..end];
                let is_alone = run.len() == words.len();
                if !is_well_formed(run) || is_name && is_alone {
                    continue;
                }
                let is_ending = match words.get(end) {
                    Some(next) if is_paired(next) => {
                        clause[..span_in(clause, next).start].ends_with(' ') || is_sentence_word(next)
                    }
                    // The "floor" of "floor and wall tile" ends nothing.
                    next => next.is_none_or(|next| is_function_word(next) && !is_conjunction(next)),
                };
                // Chinese words side by side are mostly no name, unless a space or the clause's start sets them apart.
                let is_apart = start == 0 || clause[..span_in(clause, run[0]).start].ends_with(' ');
                each(Run {
                    text: text(run),
                    before,
                    is_ending: is_ending && (run.len() == 1 || !is_paired(run[0]) || is_apart && end == words.len()),
                    is_alone,
                    is_name: false,
                    is_brand: place == 0 && end == 1,
                });
            }
        }
    }
}

/// Whether a run that starts and ends with content words could be a name.
fn is_well_formed(run: &[&str]) -> bool {
    const LONGEST_PART: usize = 7;
    let last = run[run.len() - 1];
    let is_worded = |word: &&str| {
        !word.contains(|c: char| c.is_ascii_digit() || c == '.') && !is_preposition(word) && !is_sentence_word(word)
    };
    // One Chinese character is seldom a word.
    let has_edges = [run[0], last].iter().all(|word| word.chars().nth(1).is_some());
    // A long word after a hyphen is a label, as in "Sink-DISCONTINUED".
    let is_labelled = last.rsplit_once('-').is_some_and(|(_, label)| label.chars().count() > LONGEST_PART);
    has_edges && !is_labelled && run.iter().all(is_worded)
}

/// What stands between spaces, without quotation marks or a full stop, and the words of Chinese and Japanese.
fn words(analyser: Analyser, clause: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for spaced in clause.split(' ') {
        if has_paired(spaced) {
            analyser.for_each_word(spaced, |word| words.push(word));
        } else {
            let word = spaced.trim_matches(|c: char| c.is_ascii_punctuation() && !matches!(c, '+' | '#' | '&' | '%'));
            words.extend((!word.is_empty()).then_some(word));
        }
    }
    words
}
