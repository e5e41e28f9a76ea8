//! A corpus's sessions, back as text.

use session2vec_logs as logs;

use super::{Click, Corpus, Session};
use crate::Error;

impl Corpus {
    /// Calls `each` with every session in the shape that a log is read in, less its ids and times.
    pub fn for_each_session_as_text<E: From<Error>>(
        &self,
        mut each: impl FnMut(&logs::Session<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.sessions.try_for_each(|session: Session<'_>| {
            let clicks_of = |clicks: &[Click]| clicks.iter().map(|&click| self.click_as_text(click)).collect();
            let clicks: Vec<Vec<_>> = session.steps().map(|(_, clicks)| clicks_of(clicks)).collect();
            let searches = session.searches.iter().zip(&clicks).map(|(search, clicks)| logs::Search {
                time: None,
                query: &self.queries.keys[search.query],
                count: search.count,
                collection: None,
                clicks,
            });
            each(&logs::Session {
                person: session.visit.person.into(),
                people: session.visit.people,
                user: None,
                own_id: session.visit.own_id != 0,
                searches: &searches.collect::<Vec<_>>(),
            })
        })
    }

    fn click_as_text(&self, click: Click) -> logs::Click<'_> {
        logs::Click {
            doc: &self.docs.keys[click.doc],
            title: self.title(click.doc),
            site: self.site(click.doc).map(|site| &self.sites.keys[site]),
            rank: (click.rank > 0).then_some(click.rank.into()),
            dwell: click.dwell(),
            action: click.action(),
            count: click.count,
        }
    }
}
