//! Forms of a title's words that an engine's analyser would not match to them: "darksouls" and "3/4".

use session2vec_text::is_paired;

use crate::analysis::terms;

/// What two words that were run together are worth.
pub(super) const JOINED_WEIGHT: u32 = 10;
/// A number must outweigh its parts, which other titles have as words.
pub(super) const NUMBER_WEIGHT: u32 = 20;
/// Only this many words of a title are joined.
const JOINED_WORDS: usize = 32;

/// Each two neighbouring words of `title` as one, unless that is another word or number.
pub(super) fn joined(title: &str, is_word: impl Fn(&str) -> bool) -> String {
    let words = terms(title);
    let joins = words.windows(2).take(JOINED_WORDS).filter_map(|pair| {
        let is_number = pair[0].ends_with(char::is_numeric) && pair[1].starts_with(char::is_numeric);
        let both = pair.concat();
        let is_one_term = !is_paired(&both) && terms(&both).len() == 1;
        (is_one_term && !is_number && !is_word(&both)).then_some(both)
    });
    Vec::from_iter(joins).join(" ")
}

/// The numbers of `title` that the analyser cuts up, such as 3/4 and 10-32.
pub(super) fn numbers(title: &str) -> String {
    let parts = title.split_whitespace().map(|part| part.trim_matches(|c: char| !c.is_alphanumeric()));
    Vec::from_iter(parts.filter(|part| !part.contains(char::is_alphabetic) && terms(part).len() > 1)).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_joined_unless_they_make_another() {
        assert_eq!(joined("Dark Souls 2 1 Car Pet", |word| word == "carpet"), "darksouls souls2 1car");
        assert_eq!(joined("自行车 bike 架", |_| false), "");
    }

    #[test]
    fn only_numbers_with_several_parts_are_kept() {
        assert_eq!(numbers("3/4\" x 1-1/2 in. R-11 (10-32), 3.5 or 12"), "3/4 1-1/2 10-32");
    }
}
