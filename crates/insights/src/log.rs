//! A log's searches, each with what came of it.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, Write};

use session2vec_corpus::{Click, Corpus, Inputs, Job, People, Searcher};
use session2vec_data::{Error, Headcount, Result};

const DAY_SECONDS: u32 = 86_400;

/// What a search's count of results says, as a byte.
const NOT_COUNTED: u8 = 0;
const NOTHING: u8 = 1;
const SOMETHING: u8 = 2;

pub(crate) struct Log {
    pub corpus: Corpus,
    /// A byte for each search, since a corpus keeps no counts of results. `None` if the log has none that tell.
    results: Option<File>,
}

/// One search.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub query: u32,
    /// How many searches it stands for; never 0.
    pub count: u32,
    /// In days since 1970.
    pub day: Option<u32>,
    pub clicks: &'a [Click],
    /// Whether it found anything, if the log says.
    pub has_results: Option<bool>,
    /// If it got no click, the other query that followed, with that one's clicks.
    pub retyped: Option<(u32, &'a [Click])>,
    pub searcher: Searcher,
    /// Who made it, if an id tells.
    pub person: Option<u32>,
}

impl Log {
    pub fn read(inputs: &Inputs, job: Job<'_>) -> Result<Self> {
        let mut file = BufWriter::new(tempfile::tempfile().map_err(Error::scratch)?);
        let mut has_some = false;
        let mut has_none = false;
        let mut is_contradicted = false;
        let mut note = |session: &session2vec_data::Session<'_>| {
            for search in session.searches {
                let is_empty = search.clicks.is_empty() && search.shown.is_empty();
                has_some |= search.results > Some(0);
                has_none |= search.results == Some(0);
                is_contradicted |= search.results == Some(0) && !is_empty;
                let found = match search.results {
                    None => NOT_COUNTED,
                    Some(0) if is_empty => NOTHING,
                    Some(_) => SOMETHING,
                };
                file.write_all(&[found]).map_err(Error::scratch)?;
            }
            Ok(())
        };
        let corpus = Corpus::read_watched(inputs, &mut note, job)?;
        let file = file.into_inner().map_err(|cause| Error::scratch(cause.into_error()))?;
        // A count that is always 0, even where people clicked, was never filled in.
        let tells = has_some || has_none && !is_contradicted;
        Ok(Log { corpus, results: tells.then_some(file) })
    }

    pub fn text(&self, query: u32) -> &str {
        &self.corpus.queries.keys[query]
    }

    /// Calls `each` with every search. A person's come together, in order.
    pub fn for_each(&self, mut each: impl FnMut(Step<'_>)) -> Result<()> {
        let mut results = self.results.as_ref().map(BufReader::new);
        results.iter_mut().try_for_each(Seek::rewind).map_err(Error::scratch)?;
        self.corpus.sessions.try_for_each(|session| {
            let header = session.header;
            let person = (Headcount::from(header.headcount) == Headcount::One).then_some(header.person);
            let mut steps = session.steps().peekable();
            while let Some((search, clicks)) = steps.next() {
                let mut found = [NOT_COUNTED];
                results.iter_mut().try_for_each(|file| file.read_exact(&mut found)).map_err(Error::scratch)?;
                let next = steps.peek().map(|&(next, clicks)| (next.query, clicks));
                // A row of results that no id ties to its search stands for none.
                if search.count > 0 {
                    each(Step {
                        query: search.query,
                        count: search.count,
                        day: (search.time > 0).then_some(search.time / DAY_SECONDS),
                        clicks,
                        has_results: (found != [NOT_COUNTED]).then_some(found == [SOMETHING]),
                        retyped: next.filter(|&(next, _)| clicks.is_empty() && next != search.query),
                        searcher: header.searcher(search),
                        person,
                    });
                }
            }
            Ok(())
        })
    }
}

/// How often something was done, where a person whom an id tells counts once a day.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Support {
    pub times: u64,
    /// For `--min-users`.
    pub people: People,
    last: Option<(u32, Option<u32>)>,
}

impl Support {
    /// Counts `step`, in which it was done `times`.
    pub fn add(&mut self, step: Step<'_>, times: u32) {
        self.people.add(step.searcher);
        self.times += match step.person {
            Some(person) => u64::from(self.last.replace((person, step.day)) != Some((person, step.day))),
            None => times.into(),
        };
    }
}
