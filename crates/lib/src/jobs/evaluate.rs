//! `eval`: the papers' experiments, on judged files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use session2vec_export::check_output;
pub use session2vec_logs::Judged;
pub use session2vec_reports::{AnalogyScores, Breakdown, CollectionScores, Ndcg, TTest};
use session2vec_reports::{Frequencies, JudgedSet, Labelled, Questions, Run, Scorer};
use session2vec_search::{Question, Ranking, Space};
use session2vec_store::write_whole;

use crate::display::note;
use crate::options::options;
use crate::{Error, Event, Kind, Model, Observer, Reading, Result, Variant};

options! {
    /// The options of [`Model::evaluate`].
    pub struct EvalOptions {
        /// Lines of a topic's id, a tab and its text, for qrels
        #[arg(long, value_name = "FILE")]
        pub topics: Option<PathBuf>,
        /// Every grade above 0 is a good answer, even the file's lowest
        #[arg(long)]
        pub positives: bool,
        /// Rank documents by the cosine even where the default model could use its ranker
        #[arg(long)]
        pub vectors_only: bool,
        /// Also score another model, and test the difference
        #[arg(long, value_name = "MODEL")]
        pub against: Option<PathBuf>,
        /// The other model's variant; without --against, another variant of the same model
        #[arg(long, value_name = "VARIANT")]
        pub against_variant: Option<Variant>,
        /// Also score the paper's BM25 and one with stemming, and test the differences
        #[arg(long)]
        pub bm25: bool,
        /// Write the model's ranking as a TREC run; without --topics, FILE.topics says which number is which text
        #[arg(long, value_name = "FILE")]
        pub run: Option<PathBuf>,
        /// Which vectors to score, and how to read.
        #[command(flatten)]
        pub scoring: Scoring,
    }
}

options! {
    /// The options of [`Model::evaluate_collections`], which judged lists take too.
    pub struct Scoring {
        /// For s2v+: an element's own vector (a), that plus its terms (b), or its terms (c) [default: c; a for sites]
        #[arg(long)]
        pub variant: Option<Variant>,
        /// The log that the model was trained on, to split the scores by frequency
        #[arg(long, value_name = "LOG", num_args = 1..)]
        pub log: Vec<PathBuf>,
        /// How to read the files.
        #[command(flatten)]
        pub reading: Reading,
    }
}

/// How well a model ranks some judged lists.
#[derive(Clone, Debug, Serialize)]
pub struct Scores {
    /// Over all the lists.
    #[serde(flatten)]
    pub all: Ndcg,
    /// Lists that were left out for having no gain.
    pub without_gain: usize,
    /// Candidates that were ranked last, or not found, because the model knows nothing about them.
    pub without_vector: usize,
    /// Candidates that the model does not hold.
    pub unknown: usize,
    /// Lists of good answers only, which were looked for among all that the model holds.
    pub positives_only: usize,
    /// The same by frequency, if a log was given.
    #[serde(flatten)]
    pub by_frequency: Option<Breakdown>,
    /// The other model or variant, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Baseline>,
    /// The paper's BM25, if it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bm25: Option<Baseline>,
    /// BM25 with stemming, likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stemmed_bm25: Option<Baseline>,
}

/// Another ranker's scores on the same lists.
#[derive(Clone, Debug, Serialize)]
pub struct Baseline {
    /// Over all the lists.
    #[serde(flatten)]
    pub all: Ndcg,
    /// Paired tests of its difference from the model, at depths 1, 3 and 5.
    pub t_tests: [TTest; 3],
}

impl Model {
    /// NDCG on the graded queries, documents or sites in the file at `path`.
    pub fn evaluate(
        &self,
        judged: Judged,
        path: impl AsRef<Path>,
        options: &EvalOptions,
        observer: Observer<'_>,
    ) -> Result<Scores> {
        if options.bm25 && judged == Judged::Sites {
            return Err(Error::WrongCall("--bm25 ranks text, and a site has none".into()));
        }
        let path = path.as_ref();
        let reading = options.scoring.reading.options();
        let set = match &options.topics {
            Some(topics) => JudgedSet::read_qrels(path, topics, judged, &reading)?,
            None if options.positives => JudgedSet::read_positives(path, judged, &reading)?,
            None => JudgedSet::read(path, judged, &reading)?,
        };
        observer(Event::FileRead(&set.audit))?;
        let space = &self.space;
        let variant = options.scoring.variant;
        let vectors_only = options.vectors_only;
        let run = Run::of(&set, Scorer::Model { space, variant, vectors_only })?;
        if let Some(path) = &options.run {
            write_trec_run(path, &run, &set, options.topics.is_none())?;
        }

        let baseline =
            |scorer| Run::of(&set, scorer).map(|other| Baseline { all: other.ndcg(), t_tests: run.against(&other) });
        let other = options.against.as_deref().map(Space::open).transpose()?;
        let against =
            Scorer::Model { space: other.as_ref().unwrap_or(space), variant: options.against_variant, vectors_only };
        let scores = Scores {
            all: run.ndcg(),
            without_gain: set.without_gain,
            without_vector: run.without_vector(),
            unknown: set.unknown_to(space)?,
            positives_only: set.positives_only(),
            by_frequency: options.scoring.frequencies(observer)?.map(|log| log.breakdown(&set, &run)),
            against: (other.is_some() || options.against_variant.is_some()).then(|| baseline(against)).transpose()?,
            bm25: options.bm25.then(|| baseline(Scorer::Bm25(space))).transpose()?,
            stemmed_bm25: options.bm25.then(|| baseline(Scorer::StemmedBm25(space))).transpose()?,
        };
        let question = Question { variant, vectors_only, ..Question::search() };
        let ranks_docs = judged == Judged::Docs && space.holds(Kind::Doc);
        let ranking = if ranks_docs { space.ranking(&question) } else { Ranking::Cosine };
        note(observer, |out| write_notes(out, &scores, &set, ranking))?;
        Ok(scores)
    }

    /// Accuracy on the word analogies in the file at `path`, by section.
    pub fn evaluate_analogies(
        &self,
        path: impl AsRef<Path>,
        reading: &Reading,
        observer: Observer<'_>,
    ) -> Result<AnalogyScores> {
        let questions = Questions::read(path.as_ref(), &reading.options())?;
        observer(Event::FileRead(&questions.audit))?;
        questions.score(&self.space)
    }

    /// Five-fold accuracy of a linear SVM that finds a query's collection from its vector. `path` has the labels.
    pub fn evaluate_collections(
        &self,
        path: impl AsRef<Path>,
        options: &Scoring,
        observer: Observer<'_>,
    ) -> Result<CollectionScores> {
        let labels = Labelled::read(path.as_ref(), &options.reading.options())?;
        observer(Event::FileRead(&labels.audit))?;
        let scores = labels.score(&self.space, options.variant, options.frequencies(observer)?.as_ref())?;
        if scores.without_vector > 0 {
            observer(Event::Note(&format!("{} queries have no vector.", scores.without_vector)))?;
        }
        Ok(scores)
    }
}

impl Scoring {
    fn frequencies(&self, observer: Observer<'_>) -> Result<Option<Frequencies>> {
        if self.log.is_empty() {
            return Ok(None);
        }
        let log = Frequencies::read(&self.log, &self.reading.options())?;
        observer(Event::LogRead(&log.audit))?;
        Ok(Some(log))
    }
}

/// Where the user gave no topics, a second file says which number is which text.
fn write_trec_run(path: &Path, run: &Run, set: &JudgedSet, with_topics: bool) -> Result<()> {
    check_output(path, "a TREC run", |start| start.split(' ').nth(1) == Some("Q0"))?;
    if with_topics {
        let topics = path.with_added_extension("topics");
        let starts_with_number = |start: &str| start.split('\t').next().is_some_and(|id| id.parse::<u64>().is_ok());
        check_output(&topics, "a list of topics", starts_with_number)?;
        write_whole(&topics, set.topics().as_bytes())?;
    }
    write_whole(path, run.trec(set).as_bytes())
}

/// Says what was scored, and what could not be.
fn write_notes(log: &mut dyn Write, scores: &Scores, set: &JudgedSet, ranking: Ranking) -> io::Result<()> {
    writeln!(log, "Ranked {}.", if ranking == Ranking::Cosine { "by the cosine" } else { "as `search` ranks" })?;
    if let Some(grade) = set.bad_grade.filter(|&grade| grade > 0.0) {
        writeln!(log, "The lowest grade, {grade}, counts as a bad answer. If it is a good one, give --positives.")?;
    }
    let without_vector = match ranking {
        Ranking::Ranker => "Candidates not found, for want of a known word",
        Ranking::Probability => "Candidates not found, since training never saw them or their query",
        Ranking::Cosine => "Candidates ranked last for want of a vector",
    };
    let counts = [
        ("Lists left out for having no gain", scores.without_gain),
        ("Lists of good answers only, looked for among all that the model holds", scores.positives_only),
        ("Candidates that the model does not hold", scores.unknown),
        (without_vector, scores.without_vector),
    ];
    counts.iter().filter(|(_, count)| *count > 0).try_for_each(|(what, count)| writeln!(log, "{what}: {count}."))
}
