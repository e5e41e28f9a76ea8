//! The names of a model file's sections. docs/model-file.md says what is in each.

use session2vec_data::Kind;

/// The model's [`Info`](crate::Info).
pub const INFO: &str = "info";
/// The [requirements](crate::requirement) that a reader must know.
pub const REQUIRES: &str = "requires";
/// The model's [`Parameters`](crate::Parameters).
pub const PARAMETERS: &str = "parameters";
/// Each document's title.
pub const TITLES: &str = "doc.titles";
/// Each document's [`TitleSubject`](crate::TitleSubject).
pub const SUBJECTS: &str = "doc.subjects";
/// The documents' [`PartNumber`](crate::PartNumber)s, in order.
pub const PART_NUMBERS: &str = "doc.numbers";
/// For each query, the documents that were shown or clicked for it, if the log says what was shown.
pub const RATED: &str = "doc.rated";
/// Each document's [`FieldToken`](crate::FieldToken)s.
pub const FIELD_TOKENS: &str = "doc.field_tokens";
/// For each token, the documents that have it in their title or any field.
pub const FIELD_POSTINGS: &str = "doc.field_postings";
/// Each document's [`FieldLevels`](crate::FieldLevels).
pub const FIELD_LEVELS: &str = "doc.field_levels";
/// For each token, the documents that queries with it led to.
pub const EXPANSIONS: &str = "doc.expansions";
/// For each inner node of s2v's tree that leads to a document, and then for each document, the node above it.
pub const TREE_PARENTS: &str = "doc.tree.parents";
/// What lies under each codeword of those nodes.
pub const TREE_CHILDREN: &str = "doc.tree.children";
/// Each of those nodes' vectors.
pub const TREE_VECTORS: &str = "doc.tree.vectors";
/// The [`ProfileKey`](crate::ProfileKey).
pub const PROFILE_KEY: &str = "user.key";
/// The key of the model's history, if it was saved with one.
pub const HISTORY_KEY: &str = "history.key";
/// The classifier's [`Collections`](crate::Collections).
pub const COLLECTIONS: &str = "collections";
/// The classifier's weights.
pub const PLANES: &str = "collections.planes";
/// The ranking features' weights for each kind of result that training could fit them for.
pub const RANKERS: &str = "rankers";
/// Their weights before any fit.
pub const PRIOR_RANKER: &str = "rankers.prior";
/// The stemmed tokens, in order.
pub const TOKENS: &str = "token.keys";
/// Each token's vector.
pub const TOKEN_VECTORS: &str = "token.vectors";
/// Each token's inverse document frequency.
pub const TOKEN_IDFS: &str = "token.idfs";
/// Each token's n-grams.
pub const TOKEN_GRAMS: &str = "token.grams";
/// Each token's length and letters.
pub const SIGNATURES: &str = "token.signatures";
/// The character n-grams, in order.
pub const GRAMS: &str = "gram.keys";
/// Each n-gram's vector.
pub const GRAM_VECTORS: &str = "gram.vectors";
/// Each n-gram's inverse document frequency.
pub const GRAM_IDFS: &str = "gram.idfs";
/// The letters of each word as it is spelt, in order.
pub const WORDS: &str = "word.keys";
/// Each word as it is usually written.
pub const WORDS_SHOWN: &str = "word.shown";
/// Each word's length and letters.
pub const WORD_SIGNATURES: &str = "word.signatures";
/// Each word's [`SpeltWord`](crate::SpeltWord).
pub const WORD_COUNTS: &str = "word.counts";
/// The words that each misspelling stands for.
pub const WORDS_MEANT: &str = "word.meant";
/// Hashed counts of the words' runs of letters.
pub const WORD_TRIGRAMS: &str = "word.trigrams";
/// How many words and texts were counted.
pub const WORD_TOTALS: &str = "word.totals";
/// Other ways to key words in, in order.
pub const ALIASES: &str = "alias.keys";
/// The word of each alias.
pub const ALIASED_WORDS: &str = "alias.words";
/// The words' stems, in order.
pub const STEMS: &str = "stem.keys";
/// Each stem's [`StemCounts`](crate::StemCounts).
pub const STEM_COUNTS: &str = "stem.counts";
/// How often each stem was searched for. A model that was trained on no searches has none.
pub const STEM_SEARCHES: &str = "stem.searches";
/// The documents and queries that have each stem.
pub const STEM_TEXTS: &str = "stem.texts";
/// Each stem's [`Follower`](crate::Follower)s.
pub const STEM_FOLLOWERS: &str = "stem.followers";
/// The texts that are fit to offer as searches.
pub const PHRASES: &str = "phrase.texts";
/// Each one's [`Phrase`](crate::Phrase).
pub const PHRASE_ITEMS: &str = "phrase.items";
/// The phrase that stands for each query.
pub const PHRASE_OF_QUERY: &str = "query.phrases";
/// The letters that [`PhraseKey`](crate::PhraseKey)s are slices of.
pub const PHRASE_LETTERS: &str = "phrase.letters";
/// The keys of whole phrases, in order.
pub const PHRASE_STARTS: &str = "phrase.starts";
/// The keys that start at a later word, in order.
pub const PHRASE_LATER_WORDS: &str = "phrase.later";

/// The two vectors that an item may have.
#[derive(Clone, Copy, Debug, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Table {
    /// Its own: variant A.
    Own,
    /// The sum of its terms': variant C.
    Summed,
}

/// The items' texts or ids, in order.
pub fn keys(kind: Kind) -> String {
    format!("{kind}.keys")
}

/// How often each item occurred.
pub fn counts(kind: Kind) -> String {
    format!("{kind}.counts")
}

/// Each item's vector.
pub fn vectors(kind: Kind, table: Table) -> String {
    format!("{kind}.{table}")
}

/// Each item's tokens.
pub fn tokens(kind: Kind) -> String {
    format!("{kind}.tokens")
}

/// For each token, the items that have it.
pub fn postings(kind: Kind) -> String {
    format!("{kind}.postings")
}

/// For each query, the items that it led to.
pub fn links(kind: Kind) -> String {
    format!("{kind}.links")
}

/// For each item, the queries that led to it.
pub fn sources(kind: Kind) -> String {
    format!("{kind}.sources")
}

/// How often each item was chosen, relative to the average.
pub fn popularity(kind: Kind) -> String {
    format!("{kind}.popularity")
}

/// The heaviest weight in each block of a section of keys.
pub fn peaks(keys: &str) -> String {
    format!("{keys}.peaks")
}

/// Each document's values of the field with this number.
pub fn field_values(field: usize) -> String {
    format!("field.{field}.values")
}

/// That field's distinct values in order: normalised texts, or numbers if it is ordered.
pub fn field_keys(field: usize) -> String {
    format!("field.{field}.keys")
}

/// For each of those, the documents that have it.
pub fn field_docs(field: usize) -> String {
    format!("field.{field}.docs")
}

/// Each token's [`Necessity`](crate::Necessity), for results of this kind.
pub fn necessity(kind: Kind) -> String {
    format!("{kind}.necessity")
}

/// One part of the neighbour index of a kind.
pub fn index(kind: Kind, part: &str) -> String {
    format!("{kind}.index.{part}")
}
