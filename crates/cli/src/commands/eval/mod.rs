//! `eval`: the papers' experiments, on judged files.

mod judged;

use std::io;
use std::path::PathBuf;

use session2vec::Variant;
use session2vec_logs::{Audit, Judged, ReadOptions};
use session2vec_reports::{Frequencies, Labelled, Questions};

use crate::audit;
use crate::choice::one_of;
use crate::host::Host;
use crate::json::write_json;
use crate::reading::ReadFlags;
use crate::table::{Table, figure};

#[derive(clap::Subcommand)]
pub enum Task {
    /// NDCG of similar queries, judged as query,candidate,grade
    Similarity(judged::Args),
    /// NDCG of documents, judged as query,doc,title,grade
    Ranking(judged::Args),
    /// NDCG of similar sites, judged as site,candidate,grade
    Sites(judged::Args),
    /// Accuracy on word analogies, by section
    Analogy {
        #[command(flatten)]
        common: Common,
        /// Lines of four words, A B C D; a line that starts with : or # names a section
        #[arg(long, value_name = "FILE")]
        questions: PathBuf,
    },
    /// Five-fold accuracy of a linear SVM that finds a query's collection from its vector
    Collections {
        #[command(flatten)]
        common: Common,
        /// A table of query and label
        #[arg(long, value_name = "FILE")]
        labels: PathBuf,
        #[command(flatten)]
        options: Options,
    },
}

#[derive(clap::Args)]
pub struct Common {
    /// A model that `train` made
    model: PathBuf,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options")]
pub struct Options {
    /// For s2v+: an element's own vector (a), that plus its terms (b), or its terms (c) [default: c; a for sites]
    #[arg(long, value_parser = one_of::<Variant>(), ignore_case = true)]
    variant: Option<Variant>,
    /// The log that the model was trained on, to split the scores by frequency
    #[arg(long = "log", value_name = "LOG", num_args = 1..)]
    logs: Vec<PathBuf>,
}

impl Options {
    fn frequencies(&self, reading: &ReadOptions, host: &dyn Host) -> anyhow::Result<Option<Frequencies>> {
        let log = (!self.logs.is_empty()).then(|| Frequencies::read(&self.logs, reading)).transpose()?;
        log.iter().try_for_each(|log| show(&log.audit, host))?;
        Ok(log)
    }
}

fn show(read: &Audit, host: &dyn Host) -> io::Result<()> {
    audit::write_short(&mut *host.log(), read)
}

pub fn run(task: &Task, host: &dyn Host) -> anyhow::Result<()> {
    let out = &mut *host.out();
    match task {
        Task::Similarity(args) => judged::run(args, Judged::Queries, host),
        Task::Ranking(args) => judged::run(args, Judged::Docs, host),
        Task::Sites(args) => judged::run(args, Judged::Sites, host),
        Task::Analogy { common, questions } => {
            let space = host.open(&common.model)?;
            let questions = Questions::read(questions, &common.read.options())?;
            show(&questions.audit, host)?;
            let scores = questions.score(&space)?;
            if common.json {
                return Ok(write_json(out, &scores)?);
            }
            let mut table = Table::new(["section", "accuracy", "right", "covered", "cases"]);
            for (name, tally) in scores.sections.iter().map(|it| (it.name.as_str(), it)).chain([("all", &scores.total)])
            {
                let counts = [tally.right, tally.covered, tally.cases].map(|count| count.to_string());
                table.push([name.into(), figure(tally.accuracy)].into_iter().chain(counts));
            }
            Ok(table.write(out)?)
        }
        Task::Collections { common, labels, options } => {
            let reading = common.read.options();
            let space = host.open(&common.model)?;
            let labels = Labelled::read(labels, &reading)?;
            show(&labels.audit, host)?;
            let scores = labels.score(&space, options.variant, options.frequencies(&reading, host)?.as_ref())?;
            if scores.without_vector > 0 {
                writeln!(host.log(), "{} queries have no vector.", scores.without_vector)?;
            }
            if common.json {
                return Ok(write_json(out, &scores)?);
            }
            let mut table = Table::new(["queries", "accuracy", "chance", "cases"]);
            for (name, part) in
                [("all", Some(scores.all)), ("most clicked 20%", scores.most_clicked), ("the rest", scores.rest)]
            {
                if let Some(part) = part {
                    table.push([
                        name.into(),
                        figure(Some(part.accuracy)),
                        figure(Some(part.chance)),
                        part.cases.to_string(),
                    ]);
                }
            }
            Ok(table.write(out)?)
        }
    }
}
