//! What the words of a typed text may have been meant as.

use std::ops::Range;

use arrayvec::ArrayVec;
use rapidfuzz::distance::osa;
use session2vec_format::{SpellingCosts, SpeltWord};
use session2vec_text::{Language, is_hangul, is_paired, keystrokes, sound};

use super::edits::{self, Letter, allowed_edits};
use super::letter_model;
use super::misspellings::Meant;
use super::texts::{span_in, spelt_words, stem_of};
use super::vocabulary::{Vocabulary, consonant_alias, consonant_aliases_near, keyed_alias, sound_alias};

/// A word keeps only its likeliest other readings.
const MOST_READINGS: usize = 8;
/// Shorter words are near too many others, and longer ones are no words.
const CORRECTED_LENGTHS: std::ops::RangeInclusive<usize> = 3..=48;
/// Letters that touch a digit are of a part number, unless there are this many.
const LETTERS_BESIDE_DIGITS: usize = 5;
/// A word of this many letters may be far from its right form, and still be told by its consonants.
const LETTERS_BY_EAR: usize = 7;
/// The length at which a word is neither long nor short.
const USUAL_LETTERS: f32 = 6.0;
/// An alias is shared by few words that are worth trying.
const WORDS_AN_ALIAS: usize = 16;

/// One way to read some typed words.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    /// Which typed words it stands for, and their place in the text.
    pub words: Range<usize>,
    pub span: Range<usize>,
    /// What to write there. `None` keeps what was typed.
    pub text: Option<String>,
    /// The stems of what it reads. An unknown word has none.
    pub stems: Meant,
    /// −ln P(typed | words) − ln P(words | stems), or for an unknown word −ln P(word).
    pub cost: f32,
}

/// The readings of one text.
pub(super) struct Reader<'a> {
    pub vocabulary: &'a Vocabulary<'a>,
    pub costs: &'a SpellingCosts,
    pub text: &'a str,
    pub words: Vec<&'a str>,
    letters: Vec<String>,
    /// The number of each word that is spelt right.
    known: Vec<Option<u32>>,
}

impl<'a> Reader<'a> {
    pub fn new(vocabulary: &'a Vocabulary<'a>, costs: &'a SpellingCosts, text: &'a str) -> Self {
        let words = spelt_words(vocabulary.analyser, text);
        let letters: Vec<String> = words.iter().map(|word| vocabulary.analyser.letters(word)).collect();
        let known = letters.iter().map(|letters| vocabulary.find(letters)).collect();
        Reader { vocabulary, costs, text, words, letters, known }
    }

    /// −ln P(stem).
    pub fn stem_cost(&self, stem: u32) -> f32 {
        let all = self.vocabulary.totals.words + self.costs.unseen_words;
        self.costs.frequency_weight * (all / self.vocabulary.stem_counts[stem as usize].all).ln()
    }

    /// From 0 for a model with few words, to 1 for one that has most of those that people type.
    fn coverage(&self) -> f32 {
        self.vocabulary.totals.words / (self.vocabulary.totals.words + self.costs.unseen_words)
    }

    /// The word at `at`, left as it is: a known word, a known stem with a new ending, or an unknown word.
    pub fn as_typed(&self, at: usize) -> Reading {
        if let Some(word) = self.known[at] {
            return Reading { text: None, ..self.unchanged(at..at + 1, &[word]) };
        }
        let vocabulary = self.vocabulary;
        let letters = &self.letters[at];
        // A word that is all stem has no ending that could be new.
        let is_inflected =
            stem_of(vocabulary.analyser, self.words[at]).chars().count() < self.words[at].chars().count();
        let Some(stem) = vocabulary.find_stem(self.words[at]).filter(|_| is_inflected) else {
            return self.as_unknown(at);
        };
        let usual = vocabulary.letters.keys.get(vocabulary.stem_counts[stem as usize].word);
        let is_regular = if vocabulary.analyser.language == Language::English && letters.is_ascii() {
            let mut singulars =
                [letters.strip_suffix('s'), letters.strip_suffix("es"), Some(usual)].into_iter().flatten();
            singulars.any(|singular| plural(singular) == *letters && vocabulary.find(singular).is_some())
                // "boxes" is no plural of "boxe".
                || vocabulary.find(&plural(letters)).is_some() && plural(usual) != plural(letters)
                || letters.strip_suffix('d').is_some_and(|verb| verb.ends_with('e') && vocabulary.find(verb).is_some())
        } else {
            true
        };
        let cost = if is_regular { self.costs.new_plural } else { self.costs.new_ending };
        Reading { stems: Meant::from_iter([stem]), cost, ..self.as_unknown(at) }
    }

    fn as_unknown(&self, at: usize) -> Reading {
        let letters = &self.letters[at];
        let cost = self.costs.unknown_word
            + self.costs.unknown_letter * letters.chars().count() as f32
            + self.costs.unlikeness * letter_model::cost(self.vocabulary.trigrams, letters);
        Reading { words: at..at + 1, span: span_in(self.text, self.words[at]), text: None, stems: Meant::new(), cost }
    }

    /// Whether the word at `at` is unknown, or so rare that it may be a slip in a title.
    fn is_doubtful(&self, at: usize) -> bool {
        const RARE_TEXTS: usize = 2;
        let texts = |word: u32| self.vocabulary.texts_with.get(self.vocabulary.words[word as usize].stem).len();
        self.known[at].is_none_or(|word| texts(word) <= RARE_TEXTS)
    }

    /// What the word at `at` stands for, if the log has shown it to be a misspelling, or it is surely one.
    pub fn as_learnt(&self, at: usize) -> Option<Reading> {
        let word = self.vocabulary.letters.keys.find(&self.letters[at])?;
        let meant = if self.has_wrong_shift(at, word) { &[word][..] } else { self.vocabulary.meant.get(word) };
        (!meant.is_empty()).then(|| self.reading(at..at + 1, meant, self.costs.learnt))
    }

    /// Whether the Korean at `at` is `word` but for the shift key, which its letters leave out. Shorter words often
    /// differ in that alone.
    fn has_wrong_shift(&self, at: usize, word: u32) -> bool {
        const SYLLABLES: usize = 3;
        let typed = self.words[at];
        typed.chars().all(is_hangul)
            && typed.chars().count() >= SYLLABLES
            && self.vocabulary.is_sound(word)
            && typed != self.vocabulary.shown.get(word)
    }

    /// The likeliest other readings that start at the word `at`.
    pub fn others(&self, at: usize, typed: &Reading) -> Vec<Reading> {
        let mut readings = Vec::from_iter(self.in_other_layout(at));
        if is_paired(self.words[at]) {
            self.add_homophones(at, &mut readings);
        } else if self.is_correctable(at) && !self.is_compound(at) && !self.is_closed_compound(at) {
            self.add_near(at, &mut readings);
            if self.is_doubtful(at) {
                self.add_by_sound(at, &mut readings);
                self.add_splits_with_a_slip(at, &mut readings);
                self.add_splits(at, &self.letters[at], Meant::new(), &mut readings);
            }
        }
        let cost =
            |reading: &Reading| reading.cost + reading.stems.iter().map(|&stem| self.stem_cost(stem)).sum::<f32>();
        let limit = cost(typed) + self.costs.most_context;
        readings.retain(|reading| {
            reading.words.len() > 1
                || cost(reading) < limit && (self.known[at].is_none() || reading.stems != typed.stems)
        });
        readings.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        readings.truncate(MOST_READINGS);
        readings.extend(self.as_learnt(at).into_iter().chain(self.without_digit(at)).chain(self.joined(at)));
        if !readings.is_empty() && self.known[at].is_none() && !typed.stems.is_empty() && self.as_learnt(at).is_none() {
            readings.push(self.as_unknown(at));
        }
        readings
    }

    /// Reads the `typed` words as the known words `meant`, which costs `slip`.
    fn reading(&self, typed: Range<usize>, meant: &[u32], slip: f32) -> Reading {
        let SpellingCosts { unsearched, unsearched_smoothing, unseen_words, .. } = *self.costs;
        let mut reading = self.unchanged(typed, meant);
        // Titles have many words that nobody asks for. A short log cannot tell which.
        let all = self.vocabulary.totals.searches;
        let searches = reading.stems.iter().filter_map(|&stem| self.vocabulary.stem_searches.get(stem as usize));
        let doubt =
            searches.map(|searches| unsearched_smoothing / (searches + unsearched_smoothing)).fold(0.0, f32::max);
        reading.cost += slip + unsearched * doubt * all / (all + unseen_words);
        reading
    }

    /// The `typed` words as the known words `meant`, with no cost for a slip.
    fn unchanged(&self, typed: Range<usize>, meant: &[u32]) -> Reading {
        let vocabulary = self.vocabulary;
        let words = meant.iter().map(|&word| vocabulary.words[word as usize]);
        let ending = |word: SpeltWord| (vocabulary.stem_counts[word.stem as usize].all / word.count).ln();
        // In a small catalogue every word is rare.
        let rare_word = self.costs.rare_word * self.coverage();
        let doubt = |word: SpeltWord| rare_word / vocabulary.texts_with.get(word.stem).len().max(1) as f32;
        let endings: f32 = words.clone().map(|word| ending(word) + doubt(word)).sum();
        let shown: Vec<&str> = meant.iter().map(|&word| vocabulary.shown.get(word)).collect();
        let text = shown.join(if shown.iter().all(|word| is_paired(word)) { "" } else { " " });
        // Whoever leaves out the apostrophe of "men's" has made no slip in that.
        let is_bare = self.words[typed.clone()].iter().all(|word| !word.contains(['\'', '’']));
        Reading {
            span: span_in(self.text, self.words[typed.start]).start..span_in(self.text, self.words[typed.end - 1]).end,
            words: typed,
            text: Some(if is_bare && text.ends_with("'s") { text.replace("'s", "s") } else { text }),
            stems: words.map(|word| word.stem).collect(),
            cost: endings,
        }
    }

    fn is_correctable(&self, at: usize) -> bool {
        let span = span_in(self.text, self.words[at]);
        let touches_digit = self.text[..span.start].trim_end_matches('-').ends_with(char::is_numeric)
            || self.text[span.end..].trim_start_matches('-').starts_with(char::is_numeric);
        let length = self.letters[at].chars().count();
        self.words[at].starts_with(char::is_alphabetic)
            && !self.words[at].ends_with(['+', '#'])
            && CORRECTED_LENGTHS.contains(&length)
            && (!touches_digit || length >= LETTERS_BESIDE_DIGITS)
    }

    /// Whether an unknown word is the end of a known compound, or is made of two known words, where that is usual.
    fn is_compound(&self, at: usize) -> bool {
        const SHORTEST_PART: usize = 4;
        const LONGEST_ENDING: usize = 2;
        let vocabulary = self.vocabulary;
        let word = self.words[at];
        let letters = &self.letters[at];
        let is_of_two = || {
            let cuts = word.char_indices().map(|(cut, _)| word.split_at(cut));
            let mut cuts = cuts.filter(|(first, last)| first.len().min(last.len()) >= SHORTEST_PART);
            cuts.any(|(first, last)| {
                vocabulary.find_stem(first).is_some() && vocabulary.find(&vocabulary.analyser.letters(last)).is_some()
            })
        };
        self.known[at].is_none()
            && vocabulary.analyser.language.joins_compounds(word)
            && self.as_learnt(at).is_none()
            && (letters.len() >= SHORTEST_PART
                && vocabulary.letters.inflected_compounds(letters, LONGEST_ENDING).next().is_some()
                || is_of_two() && vocabulary.letters.within(letters, 1).is_empty())
    }

    /// Whether an unknown word is two short ones that so many titles pair that people write them as one: "lightbulb".
    fn is_closed_compound(&self, at: usize) -> bool {
        const MOST_LETTERS: usize = 11;
        const TITLES: usize = 60;
        let vocabulary = self.vocabulary;
        let letters = &self.letters[at];
        let common_stem = |part: &str| {
            let stem = vocabulary.words[vocabulary.find(part).filter(|_| part.len() > 2)? as usize].stem;
            vocabulary
                .texts_with
                .get(stem)
                .get(TITLES)
                .is_some_and(|&text| text < vocabulary.totals.titles)
                .then_some(stem)
        };
        let is_pair = |(first, last): (&str, &str)| {
            let stems = common_stem(first).zip(common_stem(last));
            stems.is_some_and(|(first, last)| vocabulary.pair_count(first, last) >= TITLES as f32)
        };
        self.known[at].is_none()
            && letters.len() <= MOST_LETTERS
            && letters.char_indices().map(|(cut, _)| letters.split_at(cut)).any(is_pair)
    }

    /// Words that are a few edits away, have the same consonants, or go on where the text stops.
    fn add_near(&self, at: usize, readings: &mut Vec<Reading>) {
        let vocabulary = self.vocabulary;
        let keys = vocabulary.letters.keys;
        let letters = &self.letters[at];
        let typed = Letter::all_of(letters);
        let is_doubtful = self.is_doubtful(at);
        let surcharge = if self.known[at].is_some() { self.costs.real_word } else { 0.0 };
        let surcharge = surcharge + if allowed_edits(typed.len()) == 1 { self.costs.short_word } else { 0.0 };
        let surcharge = surcharge - self.costs.long_word * (typed.len() as f32 / USUAL_LETTERS).ln();
        let heard = sound(letters);
        let slip = |meant: &str| {
            let other_sounds = osa::distance(heard.bytes(), sound(meant).bytes()) as f32;
            surcharge + edits::cost(&typed, &Letter::all_of(meant), self.costs) + self.costs.other_sound * other_sounds
        };
        let mut near = vocabulary.letters.within(letters, if is_doubtful { allowed_edits(typed.len()) } else { 1 });
        if is_doubtful {
            let is_far = self.known[at].is_none() && near.iter().all(|&(_, distance)| distance > 1);
            for word in self.by_consonants(at, is_far && typed.len() >= LETTERS_BY_EAR) {
                if Some(word) != self.known[at] && near.iter().all(|found| found.0 != word) {
                    near.push((word, 2));
                }
            }
        }
        near.retain(|&(word, _)| vocabulary.is_sound(word) && keys.get(word).starts_with(char::is_alphabetic));
        // Pricing each edit is slow, so a crowd is first thinned by plain distance and frequency.
        let rough = |&(word, distance): &(u32, usize)| {
            self.costs.changed_vowel * distance as f32 - vocabulary.words[word as usize].count.ln()
        };
        near.sort_by(|a, b| rough(a).total_cmp(&rough(b)));
        // Titles name one thing, where people ask for several.
        let may_be_plural = is_doubtful && vocabulary.analyser.language == Language::English && letters.ends_with('s');
        let stem = |word: u32| vocabulary.words[word as usize].stem;
        // Another ending of a known word is no correction.
        let is_other = |&(word, _): &(u32, usize)| self.known[at].is_none_or(|known| stem(known) != stem(word));
        for (word, _) in near.into_iter().take(3 * MOST_READINGS).filter(is_other) {
            readings.push(self.reading(at..at + 1, &[word], slip(keys.get(word))));
            if let Some(several) = may_be_plural.then(|| plural(keys.get(word)))
                && several != *letters
                && vocabulary.find(&several).is_none()
                && vocabulary.find_stem(&several) == Some(stem(word))
            {
                let cost = slip(&several) + self.costs.new_plural;
                readings.push(Reading { text: Some(several), ..self.reading(at..at + 1, &[word], cost) });
            }
        }
        if self.known[at].is_none() && typed.len() > *CORRECTED_LENGTHS.start() && at + 1 == self.words.len() {
            let longer =
                (keys.first_from(letters)..keys.len() as u32).take_while(|&word| keys.get(word).starts_with(letters));
            let longer = longer.take(WORDS_AN_ALIAS).filter(|&word| vocabulary.is_sound(word));
            readings.extend(longer.map(|word| self.reading(at..at + 1, &[word], self.costs.cut_short)));
        }
    }

    /// The words with the consonants of the word at `at`, or if it `may_differ`, with all but one of them.
    fn by_consonants(&self, at: usize, may_differ: bool) -> Vec<u32> {
        let Some(own) = consonant_alias(self.words[at]) else { return Vec::new() };
        let others = may_differ.then(|| consonant_aliases_near(&own)).into_iter().flatten();
        let with_alias = |alias: String| self.vocabulary.with_alias(&alias).iter().copied().take(WORDS_AN_ALIAS);
        [own.clone()].into_iter().chain(others).flat_map(with_alias).filter(|&word| self.resembles(at, word)).collect()
    }

    /// Whether half of the letters typed at `at` are those of `word`. Nonsense is so unlikely as a word that it would
    /// otherwise be taken for anything with the same sounds.
    fn resembles(&self, at: usize, word: u32) -> bool {
        osa::normalized_similarity(self.letters[at].chars(), self.vocabulary.letters.keys.get(word).chars()) >= 0.5
    }

    /// Words that sound the same, in this script or another. Chinese in Latin letters may be two words.
    fn add_by_sound(&self, at: usize, readings: &mut Vec<Reading>) {
        let letters = &self.letters[at];
        let alike = |word: &str| self.vocabulary.with_alias(&sound_alias(word)).iter().copied().take(WORDS_AN_ALIAS);
        let is_foreign = |word: u32| self.vocabulary.letters.keys.get(word).is_ascii() != letters.is_ascii();
        let is_possible = |&word: &u32| self.known[at].is_none() && (is_foreign(word) || self.resembles(at, word));
        for word in alike(self.words[at]).filter(is_possible) {
            let slip = if is_foreign(word) { self.costs.other_script } else { self.costs.same_sound };
            readings.push(self.reading(at..at + 1, &[word], slip));
        }
        let has_chinese = self.vocabulary.letters.keys.first_from("一") < self.vocabulary.letters.keys.first_from("가");
        if has_chinese && letters.is_ascii() && self.known[at].is_none() {
            let chinese =
                |part: &str| Vec::from_iter(alike(part).filter(|&word| is_paired(self.vocabulary.shown.get(word))));
            for (first, last) in (2..letters.len() - 1).map(|cut| letters.split_at(cut)) {
                let firsts = chinese(first);
                let lasts = if firsts.is_empty() { Vec::new() } else { chinese(last) };
                let pairs = firsts.iter().flat_map(|&first| lasts.iter().map(move |&last| [first, last]));
                readings.extend(pairs.map(|pair| self.reading(at..at + 1, &pair, self.costs.other_script)));
            }
        }
    }

    /// Chinese is typed by sound, so its slips are other characters that sound the same. They break a word in pieces.
    fn add_homophones(&self, at: usize, readings: &mut Vec<Reading>) {
        let start = span_in(self.text, self.words[at]).start;
        for end in (at + 1..=self.words.len()).take(3).take_while(|&end| is_paired(self.words[end - 1])) {
            let typed = &self.text[start..span_in(self.text, self.words[end - 1]).end];
            let is_known = self.known[at..end].iter().all(Option::is_some);
            if end == at + 1 && is_known {
                continue;
            }
            for &word in self.vocabulary.with_alias(&sound_alias(typed)).iter().take(WORDS_AN_ALIAS) {
                let meant = self.vocabulary.shown.get(word);
                let differing = typed.chars().zip(meant.chars()).filter(|(a, b)| a != b).count();
                let length = typed.chars().count();
                if length > 1 && length == meant.chars().count() && differing == 1 {
                    readings.push(self.reading(at..end, &[word], self.costs.homophone));
                }
            }
        }
    }

    /// The ways to read `rest`, the end of the word at `at`, as known words after those in `before`.
    fn add_splits(&self, at: usize, rest: &str, before: Meant, readings: &mut Vec<Reading>) {
        const MOST_TRIED: usize = 64;
        let ends = rest.char_indices().map(|(cut, _)| cut).skip(2).chain((!before.is_empty()).then_some(rest.len()));
        for (first, rest) in ends.map(|cut| rest.split_at(cut)) {
            let Some(word) = self.vocabulary.find(first).filter(|_| first.chars().nth(1).is_some()) else { continue };
            let words: Meant = before.iter().copied().chain([word]).collect();
            if rest.is_empty() {
                readings.push(self.reading(at..at + 1, &words, self.split_cost(at, &words)));
            } else if !words.is_full() && readings.len() < MOST_TRIED {
                self.add_splits(at, rest, words, readings);
            }
        }
    }

    /// What it costs to have typed `parts` as the one word at `at`.
    fn split_cost(&self, at: usize, parts: &[u32]) -> f32 {
        const PREFIX_LETTERS: usize = 3;
        let is_known = self.vocabulary.find_stem(self.words[at]).is_some();
        // A small model has charged each of the parts for its few words already.
        let space =
            self.costs.split * (1.0 + self.coverage()) / 2.0 + if is_known { self.costs.real_spacing } else { 0.0 };
        let has_short = parts.iter().any(|&part| self.vocabulary.letters.length(part) <= PREFIX_LETTERS);
        // Who leaves out one space often leaves out all.
        space * parts.len() as f32 / 2.0 + if has_short { self.costs.short_part } else { 0.0 }
    }

    /// The word at `at` as a known word and another with one slip, in either order.
    fn add_splits_with_a_slip(&self, at: usize, readings: &mut Vec<Reading>) {
        const SHORTEST_PART: usize = 3;
        let vocabulary = self.vocabulary;
        let letters = &self.letters[at];
        let cuts = letters.char_indices().skip(SHORTEST_PART).map(|(cut, _)| letters.split_at(cut));
        for halves in cuts.filter(|(_, last)| last.chars().count() >= SHORTEST_PART).map(<[&str; 2]>::from) {
            let (known, slipped) = match halves.map(|half| vocabulary.find(half)) {
                [Some(first), None] => (first, 1),
                [None, Some(last)] => (last, 0),
                _ => continue,
            };
            if halves[slipped].chars().count() == SHORTEST_PART {
                continue;
            }
            let typed = Letter::all_of(halves[slipped]);
            for (word, _) in
                vocabulary.letters.within(halves[slipped], 1).into_iter().filter(|it| vocabulary.is_sound(it.0))
            {
                let slip = edits::cost(&typed, &Letter::all_of(vocabulary.letters.keys.get(word)), self.costs);
                let mut words = [known; 2];
                words[slipped] = word;
                readings.push(self.reading(at..at + 1, &words, self.split_cost(at, &words) + slip));
            }
        }
    }

    /// A word that one digit cuts in two, since the digits are beside the top row of letters.
    fn without_digit(&self, at: usize) -> Option<Reading> {
        let [first, digit, last] = self.words.get(at..at + 3)? else { return None };
        let is_inside = digit.len() == 1 && span_in(self.text, first).end + 1 == span_in(self.text, last).start;
        let letters = format!("{}{}", self.letters[at], self.letters[at + 2]);
        let is_word = is_inside && digit.starts_with(char::is_numeric) && letters.len() >= LETTERS_BESIDE_DIGITS;
        let word = self.vocabulary.find(&letters).filter(|_| is_word)?;
        Some(self.reading(at..at + 3, &[word], self.costs.added))
    }

    /// The word at `at` and the next as one, which may have a slip if either is doubtful.
    fn joined(&self, at: usize) -> Vec<Reading> {
        let is_spelt = |word: &str| word.starts_with(char::is_alphabetic) && !is_paired(word);
        let is_pair = self.words.get(at..at + 2).is_some_and(|pair| {
            let gap = &self.text[span_in(self.text, pair[0]).end..span_in(self.text, pair[1]).start];
            gap == " " && pair.iter().all(|word| is_spelt(word))
        });
        if !is_pair {
            return Vec::new();
        }
        let vocabulary = self.vocabulary;
        let letters = self.letters[at..at + 2].concat();
        let are_known = self.known[at..at + 2].iter().all(Option::is_some);
        // A rare compound is as often written apart.
        let cost = |word: u32| {
            self.costs.joined * self.stem_cost(vocabulary.words[word as usize].stem)
                + if are_known { self.costs.real_spacing } else { 0.0 }
        };
        if let Some(word) = vocabulary.find(&letters) {
            return vec![self.reading(at..at + 2, &[word], cost(word))];
        }
        let typed = Letter::all_of(&letters);
        let may_slip =
            !are_known && allowed_edits(typed.len()) > 1 && self.letters[at..at + 2].iter().all(|half| half.len() > 1);
        let near =
            vocabulary.letters.within(&letters, may_slip.into()).into_iter().filter(|it| vocabulary.is_sound(it.0));
        let slip = |word: u32| edits::cost(&typed, &Letter::all_of(vocabulary.letters.keys.get(word)), self.costs);
        near.take(MOST_READINGS).map(|(word, _)| self.reading(at..at + 2, &[word], cost(word) + slip(word))).collect()
    }

    /// What stands between two spaces from the word `at` on, if it is a known word typed in the wrong layout.
    /// Its keys may be punctuation in this one, as in "j,edm" for "обувь".
    fn in_other_layout(&self, at: usize) -> ArrayVec<Reading, WORDS_AN_ALIAS> {
        let word_start = span_in(self.text, self.words[at]).start;
        let start = self.text[..word_start].rfind(' ').map_or(0, |space| space + 1);
        let span = start..self.text[start..].find(' ').map_or(self.text.len(), |length| start + length);
        let is_inside = |word: &&&str| span.contains(&span_in(self.text, word).start);
        let words = at..at + self.words[at..].iter().take_while(is_inside).count();
        let typed = &self.text[span.clone()];
        let is_known = self.known[words.clone()].iter().all(Option::is_some) && typed == self.words[at];
        if is_known || self.words[..at].last().is_some_and(|word| is_inside(&word)) || typed.chars().count() < 2 {
            return ArrayVec::new();
        }
        let latin = (!typed.is_ascii()).then(|| self.vocabulary.find(&keystrokes(typed))).flatten();
        let others = if typed.is_ascii() { self.vocabulary.with_alias(&keyed_alias(typed)) } else { &[] };
        let reading =
            |word: u32| Reading { span: span.clone(), ..self.reading(words.clone(), &[word], self.costs.other_layout) };
        latin.into_iter().chain(others.iter().copied()).take(WORDS_AN_ALIAS).map(reading).collect()
    }
}

/// The regular plural of an English noun.
fn plural(noun: &str) -> String {
    match noun.as_bytes() {
        [.., b's' | b'x' | b'z'] | [.., b's' | b'c', b'h'] => format!("{noun}es"),
        [.., before, b'y'] if !b"aeou".contains(before) => format!("{}ies", &noun[..noun.len() - 1]),
        _ => format!("{noun}s"),
    }
}
