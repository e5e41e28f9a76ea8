//! Words that no title has, and how the titles that were clicked for them write the same thing.
//!
//! In a large catalogue two queries seldom share enough clicks, but nearly every click on "refrigirator" still lands on
//! some "refrigerator".

use rayon::prelude::*;

use super::behaviour::{Behaviour, total};
use super::evidence::{ONE_MEANING, SEVERAL};
use super::phrases::{Phrase, Phrases};
use super::prune::Found;
use super::{Relation, Synonym, form};

/// A query is compared with the first words of its strongest documents' titles.
const DOCS_A_QUERY: usize = 3;
const TITLE_WORDS: usize = 32;
const MOST_WORDS: usize = 4;

pub(super) fn found(phrases: &Phrases<'_>, behaviour: &Behaviour<'_>) -> Vec<Found> {
    let of_query = |&query: &u32| candidates(phrases, behaviour, query);
    let mut candidates: Vec<_> = phrases.distinct.par_iter().flat_map_iter(of_query).collect();
    candidates.par_sort_unstable();
    candidates.dedup_by(|(sides, ..), (earlier, ..)| sides == earlier);
    candidates.into_par_iter().filter_map(|candidate| judged(phrases, behaviour, candidate)).collect()
}

/// A query's words, a title's words, how they are related, and the document.
type Candidate = ([Phrase; 2], Relation, u32);

fn candidates(phrases: &Phrases<'_>, behaviour: &Behaviour<'_>, query: u32) -> Vec<Candidate> {
    let words = &phrases.queries[query];
    let mut found = Vec::new();
    for link in behaviour.clicks(query).iter().take(DOCS_A_QUERY) {
        let title = &phrases.titles[link.item];
        let title = &title[..title.len().min(TITLE_WORDS)];
        let spelt = phrases.spelt(title);
        for pair in words.windows(2) {
            let halves = phrases.spelt(pair);
            let joined = spelt.iter().position(|word| word.strip_prefix(halves[0]) == Some(halves[1]));
            if let Some(at) = joined
                .filter(|&at| form::relation(phrases.analyser, &halves, &spelt[at..=at]) == Some(Relation::Spacing))
            {
                found.push(([pair.to_vec(), vec![title[at]]], Relation::Spacing, link.item));
            }
        }
        for word in words.chunks(1).filter(|word| !phrases.is_in_titles(word)) {
            let typed = phrases.spelt(word);
            for start in (0..title.len()).filter(|&at| spelt[at].chars().next() == typed[0].chars().next()) {
                for end in start + 1..=title.len().min(start + MOST_WORDS) {
                    let relation =
                        form::relation(phrases.analyser, &typed, &spelt[start..end]).filter(
                            |relation| match relation {
                                // A slip and a join at once may be a word and some of the next.
                                Relation::Spelling => end == start + 1,
                                Relation::Spacing | Relation::Abbreviation => end > start + 1,
                                Relation::Numeral | Relation::Synonym => false,
                            },
                        );
                    found.extend(relation.map(|it| ([word.to_vec(), title[start..end].to_vec()], it, link.item)));
                }
            }
        }
    }
    found
}

fn judged(phrases: &Phrases<'_>, behaviour: &Behaviour<'_>, (sides, relation, doc): Candidate) -> Option<Found> {
    let [from, to] = &sides;
    let people = |query, only_titled: bool| {
        let links = behaviour.clicks(query).iter().filter(|link| !only_titled || phrases.is_in_title(to, link.item));
        total(links.map(|link| link.people))
    };
    let queries: Vec<u32> = phrases.queries_with(from).into_iter().map(|(query, _)| query).collect();
    let [clicks, all] = [true, false].map(|only_titled| total(queries.iter().map(|&query| people(query, only_titled))));
    let agreeing: Vec<u32> = queries.into_iter().filter(|&query| people(query, true) > 0).collect();
    let is_general = agreeing.len() > 1 || agreeing.iter().any(|&query| phrases.queries[query] == from[..]);
    let spelt = sides.each_ref().map(|side| phrases.spelt(side));
    let stands_alone = form::letters(&spelt[0]).len() > 2
        && (is_general || relation == Relation::Spacing || form::is_plain_slip(&spelt[0], &spelt[1]));
    if clicks < SEVERAL || (clicks as f32) < ONE_MEANING * all as f32 || !stands_alone || phrases.is_in_titles(from) {
        return None;
    }
    let example = [phrases.keys.get(*agreeing.first()?).to_owned(), phrases.title(doc)?];
    let from = phrases.as_typed(from, &example[0])?;
    let to = phrases.as_typed(to, &example[1])?;
    let synonym = Synonym { from, to, relation, clicks, overlap: None, rewrites: 0, contexts: agreeing.len(), example };
    Some(Found { sides, is_titled: true, synonym })
}
