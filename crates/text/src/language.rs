//! The language of a site's text in the Latin script. Other scripts speak for themselves.

use serde::{Deserialize, Serialize};
use whatlang::Lang;

use crate::normalise;

/// This much text is enough to tell a language by.
const SAMPLE_BYTES: usize = 1 << 15;
/// A sample is judged in parts of this size, so that a few foreign names do not decide.
const PART_BYTES: usize = 1 << 11;

/// Chooses the stemmer of words in the Latin script, and the ways in which their letters and numbers are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs)]
pub enum Language {
    /// To be told from the training text. Until then it is English.
    #[default]
    Automatic,
    /// The rules of model format 1, which drop Latin accents and English endings, and nothing else.
    Unspecified,
    Danish,
    Dutch,
    /// Also any language that has no stemmer, since most catalogues have some English.
    English,
    Finnish,
    French,
    German,
    Hungarian,
    Italian,
    Norwegian,
    Portuguese,
    Romanian,
    Spanish,
    Swedish,
    Turkish,
}

impl Language {
    pub(crate) fn of_format_1() -> Self {
        Language::Unspecified
    }

    /// The language of most of `texts`, or English where that is in doubt.
    pub(crate) fn of<'t>(texts: impl Iterator<Item = &'t str>) -> Self {
        let mut parts = vec![String::new()];
        for text in texts {
            let part = parts.last_mut().expect("there is always one");
            let text = normalise(&text[..text.floor_char_boundary(PART_BYTES / 8)]);
            text.split(' ').filter(|word| !word.contains(char::is_numeric)).for_each(|word| part.extend([word, " "]));
            if part.len() >= PART_BYTES {
                if parts.len() == SAMPLE_BYTES / PART_BYTES {
                    break;
                }
                parts.push(String::new());
            }
        }
        let votes: Vec<(Language, usize)> = parts.iter().map(|part| (Language::of_part(part), part.len())).collect();
        let bytes = |language| votes.iter().filter(|vote| vote.0 == language).map(|vote| vote.1).sum::<usize>();
        let all: usize = parts.iter().map(String::len).sum();
        votes.iter().map(|vote| vote.0).find(|&language| 2 * bytes(language) > all).unwrap_or(Language::English)
    }

    fn of_part(text: &str) -> Self {
        match whatlang::detect(text).filter(whatlang::Info::is_reliable).map(|found| found.lang()) {
            Some(Lang::Dan) => Language::Danish,
            Some(Lang::Nld | Lang::Afr) => Language::Dutch,
            Some(Lang::Fin) => Language::Finnish,
            Some(Lang::Fra) => Language::French,
            Some(Lang::Deu) => Language::German,
            Some(Lang::Hun) => Language::Hungarian,
            Some(Lang::Ita) => Language::Italian,
            Some(Lang::Nob) => Language::Norwegian,
            Some(Lang::Por) => Language::Portuguese,
            Some(Lang::Ron) => Language::Romanian,
            Some(Lang::Spa) => Language::Spanish,
            Some(Lang::Swe) => Language::Swedish,
            Some(Lang::Tur | Lang::Aze) => Language::Turkish,
            _ => Language::English,
        }
    }

    /// Whether `word` is of a language that writes compounds as one word, so that a "Bürostuhl" is a "Stuhl".
    pub fn joins_compounds(self, word: &str) -> bool {
        use Language::*;
        matches!(self, Danish | Dutch | Finnish | German | Hungarian | Norwegian | Swedish)
            || self != Unspecified && word.starts_with(|c| matches!(c, '가'..='힣' | 'ㄱ'..='ㅣ'))
    }

    /// Whether a noun comes before what describes it, as in "funda portátil".
    pub(crate) fn is_head_first(self) -> bool {
        use Language::*;
        matches!(self, French | Italian | Portuguese | Romanian | Spanish)
    }

    pub(crate) fn is_english(self) -> bool {
        matches!(self, Language::English | Language::Automatic)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_titles_tell_the_language_and_too_few_are_english() {
        for (titles, expected) in [
            (
                "Schreibtisch aus Eiche mit Schubladen|Lampe für das Wohnzimmer|Weiche Decke und zwei Kissen|\
                 Kühlschrank mit Gefrierfach|Gartenstühle zum Klappen|Wasserkocher aus Edelstahl",
                Language::German,
            ),
            (
                "Mesa de comedor con cuatro sillas|Lámpara para el dormitorio|Juego de sábanas y fundas de algodón|\
                 Zapatillas de deporte para niños|Cafetera eléctrica con molinillo|Estantería de madera para la cocina",
                Language::Spanish,
            ),
            ("Sofa|Tent|Pasta 500 g", Language::English),
            ("雨伞|运动鞋", Language::English),
            ("", Language::English),
        ] {
            assert_eq!(Language::of(titles.split('|')), expected, "{titles}");
        }
    }
}
