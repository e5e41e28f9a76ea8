//! The kinds of example that the model learns from, and how often each is drawn.

use std::ops::Range;

use fastrand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use session2vec_corpus::Counted;
use session2vec_data::{Kind, Result};
use session2vec_text::is_paired;

use super::training_set::TrainingSet;
use crate::elements::Elements;
use crate::stats::{LogStats, Pair, Pairs};

/// How finely a task tells its answers apart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sharpness {
    /// 1 / τ.
    pub inverse_temperature: f32,
    /// The share of the learning rate that it takes.
    pub rate_share: f32,
    /// The share of its tokens that an excerpt keeps.
    pub excerpt_share: f32,
}

const USUAL: Sharpness = Sharpness { inverse_temperature: 10.0, rate_share: 1.0, excerpt_share: 0.4 };
/// Clicks pull together documents that differ in one word, and those must stay apart.
const AMONG_CLICKED_DOCS: Sharpness = Sharpness { inverse_temperature: 20.0, rate_share: 0.5, excerpt_share: 0.3 };

impl Sharpness {
    fn of(set: &TrainingSet<'_>, source: Source, negatives: &Range<u32>) -> Self {
        let first_doc = Elements::of(set.corpus).number(Kind::Doc, 0);
        let text_finds_doc = *negatives == (first_doc..first_doc + set.corpus.docs.len() as u32)
            && !matches!(source, Source::NextClicks);
        // Single characters say little until training has had its full effect on them.
        let tokens = &set.encoder.lexicon.tokens;
        let are_words = || 2 * tokens.ids().filter(|&token| is_paired(&tokens[token])).count() < tokens.len();
        if text_finds_doc && set.corpus.clicks() > 0 && are_words() { AMONG_CLICKED_DOCS } else { USUAL }
    }
}

/// How an example's two sides are made from its two nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Objective {
    /// One node finds another.
    Linked,
    /// A few of a node's tokens find the whole node.
    Excerpt,
    /// A few of a passage's tokens find the rest of it.
    Cloze,
}

/// What a task's pairs are.
#[derive(Clone, Copy, Debug)]
enum Source {
    Clicks,
    Rewrites,
    NextClicks,
    Sites,
    /// Each node among the negatives that has this many tokens, with itself.
    Alone(usize),
}

/// How far a task has been drawn: enough to shuffle the same pairs again.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SamplerPosition {
    refills: usize,
    seed: u64,
    left: usize,
}

/// Pairs of nodes to draw from. A batch is all of one task, so its right sides are all of one kind.
#[derive(Debug)]
pub(crate) struct Task {
    pub objective: Objective,
    source: Source,
    /// How many draws a weight of 1 gets in an epoch of this task alone.
    draws_a_weight: f64,
    /// What is left of the draws from one bucket of the pairs.
    shuffled: Vec<(u32, u32)>,
    pub drawn: SamplerPosition,
    /// The nodes that negatives are drawn from.
    pub negatives: Range<u32>,
    /// For each of those, the chance that a drawn pair leads to it.
    pub chances: Vec<f32>,
    /// How many examples it has in an epoch.
    pub size: f64,
    pub sharpness: Sharpness,
}

impl Task {
    pub fn draw(&mut self, set: &TrainingSet<'_>, rng: &mut Rng) -> Result<(u32, u32)> {
        loop {
            if let Some(pair) = self.shuffled.pop() {
                self.drawn.left = self.shuffled.len();
                return Ok(pair);
            }
            self.drawn = SamplerPosition { refills: self.drawn.refills + 1, seed: rng.get_seed(), left: 0 };
            self.refill(set, rng)?;
        }
    }

    pub fn go_to(&mut self, drawn: SamplerPosition, set: &TrainingSet<'_>) -> Result<()> {
        self.drawn = drawn;
        self.shuffled = Vec::new();
        if drawn.refills > 0 {
            self.refill(set, &mut Rng::with_seed(drawn.seed))?;
            self.shuffled.truncate(drawn.left);
        }
        Ok(())
    }

    /// Systematic sampling: a pair comes up as near to its share as a whole number can be. A run that is shorter than
    /// an epoch then wastes little on repeats.
    fn refill(&mut self, set: &TrainingSet<'_>, rng: &mut Rng) -> Result<()> {
        let mut due = rng.f64();
        for (from, to, weight) in self.pairs(set, (self.drawn.refills - 1) % set.stats.buckets())? {
            due += f64::from(weight) * self.draws_a_weight;
            self.shuffled.extend(std::iter::repeat_n((from, to), due as usize));
            due = due.fract();
        }
        rng.shuffle(&mut self.shuffled);
        Ok(())
    }

    /// A task with `share` examples an epoch for each pair.
    fn new(
        set: &TrainingSet<'_>,
        objective: Objective,
        source: Source,
        negatives: Range<u32>,
        share: f64,
    ) -> Result<Self> {
        let shuffled = Vec::new();
        let drawn = SamplerPosition::default();
        let chances = vec![0.0; negatives.len()];
        let sharpness = Sharpness::of(set, source, &negatives);
        let mut task =
            Task { objective, source, draws_a_weight: 0.0, shuffled, drawn, negatives, chances, size: 0.0, sharpness };
        let mut pairs = 0.0;
        let mut total = 0.0;
        for bucket in 0..set.stats.buckets() {
            for (_, to, weight) in task.pairs(set, bucket)? {
                task.chances[(to - task.negatives.start) as usize] += weight;
                pairs += 1.0;
                total += f64::from(weight);
            }
        }
        task.chances.iter_mut().for_each(|chance| *chance /= total as f32);
        Ok(Task { draws_a_weight: pairs / total, size: share * pairs, ..task })
    }

    /// One bucket's `(from, to, weight)` whose nodes have vectors.
    fn pairs(&self, set: &TrainingSet<'_>, bucket: usize) -> Result<Vec<(u32, u32, f32)>> {
        let TrainingSet { corpus, encoder, stats, .. } = set;
        let elements = Elements::of(corpus);
        let doc = |id: u32| elements.number(Kind::Doc, id);
        let site_of = |id: u32| corpus.site(id).map(|site| elements.number(Kind::Site, site));
        let weighted = |pairs: &Pairs, weight: fn(Pair, &LogStats) -> f32| -> Result<_> {
            let taught = pairs.bucket(bucket)?.into_iter().filter(|pair| set.replay.has_pair(pair.from, pair.to));
            Ok(taught.map(move |pair| (pair.from, pair.to, weight(pair, stats))))
        };
        let both_ways = |(from, to, weight): (u32, u32, f32)| [(from, to, weight), (to, from, weight)];
        let share_of = |ids: Range<u32>| ids.skip(bucket).step_by(stats.buckets());
        let mut pairs: Vec<_> = match self.source {
            Source::Clicks => {
                let later = weighted(&stats.later_clicks, damped_click_weight)?
                    .map(|(from, to, weight)| (from, to, weight / 2.0));
                weighted(&stats.clicks, damped_click_weight)?
                    .chain(later)
                    .map(|(from, to, weight)| (from, doc(to), weight))
                    .collect()
            }
            Source::Rewrites => weighted(&stats.rewrites, step_weight)?.flat_map(both_ways).collect(),
            Source::NextClicks => weighted(&stats.next_clicks, step_weight)?
                .flat_map(|(from, to, weight)| both_ways((doc(from), doc(to), weight)))
                .collect(),
            Source::Sites => {
                let clicked = weighted(&stats.clicks, damped_click_weight)?
                    .filter_map(|(from, to, weight)| Some((from, site_of(to)?, weight)));
                let pages = share_of(corpus.docs.keys.ids()).filter(|&id| set.replay.has_node(doc(id)));
                clicked.chain(pages.filter_map(|id| Some((doc(id), site_of(id)?, 1.0)))).collect()
            }
            Source::Alone(fewest_tokens) => share_of(self.negatives.clone())
                .filter(|&node| set.replay.has_node(node) && encoder.lexicon.texts[node].len() >= fewest_tokens)
                .map(|node| (node, node, 1.0))
                .collect(),
        };
        pairs.retain(|&(from, to, _)| encoder.has_vector(from) && encoder.has_vector(to));
        Ok(pairs)
    }
}

/// count^0.6. The ranker has the counts of frequent pairs, and the vectors are for the rest, so frequency is damped.
fn step_weight(pair: Pair, _: &LogStats) -> f32 {
    pair.strength.total.powf(0.6)
}

/// count / (query's count · document's count)^0.2. Damping each pair by itself would let the many stray clicks of a
/// popular query or document, which are all distinct, outweigh its few right ones.
fn damped_click_weight(Pair { from, to, strength, .. }: Pair, stats: &LogStats) -> f32 {
    let [query, doc] = [stats.queries[from as usize], stats.docs[to as usize]];
    strength.total / (query.total.max(strength.total) * doc.total.max(strength.total)).powf(0.2)
}

/// Every task that there are examples for.
pub(crate) fn tasks(set: &TrainingSet<'_>) -> Result<Vec<Task>> {
    let elements = Elements::of(set.corpus);
    let nodes = |(kind, items): (Kind, &Counted)| elements.number(kind, 0)..elements.number(kind, items.len() as u32);
    let [queries, docs, sites] = set.corpus.elements().map(nodes);
    let all = [
        (Objective::Linked, Source::Clicks, docs.clone(), 1.0),
        (Objective::Linked, Source::Rewrites, queries.clone(), 0.5),
        (Objective::Linked, Source::NextClicks, docs.clone(), 0.1),
        (Objective::Linked, Source::Sites, sites.clone(), 0.15),
        (Objective::Excerpt, Source::Alone(1), if docs.is_empty() { queries } else { docs }, 1.0),
        (Objective::Cloze, Source::Alone(2), sites.end..set.encoder.lexicon.texts.len() as u32, 1.0),
    ];
    let task = |(objective, source, negatives, share)| Task::new(set, objective, source, negatives, share);
    let mut tasks = all.into_par_iter().map(task).collect::<Result<Vec<_>>>()?;
    // A large catalogue or text must not crowd out the log.
    let linked: f64 = tasks.iter().filter(|task| task.objective == Objective::Linked).map(|task| task.size).sum();
    for task in tasks.iter_mut().filter(|_| linked > 0.0) {
        task.size = match task.objective {
            Objective::Linked => task.size,
            Objective::Excerpt => (0.3 * linked).min(4.0 * task.size),
            Objective::Cloze => task.size.min(linked.max(50_000.0)),
        };
    }
    // With nothing to tell its answer from, a task teaches nothing.
    tasks.retain(|task| task.size > 0.0 && task.negatives.len() > 1);
    Ok(tasks)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::joint::training_set::Hyperparameters;
    use session2vec_corpus::Corpus;
    use session2vec_corpus::Inputs;
    use session2vec_corpus::Job;
    use session2vec_corpus::Phrases;
    use session2vec_corpus::Terms;

    #[test]
    fn a_popular_querys_stray_clicks_do_not_outweigh_its_answer() {
        let strays: String = (0..100).map(|n| format!("sofa,stray{n},1\n")).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        let job = Job::plain();
        std::fs::write(&file, format!("query,doc,count\nsofa,answer,900\n{strays}")).unwrap();
        let corpus = Corpus::read(&Inputs { logs: vec![file.path().into()], ..Inputs::default() }, job).unwrap();
        let terms = Terms::of(&corpus, Phrases::Listed, job).unwrap();
        let set = TrainingSet::of(&corpus, &terms, Hyperparameters::of(&corpus, job), job).unwrap().0;
        let chance = tasks(&set).unwrap()[0].chances[corpus.docs.keys.find("answer").unwrap() as usize];
        // Under its 90% of the clicks, since frequency is damped.
        assert!((0.6..0.8).contains(&chance), "{chance}");
    }
}
