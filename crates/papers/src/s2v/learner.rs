//! The networks of s2v and s2v+, and one thread's pass over a block of sessions.

use fastrand::Rng;
use session2vec_corpus::{Corpus, Job, Terms};
use session2vec_data::{Error, ModelKind, Result};
use session2vec_kernels::{Matrix, SharedMatrix, SharedRow, add_to_rows, padded, sum_rows};
use session2vec_store::FloatFile;
use session2vec_train::{Elements, Loss, State, zeros};

use super::instances::{BLOCK_SESSIONS, Block, Instance, Instances};
use crate::ablation::Ablation;
use crate::estimates;
use crate::save::{OwnVectors, TrainedVectors};
use crate::word2vec::driver::{BlockStep, Learner, Schedule};
use crate::word2vec::embedding::{Network, SharedNetwork};
use crate::word2vec::hierarchical::TreeTop;
use crate::word2vec::plan::{Defaults, Plan};
use crate::word2vec::vocabulary::Vocabulary;

const DEFAULTS: Defaults = Defaults {
    dim: 100,
    rate: 0.025,
    most_rate: 0.1,
    subsample: 0.0,
    visits: 150,
    budget: 10_000_000,
    most_min_count: 2,
};

/// A session has about this many instances, and any of them may be in the context of its first.
const FETCHED_AHEAD: usize = 8;

/// Trains s2v+ if it is given terms, and s2v if not. `drive` takes the learner through a schedule, and gives the losses.
pub(crate) fn train<'a>(
    corpus: &Corpus,
    terms: Option<&'a Terms>,
    job: Job<'_>,
    drive: impl FnOnce(&mut S2vLearner<'_>, Schedule) -> Result<Vec<f64>>,
) -> Result<TrainedVectors<'a>> {
    job.stage("Building session graphs")?;
    let elements = Elements::of(corpus);
    let kinds = corpus.elements();
    let counts = kinds.map(|(_, items)| items.counts.as_slice()).concat();
    let term_counts = terms.map_or(&[][..], |terms| &terms.log_counts);
    let plan = Plan::new(job.settings, DEFAULTS, &counts);
    let job = estimates::shared_rows(job, corpus.queries.len(), plan.dim)?;
    let plan = plan.fitted(&[(&counts, 2), (term_counts, 2)], counts.len() + term_counts.len(), job)?;
    // Most elements occur once. Taking them in the order of their text puts a site's pages under one branch.
    let order =
        kinds.iter().flat_map(|&(kind, items)| items.in_order().iter().map(move |&id| elements.number(kind, id)));
    // Rare queries with like text are predicted as one, or sites would learn nothing from the long tail.
    let sharing = if terms.is_some() && !Ablation::NoSharedRows.is_on() { corpus.queries.in_order() } else { &[] };
    let vocabulary = Vocabulary::with_groups(&counts, order, sharing, plan.min_count, plan.subsample);
    drop(counts);
    let term_rows = terms
        .map(|terms| Vocabulary::new(term_counts, terms.in_order().iter().copied(), plan.min_count, plan.subsample));
    let instances = Instances::build(corpus, &vocabulary, terms.zip(term_rows.as_ref()))?;

    let mut network = Network::new(vocabulary, plan.dim, job.settings.seed)?;
    let mut term_network = term_rows.map(|rows| Network::new(rows, plan.dim, !job.settings.seed)).transpose()?;
    let needs = (plan.schedule.epochs > 1).then(|| FloatFile::zeros(instances.sessions() * padded(plan.dim)));
    let mut learner = S2vLearner {
        instances,
        needs: needs.transpose()?,
        elements: network.share(),
        terms: term_network.as_mut().map(Network::share),
        plan,
    };
    let losses = drive(&mut learner, plan.schedule)?;
    // Closing large files takes a while, and saving starts on one thread.
    let S2vLearner { instances, needs, .. } = learner;
    rayon::spawn(move || drop((instances, needs)));
    let terms = terms.zip(term_network.map(|network| network.inputs));
    let elements = Some((network.inputs, OwnVectors::AllElements(network.tree)));
    Ok(TrainedVectors { info: plan.info(losses), elements, terms })
}

pub(crate) struct S2vLearner<'a> {
    instances: Instances,
    /// The session vectors, each session's information need, between epochs. One epoch has no use for them afterwards.
    needs: Option<FloatFile>,
    elements: SharedNetwork<'a>,
    terms: Option<SharedNetwork<'a>>,
    plan: Plan,
}

impl S2vLearner<'_> {
    fn prefetch(&self, instance: &Instance<'_>) {
        instance.row.inspect(|&row| self.elements.inputs.row(row as usize).prefetch());
        if let Some(network) = &self.terms {
            instance.terms.iter().for_each(|&term| network.inputs.row(term as usize).prefetch());
        }
    }

    /// The padded length of a row.
    pub fn width(&self) -> usize {
        padded(self.plan.dim)
    }

    /// Refuses a corpus in which no element has a neighbour.
    pub fn check_linked(&self, corpus: &Corpus, model: ModelKind) -> Result<()> {
        let min_count = self.plan.min_count;
        let cause = if self.instances.linked > 0 {
            return Ok(());
        } else if corpus.sessions.is_empty() {
            "there is no log".into()
        } else if min_count > 1 && (corpus.clicks() > 0 || corpus.has_rewrites) {
            format!("none is left at --min-count {min_count}; lower it")
        } else if corpus.has_rewrites {
            "the log has no clicks, and the cosine rule cut every session; try --session-cosine off".into()
        } else {
            "the log has no clicks and no session with a second query".into()
        };
        Err(Error::Insufficient(format!("{model} learns from clicks and successive queries, and {cause}")))
    }
}

pub(crate) struct Worker {
    block: Vec<u32>,
    /// The vectors of the block's sessions.
    needs: Matrix,
    element_top: TreeTop,
    term_top: Option<TreeTop>,
}

impl Learner for S2vLearner<'_> {
    type Worker = Worker;

    fn blocks(&self) -> usize {
        self.instances.blocks()
    }

    fn worker(&self, threads: usize) -> Result<Worker> {
        let term_top = self.terms.as_ref().map(|network| network.output.top(threads)).transpose()?;
        let needs = zeros(BLOCK_SESSIONS, self.plan.dim)?;
        Ok(Worker { block: Vec::new(), needs, element_top: self.elements.output.top(threads)?, term_top })
    }

    fn learn(&self, worker: &mut Worker, turn: BlockStep, rng: &mut Rng) -> Result<Loss> {
        let BlockStep { block, rate, is_first_epoch, is_last_epoch, .. } = turn;
        let Block { instances, sessions, first_session } = self.instances.read(block, &mut worker.block)?;
        let width = worker.needs.width();
        let first = first_session * width;
        let values = sessions.len() * width;
        match self.needs.as_ref().filter(|_| !is_first_epoch) {
            Some(needs) => needs.read(first, &mut worker.needs.values_mut()[..values])?,
            None => worker.needs.values_mut()[..values].fill(0.0),
        }
        let needs = SharedMatrix::new(&mut worker.needs);
        let learns_needs = !Ablation::NoSessionVectors.is_on();
        let mut step =
            Step { x: vec![0.0; width], gradient: vec![0.0; width], inputs: Vec::new(), learns_needs, rate, rng };
        let mut total = Loss::default();
        for (session, (places, repeats)) in sessions.into_iter().enumerate() {
            let own = &instances[places.clone()];
            let need = needs.row(session);
            for at in (0..repeats).flat_map(|_| places.clone()) {
                // While one instance is learnt, what the next will predict is fetched, and a later one's own rows.
                instances.get(at + FETCHED_AHEAD).inspect(|later| self.prefetch(later));
                let Instance { row, context, terms } = instances[at];
                let next = instances.get(at + 1);
                let context = context.iter().map(|&place| &own[place as usize]);
                let rows = context.clone().filter_map(|other| other.row);
                let then = next.and_then(|next| next.row);
                total += step.learn(&self.elements, &mut worker.element_top, need, rows, row.as_slice(), then);
                if let (Some(network), Some(top)) = (&self.terms, &mut worker.term_top) {
                    let then = next.and_then(|next| next.terms.first().copied());
                    total +=
                        step.learn(network, top, need, context.flat_map(|other| other.terms).copied(), terms, then);
                }
            }
        }
        if let Some(needs) = self.needs.as_ref().filter(|_| !is_last_epoch) {
            needs.write(first, &worker.needs.values()[..values])?;
        }
        Ok(total)
    }

    fn retire(&self, mut worker: Worker) {
        self.elements.output.merge(&mut worker.element_top);
        if let (Some(network), Some(top)) = (&self.terms, &mut worker.term_top) {
            network.output.merge(top);
        }
    }

    fn state(&mut self) -> State<'_> {
        let of_terms = self.terms.iter_mut().flat_map(|network| network.tables());
        State { tables: self.elements.tables().into_iter().chain(of_terms).collect(), on_disk: self.needs.as_ref() }
    }
}

/// One gradient step of either half of the network, and its scratch space.
struct Step<'a, 'r> {
    x: Vec<f32>,
    gradient: Vec<f32>,
    inputs: Vec<SharedRow<'a>>,
    learns_needs: bool,
    rate: f32,
    rng: &'r mut Rng,
}

impl<'a> Step<'a, '_> {
    /// Predicts each of `targets` from one x: an element's terms all have the same context. `then` comes next.
    #[inline]
    fn learn(
        &mut self,
        network: &'a SharedNetwork<'_>,
        top: &mut TreeTop,
        need: SharedRow<'a>,
        context: impl Iterator<Item = u32>,
        targets: &[u32],
        then: Option<u32>,
    ) -> Loss {
        let mut total = Loss::default();
        if targets.is_empty() {
            return total;
        }
        self.inputs.clear();
        self.inputs.extend(context.map(|row| network.inputs.row(row as usize)));
        self.x.fill(0.0);
        self.gradient.fill(0.0);
        sum_rows(&mut self.x, &self.inputs, 1.0 / self.inputs.len().max(1) as f32);
        sum_rows(&mut self.x, &[need], 1.0);
        for (at, &target) in targets.iter().enumerate() {
            top.upcoming = targets.get(at + 1).copied().or(then);
            if network.vocabulary.keeps(target, self.rng) {
                total += network.output.learn(top, &self.x, target, self.rate, &mut self.gradient);
            }
        }
        if self.learns_needs {
            self.inputs.push(need);
        }
        add_to_rows(&self.inputs, &self.gradient, 1.0);
        total
    }
}
