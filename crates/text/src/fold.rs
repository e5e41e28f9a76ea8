//! One form for each letter that a script lets people write in several ways.

use std::borrow::Cow;
use std::sync::LazyLock;

use any_ascii::any_ascii_char;
use hanconv::RawDictionary;
use hashbrown::HashMap;
use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, Script};

use crate::Language;
use crate::script::script;

/// From OpenCC's table of characters.
static SIMPLIFIED: LazyLock<HashMap<char, char>> = LazyLock::new(|| {
    let pairs = RawDictionary::TSCharacters.iter();
    pairs.filter_map(|(from, to)| from.chars().next().zip(to.chars().next())).collect()
});

/// Normalised text without accents or vowel marks, with ASCII digits and punctuation, katakana as hiragana, and
/// traditional Chinese as simplified.
pub(crate) fn fold(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let mut folded = String::with_capacity(text.len());
    with_plain_fractions(text).chars().for_each(|c| push_folded(c, &mut folded));
    Cow::Owned(folded)
}

/// Normalising makes "11⁄2" of "1½". Such a fraction has one digit above the line, so this gives "1 1/2".
pub(crate) fn with_plain_fractions(text: &str) -> Cow<'_, str> {
    const FRACTION_SLASH: char = '⁄';
    if !text.contains(FRACTION_SLASH) {
        return Cow::Borrowed(text);
    }
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        if c == FRACTION_SLASH
            && let [.., b'0'..=b'9', b'0'..=b'9'] = plain.as_bytes()
        {
            plain.insert(plain.len() - 1, ' ');
        }
        plain.push(if c == FRACTION_SLASH { '/' } else { c });
    }
    Cow::Owned(plain)
}

fn push_folded(c: char, out: &mut String) {
    const KATAKANA_TO_HIRAGANA: u32 = 'ア' as u32 - 'あ' as u32;
    match c {
        // The Russian stemmer needs й, which people do not write as и.
        '\0'..='\x7f' | 'й' | '가'..='힣' => out.push(c),
        // Accents, Hebrew points, Arabic vowels and stretching, and the Devanagari nukta.
        '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5bd}' | '\u{5bf}' | '\u{5c1}' | '\u{5c2}' | '\u{5c7}' => {}
        '\u{64b}'..='\u{65f}' | '\u{670}' | '\u{640}' | '\u{93c}' => {}
        '‘' | '’' | 'ʼ' | '′' => out.push('\''),
        '“' | '”' => out.push('"'),
        '‐'..='—' | '−' => out.push('-'),
        '×' => out.push('*'),
        '٫' => out.push('.'),
        'ٱ' => out.push('ا'),
        'ى' | 'ی' => out.push('ي'),
        'ة' | 'ہ' | 'ە' => out.push('ه'),
        'ک' => out.push('ك'),
        'ґ' => out.push('г'),
        'ς' => out.push('σ'),
        '\u{901}' => out.push('\u{902}'),
        'ァ'..='ヶ' => out.extend(char::from_u32(u32::from(c) - KATAKANA_TO_HIRAGANA)),
        _ if CodePointMapData::<GeneralCategory>::new().get(c) == GeneralCategory::DecimalNumber => {
            out.push_str(any_ascii_char(c));
        }
        _ => match script(c) {
            Script::Latin => out.extend(any_ascii_char(c).chars().map(|c| c.to_ascii_lowercase())),
            Script::Han => out.push(SIMPLIFIED.get(&c).copied().unwrap_or(c)),
            Script::Greek | Script::Cyrillic | Script::Arabic => {
                match DecomposingNormalizerBorrowed::new_nfd().normalize_iter([c].into_iter()).next() {
                    Some(base) if base != c => push_folded(base, out),
                    _ => out.push(c),
                }
            }
            _ => out.push(c),
        },
    }
}

/// Folded text with the letters that `language` writes out, such as "ue" for "ü", as folding leaves those letters.
pub(crate) fn spell_umlauts_plainly(text: &str, language: Language) -> Cow<'_, str> {
    let written_out: &[[char; 2]] = match language {
        Language::German => &[['a', 'e'], ['o', 'e'], ['u', 'e']],
        Language::Danish | Language::Norwegian | Language::Swedish => &[['a', 'e'], ['o', 'e'], ['a', 'a']],
        _ => return Cow::Borrowed(text),
    };
    let mut plain = String::with_capacity(text.len());
    let mut before = [' '; 2];
    for c in text.chars() {
        // The "ue" of "Feuer", "blaue" and "Quelle" is no umlaut.
        let is_diphthong = before[1] == 'u' && matches!(before[0], 'a' | 'e' | 'q');
        if is_diphthong || !written_out.contains(&[before[1], c]) {
            plain.push(c);
            before = [before[1], c];
        } else {
            before = [' '; 2];
        }
    }
    Cow::Owned(plain)
}
