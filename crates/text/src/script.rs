//! What the word breaker needs to know about a character.

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, Script};

/// A letter, a digit, or a mark that belongs to one.
pub(crate) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric()
        || (!c.is_ascii() && GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(c)))
}

pub(crate) fn script(c: char) -> Script {
    CodePointMapData::<Script>::new().get(c)
}

/// A Chinese or Japanese character.
pub(crate) fn is_ideographic(c: char) -> bool {
    // Unicode counts the long-vowel mark of katakana as common to all scripts.
    !c.is_ascii() && (c == 'ー' || matches!(script(c), Script::Han | Script::Hiragana | Script::Katakana))
}

/// A character of a script that puts no spaces between words.
pub(crate) fn is_unspaced(c: char) -> bool {
    is_ideographic(c)
        || (!c.is_ascii() && matches!(script(c), Script::Thai | Script::Lao | Script::Khmer | Script::Myanmar))
}

/// A Korean syllable.
pub fn is_hangul(c: char) -> bool {
    ('가'..='힣').contains(&c)
}
