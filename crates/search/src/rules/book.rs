//! Which rules a query, a document or a suggestion falls under.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::SystemTime;

use hashbrown::HashMap;
use session2vec_data::{Kind, Result, Rule, RuleAction};
use session2vec_text::is_function_word;

use super::misspellings;
use super::stems::{Stems, stems};
use crate::{Question, Space};

/// The results among which a suggestion must still find its words.
const RESULTS_READ: usize = 50;

/// Rules, filed for one model. The lists hold places in `rules`.
#[derive(Debug, Default)]
pub struct Rulebook {
    rules: Vec<Rule>,
    by_query: HashMap<Stems, Vec<usize>>,
    /// Those for every query, by document.
    everywhere: HashMap<String, Vec<usize>>,
    /// Under the first of their stems.
    blocks: HashMap<String, Vec<(Stems, usize)>>,
    /// What each misspelling of a blocked word stands for, by its stem.
    misspellings: HashMap<String, Stems>,
    /// The rules that hide a document, under each stem of its title.
    hidden_titles: HashMap<String, Vec<usize>>,
}

impl Rulebook {
    /// Files `rules`, each with its document's id as `space` writes it.
    pub fn new(space: &Space, mut rules: Vec<Rule>) -> Result<Self> {
        let mut book = Rulebook::default();
        for (at, rule) in rules.iter_mut().enumerate() {
            let mut title = None;
            if let Some(doc) = &mut rule.doc {
                let spellings = [doc.clone(), doc.to_uppercase(), doc.to_lowercase()];
                let held = spellings.iter().find_map(|id| space.item(id, Kind::Doc).transpose()).transpose()?;
                if let Some(held) = held {
                    *doc = held.key;
                    title = held.title.filter(|_| rule.action == RuleAction::Hide);
                }
            }
            for stem in title.iter().flat_map(|title| stems(space, title)) {
                book.hidden_titles.entry(stem).or_default().push(at);
            }
            match (rule.query.as_deref().map(|query| stems(space, query)), &rule.doc) {
                (Some(stems), None) => {
                    let forms = [stems.clone(), without_inner_function_words(&stems)];
                    book.blocks.entry_ref(&stems[0]).or_default().extend(forms.map(|form| (form, at)));
                }
                (Some(stems), Some(_)) => book.by_query.entry(stems).or_default().push(at),
                (None, Some(doc)) => book.everywhere.entry_ref(doc).or_default().push(at),
                (None, None) => {}
            }
        }
        let blocked = rules.iter().filter(|rule| rule.doc.is_none()).filter_map(|rule| rule.query.as_deref());
        Ok(Rulebook { misspellings: misspellings::of_blocked(space, blocked)?, rules, ..book })
    }

    /// All of them, in the file's order.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }
}

/// As people shorten "lord of rings" to "lord rings". Those at the ends stay, or "for kids" would become "kids".
fn without_inner_function_words(stems: &[String]) -> Stems {
    let is_kept = |&(at, stem): &(usize, &String)| at == 0 || at + 1 == stems.len() || !is_function_word(stem);
    stems.iter().enumerate().filter(is_kept).map(|(_, stem)| stem.clone()).collect()
}

/// A model, with the rules that are in force at one moment.
#[derive(Clone, Debug)]
pub struct Ruled<'a> {
    /// The model, whose own answers obey no rules.
    pub space: &'a Space,
    book: Arc<Rulebook>,
    now: i64,
}

/// The rules that decide where documents go for one query.
#[derive(Clone, Debug)]
pub struct Placements<'a> {
    ruled: &'a Ruled<'a>,
    /// The winner among the query's own rules, by document.
    own: BTreeMap<&'a str, &'a Rule>,
}

impl<'a> Placements<'a> {
    /// The rule that decides about `doc`. Hiding always wins, and otherwise the query's own rule does.
    pub fn of(&self, doc: &str) -> Option<&'a Rule> {
        let general = self.ruled.in_force(self.ruled.book.everywhere.get(doc)).min_by_key(|rule| rule.action);
        general.filter(|rule| rule.action == RuleAction::Hide).or(self.own.get(doc).copied()).or(general)
    }

    /// What becomes of `doc`.
    pub fn action(&self, doc: &str) -> Option<RuleAction> {
        self.of(doc).map(|rule| rule.action)
    }

    /// The documents that the query's own rules treat so, in the file's order.
    pub fn own(&self, action: RuleAction) -> Vec<&'a str> {
        self.with_action(self.own.keys().copied(), action)
    }

    /// The same, with those of the rules for every query.
    pub fn all(&self, action: RuleAction) -> Vec<&'a str> {
        let general = self.ruled.book.everywhere.keys().map(String::as_str).filter(|doc| !self.own.contains_key(doc));
        self.with_action(self.own.keys().copied().chain(general), action)
    }

    fn with_action(&self, docs: impl Iterator<Item = &'a str>, action: RuleAction) -> Vec<&'a str> {
        let line = |doc| Some((self.of(doc).filter(|rule| rule.action == action)?.line, doc));
        let mut found: Vec<_> = docs.filter_map(line).collect();
        found.sort_unstable();
        found.into_iter().map(|(_, doc)| doc).collect()
    }
}

impl<'a> Ruled<'a> {
    /// `space` with the rules of `book` that are in force now.
    pub fn new(space: &'a Space, book: Arc<Rulebook>) -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs() as i64);
        Ruled { space, book, now }
    }

    /// The rules in force, in the file's order.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.book.rules.iter().filter(|rule| rule.is_in_force(self.now))
    }

    /// When a rule next starts or ends, in seconds since 1970 UTC.
    pub fn next_change(&self) -> Option<i64> {
        let times = self.book.rules.iter().flat_map(|rule| [rule.start, rule.end]).flatten();
        times.filter(|&time| time > self.now).min()
    }

    pub(super) fn has_rules(&self) -> bool {
        !self.book.rules.is_empty()
    }

    fn in_force<'r>(&'r self, places: Option<&'r Vec<usize>>) -> impl Iterator<Item = &'r Rule> {
        places.into_iter().flatten().map(|&at| &self.book.rules[at]).filter(|rule| rule.is_in_force(self.now))
    }

    /// The rules for `query` and for its right spelling. With no query, only those for every query.
    pub fn placements(&self, query: Option<&str>) -> Result<Placements<'_>> {
        let mut own = BTreeMap::<&str, &Rule>::new();
        if let Some(query) = query.filter(|_| !self.book.by_query.is_empty()) {
            let corrected = self.space.correct(&[query])?.pop().flatten();
            for text in corrected.as_deref().into_iter().chain([query]) {
                for rule in self.in_force(self.book.by_query.get(&stems(self.space, text))) {
                    let winner = own.entry(rule.doc.as_deref().unwrap_or_default()).or_insert(rule);
                    *winner = std::cmp::min_by_key(*winner, rule, |rule| rule.action);
                }
            }
        }
        Ok(Placements { ruled: self, own })
    }

    /// The rule that blocks words which `text` has, side by side, rightly spelt or not.
    pub fn block_of(&self, text: &str) -> Option<&Rule> {
        let typed = (!self.book.blocks.is_empty()).then(|| stems(self.space, text))?;
        let meant = |stem| self.book.misspellings.get(stem).map_or(std::slice::from_ref(stem), Vec::as_slice);
        self.block_of_stems(&typed)
            .or_else(|| self.block_of_stems(&Vec::from_iter(typed.iter().flat_map(meant).cloned())))
    }

    fn block_of_stems(&self, stems: &[String]) -> Option<&Rule> {
        (0..stems.len()).find_map(|from| {
            let blocks = self.book.blocks.get(&stems[from])?.iter();
            let found = blocks.filter(|(blocked, _)| stems[from..].starts_with(blocked));
            found.map(|&(_, at)| &self.book.rules[at]).find(|rule| rule.is_in_force(self.now))
        })
    }

    /// The rule by which `text` may not be suggested: it is blocked, or every title with its words is hidden for it.
    pub fn objection(&self, text: &str) -> Result<Option<&Rule>> {
        let block = self.block_of(text);
        if block.is_some() || self.book.hidden_titles.is_empty() {
            return Ok(block);
        }
        let asked = stems(self.space, text);
        let lists: Option<Vec<_>> = asked.iter().map(|stem| self.book.hidden_titles.get(stem)).collect();
        let Some(lists) = lists else { return Ok(None) };
        let shortest = lists.iter().min_by_key(|list| list.len()).into_iter().copied().flatten();
        if !shortest.into_iter().any(|at| lists.iter().all(|list| list.binary_search(at).is_ok())) {
            return Ok(None);
        }
        let placements = self.placements(Some(text))?;
        let mut hiding = None;
        for hit in self.space.answer(&[text], &Question { k: RESULTS_READ, ..Question::search() })?.concat() {
            let title = stems(self.space, hit.title.as_deref().unwrap_or_default());
            if asked.iter().all(|stem| title.contains(stem)) {
                match placements.of(&hit.key).filter(|rule| rule.action == RuleAction::Hide) {
                    Some(rule) => hiding = hiding.or(Some(rule)),
                    None => return Ok(None),
                }
            }
        }
        Ok(hiding)
    }
}
