//! s2v and s2v+ (Bing et al., "Learning a Semantic Space of Web Search via Session Data").
//!
//! Each element of a session graph is predicted from x = the mean of its neighbours' vectors + the session's vector.
//! s2v+ also predicts each of its terms from the mean of its neighbours' terms + the same session vector. Every
//! context vector, and the session vector, takes the whole gradient of x (equations 12, 14 and 15).

use fastrand::Rng;
use session2vec_kernels::{SharedMatrix, SharedRow, add_to_rows, padded, sum_rows};

use super::driver::{self, Learner, Tally};
use super::elements::Elements;
use super::embedding::{Network, SharedNetwork};
use super::hierarchical::TreeTop;
use super::instances::{Instance, Instances, decode};
use super::plan::{Defaults, Plan};
use super::save::Learnt;
use super::vocabulary::Vocabulary;
use super::zeros;
use crate::corpus::{Corpus, Terms};
use crate::store::Ragged;
use crate::{Error, Event, Kind, Observer, Result, Settings};

const DEFAULTS: Defaults = Defaults { dim: 100, rate: 0.025, subsample: 0.0, visits: 150, budget: 10_000_000 };

/// Trains s2v+ if it is given terms, and s2v if not.
pub(crate) fn train<'a>(
    corpus: &Corpus,
    terms: Option<&'a Terms>,
    settings: &Settings,
    observer: Observer<'_>,
) -> Result<Learnt<'a>> {
    observer(Event::Stage { name: "Building session graphs", steps: None });
    let elements = Elements::of(corpus);
    let kinds = corpus.elements();
    let counts = kinds.map(|(_, items)| items.counts.as_slice()).concat();
    let plan = Plan::new(settings, DEFAULTS, &counts);
    // Most elements occur once. Taking them in the order of their text puts a site's pages under one branch.
    let order =
        kinds.iter().flat_map(|&(kind, items)| items.in_order().iter().map(move |&id| elements.number(kind, id)));
    let vocabulary = Vocabulary::new(&counts, order, plan.min_count, plan.subsample);
    let instances = Instances::build(corpus, &vocabulary)?;
    if instances.linked == 0 {
        return Err(nothing_linked(corpus, settings, plan));
    }

    let mut term_part = terms.map(|terms| term_network(terms, elements, &vocabulary, plan)).transpose()?;
    let mut network = Network::new(vocabulary, plan.dim, settings.seed)?;
    let mut needs = zeros(corpus.sessions.len() as usize, plan.dim)?;
    let learner = S2v {
        instances,
        needs: SharedMatrix::new(&mut needs),
        elements: network.share(),
        terms: term_part.as_mut().map(|(network, of_element)| (network.share(), &*of_element)),
        width: padded(plan.dim),
    };
    let losses = driver::run(&learner, plan.schedule, &format!("Training {}", settings.model), observer)?;
    let terms = terms.zip(term_part.map(|(network, _)| network.inputs));
    Ok(Learnt { info: plan.info(losses), elements: Some(network.inputs), terms })
}

/// The lower half of s2v+, with the term rows of each element row.
fn term_network(terms: &Terms, elements: Elements, rows: &Vocabulary, plan: Plan) -> Result<(Network, Ragged<u32>)> {
    let vocabulary = Vocabulary::new(&terms.log_counts, terms.keys.sorted(|_| true), plan.min_count, plan.subsample);
    let terms_of = |&element: &u32| match elements.item(element) {
        (Kind::Query, query) => &terms.of_query[query],
        (Kind::Doc, doc) => &terms.of_doc[doc],
        _ => &[],
    };
    let rows_of = |element| terms_of(element).iter().filter_map(|&term| vocabulary.row(term));
    let of_element = rows.items().iter().map(rows_of).collect();
    Ok((Network::new(vocabulary, plan.dim, !plan.schedule.seed)?, of_element))
}

fn nothing_linked(corpus: &Corpus, settings: &Settings, plan: Plan) -> Error {
    let cause = if corpus.sessions.len() == 0 {
        "there is no log".into()
    } else if plan.min_count > 1 && (corpus.clicks() > 0 || corpus.has_rewrites) {
        format!("none is left at --min-count {}; lower it", plan.min_count)
    } else if corpus.has_rewrites {
        "the log has no clicks, and the cosine rule cut every session; try --session-cosine off".into()
    } else {
        "the log has no clicks and no session with a second query".into()
    };
    Error::Insufficient(format!("{} learns from clicks and successive queries, and {cause}", settings.model))
}

struct S2v<'a> {
    instances: Instances,
    /// The session vectors: each session's information need.
    needs: SharedMatrix<'a>,
    elements: SharedNetwork<'a>,
    terms: Option<(SharedNetwork<'a>, &'a Ragged<u32>)>,
    width: usize,
}

struct Worker {
    block: Vec<u32>,
    element_top: TreeTop,
    term_top: Option<TreeTop>,
}

impl Learner for S2v<'_> {
    type Worker = Worker;

    fn blocks(&self) -> usize {
        self.instances.blocks.len()
    }

    fn worker(&self, threads: usize) -> Result<Worker> {
        let term_top = self.terms.as_ref().map(|(network, _)| network.output.top(threads)).transpose()?;
        Ok(Worker { block: Vec::new(), element_top: self.elements.output.top(threads)?, term_top })
    }

    fn learn(&self, worker: &mut Worker, block: usize, rate: f32, rng: &mut Rng) -> Result<Tally> {
        self.instances.blocks.read(block, &mut worker.block)?;
        let instances: Vec<Instance<'_>> = decode(&worker.block).collect();
        let mut step =
            Step { x: vec![0.0; self.width], gradient: vec![0.0; self.width], inputs: Vec::new(), rate, rng };
        let mut tally = Tally::default();
        for (at, &Instance { session, element, context }) in instances.iter().enumerate() {
            if let Some(next) = instances.get(at + 1) {
                worker.element_top.upcoming = Some(next.element);
                next.context.iter().for_each(|&row| self.elements.inputs.row(row as usize).prefetch());
                self.needs.row(next.session as usize).prefetch();
            }
            let need = self.needs.row(session as usize);
            tally += step.learn(&self.elements, &mut worker.element_top, need, context.iter(), &[element]);
            if let (Some((network, terms)), Some(top)) = (&self.terms, &mut worker.term_top) {
                tally += step.learn(network, top, need, context.iter().flat_map(|&row| &terms[row]), &terms[element]);
            }
        }
        Ok(tally)
    }

    fn retire(&self, mut worker: Worker) {
        self.elements.output.merge(&mut worker.element_top);
        if let (Some((network, _)), Some(top)) = (&self.terms, &mut worker.term_top) {
            network.output.merge(top);
        }
    }
}

/// One gradient step of either half of the network, and its scratch space.
struct Step<'a, 'r> {
    x: Vec<f32>,
    gradient: Vec<f32>,
    inputs: Vec<SharedRow<'a>>,
    rate: f32,
    rng: &'r mut Rng,
}

impl<'a> Step<'a, '_> {
    /// Predicts each of `targets` from one x: an element's terms all have the same context.
    #[inline]
    fn learn<'c>(
        &mut self,
        network: &SharedNetwork<'a>,
        top: &mut TreeTop,
        need: SharedRow<'a>,
        context: impl Iterator<Item = &'c u32>,
        targets: &[u32],
    ) -> Tally {
        let mut tally = Tally::default();
        if targets.is_empty() {
            return tally;
        }
        self.inputs.clear();
        self.inputs.extend(context.map(|&row| network.inputs.row(row as usize)));
        self.x.fill(0.0);
        self.gradient.fill(0.0);
        sum_rows(&mut self.x, &self.inputs, 1.0 / self.inputs.len().max(1) as f32);
        sum_rows(&mut self.x, &[need], 1.0);
        for (at, &target) in targets.iter().enumerate() {
            top.upcoming = targets.get(at + 1).copied().or(top.upcoming);
            if network.vocabulary.keeps(target, self.rng) {
                tally += network.output.learn(top, &self.x, target, self.rate, &mut self.gradient);
            }
        }
        self.inputs.push(need);
        add_to_rows(&self.inputs, &self.gradient, 1.0);
        tally
    }
}
