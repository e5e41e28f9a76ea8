//! Gives each product the one key that a model holds it under: as far as can be, the one that the log uses.
//!
//! A listed key is held whoever opened it, so it is made only of the catalogue's text and of text that is public.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use session2vec_data::KeyKind;
use session2vec_data::url::Url;
use session2vec_text::personal_data_in_id;

use super::matching::{Matcher, Way, last_segment};
use super::products::Column;
use crate::Docs;

/// The keys that are compared, on each side, to tell which column looks like a model's documents.
const SAMPLE: usize = 10_000;

/// The documents that are known beside the catalogue's.
#[derive(Clone, Copy)]
pub(super) struct Known<'a> {
    pub clicked: &'a Docs,
    /// Those of the model that is being updated.
    pub held: &'a [&'a str],
}

impl<'a> Known<'a> {
    /// Each with its clicks. One of the model counts as one click.
    pub fn weighted(self) -> impl Iterator<Item = (&'a str, u64)> {
        let docs = &self.clicked.docs;
        let clicked = docs.keys.ids().map(|doc| (&docs.keys[doc], docs.counts[doc as usize]));
        self.held.iter().map(|&doc| (doc, 1)).chain(clicked)
    }

    /// Each with whether a model may hold it.
    fn with_publicity(self) -> impl Iterator<Item = (&'a str, bool)> {
        let keys = &self.clicked.docs.keys;
        let clicked = keys.ids().map(move |doc| (&keys[doc], self.clicked.has_enough_openers(doc)));
        self.held.iter().map(|&doc| (doc, true)).chain(clicked)
    }
}

/// What stands before and after a product's key in the log's documents.
type Template<'a> = (&'a str, &'a str);

/// Every product, in the catalogue's order, with its key. `best` is how the known documents name products.
pub(super) fn names<'a>(matcher: &'a Matcher<'_>, best: Option<Way>, known: Known<'a>) -> Vec<(u32, Cow<'a, str>)> {
    let products = matcher.products;
    let mut names: Vec<Option<Cow<'a, str>>> = vec![None; products.rows()];
    for (doc, product) in known.held.iter().filter_map(|&doc| Some((doc, matcher.product(doc, best)?))) {
        names[product as usize].get_or_insert(doc.into());
    }
    if let Some(way) = best.or_else(|| likeliest_way(matcher, known.held)) {
        let template = template(way, known, |doc| match best {
            Some(_) => matcher.matches(doc).iter().find(|found| found.way == way).map(|found| found.part),
            None if matches!(way, Way::Address(_)) => Some(Url::parse(doc)?.path.trim_end_matches('/')),
            None => Some(last_segment(&Url::parse(doc)?)?.0),
        });
        let (column, (before, after)) = spelling(matcher, way, template);
        // The main row's key comes before its variants'.
        let mains = column.iter().filter(|&(_, row)| products.product(row) == row);
        for (key, row) in mains.chain(column.iter()) {
            let is_plain = before.is_empty() && after.is_empty();
            let name = || if is_plain { key.into() } else { [before, key, after].concat().into() };
            names[products.product(row) as usize].get_or_insert_with(name);
        }
    }
    let name_of =
        |product: u32| (product, names[product as usize].take().unwrap_or(products.first_key(product).into()));
    products.ids().map(name_of).collect()
}

/// The keys to name products by, and what to put around them.
fn spelling<'a>(matcher: &'a Matcher<'_>, way: Way, template: Option<Template<'a>>) -> (&'a Column, Template<'a>) {
    let column = match way {
        Way::Address(_) if template.is_some() && matcher.addresses().only_host.is_some() => &matcher.addresses().pages,
        Way::Address(kind) => return (matcher.products.column(kind), ("", "")),
        Way::Key(kind) | Way::Within(kind) => matcher.products.column(kind),
        Way::Slug if template.is_some() => matcher.slugs(),
        Way::Slug => matcher.products.column(KeyKind::Id),
    };
    (column, template.unwrap_or_default())
}

/// What the most documents have around the part that names their product, if it is public and no one product's own.
fn template<'a>(way: Way, known: Known<'a>, part_of: impl Fn(&'a str) -> Option<&'a str>) -> Option<Template<'a>> {
    if matches!(way, Way::Key(_)) {
        return None;
    }
    let mut seen = BTreeMap::<Template<'a>, (BTreeSet<&str>, bool)>::new();
    for (doc, is_public) in known.with_publicity() {
        let Some(part) = part_of(doc).filter(|part| !part.is_empty()) else { continue };
        let start = part.as_ptr().addr() - doc.as_ptr().addr();
        let after = doc[start + part.len()..].split(['?', '&']).next().unwrap_or_default();
        let (parts, has_public) = seen.entry((&doc[..start], after)).or_default();
        parts.insert(part);
        *has_public |= is_public;
    }
    let (template, (parts, is_public)) = seen.into_iter().max_by_key(|(it, (parts, _))| (parts.len(), Reverse(*it)))?;
    let is_public = is_public && personal_data_in_id(&[template.0, template.1].join(" ")).is_empty();
    (is_public && parts.len() > 1 || is_usual(template, known, is_public)).then_some(template)
}

/// Whether it is only a site that enough people visited, and a path that any shop has.
fn is_usual((before, after): Template<'_>, known: Known<'_>, is_public: bool) -> bool {
    let is_usual_start = |url: Url<'_>| {
        let is_site_public = is_public || url.authority.is_empty() || known.clicked.has_enough_visitors(url.host());
        let is_path_usual = ["", "/", "/p/", "/product/", "/products/"].contains(&url.path);
        is_site_public && is_path_usual && url.params.is_empty() && url.fragment.is_empty()
    };
    ["", "/", ".html"].contains(&after) && (before.is_empty() || Url::parse(before).is_some_and(is_usual_start))
}

/// For a catalogue of new products alone: the way in which they would look like the model's documents.
fn likeliest_way(matcher: &Matcher<'_>, held: &[&str]) -> Option<Way> {
    let products = matcher.products;
    let sample = || held.iter().step_by(held.len() / SAMPLE + 1);
    if sample().filter(|doc| Url::parse(doc).is_some()).count() * 2 > sample().count() {
        let addresses = matcher.addresses();
        let has_handles = !products.column(KeyKind::Handle).is_empty();
        let has_slugs =
            || sample().filter_map(|doc| last_segment(&Url::parse(doc)?)).any(|(last, _)| last.contains('-'));
        return match addresses.kind {
            _ if addresses.pages.is_empty() && has_handles => Some(Way::Within(KeyKind::Handle)),
            _ if addresses.pages.is_empty() && has_slugs() => Some(Way::Slug),
            _ if addresses.pages.is_empty() => None,
            KeyKind::Url if sample().all(|doc| doc.starts_with('/')) => Some(Way::Address(KeyKind::Url)),
            kind => Some(Way::Key(kind)),
        };
    }
    let shapes: BTreeSet<String> = sample().map(|doc| shape(doc)).collect();
    let likeness = |kind| {
        let keys = products.column(kind).iter().take(SAMPLE);
        let alike = keys.filter(|(key, _)| shapes.contains(&shape(key))).map(|(_, row)| products.product(row));
        alike.collect::<BTreeSet<_>>().len()
    };
    let (alike, Reverse(kind)) = KeyKind::ALL.into_iter().map(|kind| (likeness(kind), Reverse(kind))).max()?;
    (alike > 0).then_some(Way::Key(kind))
}

/// `TS12-M` is `A0-A`.
fn shape(key: &str) -> String {
    let class = |c: char| match c {
        '0'..='9' => '0',
        _ if c.is_uppercase() => 'A',
        _ if c.is_alphabetic() => 'a',
        _ => c,
    };
    let mut classes: Vec<char> = key.chars().map(class).collect();
    classes.dedup();
    classes.into_iter().collect()
}
