//! A part of a corpus, as a corpus of its own.

use super::{Builder, Corpus, Session, Sessions};
use crate::{Result, Settings};

/// Adds a session to the part.
type Keep<'a> = &'a mut dyn FnMut(Session<'_>) -> Result<()>;

impl Corpus {
    /// The start of a corpus that has those documents of the catalogue that `is_listed` picks.
    pub fn catalog(&self, is_listed: impl Fn(u32) -> bool) -> Builder {
        let mut builder = Builder::default();
        for doc in (0..self.catalog_docs).filter(|&doc| is_listed(doc)) {
            builder.docs.list(&self.docs.keys[doc], self.title(doc), self.site_name(doc), 0);
        }
        builder
    }

    /// The corpus of what `builder` has and some of these sessions. `choose` sees every session and passes on what is
    /// to stay of it.
    pub fn part(
        &self,
        mut builder: Builder,
        settings: &Settings,
        mut choose: impl FnMut(Session<'_>, Keep<'_>) -> Result<()>,
    ) -> Result<Corpus> {
        let sessions = Sessions::collect(|keep| {
            let mut copy = |kept: Session<'_>| self.as_text(kept, |text| keep(builder.encode(text)));
            self.sessions.try_for_each(|session| choose(session, &mut copy))
        })?;
        builder.finish(sessions, self.prose.clone(), self.phrases.clone(), settings)
    }
}
