//! Turns text as people type it into the words that the models count.

mod analyser;
mod fold;
mod grammar;
mod keyboard;
mod korean;
mod language;
mod normalise;
mod notation;
mod personal;
mod phrases;
mod romanise;
mod script;
mod stem;
mod title;
mod tokens;
mod units;
mod words;

pub use analyser::{Analyser, WordBreaks};
pub use grammar::{is_broken_off, is_sentence_word};
pub use keyboard::{are_neighbours, are_side_by_side, keystroke, keystrokes};
pub use language::Language;
pub use normalise::{is_one_of, normalise, normalise_into, trim};
pub use personal::{addresses_and_numbers, personal_data, personal_data_in_id};
pub use phrases::{MAX_PHRASE_WORDS, for_each_phrase, mine_phrases};
pub use romanise::{sound, sound_of_letter};
pub use script::is_hangul;
pub use title::{Subject, clauses, is_conjunction, is_function_word, is_preposition};
pub use tokens::is_paired;
pub use words::url_words;
