//! Finds the way of writing a query that works. A query that finds nothing gets no clicks for a model to learn from.

use std::cmp::Reverse;

use hashbrown::HashMap;
use session2vec_text::Analyser;

use crate::catalog::{Catalog, Offer};
use crate::log::Log;
use crate::suspects::MOST_MATCHED;
use crate::tally::Tallies;

/// Fewer initials stand for too many things.
const FEWEST_INITIALS: usize = 3;

/// The commonest query that works, under each way in which it might be written.
pub(crate) struct Lookalikes {
    analyser: Analyser,
    by_key: HashMap<String, u32>,
    by_initials: HashMap<String, u32>,
}

impl Lookalikes {
    pub fn of(log: &Log, tallies: &Tallies, catalog: Option<&Catalog>) -> Self {
        let analyser = log.corpus.analyser;
        let typed = tallies.queries.iter().filter(|own| log.corpus.are_enough(own.people));
        let mut working = Vec::from_iter(typed.filter(|own| !own.tally.finds_nothing()));
        working.sort_by_key(|own| Reverse((own.tally.clicked(), own.tally.searches)));
        let mut found = Lookalikes { analyser, by_key: HashMap::new(), by_initials: HashMap::new() };
        for own in working.into_iter().take(MOST_MATCHED) {
            let text = log.text(own.query);
            if catalog.is_none_or(|catalog| catalog.offer(text) != Offer::Nothing) {
                found.by_key.entry(key_of(analyser, text)).or_insert(own.query);
                if let Some(initials) = initials_of(analyser, text) {
                    found.by_initials.entry(initials).or_insert(own.query);
                }
            }
        }
        found
    }

    /// The query that differs from `text` in no more than a [`key_of`] leaves out.
    pub fn same_words(&self, text: &str) -> Option<u32> {
        self.by_key.get(&key_of(self.analyser, text)).copied()
    }

    /// The query whose initials `text` is.
    pub fn in_full(&self, text: &str) -> Option<u32> {
        self.by_initials.get(&self.analyser.tokens(text).concat()).copied()
    }
}

/// The stems of `text`, which are the same whatever its punctuation, endings and numerals.
pub(crate) fn stems(analyser: Analyser, text: &str) -> Vec<String> {
    analyser.tokens(text).iter().map(|token| analyser.stem(token).into_owned()).collect()
}

/// What the ways to write the same words share. A year's century does not count, nor do spaces but after a number.
pub(crate) fn key_of(analyser: Analyser, text: &str) -> String {
    let piece = |stem: &String| match stem.parse::<u16>() {
        // Joined to letters, it is a part number.
        Ok(year @ 2000..2100) if analyser.words(text).contains(&stem.as_str()) => format!("{:02} ", year % 100),
        _ if stem.ends_with(char::is_numeric) => format!("{stem} "),
        _ => stem.clone(),
    };
    let key: String = stems(analyser, text).iter().map(piece).collect();
    if key.is_empty() { text.into() } else { key }
}

/// The first letter of each word, and each number in full.
fn initials_of(analyser: Analyser, text: &str) -> Option<String> {
    let tokens = analyser.tokens(text);
    let is_number = |token: &str| token.starts_with(char::is_numeric);
    let initial =
        |token: &String| token.chars().take(if is_number(token) { usize::MAX } else { 1 }).collect::<String>();
    let words = tokens.iter().filter(|token| !is_number(token)).count();
    (text.is_ascii() && words > 1 && tokens.len() >= FEWEST_INITIALS).then(|| tokens.iter().map(initial).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_leaves_out_spaces_endings_and_centuries_and_keeps_numbers_apart() {
        let key = |text| key_of(Analyser::default(), text);
        for [one, other] in [["rain coats", "raincoat"], ["diary 2026", "diary26"], ["usb-c", "usb c"]] {
            assert_eq!(key(one), key(other));
        }
        for [one, other] in [["screw 1 2", "screw 12"], ["tent 2", "tent 4"], ["hx2041", "hx41"], ["🛶", "⛺"]] {
            assert_ne!(key(one), key(other));
        }
    }

    #[test]
    fn initials_need_two_words_and_three_tokens() {
        let initials = ["dune quest 12", "gas camping stove", "rain boots", "tent 2 4"];
        let initials = initials.map(|text| initials_of(Analyser::default(), text));
        assert_eq!(initials, [Some("dq12".into()), Some("gcs".into()), None, None]);
    }
}
