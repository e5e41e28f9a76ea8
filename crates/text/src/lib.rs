//! Turns text as people type it into the words that the models count.

mod korean;
mod normalise;
mod personal;
mod phrases;
mod script;
mod tokens;
mod words;

pub use normalise::{normalise, normalise_into};
pub use personal::{addresses_and_numbers, personal_data, personal_data_in_id};
pub use phrases::{MAX_PHRASE_WORDS, for_each_phrase, mine_phrases};
pub use tokens::{character_grams, for_each_token, is_paired, stem, tokens};
pub use words::{WordBreaks, url_words};
