//! A corpus's sessions, back as text.

use session2vec_data::Error;
use session2vec_store::some;

use crate::{Click, Corpus, Impression, Session};

impl Corpus {
    /// Calls `each` with every session in the shape that a log is read in.
    pub fn for_each_session_as_text<E: From<Error>>(
        &self,
        mut each: impl FnMut(&session2vec_data::Session<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.sessions.try_for_each(|session| self.as_text(session, &mut each))
    }

    /// Calls `take` with `session` in the shape that a log is read in. Its user is the key of their profile.
    pub fn as_text<T>(&self, session: Session<'_>, take: impl FnOnce(&session2vec_data::Session<'_>) -> T) -> T {
        let clicks_of = |clicks: &[Click]| clicks.iter().map(|&click| self.click_as_text(click)).collect();
        let clicks: Vec<Vec<_>> = session.steps().map(|(_, clicks)| clicks_of(clicks)).collect();
        let shown: Vec<_> = session.shown.iter().map(|&shown| self.impression_as_text(shown)).collect();
        let mut later = &shown[..];
        let searches = session.searches.iter().zip(&clicks).map(|(search, clicks)| session2vec_data::Search {
            time: (search.time > 0).then_some(i64::from(search.time) * 1_000_000),
            id: None,
            query: &self.queries.keys[search.query],
            count: search.count,
            collection: None,
            results: None,
            clicks,
            shown: later.split_off(..usize::from(search.shown)).unwrap_or_default(),
        });
        take(&session2vec_data::Session {
            person: session.header.person.into(),
            headcount: session.header.headcount.into(),
            user: some(session.header.user).map(|user| &self.users.keys[user]),
            id: None,
            own_id: session.header.own_id != 0,
            is_new: session.header.is_earlier == 0,
            searches: &searches.collect::<Vec<_>>(),
        })
    }

    fn impression_as_text(&self, Impression { doc, count, rank }: Impression) -> session2vec_data::Impression<'_> {
        session2vec_data::Impression {
            doc: &self.docs.keys[doc],
            title: self.title(doc),
            rank: (rank > 0).then_some(rank),
            count,
        }
    }

    fn click_as_text(&self, click: Click) -> session2vec_data::Click<'_> {
        session2vec_data::Click {
            time: None,
            doc: &self.docs.keys[click.doc],
            title: self.title(click.doc),
            site: self.site_name(click.doc),
            rank: (click.rank > 0).then_some(click.rank.into()),
            dwell: click.dwell(),
            action: click.action(),
            count: click.count,
        }
    }
}
