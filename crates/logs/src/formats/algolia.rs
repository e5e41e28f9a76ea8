//! Algolia's Insights events, and the searches of its Logs API. They meet by `queryID`.
//!
//! Searches that a site has saved for itself, with `query`, `queryID` and `userToken`, are an ordinary table.

use std::borrow::Cow;

use serde_json::Value;
use session2vec_data::Action;
use session2vec_data::url::decode;

use crate::auditor::Auditor;
use crate::error::Result;
use crate::events::{Event, Intake, Link};
use crate::reason::Reason;
use crate::table::records::{Record, field, member, text_of};
use crate::values::kind::Kind;
use crate::values::number;

/// Bytes of a call's body that are read. Algolia keeps only its first 1,000 characters.
const BODY_BYTES: usize = 16 << 10;

pub(super) fn recognises(record: &Record) -> bool {
    let has = |key: &str| record.contains_key(key);
    has("eventType") && (has("objectIDs") || has("filters") && has("userToken"))
        || has("answer_code") && has("query_body")
}

pub(super) fn take(intake: &mut Intake<'_>, auditor: &mut Auditor, line: u64, record: &Record) -> Result<()> {
    if record.contains_key("eventType") {
        take_event(intake, auditor, line, record)
    } else {
        take_call(intake, auditor, line, record)
    }
}

/// An event is a row for each of its objects.
fn take_event(intake: &mut Intake<'_>, auditor: &mut Auditor, line: u64, record: &Record) -> Result<()> {
    let [user, client, name, time] =
        ["authenticatedUserToken", "userToken", "eventName", "timestamp"].map(|key| field(record, &[key]));
    let [objects, positions, details] =
        ["objectIDs", "positions", "objectData"].map(|key| record.get(key).unwrap_or(&Value::Null));
    let objects = objects.as_array().map_or(&[][..], Vec::as_slice);
    let action = match (&*field(record, &["eventType"]), &*field(record, &["eventSubtype"])) {
        _ if objects.is_empty() => Err(Reason::OtherEvent),
        ("click", _) => Ok(Action::Click),
        ("conversion", "purchase") => Ok(Action::Purchase),
        ("conversion", "addToCart") => Ok(Action::Cart),
        // Any other conversion, such as to a wish list, is more than a click and less than a purchase.
        ("conversion", _) if intake.options.events.kind_of(&name) == Kind::Chose(Action::Purchase) => {
            Ok(Action::Purchase)
        }
        ("conversion", _) => Ok(Action::Cart),
        ("view", _) => Err(Reason::Impression),
        _ => Err(Reason::OtherEvent),
    };
    let action = match action {
        Ok(action) => action,
        Err(reason) => {
            auditor.skip(line, reason, &name);
            return Ok(());
        }
    };
    objects.iter().enumerate().try_for_each(|(at, object)| {
        let own_id = member(&details[at], &["queryID"]);
        let query_id = if own_id.is_empty() { field(record, &["queryID"]) } else { own_id };
        let event = Event {
            place: auditor.row(line),
            user: &user,
            client: &client,
            query_id: &query_id,
            doc: &text_of(object),
            rank: number::whole(&text_of(&positions[at])),
            action,
            // With no query id, it was not a search that led to it.
            link: if query_id.is_empty() { Link::Adds } else { Link::Follows },
            ..Event::default()
        };
        intake.push(auditor, &event, &time)
    })
}

/// A call to the API is a row for each of its searches. Its body is JSON within a string.
fn take_call(intake: &mut Intake<'_>, auditor: &mut Auditor, line: u64, record: &Record) -> Result<()> {
    let [body, answer] = ["query_body", "answer"].map(|key| whole_part(&field(record, &[key])));
    let [address, url, time] = ["ip", "url", "timestamp"].map(|key| field(record, &[key]));
    let searches = body["requests"].as_array().map_or(std::slice::from_ref(&body), Vec::as_slice);
    // The query of a search for facet values, or for rules, is no search for products.
    let is_other = ["/facets/", "/rules", "/synonyms", "/browse"].iter().any(|part| url.contains(part));
    if searches.is_empty() || is_other || !field(record, &["answer_code"]).starts_with('2') {
        auditor.skip(line, Reason::OtherEvent, &url);
        return Ok(());
    }
    let logged = field(record, &["query_params"]);
    let inner = record.get("inner_queries").unwrap_or(&Value::Null);
    searches.iter().enumerate().try_for_each(|(at, search)| {
        let params = member(search, &["params"]);
        let setting = |name| {
            let places = [
                member(search, &[name]),
                member(&search["params"], &[name]),
                param(&params, name),
                param(&logged, name),
            ];
            places.into_iter().find(|value| !value.is_empty()).unwrap_or_default()
        };
        let ids = [
            member(&inner[at], &["query_id"]),
            member(&answer["results"][at], &["queryID"]),
            member(&answer, &["queryID"]),
        ];
        let clients = [member(&inner[at], &["user_token"]), setting("userToken"), Cow::Borrowed(&*address)];
        let [query_id, client] =
            [&ids, &clients].map(|all| all.iter().find(|id| !id.is_empty()).map_or("", |id| &**id));
        // The call's own count is that of all its searches together.
        let of_call = if searches.len() == 1 { field(record, &["query_nb_hits"]) } else { "".into() };
        let counts = [member(&answer["results"][at], &["nbHits"]), member(&answer, &["nbHits"]), of_call];
        let results = counts.iter().find_map(|count| number::whole(count));
        let query = &setting("query");
        let event = Event { place: auditor.row(line), client, query_id, query, results, ..Event::default() };
        intake.push(auditor, &event, &time)
    })
}

/// The values and URL parameters that are whole in a body that may have been cut short.
fn whole_part(body: &str) -> Value {
    let body = &body[..body.floor_char_boundary(BODY_BYTES)];
    serde_json::from_str(body).or_else(|_| serde_json::from_str(&closed(body))).unwrap_or_default()
}

/// `json` up to its last comma, closing bracket or `&` between parameters, and then what closes it.
fn closed(json: &str) -> String {
    let mut closers = Vec::new();
    let mut end = 0;
    let mut closers_at_end = Vec::new();
    let mut is_escaped = false;
    let mut has_params = false;
    for (at, next) in json.char_indices() {
        let in_string = closers.last() == Some(&'"');
        let mut whole = None;
        match (next, in_string) {
            ('"', true) if !is_escaped => _ = closers.pop(),
            ('"', false) => closers.push('"'),
            ('{', false) => closers.push('}'),
            ('[', false) => closers.push(']'),
            ('}' | ']', false) => whole = closers.pop().map(|_| at + 1),
            (',', false) => whole = Some(at),
            ('&', true) if has_params => whole = Some(at),
            _ => {}
        }
        is_escaped = !is_escaped && next == '\\';
        has_params = in_string && (has_params || next == '=');
        if let Some(whole) = whole {
            end = whole;
            closers_at_end.clone_from(&closers);
        }
    }
    json[..end].chars().chain(closers_at_end.into_iter().rev()).collect()
}

fn param<'a>(params: &'a str, name: &str) -> Cow<'a, str> {
    let value = params.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    decode(value.unwrap_or_default(), encoding_rs::UTF_8)
}
