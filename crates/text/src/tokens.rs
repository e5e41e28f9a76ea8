//! Tokens and their character n-grams.

use crate::script::{is_hangul, is_ideographic};

const LONGEST_WORD: usize = 48;

/// Calls `each` with the pieces of one word. It is cut between letters and digits, so that `ps5` meets `ps 5`,
/// and Chinese and Japanese are cut into characters, so that nothing depends on a dictionary's choice of words.
pub(crate) fn for_each_piece<'w>(word: &'w str, mut each: impl FnMut(&'w str)) {
    let mut rest = word;
    while let Some(first) = rest.chars().next() {
        let end = if is_ideographic(first) {
            Some(first.len_utf8())
        } else if first.is_ascii_digit() {
            rest.find(|c: char| !(c.is_ascii_digit() || matches!(c, '.' | ',' | '/')))
        } else {
            rest.find(|c: char| c.is_ascii_digit() || c == '-' || is_ideographic(c) || is_hangul(c) != is_hangul(first))
        };
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
        if !token.is_empty() {
            each(token);
        }
        rest = after.strip_prefix('-').unwrap_or(after);
    }
}

/// Whether `token` is a Chinese or Japanese character. Two of them side by side are a further token.
pub fn is_paired(token: &str) -> bool {
    token.starts_with(is_ideographic)
}

/// Calls `each` with the character n-grams of `token`, whose ends are marked `<` and `>`. They are three and four
/// letters long, or two and three Korean syllables. Numbers, Chinese and Japanese, single
/// letters and strings too long to be words have none.
pub(crate) fn character_grams(token: &str, mut each: impl FnMut(&str)) {
    if token.starts_with(|c: char| c.is_ascii_digit() || is_ideographic(c))
        || !(2..=LONGEST_WORD).contains(&token.chars().count())
    {
        return;
    }
    let marked = format!("<{token}>");
    let bounds: Vec<usize> = marked.char_indices().map(|(at, _)| at).chain([marked.len()]).collect();
    for length in if token.starts_with(is_hangul) { [2, 3] } else { [3, 4] } {
        bounds.windows(length + 1).for_each(|window| each(&marked[window[0]..window[length]]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_model_number_share_tokens() {
        for (word, expected) in [
            ("ps5", "ps|5"),
            ("ab-1200", "ab|1200"),
            ("3.5mm", "3.5|mm"),
            ("2x4", "2|x|4"),
            ("大学", "大|学"),
            ("-a--", "a"),
        ] {
            let mut tokens = Vec::new();
            for_each_piece(word, |token| tokens.push(token));
            assert_eq!(tokens.join("|"), expected);
        }
    }

    #[test]
    fn grams_mark_the_ends_of_a_token() {
        for (token, expected) in
            [("hat", "<ha|hat|at>|<hat|hat>"), ("우산", "<우|우산|산>|<우산|우산>"), ("1200", ""), ("雨", "")]
        {
            let mut grams = Vec::new();
            character_grams(token, |gram| grams.push(gram.to_string()));
            assert_eq!(grams.join("|"), expected);
        }
    }
}
