//! Which products have all of a query's words, as an engine with a stemmer would match them.

use rayon::prelude::*;
use session2vec_corpus::Corpus;
use session2vec_data::{FieldType, Kind};
use session2vec_store::{Dictionary, Ragged};
use session2vec_text::{Analyser, is_function_word, is_paired, is_sentence_word, normalise};

/// The products whose texts are in memory at once.
const BATCH_PRODUCTS: usize = 4096;

pub(crate) struct Catalog {
    analyser: Analyser,
    stems: Dictionary,
    /// For each stem, the products that have it, in order.
    postings: Ragged<u32>,
    is_out_of_stock: Vec<bool>,
}

/// What the catalogue has for a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Offer {
    Nothing,
    OutOfStock,
    Available,
}

impl Catalog {
    /// `None` if the corpus has no catalogue.
    pub fn of(corpus: &Corpus) -> Option<Self> {
        let products: Vec<u32> = (0..corpus.catalog_docs).collect();
        let mut stems = Dictionary::default();
        let mut of_product = Ragged::default();
        for batch in products.chunks(BATCH_PRODUCTS) {
            for own in batch.par_iter().map(|&doc| stems_of_product(corpus, doc)).collect::<Vec<_>>() {
                own.iter().for_each(|stem| of_product.add(stems.intern(stem)));
                of_product.close();
            }
        }
        let entries = (0..).zip(of_product.iter()).flat_map(|(doc, own)| own.iter().map(move |&stem| (stem, doc)));
        let postings = Ragged::grouped(stems.len(), entries);
        let is_out_of_stock = products.iter().map(|&doc| is_out_of_stock(corpus, doc)).collect();
        (!products.is_empty()).then_some(Catalog { analyser: corpus.analyser, stems, postings, is_out_of_stock })
    }

    pub fn bytes(&self) -> usize {
        self.stems.bytes() + self.postings.bytes() + self.is_out_of_stock.len()
    }

    pub fn offer(&self, query: &str) -> Offer {
        let Some(mut lists) = self.lists(query) else { return Offer::Nothing };
        lists.sort_by_key(|list| list.len());
        let has_all = |doc: &&u32| lists.iter().all(|list| list.binary_search(doc).is_ok());
        let mut found = lists.first().into_iter().copied().flatten().filter(has_all).peekable();
        if found.peek().is_none() {
            Offer::Nothing
        } else if found.all(|&doc| self.is_out_of_stock[doc as usize]) {
            Offer::OutOfStock
        } else {
            Offer::Available
        }
    }

    /// Whether this product has all the words of `query`.
    pub fn matches(&self, doc: u32, query: &str) -> bool {
        self.lists(query).is_some_and(|lists| lists.iter().all(|list| list.binary_search(&doc).is_ok()))
    }

    /// The words of `query` that no product has.
    pub fn lacks<'q>(&self, query: &'q str) -> Vec<&'q str> {
        let mut words = self.analyser.words(query);
        words.retain(|word| !is_filler(word) && self.lists(word).is_none());
        words
    }

    /// The postings of each stem that a product needs, unless one has none.
    fn lists(&self, query: &str) -> Option<Vec<&[u32]>> {
        let mut needed = self.analyser.tokens(query);
        if !needed.iter().all(|token| is_filler(token)) {
            needed.retain(|token| !is_filler(token));
        }
        let stems = needed.iter().filter(|token| !is_bigram(token)).map(|token| self.analyser.stem(token));
        stems.map(|stem| Some(&self.postings[self.stems.find(&stem)?])).collect()
    }
}

/// Whether engines do without a word.
fn is_filler(word: &str) -> bool {
    is_function_word(word) || is_sentence_word(word)
}

fn is_bigram(token: &str) -> bool {
    is_paired(token) && token.chars().nth(1).is_some()
}

/// Of its id, title, brand and searched fields, each once. A product that the shop has taken down has none.
fn stems_of_product(corpus: &Corpus, doc: u32) -> Vec<String> {
    if !corpus.is_held(Kind::Doc, doc) {
        return Vec::new();
    }
    let searched = corpus.fields.columns.iter().filter(|column| column.field_type.is_searched());
    let fields = searched.flat_map(|column| corpus.row(doc).into_iter().flat_map(|row| column.values(row)));
    let title = corpus.doc_text(doc);
    let id = Some(&corpus.docs.keys[doc]).filter(|id| !id.contains('/'));
    let mut stems = Vec::new();
    for text in fields.chain([&*title]).chain(corpus.site_name(doc)).chain(id) {
        corpus.analyser.for_each_token(&normalise(text), |token| stems.push(corpus.analyser.stem(token).into_owned()));
    }
    stems.sort_unstable();
    stems.dedup();
    stems
}

fn is_out_of_stock(corpus: &Corpus, doc: u32) -> bool {
    let stocks = corpus.fields.columns.iter().filter(|column| column.field_type == FieldType::Stock);
    let values = stocks.flat_map(|column| corpus.row(doc).into_iter().flat_map(|row| column.values(row)));
    values.filter_map(|value| FieldType::Stock.number(value)).reduce(f64::max).is_some_and(|most| most <= 0.0)
}
