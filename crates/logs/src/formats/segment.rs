//! Segment's events, and RudderStack's, which are the same: pages, and the tracks of the e-commerce specification.

use std::borrow::Cow;

use serde_json::Value;
use session2vec_data::Action;

use super::shop::{Context, Item, Step};
use crate::auditor::Auditor;
use crate::error::Result;
use crate::events::{Event, Intake, Link};
use crate::reason::Reason;
use crate::table::records::{Record, field, member, results_in};
use crate::values::agent::is_robot;
use crate::values::kind::{Kind, UNKNOWN_EVENTS};

pub(super) fn recognises(record: &Record) -> bool {
    let has_any = |keys: &[&str]| keys.iter().any(|key| record.contains_key(*key));
    match record.get("type").and_then(Value::as_str) {
        Some("identify" | "alias") => has_any(&["userId"]),
        Some("track" | "page" | "screen" | "group") => {
            has_any(&["anonymousId", "messageId", "userId", "anonymous_id"])
                && has_any(&["properties", "context", "messageId"])
        }
        Some(_) => false,
        None => has_any(&["anonymousId", "messageId"]) && has_any(&["event"]) && has_any(&["properties"]),
    }
}

pub(super) fn take(intake: &mut Intake<'_>, auditor: &mut Auditor, line: u64, record: &Record) -> Result<()> {
    let [properties, about] = ["properties", "context"].map(|key| record.get(key).unwrap_or(&Value::Null));
    let call = field(record, &["type"]);
    let name = field(record, &["event", "type"]);
    let user = field(record, &["userId", "user_id"]);
    let client =
        or_else(field(record, &["previousId", "anonymousId", "anonymous_id"]), || member(&about["device"], &["id"]));
    let session = or_else(member(about, &["sessionId"]), || member(properties, &["session_id", "sessionId"]));
    // The properties of a page call are the page's, and those of a track its product's.
    let of_page = |key| match &*call {
        "page" => or_else(member(properties, &[key]), || member(&about["page"], &[key])),
        _ => member(&about["page"], &[key]),
    };
    let page = or_else(of_page("url"), || [of_page("path"), of_page("search")].concat().into());
    let context = Context {
        event: Event { user: &user, client: &client, session: &session, ..Event::default() },
        line,
        name: &name,
        time: &field(record, &["timestamp", "originalTimestamp", "receivedAt", "sentAt"]),
        page: &page,
        referrer: &of_page("referrer"),
        unplaced: Link::Follows,
    };
    if is_robot(&member(about, &["userAgent"])) {
        return context.skip(auditor, Reason::Robot);
    }
    match &*call {
        "track" | "" => take_track(intake, auditor, &context, properties),
        "page" => context.take_page(intake, auditor, &of_page("title")),
        _ => {
            intake.note_ids(&context.event)?;
            context.skip(auditor, Reason::OtherEvent)
        }
    }
}

fn take_track(intake: &mut Intake<'_>, auditor: &mut Auditor, context: &Context<'_>, properties: &Value) -> Result<()> {
    let term = member(properties, &["query", "search_term", "searchTerm", "search_query", "term", "keyword"]);
    let products = properties["products"].as_array().map_or(std::slice::from_ref(properties), Vec::as_slice);
    let id_of = |product| member(product, &["product_id", "productId", "id", "sku"]);
    let step = match intake.options.events.kind_of(context.name) {
        Kind::Search => return context.take_search(intake, auditor, &term, results_in(properties)),
        _ if products.is_empty() => return context.skip(auditor, Reason::OtherEvent),
        Kind::Impression => Step::List,
        Kind::Chose(Action::Click) => Step::Select,
        Kind::Chose(Action::Cart) => Step::Cart,
        Kind::Chose(Action::Purchase) => Step::Purchase,
        Kind::View => Step::View,
        kind => {
            if kind == Kind::Unknown && !id_of(properties).is_empty() {
                auditor.warn(UNKNOWN_EVENTS);
            }
            return context.skip(auditor, Reason::OtherEvent);
        }
    };
    let lists = ["list_id", "list", "list_name"].map(|key| member(properties, &[key]));
    products.iter().try_for_each(|product| {
        let [title, brand, category, position, url] =
            ["name", "brand", "category", "position", "url"].map(|key| member(product, &[key]));
        // Buttons and banners are clicked too, and have only a name.
        if id_of(product).is_empty() && !context.name.to_lowercase().contains("product") {
            return context.skip(auditor, Reason::OtherEvent);
        }
        let item = Item { id: id_of(product), title, brand, category, position, url, lists: &lists };
        context.take_item(intake, auditor, step, &item)
    })
}

fn or_else<'a>(text: Cow<'a, str>, other: impl FnOnce() -> Cow<'a, str>) -> Cow<'a, str> {
    if text.is_empty() { other() } else { text }
}
