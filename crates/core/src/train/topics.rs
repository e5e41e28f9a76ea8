//! The second half of the session2vec paper's session rule: a session ends where the topic changes.

use session2vec_kernels::{dot, normalise};

use super::cbow;
use crate::corpus::{Corpus, Sessions, Terms};
use crate::{Event, Model, Observer, Result, SessionCosine, Settings};

const PAPERS_COSINE: f32 = 0.5;

/// Cuts between successive queries whose CBOW vectors have a cosine below `cosine`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cut {
    pub cosine: f32,
    /// Whether sessions that the log itself delimits are cut too.
    pub cuts_own_ids: bool,
}

impl Cut {
    pub fn wanted(settings: &Settings) -> Option<Self> {
        match (settings.session_cosine, settings.model) {
            (Some(SessionCosine::AtLeast(cosine)), _) => Some(Cut { cosine, cuts_own_ids: true }),
            (None, Model::S2v | Model::S2vPlus) => Some(Cut { cosine: PAPERS_COSINE, cuts_own_ids: false }),
            _ => None,
        }
    }

    pub fn apply(self, corpus: &mut Corpus, terms: &Terms, settings: &Settings, observer: Observer<'_>) -> Result<()> {
        let may_cut = |own_id: u32| self.cuts_own_ids || own_id == 0;
        let mut has_work = false;
        corpus.sessions.for_each(|session| has_work |= session.searches.len() > 1 && may_cut(session.visit.own_id))?;
        if !has_work {
            return Ok(());
        }
        // The user's dimension, epochs and rate are for the model that they asked for.
        let plain = Settings { seed: settings.seed, ..Settings::default() };
        let without_losses = |event: Event<'_>| {
            if !matches!(event, Event::Epoch { .. }) {
                observer(event);
            }
        };
        let Some((_, vectors)) = cbow::train(corpus, terms, &plain, &without_losses)?.terms else { return Ok(()) };
        let (mut earlier, mut later) = (vec![0.0; vectors.table.width()], vec![0.0; vectors.table.width()]);
        let embed = |query: u32, out: &mut [f32]| {
            out.fill(0.0);
            vectors.add_to(out, &terms.of_query[query]);
            normalise(out) > 0.0
        };
        corpus.session_cosine = Some(self.cosine);
        corpus.sessions = Sessions::collect(|keep| {
            corpus.sessions.try_for_each(|mut session| {
                let mut next = 1;
                while next < session.searches.len() && may_cut(session.visit.own_id) {
                    // A query with no known term says nothing about the topic.
                    let are_known = embed(session.searches[next - 1].query, &mut earlier)
                        && embed(session.searches[next].query, &mut later);
                    if are_known && dot(&earlier, &later) < self.cosine {
                        let (ended, rest) = session.split_at(next);
                        keep(ended)?;
                        (session, next) = (rest, 0);
                    }
                    next += 1;
                }
                keep(session)
            })
        })?;
        Ok(())
    }
}
