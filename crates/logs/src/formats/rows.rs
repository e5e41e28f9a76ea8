//! A log that is a table: each row is a search, a result that was shown or clicked, or both.

use crate::auditor::Auditor;
use crate::error::Result;
use crate::events::{Event, Intake, Link};
use crate::limits::COUNTED_ROWS_A_PERSON;
use crate::reason::Reason;
use crate::table::columns::Role;
use crate::table::{Row, names};
use crate::values::agent::is_robot;
use crate::values::kind::{Kind, UNKNOWN_EVENTS};
use crate::values::time::with_date;
use crate::values::{is_one_of, non_empty, number, present};

const PLAIN_EVENTS: [&str; 5] = ["click", "impression", "cart", "add_to_cart", "purchase"];
const NO_DOC_COLUMN: &str =
    "The log has click events, but no column was recognised as what was clicked. Name it, as in --columns doc=NAME";
/// The indexes of two of [`ROLES`].
const DOC: usize = 6;
const CLICKS: usize = 19;

pub(super) const ROLES: [Role; 24] = [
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
    Role::optional("clicks", &[names::CLICKS]),
    Role::optional("type", &[names::TYPE]),
    Role::optional("people", &[names::PEOPLE]),
    Role::optional("impressions", &[names::IMPRESSIONS]),
    Role::optional("results", &[names::RESULTS]),
];

pub(super) fn take(intake: &mut Intake<'_>, auditor: &mut Auditor, row: &Row<'_>) -> Result<()> {
    match event_of(intake, auditor, row) {
        Ok(event) => intake.push(auditor, &event, &with_date(row.values[0], row.values[1])),
        Err((reason, text)) => {
            auditor.drop(row.place, reason, text);
            Ok(())
        }
    }
}

fn event_of<'a>(intake: &Intake<'_>, auditor: &mut Auditor, row: &Row<'a>) -> Result<Event<'a>, (Reason, &'a str)> {
    let [_, _, user, session, query, query_id, doc, title, site, rank, rest @ ..] = row.values;
    let [count, clicked, dwell, dwell_ms, name, collection, agent, client, page, clicks, kind, rest @ ..] = rest;
    let [people, shown, results] = rest;
    let name = if name.is_empty() && is_one_of(kind, &PLAIN_EVENTS) { kind } else { name };

    let clicked = present(clicked);
    let clicks = present(clicks);
    let doc = if row.has_column(DOC) { doc } else { doc_among(page, clicked, clicks) };
    if is_robot(agent) {
        return Err((Reason::Robot, agent));
    }
    let place = row.place;
    let mut event =
        Event { place, user, client, session, query, query_id, doc, title, site, collection, ..Event::default() };
    event.people = number::whole(people);
    event.results = rounded(results);
    event.count = match present(count) {
        "" if count.eq_ignore_ascii_case("nan") => return Err((Reason::BadCount, count)),
        "" if user.is_empty() && client.is_empty() => event.people.filter(|&people| people > 0),
        "" => None,
        count => Some(number::whole(count).ok_or((Reason::BadCount, count))?),
    };
    if event.count == Some(0) {
        return Err((Reason::ZeroCount, query));
    }

    // Search Console's table of queries has no page. Its clicks are the searches that came to the site, and everyone
    // who was shown the site typed the query.
    if let Some(shown) = number::whole(shown).filter(|_| doc.is_empty() && !clicks.is_empty() && event.count.is_none())
    {
        event.count = Some(number::whole(clicks).ok_or((Reason::BadCount, clicks))?.max(1));
        event.people = Some(shown.div_ceil(COUNTED_ROWS_A_PERSON));
    }

    let mut kind = intake.options.events.kind_of(present(name));
    let searches = event.count;
    let mut is_unclicked = false;
    for text in [clicked, clicks].into_iter().filter(|text| !text.is_empty() && !doc.is_empty() && *text != doc) {
        match number::yes_or_no(text).map(u32::from).or_else(|| number::whole(text)).ok_or((Reason::BadCount, text))? {
            0 => is_unclicked = true,
            times if !clicks.is_empty() || times > 1 => event.count = Some(times),
            _ => {}
        }
    }
    let has_id = event.has_id() || !client.is_empty();
    let says = |text: &str| !text.is_empty() && !doc.is_empty() && text != doc;
    match present(shown) {
        shown if says(shown) => {
            event.impressions = number::whole(shown).ok_or((Reason::BadCount, shown))?;
            // A report may leave the cell of no clicks empty.
            is_unclicked |= row.has_column(CLICKS) && clicks.is_empty() && clicked.is_empty() && searches.is_none();
        }
        _ if says(clicked) => event.impressions = searches.unwrap_or(1),
        // A number of clicks says how often the result was shown only if the row is of one search.
        _ if says(clicks) && !rank.is_empty() && (has_id || !query_id.is_empty()) => event.impressions = 1,
        _ => {}
    }
    if is_unclicked && event.impressions > 0 {
        kind = Kind::Impression;
    } else if is_unclicked && has_id && !query.is_empty() {
        return Ok(event.search_alone());
    } else if is_unclicked {
        return Err((Reason::ZeroCount, event.label()));
    }
    if matches!(kind, Kind::Chose(_)) && doc.is_empty() && !row.has_column(DOC) {
        auditor.warn(NO_DOC_COLUMN);
    }
    match kind {
        Kind::Search => {}
        Kind::Unknown if doc.is_empty() && !query.is_empty() => {}
        Kind::Unknown if !doc.is_empty() => {
            auditor.warn(UNKNOWN_EVENTS);
            return Err((Reason::OtherEvent, name));
        }
        Kind::Chose(action) => (event.action, event.link) = (action, Link::Follows),
        Kind::View if !doc.is_empty() => event.link = Link::Adds,
        Kind::Impression if !doc.is_empty() => {
            event =
                Event { count: if says(present(shown)) { Some(event.impressions.max(1)) } else { searches }, ..event }
                    .as_shown()
        }
        // It still tells that this person searched.
        Kind::Impression if has_id && !query.is_empty() => {}
        Kind::Impression => return Err((Reason::Impression, event.label())),
        _ => return Err((Reason::OtherEvent, if name.is_empty() { query } else { name })),
    }

    let mut ignored = 0;
    let mut note = |text: &str, is_read: bool| ignored += u64::from(!is_read && !present(text).is_empty());
    event.rank = rounded(rank);
    note(rank, event.rank.is_some());
    note(results, event.results.is_some());
    for (text, unit) in [(dwell_ms, 0.001), (dwell, 1.0)].into_iter().filter(|(text, _)| !text.is_empty()) {
        event.dwell = number::seconds(text, unit);
        note(text, event.dwell.is_some());
    }
    auditor.audit.counts.values_ignored += ignored;
    Ok(event)
}

/// Reports give a mean position, and a mean count of results.
fn rounded(text: &str) -> Option<u32> {
    number::whole(non_empty(text)?).or_else(|| number::whole(&number::decimal(text)?.round().to_string()))
}

/// The document of a row that has no column for it by name.
fn doc_among<'a>(page: &'a str, clicked: &'a str, clicks: &'a str) -> &'a str {
    let is_doc = [
        page.contains('/'),
        number::yes_or_no(clicked).is_none(),
        !clicks.is_empty() && number::whole(clicks).is_none(),
    ];
    [page, clicked, clicks]
        .into_iter()
        .zip(is_doc)
        .find(|(text, is_doc)| *is_doc && !text.is_empty())
        .map_or("", |(text, _)| text)
}
