//! Turns text as people type it into the words that the models count.

mod analyser;
mod korean;
mod normalise;
mod personal;
mod phrases;
mod script;
mod tokens;
mod words;

pub use analyser::{Analyser, Bigrams};
pub use normalise::{is_one_of, normalise, normalise_into, trim};
pub use personal::{addresses_and_numbers, personal_data, personal_data_in_id};
pub use phrases::{MAX_PHRASE_WORDS, for_each_phrase, mine_phrases};
pub use tokens::is_paired;
pub use words::url_words;
