//! Puts the spellings of one need together, and orders the problems and their cures.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;
use rayon::prelude::*;
use session2vec_search::Synonym;

use crate::diagnosis::{Diagnoser, Diagnosis};
use crate::suspects::Suspect;
use crate::tally::Tally;
use crate::{Action, Cause, Cure, Problem, Symptom};

/// The most rows of a list, so that the report stays small.
pub(crate) const LISTED: usize = 100;

/// For each query, a key that the spellings of one need share.
pub(crate) type Needs = HashMap<u32, String>;

/// `items` in groups with the same need, each group and its members in the order of `items`.
pub(crate) fn grouped_by_need<'i, 'n, T>(items: &'i [T], need: impl Fn(&T) -> &'n str) -> Vec<Vec<&'i T>> {
    let mut places = HashMap::new();
    let mut groups: Vec<Vec<&T>> = Vec::new();
    for item in items {
        let place = *places.entry(need(item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups
}

struct Member {
    suspect: Suspect,
    tally: Tally,
    diagnosis: Diagnosis,
}

impl Member {
    /// Whether it would be listed by itself.
    fn stands_alone(&self) -> bool {
        self.suspect.is_clear || self.suspect.is_likely && self.diagnosis.is_corroborated
    }
}

/// What one cure would do for one query.
struct Benefit {
    lost: f64,
    cause: Cause,
    evidence: String,
    pair: Option<Synonym>,
}

/// The cures of every list, each with its queries.
#[derive(Default)]
pub(crate) struct Cures(BTreeMap<Action, BTreeMap<String, Benefit>>);

impl Cures {
    fn add(&mut self, query: &str, lost: f64, Diagnosis { cause, evidence, cures, .. }: &Diagnosis) {
        for (action, pair) in cures {
            let queries = self.0.entry(action.clone()).or_default();
            if queries.get(query).is_none_or(|earlier| earlier.lost < lost) {
                queries.insert(
                    query.into(),
                    Benefit { lost, cause: *cause, evidence: evidence.clone(), pair: pair.clone() },
                );
            }
        }
    }

    /// The best first.
    pub fn into_sorted(self) -> Vec<Cure> {
        let cure = |(action, queries): (Action, BTreeMap<String, Benefit>)| {
            let mut benefits = Vec::from_iter(queries);
            benefits.sort_by(|a, b| b.1.lost.total_cmp(&a.1.lost));
            let lost = benefits.iter().map(|(_, benefit)| benefit.lost).sum::<f64>().round() as u64;
            let queries = benefits.iter().map(|(query, _)| query.clone()).collect();
            let (_, Benefit { cause, evidence, pair, .. }) = benefits.into_iter().next()?;
            Some(Cure { action, lost, queries, cause, evidence, pair })
        };
        let mut cures: Vec<Cure> = self.0.into_iter().filter_map(cure).collect();
        cures.sort_by_key(|cure| Reverse(cure.lost));
        cures.truncate(LISTED);
        cures
    }
}

/// The list of one `symptom`. The cures of all its `suspects` are added to `cures`, listed or not.
pub(crate) fn problems(
    symptom: Symptom,
    suspects: &[Suspect],
    diagnoser: &Diagnoser<'_>,
    needs: &Needs,
    cures: &mut Cures,
) -> Vec<Problem> {
    let member = |&(mut suspect): &Suspect| {
        let diagnosis = diagnoser.diagnose(suspect.query, symptom)?;
        if symptom == Symptom::RankedLow {
            suspect.failed = diagnoser.low_clicks(suspect.query);
            suspect.lost = suspect.failed as f64;
        }
        let member = Member { suspect, tally: diagnoser.tallies.of_query(suspect.query), diagnosis };
        // A rare spelling that always fails may join its need. A sound one that failed a little by chance may not.
        (member.stands_alone() || suspect.failed == member.tally.searches).then_some(member)
    };
    let mut members: Vec<Member> = suspects.par_iter().filter_map(member).collect();
    members.sort_by(|a, b| b.suspect.lost.total_cmp(&a.suspect.lost));
    let mut groups = grouped_by_need(&members, |member| &needs[&member.suspect.query]);
    groups.retain(|group| group.iter().any(|member| member.stands_alone()));
    let mut problems: Vec<Problem> = groups.iter().map(|group| problem(group, diagnoser, cures)).collect();
    problems.sort_by_key(|problem| Reverse(problem.lost));
    problems.truncate(LISTED);
    problems
}

fn problem(group: &[&Member], diagnoser: &Diagnoser<'_>, cures: &mut Cures) -> Problem {
    let text = |member: &Member| diagnoser.log.text(member.suspect.query);
    let lead = &group[0].diagnosis;
    // Each spelling needs its own rule. A pin or new stock serves them all.
    let shared = group.iter().map(|member| &member.diagnosis).find(|diagnosis| !diagnosis.is_rewording());
    let mut tally = Tally::default();
    let mut actions = Vec::new();
    for member in group {
        tally += member.tally;
        let diagnosis = shared.filter(|_| !member.diagnosis.is_rewording()).unwrap_or(&member.diagnosis);
        cures.add(text(member), member.suspect.lost, diagnosis);
        for (action, _) in &diagnosis.cures {
            actions.extend((!actions.contains(action)).then(|| action.clone()));
        }
    }
    Problem {
        query: text(group[0]).into(),
        spellings: group[1..].iter().map(|member| text(member).into()).collect(),
        figures: tally.figures(&diagnoser.tallies.total),
        failed: group.iter().map(|member| member.suspect.failed).sum(),
        lost: group.iter().map(|member| member.suspect.lost).sum::<f64>().round() as u64,
        cause: lead.cause,
        evidence: lead.evidence.clone(),
        cures: actions,
    }
}
