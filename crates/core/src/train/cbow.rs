//! CBOW (Mikolov et al., 2013): each term is predicted from the mean of the terms around it.
//!
//! It is the session2vec paper's w2v baseline, and the source of the cosines that cut sessions.

use fastrand::Rng;
use session2vec_kernels::{SharedRow, add_to_rows, padded, sum_rows};

use super::driver::{self, Learner, Tally};
use super::embedding::{Network, SharedNetwork};
use super::hierarchical::TreeTop;
use super::plan::{Defaults, Plan};
use super::save::Learnt;
use super::vocabulary::Vocabulary;
use crate::corpus::{Corpus, Terms, sentences};
use crate::{Observer, Result, Settings};

const DEFAULTS: Defaults = Defaults { dim: 100, rate: 0.05, subsample: 1e-3, visits: 1000, budget: 10_000_000 };
const TEXTS_A_BLOCK: usize = 512;

/// Trains on `--text`, or else on each distinct query and title.
pub(crate) fn train<'a>(
    corpus: &Corpus,
    terms: &'a Terms,
    settings: &Settings,
    observer: Observer<'_>,
) -> Result<Learnt<'a>> {
    let texts = if corpus.prose.is_empty() {
        let mut texts: Vec<&[u32]> = terms.of_query.iter().chain(terms.of_doc.iter()).collect();
        Rng::with_seed(settings.seed).shuffle(&mut texts);
        Texts::Log(texts)
    } else {
        Texts::Prose(corpus, terms)
    };
    let (mut counts, mut scratch) = (vec![0; terms.keys.len()], Scratch::default());
    for block in 0..texts.blocks() {
        texts.for_each(block, &mut scratch, |text| text.iter().for_each(|&term| counts[term as usize] += 1))?;
    }
    let plan = Plan::new(settings, DEFAULTS, &counts);
    let vocabulary = Vocabulary::new(&counts, terms.keys.sorted(|_| true), plan.min_count, plan.subsample);
    let mut network = Network::new(vocabulary, plan.dim, settings.seed)?;
    let learner = Cbow { texts, network: network.share(), window: settings.window, width: padded(plan.dim) };
    let losses = driver::run(&learner, plan.schedule, "Training CBOW", observer)?;
    Ok(Learnt { info: plan.info(losses), elements: None, terms: Some((terms, network.inputs)) })
}

enum Texts<'a> {
    Log(Vec<&'a [u32]>),
    Prose(&'a Corpus, &'a Terms),
}

#[derive(Default)]
struct Scratch {
    block: Vec<u32>,
    terms: Vec<u32>,
}

impl Texts<'_> {
    fn blocks(&self) -> usize {
        match self {
            Texts::Log(texts) => texts.len().div_ceil(TEXTS_A_BLOCK),
            Texts::Prose(corpus, _) => corpus.prose.blocks.len(),
        }
    }

    fn for_each(&self, block: usize, scratch: &mut Scratch, mut each: impl FnMut(&[u32])) -> Result<()> {
        match self {
            Texts::Log(texts) => texts[block * TEXTS_A_BLOCK..].iter().take(TEXTS_A_BLOCK).for_each(|text| each(text)),
            Texts::Prose(corpus, terms) => {
                corpus.prose.blocks.read(block, &mut scratch.block)?;
                for words in sentences(&scratch.block) {
                    terms.of_words(words, &mut scratch.terms);
                    each(&scratch.terms);
                }
            }
        }
        Ok(())
    }
}

struct Cbow<'a> {
    texts: Texts<'a>,
    network: SharedNetwork<'a>,
    window: usize,
    width: usize,
}

impl Learner for Cbow<'_> {
    type Worker = (TreeTop, Scratch);

    fn blocks(&self) -> usize {
        self.texts.blocks()
    }

    fn worker(&self, threads: usize) -> Result<Self::Worker> {
        Ok((self.network.output.top(threads)?, Scratch::default()))
    }

    fn learn(&self, (top, scratch): &mut Self::Worker, block: usize, rate: f32, rng: &mut Rng) -> Result<Tally> {
        let SharedNetwork { vocabulary, inputs, output } = &self.network;
        let (mut x, mut step) = (vec![0.0; self.width], vec![0.0; self.width]);
        let (mut rows, mut context, mut tally) = (Vec::new(), Vec::<SharedRow<'_>>::new(), Tally::default());
        self.texts.for_each(block, scratch, |text| {
            rows.clear();
            rows.extend(text.iter().filter_map(|&term| vocabulary.row(term)).filter(|&row| vocabulary.keeps(row, rng)));
            for (at, &target) in rows.iter().enumerate() {
                top.upcoming = rows.get(at + 1).copied();
                let reach = rng.usize(1..=self.window);
                let around = rows[at.saturating_sub(reach)..at].iter().chain(rows[at + 1..].iter().take(reach));
                context.clear();
                context.extend(around.map(|&row| inputs.row(row as usize)));
                if !context.is_empty() {
                    x.fill(0.0);
                    step.fill(0.0);
                    sum_rows(&mut x, &context, 1.0 / context.len() as f32);
                    tally += output.learn(top, &x, target, rate, &mut step);
                    add_to_rows(&context, &step, 1.0);
                }
            }
        })?;
        Ok(tally)
    }

    fn retire(&self, (mut top, _): Self::Worker) {
        self.network.output.merge(&mut top);
    }
}
