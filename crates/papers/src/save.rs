//! Saves one of the papers' models: each item's own vector, and the sum of its terms'.

use session2vec_corpus::{Corpus, Job, Terms};
use session2vec_data::{Error, Kind, Result};
use session2vec_format::{FileWriter, Info, Table};
use session2vec_store::Ragged;
use session2vec_train::{Elements, ModelWriter};

use crate::s2v::doc_tree;
use crate::word2vec::embedding::{Embedding, Tree};

/// Which items can have vectors of their own.
pub(crate) enum OwnVectors {
    /// With the tree that predicts them.
    AllElements(Tree),
    FrequentQueries,
}

/// What one of the papers' models learnt.
pub(crate) struct TrainedVectors<'a> {
    pub info: Info,
    /// By the numbers of [`Elements`].
    pub elements: Option<(Embedding, OwnVectors)>,
    pub terms: Option<(&'a Terms, Embedding)>,
}

impl TrainedVectors<'_> {
    pub fn save(self, file: FileWriter<'_>, corpus: &Corpus, job: Job<'_>) -> Result<()> {
        job.stage("Saving")?;
        let mut model = ModelWriter::new(file, corpus, job.settings, self.info);
        let written = model.elements()?;
        if let Some((own, kinds)) = &self.elements {
            let elements = Elements::of(corpus);
            let has_all_kinds = matches!(kinds, OwnVectors::AllElements(_));
            for (kind, items) in corpus.elements().into_iter().filter(|_| has_all_kinds) {
                let is_rare = |&&count: &&u64| (1..model.info.min_count.into()).contains(&count);
                model.info.too_rare.insert(kind, items.counts.iter().filter(is_rare).count());
            }
            for (&kind, ids) in written.iter().filter(|&(&kind, _)| has_all_kinds || kind == Kind::Query) {
                model.vectors(kind, Table::Own, ids, |id, out| {
                    let row = own.vocabulary.own_row(elements.number(kind, id));
                    row.inspect(|&row| out.copy_from_slice(own.table.row(row as usize)));
                })?;
            }
            if let (OwnVectors::AllElements(tree), Some(docs)) = (kinds, written.get(&Kind::Doc)) {
                let leaves = docs.iter().map(|&doc| own.vocabulary.own_row(elements.number(Kind::Doc, doc)));
                doc_tree::write(&mut model.file, tree, &Vec::from_iter(leaves))?;
            }
        }
        if let Some((terms, vectors)) = &self.terms {
            if vectors.vocabulary.len() == 0 && self.elements.is_none() {
                let min_count = model.info.min_count;
                return Err(Error::Insufficient(format!("the input has no word that reaches --min-count {min_count}")));
            }
            model.info.too_rare.insert(Kind::Term, vectors.vocabulary.too_rare);
            let ids = model.terms(terms, |term| vectors.vocabulary.row(term).is_some())?;
            model.vectors(Kind::Term, Table::Own, &ids, |term, out| vectors.add_to(out, &[term]))?;
            let site_pages = site_pages(corpus);
            let docs_have_text = terms.of_doc.iter().any(|terms| !terms.is_empty());
            // Sums of no terms would only hide the documents' own vectors.
            for (&kind, ids) in written.iter().filter(|&(&kind, _)| kind == Kind::Query || docs_have_text) {
                model.vectors(kind, Table::Summed, ids, |id, out| match kind {
                    Kind::Query => vectors.add_to(out, &terms.of_query[id]),
                    Kind::Doc => vectors.add_to(out, &terms.of_doc[id]),
                    _ => {
                        site_pages[id].iter().for_each(|&doc| vectors.add_to(out, &terms.of_doc[doc]));
                        // A mean, since a large site's sum would not fit half precision.
                        session2vec_kernels::scale(out, 1.0 / site_pages[id].len().max(1) as f32);
                    }
                })?;
            }
        }
        model.finish()
    }
}

/// For each site, the pages whose titles describe it: its home page, or all of them where that is unknown.
fn site_pages(corpus: &Corpus) -> Ragged<u32> {
    let is_home = |doc: u32, site: u32| {
        let url = &corpus.docs.keys[doc];
        let address = url.split_once("://").map_or(url, |(_, address)| address);
        corpus.title(doc).is_some() && address.trim_end_matches('/') == &corpus.sites.keys[site]
    };
    let pages = corpus.docs.keys.ids().filter_map(|doc| Some((corpus.site(doc)?, doc)));
    let mut has_home = vec![false; corpus.sites.len()];
    pages.clone().for_each(|(site, doc)| has_home[site as usize] |= is_home(doc, site));
    Ragged::grouped(corpus.sites.len(), pages.filter(|&(site, doc)| !has_home[site as usize] || is_home(doc, site)))
}
