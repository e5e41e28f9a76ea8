//! The second half of the session2vec paper's session rule: a session ends where the topic changes.

use serde::{Deserialize, Serialize};
use session2vec_corpus::{Corpus, Job, Session, SessionCosine, Sessions, Settings, Terms, without_losses};
use session2vec_data::Result;
use session2vec_kernels::{dot, normalise};
use session2vec_train::{Checkpoints, Needs, zeros};

use crate::cbow;
use crate::word2vec::embedding::Embedding;
use crate::word2vec::vocabulary::Vocabulary;

/// The rule only has to tell one topic from another, so its vectors are learnt from no more of the log than this.
const MOST_WORDS: usize = 20_000_000;

/// Cuts between successive queries whose CBOW vectors have a cosine below `cosine`.
#[derive(Clone, Copy, Debug)]
pub struct CosineRule {
    /// Where a session ends.
    pub cosine: f32,
    /// Whether sessions that the log itself delimits are cut too.
    pub cuts_own_ids: bool,
}

impl CosineRule {
    /// The rule that the user asked for, or else the model's own.
    pub fn wanted(settings: &Settings, needs: Needs) -> Option<Self> {
        match settings.session_cosine {
            Some(SessionCosine::AtLeast(cosine)) => Some(CosineRule { cosine, cuts_own_ids: true }),
            Some(SessionCosine::Off) => None,
            None => needs.session_cosine.map(|cosine| CosineRule { cosine, cuts_own_ids: false }),
        }
    }

    /// Cuts the sessions of `corpus`, as a checkpoint says or else by vectors that are learnt from it now.
    pub fn apply(self, corpus: &mut Corpus, terms: &Terms, checkpoints: &Checkpoints, job: Job<'_>) -> Result<()> {
        if checkpoints.cuts.get().is_none() {
            let mut has_work = false;
            corpus.sessions.for_each(|session| has_work |= session.searches.len() > 1 && self.may_cut(session))?;
            if !has_work {
                return Ok(());
            }
            checkpoints.cuts.set(self.decide(corpus, terms, &cbow_vectors(corpus, terms, job)?)?).ok();
        }
        checkpoints.cuts.get().map_or(Ok(()), |cuts| self.make(corpus, cuts))
    }

    /// Cuts by vectors that were learnt elsewhere, from the same terms.
    pub fn apply_by(self, vectors: &TermVectors, corpus: &mut Corpus, terms: &Terms) -> Result<()> {
        let mut counts = vec![0; terms.keys.len()];
        vectors.terms.iter().for_each(|&term| counts[term as usize] = 1);
        let vocabulary = Vocabulary::new(&counts, vectors.terms.iter().copied(), 1, 0.0);
        let mut table = zeros(vocabulary.len(), vectors.dim)?;
        table.values_mut().copy_from_slice(&vectors.values);
        let cuts = self.decide(corpus, terms, &Embedding { vocabulary, table })?;
        self.make(corpus, &cuts)
    }

    /// For each two successive searches, 1 if the session ends between them.
    fn decide(self, corpus: &Corpus, terms: &Terms, vectors: &Embedding) -> Result<Vec<u8>> {
        let stretches = corpus.sessions.map_stretches(|stretch| {
            let mut earlier = vec![0.0; vectors.table.width()];
            let mut later = vec![0.0; vectors.table.width()];
            let mut cuts = Vec::new();
            let mut was_known = false;
            stretch.try_for_each(|session| {
                for (at, search) in session.searches.iter().enumerate().filter(|_| session.searches.len() > 1) {
                    std::mem::swap(&mut earlier, &mut later);
                    later.fill(0.0);
                    vectors.add_to(&mut later, &terms.of_query[search.query]);
                    // A query with no known term says nothing about the topic.
                    let is_known = normalise(&mut later) > 0.0;
                    let are_known = std::mem::replace(&mut was_known, is_known) && is_known;
                    let is_cut = are_known && self.may_cut(session) && dot(&earlier, &later) < self.cosine;
                    cuts.extend((at > 0).then_some(u8::from(is_cut)));
                }
                Ok(())
            })?;
            Ok(cuts)
        })?;
        Ok(stretches.concat())
    }

    fn make(self, corpus: &mut Corpus, cuts: &[u8]) -> Result<()> {
        let mut cuts = cuts.iter();
        corpus.session_cosine = Some(self.cosine);
        corpus.sessions = Sessions::collect(|keep| {
            corpus.sessions.try_for_each(|session| {
                let mut rest = session;
                let mut start = 0;
                for (at, _) in (1..session.searches.len()).zip(cuts.by_ref()).filter(|&(_, &cut)| cut == 1) {
                    let ended;
                    (ended, rest) = rest.split_at(at - std::mem::replace(&mut start, at));
                    keep(ended)?;
                }
                keep(rest)
            })
        })?;
        Ok(())
    }

    fn may_cut(self, session: Session<'_>) -> bool {
        self.cuts_own_ids || session.header.own_id == 0
    }
}

/// The vectors that the rule goes by, in a form that can be sent to other machines.
#[derive(Serialize, Deserialize)]
pub struct TermVectors {
    terms: Vec<u32>,
    dim: usize,
    values: Vec<f32>,
}

impl TermVectors {
    /// Trains CBOW on the corpus's `--text`, or else on its queries and titles.
    pub fn learn(corpus: &Corpus, terms: &Terms, job: Job<'_>) -> Result<Self> {
        let Embedding { vocabulary, table } = cbow_vectors(corpus, terms, job)?;
        Ok(TermVectors { terms: vocabulary.items().into(), dim: table.dim(), values: table.values().into() })
    }
}

fn cbow_vectors(corpus: &Corpus, terms: &Terms, job: Job<'_>) -> Result<Embedding> {
    // The user's dimension, epochs and rate are for the model that they asked for.
    let settings = &Settings { seed: job.settings.seed, ..Settings::default() };
    let job = Job { settings, observer: &without_losses(job.observer), ..job };
    Ok(cbow::train(corpus, terms, MOST_WORDS, &Checkpoints::none(), job)?.1)
}
