//! From a text to its item and its vector.

use session2vec_kernels::add_scaled;
use session2vec_logs::{clean_doc, site_of};
use session2vec_text::{for_each_phrase, normalise, url_words};

use crate::profile_key::plain_hash;
use crate::rank::Reader;
use crate::space::{NameLookup, Table};
use crate::{Kind, Model, Result, Space, Variant};

impl Space {
    /// The vector of `text` as an item of `kind`, or `None` if the model knows nothing about it.
    ///
    /// A document that is not in the model is taken to be a title, or a URL with words in it.
    pub fn embed(&self, text: &str, kind: Kind, variant: Option<Variant>) -> Result<Option<Vec<f32>>> {
        let variant = variant.unwrap_or_else(|| self.usual_variant(kind, kind));
        let is_joint = self.info().model == Model::Joint;
        let can_compose = match kind {
            Kind::Term => true,
            Kind::Query | Kind::Doc => is_joint || variant != Variant::A,
            Kind::Site | Kind::User => false,
        };
        // A model of `--text` alone holds no queries, and still gives them vectors.
        let mut vector = None;
        if self.holds(kind) || !can_compose {
            let vectors = self.vectors(kind, variant)?;
            vector = self.find(text, kind)?.map(|id| vectors.get(id));
        }
        if vector.is_none() && can_compose {
            let is_id_or_url = !text.contains(' ') && text.contains(|c: char| c.is_ascii_digit() || c == '/');
            let text = if kind == Kind::Doc && is_id_or_url { url_words(text) } else { text.into() };
            vector = if is_joint { Reader::open(self)?.embed(&text) } else { Some(self.sum_of_terms(&text)?) };
        }
        Ok(vector.filter(|vector| vector.iter().any(|&value| value != 0.0)))
    }

    /// The number of the item that `text` names.
    pub(crate) fn find(&self, text: &str, kind: Kind) -> Result<Option<u32>> {
        let keys = self.items(kind)?.keys;
        Ok(match kind {
            Kind::Query => keys.find(&normalise(text)),
            Kind::Term => keys.find(&self.info().word_breaks.words(&normalise(text)).join(" ")),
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
        Ok(self.memo.names[kind].get_or_init(|| NameLookup::new(names)).find(names, name))
    }

    /// The paper's choice: sums of terms, except between sites. Own vectors serve where there are no sums.
    pub fn usual_variant(&self, from: Kind, to: Kind) -> Variant {
        let is_own_only =
            |kind| kind != Kind::Term && self.has_table(kind, Table::Own) && !self.has_table(kind, Table::Summed);
        let are_learnt_sites = (from, to) == (Kind::Site, Kind::Site) && self.has_table(Kind::Site, Table::Own);
        // Where documents have no words, clicks taught the terms nothing, so a query's own vector is better too.
        let needs_own = self.info().model == Model::Joint || [from, to, Kind::Doc].into_iter().any(is_own_only);
        if needs_own || are_learnt_sites { Variant::A } else { Variant::C }
    }

    fn sum_of_terms(&self, text: &str) -> Result<Vec<f32>> {
        let (keys, vectors) = (self.items(Kind::Term)?.keys, self.vectors(Kind::Term, Variant::A)?);
        let text = normalise(text);
        let words = self.info().word_breaks.words(&text);
        let mut sum = vec![0.0; vectors.dim];
        let mut add = |term| add_scaled(&mut sum, &vectors.get(term), 1.0);
        words.iter().filter_map(|word| keys.find(word)).for_each(&mut add);
        for_each_phrase(&words, |run| keys.find(&run.join(" ")), |phrase, _| add(phrase));
        Ok(sum)
    }
}
