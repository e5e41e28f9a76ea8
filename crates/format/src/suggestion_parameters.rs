//! The weights that shape corrections, completions and related searches.

use serde::{Deserialize, Serialize};

/// What each way to read a typed word costs, as −ln of its chance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpellingCosts {
    /// A letter typed twice.
    pub doubled: f32,
    /// A double letter typed once.
    pub undoubled: f32,
    /// A letter too many, whose key is beside that of the one before or after it.
    pub added_neighbour: f32,
    /// A vowel too many.
    pub added_vowel: f32,
    /// Any other letter too many.
    pub added: f32,
    /// A vowel left out.
    pub dropped_vowel: f32,
    /// Any other letter left out.
    pub dropped: f32,
    /// One vowel for another.
    pub changed_vowel: f32,
    /// One consonant for another that sounds like it.
    pub changed_sound: f32,
    /// One letter for that on the next key.
    pub changed_neighbour: f32,
    /// Any other letter for another.
    pub changed: f32,
    /// Two letters in the wrong order.
    pub swapped: f32,
    /// What a slip in the first sound costs besides.
    pub first_letter: f32,
    /// What a slip that makes a known word costs besides.
    pub real_word: f32,
    /// What a space costs besides, if the words are known both with and without it.
    pub real_spacing: f32,
    /// What a slip in a word of up to four letters costs besides.
    pub short_word: f32,
    /// A word that one text has. One that n texts have costs an nth of this.
    pub rare_word: f32,
    /// A last word that was not finished.
    pub cut_short: f32,
    /// A word spelt by ear.
    pub same_sound: f32,
    /// A word in the letters of another script.
    pub other_script: f32,
    /// A word typed in another keyboard layout.
    pub other_layout: f32,
    /// A Chinese character for one that sounds the same.
    pub homophone: f32,
    /// A misspelling that the log has shown to be one.
    pub learnt: f32,
    /// A space left out.
    pub split: f32,
    /// A space within a word.
    pub joined: f32,
    /// A word that the model lacks.
    pub unknown_word: f32,
    /// Each of its letters.
    pub unknown_letter: f32,
    /// The weight of how unlike the known words its letters are.
    pub unlikeness: f32,
    /// A known word with a regular ending.
    pub new_plural: f32,
    /// A known stem with any other ending.
    pub new_ending: f32,
    /// The weight of how rare a known word is. What people ask for is less lopsided than titles are.
    pub frequency_weight: f32,
    /// Counts are shares of the model's words and this many more, so that a small model is not sure of every word.
    pub unseen_words: f32,
    /// The most that the word before counts for, against a word's own frequency.
    pub pair_weight: f32,
    /// The occurrences of the word before at which it counts for half of that.
    pub pair_smoothing: f32,
    /// What is taken off the count of each pair, since one title proves little.
    pub pair_discount: f32,
    /// The weight of sharing texts with the query's other words, for the readings of an unknown word.
    pub context_weight: f32,
    /// The share of that weight where they share fewer than chance would give.
    pub context_against: f32,
    /// The weight for the readings of a known word.
    pub real_context_weight: f32,
    /// What a word costs besides after an unknown one, since it cannot be among that one's usual followers.
    pub after_unknown: f32,
    /// What is added to the count of those texts, and to the count that chance would give.
    pub context_smoothing: f32,
    /// A reading that is dearer than the typed word by more than this is not tried in context.
    pub most_context: f32,
}

impl Default for SpellingCosts {
    fn default() -> Self {
        SpellingCosts {
            doubled: 2.0,
            undoubled: 1.5,
            added_neighbour: 6.1,
            added_vowel: 7.5,
            added: 9.0,
            dropped_vowel: 2.0,
            dropped: 3.2,
            changed_vowel: 5.5,
            changed_sound: 4.9,
            changed_neighbour: 5.7,
            changed: 7.5,
            swapped: 3.7,
            first_letter: 2.9,
            real_word: 0.1,
            real_spacing: 6.8,
            short_word: 1.7,
            rare_word: 1.4,
            cut_short: 7.6,
            same_sound: 8.0,
            other_script: 2.0,
            other_layout: 3.0,
            homophone: 9.0,
            learnt: 0.0,
            split: 4.1,
            joined: 6.1,
            unknown_word: 4.6,
            unknown_letter: 0.1,
            unlikeness: 0.71,
            new_plural: 1.7,
            new_ending: 9.9,
            frequency_weight: 0.93,
            unseen_words: 3000.0,
            pair_weight: 0.42,
            pair_smoothing: 5.5,
            pair_discount: 0.3,
            context_weight: 1.1,
            context_against: 0.3,
            real_context_weight: 0.55,
            after_unknown: 0.3,
            context_smoothing: 0.5,
            most_context: 8.0,
        }
    }
}

/// What chooses among the phrases that are fit to offer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuggestionParameters {
    /// The share of its weight that a completion keeps if the prefix starts a later word of it.
    pub later_word: f32,
    /// How many of a prefix's most searched completions are compared with the session.
    pub session_candidates: usize,
    /// A related search has at least this cosine with the query, unless several people went on to it.
    pub related_cosine: f32,
    /// The same, for one that has a word of the query.
    pub related_cosine_if_worded: f32,
    /// Two searches are for the same thing if this share of their clicks is alike.
    pub same_clicks: f32,
}

impl Default for SuggestionParameters {
    fn default() -> Self {
        SuggestionParameters {
            later_word: 0.02,
            session_candidates: 1200,
            related_cosine: 0.5,
            related_cosine_if_worded: 0.35,
            same_clicks: 0.5,
        }
    }
}
