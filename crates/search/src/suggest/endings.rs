//! Finishes a prefix that no phrase starts with, as Mitra and Craswell (2015) do: by what starts as its last words do.
//! An ending is offered only if some title has it together with the words before it.

use session2vec_store::TopK;
use session2vec_text::{is_function_word, is_paired, is_sentence_word};

use super::prefixes::key_of;
use super::table::PhraseTable;
use crate::spelling::{Corrector, span_in, spelt_words};

/// A last word is finished from this many of the words that start as it does.
pub(super) const SCANNED_WORDS: usize = 1000;
/// This many words or phrases are tried, each in this many titles. The likeliest is worth more.
const TRIED: usize = 24;
const PATIENCE: usize = 100;
const FIRST_PATIENCE: usize = 1000;
/// A phrase that ends a prefix has at most this many words, of which this many have been begun.
const PHRASE_WORDS: usize = 3;
const TYPED_WORDS: usize = 2;
/// This many letters show which word is wanted.
const SHORTEST_CHOSEN: usize = 3;
/// A word can end a phrase if it ends one in this many of its texts.
const TEXTS_AN_ENDING: usize = 10;

/// A whole completion, and its weight.
pub(super) type Completion = (f32, String);

pub(super) struct Endings<'a> {
    pub table: PhraseTable<'a>,
    pub corrector: Corrector<'a>,
}

impl Endings<'_> {
    /// `is_closed` says that a space follows `text`.
    pub fn of(&self, text: &str, is_closed: bool) -> Vec<Completion> {
        let words = spelt_words(self.corrector.vocabulary.analyser, text);
        let starts = words.iter().skip(1).rev().take(TYPED_WORDS).rev().map(|word| span_in(text, word).start);
        let mut by_phrases = starts.filter(|&start| text[..start].ends_with(' ')).map(|start| {
            let (head, last) = text.split_at(start);
            self.by_phrase(head, last, is_closed)
        });
        by_phrases.find(|found| !found.is_empty()).unwrap_or_else(|| self.by_word(text, is_closed))
    }

    /// What comes before the word that is being typed, and that word.
    pub fn split<'t>(&self, text: &'t str, is_closed: bool) -> (&'t str, &'t str) {
        let last = spelt_words(self.corrector.vocabulary.analyser, text).pop().map(|last| span_in(text, last));
        text.split_at(last.filter(|last| !is_closed && last.end == text.len()).map_or(text.len(), |last| last.start))
    }

    /// The stems of the content words in `text`, if all are known and spelt right.
    fn stems(&self, text: &str) -> Option<Vec<u32>> {
        let vocabulary = &self.corrector.vocabulary;
        // A slip may have its right word's stem.
        let is_right = |word: &str| {
            vocabulary.find(&vocabulary.analyser.letters(word)).is_some()
                || !vocabulary.is_slip(word) && self.corrector.correct(word).is_none()
        };
        let words = spelt_words(vocabulary.analyser, text).into_iter().filter(|word| !is_function_word(word));
        words.map(|word| vocabulary.find_stem(word).filter(|_| is_right(word))).collect()
    }

    /// Whether names end with this stem. They do not with a brand, or with "cordless".
    fn can_end(&self, stem: u32) -> bool {
        let vocabulary = &self.corrector.vocabulary;
        vocabulary.stem_counts[stem as usize].endings as usize * TEXTS_AN_ENDING
            >= vocabulary.texts_with.get(stem).len()
    }

    /// `head`, and then each short phrase that starts with `last`.
    fn by_phrase(&self, head: &str, last: &str, is_closed: bool) -> Vec<Completion> {
        let vocabulary = &self.corrector.vocabulary;
        let Some(before) = self.stems(head).filter(|stems| !stems.is_empty()) else { return Vec::new() };
        let key = key_of(vocabulary.analyser, last).0 + if is_closed { " " } else { "" };
        let mut patience = FIRST_PATIENCE;
        let mut chosen = None;
        let completion = |(weight, phrase): (f32, u32)| {
            let text = self.table.texts.get(phrase);
            let is_short = text.split(' ').count() <= PHRASE_WORDS && text.starts_with(last) && !is_paired(text);
            let stems = is_short.then(|| self.stems(text))??;
            let first = *spelt_words(vocabulary.analyser, text).first()?;
            let is_fit = self.can_end(*stems.last()?)
                && !stems.iter().any(|stem| before.contains(stem))
                // One word may have any sense, so it must be the one that comes next.
                && (stems.len() > 1 || vocabulary.pair_count(*before.last()?, stems[0]) > 0.0)
                // Once enough is typed to choose a word, other words that start so are mostly chance.
                && (last.chars().count() < SHORTEST_CHOSEN || chosen.is_none_or(|chosen| chosen == first))
                && vocabulary.are_together(&[&before[..], &stems].concat(), std::mem::replace(&mut patience, PATIENCE));
            chosen = chosen.or(is_fit.then_some(first));
            is_fit.then(|| (weight, [head, text].concat()))
        };
        let starts = self.table.starts;
        let mut found: Vec<Completion> = starts.heaviest(starts.starting(&key), TRIED).filter_map(completion).collect();
        // A phrase is filed under each of its spellings.
        found.sort_by(|a, b| a.1.cmp(&b.1).then(b.0.total_cmp(&a.0)));
        found.dedup_by(|a, b| a.1 == b.1);
        found
    }

    /// `text` with each word in place of its last.
    fn by_word(&self, text: &str, is_closed: bool) -> Vec<Completion> {
        let vocabulary = &self.corrector.vocabulary;
        let (head, last) = self.split(text, is_closed);
        let Some(mut stems) = self.stems(head) else { return Vec::new() };
        let letters = vocabulary.analyser.letters(last);
        let keys = vocabulary.letters.keys;
        let starting =
            (keys.first_from(&letters)..keys.len() as u32).take_while(|&word| keys.get(word).starts_with(&letters));
        let followers = stems.last().map_or(&[][..], |&stem| vocabulary.followers.get(stem));
        let candidates: Vec<u32> = if letters.is_empty() {
            let commonest = TopK::of(TRIED, followers.iter().map(|follower| (follower.count, follower.stem)));
            commonest.into_iter().map(|(_, stem)| vocabulary.stem_counts[stem as usize].word).collect()
        } else {
            starting.take(SCANNED_WORDS).filter(|&word| vocabulary.is_sound(word)).collect()
        };
        let weight = |word: u32| {
            let word = vocabulary.words[word as usize];
            let as_next = stems.last().map_or(0.0, |&stem| vocabulary.pair_count(stem, word.stem));
            as_next + word.count / (word.count + 100.0)
        };
        let mut found = TopK::of(TRIED, candidates.into_iter().map(|word| (weight(word), word)));
        let mut offered = stems.clone();
        let mut patience = FIRST_PATIENCE;
        found.retain(|&(_, word)| {
            let stem = vocabulary.words[word as usize].stem;
            let shown = vocabulary.shown.get(word);
            let is_word = !is_function_word(shown)
                && !is_sentence_word(shown)
                && (shown.len() > 2 && shown.starts_with(char::is_alphabetic) || shown == last);
            // A word of which little is typed is a guess, so it must both come next and be able to end a phrase.
            let is_next = stems.last().is_none_or(|&before| vocabulary.pair_count(before, stem) > 0.0);
            let is_chosen = letters.chars().count() >= SHORTEST_CHOSEN && !is_paired(shown);
            let is_likely = if is_chosen { is_next || self.can_end(stem) } else { is_next && self.can_end(stem) };
            // What is typed in full of a Chinese sentence is no completion of it.
            let is_likely = is_likely && !(is_paired(shown) && shown == last);
            stems.push(stem);
            let is_fit = is_word
                && is_likely
                && !offered.contains(&stem)
                && vocabulary.are_together(&stems, std::mem::replace(&mut patience, PATIENCE));
            stems.pop();
            offered.extend(is_fit.then_some(stem));
            is_fit
        });
        let space = if letters.is_empty() { " " } else { "" };
        found.into_iter().map(|(weight, word)| (weight, [head, space, vocabulary.shown.get(word)].concat())).collect()
    }
}
