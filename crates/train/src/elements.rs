//! One numbering for queries, documents and sites: the session2vec paper's elements.

use session2vec_corpus::Corpus;
use session2vec_data::Kind;

/// Queries come first, then documents, then sites.
#[derive(Clone, Copy, Debug)]
pub struct Elements {
    first_doc: u32,
    first_site: u32,
}

impl Elements {
    /// The numbering of this corpus's elements.
    pub fn of(corpus: &Corpus) -> Self {
        Elements {
            first_doc: corpus.queries.len() as u32,
            first_site: (corpus.queries.len() + corpus.docs.len()) as u32,
        }
    }

    /// The number of a query, document or site.
    #[inline]
    pub fn number(self, kind: Kind, id: u32) -> u32 {
        match kind {
            Kind::Doc => self.first_doc + id,
            Kind::Site => self.first_site + id,
            _ => id,
        }
    }

    /// The kind and the id of an element.
    #[inline]
    pub fn item(self, element: u32) -> (Kind, u32) {
        if element < self.first_doc {
            (Kind::Query, element)
        } else if element < self.first_site {
            (Kind::Doc, element - self.first_doc)
        } else {
            (Kind::Site, element - self.first_site)
        }
    }
}
