//! Finds the misspellings among a log's own queries, by the titles that were clicked for them, by what people retyped,
//! and by far commoner neighbours. Without this, a slip that many people make would pass for a word.

use std::collections::BTreeMap;
use std::ops::Range;

use arrayvec::ArrayVec;
use hashbrown::HashMap;
use rapidfuzz::distance::osa;
use rayon::prelude::*;
use session2vec_format::{SpellingCosts, Strings};
use session2vec_store::Ragged;
use session2vec_text::{is_paired, sound};

use super::edits::{self, Letter, allowed_edits};
use super::near::{Deletions, NearSpellings, signature};
use super::texts::{HeldTexts, NumberedTexts};

/// A query is compared with the first words of its strongest links.
const LINKS: usize = 4;
const TITLE_WORDS: usize = 24;
/// This share of people must have chosen a title with the correction.
const AGREEING: f32 = 0.6;
/// A misspelling is retyped at least once in this many searches. A rare word beside a common one is not.
const SEARCHES_A_REWRITE: f32 = 6.0;
/// With no other evidence, a word is this many times as common as a usual slip for it, or as any other slip, which has
/// this many letters.
const COMMONER: f32 = 4.0;
const FAR_COMMONER: f32 = 12.0;
const DISTINCTIVE_LETTERS: usize = 6;
/// A word of this many letters is seldom near one of the clicked title by chance.
const SELDOM_CHANCE_LETTERS: usize = 5;

/// The words that one or two typed words stand for.
pub(super) type Meant = ArrayVec<u32, 4>;

/// Some words of one query, and what they should be.
#[derive(Clone, Debug)]
pub(super) struct Fix {
    pub words: Range<usize>,
    pub meant: Meant,
}

pub(super) struct Misspellings {
    /// The words that are always wrong.
    pub meant: HashMap<u32, Meant>,
    /// By query, those that are wrong beside their neighbours: "mortal combat", "battle field".
    in_context: HashMap<u32, Fix>,
}

impl Misspellings {
    pub fn of(held: &HeldTexts<'_>, texts: &NumberedTexts) -> Self {
        let finder = Finder { held, texts };
        let queries = 0..held.queries.len() as u32;
        let uses = queries.clone().flat_map(|query| texts.queries[query].iter().map(move |&word| (word, query)));
        let uses = Ragged::grouped(texts.letters.len(), uses.filter(|&(word, _)| !texts.is_titled(word)));

        let is_common = |&word: &u32| texts.counts[word as usize] >= FAR_COMMONER && is_spelt(&texts.letters[word]);
        let common: Vec<u32> = texts.letters.ids().filter(is_common).collect();
        let keys: Ragged<u8> = common.iter().map(|&word| texts.letters[word].bytes()).collect();
        let signatures: Vec<u64> = common.iter().map(|&word| signature(&texts.letters[word])).collect();
        let near = NearSpellings {
            keys: Strings::new(keys.lists()),
            signatures: &signatures,
            deletions: &Deletions::default(),
        };

        let suspects: Vec<u32> =
            texts.letters.ids().filter(|&word| !texts.is_titled(word) && is_spelt(&texts.letters[word])).collect();
        let judge = |&word: &u32| {
            let (clicked, people) = finder.by_clicks(word, &uses[word]);
            let meant = clicked.or_else(|| finder.by_rewrites(word, &uses[word])).or_else(|| {
                let neighbours = near.within(&texts.letters[word], 1).into_iter().map(|(at, _)| common[at as usize]);
                // Those who chose other titles did not mean a word that titles have.
                finder.by_frequency(word, neighbours.filter(|&other| people < 3.0 || !texts.is_titled(other)))
            });
            Some((word, meant?))
        };
        let first: HashMap<u32, Meant> =
            suspects.par_iter().filter_map(judge).collect::<Vec<_>>().into_iter().collect();
        // A correction may be a misspelling itself.
        let settled = |(&word, meant): (&u32, &Meant)| {
            let meant = if let [only] = meant[..] { first.get(&only).unwrap_or(meant) } else { meant };
            meant.iter().all(|right| !first.contains_key(right)).then(|| (word, meant.clone()))
        };
        let in_context = queries.into_par_iter().filter_map(|query| Some((query, finder.in_context(query)?)));
        Misspellings {
            meant: first.iter().filter_map(settled).collect(),
            in_context: in_context.collect::<Vec<_>>().into_iter().collect(),
        }
    }

    /// What is wrong in a query with these `words`, in order.
    pub fn fixes(&self, query: u32, words: &[u32]) -> Vec<Fix> {
        let mut fixes = Vec::from_iter(self.in_context.get(&query).cloned());
        for (at, word) in words.iter().enumerate() {
            if let Some(meant) = self.meant.get(word).filter(|_| fixes.iter().all(|fix| !fix.words.contains(&at))) {
                fixes.push(Fix { words: at..at + 1, meant: meant.clone() });
            }
        }
        fixes.sort_by_key(|fix| fix.words.start);
        fixes
    }
}

/// Numbers and Chinese have no spelling.
fn is_spelt(letters: &str) -> bool {
    letters.starts_with(char::is_alphabetic) && !is_paired(letters) && (3..=48).contains(&letters.chars().count())
}

struct Finder<'a> {
    held: &'a HeldTexts<'a>,
    texts: &'a NumberedTexts,
}

impl Finder<'_> {
    /// The words of each title that `query` led to, with the people who chose it.
    fn clicked(&self, query: u32) -> impl Iterator<Item = (&[u32], f32)> + Clone {
        let links = self.held.clicks(query).iter().take(LINKS);
        let titles = links.map(|link| (&self.texts.titles[link.item], link.people.max(1) as f32));
        titles
            .filter(|(title, _)| !title.is_empty())
            .map(|(title, people)| (&title[..title.len().min(TITLE_WORDS)], people))
    }

    /// What most of the titles that were clicked for `word` have in its place, and how many people clicked.
    fn by_clicks(&self, word: u32, queries: &[u32]) -> (Option<Meant>, f32) {
        const QUERIES: usize = 50;
        let mut votes = BTreeMap::<Meant, f32>::new();
        let mut all = 0.0;
        for &query in queries.iter().take(QUERIES) {
            for (title, people) in self.clicked(query) {
                all += people;
                self.counterpart(word, query, title)
                    .into_iter()
                    .for_each(|meant| *votes.entry(meant).or_default() += people);
            }
        }
        // "sofa" is no slip for the "soft" of a "soft couch", which fewer people search for.
        let is_established = |meant: &Meant| {
            meant.len() > 1
                || self.texts.letters[word].chars().count() >= SELDOM_CHANCE_LETTERS
                || self.texts.searches[meant[0] as usize] >= self.texts.searches[word as usize]
        };
        (
            most_voted(votes).filter(|(meant, votes)| *votes >= AGREEING * all && is_established(meant)).map(|it| it.0),
            all,
        )
    }

    /// What people typed next in place of `word`.
    fn by_rewrites(&self, word: u32, queries: &[u32]) -> Option<Meant> {
        let mut votes = BTreeMap::<Meant, f32>::new();
        for &query in queries {
            for link in self.held.rewrites(query).iter().take(LINKS) {
                let next = &self.texts.queries[link.item];
                let meant = (!next.contains(&word)).then(|| self.counterpart(word, query, next)).flatten();
                meant.into_iter().for_each(|meant| *votes.entry(meant).or_default() += link.people.max(1) as f32);
            }
        }
        let (meant, people) = most_voted(votes)?;
        let is_finished = self.texts.letters[meant[0]].starts_with(&self.texts.letters[word]);
        let is_commoner = |&right: &u32| {
            self.texts.counts[right as usize] > self.texts.counts[word as usize] * if people > 1.0 { 1.0 } else { 2.0 }
        };
        let are_many =
            people * SEARCHES_A_REWRITE >= self.texts.searches[word as usize] && (people > 1.0 || !is_finished);
        (are_many && meant.iter().all(|right| self.texts.is_titled(*right) || is_commoner(right))).then_some(meant)
    }

    fn by_frequency(&self, word: u32, neighbours: impl Iterator<Item = u32>) -> Option<Meant> {
        let texts = self.texts;
        let letters = &texts.letters[word];
        let costs = SpellingCosts::default();
        let is_likelier = |&other: &u32| {
            let cost = edits::cost(&Letter::all_of(letters), &Letter::all_of(&texts.letters[other]), &costs);
            // In many languages a last vowel is an ending.
            let has_other_ending = letters.chars().rev().skip(1).eq(texts.letters[other].chars().rev().skip(1));
            let is_usual =
                cost <= costs.changed_in_row.max(costs.changed_vowel) || sound(letters) == sound(&texts.letters[other]);
            let ratio = if is_usual && !has_other_ending { COMMONER } else { FAR_COMMONER };
            texts.counts[other as usize] >= ratio * texts.counts[word as usize]
                && texts.stem(other) != texts.stem(word)
                && texts.letters[other].chars().next() == letters.chars().next()
        };
        let likeliest = neighbours.filter(is_likelier).max_by_key(|&other| texts.counts[other as usize] as u64)?;
        (letters.chars().count() >= DISTINCTIVE_LETTERS).then(|| Meant::from_iter([likeliest]))
    }

    /// The word or run of words in `other` that `word` of `query` is a slip for, or the start of.
    fn counterpart(&self, word: u32, query: u32, other: &[u32]) -> Option<Meant> {
        let letters = &self.texts.letters;
        let typed = &letters[word];
        let length = typed.chars().count();
        let comparer = osa::BatchComparator::new(typed.chars());
        let mut best: Option<(usize, &[u32])> = None;
        for start in (0..other.len()).filter(|&start| !self.texts.queries[query].contains(&other[start])) {
            for run in (start + 1..=other.len().min(start + Meant::new().capacity())).map(|end| &other[start..end]) {
                let joined = run.iter().flat_map(|&word| letters[word].chars());
                let joined_length = joined.clone().count();
                // A slip and a join at once may be a word and some of the next, so fewer slips are allowed.
                let allowed = allowed_edits(length) - usize::from(run.len() > 1);
                let distance =
                    if joined_length.abs_diff(length) <= allowed { comparer.distance(joined) } else { usize::MAX };
                let is_start = run.len() == 1 && letters[run[0]].starts_with(typed);
                let is_worded = run.iter().all(|&word| letters[word].starts_with(char::is_alphabetic));
                let distance = if distance <= allowed { Some(distance) } else { is_start.then_some(allowed + 1) };
                if let Some(distance) =
                    distance.filter(|&distance| is_worded && best.is_none_or(|best| distance < best.0))
                {
                    best = Some((distance, run));
                }
                if joined_length >= length {
                    break;
                }
            }
        }
        let run = best?.1;
        (self.texts.stem(run[0]) != self.texts.stem(word) || run.len() > 1).then(|| run.iter().copied().collect())
    }

    /// Words that titles have, but that the titles clicked for this query write as one, or with another letter.
    fn in_context(&self, query: u32) -> Option<Fix> {
        let texts = self.texts;
        let words = &texts.queries[query];
        let clicked = self.clicked(query);
        let (first, _) = clicked.clone().next()?;
        let share = |word: u32| {
            let with =
                clicked.clone().filter(|(title, _)| title.iter().any(|&other| texts.stem(other) == texts.stem(word)));
            with.map(|(_, people)| people).sum::<f32>() / clicked.clone().map(|(_, people)| people).sum::<f32>()
        };
        let fix = |at: usize| {
            let typed = &texts.letters[words[at]];
            let mut titled = first.iter().copied().enumerate().filter(|&(_, word)| !words.contains(&word));
            let (taken, meant) = titled.find_map(|(place, word)| {
                let letters = &texts.letters[word];
                if words.get(at + 1).is_some_and(|&next| letters.strip_prefix(typed) == Some(&texts.letters[next])) {
                    return Some((2, word));
                }
                let has_same_neighbour = [-1, 1].into_iter().any(|step| {
                    let neighbour = |words: &[u32], at: usize| words.get(at.checked_add_signed(step)?).copied();
                    neighbour(words, at).is_some() && neighbour(words, at) == neighbour(first, place)
                });
                let is_slip = || {
                    typed.chars().count() >= SELDOM_CHANCE_LETTERS
                        && texts.stem(word) != texts.stem(words[at])
                        && osa::distance(typed.chars(), letters.chars()) == 1
                };
                (has_same_neighbour && texts.is_titled(words[at]) && is_slip()).then_some((1, word))
            })?;
            let is_borne_out = share(meant) >= AGREEING && share(words[at]) < 1.0 - AGREEING;
            is_borne_out.then(|| Fix { words: at..at + taken, meant: Meant::from_iter([meant]) })
        };
        (0..words.len()).filter(|&at| !first.contains(&words[at]) && is_spelt(&texts.letters[words[at]])).find_map(fix)
    }
}

fn most_voted(votes: BTreeMap<Meant, f32>) -> Option<(Meant, f32)> {
    votes.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))
}
