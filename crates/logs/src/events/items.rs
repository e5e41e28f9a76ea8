//! Which product each page shows, so that a product is one document whether it came as a page or as an item.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use session2vec_data::url::Url;
use session2vec_data::{clean_doc, clean_id};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Event, Link};
use crate::auditor::Auditor;
use crate::limits::FIELD_BYTES;

/// What an entry takes beside its id, in a table that has just grown.
const ENTRY_BYTES: usize = 128;
/// What stands between a product's name and the shop's in the title of a page.
const TITLE_SEPARATORS: [&str; 4] = [" | ", " – ", " — ", " - "];

/// Why a page is taken to be an item's, from the weaker to the stronger.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Evidence {
    /// The item was put in the cart there, as its accessories may be too.
    Added,
    /// The item's details were shown there.
    Shown,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Item {
    evidence: Evidence,
    /// The least of its variants' ids.
    pub id: Box<str>,
    /// What its variants share: the hash of their name.
    product: u64,
    /// Whether other products are there too, as on a category's page.
    has_rivals: bool,
}

/// Items by the hash of their page, and by that of their name. The order of the rows does not matter.
#[derive(Default)]
pub(crate) struct Items {
    by_key: HashMap<u64, Item>,
    bytes_left: usize,
}

impl Items {
    pub fn new(memory: usize) -> Self {
        Items { by_key: HashMap::default(), bytes_left: memory }
    }

    /// Notes an item, and the `page` that it was on unless that is empty.
    pub fn note(&mut self, auditor: &mut Auditor, id: &str, name: &str, page: &str, evidence: Evidence) {
        if id.is_empty() || id.len() > FIELD_BYTES || Url::parse(id).is_some() {
            return;
        }
        let id = clean_id(id);
        let by_page = page_key(&clean_doc(page)).map(|key| (key, evidence, if name.is_empty() { id } else { name }));
        // Two products may have one name, so by name only the id shows two items to be the same.
        let by_name = (!name.is_empty()).then(|| (name_key(name), Evidence::Shown, id));
        for (key, evidence, product) in by_page.into_iter().chain(by_name) {
            let product = xxh3_64(product.as_bytes());
            self.add(auditor, key, Item { evidence, id: id.into(), product, has_rivals: false });
        }
    }

    /// What has been noted, by key.
    pub fn iter(&self) -> impl Iterator<Item = (&u64, &Item)> {
        self.by_key.iter()
    }

    pub fn add(&mut self, auditor: &mut Auditor, key: u64, item: Item) {
        match self.by_key.entry(key) {
            Entry::Vacant(_) if self.bytes_left < ENTRY_BYTES + item.id.len() => auditor.warn(
                "The log has more products than memory to match their pages in, so some count twice. Raise --memory",
            ),
            Entry::Vacant(entry) => {
                self.bytes_left -= ENTRY_BYTES + item.id.len();
                entry.insert(item);
            }
            Entry::Occupied(entry) => match entry.into_mut() {
                known if item.evidence > known.evidence => *known = item,
                known if item.evidence == known.evidence => {
                    known.has_rivals |= item.has_rivals || known.product != item.product;
                    if item.id < known.id {
                        known.id = item.id;
                    }
                }
                _ => {}
            },
        }
    }

    /// `event`, with the item in place of its page if it is the view of one.
    pub fn resolve<'a>(&'a self, event: Event<'a>) -> Event<'a> {
        if event.link != Link::Inferred || self.by_key.is_empty() {
            return event;
        }
        let ends = TITLE_SEPARATORS.iter().filter_map(|separator| event.title.rfind(separator));
        let names = [event.title.len()].into_iter().chain(ends).map(|end| name_key(&event.title[..end]));
        let mut items = page_key(event.doc).into_iter().chain(names).filter_map(|key| self.by_key.get(&key));
        match items.find(|item| !item.has_rivals) {
            // The item's own events give its name and brand, to the people who saw them.
            Some(item) => Event { doc: &item.id, title: "", ..event },
            None => event,
        }
    }
}

/// Its host aside, which a log may leave out.
fn page_key(page: &str) -> Option<u64> {
    let url = Url::parse(page)?;
    let path = url.path.trim_end_matches('/');
    let pairs = url.pairs().filter(|(name, _)| *name != "variant");
    let parts = pairs.flat_map(|(name, value)| [name, value]).chain([url.fragment]);
    Some(parts.fold(xxh3_64(path.as_bytes()), |key, part| xxh3_64_with_seed(part.as_bytes(), key)))
}

fn name_key(name: &str) -> u64 {
    xxh3_64_with_seed(name.as_bytes(), 1)
}
