//! Finds the code of a space's model.

use session2vec_data::{Kind, ModelKind, Variant};

use crate::Space;
use crate::joint::Joint;
use crate::model::Model;
use crate::term_sums::TermSums;

impl Space {
    pub(crate) fn model(&self) -> &'static dyn Model {
        match self.info().model {
            ModelKind::Joint => &Joint,
            ModelKind::S2v | ModelKind::S2vPlus => &TermSums { predicts_docs: true },
            ModelKind::Query2Vec | ModelKind::Cbow | ModelKind::Plsa => &TermSums { predicts_docs: false },
        }
    }

    /// The vectors by which an item of the kind `from` is compared with those of the kind `to`, unless a caller says.
    pub fn default_variant(&self, from: Kind, to: Kind) -> Variant {
        self.model().default_variant(self, from, to)
    }

    /// Whether its vectors have unit length.
    pub fn has_unit_vectors(&self) -> bool {
        self.model().has_unit_vectors()
    }

    /// Whether its ranker orders the items of `kind` for a query.
    pub fn is_ranked(&self, kind: Kind) -> bool {
        self.has_ranker() && matches!(kind, Kind::Doc | Kind::Query)
    }

    /// Whether it ranks by words and clicks as well as by the cosine.
    pub fn has_ranker(&self) -> bool {
        self.model().ranker().is_some()
    }
}
