//! The Google Analytics 4 export to BigQuery.

use std::borrow::Cow;

use serde_json::Value;

use super::shop::{Context, Item, Step};
use crate::auditor::Auditor;
use crate::error::Result;
use crate::events::{Event, Intake, Link};
use crate::reason::Reason;
use crate::table::names;
use crate::table::records::{Record, field, member};
use crate::values::number;

const LIST_KEYS: [&str; 2] = ["item_list_name", "item_list_id"];

pub(super) fn recognises(record: &Record) -> bool {
    record.contains_key("event_name") && record.get("event_params").is_some_and(Value::is_array)
}

pub(super) fn take(intake: &mut Intake<'_>, auditor: &mut Auditor, line: u64, record: &Record) -> Result<()> {
    let name = field(record, &["event_name"]);
    let [user, client] = ["user_id", "user_pseudo_id"].map(|key| field(record, &[key]));
    // A session id is only its start time, so it tells nobody apart without a user.
    let session = if user.is_empty() && client.is_empty() { "".into() } else { param(record, "ga_session_id") };
    let context = Context {
        event: Event { user: &user, client: &client, session: &session, order: order_of(record), ..Event::default() },
        line,
        name: &name,
        time: &field(record, &["event_timestamp"]),
        page: &param(record, "page_location"),
        referrer: &param(record, "page_referrer"),
        unplaced: Link::Next,
    };
    let step = match &*name {
        "view_search_results" | "search" => {
            return context.take_search(intake, auditor, &param(record, "search_term"), results_of(record));
        }
        "page_view" => return context.take_page(intake, auditor, &param(record, "page_title")),
        "view_item_list" => Step::List,
        "select_item" => Step::Select,
        "view_item" => Step::View,
        "add_to_cart" => Step::Cart,
        "purchase" => Step::Purchase,
        _ => return context.skip(auditor, Reason::OtherEvent),
    };
    let Some(items) = record.get("items").and_then(Value::as_array).filter(|items| !items.is_empty()) else {
        return context.skip(auditor, Reason::OtherEvent);
    };
    let lists = LIST_KEYS.map(|key| param(record, key));
    items.iter().try_for_each(|item| {
        let [id, title, brand, category, position] =
            ["item_id", "item_name", "item_brand", "item_category", "item_list_index"].map(|key| member(item, &[key]));
        let lists = [LIST_KEYS.map(|key| member(item, &[key])), lists.clone()];
        let item = Item { id, title, brand, category, position, url: "".into(), lists: lists.as_flattened() };
        context.take_item(intake, auditor, step, &item)
    })
}

/// A parameter's value. One made of digits alone is stored as a number.
fn param<'r>(record: &'r Record, key: &str) -> Cow<'r, str> {
    let params = record.get("event_params").and_then(Value::as_array);
    let value = params.and_then(|params| params.iter().find(|param| param["key"] == key)?["value"].as_object());
    value.map(|value| field(value, &["string_value", "int_value", "double_value", "float_value"])).unwrap_or_default()
}

/// GA4 has no parameter of its own for the count of results, so sites name one.
fn results_of(record: &Record) -> Option<u32> {
    let keys = record.get("event_params")?.as_array()?.iter().filter_map(|param| param["key"].as_str());
    keys.filter(|key| names::is_of_results(key)).find_map(|key| number::whole(&param(record, key)))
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
