//! Decides whether an id is one person's, and cuts its events into sessions.

use std::cmp::{Ordering, Reverse};
use std::time::Duration;

use session2vec_data::{Headcount, Session};

use super::docs::DocCounter;
use super::draft::{Buffers, Draft, PairCounts, Rules};
use super::prefetch;
use crate::auditor::{Auditor, ROW_BITS};
use crate::error::Result;
use crate::events::{Event, Facts, NOBODY, session_hash};
use crate::limits::{CONSTANT_ID_ROWS, COUNTED_ROWS_A_PERSON, TIMED_ROWS_A_PERSON};
use crate::options::ReadOptions;
use crate::reason::Reason;
use crate::values::non_empty;

const USUAL_GAP: Duration = Duration::from_secs(15 * 60);

/// The events under one person's ids, or under none.
#[derive(Clone, Copy)]
pub(super) struct Group {
    pub key: u64,
    /// It is too large to hold at once.
    pub in_parts: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Who {
    Person,
    /// Many people, or a robot, under one id.
    Shared,
    /// No id, or one that says nothing.
    Unknown,
}

pub(super) struct Cutter<'c> {
    facts: &'c Facts,
    gap: i64,
    cuts_own_sessions: bool,
    auditor: &'c mut Auditor,
    each: &'c mut dyn FnMut(&Session<'_>) -> Result<()>,
    pairs: PairCounts,
    docs: DocCounter,
    buffers: Buffers,
    last_person: Option<u64>,
    /// How many have been delivered.
    sessions: u64,
}

impl<'c> Cutter<'c> {
    pub fn new(
        facts: &'c Facts,
        options: &ReadOptions,
        auditor: &'c mut Auditor,
        each: &'c mut dyn FnMut(&Session<'_>) -> Result<()>,
    ) -> Self {
        let gap = options.session_gap.unwrap_or(USUAL_GAP).as_micros().try_into().unwrap_or(i64::MAX);
        let cuts_own_sessions = options.session_gap.is_some();

        auditor.audit.counts.people = (facts.has_usable_ids() || facts.may_have_one_visitor()).then_some(0);
        auditor.audit.counts.ids_joined = facts.identities.joined() as u64;
        Cutter {
            facts,
            gap,
            cuts_own_sessions,
            auditor,
            each,
            pairs: PairCounts::default(),
            docs: DocCounter::default(),
            buffers: Buffers::default(),
            last_person: None,
            sessions: 0,
        }
    }

    pub fn finish(self) {
        let counts = &mut self.auditor.audit.counts;
        (counts.docs, counts.docs_with_title) = self.docs.counts();
        for (ids, role) in [(&self.facts.users, "user"), (&self.facts.sessions, "session")] {
            if ids.are_constant() {
                self.auditor.warn(if self.facts.may_have_one_visitor() {
                    format!(
                        "The log has only one {role} id, so it counts as one person's. If that id is a placeholder, \
 leave it out with --columns {role}="
                    )
                } else {
                    format!("The log has only one {role} id, so it was ignored")
                });
            }
        }
    }

    pub fn cut<'a>(&mut self, group: Group, events: &mut [Event<'a>], draft: &mut Draft<'a>) -> Result<()> {
        let no_user = self.facts.users.are_constant();
        let no_session = self.facts.sessions.are_constant();
        let has_times = events.iter().any(|event| event.time.is_some());
        for event in events.iter_mut() {
            event.user = if no_user { "" } else { event.user };
            event.session = if no_session { "" } else { event.session };
            // Row order counts only where there is no other.
            if event.time.is_none() && (has_times || !event.has_id()) {
                event.order = event.order_of_report();
            }
        }
        if !events.is_sorted_by(|a, b| in_time_order(a, b).is_le()) {
            events.sort_by(in_time_order);
        }
        let who = self.who(group, events, draft);
        let kept = self.drop_duplicates(events);
        let kept = prefetch::drop_bursts(&mut events[..kept], self.auditor);
        let events = &mut events[..kept];
        if who == Who::Person {
            adopt_sessions(events, self.gap);
        }
        if events.iter().any(|event| event.session != events[0].session) {
            group_sessions(events, who == Who::Person);
        }
        self.pairs.clear();
        self.pairs.shrink_to(64);
        let continues = self.continuation(who, has_times);
        events.chunk_by(continues).try_for_each(|run| self.deliver(group, who, run, draft))
    }

    /// Whether two events in a row are of one session.
    fn continuation(&self, who: Who, has_times: bool) -> impl Fn(&Event<'_>, &Event<'_>) -> bool + use<> {
        let gap = self.gap;
        let cuts_own_sessions = self.cuts_own_sessions;
        move |a, b| {
            let is_close = a.time.zip(b.time).map(|(a, b)| b - a <= gap);
            match a.session {
                session if session != b.session => false,
                "" => who == Who::Person && is_close.unwrap_or(!has_times),
                _ => !cuts_own_sessions || is_close.unwrap_or(true),
            }
        }
    }

    fn who<'a>(&mut self, group: Group, events: &[Event<'a>], draft: &mut Draft<'a>) -> Who {
        let user = events[0].user;
        let rows = events.iter().filter(|event| !event.is_impression() || event.rank <= Some(1)).count() as u64;
        if group.key == NOBODY || user.is_empty() && self.facts.users.are_constant() || !events[0].has_id() {
            return Who::Unknown;
        }
        if self.facts.identities.is_server(group.key) {
            return Who::Shared;
        }
        // Content systems give every visitor the user id 0.
        if user == "0" && rows > CONSTANT_ID_ROWS {
            return Who::Unknown;
        }
        // Dropping most of a log as one robot would be the worse mistake.
        let is_most_of_log = rows * 2 > self.facts.events && !user.is_empty();
        let mut runs = events.chunk_by(self.continuation(Who::Person, true));
        if group.in_parts || is_most_of_log && runs.any(|run| self.fill(draft, run, Who::Unknown)) {
            self.auditor.warn("An id has more searches than a person makes, so its rows were not joined into sessions");
            return Who::Shared;
        }
        Who::Person
    }

    /// Moves the events to keep to the front, and says how many they are.
    fn drop_duplicates(&mut self, events: &mut [Event<'_>]) -> usize {
        let mut kept = 1;
        for index in 1..events.len() {
            let a = &events[kept - 1];
            let b = &events[index];
            let is_datable = b.time.is_some() && (b.has_id() || self.facts.has_minutes);
            if is_datable && a.time == b.time && identity(a) == identity(b) {
                self.auditor.drop(b.place, Reason::Duplicate, b.label());
                continue;
            }
            if kept < index {
                events[kept] = events[index];
            }
            kept += 1;
        }
        kept
    }

    /// Fills `draft` from the start of `run`, and says whether that is a robot's work.
    fn fill<'a>(&mut self, draft: &mut Draft<'a>, run: &[Event<'a>], who: Who) -> bool {
        let rules = Rules {
            merges_typing: self.facts.has_seconds,
            caps_pairs: who != Who::Unknown,
            first_rank: u32::from(!self.facts.ranks_from_zero),
            has_impressions: self.facts.has_impressions,
            is_alone: who != Who::Person && run.len() == 1 && run[0].session.is_empty(),
        };
        draft.fill(run, rules, &mut self.pairs);
        run[0].time.is_some() && (draft.fates.len() < run.len() || self.facts.has_minutes && draft.is_too_fast())
    }

    fn deliver<'a>(&mut self, group: Group, who: Who, mut run: &[Event<'a>], draft: &mut Draft<'a>) -> Result<()> {
        while let Some(first) = run.first() {
            if self.fill(draft, run, who) {
                run.iter().for_each(|event| self.auditor.drop(event.place, Reason::Robot, event.label()));
                break;
            }
            let mut is_new = false;
            for (event, fate) in run.iter().zip(&draft.fates).filter(|(event, _)| !event.place.is_in_history()) {
                is_new |= fate.is_none();

                match fate {
                    Some(reason) => self.auditor.drop(event.place, *reason, event.label()),
                    None => self.auditor.audit.counts.rows_used += 1,
                }
            }
            let (taken, rest) = run.split_at(draft.fates.len());
            run = rest;
            let (person, headcount) = self.person(group, who, first);
            let counts = &mut self.auditor.audit.counts;
            let id = non_empty(first.session);
            let own_id = id.is_some();
            // A person who signs in during a session gives it to their account.
            let account = taken.iter().find(|event| !event.user.is_empty() && event.user != event.client);
            let user = non_empty(account.unwrap_or(first).user).filter(|_| who != Who::Unknown);
            counts.searches += draft.new_searches(taken);
            counts.impressions += draft.new_impressions(taken);
            draft.with_searches(&mut self.buffers, |searches| {
                if searches.is_empty() {
                    return Ok(());
                }
                self.sessions += 1;
                if is_new && searches[0].count > 0 {
                    counts.sessions += 1;
                    counts.sessions_unidentified += u64::from(headcount == Headcount::Nobody);
                    if headcount == Headcount::One && self.last_person.replace(person) != Some(person) {
                        *counts.people.get_or_insert(0) += 1;
                    }
                    counts.rows_alone += u64::from(who != Who::Person && !own_id);
                    for click in searches.iter().flat_map(|search| search.clicks) {
                        counts.clicks += u64::from(click.count);
                        self.docs.note(click.doc, click.title.is_some());
                    }
                }
                (self.each)(&Session { person, headcount, user, id, own_id, is_new, searches })
            })?;
        }
        Ok(())
    }

    /// Who made the session that starts with `first`, and what they add to a count of people.
    fn person(&self, group: Group, who: Who, first: &Event<'_>) -> (u64, Headcount) {
        let facts = self.facts;
        match who {
            _ if facts.may_have_one_visitor() => (NOBODY, Headcount::One),
            Who::Unknown if !first.session.is_empty() && first.user.is_empty() => {
                (session_hash(first.session), Headcount::One)
            }
            Who::Unknown if !facts.has_usable_ids() => (self.sessions, headcount_without_ids(first, facts)),
            Who::Unknown => (group.key, Headcount::Nobody),
            _ if facts.identities.is_shared(group.key) => (group.key, Headcount::Nobody),
            _ => (group.key, Headcount::One),
        }
    }
}

fn headcount_without_ids(row: &Event<'_>, facts: &Facts) -> Headcount {
    let hundredths = row.count.unwrap_or(1).saturating_mul(100 / COUNTED_ROWS_A_PERSON);
    match (row.people, row.count, row.time) {
        (Some(people), ..) => Headcount::AtLeast(people),
        (None, None, Some(_)) if facts.has_minutes => Headcount::Hundredths(100 / TIMED_ROWS_A_PERSON),
        (None, Some(_), None) => Headcount::InReport { report: (row.order >> ROW_BITS) as u32, hundredths },
        _ => Headcount::Hundredths(hundredths),
    }
}

fn identity<'a>(event: &Event<'a>) -> impl PartialEq + use<'a> {
    (event.query, event.doc, event.action, event.session, event.count, event.impressions, event.is_impression())
}

/// A total order on content. At one moment a search comes before its clicks, and a prefix before the whole query.
fn in_time_order(a: &Event<'_>, b: &Event<'_>) -> Ordering {
    fn moment<'a>(e: &Event<'a>) -> impl Ord + use<'a> {
        (
            e.query.is_empty(),
            e.query,
            e.session,
            !e.doc.is_empty(),
            e.outcome,
            e.action,
            e.link,
            e.rank,
            e.doc,
            e.count,
            e.impressions,
        )
    }
    // Of two duplicates the fuller comes first, and is kept.
    fn detail<'a>(e: &Event<'a>) -> impl Ord + use<'a> {
        let dwell = e.dwell.map(f32::to_bits);
        Reverse((dwell, e.title, e.site, e.collection, e.user != e.client, e.user, e.people, e.results, e.query_id))
    }
    (a.time, a.order)
        .cmp(&(b.time, b.order))
        .then_with(|| moment(a).cmp(&moment(b)).then_with(|| detail(a).cmp(&detail(b))))
}

/// Gives each event without a session id that of the nearest event that has one, unless a gap lies between.
fn adopt_sessions(events: &mut [Event<'_>], gap: i64) {
    if events.iter().all(|event| event.session.is_empty()) {
        return;
    }
    for visit in events.chunk_by_mut(|a, b| a.time.zip(b.time).is_some_and(|(a, b)| b - a <= gap)) {
        let known: Vec<_> =
            visit.iter().filter(|e| !e.session.is_empty()).map(|e| (e.time.unwrap_or(0), e.session)).collect();
        for event in visit.iter_mut().filter(|event| event.session.is_empty()) {
            let time = event.time.unwrap_or(0);
            let after = known.partition_point(|(known, _)| *known < time);
            let nearest = known[after.saturating_sub(1)..].iter().take(2).min_by_key(|(known, _)| known.abs_diff(time));
            event.session = nearest.map_or("", |(_, session)| session);
        }
    }
}

/// Brings each session id's events together, with the sessions in the order of their first events.
fn group_sessions(events: &mut [Event<'_>], is_one_person: bool) {
    let mut starts = foldhash::HashMap::default();
    let mut ranked: Vec<_> = (events.iter().enumerate())
        .map(|(index, event)| match event.session {
            "" if is_one_person => (index, *event),
            session => (*starts.entry(session).or_insert(index), *event),
        })
        .collect();
    ranked.sort_by_key(|(start, _)| *start);
    events.iter_mut().zip(ranked).for_each(|(event, (_, sorted))| *event = sorted);
}
