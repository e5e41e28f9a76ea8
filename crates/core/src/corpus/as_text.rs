//! A corpus's sessions, back as text.

use session2vec_logs as logs;

use super::{Click, Corpus, Session};
use crate::Error;
use crate::store::some;

impl Corpus {
    /// Calls `each` with every session in the shape that a log is read in.
    pub fn for_each_session_as_text<E: From<Error>>(
        &self,
        mut each: impl FnMut(&logs::Session<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.sessions.try_for_each(|session| self.as_text(session, &mut each))
    }

    /// Calls `take` with `session` in the shape that a log is read in. Its user is the key of their profile.
    pub fn as_text<T>(&self, session: Session<'_>, take: impl FnOnce(&logs::Session<'_>) -> T) -> T {
        let clicks_of = |clicks: &[Click]| clicks.iter().map(|&click| self.click_as_text(click)).collect();
        let clicks: Vec<Vec<_>> = session.steps().map(|(_, clicks)| clicks_of(clicks)).collect();
        let searches = session.searches.iter().zip(&clicks).map(|(search, clicks)| logs::Search {
            time: (search.time > 0).then_some(i64::from(search.time) * 1_000_000),
            query: &self.queries.keys[search.query],
            count: search.count,
            collection: None,
            clicks,
        });
        take(&logs::Session {
            person: session.visit.person.into(),
            headcount: session.visit.headcount.into(),
            user: some(session.visit.user).map(|user| &self.users.keys[user]),
            own_id: session.visit.own_id != 0,
            searches: &searches.collect::<Vec<_>>(),
        })
    }

    fn click_as_text(&self, click: Click) -> logs::Click<'_> {
        logs::Click {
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
