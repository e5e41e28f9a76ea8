//! Names the likely cause of a query's failure, and its cure. What people did counts before what words look like.

use hashbrown::HashMap;
use session2vec_export::{Review, RulesTable, one_way_rule};
use session2vec_metrics::binomial_tail;
use session2vec_search::{Relation, Synonym};
use session2vec_text::normalise;

use crate::catalog::{Catalog, Offer};
use crate::evidence::{Evidence, Favourite};
use crate::log::Log;
use crate::lookalikes::{Lookalikes, key_of, stems};
use crate::respelling::{Rewording, Speller, letters, unattested};
use crate::tally::{LOW_RANK, Tallies, Tally};
use crate::wording::{list, percent, quoted, times};
use crate::{Action, Cause, Symptom};

/// Another query does better if it fails at most this share as often.
const BETTER: f64 = 0.75;
/// A retyping explains a failure if at least this share of the failed searches was followed by it.
const LEAST_RETYPED: f64 = 0.1;
/// So many searches make a text more likely a word than a slip, unless its correction has more.
const COMMON_SEARCHES: u64 = 10;
/// A shorter word may well mean something in another query.
const SHORTEST_SLIP: usize = 4;
/// How likely it may be that a low result has more clicks than the first two by chance. It is small, because every query
/// is tested and a pin is seen by all.
const MOST_CHANCE: f64 = 0.001;

#[derive(Clone, Debug)]
pub(crate) struct Diagnosis {
    pub cause: Cause,
    pub evidence: String,
    /// Each with its row for the review file, if it is a synonym.
    pub cures: Vec<(Action, Option<Synonym>)>,
    /// Whether people's retyping or the catalogue shows a fault, so that few failures suffice.
    pub is_corroborated: bool,
}

impl Diagnosis {
    fn new(cause: Cause, evidence: String, cure: Option<Action>) -> Self {
        let cures = cure.into_iter().map(|action| (action, None)).collect();
        Diagnosis { cause, evidence, cures, is_corroborated: false }
    }

    pub fn is_rewording(&self) -> bool {
        matches!(self.cause, Cause::Misspelling | Cause::MissingSynonym)
    }
}

/// All that is known of the suspects.
pub(crate) struct Diagnoser<'a> {
    pub log: &'a Log,
    pub tallies: &'a Tallies,
    pub catalog: Option<&'a Catalog>,
    pub speller: &'a Speller,
    pub lookalikes: &'a Lookalikes,
    pub evidence: &'a HashMap<u32, Evidence>,
    /// What these reject is not proposed again.
    pub review: Option<&'a Review<'a>>,
    pub rules: Option<&'a RulesTable<'a>>,
}

/// One query, and what is known of it.
struct Case<'a> {
    known: &'a Diagnoser<'a>,
    query: u32,
    text: &'a str,
    tally: Tally,
    evidence: Evidence,
    /// `None` without a catalogue.
    offer: Option<Offer>,
}

impl<'a> Diagnoser<'a> {
    fn case(&'a self, query: u32) -> Case<'a> {
        let text = self.log.text(query);
        Case {
            known: self,
            query,
            text,
            tally: self.tallies.of_query(query),
            evidence: self.evidence.get(&query).copied().unwrap_or_default(),
            offer: self.catalog.map(|catalog| catalog.offer(text)),
        }
    }

    /// `None` if `query` turns out not to have the `symptom`.
    pub fn diagnose(&self, query: u32, symptom: Symptom) -> Option<Diagnosis> {
        let case = self.case(query);
        match symptom {
            Symptom::RankedLow => case.ranked_low(),
            Symptom::NoResults if !case.tally.finds_nothing() => Some(case.intermittent()),
            _ => Some(
                (case.reworded())
                    .or_else(|| case.ranked_low())
                    .or_else(|| case.found_by_retyping())
                    .unwrap_or_else(|| case.by_catalog()),
            ),
        }
    }

    /// The pairs that would cure `query`.
    pub fn pairs(&self, query: u32) -> Vec<Synonym> {
        self.case(query).rewording().map(|rewording| rewording.pairs).unwrap_or_default()
    }

    /// The key of `query` in its right spelling. A correction that would fail too counts if it is a commoner query.
    pub fn need(&self, query: u32) -> String {
        let case = self.case(query);
        let respelt = case.rewording().filter(Rewording::is_respelling).map(|rewording| rewording.text);
        let is_commoner = |text: &&str| self.tally_of(text).is_some_and(|it| it.searches > case.tally.searches);
        let spelt = respelt.as_deref().or(self.speller.correction(query).filter(is_commoner));
        key_of(self.log.corpus.analyser, spelt.unwrap_or(case.text))
    }

    /// The times that the favourite result of `query` was chosen from low in the list.
    pub fn low_clicks(&self, query: u32) -> u64 {
        self.evidence.get(&query).and_then(|it| it.clicked).map_or(0, |favourite| favourite.choice.low.times)
    }

    /// Of a text that is a public query.
    fn tally_of(&self, text: &str) -> Option<Tally> {
        let query = self.log.corpus.queries.keys.find(text)?;
        Some(self.tallies.of_query(query)).filter(|tally| tally.searches > 0)
    }
}

impl Case<'_> {
    fn failure_rate(&self, tally: &Tally) -> f64 {
        tally.failure_rate(&self.known.tallies.total)
    }

    fn does_better(&self, other: &Tally) -> bool {
        self.failure_rate(other) < BETTER * self.failure_rate(&self.tally) && !other.finds_nothing()
    }

    /// Whether the catalogue has products for `text`, and none were found for this query.
    fn finds_more(&self, text: &str) -> bool {
        let is_unfound = self.offer == Some(Offer::Nothing) || self.tally.finds_nothing();
        is_unfound && self.known.catalog.is_some_and(|catalog| catalog.offer(text) != Offer::Nothing)
    }

    /// Whether people would be better off with this rewording, and nobody has said otherwise.
    fn helps(&self, Rewording { text, pairs }: &Rewording) -> bool {
        let is_rejected = |pair: &Synonym| self.known.review.is_some_and(|review| review.rejects(&pair.from, &pair.to));
        let is_better = match self.known.tally_of(text) {
            Some(other) => self.does_better(&other) || self.finds_more(text) && !other.finds_nothing(),
            None => self.finds_more(text),
        };
        is_better && !pairs.iter().any(is_rejected)
    }

    fn respelt(&self, meant: &str) -> Rewording {
        let is_real = |word: &str| {
            word.chars().count() < SHORTEST_SLIP && word.is_ascii()
                || !word.contains(' ') && self.known.catalog.is_some_and(|catalog| catalog.lacks(word).is_empty())
        };
        self.known.speller.respelt(self.text, meant, is_real)
    }

    /// The query that people go on to most. Either most of those who retype this one do, and they are not few, or it
    /// names the product that most of them end at.
    fn usual_retyping(&self) -> Option<(&str, Favourite)> {
        let next = self.evidence.next_query?;
        let text = self.known.log.text(next.choice.item);
        let failed = self.failure_rate(&self.tally) * self.tally.searches as f64;
        let is_usual = next.is_majority() && next.times() as f64 >= LEAST_RETYPED * failed;
        let goal = self.evidence.clicked_next.filter(Favourite::is_majority).zip(self.known.catalog);
        let names_goal = goal.is_some_and(|(goal, catalog)| catalog.matches(goal.choice.item, text));
        (is_usual || names_goal).then_some((text, next))
    }

    /// The whole query for the one that it is retyped as, if people then click. A query that only adds or drops words
    /// or changes a number is for something else.
    fn as_retyped(&self) -> Option<Rewording> {
        let (next, favourite) = self.usual_retyping()?;
        if self.known.speller.correction(self.query) == Some(next) || letters(next) == letters(self.text) {
            return Some(self.respelt(next));
        }
        let [own, other] = [self.text, next].map(|text| stems(self.known.log.corpus.analyser, text));
        let is_within = |part: &[String], whole: &[String]| part.iter().all(|stem| whole.contains(stem));
        let has_number = |stem: &&String| stem.contains(char::is_numeric);
        let is_same_thing = !is_within(&own, &other)
            && !is_within(&other, &own)
            && own.iter().filter(has_number).eq(other.iter().filter(has_number));
        let mut rewording = self.replaced(next, Relation::Synonym);
        rewording.pairs[0].rewrites = favourite.choice.support.people.count();
        (is_same_thing && self.known.tallies.total.clicked() > 0).then_some(rewording)
    }

    /// Whether `meant`, which only looks like the query, is borne out by what people chose or by how common it is.
    fn is_likely(&self, meant: &str) -> bool {
        let is_commoner = self.known.tally_of(meant).is_some_and(|other| other.searches >= self.tally.searches);
        match self.evidence.clicked.zip(self.known.catalog) {
            Some((favourite, catalog)) => catalog.matches(favourite.choice.item, meant),
            None => is_commoner || self.tally.searches < COMMON_SEARCHES || letters(meant) == letters(self.text),
        }
    }

    fn as_corrected(&self) -> Option<Rewording> {
        self.known.speller.correction(self.query).filter(|meant| self.is_likely(meant)).map(|meant| self.respelt(meant))
    }

    /// With the spaces, endings and numerals that work for others.
    fn as_others_write(&self) -> Option<Rewording> {
        let other = self.known.lookalikes.same_words(self.text).filter(|&other| other != self.query)?;
        let meant = self.known.log.text(other);
        Some(if letters(meant) == letters(self.text) {
            self.respelt(meant)
        } else {
            self.replaced(meant, Relation::Synonym)
        })
    }

    /// Initials may well be a word, so they must be in no product, and have a number or stand for a commoner query.
    fn in_full(&self) -> Option<Rewording> {
        let meant = self.known.log.text(self.known.lookalikes.in_full(self.text)?);
        let is_commoner = self.known.tally_of(meant)?.searches >= self.tally.searches;
        let is_code = self.text.contains(char::is_numeric) && self.evidence.clicked.is_none();
        let is_likely = self.offer == Some(Offer::Nothing) && (is_code || is_commoner && self.is_likely(meant));
        is_likely.then(|| self.replaced(meant, Relation::Abbreviation))
    }

    /// The whole query for `meant`.
    fn replaced(&self, meant: &str, relation: Relation) -> Rewording {
        Rewording { text: meant.into(), pairs: vec![unattested(self.text, meant, relation, [self.text, meant])] }
    }

    fn rewording(&self) -> Option<Rewording> {
        let others = [Case::as_retyped, Case::as_others_write, Case::as_corrected, Case::in_full];
        let by_synonyms = self.known.speller.by_synonyms(self.text).into_iter();
        by_synonyms.chain(others.iter().filter_map(|reword| reword(self))).find(|rewording| self.helps(rewording))
    }

    fn reworded(&self) -> Option<Diagnosis> {
        let rewording = self.rewording()?;
        let cause = if rewording.is_respelling() { Cause::Misspelling } else { Cause::MissingSynonym };
        let [own, other] = [self.text, &rewording.text].map(quoted);
        let mut sentences = Vec::new();
        let retyping = self.usual_retyping().filter(|(next, _)| *next == rewording.text);
        if let Some((_, next)) = retyping {
            sentences.push(format!("{own} was retyped as {other} {}.", times(next.times(), next.of)));
        } else if let Some(pair) = rewording.pairs.iter().find(|pair| pair.clicks + pair.rewrites > 0) {
            let sign = if pair.clicks > 0 { "what people click" } else { "how people retype" };
            sentences.push(format!("By {sign}, {own} means {other}."));
        } else {
            sentences.push(format!("By its letters, {own} is likely {other}."));
        }
        match self.known.tally_of(&rewording.text).filter(|it| self.does_better(it)) {
            Some(better) => {
                let [less, more] = [better, self.tally].map(|tally| percent(self.failure_rate(&tally)));
                sentences.push(format!("The first fails in {more} of its searches, and the second in {less}."));
            }
            None if self.offer == Some(Offer::Nothing) => sentences.push("Only the second matches a product.".into()),
            None => sentences.push("The second matches a product.".into()),
        }
        let cure = |pair: Synonym| {
            let rule = one_way_rule(&pair.from, &pair.to);
            (Action::Synonym { from: pair.from.clone(), to: pair.to.clone(), rule }, Some(pair))
        };
        let is_corroborated = retyping.is_some() || self.finds_more(&rewording.text);
        let cures = rewording.pairs.into_iter().map(cure).collect();
        Some(Diagnosis { cause, evidence: sentences.join(" "), cures, is_corroborated })
    }

    /// People look less at lower ranks, so a low result with more clicks than the first two together is better.
    fn ranked_low(&self) -> Option<Diagnosis> {
        let favourite = self.evidence.clicked.filter(|_| !self.tally.finds_nothing())?;
        let low = favourite.choice.low;
        let high = self.tally.on_high;
        let is_low = 3 * low.times > 2 * favourite.times() && self.known.log.corpus.are_enough(low.people);
        if !is_low || binomial_tail(low.times, low.times + high, 0.5) > MOST_CHANCE {
            return None;
        }
        let evidence = format!(
            "{} was chosen {}, though it stands at rank {:.0} on average. Clicks on the first two results: {high}.",
            self.name_of(favourite),
            times(favourite.times(), favourite.of),
            favourite.choice.rank()?
        );
        Some(Diagnosis::new(Cause::RankedLow, evidence, Some(self.pin(favourite)?)))
    }

    /// A product that has the query's words, and that people reach only by another query.
    fn found_by_retyping(&self) -> Option<Diagnosis> {
        let favourite = self.evidence.clicked_next.filter(Favourite::is_majority)?;
        let doc = favourite.choice.item;
        let is_found = self.evidence.clicked.is_some_and(|own| own.times() >= favourite.times());
        let matches = self.known.catalog.is_some_and(|catalog| catalog.matches(doc, self.text));
        if !matches || is_found || !self.tally.is_seldom_clicked() || self.tally.finds_nothing() {
            return None;
        }
        let chosen = times(favourite.times(), favourite.of);
        let evidence =
            format!("{} has these words, but people retype the query to reach it: {chosen}.", self.name_of(favourite));
        Some(Diagnosis::new(Cause::RankedLow, evidence, Some(self.pin(favourite)?)))
    }

    fn by_catalog(&self) -> Diagnosis {
        let query = self.text.to_owned();
        let lacking = self.known.catalog.map(|catalog| catalog.lacks(self.text)).unwrap_or_default();
        let lack = match &lacking[..] {
            [] => format!("No product has all the words of {}.", quoted(self.text)),
            words => format!("No product has {}.", list(words.iter().map(|word| quoted(word)), "or")),
        };
        let (cause, evidence, cure) = match self.offer {
            Some(Offer::Nothing) if !self.tally.is_seldom_clicked() => return self.other_words(&lack),
            Some(Offer::Nothing) => {
                let slip = self.known.speller.correction(self.query).filter(|meant| self.finds_more(meant));
                let doubt = slip.map(|meant| format!(" It may be a slip for {}.", quoted(meant)));
                (Cause::NotInCatalog, lack + &doubt.unwrap_or_default(), Some(Action::Stock { query }))
            }
            Some(Offer::OutOfStock) => (
                Cause::OutOfStock,
                "Every product with these words is out of stock.".into(),
                Some(Action::Stock { query }),
            ),
            Some(Offer::Available) if self.tally.finds_nothing() => {
                let evidence = "The catalogue has a product with these words, yet the search finds none.";
                (Cause::NotFound, evidence.into(), Some(Action::CheckEngine { query }))
            }
            Some(Offer::Available) => {
                (Cause::Unknown, "Products have these words, so look at its results.".into(), None)
            }
            None => (Cause::Unknown, String::new(), None),
        };
        let retyped = self
            .usual_retyping()
            .map(|(next, it)| format!(" It was retyped as {} {}.", quoted(next), times(it.times(), it.of)));
        Diagnosis::new(cause, (evidence + &retyped.unwrap_or_default()).trim_start().into(), cure)
    }

    /// People click what lacks its words. They may be settling for it, so it is pinned only if the query names it.
    fn other_words(&self, lack: &str) -> Diagnosis {
        let Some(favourite) = self.evidence.clicked.filter(Favourite::is_majority) else {
            return Diagnosis::new(Cause::OtherWords, format!("{lack} People click all the same."), None);
        };
        let chosen = times(favourite.times(), favourite.of);
        let evidence = format!("{lack} {} was chosen {chosen}.", self.name_of(favourite));
        let title = self.known.log.corpus.title(favourite.choice.item).map(normalise).unwrap_or_default();
        let [typed, title] = [self.text, &title].map(|text| stems(self.known.log.corpus.analyser, text));
        let is_named = !title.is_empty() && typed.starts_with(&title);
        let is_high = favourite.choice.rank().is_some_and(|rank| rank < LOW_RANK.into());
        Diagnosis::new(Cause::OtherWords, evidence, self.pin(favourite).filter(|_| is_named && !is_high))
    }

    fn intermittent(&self) -> Diagnosis {
        let evidence = "It finds results at most times. A filter, an outage or a change of stock may explain the rest.";
        Diagnosis::new(Cause::Intermittent, evidence.into(), None)
    }

    /// `None` if the rules file has decided against it.
    fn pin(&self, favourite: Favourite) -> Option<Action> {
        let corpus = &self.known.log.corpus;
        let doc = &corpus.docs.keys[favourite.choice.item];
        let title = corpus.title(favourite.choice.item).map(String::from);
        let is_rejected = self.known.rules.is_some_and(|rules| rules.rejects(self.text, doc));
        (!is_rejected).then(|| Action::Pin { query: self.text.into(), doc: doc.into(), title })
    }

    fn name_of(&self, favourite: Favourite) -> String {
        let corpus = &self.known.log.corpus;
        quoted(corpus.title(favourite.choice.item).unwrap_or(&corpus.docs.keys[favourite.choice.item]))
    }
}
