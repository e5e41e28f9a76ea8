//! A log's sessions, as s2v sees them.

use session2vec_corpus::{Corpus, Inputs, Job, Observer, Phrases, SessionCosine, Settings, Terms};
use session2vec_data::{Error, Session};
use session2vec_papers::CosineRule;
use session2vec_train::Checkpoints;

/// Calls `each` with the log's sessions once they are cut where the topic changes.
pub fn read_sessions_by_topic<E: From<Error>>(
    inputs: &Inputs,
    cosine: f32,
    observer: Observer<'_>,
    each: impl FnMut(&Session<'_>) -> Result<(), E>,
) -> Result<(), E> {
    // The sessions are shown to the log's owner, so they keep every title.
    let settings =
        Settings { session_cosine: Some(SessionCosine::AtLeast(cosine)), min_users: 1, ..Settings::default() };
    let job = Job::new(&settings, observer)?;
    let mut corpus = Corpus::read(inputs, job)?;
    let job = job.beside(&corpus)?;
    let terms = Terms::of(&corpus, Phrases::Mined, job)?;
    let rule = CosineRule { cosine, cuts_own_ids: true };
    rule.apply(&mut corpus, &terms, &Checkpoints::none(), job.beside(&terms)?)?;
    corpus.for_each_session_as_text(each)
}
