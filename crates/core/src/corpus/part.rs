//! A part of a corpus, as a corpus of its own.

use super::builder::Builder;
use super::{Corpus, Session, Sessions};
use crate::{Result, Settings};

/// Adds a session to the part.
type Keep<'a> = &'a mut dyn FnMut(Session<'_>) -> Result<()>;

impl Corpus {
    /// The corpus that a log of only some sessions would have given. `choose` sees every session and passes on what
    /// is to stay of it, and `is_listed` picks the documents that stay in the catalogue.
    pub fn part(
        &self,
        settings: &Settings,
        is_listed: impl Fn(u32) -> bool,
        mut choose: impl FnMut(Session<'_>, Keep<'_>) -> Result<()>,
    ) -> Result<Corpus> {
        let mut builder = Builder::default();
        for doc in (0..self.catalog_docs).filter(|&doc| is_listed(doc)) {
            builder.list(&self.docs.keys[doc], self.title(doc), self.site(doc).map(|site| &self.sites.keys[site]));
        }
        let sessions = Sessions::collect(|keep| {
            let mut copy = |kept: Session<'_>| self.as_text(kept, |text| keep(builder.encode(text, text.user)));
            self.sessions.try_for_each(|session| choose(session, &mut copy))
        })?;
        builder.finish(sessions, self.prose.clone(), self.phrases.clone(), settings)
    }
}
