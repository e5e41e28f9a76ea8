//! What an event's name says was done.

use session2vec_data::Action;

use super::is_one_of;

pub(crate) const UNKNOWN_EVENTS: &str = "Events with a document and an unknown name were dropped. Say what they mean, as in --events click=NAME,ignore=NAME";

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Kind {
    Search,
    /// A result was shown.
    Impression,
    /// A page was seen, perhaps with no search before it.
    View,
    Chose(Action),
    /// Something that is neither a search nor a choice, such as a hover.
    Other,
    Unknown,
}

impl Kind {
    pub fn of(name: &str) -> Kind {
        match name {
            "" | "search" => Kind::Search,
            "click" => Kind::Chose(Action::Click),
            _ if name.is_ascii() => Kind::by_words(name),
            _ => Kind::by_words(&session2vec_text::normalise(name)),
        }
    }

    fn by_words(name: &str) -> Kind {
        let words = words(name);
        let has = |wanted: &[&str]| words.iter().any(|word| is_one_of(word, wanted));
        let is_undone = has(&["remove", "removed", "refund", "refunded"])
            || has(&["order"]) && has(&["cancelled", "canceled", "updated"]);
        let is_of_other_thing = has(&["wishlist", "promotion", "coupon", "shared", "reviewed"]);
        if is_undone
            || is_of_other_thing
            || has(&["ignore", "hover", "scroll", "filter", "facet", "sort", "begin", "started"])
        {
            Kind::Other
        } else if has(&["purchase", "purchased", "buy", "bought", "order", "ordered", "conversion", "transaction"]) {
            Kind::Chose(Action::Purchase)
        } else if has(&["cart", "basket", "bag", "addtocart", "atc"]) || has(&["product"]) && has(&["added"]) {
            if has(&["view", "viewed"]) { Kind::Other } else { Kind::Chose(Action::Cart) }
        } else if has(&["click", "clicked", "clicks", "clickthrough", "select", "selected", "tap", "open", "download"])
        {
            Kind::Chose(Action::Click)
        } else if has(&["impression", "impressions", "shown", "list"]) || has(&["viewed"]) && has(&["category"]) {
            Kind::Impression
        } else if has(&["search", "searched", "searches", "query", "sitesearch"]) {
            Kind::Search
        } else if has(&["view", "viewed", "pageview", "watch", "play", "visit"]) {
            Kind::View
        } else {
            Kind::Unknown
        }
    }
}

/// The words of `add_to_cart`, `Add to cart` or `addToCart`.
fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in name.split(|c: char| !c.is_ascii_alphabetic()) {
        let bytes = part.as_bytes();
        let mut start = 0;
        for at in (1..bytes.len()).filter(|&at| bytes[at].is_ascii_uppercase() && bytes[at - 1].is_ascii_lowercase()) {
            words.push(&part[start..at]);
            start = at;
        }
        words.push(&part[start..]);
    }
    words
}
