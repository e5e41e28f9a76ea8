//! CBOW (Mikolov et al., 2013): each term is predicted from the mean of the terms around it.
//!
//! It is the session2vec paper's w2v baseline, and the source of the cosines that cut sessions.

use fastrand::Rng;
use session2vec_corpus::{Corpus, Job, Terms, sentences};
use session2vec_data::Result;
use session2vec_format::{FileWriter, Info};
use session2vec_kernels::{SharedRow, add_to_rows, padded, sum_rows};
use session2vec_store::Ragged;
use session2vec_train::{Checkpoints, Loss, Needs, State, Trainer, TrainingInput};

use crate::save::TrainedVectors;
use crate::word2vec::driver;
use crate::word2vec::driver::{BlockStep, Learner};
use crate::word2vec::embedding::{Embedding, Network, SharedNetwork};
use crate::word2vec::hierarchical::TreeTop;
use crate::word2vec::plan::{Defaults, Plan};
use crate::word2vec::vocabulary::Vocabulary;

const DEFAULTS: Defaults = Defaults {
    dim: 100,
    rate: 0.05,
    most_rate: 0.05,
    subsample: 1e-3,
    visits: 1000,
    budget: 10_000_000,
    most_min_count: 5,
};
const TEXTS_A_BLOCK: usize = 512;

/// word2vec's CBOW.
#[derive(Debug)]
pub struct Cbow;

impl Trainer for Cbow {
    fn needs(&self) -> Needs {
        Needs::TERMS
    }

    fn train(&self, input: TrainingInput<'_>, file: FileWriter<'_>, job: Job<'_>) -> Result<()> {
        let (info, vectors) = train(input.corpus, input.terms(), usize::MAX, input.checkpoints, job)?;
        TrainedVectors { info, elements: None, terms: Some((input.terms(), vectors)) }.save(file, input.corpus, job)
    }
}

/// Trains on `--text`, or else on each distinct query and title, or a sample of those with about `most_words` words.
pub(crate) fn train(
    corpus: &Corpus,
    terms: &Terms,
    most_words: usize,
    checkpoints: &Checkpoints,
    job: Job<'_>,
) -> Result<(Info, Embedding)> {
    let settings = job.settings;
    let texts = if corpus.plain_text.is_empty() {
        let words = terms.of_query.lists().values.len() + terms.of_doc.lists().values.len();
        let all = 0..(terms.of_query.len() + terms.of_doc.len()) as u32;
        let mut order = Vec::from_iter(all.step_by(words.div_ceil(most_words).max(1)));
        Rng::with_seed(settings.seed).shuffle(&mut order);
        Texts::Log(order, terms)
    } else {
        Texts::PlainText(corpus, terms)
    };
    let mut counts = vec![0; terms.keys.len()];
    let mut scratch = Scratch::default();
    for block in 0..texts.blocks() {
        texts.for_each(block, &mut scratch, |text| text.iter().for_each(|&term| counts[term as usize] += 1))?;
    }
    let plan =
        Plan::new(settings, DEFAULTS, &counts).fitted(&[(&counts, 2)], corpus.element_count() + counts.len(), job)?;
    let vocabulary = Vocabulary::new(&counts, terms.in_order().iter().copied(), plan.min_count, plan.subsample);
    let mut network = Network::new(vocabulary, plan.dim, settings.seed)?;
    let mut learner = CbowLearner { texts, network: network.share(), window: settings.window, width: padded(plan.dim) };
    let losses = driver::run(&mut learner, plan.schedule, "Training CBOW", checkpoints, job)?;
    Ok((plan.info(losses), network.inputs))
}

enum Texts<'a> {
    /// The numbers of the queries, and after them of the documents, in the order in which they are taken.
    Log(Vec<u32>, &'a Terms),
    PlainText(&'a Corpus, &'a Terms),
}

#[derive(Default)]
struct Scratch {
    block: Vec<u32>,
    terms: Vec<u32>,
}

impl Texts<'_> {
    fn blocks(&self) -> usize {
        match self {
            Texts::Log(order, _) => order.len().div_ceil(TEXTS_A_BLOCK),
            Texts::PlainText(corpus, _) => corpus.plain_text.blocks.len(),
        }
    }

    fn for_each(&self, block: usize, scratch: &mut Scratch, mut each: impl FnMut(&[u32])) -> Result<()> {
        match self {
            Texts::Log(order, Terms { of_query, of_doc, .. }) => {
                let text =
                    |&at: &u32| at.checked_sub(of_query.len() as u32).map_or_else(|| &of_query[at], |doc| &of_doc[doc]);
                // The texts lie all over memory, so they are fetched together.
                let texts: Ragged<u32> = order[block * TEXTS_A_BLOCK..]
                    .iter()
                    .take(TEXTS_A_BLOCK)
                    .map(|at| text(at).iter().copied())
                    .collect();
                texts.iter().for_each(each);
            }
            Texts::PlainText(corpus, terms) => {
                corpus.plain_text.blocks.read(block, &mut scratch.block)?;
                for words in sentences(&scratch.block) {
                    terms.of_words(words, &mut scratch.terms);
                    each(&scratch.terms);
                }
            }
        }
        Ok(())
    }
}

struct CbowLearner<'a> {
    texts: Texts<'a>,
    network: SharedNetwork<'a>,
    window: usize,
    width: usize,
}

impl Learner for CbowLearner<'_> {
    type Worker = (TreeTop, Scratch);

    fn blocks(&self) -> usize {
        self.texts.blocks()
    }

    fn worker(&self, threads: usize) -> Result<Self::Worker> {
        Ok((self.network.output.top(threads)?, Scratch::default()))
    }

    fn learn(
        &self,
        (top, scratch): &mut Self::Worker,
        BlockStep { block, rate, .. }: BlockStep,
        rng: &mut Rng,
    ) -> Result<Loss> {
        let SharedNetwork { vocabulary, inputs, output } = &self.network;
        let mut x = vec![0.0; self.width];
        let mut step = vec![0.0; self.width];
        let mut rows = Vec::new();
        let mut context = Vec::<SharedRow<'_>>::new();
        let mut total = Loss::default();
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
                    total += output.learn(top, &x, target, rate, &mut step);
                    add_to_rows(&context, &step, 1.0);
                }
            }
        })?;
        Ok(total)
    }

    fn retire(&self, (mut top, _): Self::Worker) {
        self.network.output.merge(&mut top);
    }

    fn state(&mut self) -> State<'_> {
        State { tables: self.network.tables().into(), on_disk: None }
    }
}
