//! Counts the words that are spelt right, and what stands beside them.

use std::borrow::Cow;

use rayon::prelude::*;
use session2vec_data::Result;
use session2vec_format::{FileWriter, Follower, SpeltWord, StemCounts, Strings, section};
use session2vec_store::{NONE, Ragged};
use session2vec_text::{Analyser, is_function_word, keystrokes};

use super::letter_model;
use super::misspellings::{Fix, Misspellings};
use super::near::{Deletions, NearSpellings, signature};
use super::texts::{HeldTexts, NumberedTexts, span_in, spelt_words};
use super::vocabulary::{Totals, Vocabulary, consonant_alias, keyed_alias, sound_alias};

/// What a [`Vocabulary`] reads, in memory.
#[derive(Debug)]
pub(crate) struct SpellingTables {
    analyser: Analyser,
    totals: Totals,
    letters: Ragged<u8>,
    signatures: Vec<u64>,
    shown: Ragged<u8>,
    words: Vec<SpeltWord>,
    meant: Ragged<u32>,
    aliases: Ragged<u8>,
    aliased: Vec<u32>,
    trigrams: Vec<f32>,
    stems: Ragged<u8>,
    stem_counts: Vec<StemCounts>,
    stem_searches: Vec<f32>,
    texts_with: Ragged<u32>,
    followers: Ragged<Follower>,
}

impl SpellingTables {
    /// The tables, and each query as it should be written.
    pub fn of<'a>(held: &HeldTexts<'a>) -> (Self, Vec<Cow<'a, str>>) {
        let texts = NumberedTexts::of(held);
        let misspellings = Misspellings::of(held, &texts);
        let mut stems = texts.titles.clone();
        let mut respelt = Vec::with_capacity(held.queries.len());
        for ((query, words), &(key, _)) in (0..).zip(texts.queries.iter()).zip(&held.queries) {
            let fixes = misspellings.fixes(query, words);
            let mut words = words.to_vec();
            fixes.iter().rev().for_each(|fix| drop(words.splice(fix.words.clone(), fix.meant.iter().copied())));
            stems.push(&words);
            respelt.push(respell(key, &fixes, held.analyser, &texts));
        }
        stems.retain_map(|word| Some(texts.stem(word)));

        let is_sound = |word: &u32| !misspellings.meant.contains_key(word);
        let sound: Vec<u32> = texts.letters.ids().filter(is_sound).collect();
        let word = |word: u32| SpeltWord {
            stem: texts.stem(word),
            count: if is_sound(&word) { texts.counts[word as usize] } else { 0.0 },
        };
        let words: Vec<SpeltWord> = texts.letters.ids().map(word).collect();
        let weight =
            |text: u32| (text as usize).checked_sub(held.docs.len()).map_or(1.0, |query| held.queries[query].1 as f32);
        let texts_with = texts_with(&stems, texts.stems.len());
        let (followers, (aliases, aliased)) =
            rayon::join(|| followers(&stems, &texts_with, weight), || aliases(&texts, &sound));
        let in_texts = |texts: &[u32]| StemCounts {
            all: 0.0,
            in_texts: texts.iter().map(|&text| weight(text)).sum(),
            endings: 0,
            word: NONE,
        };
        let mut stem_counts: Vec<StemCounts> = texts_with.iter().map(in_texts).collect();
        for (id, word) in (0..).zip(&words) {
            let stem = &mut stem_counts[word.stem as usize];
            stem.all += word.count;
            if words.get(stem.word as usize).is_none_or(|usual| usual.count < word.count) {
                stem.word = id;
            }
        }
        let is_link: Vec<bool> = texts.shown.iter().map(|word| is_function_word(word)).collect();
        for words in texts.titles.iter().chain(texts.queries.iter()) {
            let is_ending = |at: usize| words.get(at + 1).is_none_or(|&next| is_link[next as usize]);
            let ends = (0..words.len()).filter(|&at| is_ending(at));
            ends.for_each(|at| stem_counts[texts.stem(words[at]) as usize].endings += 1);
        }
        let titles = if texts.titles.lists().values.is_empty() { 0 } else { held.docs.len() as u32 };
        let searches: f64 = texts.stem_searches.iter().copied().map(f64::from).sum();
        let tables = SpellingTables {
            analyser: held.analyser,
            totals: Totals {
                words: words.iter().map(|word| f64::from(word.count)).sum::<f64>() as f32,
                texts: stems.len() as u32,
                titles,
                searches: searches as f32,
            },
            letters: texts.letters.ids().map(|word| texts.letters[word].bytes()).collect(),
            signatures: texts.letters.ids().map(|word| signature(&texts.letters[word])).collect(),
            shown: texts.shown.iter().map(|word| word.bytes()).collect(),
            meant: texts.letters.ids().map(|word| misspellings.meant.get(&word).cloned().unwrap_or_default()).collect(),
            trigrams: letter_model::count(sound.iter().map(|&word| &texts.letters[word])),
            stems: texts.stems.ids().map(|stem| texts.stems[stem].bytes()).collect(),
            words,
            aliases,
            aliased,
            stem_counts,
            stem_searches: texts.stem_searches,
            texts_with,
            followers,
        };
        (tables, respelt)
    }

    pub fn write(&self, file: &mut FileWriter<'_>) -> Result<()> {
        for (name, strings) in [
            (section::WORDS, &self.letters),
            (section::WORDS_SHOWN, &self.shown),
            (section::ALIASES, &self.aliases),
            (section::STEMS, &self.stems),
        ] {
            file.ragged(name, strings)?;
        }
        file.json(section::WORD_TOTALS, &self.totals)?;
        file.array(section::WORD_SIGNATURES, &self.signatures)?;
        file.array(section::WORD_COUNTS, &self.words)?;
        file.ragged(section::WORDS_MEANT, &self.meant)?;
        file.array(section::ALIASED_WORDS, &self.aliased)?;
        file.array(section::WORD_TRIGRAMS, &self.trigrams)?;
        file.array(section::STEM_COUNTS, &self.stem_counts)?;
        if self.totals.searches > 0.0 {
            file.array(section::STEM_SEARCHES, &self.stem_searches)?;
        }
        file.ragged(section::STEM_TEXTS, &self.texts_with)?;
        file.ragged(section::STEM_FOLLOWERS, &self.followers)
    }

    pub fn vocabulary<'a>(&'a self, deletions: &'a Deletions) -> Vocabulary<'a> {
        Vocabulary {
            analyser: self.analyser,
            totals: self.totals,
            letters: NearSpellings {
                keys: Strings::new(self.letters.lists()),
                signatures: &self.signatures,
                deletions,
            },
            shown: Strings::new(self.shown.lists()),
            words: &self.words,
            meant: self.meant.lists(),
            aliases: Strings::new(self.aliases.lists()),
            aliased: &self.aliased,
            trigrams: &self.trigrams,
            stems: Strings::new(self.stems.lists()),
            stem_counts: &self.stem_counts,
            stem_searches: &self.stem_searches,
            texts_with: self.texts_with.lists(),
            followers: self.followers.lists(),
        }
    }
}

fn respell<'a>(query: &'a str, fixes: &[Fix], analyser: Analyser, texts: &NumberedTexts) -> Cow<'a, str> {
    if fixes.is_empty() {
        return query.into();
    }
    let typed = analyser.presentable(query);
    let words = spelt_words(analyser, &typed);
    let mut respelt = typed.clone();
    for fix in fixes.iter().rev() {
        let span = span_in(&typed, words[fix.words.start]).start..span_in(&typed, words[fix.words.end - 1]).end;
        let meant: Vec<&str> = fix.meant.iter().map(|&word| texts.shown[word as usize].as_str()).collect();
        respelt.replace_range(span, &meant.join(" "));
    }
    respelt.into()
}

/// For each of `count` stems, the texts that have it, in order.
fn texts_with(texts: &Ragged<u32>, count: usize) -> Ragged<u32> {
    let entries = (0..).zip(texts.iter()).flat_map(|(text, stems)| {
        let firsts = stems.iter().enumerate().filter(|&(at, stem)| !stems[..at].contains(stem));
        firsts.map(move |(_, &stem)| (stem, text))
    });
    Ragged::grouped(count, entries)
}

/// For each stem, those that come right after it, in order.
fn followers(texts: &Ragged<u32>, texts_with: &Ragged<u32>, weight: impl Fn(u32) -> f32) -> Ragged<Follower> {
    let mut followers = Ragged::default();
    let mut counts = vec![0.0; texts_with.len()];
    let mut met = Vec::new();
    for (stem, with) in (0..).zip(texts_with.iter()) {
        for &text in with {
            for pair in texts[text].windows(2).filter(|pair| pair[0] == stem) {
                met.extend((counts[pair[1] as usize] == 0.0).then_some(pair[1]));
                counts[pair[1] as usize] += weight(text).max(1.0);
            }
        }
        met.sort_unstable();
        met.drain(..)
            .for_each(|stem| followers.add(Follower { stem, count: std::mem::take(&mut counts[stem as usize]) }));
        followers.close();
    }
    followers
}

/// The other ways to key in these `words`, in order, and the word of each.
fn aliases(texts: &NumberedTexts, words: &[u32]) -> (Ragged<u8>, Vec<u32>) {
    let of_word = |&word: &u32| {
        let shown = &texts.shown[word as usize];
        let letters = &texts.letters[word];
        let keys = [shown.as_str(), letters].into_iter().filter(|_| !letters.is_ascii()).map(keystrokes);
        let keyed = keys.filter(|keys| keys.is_ascii()).map(|keys| keyed_alias(&keys)).next();
        let sound = letters.starts_with(char::is_alphabetic).then(|| sound_alias(shown));
        let consonants = sound.as_ref().and_then(|_| consonant_alias(shown));
        keyed.into_iter().chain(sound).chain(consonants).map(move |alias| (alias, word))
    };
    let mut aliases: Vec<(String, u32)> = words.par_iter().flat_map_iter(of_word).collect();
    aliases.par_sort_unstable();
    (aliases.iter().map(|(alias, _)| alias.bytes()).collect(), aliases.iter().map(|&(_, word)| word).collect())
}
