//! Roughly how a word sounds, in Latin letters, so that it meets its transliterations and its spellings by ear.

use any_ascii::any_ascii_char;

use crate::fold::fold;

/// Spellings of one sound, in the order in which they are replaced. A capital is a sound that no later rule touches.
const SPELLINGS: [(&str, &str); 19] = [
    ("shch", "S"),
    ("sch", "S"),
    ("shiy", "S"),
    ("sh", "S"),
    ("chiy", "C"),
    ("tch", "C"),
    ("ch", "C"),
    ("jiy", "j"),
    ("zh", "j"),
    ("kh", "h"),
    ("ph", "f"),
    ("th", "t"),
    ("ce", "se"),
    ("ci", "si"),
    ("ts", "c"),
    ("x", "ks"),
    ("ou", "u"),
    ("oo", "u"),
    ("ee", "i"),
];

/// A key that "krossovki" and "кроссовки", "shouji" and "手机", or "fone" and "phone" have in common.
pub fn sound(word: &str) -> String {
    // Japanese doubles a consonant with the first of these, and a vowel with the second.
    let spoken = fold(word);
    let spoken = spoken.chars().filter(|c| !matches!(c, 'っ' | 'ー'));
    let latin = spoken.flat_map(|c| any_ascii_char(c).chars()).filter(char::is_ascii_alphanumeric);
    let mut latin: String = latin.map(|c| c.to_ascii_lowercase()).collect();
    // Most spellings are ruled out by their letters, which is quicker than a search.
    let letters = |text: &str| text.bytes().fold(0_u32, |letters, letter| letters | 1 << (letter % 32));
    let mut own_letters = letters(&latin);
    for (spelling, sound) in SPELLINGS {
        if letters(spelling) & !own_letters == 0 && latin.contains(spelling) {
            latin = latin.replace(spelling, sound);
            own_letters |= letters(sound);
        }
    }
    let mut sounds: Vec<u8> = latin.bytes().map(usual_letter).collect();
    sounds.dedup();
    sounds.into_iter().map(char::from).collect()
}

/// The Latin letter that sounds most like a folded letter of any script.
pub fn sound_of_letter(letter: char) -> u8 {
    any_ascii_char(letter).bytes().last().map_or(0, |latin| usual_letter(latin.to_ascii_lowercase()))
}

fn usual_letter(letter: u8) -> u8 {
    match letter {
        b'c' | b'q' => b'k',
        b'y' | b'j' => b'i',
        b'w' => b'v',
        b'z' => b's',
        _ => letter,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_sounds_as_its_transliterations_do() {
        for pair in [
            "кроссовки krosovki",
            "чайник chajnik",
            "手机 shouji",
            "シャツ shatsu",
            "バッグ baggu",
            "καφές kafes",
            "김치 gimchi",
        ] {
            let (word, latin) = pair.split_once(' ').unwrap();
            assert_eq!(sound(word), sound(latin), "{pair}");
        }
        assert_ne!(sound("ship"), sound("chip"));
    }
}
