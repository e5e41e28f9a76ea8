//! How two phrases could be related, going by their letters alone.

use rapidfuzz::distance::osa;
use session2vec_text::{Analyser, is_paired};

use super::Relation;

/// Shorter words are one slip away from too many others.
const SHORTEST_MISSPELLING: usize = 4;
/// Longer strings are no words.
const MOST_LETTERS: usize = 48;

/// `None` if the two cannot be synonyms, or need no rule because a stemmer joins them.
pub(super) fn relation(analyser: Analyser, first: &[&str], second: &[&str]) -> Option<Relation> {
    let mut sides = [first, second].map(|words| (letters(words), words));
    sides.sort_by_key(|(letters, _)| letters.len());
    let [(short, short_words), (long, long_words)] = sides;
    if short.is_empty() || long.len() > MOST_LETTERS {
        return None;
    }
    if let ([first], [second]) = (first, second)
        && (is_numeral(first, second) || is_numeral(second, first))
    {
        return Some(Relation::Numeral);
    }
    // A different number is a different thing, and so is a different single letter.
    if numbers(analyser, first) != numbers(analyser, second) || short.len() == 1 && !is_paired(short_words[0]) {
        return None;
    }
    // One character of Chinese is a word, and its spaces mean nothing.
    let is_spelt = !first.iter().chain(second).any(|word| is_paired(word));
    let stems = |words: &[&str]| words.iter().map(|word| analyser.stem(word).into_owned()).collect::<Vec<_>>();
    let [first_stems, second_stems] = [first, second].map(stems);
    if short == long {
        // Tokenisers cut at a hyphen as they do at a space.
        let pieces = |words: &[&str]| words.iter().flat_map(|word| word.split('-')).count();
        return (is_spelt && pieces(first) != pieces(second)).then_some(Relation::Spacing);
    }
    if first_stems.concat() == second_stems.concat() {
        return None;
    }
    // An affix makes another word ("typical", "atypical"), and so does stopping early. A last letter is just missed.
    if long.windows(short.len()).any(|run| run == short) && !(long.len() == short.len() + 1 && long.starts_with(&short))
    {
        return None;
    }
    // People seldom get the first letter wrong, and hardly ever that and another.
    let most_edits = if short[0] == long[0] { 1 + (long.len() - 1) / 6 } else { 1 };
    if is_spelt && short.len() >= SHORTEST_MISSPELLING && edits(first, second) <= most_edits {
        Some(Relation::Spelling)
    } else if is_spelt
        && short_words.len() == 1
        && long.len() >= short.len() + 2
        && abbreviates(&short, &tokens(analyser, long_words))
    {
        Some(Relation::Abbreviation)
    } else {
        // Phrases that share a word or a number differ in what they add to it.
        (numbers(analyser, first).is_empty() && first_stems.iter().all(|stem| !second_stems.contains(stem)))
            .then_some(Relation::Synonym)
    }
}

/// The characters of a phrase, without spaces, hyphens or apostrophes.
pub(super) fn letters(words: &[&str]) -> Vec<char> {
    words.iter().flat_map(|word| word.chars()).filter(|c| !matches!(c, '-' | '\'' | '’')).collect()
}

/// Whether one slip is all that parts two phrases so long that it seldom makes another word.
pub(super) fn is_plain_slip(first: &[&str], second: &[&str]) -> bool {
    const DISTINCTIVE_LETTERS: usize = 8;
    letters(first).len().max(letters(second).len()) >= DISTINCTIVE_LETTERS && edits(first, second) == 1
}

/// The insertions, deletions, changes and swaps between two phrases' letters.
fn edits(first: &[&str], second: &[&str]) -> usize {
    osa::distance(letters(first), letters(second))
}

fn tokens<'w>(analyser: Analyser, words: &[&'w str]) -> Vec<&'w str> {
    let mut tokens = Vec::new();
    words.iter().for_each(|word| analyser.for_each_piece(word, |token| tokens.push(token)));
    tokens
}

fn numbers<'w>(analyser: Analyser, words: &[&'w str]) -> Vec<&'w str> {
    let is_number =
        |token: &&str| token.contains(|c: char| c.is_numeric() || "〇一二三四五六七八九十百千万".contains(c));
    tokens(analyser, words).into_iter().filter(is_number).collect()
}

/// Whether `other` is `number` in Roman numerals, or is that year without its century.
fn is_numeral(number: &str, other: &str) -> bool {
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    match number.parse::<usize>() {
        Ok(value @ 1..40) => other == "x".repeat(value / 10) + UNITS[value % 10],
        Ok(1900..2100) => number.len() == 4 && other == &number[2..],
        _ => false,
    }
}

/// Whether `short` is each token's initial, perhaps with later consonants of it, and each number in full.
fn abbreviates(short: &[char], tokens: &[&str]) -> bool {
    const MOST_TOKENS: usize = 8;
    let Some((token, rest)) = tokens.split_first() else { return short.is_empty() };
    let token: Vec<char> = token.chars().collect();
    if token[0].is_numeric() {
        return short.strip_prefix(token.as_slice()).is_some_and(|short| abbreviates(short, rest));
    }
    if short.first() != Some(&token[0]) || tokens.len() > MOST_TOKENS {
        return false;
    }
    let mut later = token[1..].iter();
    let is_consonant = |c: &char| c.is_ascii_alphabetic() && !"aeiouy".contains(*c);
    let consonants = short[1..].iter().take_while(|&c| is_consonant(c) && later.any(|other| other == c)).count();
    // A small word in the middle may give no letter, as in "fda".
    let can_skip = rest.len() > 1 && rest[0].len() <= 3;
    (1..=1 + consonants)
        .any(|used| abbreviates(&short[used..], rest) || can_skip && abbreviates(&short[used..], &rest[1..]))
}

#[cfg(test)]
mod tests {
    use super::Relation::*;
    use super::*;

    #[test]
    fn letters_tell_how_phrases_are_related() {
        for (pairs, expected) in [
            ("jaket/jacket, recieve/receive, jacke/jacket, rainjaket/rain jacket, кросовки/кроссовки", Some(Spelling)),
            ("head set/headset, ps5/ps 5, 노트 북/노트북", Some(Spacing)),
            (
                "tv/television, ac2/air cooler 2, fda/food and drug administration, hdd/hard disk drive",
                Some(Abbreviation),
            ),
            ("ii/2, xiv/14, 24/2024", Some(Numeral)),
            (
                "sofa/couch, cat/carpet, lcd/led, earphones/headphones, 沙发/长椅, 男性不育/女性不育, raincoat/rain jacket",
                Some(Synonym),
            ),
            ("3/4, ps4/ps5, 1 2/12, 1.5/15, iii/2, c/d, c/c++, ab-12/ab 12, 三 岁/四 岁", None),
            ("boot/boots, men's/mens, typical/atypical, coat/raincoat, tab/tablet, red hat/hats blue", None),
        ] {
            for pair in pairs.split(", ") {
                let sides: Vec<Vec<&str>> = pair.split('/').map(|side| side.split(' ').collect()).collect();
                assert_eq!(
                    [
                        relation(Analyser::default(), &sides[0], &sides[1]),
                        relation(Analyser::default(), &sides[1], &sides[0])
                    ],
                    [expected; 2],
                    "{pair}"
                );
            }
        }
    }
}
