//! The Google Analytics 4 export to BigQuery. It has no event for a click on a result: one is a chosen
//! item of a results list, or a page view whose referrer is a results page.

use std::borrow::Cow;

use serde_json::Value;
use session2vec_data::Action;
use session2vec_data::url::Url;

use super::pages::{self, Visit};
use crate::auditor::Auditor;
use crate::error::Result;
use crate::events::{Event, Intake, Link};
use crate::reason::Reason;
use crate::table::records::{Record, field, text_of};
use crate::values::{number, present};

pub(super) fn recognises(record: &Record) -> bool {
    record.contains_key("event_name") && record.get("event_params").is_some_and(Value::is_array)
}

pub(super) fn take(intake: &mut Intake<'_>, auditor: &mut Auditor, line: u64, record: &Record) -> Result<()> {
    let name = field(record, &["event_name"]);
    let time = field(record, &["event_timestamp"]);
    let [user, client] = ["user_id", "user_pseudo_id"].map(|key| field(record, &[key]));
    // A session id is only its start time, so it tells nobody apart without a user.
    let session = if user.is_empty() && client.is_empty() { "".into() } else { param(record, "ga_session_id") };
    let base = Event { user: &user, client: &client, session: &session, order: order_of(record), ..Event::default() };
    let page = param(record, "page_location");
    let action = match &*name {
        "select_item" => Some(Action::Click),
        "add_to_cart" => Some(Action::Cart),
        "purchase" => Some(Action::Purchase),
        _ => None,
    };
    let items = record.get("items").and_then(Value::as_array).filter(|items| !items.is_empty());
    if let Some((action, items)) = action.zip(items) {
        let query = Url::parse(&page).and_then(|page| pages::query_of(&page, intake.options).ok().flatten());
        let chosen = Event { action, query: query.as_deref().unwrap_or_default(), ..base };
        let list = param(record, "item_list_name");
        return items.iter().try_for_each(|item| take_item(intake, auditor, line, &chosen, item, &list, &time));
    }

    let base = Event { place: auditor.row(line), ..base };
    let term = param(record, "search_term");
    let referrer = param(record, "page_referrer");
    let visit = match &*name {
        "view_search_results" | "search" if !term.is_empty() => Ok(Visit::Search(term.into_owned())),
        "view_search_results" | "search" => pages::visit(&page, "", intake.options),
        "page_view" => pages::visit(&page, &referrer, intake.options),
        _ => Err(Reason::OtherEvent),
    };
    match visit {
        Ok(Visit::Search(query)) => intake.push(auditor, &Event { query: &query, ..base }, &time),
        Ok(Visit::Click { query, .. }) => {
            let title = param(record, "page_title");
            intake.push(
                auditor,
                &Event { query: &query, doc: &page, title: &title, link: Link::Inferred, ..base },
                &time,
            )
        }
        Err(reason) => {
            auditor.drop(base.place, reason, &format!("{name} {page}"));
            Ok(())
        }
    }
}

fn take_item(
    intake: &mut Intake<'_>,
    auditor: &mut Auditor,
    line: u64,
    chosen: &Event<'_>,
    item: &Value,
    list: &str,
    time: &str,
) -> Result<()> {
    let [id, title, brand, category, index, own_list] =
        ["item_id", "item_name", "item_brand", "item_category", "item_list_index", "item_list_name"]
            .map(|key| text_of(&item[key]));
    let in_results =
        !chosen.query.is_empty() || [list, &own_list].iter().any(|list| list.to_lowercase().contains("search"));
    let place = auditor.row(line);
    if chosen.action == Action::Click && !in_results {
        auditor.drop(place, Reason::OtherEvent, &format!("select_item {id}"));
        return Ok(());
    }
    let event = Event {
        place,
        doc: if present(&id).is_empty() { &title } else { &id },
        title: &title,
        site: &brand,
        collection: &category,
        rank: number::whole(&index),
        link: if in_results && chosen.action != Action::Purchase { Link::Follows } else { Link::Adds },
        ..*chosen
    };
    intake.push(auditor, &event, time)
}

/// A parameter's value. One made of digits alone is stored as a number.
fn param<'r>(record: &'r Record, key: &str) -> Cow<'r, str> {
    let params = record.get("event_params").and_then(Value::as_array);
    let value = params.and_then(|params| params.iter().find(|param| param["key"] == key)?["value"].as_object());
    value.map(|value| field(value, &["string_value", "int_value", "double_value", "float_value"])).unwrap_or_default()
}

/// Events that were sent together share a time, and these three fields give their order.
fn order_of(record: &Record) -> i64 {
    [("batch_page_id", 42), ("batch_ordering_id", 12), ("batch_event_index", 8)].into_iter().fold(
        0,
        |order, (key, bits)| {
            order << bits | field(record, &[key]).parse::<i64>().unwrap_or(0).clamp(0, (1 << bits) - 1)
        },
    )
}
