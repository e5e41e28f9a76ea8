//! `update` and `forget`: fit a saved model again, to what its history has once something is added or erased.

use std::path::Path;

use session2vec_corpus::{
    CatalogIs, Corpus, EarlierModel, Event, History, Inputs, Job, KeptAudit, Notes, Observer, SeenLogs, SessionCosine,
    Settings, with_other_names,
};
use session2vec_data::{Error, Kind, Result};
use session2vec_history::HistoryReader;
use session2vec_logs::ReadOptions;
use session2vec_search::Space;
use session2vec_train::{Checkpoints, Updater, written};

use crate::output::{Output, Replaced, history_of};
use crate::train::fit;
use crate::trainers::{trainer, training_job};
use crate::{Update, estimates, gate};

const WITHOUT_HISTORY: &str = "The model has no history beside it, so this update starts from the counts in the model. \
    Queries that were short of --min-users start from nobody again, clicks find only the searches of their own export, \
    partly overlapping exports may count twice, and nothing expires or can be forgotten. Train on the whole log to \
    start a history.";

/// What `forget` erases.
#[derive(Clone, Copy, Debug)]
pub struct Erasure<'a> {
    /// People, by the id of their account, device or session.
    pub users: &'a [String],
    /// Queries, as they were typed.
    pub queries: &'a [String],
    /// Documents, by URL or id.
    pub docs: &'a [String],
}

/// Folds `inputs` into the default model at `model` and saves it at `output`, which may be the same path.
///
/// Of `settings` it takes the threads, the memory, the time between checkpoints, what the catalogue is, the retention
/// period and `force`. The rest is the model's.
pub fn update(
    model: &Path,
    inputs: &Inputs,
    settings: &Settings,
    output: &Path,
    observer: Observer<'_>,
) -> Result<(Space, Update)> {
    let has_input = !inputs.logs.is_empty() || inputs.catalog.is_some() || inputs.labels.is_some();
    if !has_input && settings.retained_days.is_none() {
        return Err(Error::WrongCall("there is nothing to add: give a LOG, --catalog or --labels".into()));
    }
    let refit = Refit::open(model, output, "updated")?;
    let history = match history_of(&refit.old, model)? {
        Some(earlier) => Some((Notes::of(&earlier)?, earlier)),
        None if settings.retained_days.is_some() => return Err(needs_history(model, "--retain")),
        None => observer(Event::Note(WITHOUT_HISTORY)).map(|()| None)?,
    };
    refit.run(inputs, history, settings, Replaced::Kept, observer)
}

/// Erases people, queries and documents from the default model at `model` and from its history, for good.
pub fn forget(
    model: &Path,
    erasure: Erasure<'_>,
    settings: &Settings,
    observer: Observer<'_>,
) -> Result<(Space, Update)> {
    let Erasure { users, queries, docs } = erasure;
    let all = [users, queries, docs].concat();
    if all.is_empty() || all.iter().any(|text| text.trim().is_empty()) {
        return Err(Error::WrongCall("give what to forget as --user, --query or --doc, none of them empty".into()));
    }
    let refit = Refit::open(model, model, "made to forget")?;
    let earlier = history_of(&refit.old, model)?.ok_or_else(|| needs_history(model, "forget"))?;
    let mut notes = Notes::of(&earlier)?;
    let erasures = &mut notes.rows.erasures;
    erasures.add_people(users, &earlier)?;
    queries.iter().for_each(|query| erasures.add_query(query));
    with_other_names(docs, &earlier)?.iter().for_each(|doc| erasures.add_doc(doc));
    // An erasure is never refused for what it costs.
    let settings = Settings { force: true, ..settings.clone() };
    refit.run(&Inputs::default(), Some((notes, earlier)), &settings, Replaced::Removed, observer)
}

fn needs_history(model: &Path, what: &str) -> Error {
    let problem = format!("{what} needs the history that train saves beside a model, and {} has none", model.display());
    Error::Insufficient(format!("{problem}. Train again, on a log without what is to go"))
}

/// A model that is about to be replaced by one that follows from it.
struct Refit {
    old: Space,
    updater: &'static dyn Updater,
    output: Output,
}

impl Refit {
    fn open(model: &Path, output: &Path, done: &str) -> Result<Self> {
        // The output is claimed first, or two runs could start from one model and the second lose the first one's work.
        let output = Output::claim(output)?;
        let old = Space::open(model)?;
        let Some(updater) = trainer(old.info().model).updater() else {
            let problem = format!("only the default model can be {done}, and this is {}", old.info().model);
            return Err(Error::WrongCall(format!("{problem}; train it again on the whole log")));
        };
        Ok(Refit { old, updater, output })
    }

    fn run(
        self,
        inputs: &Inputs,
        history: Option<(Notes, HistoryReader)>,
        settings: &Settings,
        replaced: Replaced,
        observer: Observer<'_>,
    ) -> Result<(Space, Update)> {
        let old = &self.old;
        let settings = settings_of(old, history.is_some(), settings);
        let audit = KeptAudit::default();
        let observer = audit.watching(observer);
        let job = estimates::old_model(training_job(&settings, &observer)?, old)?;
        let mut history = history
            .map(|(mut notes, earlier)| {
                notes.retained_days = settings.retained_days.or(notes.retained_days);
                self.output.files.create_history().map(|next| History::new(Some(earlier), notes, next))
            })
            .transpose()?;
        let mut update = Update { has_history: history.is_some(), ..Update::default() };
        let (space, checkpoints) = job.on_threads(|| {
            old.verify()?;
            let mut seen = self.updater.seen(old)?;
            let (logs, repeated_files) = seen.add_files(&inputs.logs)?;
            update.repeated_files = repeated_files;
            let corpus = self.read(Inputs { logs, ..inputs.clone() }, history.as_mut(), job)?;
            let counts = audit.get().counts;
            if !settings.force {
                gate::check_night(old, &corpus, &counts)?;
            }
            update.searches = counts.searches;
            let must_fit = inputs.labels.is_some() || replaced == Replaced::Removed;
            let fitted = self.fit(corpus, seen, history.as_ref(), must_fit, &mut update, job)?;
            update.changed = fitted.is_some();
            fitted.map_or_else(|| Ok((self.unchanged()?, Checkpoints::none())), Ok)
        })?;
        if !settings.force
            && update.changed
            && let Err(refusal) = gate::check_model(old, &space)
        {
            checkpoints.remove();
            return Err(refusal);
        }
        update.compare(old, &space)?;
        job.tell(Event::Advanced(0))?;
        self.output.commit(&space, history, replaced)?;
        checkpoints.remove();
        Ok((space, update))
    }

    fn read(&self, inputs: Inputs, history: Option<&mut History>, job: Job<'_>) -> Result<Corpus> {
        let old = &self.old;
        let is_share_of_users = history.is_none() && old.info().has_ids == Some(true);
        let reading = ReadOptions { may_be_empty: true, is_share_of_users, ..inputs.reading };
        let docs = old.holds(Kind::Doc).then(|| old.items(Kind::Doc)).transpose()?.map(|docs| docs.keys);
        let docs: Vec<&str> = docs.iter().flat_map(|docs| (0..docs.len() as u32).map(|id| docs.get(id))).collect();
        let model = EarlierModel { docs: &docs, profile_key: old.profile_key()? };
        Corpus::read_after(&Inputs { reading, ..inputs }, history, Some(model), job)
    }

    /// The new model and its run's checkpoints, unless nothing has changed.
    fn fit(
        &self,
        mut corpus: Corpus,
        seen: SeenLogs,
        history: Option<&History>,
        must_fit: bool,
        update: &mut Update,
        job: Job<'_>,
    ) -> Result<Option<(Space, Checkpoints)>> {
        let old = &self.old;
        let file = self.output.file();
        let path = self.output.files.model();
        let Some(history) = history else {
            let merge = self.updater.merge(old, &corpus, seen, file, path, job)?;
            update.searches = merge.searches;
            update.repeated_searches = merge.repeated_searches;
            return Ok(merge.model);
        };
        update.repeated_searches = history.rows.repeated_searches;
        update.expired_rows = history.rows.expired;
        update.erased_rows = history.rows.erased;
        let is_whole = old.info().whole_catalog || corpus.catalog_is == Some(CatalogIs::Whole);
        if !(must_fit || history.rows.any() || history.is_catalog_changed || is_whole != old.info().whole_catalog) {
            return Ok(None);
        }
        if is_whole {
            corpus.withdraw_from(corpus.catalog_docs);
        }
        let checkpoints = Checkpoints::beside(path, corpus.digest() ^ old.checksum(), job)?;
        Ok(Some((fit(corpus, seen, Some(old), file, path, &checkpoints, job)?, checkpoints)))
    }

    fn unchanged(&self) -> Result<Space> {
        self.output.write_copy(&self.old)?;
        written(self.output.file(), self.output.files.model())
    }
}

fn settings_of(old: &Space, has_history: bool, given: &Settings) -> Settings {
    let info = old.info();
    Settings {
        model: info.model,
        dim: Some(info.dim),
        min_count: Some(info.min_count),
        learning_rate: Some(info.learning_rate),
        seed: info.seed,
        session_cosine: info.session_cosine.filter(|_| has_history).map(SessionCosine::AtLeast),
        min_users: info.min_users,
        user_profiles: old.holds(Kind::User),
        analyser: info.analyser,
        threads: given.threads,
        memory: given.memory,
        checkpoint_every: given.checkpoint_every,
        catalog_is: given.catalog_is,
        retained_days: given.retained_days,
        force: given.force,
        ..Settings::default()
    }
}
