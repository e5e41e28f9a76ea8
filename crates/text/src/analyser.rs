//! The one way in which text is cut, in training and in answering.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::fold::{fold, spell_umlauts_plainly, with_plain_fractions};
use crate::{Language, keyboard, normalise, notation, stem, tokens, words};

/// Cuts [normalised](crate::normalise) text in stages: into words, those into tokens, and their stems into n-grams.
///
/// The papers' models stop at words, which are the same in every language, and the default model uses every stage. A
/// model saves its analyser, so that a question is cut as the training text was.
///
/// ```
/// use session2vec_text::Analyser;
///
/// let analyser = Analyser::default();
/// assert_eq!(analyser.words("ps5 jackets!"), ["ps5", "jackets"]);
/// assert_eq!(analyser.tokens("ps5 jackets!"), ["ps", "5", "jackets"]);
/// assert_eq!(analyser.stem("jackets"), "jacket");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Analyser {
    /// Where words end.
    pub word_breaks: WordBreaks,
    /// Whose spellings and endings it knows.
    #[serde(default = "Language::of_format_1")]
    pub language: Language,
}

/// Where words end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WordBreaks {
    /// At spaces and punctuation, and by dictionary in Chinese, Japanese, Thai, Lao, Khmer and Burmese.
    /// Korean particles and endings become words of their own.
    /// `3.5mm`, `1/2`, `ab-1200`, `c++` and `men's` stay whole.
    #[default]
    Automatic,
    /// At spaces alone, for text that is already tokenised.
    Spaces,
}

impl Analyser {
    /// This analyser, with the language of `texts` if it has none yet.
    pub fn adapted_to<'t>(self, texts: impl Iterator<Item = &'t str>) -> Self {
        if self.language == Language::Automatic { Analyser { language: Language::of(texts), ..self } } else { self }
    }

    /// Calls `each` with the words of `text`, in order.
    pub fn for_each_word<'t>(self, text: &'t str, each: impl FnMut(&'t str)) {
        match self.word_breaks {
            WordBreaks::Automatic => words::for_each_word(text, each),
            WordBreaks::Spaces => text.split(' ').filter(|word| !word.is_empty()).for_each(each),
        }
    }

    /// The words of `text`.
    pub fn words(self, text: &str) -> Vec<&str> {
        let mut words = Vec::new();
        self.for_each_word(text, |word| words.push(word));
        words
    }

    /// Calls `each` with the pieces of one word: its letters apart from its digits, and each Chinese character.
    pub fn for_each_piece<'w>(self, word: &'w str, each: impl FnMut(&'w str)) {
        tokens::for_each_piece(word, each);
    }

    /// Calls `each` with the tokens of `text` before stemming. They are its words' pieces, with one spelling for each
    /// letter, number and unit. Each two Chinese or Japanese characters that stand side by side are a further token,
    /// as in Lucene's CJK bigram filter.
    pub fn for_each_token(self, text: &str, mut each: impl FnMut(&str)) {
        let is_format_1 = self.language == Language::Unspecified;
        let text = if is_format_1 { Cow::Borrowed(text) } else { fold(text) };
        let mut pieces = Vec::with_capacity(32);
        self.for_each_word(&text, |word| self.for_each_piece(word, |piece| pieces.push(piece)));
        let mut bigram = String::new();
        let mut with_bigrams = |token: &str| {
            each(token);
            if !tokens::is_paired(token) {
                bigram.clear();
            } else if bigram.is_empty() {
                bigram.push_str(token);
            } else {
                bigram.push_str(token);
                each(&bigram);
                token.clone_into(&mut bigram);
            }
        };
        if is_format_1 {
            pieces.into_iter().for_each(with_bigrams);
        } else {
            notation::for_each_token(&text, &pieces, self.language, &mut with_bigrams);
        }
    }

    /// The tokens of `text` before stemming.
    pub fn tokens(self, text: &str) -> Vec<String> {
        let mut tokens = Vec::new();
        self.for_each_token(text, |token| tokens.push(token.to_string()));
        tokens
    }

    /// A token or word without accents, apostrophes or its ending.
    pub fn stem(self, token: &str) -> Cow<'_, str> {
        stem::stem(token, self.language)
    }

    /// Calls `each` with the character n-grams of a stem, as in fastText (Bojanowski et al., 2017).
    pub fn for_each_gram(self, stem: &str, each: impl FnMut(&str)) {
        tokens::character_grams(stem, each);
    }

    /// The letters of `text` as spelling is compared: one form for each, no apostrophes, and Korean key by key, so that
    /// a half-typed syllable starts the whole one.
    pub fn letters(self, text: &str) -> String {
        let folded = fold(text);
        let mut letters = String::with_capacity(folded.len());
        let plain = spell_umlauts_plainly(&folded, self.language);
        plain.chars().filter(|&c| c != '\'').for_each(|c| keyboard::push_jamo(c, &mut letters));
        letters
    }

    /// Any text in lower case, as a person would write it, which normalised text is not always.
    pub fn presentable(self, text: &str) -> String {
        if text.is_ascii() && self.language != Language::Turkish {
            return normalise(text);
        }
        // In capitals, only Turkish words show which i they have. "IPHONE" does not.
        let is_turkish = self.language == Language::Turkish;
        let text = normalise(&if is_turkish { text.replace('I', "ı") } else { text.into() });
        let text = with_plain_fractions(&text).replace("i\u{307}", "i");
        // Lowering a capital sigma gives the form that its place in the word needs.
        if text.contains('σ') { text.replace('σ', "Σ").to_lowercase() } else { text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stems(language: Language, text: &str) -> Vec<String> {
        let analyser = Analyser { language, ..Analyser::default() };
        analyser.tokens(&normalise(text)).iter().map(|token| analyser.stem(token).into_owned()).collect()
    }

    #[test]
    fn ways_to_write_one_thing_have_the_same_stems() {
        use Language::*;
        for (language, groups) in [
            (Turkish, "KIRMIZI = kırmızı = kirmizi; İPEK ŞAL = ipek sal; kitaplar = kitap; Ankara'da = ankara"),
            (German, "Mütze = muetze = Mützen = mutze; Straße = strasse; Öl = oel; 1.000 Blatt = 1000 blatt"),
            (Danish, "blåbær = blaabaer; møbler = moebler"),
            (French, "l'œuf = oeufs; chevaux = cheval; crème brûlée = creme brulee"),
            (Spanish, "habitación = habitacion = habitaciones; niños = nino"),
            (Portuguese, "coração = coracao; camisas = camisa"),
            (English, "Łódź = lodz; đèn = den; men’s = mens; cafés = cafe"),
            (English, "أرز = ارز; مِكْنَسَة = مكنسه = المكنسة; قـــلم = قلم; حلوى = حلوي; کیف = كيف; ١٥ = ۱۵ = १५ = 15"),
            (English, "ёлка = елки; ΚΑΦΕΣ = καφές; שָׁלוֹם = שלום; ज़मीन = जमीन; カメラ = かめら = ｶﾒﾗ; 電腦 = 电脑"),
            (English, "1½\" = 1-1/2 in. = 1 1/2 inches = 1.5in = 1,5 inch; ½ = .5 = 1/2; 2×4 = 2 x 4 = 2*4 = 2 by 4"),
            (English, "6' = 6 feet = 6ft; 18 volt = 18V; 2.50 m = 2,5 metres; 1,000 = 1000; 5 кг = 5kg"),
            (English, "S21+ = s21 plus; H&M = h & m = hm; .NET = dot net; rocky ii = rocky 2 = rocky two"),
        ] {
            for group in groups.split("; ") {
                let all: Vec<_> = group.split(" = ").map(|text| stems(language, text)).collect();
                assert!(all.iter().all(|stems| *stems == all[0]), "{group}: {all:?}");
            }
        }
    }

    #[test]
    fn different_things_keep_different_stems() {
        for pair in
            ["c ≠ c++", "c# ≠ c++", "s21 ≠ s21+", "3.10 ≠ 3.1", "1.5 ≠ 15", "16/3 ≠ 5.33", "5 m ≠ 5 mm", "мой ≠ мышь"]
        {
            let (first, second) = pair.split_once(" ≠ ").unwrap();
            assert_ne!(stems(Language::English, first), stems(Language::English, second));
        }
    }

    #[test]
    fn a_quantity_or_a_code_has_one_token_in_common_however_it_is_written() {
        for (texts, shared) in [(["1.5 l", "1500ml"], "1500ml"), (["0 986 452 041", "0986452041"], "0986452041")] {
            assert!(texts.iter().all(|text| stems(Language::English, text).contains(&shared.into())), "{texts:?}");
        }
    }

    #[test]
    fn format_1_drops_english_endings_and_latin_accents_alone() {
        let stems = stems(Language::Unspecified, "jackets cafés men’s ёлки 1,5 inches 大学");
        assert_eq!(stems, ["jacket", "cafe", "men", "ёлки", "1,5", "inch", "大", "学", "大学"]);
    }

    #[test]
    fn what_is_shown_is_written_as_people_write() {
        let turkish = Analyser { language: Language::Turkish, ..Analyser::default() };
        assert_eq!(turkish.presentable("KIRMIZI ELBİSE"), "kırmızı elbise");
        assert_eq!(Analyser::default().presentable("ΟΔΟΣ ΣΑΣ 1½"), "οδος σας 1 1/2");
    }

    #[test]
    fn any_text_gives_tokens_that_are_not_empty() {
        let alphabet: Vec<char> = "ax019 .,-/'\"+&*½⁄é\u{301}北ーـًال٣밥ㅂı".chars().collect();
        let mut rng = fastrand::Rng::with_seed(1);
        for language in [Language::English, Language::German, Language::French, Language::Turkish] {
            for _ in 0..5_000 {
                let text: String = (0..rng.usize(..10)).filter_map(|_| rng.choice(&alphabet)).collect();
                assert!(stems(language, &text).iter().all(|stem| !stem.is_empty()), "{text:?}");
            }
        }
    }
}
