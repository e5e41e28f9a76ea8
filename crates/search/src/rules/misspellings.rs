//! The misspellings of blocked words that a model holds, and so could offer.

use hashbrown::{HashMap, HashSet};
use session2vec_data::Result;

use super::stems::{Stems, stems};
use crate::Space;
use crate::spelling::{Vocabulary, spelt_words};

/// A shorter word is one slip from too many others.
const SHORTEST: usize = 5;

/// For the stem of each such misspelling, the stems that it stands for.
pub(super) fn of_blocked<'t>(space: &Space, blocked: impl Iterator<Item = &'t str>) -> Result<HashMap<String, Stems>> {
    let analyser = space.info().analyser;
    let texts: Vec<String> = blocked.map(|text| analyser.presentable(text)).collect();
    let mut words: Vec<&str> = texts.iter().flat_map(|text| spelt_words(analyser, text)).collect();
    words.sort_unstable();
    words.dedup();
    let mut found = HashMap::new();
    if words.is_empty() {
        return Ok(found);
    }
    let vocabulary = Vocabulary::open(space)?;
    let mut add = |misspelt: u32, meant: &str| {
        if let [stem] = &stems(space, vocabulary.shown.get(misspelt))[..] {
            found.insert(stem.clone(), stems(space, meant));
        }
    };
    for word in words.iter().filter(|word| word.chars().count() >= SHORTEST && word.chars().all(char::is_alphabetic)) {
        let near = vocabulary.letters.within(&analyser.letters(word), 1).into_iter();
        near.filter(|&(other, _)| may_be_slip(&vocabulary, other, word)).for_each(|(other, _)| add(other, word));
    }
    let blocked: HashSet<u32> = words.iter().filter_map(|word| vocabulary.find_stem(word)).collect();
    for slip in 0..vocabulary.words.len() as u32 {
        let meant = vocabulary.meant.get(slip);
        if meant.iter().any(|&word| blocked.contains(&vocabulary.words[word as usize].stem)) {
            add(slip, &Vec::from_iter(meant.iter().map(|&word| vocabulary.shown.get(word))).join(" "));
        }
    }
    Ok(found)
}

/// Whether no title has `word` or, in a model with no titles, it is rarer than `blocked`.
fn may_be_slip(vocabulary: &Vocabulary<'_>, word: u32, blocked: &str) -> bool {
    let stem = vocabulary.words[word as usize].stem;
    if vocabulary.totals.titles > 0 {
        return !vocabulary.are_together(&[stem], 1);
    }
    let count = |stem: u32| vocabulary.stem_counts[stem as usize].all;
    vocabulary.find_stem(blocked).is_some_and(|blocked| count(stem) < count(blocked))
}
