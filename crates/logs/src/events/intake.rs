//! Cleans each event by itself, and stores it for the sort.

use session2vec_data::clean_clicked;
use session2vec_text::normalise_into;

use super::aliases::Aliases;
use super::dates::DateOrder;
use super::{Event, Facts, Items, Key, Link, Sorter, join, session_hash};
use crate::auditor::Auditor;
use crate::error::Result;
use crate::limits::{FIELD_BYTES, QUERY_CHARS, TITLE_BYTES};
use crate::options::ReadOptions;
use crate::reason::Reason;
use crate::values::time::{self, Time};
use crate::values::{number, person_id, present};

/// More would wait for the one that is splitting the text.
const MOST_INTAKES: usize = 4;

pub(crate) struct Intake<'a> {
    pub options: &'a ReadOptions,
    pub items: Items,
    query: String,
    date_order: DateOrder,
    /// Events whose day and month are not yet told apart; their time and order hold the two readings.
    undated: Sorter,
    store: Store,
}

struct Store {
    facts: Facts,
    aliases: Aliases,
    /// Events with a query id, which wait for the others that have it.
    unjoined: Sorter,
    ready: Sorter,
}

impl<'a> Intake<'a> {
    /// One intake for each thread that can be kept busy; they share the memory.
    pub fn for_each_thread(options: &'a ReadOptions) -> Vec<Self> {
        let count = options.threads.clamp(1, MOST_INTAKES);
        let eighth = options.memory / count / 8;
        let eighths = |eighths| Sorter::new(eighth * eighths);
        let new = |_| {
            let store = Store {
                facts: Facts::default(),
                aliases: Aliases::new(eighth),
                unjoined: eighths(1),
                ready: eighths(5),
            };
            Intake {
                options,
                items: Items::new(options.memory / 8),
                query: String::new(),
                date_order: DateOrder::default(),
                undated: eighths(1),
                store,
            }
        };
        (0..count).map(new).collect()
    }

    /// Takes an event whose texts are trimmed but otherwise as the log has them, as is its `time`.
    pub fn push(&mut self, auditor: &mut Auditor, raw: &Event<'_>, time: &str) -> Result<()> {
        if let Some((reason, text)) = fault_of(raw) {
            auditor.drop(raw.place, reason, text);
            return Ok(());
        }
        normalise_into(raw.query, &mut self.query);
        let query = if is_blank_query(raw.query) { "" } else { self.query.as_str() };
        let title = present(&raw.title[..raw.title.floor_char_boundary(TITLE_BYTES)]);
        let doc = match present(raw.doc) {
            "" => Some("".into()),
            doc => clean_clicked(doc, title, query),
        };
        let mut event = Event {
            query_id: present(raw.query_id),
            query,
            doc: doc.as_deref().unwrap_or_default(),
            title,
            site: present(raw.site),
            collection: present(raw.collection),
            ..with_clean_ids(raw)
        };
        let fault = match (query, event.doc) {
            _ if query.len() > FIELD_BYTES => Some(Reason::TooLong),
            ("", "") if doc.is_none() => Some(Reason::ResultsPage),
            (_, "") if doc.is_none() && raw.link != Link::Own => Some(Reason::ResultsPage),
            ("", "") => Some(Reason::NoQuery),
            // A search for nothing, as opposed to a click that does not repeat its query.
            ("", _) if !raw.query.is_empty() && raw.link == Link::Own && raw.query != "\\N" => Some(Reason::NoQuery),
            _ => None,
        };
        if let Some(reason) = fault {
            auditor.drop(raw.place, reason, raw.label());
            return Ok(());
        }
        if event.doc.is_empty() {
            auditor.audit.counts.results_pages += u64::from(doc.is_none());
            event = Event { title: "", site: "", rank: None, dwell: None, link: Link::Own, ..event };
        } else if query.is_empty() {
            event.link = event.link.max(Link::Follows);
        }

        let time = present(time);
        if !time.is_empty() {
            event.time = match time::parse(time, self.options.time_format.as_ref()) {
                Some(Time::Known(known)) => Some(known),
                Some(Time::Either { day_first, month_first }) => {
                    self.date_order.note(raw.place, time, day_first.is_some(), month_first.is_some());
                    if let (Some(_), Some(order)) = (day_first, month_first) {
                        let both = Event { time: day_first, order, ..event };
                        return self.undated.push(Key::default(), |out| both.encode(out));
                    }
                    day_first.or(month_first)
                }
                None => {
                    auditor.drop(raw.place, Reason::BadTime, time);
                    return Ok(());
                }
            };
        } else if event.time.is_none() && event.has_id() {
            event.order = auditor.position(raw.place);
        }
        self.store.push(&event)
    }

    /// Notes that the ids of a row that is no search or click, such as a sign-in, are one person's.
    pub fn note_ids(&mut self, raw: &Event<'_>) -> Result<()> {
        self.store.aliases.note(&with_clean_ids(raw))
    }

    /// The events, keyed by person, and what they showed of the log.
    pub fn finish(mut intakes: Vec<Self>, auditor: &mut Auditor) -> Result<(Vec<Sorter>, Facts)> {
        let memory = intakes[0].options.memory;
        // Only records have items, and the first intake reads all of those.
        let items = std::mem::take(&mut intakes[0].items);
        let mut date_order = DateOrder::default();
        let mut undated = Vec::new();
        let mut stores = Vec::new();
        for intake in intakes {
            date_order.absorb(intake.date_order);
            undated.push(intake.undated);
            stores.push(intake.store);
        }
        let day_first = date_order.settle(&auditor.audit)?;
        Sorter::drain(undated, |_, record| {
            let both = Event::decode(record);
            let time = if day_first[both.place.file as usize] { both.time } else { Some(both.order) };
            stores[0].push(&Event { time, order: 0, ..both })
        })?;
        let mut facts = Facts { items, ..Facts::default() };
        stores.iter().for_each(|store| facts.absorb(&store.facts));
        let (mut aliases, (unjoined, mut ready)): (Vec<_>, (Vec<_>, Vec<_>)) =
            stores.into_iter().map(|store| (store.aliases, (store.unjoined, store.ready))).unzip();
        join::join(unjoined, &mut aliases[0], auditor, &mut |event| {
            push_ready(&mut ready[0], &mut facts, &Event { query_id: "", ..*event })
        })?;
        facts.identities = Aliases::resolve(aliases, facts.constant_session())?;
        if facts.identities.joined() == 0 {
            return Ok((ready, facts));
        }
        let mut by_person = Sorter::new(memory / 8 * 3);
        Sorter::drain(ready, |key, record| {
            by_person
                .push(Key { group: facts.identities.person(key.group), ..key }, |out| out.extend_from_slice(record))
        })?;
        Ok((vec![by_person], facts))
    }
}

impl Store {
    fn push(&mut self, event: &Event<'_>) -> Result<()> {
        self.aliases.note(event)?;
        if event.query_id.is_empty() {
            return push_ready(&mut self.ready, &mut self.facts, event);
        }
        self.unjoined.push(Key { group: session_hash(event.query_id), within: 0 }, |out| event.encode(out))
    }
}

fn with_clean_ids<'a>(raw: &Event<'a>) -> Event<'a> {
    let client = person_id(raw.client);
    // Content systems give the user id 0 to everyone who has not signed in.
    let user = Some(person_id(raw.user)).filter(|&user| !user.is_empty() && (user != "0" || client.is_empty()));
    Event { user: user.unwrap_or(client), client, session: person_id(raw.session), ..*raw }
}

fn push_ready(ready: &mut Sorter, facts: &mut Facts, event: &Event<'_>) -> Result<()> {
    facts.note(event);
    ready.push(event.key(), |out| event.encode(out))
}

fn fault_of<'a>(raw: &Event<'a>) -> Option<(Reason, &'a str)> {
    let find = |texts: &[&'a str], is_faulty: fn(&str) -> bool| texts.iter().copied().find(|text| is_faulty(text));
    if raw.query.len() > QUERY_CHARS && raw.query.chars().count() > QUERY_CHARS {
        Some((Reason::TooLong, raw.query))
    } else if let Some(text) =
        find(&[raw.user, raw.client, raw.session, raw.query_id, raw.doc, raw.site, raw.collection], |text| {
            text.len() > FIELD_BYTES
        })
    {
        Some((Reason::TooLong, text))
    } else {
        let user = if person_id(raw.user).is_empty() { raw.client } else { raw.user };
        find(&[user, raw.session, raw.doc], number::is_rounded_id).map(|text| (Reason::RoundedId, text))
    }
}

/// `null` and `none` are things that people search for; these are not.
fn is_blank_query(query: &str) -> bool {
    matches!(query, "-" | "*" | "*:*" | "\\N" | "(not set)" | "(not provided)" | "(other)")
}
