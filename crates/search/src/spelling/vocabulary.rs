//! A model's words as they are spelt, with how often each occurs, and beside which others.

use serde::{Deserialize, Serialize};
use session2vec_data::Result;
use session2vec_format::{Follower, SpeltWord, StemCounts, Strings, section};
use session2vec_store::{Lists, find_each};
use session2vec_text::{Analyser, is_function_word, is_paired, sound};

use super::near::NearSpellings;
use super::tables::SpellingTables;
use super::texts::{HeldTexts, spelt_words, stem_of};
use crate::Space;
use crate::space::cached;

/// The sizes that counts are shares of.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Totals {
    /// The occurrences of all words.
    pub words: f32,
    /// Texts are numbered with the documents first, and then the queries.
    pub texts: u32,
    /// How many documents there are, or 0 if none has any words.
    pub titles: u32,
    /// The words of all searches.
    #[serde(default)]
    pub searches: f32,
}

/// Words are numbered in the order of their letters, and stems in theirs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vocabulary<'a> {
    pub analyser: Analyser,
    pub totals: Totals,
    pub letters: NearSpellings<'a>,
    pub shown: Strings<'a>,
    pub words: &'a [SpeltWord],
    /// For each misspelling, the words that it stands for.
    pub meant: Lists<'a, u32>,
    /// Other ways to key words in, in order, and the word of each.
    pub aliases: Strings<'a>,
    pub aliased: &'a [u32],
    pub trigrams: &'a [f32],
    pub stems: Strings<'a>,
    pub stem_counts: &'a [StemCounts],
    pub stem_searches: &'a [f32],
    pub texts_with: Lists<'a, u32>,
    pub followers: Lists<'a, Follower>,
}

/// The alias of a word that these keys type in another layout.
pub(crate) fn keyed_alias(keys: &str) -> String {
    format!("k{keys}")
}

/// The alias of a word that sounds like this one.
pub(crate) fn sound_alias(word: &str) -> String {
    format!("s{}", sound(word))
}

/// The alias of a word that sounds like this one but for its vowels, if it has consonants enough to tell it by.
pub(super) fn consonant_alias(word: &str) -> Option<String> {
    const FEWEST: usize = 3;
    let mut consonants: Vec<char> = sound(word).chars().filter(|sound| !"aeiouh".contains(*sound)).collect();
    consonants.dedup();
    (consonants.len() >= FEWEST && !is_paired(word)).then(|| ['c'].into_iter().chain(consonants).collect())
}

/// The aliases that are `alias` with one consonant more, fewer or changed, after its first.
pub(super) fn consonant_aliases_near(alias: &str) -> impl Iterator<Item = String> {
    const CONSONANTS: &str = "bdfgklmnprstvCS";
    (2..=alias.len()).map(|at| alias.split_at(at)).flat_map(|(start, rest)| {
        let shorter = rest.get(1..);
        let added = CONSONANTS.chars().map(move |consonant| format!("{start}{consonant}{rest}"));
        let changed = CONSONANTS.chars().filter_map(move |consonant| Some(format!("{start}{consonant}{}", shorter?)));
        added.chain(changed).chain(shorter.map(|shorter| [start, shorter].concat()))
    })
}

impl<'a> Vocabulary<'a> {
    /// Whether the file has one. That of any other model is worked out from its texts when it is first needed.
    pub fn is_saved(space: &Space) -> bool {
        space.file.has(section::WORD_TOTALS)
    }

    pub fn open(space: &'a Space) -> Result<Self> {
        let file = &space.file;
        let deletions = &space.cache.word_deletions;
        if !Vocabulary::is_saved(space) {
            let tables = cached(&space.cache.spelling, || Ok(SpellingTables::of(&HeldTexts::of(space)?).0))?;
            return Ok(tables.vocabulary(deletions));
        }
        let keys = file.strings(section::WORDS)?;
        let totals: Totals = file.json(section::WORD_TOTALS)?;
        Ok(Vocabulary {
            analyser: space.info().analyser,
            totals,
            letters: NearSpellings { keys, signatures: file.array(section::WORD_SIGNATURES)?, deletions },
            shown: file.strings(section::WORDS_SHOWN)?,
            words: file.array(section::WORD_COUNTS)?,
            meant: file.lists(section::WORDS_MEANT)?,
            aliases: file.strings(section::ALIASES)?,
            aliased: file.array(section::ALIASED_WORDS)?,
            trigrams: file.array(section::WORD_TRIGRAMS)?,
            stems: file.strings(section::STEMS)?,
            stem_counts: file.array(section::STEM_COUNTS)?,
            stem_searches: if totals.searches > 0.0 { file.array(section::STEM_SEARCHES)? } else { &[] },
            texts_with: file.lists(section::STEM_TEXTS)?,
            followers: file.lists(section::STEM_FOLLOWERS)?,
        })
    }

    /// Whether a word is spelt right.
    pub fn is_sound(&self, word: u32) -> bool {
        self.words[word as usize].count > 0.0
    }

    /// The sound word with these letters.
    pub fn find(&self, letters: &str) -> Option<u32> {
        self.letters.keys.find(letters).filter(|&word| self.is_sound(word))
    }

    /// Whether a typed word is known, and known to be misspelt.
    pub fn is_slip(&self, word: &str) -> bool {
        self.letters.keys.find(&self.analyser.letters(word)).is_some_and(|word| !self.is_sound(word))
    }

    /// The stem of a typed word, if a sound word has it.
    pub fn find_stem(&self, word: &str) -> Option<u32> {
        let own = self.letters.keys.find(&self.analyser.letters(word)).map(|word| self.words[word as usize].stem);
        own.or_else(|| self.stems.find(&stem_of(self.analyser, word)))
            .filter(|&stem| self.stem_counts[stem as usize].all > 0.0)
    }

    /// The words that have this alias.
    pub fn with_alias(&self, alias: &str) -> &'a [u32] {
        let first = self.aliases.first_from(alias);
        let same = (first..self.aliases.len() as u32).take_while(|&at| self.aliases.get(at) == alias).count();
        &self.aliased[first as usize..][..same]
    }

    /// How often the stem `next` comes right after `stem`.
    pub fn pair_count(&self, stem: u32, next: u32) -> f32 {
        let followers = self.followers.get(stem);
        followers.binary_search_by_key(&next, |follower| follower.stem).map_or(0.0, |at| followers[at].count)
    }

    /// About how many texts have both stems, from a sample of those with the rarer.
    pub fn texts_with_both(&self, stems: [u32; 2]) -> f32 {
        const SAMPLE: usize = 96;
        let mut lists = stems.map(|stem| self.texts_with.get(stem));
        lists.sort_by_key(|texts| texts.len());
        let step = lists[0].len().div_ceil(SAMPLE).max(1);
        let sample = Vec::from_iter(lists[0].iter().copied().step_by(step));
        let mut both = 0;
        find_each(lists[1], |text| text, &sample, |_, _| both += step);
        both as f32
    }

    /// How few of the texts have a stem: its inverse document frequency.
    pub fn idf(&self, stem: u32) -> f32 {
        (1.0 + self.totals.texts as f32 / (1 + self.texts_with.get(stem).len()) as f32).ln()
    }

    /// Whether one title has all the words of `text`, give or take their endings. It gives up after `patience` titles.
    pub fn is_in_a_title(&self, text: &str, patience: usize) -> bool {
        let words = spelt_words(self.analyser, text).into_iter().filter(|word| !is_function_word(word));
        let stems: Option<Vec<u32>> = words.map(|word| self.find_stem(word)).collect();
        self.totals.titles > 0 && stems.is_some_and(|stems| self.are_together(&stems, patience))
    }

    /// Whether the title of `doc` has a typed word, give or take its ending.
    pub fn is_in_title(&self, word: &str, doc: u32) -> bool {
        self.find_stem(word).is_some_and(|stem| self.texts_with.get(stem).binary_search(&doc).is_ok())
    }

    /// Whether one title has all these stems, or in a model with no titles, one query. It gives up after `patience`
    /// texts.
    pub fn are_together(&self, stems: &[u32], patience: usize) -> bool {
        let end = if self.totals.titles > 0 { self.totals.titles } else { self.totals.texts };
        let before_end = |texts: &'a [u32]| &texts[..texts.partition_point(|&text| text < end)];
        let mut lists: Vec<&[u32]> = stems.iter().map(|&stem| before_end(self.texts_with.get(stem))).collect();
        lists.sort_by_key(|texts| texts.len());
        lists.split_first().is_some_and(|(rarest, others)| {
            rarest.iter().take(patience).any(|text| others.iter().all(|texts| texts.binary_search(text).is_ok()))
        })
    }
}
