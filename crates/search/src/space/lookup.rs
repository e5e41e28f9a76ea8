//! From a text to the item that it names.

use session2vec_data::{Kind, Result, clean_doc, site_of};
use session2vec_format::plain_hash;
use session2vec_text::normalise;

use super::cache::NameLookup;
use crate::{Hit, Space};

impl Space {
    /// The number of the item that `text` names.
    pub fn find(&self, text: &str, kind: Kind) -> Result<Option<u32>> {
        let keys = self.items(kind)?.keys;
        Ok(match kind {
            Kind::Query => keys.find(&normalise(text)),
            Kind::Term => keys.find(&self.info().analyser.words(&normalise(text)).join(" ")),
            Kind::Doc => keys.find(text).or_else(|| keys.find(&clean_doc(text.trim()))),
            Kind::Site => match keys.find(text).or_else(|| keys.find(site_of(&clean_doc(text.trim()))?)) {
                None => self.called(text, kind)?.next(),
                found => found,
            },
            Kind::User => {
                let plain = plain_hash(text.trim());
                let stored = self.profile_key()?.map(|key| key.hash(&plain)).unwrap_or(plain);
                keys.find(&stored).or_else(|| keys.find(text))
            }
        })
    }

    /// The documents with this title, or the sites with this name, whatever its case.
    pub(crate) fn called(&self, name: &str, kind: Kind) -> Result<impl Iterator<Item = u32> + use<'_>> {
        let names = if kind == Kind::Doc { self.titles()? } else { self.items(kind)?.keys };
        Ok(self.cache.names[kind].get_or_init(|| NameLookup::new(names)).find(names, name))
    }

    /// What makes a result of a score and an item's number.
    pub(crate) fn hits(&self, kind: Kind) -> Result<impl Fn((f32, u32)) -> Hit> {
        let keys = self.items(kind)?.keys;
        let titles = (kind == Kind::Doc).then(|| self.titles()).transpose()?;
        Ok(move |(score, id): (f32, u32)| {
            let title = titles.map(|titles| titles.get(id)).filter(|title| !title.is_empty()).map(String::from);
            Hit { key: keys.get(id).into(), kind, score, title, parts: None, confidence: None, fields: None }
        })
    }
}
