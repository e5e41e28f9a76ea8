//! OpenSearch User Behavior Insights: queries in one index, and events that name them by id in another.

use serde_json::Value;

use crate::auditor::Auditor;
use crate::error::Result;
use crate::events::{Event, Intake, Link};
use crate::limits::LISTED_HITS;
use crate::reason::Reason;
use crate::table::records::{Record, field, member, results_in, text_of};
use crate::values::kind::{Kind, UNKNOWN_EVENTS};
use crate::values::number;

const TIME: [&str; 2] = ["timestamp", "@timestamp"];
/// The list of hits, and its earlier name.
const HITS: [&str; 2] = ["query_response_hit_ids", "query_response_object_ids"];
/// Fields that only UBI has.
const OWN_FIELDS: [&str; 6] = [
    "event_attributes",
    "query_attributes",
    "query_response_hit_ids",
    "query_response_object_ids",
    "query_response_id",
    "object_id_field",
];
/// Its other fields. A record with any further one is a row of a table that borrows some names.
const PLAIN_FIELDS: [&str; 12] = [
    "action_name",
    "user_query",
    "query",
    "query_id",
    "client_id",
    "session_id",
    "user_id",
    "page_id",
    "timestamp",
    "application",
    "message",
    "message_type",
];

/// `partition` has the fields that the record has from its file's folders.
pub(super) fn recognises(record: &Record, partition: &[(String, String)]) -> bool {
    let is_plain = |key: &String| PLAIN_FIELDS.contains(&key.as_str()) || partition.iter().any(|(name, _)| name == key);
    (record.contains_key("action_name") || record.contains_key("user_query"))
        && (OWN_FIELDS.iter().any(|key| record.contains_key(*key))
            || record.keys().all(is_plain) && (record.contains_key("user_query") || !record.contains_key("query")))
}

pub(super) fn take(intake: &mut Intake<'_>, auditor: &mut Auditor, line: u64, record: &Record) -> Result<()> {
    let place = auditor.row(line);
    let attributes = record.get("event_attributes").unwrap_or(&Value::Null);
    let doc = member(&attributes["object"], &["object_id"]);
    let title = member(&attributes["object"], &["name", "title", "description"]);
    let name = field(record, &["action_name"]);
    let query = field(record, &["user_query"]);
    let [user, client] = ["user_id", "client_id"].map(|key| field(record, &[key]));
    let session = field(record, &["session_id"]);
    let query_id = field(record, &["query_id"]);
    let search = Event {
        place,
        user: &user,
        client: &client,
        session: &session,
        query_id: &query_id,
        query: &query,
        ..Event::default()
    };
    // The schema had `ordinal.index` at first and has `ordinal` now, and OpenSearch's own tools have used `index`.
    let position = &attributes["position"];
    let ranks = [&position["ordinal"], &position["ordinal"]["index"], &position["index"], position];
    let rank = ranks.into_iter().find_map(|rank| number::whole(&text_of(rank)));
    let click = Event { doc: &doc, title: &title, rank, link: Link::Follows, ..search };
    let event = match intake.options.events.kind_of(&name) {
        Kind::Search if name.is_empty() || !query.is_empty() => return take_search(intake, auditor, search, record),
        Kind::Impression if !doc.is_empty() => click.as_shown(),
        Kind::Chose(action) if !doc.is_empty() => Event { action, ..click },
        Kind::View if !doc.is_empty() => Event { link: Link::Adds, ..click },
        kind => {
            if kind == Kind::Unknown && !doc.is_empty() {
                auditor.warn(UNKNOWN_EVENTS);
            }
            auditor.drop(place, Reason::OtherEvent, &name);
            return Ok(());
        }
    };
    intake.push(auditor, &event, &field(record, &TIME))
}

/// Each of the search's hits counts as a further row.
fn take_search(intake: &mut Intake<'_>, auditor: &mut Auditor, search: Event<'_>, record: &Record) -> Result<()> {
    let time = field(record, &TIME);
    let dropped = auditor.audit.counts.rows_dropped();
    let hits = HITS.iter().find_map(|&key| record.get(key)?.as_array());
    let results = record.get("query_attributes").and_then(results_in).or(hits.map(|hits| hits.len() as u32));
    intake.push(auditor, &Event { results, ..search }, &time)?;
    let Some(hits) = hits.filter(|_| auditor.audit.counts.rows_dropped() == dropped) else { return Ok(()) };
    // These attributes are the site's own, and the names are the usual ones.
    let paging = |keys: &[&str]| number::whole(&member(record.get("query_attributes")?, keys));
    let by_page = || Some(paging(&["page"])?.saturating_sub(1).saturating_mul(hits.len() as u32));
    let before = paging(&["from", "offset", "start"]).or_else(by_page).unwrap_or(0).min(u16::MAX.into());
    hits.iter().take(LISTED_HITS).zip(before + 1..).try_for_each(|(hit, rank)| {
        let place = auditor.row(search.place.line);
        intake.push(auditor, &Event { place, ..search }.listing(&text_of(hit), Some(rank)), &time)
    })
}
