//! Cleans each event by itself, and stores it for the sort.

use session2vec_data::clean_clicked;
use session2vec_text::normalise_into;

use super::dates::DateOrder;
use super::{Event, Facts, Items, Key, Link, Sorter, Store};
use crate::auditor::Auditor;
use crate::error::Result;
use crate::history::{Inlet, RowHistory};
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
    history: Option<&'a RowHistory<'a>>,
    inlet: Inlet<'a>,
}

impl<'a> Intake<'a> {
    /// One intake for each thread that can be kept busy; they share the memory.
    pub fn for_each_thread(options: &'a ReadOptions, history: Option<&'a RowHistory<'a>>) -> Vec<Self> {
        let count = options.threads.clamp(1, MOST_INTAKES);
        let eighth = options.memory / count / 8;
        let new = |_| Intake {
            options,
            items: Items::new(options.memory / 8),
            query: String::new(),
            date_order: DateOrder::default(),
            undated: Sorter::new(eighth),
            history,
            inlet: Inlet::new(history, 7 * eighth),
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
            // No model learns from it, and a history must know a row again whose count has been revised.
            results: raw.results.filter(|_| self.history.is_none()),
            ..with_clean_ids(raw)
        };
        let fault = match (query, event.doc) {
            _ if query.len() > FIELD_BYTES => Some(Reason::TooLong),
            ("", "") if doc.is_none() => Some(Reason::ResultsPage),
            (_, "") if doc.is_none() && (raw.link != Link::Own || raw.is_impression()) => Some(Reason::ResultsPage),
            (_, "") if raw.is_impression() => Some(Reason::MissingValue),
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
            event = Event { link: Link::Own, ..event.search_alone() };
        } else if query.is_empty() {
            event.link = event.link.max(Link::Follows);
        }

        if self.history.is_some_and(|history| !history.earlier.erasures.apply(&mut event)) {
            auditor.drop(raw.place, Reason::Forgotten, "");
            return Ok(());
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
        } else if event.time.is_none() && (event.has_id() || event.count.is_some()) {
            event.order = auditor.position(raw.place, self.history.map_or(0, |history| history.earlier.files));
            if !event.has_id() {
                event.order = event.order_of_report();
            }
        }
        self.inlet.push(&event)
    }

    /// Notes that the ids of a row that is no search or click, such as a sign-in, are one person's.
    pub fn note_ids(&mut self, raw: &Event<'_>) -> Result<()> {
        let Event { place, time, user, client, session, .. } = with_clean_ids(raw);
        let mut ids = Event { place, time, user, client, session, ..Event::default() };
        let is_erased = self.history.is_some_and(|history| !history.earlier.erasures.apply(&mut ids));
        if is_erased { Ok(()) } else { self.inlet.push(&ids) }
    }

    /// The events, keyed by person, and what they showed of the log.
    pub fn finish(mut intakes: Vec<Self>, auditor: &mut Auditor) -> Result<(Vec<Sorter>, Facts)> {
        let memory = intakes[0].options.memory;
        // Only records have items, and the first intake reads all of those.
        let mut items = std::mem::take(&mut intakes[0].items);
        let history = intakes[0].history;
        let mut date_order = DateOrder::default();
        let mut undated = Vec::new();
        let mut inlets = Vec::new();
        for intake in intakes {
            date_order.absorb(intake.date_order);
            undated.push(intake.undated);
            inlets.push(intake.inlet);
        }
        let day_first = date_order.settle(&auditor.audit)?;
        Sorter::drain(undated, |_, record| {
            let both = Event::decode(record);
            let time = if day_first[both.place.file as usize] { both.time } else { Some(both.order) };
            inlets[0].push(&Event { time, order: 0, ..both })
        })?;
        history.map(|history| history.exchange_items(&mut items, auditor)).transpose()?;
        Store::finish(Inlet::finish(inlets, history, auditor)?, items, memory, auditor)
    }
}

fn with_clean_ids<'a>(raw: &Event<'a>) -> Event<'a> {
    let client = person_id(raw.client);
    // Content systems give the user id 0 to everyone who has not signed in.
    let user = Some(person_id(raw.user)).filter(|&user| !user.is_empty() && (user != "0" || client.is_empty()));
    Event { user: user.unwrap_or(client), client, session: person_id(raw.session), ..*raw }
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
