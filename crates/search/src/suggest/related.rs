//! Other searches worth offering beside a query's results.

use rayon::prelude::*;
use session2vec_data::{Kind, Result};
use session2vec_format::{Link, section};
use session2vec_kernels::dot;
use session2vec_store::{Lists, some};
use session2vec_text::is_paired;

use super::duplicates::Wording;
use super::prefixes::key_of;
use super::subject::{Subject, is_content};
use super::table::PhraseTable;
use crate::spelling::{Corrector, spelt_words};
use crate::{Context, Hit, Question, Space};

/// Most of a popular query's neighbours are its own rewordings, so many are looked at.
const NEIGHBOURS: usize = 120;
/// Phrases are gathered for this many of a query's words, and this many for each.
const WORDS: usize = 4;
const PHRASES_A_WORD: usize = 40;
/// The clicks of fewer people do not show that two queries want the same.
const SEVERAL: u32 = 3;
/// What follows a query less often than once in this many searches is what people look for anyway.
const SEARCHES_A_FOLLOWER: f32 = 50.0;
/// The vector of a query with fewer searches may be that of one person's session, or of a stray click.
const WELL_KNOWN_SEARCHES: f32 = 20.0;
/// How many titles are tried for one that has all of a search's words.
const PATIENCE: usize = 200;

impl Space {
    /// For each of `queries`, up to `k` other searches to offer, best first.
    ///
    /// Unlike the neighbours that [`Space::answer`] gives, they are spelt right, and none is the query or another of
    /// them in other words.
    pub fn related(&self, queries: &[&str], context: &Context, k: usize) -> Result<Vec<Vec<Hit>>> {
        let has_links = |kind| self.file.has(&section::links(kind));
        let links = |kind| has_links(kind).then(|| self.file.lists(&section::links(kind))).transpose();
        let chooser = Chooser {
            space: self,
            table: PhraseTable::open(self)?,
            corrector: Corrector::open(self)?,
            clicks: links(Kind::Doc)?,
            rewrites: links(Kind::Query)?,
        };
        let correct = |query: &&str| chooser.corrector.correct(query).unwrap_or_else(|| query.to_string());
        let meant: Vec<String> = queries.par_iter().map(correct).collect();
        let similar = Question::similar(Kind::Query, Kind::Query);
        let question = Question { k: NEIGHBOURS.max(k.saturating_mul(4)), context: context.clone(), ..similar };
        let neighbours = if self.holds(Kind::Query) || chooser.table.is_none() {
            self.answer(&Vec::from_iter(meant.iter().map(String::as_str)), &question)?
        } else {
            vec![Vec::new(); queries.len()]
        };
        let choose = |(typed, meant, neighbours): (&&str, &String, Vec<Hit>)| {
            let earlier = context.after.iter().map(String::as_str);
            chooser.choose(meant, earlier.chain([*typed]), neighbours, k)
        };
        (queries, &meant, neighbours).into_par_iter().map(choose).collect()
    }
}

struct Chooser<'a> {
    space: &'a Space,
    table: Option<PhraseTable<'a>>,
    corrector: Corrector<'a>,
    clicks: Option<Lists<'a, Link>>,
    rewrites: Option<Lists<'a, Link>>,
}

/// A search, with what tells it from others.
struct Search<'a> {
    wording: Wording,
    clicks: &'a [Link],
    /// The document that it most led to, or whose title it is from.
    favourite: Option<u32>,
}

impl<'a> Chooser<'a> {
    /// `typed` is what the person has searched for already.
    fn choose<'t>(
        &self,
        query: &'t str,
        typed: impl Iterator<Item = &'t str>,
        neighbours: Vec<Hit>,
        k: usize,
    ) -> Result<Vec<Hit>> {
        let parameters = &self.space.parameters().suggestions;
        let analyser = self.corrector.vocabulary.analyser;
        let subject = Subject::of(&self.corrector.vocabulary, query);
        let Some(direction) = self.space.direction(query, Kind::Query)? else { return Ok(Vec::new()) };
        let cosine = |text: &str| -> Result<f32> {
            Ok(self.space.direction(text, Kind::Query)?.map_or(0.0, |other| dot(&direction, &other)))
        };
        let is_near = |text: &str, cosine: f32| {
            let has_subject = subject.share_in(text) >= parameters.subject_share;
            // Sentences are near each other for their frames alone, as "how long can one live with" is.
            let may_lack_it = || !is_paired(text) && cosine >= parameters.related_cosine;
            has_subject && cosine >= parameters.related_cosine_if_worded || may_lack_it()
        };
        let own = self.find(query)?;
        let mut taken = typed.chain([query]).map(|text| self.search(text)).collect::<Result<Vec<_>>>()?;
        let mut chosen = Vec::new();
        let mut offer = |hit: Hit, chosen: &mut Vec<Hit>| -> Result<()> {
            let search = self.search(&hit.key)?;
            if !taken.iter().any(|other| self.are_alike(&search, other)) {
                taken.push(search);
                chosen.push(hit);
            }
            Ok(())
        };

        for neighbour in neighbours {
            if chosen.len() == k {
                break;
            }
            let id = self.find(&neighbour.key)?;
            let Some(text) = self.fit_form(&neighbour.key, id) else { continue };
            let people = self.people_between(own, id);
            let is_followed = people >= SEVERAL && people as f32 * SEARCHES_A_FOLLOWER >= self.searches(own)?;
            let is_borne_out = || -> Result<bool> {
                let is_titled = || self.corrector.vocabulary.is_in_a_title(text, PATIENCE);
                let is_clicked_alike = overlap(self.clicks_of(own), self.clicks_of(id)) > 0.0;
                Ok(subject.share_in(text) >= parameters.subject_share
                    || self.rewrites.is_none() && self.clicks.is_none()
                    || self.searches(id)? >= WELL_KNOWN_SEARCHES
                    || people >= SEVERAL
                    || (people > 1 || is_clicked_alike)
                        && (self.corrector.vocabulary.totals.titles == 0 || is_titled()))
            };
            if is_followed || is_near(text, cosine(&neighbour.key)?) && is_borne_out()? {
                offer(Hit::of_query(text.into(), neighbour.score), &mut chosen)?;
            }
        }
        if chosen.len() < k {
            // These score under any neighbour.
            let floor = chosen.last().map_or(0.0, |last| last.score - 1.0);
            let mut scored = Vec::new();
            for (text, weight) in self.sharing_a_word(query) {
                // One word is too broad. Of the rest, a phrase of many titles beats one product's name.
                // A query that lacks the subject had its turn among the neighbours.
                let is_new = weight < 1.0 || subject.share_in(text) >= parameters.subject_share;
                if is_new
                    && spelt_words(analyser, text).len() > 1
                    && let cosine = cosine(text)?
                    && is_near(text, cosine)
                {
                    scored.push((cosine * weight.min(1.0).sqrt().sqrt(), text));
                }
            }
            scored.sort_by(|a, b| b.0.total_cmp(&a.0));
            for (score, text) in scored {
                if chosen.len() < k {
                    offer(Hit::of_query(text.into(), floor + score), &mut chosen)?;
                }
            }
        }
        Ok(chosen)
    }

    /// Whether two searches are one in other words, or are for the same documents.
    fn are_alike(&self, offered: &Search<'_>, other: &Search<'_>) -> bool {
        let overlap = overlap(offered.clicks, other.clicks);
        let same_clicks = self.space.parameters().suggestions.same_clicks;
        let has_same_favourite = offered.favourite.is_some() && offered.favourite == other.favourite;
        // As "cheap kettle" is beside "kettle": what it adds is not what its people went for.
        let is_padded = |doc: u32| {
            let mut added = offered.wording.stems.iter().filter(|word| !other.wording.stems.contains(word));
            other.wording.stems.iter().all(|word| offered.wording.stems.contains(word))
                && added.all(|word| !self.corrector.vocabulary.is_in_title(word, doc))
        };
        offered.wording.is_rewording_of(&other.wording)
            || overlap >= if has_same_favourite { same_clicks / 2.0 } else { same_clicks }
            || has_same_favourite && offered.clicks.is_empty() && !other.clicks.is_empty()
            || overlap > 0.0 && offered.favourite.is_some_and(is_padded)
    }

    fn find(&self, text: &str) -> Result<Option<u32>> {
        if self.space.holds(Kind::Query) { self.space.find(text, Kind::Query) } else { Ok(None) }
    }

    fn searches(&self, query: Option<u32>) -> Result<f32> {
        query.map_or(Ok(0.0), |query| Ok(self.space.items(Kind::Query)?.counts[query as usize] as f32))
    }

    fn clicks_of(&self, query: Option<u32>) -> &'a [Link] {
        query.zip(self.clicks).map_or(&[], |(query, clicks)| clicks.get(query))
    }

    /// How many people went from one of two queries to the other, whichever way more did.
    fn people_between(&self, first: Option<u32>, second: Option<u32>) -> u32 {
        let people = |from: Option<u32>, to: Option<u32>| {
            Some(self.rewrites?.get(from?).iter().find(|link| Some(link.item) == to)?.people)
        };
        people(first, second).max(people(second, first)).unwrap_or(0)
    }

    /// A phrase that nobody typed just so has the clicks of the query that it stands for.
    fn search(&self, text: &str) -> Result<Search<'a>> {
        let analyser = self.corrector.vocabulary.analyser;
        let of_phrase = |table: PhraseTable<'_>| {
            let starting = table.starts.heaviest(table.starts.equal_to(&key_of(analyser, text).0), 1).next();
            Some(table.phrases[starting?.1 as usize])
        };
        let phrase = self.table.and_then(of_phrase);
        let query = phrase.and_then(|phrase| some(phrase.query)).or(self.find(text)?);
        let clicks = self.clicks_of(query);
        let favourite = clicks.first().map(|link| link.item).or(phrase.and_then(|phrase| some(phrase.doc)));
        Ok(Search { wording: Wording::of(analyser, text), clicks, favourite })
    }

    /// How a held query is shown, unless it is unfit to offer.
    fn fit_form<'t>(&'t self, text: &'t str, query: Option<u32>) -> Option<&'t str> {
        match self.table {
            Some(table) => Some(table.texts.get(table.of_query(query?)?)),
            None => self.corrector.correct(text).is_none().then_some(text),
        }
    }

    /// The heaviest phrases that have one of the query's words, for when the log has too little.
    fn sharing_a_word(&self, query: &str) -> Vec<(&'a str, f32)> {
        let Some(table) = self.table else { return Vec::new() };
        let analyser = self.corrector.vocabulary.analyser;
        let query = analyser.presentable(query);
        let words = spelt_words(analyser, &query).into_iter().rev();
        let mut phrases = Vec::new();
        for word in words.filter(|word| is_content(word)).take(WORDS) {
            let letters = analyser.letters(word);
            let singular = letters.strip_suffix('s').unwrap_or(&letters);
            for keys in [table.starts, table.later_words] {
                phrases.extend(keys.heaviest(keys.starting(singular), PHRASES_A_WORD).map(|(_, phrase)| phrase));
            }
        }
        phrases.sort_unstable();
        phrases.dedup();
        phrases.into_iter().map(|phrase| (table.texts.get(phrase), table.phrases[phrase as usize].weight)).collect()
    }
}

/// The share of two queries' people who chose the same documents, or 0 if either has too few.
fn overlap(first: &[Link], second: &[Link]) -> f32 {
    let people = |links: &[Link]| links.iter().map(|link| link.people as f32).sum::<f32>();
    let totals = [first, second].map(people);
    let shared = |link: &Link| {
        let other = second.iter().find(|other| other.item == link.item)?;
        Some(f32::min(link.people as f32 / totals[0], other.people as f32 / totals[1]))
    };
    if totals[0].min(totals[1]) < SEVERAL as f32 { 0.0 } else { first.iter().filter_map(shared).sum() }
}
