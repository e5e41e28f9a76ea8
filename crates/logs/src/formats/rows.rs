//! A log that is a table: each row is a search, a click or both.

use crate::error::Result;
use crate::events::{Event, Intake, Link};
use crate::reason::Reason;
use crate::table::columns::Role;
use crate::table::{Row, names};
use crate::tally::Tally;
use crate::values::agent::is_robot;
use crate::values::kind::{Kind, UNKNOWN_EVENTS};
use crate::values::{non_empty, number, person_id, present};

/// The index of the document in [`ROLES`].
const DOC: usize = 6;

pub(super) const ROLES: [Role; 19] = [
    Role::optional("time", &[names::TIME]),
    Role::optional("date", &[names::DATE]),
    Role::optional("user", &[names::USER]),
    Role::optional("session", &[names::SESSION]),
    Role::needed("query", &[names::QUERY]),
    Role::optional("query_id", &[names::QUERY_ID]),
    Role::optional("doc", &[names::DOC]),
    Role::optional("title", &[names::TITLE]),
    Role::optional("site", &[names::SITE]),
    Role::optional("rank", &[names::RANK]),
    Role::optional("count", &[names::COUNT]),
    Role::optional("clicked", &[names::CLICKED]),
    Role::optional("dwell", &[names::DWELL]),
    Role::optional("dwell_ms", &[names::DWELL_MS]),
    Role::optional("event", &[names::EVENT]),
    Role::optional("collection", &[names::COLLECTION]),
    Role::optional("agent", &[names::AGENT]),
    Role::optional("client", &[names::CLIENT]),
    Role::optional("page", &[names::PAGE]),
];

pub(super) fn take(intake: &mut Intake<'_>, tally: &mut Tally, row: &Row<'_>) -> Result<()> {
    match event_of(intake, tally, row) {
        Ok(event) => match row.values {
            [time, "", ..] | ["", time, ..] => intake.push(tally, &event, time),
            [clock, date, ..] if is_clock(clock) => {
                intake.push(tally, &event, &format!("{} {clock}", date.trim_end_matches(" 00:00:00")))
            }
            [time, ..] => intake.push(tally, &event, time),
        },
        Err((reason, text)) => {
            tally.drop(row.place, reason, text);
            Ok(())
        }
    }
}

fn is_clock(time: &str) -> bool {
    time.bytes().take(3).any(|byte| byte == b':')
}

fn event_of<'a>(intake: &Intake<'_>, tally: &mut Tally, row: &Row<'a>) -> Result<Event<'a>, (Reason, &'a str)> {
    let [_, _, user, session, query, query_id, doc, title, site, rank, rest @ ..] = row.values;
    let [count, clicked, dwell, dwell_ms, name, collection, agent, client, page] = rest;
    let user = if client.is_empty() || !person_id(user).is_empty() { user } else { client };
    let doc = if doc.is_empty() && page.contains('/') && !row.has_column(DOC) { page } else { doc };
    if is_robot(agent) {
        return Err((Reason::Robot, agent));
    }
    let place = row.place;
    let mut event = Event { place, user, session, query, query_id, doc, title, site, collection, ..Event::default() };
    event.count = match present(count) {
        "" if count.eq_ignore_ascii_case("nan") => return Err((Reason::BadCount, count)),
        "" => None,
        count => Some(number::whole(count).ok_or((Reason::BadCount, count))?),
    };
    if event.count == Some(0) {
        return Err((Reason::ZeroCount, query));
    }

    let mut kind = intake.options.events.kind_of(present(name));
    match (present(clicked), clicks_of(clicked)) {
        ("", _) => {}
        (_, Some(0)) if !doc.is_empty() => kind = Kind::Impression,
        (_, Some(clicks)) if !doc.is_empty() => event.count = Some(clicks),
        (clicked, None) if doc.is_empty() => event.doc = clicked,
        (clicked, None) => return Err((Reason::BadCount, clicked)),
        _ => {}
    }
    match kind {
        Kind::Search => {}
        Kind::Unknown if doc.is_empty() && !query.is_empty() => {}
        Kind::Unknown if !doc.is_empty() => {
            tally.warn(UNKNOWN_EVENTS);
            return Err((Reason::OtherEvent, name));
        }
        Kind::Chose(action) => (event.action, event.link) = (action, Link::Follows),
        Kind::View if !doc.is_empty() => event.link = Link::Adds,
        // What was shown and not clicked still tells that this person searched.
        Kind::Impression if event.has_id() && !query.is_empty() => event.doc = "",
        _ => return Err((Reason::OtherEvent, if name.is_empty() { query } else { name })),
    }

    let mut ignored = 0;
    let mut note = |text: &str, is_read: bool| ignored += u64::from(!is_read && !present(text).is_empty());
    if !rank.is_empty() {
        // Reports give a mean position.
        event.rank = number::whole(rank).or_else(|| number::whole(&number::decimal(rank)?.round().to_string()));
        note(rank, event.rank.is_some());
    }
    for (text, unit) in [(dwell_ms, 0.001), (dwell, 1.0)].into_iter().filter(|(text, _)| !text.is_empty()) {
        event.dwell = number::seconds(text, unit);
        note(text, event.dwell.is_some());
    }
    tally.audit.counts.values_ignored += ignored;
    Ok(event)
}

fn clicks_of(clicked: &str) -> Option<u32> {
    non_empty(clicked).and_then(|clicked| number::yes_or_no(clicked).map(u32::from).or_else(|| number::whole(clicked)))
}
