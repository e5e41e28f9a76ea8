//! The papers' models at question time: an item's own vector, or the sum of its terms' (session2vec, section 7.1).

use session2vec_data::{Kind, Result, Variant};
use session2vec_format::Table;
use session2vec_kernels::add_scaled;
use session2vec_text::{for_each_phrase, normalise};

use crate::Space;
use crate::model::{Model, Ranker};

/// s2v, s2v+, Query2Vec, CBOW and PLSA.
pub(crate) struct TermSums {
    pub predicts_docs: bool,
}

impl Model for TermSums {
    /// The paper's choice: sums of terms, except between sites. Own vectors serve where there are no sums.
    fn default_variant(&self, space: &Space, from: Kind, to: Kind) -> Variant {
        let is_own_only =
            |kind| kind != Kind::Term && space.has_table(kind, Table::Own) && !space.has_table(kind, Table::Summed);
        let are_learnt_sites = (from, to) == (Kind::Site, Kind::Site) && space.has_table(Kind::Site, Table::Own);
        // Where documents have no words, clicks taught the terms nothing, so a query's own vector is better too.
        let needs_own = [from, to, Kind::Doc].into_iter().any(is_own_only);
        if needs_own || are_learnt_sites { Variant::A } else { Variant::C }
    }

    fn composes(&self, variant: Variant) -> bool {
        variant != Variant::A
    }

    fn compose(&self, space: &Space, text: &str) -> Result<Option<Vec<f32>>> {
        let keys = space.items(Kind::Term)?.keys;
        let vectors = space.vectors(Kind::Term, Variant::A)?;
        let text = normalise(text);
        let words = space.info().analyser.words(&text);
        let mut sum = vec![0.0; vectors.dim];
        let mut add = |term| add_scaled(&mut sum, &vectors.get(term), 1.0);
        words.iter().filter_map(|word| keys.find(word)).for_each(&mut add);
        for_each_phrase(&words, |run| keys.find(&run.join(" ")), |phrase, _| add(phrase));
        Ok(Some(sum))
    }

    fn has_unit_vectors(&self) -> bool {
        false
    }

    fn ranker(&self) -> Option<&dyn Ranker> {
        None
    }

    fn predicts_docs(&self) -> bool {
        self.predicts_docs
    }
}
