//! A log's sessions, as s2v sees them.

use std::io::{BufReader, BufWriter, Seek};

use serde::{Deserialize, Serialize};
use session2vec_corpus::{Corpus, Inputs, Job, Observer, Phrases, SessionCosine, Settings, Terms};
use session2vec_data::{Click, Error, Search, Session};
use session2vec_papers::CosineRule;
use session2vec_train::Checkpoints;

/// What a corpus does not keep of a search. It waits in a temporary file while the sessions are cut.
#[derive(Serialize, Deserialize)]
struct Details {
    user: Option<String>,
    session: Option<String>,
    id: Option<String>,
    collection: Option<String>,
    time: Option<i64>,
    results: Option<u32>,
    click_times: Vec<Option<i64>>,
}

/// Calls `each` with the log's sessions once they are cut where the topic changes.
pub fn read_sessions_by_topic<E: From<Error>>(
    inputs: &Inputs,
    cosine: f32,
    observer: Observer<'_>,
    mut each: impl FnMut(&Session<'_>) -> Result<(), E>,
) -> Result<(), E> {
    // The sessions are shown to the log's owner, so they keep every title.
    let settings =
        Settings { session_cosine: Some(SessionCosine::AtLeast(cosine)), min_users: 1, ..Settings::default() };
    let job = Job::new(&settings, observer)?;
    let mut file = BufWriter::new(tempfile::tempfile().map_err(Error::scratch)?);
    let mut note = |session: &Session<'_>| {
        let write = |search| serde_json::to_writer(&mut file, &Details::of(session, search));
        session.searches.iter().try_for_each(write).map_err(scratch)
    };
    let mut corpus = Corpus::read_watched(inputs, &mut note, job)?;
    let job = job.beside(&corpus)?;
    let terms = Terms::of(&corpus, Phrases::Mined, job)?;
    let rule = CosineRule { cosine, cuts_own_ids: true };
    rule.apply(&mut corpus, &terms, &Checkpoints::none(), job.beside(&terms)?)?;

    file.rewind().map_err(Error::scratch)?;
    let mut noted = serde_json::Deserializer::from_reader(BufReader::new(file.get_ref())).into_iter();
    corpus.for_each_session_as_text(|session| {
        let details = noted.by_ref().take(session.searches.len()).collect::<Result<Vec<Details>, _>>();
        with_details(session, &details.map_err(scratch)?, &mut each)
    })
}

fn scratch(cause: serde_json::Error) -> Error {
    Error::scratch(cause.into())
}

/// Calls `take` with `session` once each of its searches has its `details` again.
fn with_details<T>(session: &Session<'_>, details: &[Details], take: impl FnOnce(&Session<'_>) -> T) -> T {
    let pairs = || session.searches.iter().zip(details);
    let clicks: Vec<_> = pairs().map(|(search, details)| details.timed(search.clicks)).collect();
    let searches = pairs().zip(&clicks).map(|((search, details), clicks)| Search {
        time: details.time,
        id: details.id.as_deref(),
        collection: details.collection.as_deref(),
        results: details.results,
        clicks,
        ..*search
    });
    let user = details.first().and_then(|first| first.user.as_deref());
    let id = details.first().and_then(|first| first.session.as_deref());
    take(&Session { user, id, searches: &searches.collect::<Vec<_>>(), ..*session })
}

impl Details {
    fn of(session: &Session<'_>, search: &Search<'_>) -> Self {
        Details {
            user: session.user.map(String::from),
            session: session.id.map(String::from),
            id: search.id.map(String::from),
            collection: search.collection.map(String::from),
            time: search.time,
            results: search.results,
            click_times: search.clicks.iter().map(|click| click.time).collect(),
        }
    }

    /// `clicks` with their times, unless a catalogue has made one click of two variants.
    fn timed<'a>(&self, clicks: &[Click<'a>]) -> Vec<Click<'a>> {
        if clicks.len() != self.click_times.len() {
            return clicks.to_vec();
        }
        clicks.iter().zip(&self.click_times).map(|(click, &time)| Click { time, ..*click }).collect()
    }
}
