//! What a search can find.

/// A document and its fields, as a catalogue lists it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Document<'a> {
    /// Its URL or id, [cleaned](crate::clean_doc) as in logs.
    pub id: &'a str,
    /// Its title, as written.
    pub title: Option<&'a str>,
    /// The site column, else the URL's host.
    pub site: Option<&'a str>,
    /// Its vertical or category.
    pub collection: Option<&'a str>,
}
