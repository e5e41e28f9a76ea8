//! The kinds of example that the model learns from, and how often each is drawn.

use std::ops::Range;

use fastrand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::material::Material;
use super::pairs::{Pair, Pairs};
use crate::corpus::Counted;
use crate::train::elements::Elements;
use crate::{Kind, Result};

/// How an example's two sides are made from its two nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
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
    /// Each of the rivals that has this many tokens, with itself.
    Alone(usize),
}

/// How far a task has been drawn: enough to deal the same deck again.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Drawn {
    decks: usize,
    seed: u64,
    left: usize,
}

/// Pairs of nodes to draw from. A batch is all of one task, so its right sides are rivals of one kind.
#[derive(Debug)]
pub(crate) struct Task {
    pub style: Style,
    source: Source,
    /// How many draws a weight of 1 gets in an epoch of this task alone.
    draws_a_weight: f64,
    /// What is left of the draws from one bucket of the evidence.
    deck: Vec<(u32, u32)>,
    pub drawn: Drawn,
    /// The nodes that rivals are drawn from.
    pub rivals: Range<u32>,
    /// For each of those, the chance that a drawn pair leads to it.
    pub chances: Vec<f32>,
    /// How many examples it has in an epoch.
    pub size: f64,
}

impl Task {
    pub fn draw(&mut self, material: &Material<'_>, rng: &mut Rng) -> Result<(u32, u32)> {
        loop {
            if let Some(pair) = self.deck.pop() {
                self.drawn.left = self.deck.len();
                return Ok(pair);
            }
            self.drawn = Drawn { decks: self.drawn.decks + 1, seed: rng.get_seed(), left: 0 };
            self.deal(material, rng)?;
        }
    }

    pub fn go_to(&mut self, drawn: Drawn, material: &Material<'_>) -> Result<()> {
        (self.drawn, self.deck) = (drawn, Vec::new());
        if drawn.decks > 0 {
            self.deal(material, &mut Rng::with_seed(drawn.seed))?;
            self.deck.truncate(drawn.left);
        }
        Ok(())
    }

    /// In a deck a pair comes up as near to its share as a whole number can be. A run that is shorter than an epoch
    /// then wastes little on repeats.
    fn deal(&mut self, material: &Material<'_>, rng: &mut Rng) -> Result<()> {
        let mut due = rng.f64();
        for (from, to, weight) in self.pairs(material, (self.drawn.decks - 1) % material.evidence.buckets())? {
            due += f64::from(weight) * self.draws_a_weight;
            self.deck.extend(std::iter::repeat_n((from, to), due as usize));
            due = due.fract();
        }
        rng.shuffle(&mut self.deck);
        Ok(())
    }

    /// A task with `share` examples an epoch for each pair.
    fn new(material: &Material<'_>, style: Style, source: Source, rivals: Range<u32>, share: f64) -> Result<Self> {
        let (deck, drawn, chances) = (Vec::new(), Drawn::default(), vec![0.0; rivals.len()]);
        let mut task = Task { style, source, draws_a_weight: 0.0, deck, drawn, rivals, chances, size: 0.0 };
        let (mut pairs, mut total) = (0.0, 0.0);
        for bucket in 0..material.evidence.buckets() {
            for (_, to, weight) in task.pairs(material, bucket)? {
                task.chances[(to - task.rivals.start) as usize] += weight;
                (pairs, total) = (pairs + 1.0, total + f64::from(weight));
            }
        }
        task.chances.iter_mut().for_each(|chance| *chance /= total as f32);
        Ok(Task { draws_a_weight: pairs / total, size: share * pairs, ..task })
    }

    /// One bucket's `(from, to, weight)` whose nodes have vectors.
    fn pairs(&self, material: &Material<'_>, bucket: usize) -> Result<Vec<(u32, u32, f32)>> {
        let Material { corpus, encoder, evidence, .. } = material;
        let elements = Elements::of(corpus);
        let doc = |id: u32| elements.number(Kind::Doc, id);
        let site_of = |id: u32| corpus.site(id).map(|site| elements.number(Kind::Site, site));
        let weighted = |pairs: &Pairs, weight: fn(Pair, &Evidence) -> f32| -> Result<_> {
            Ok(pairs.bucket(bucket)?.into_iter().map(move |pair| (pair.from, pair.to, weight(pair, evidence))))
        };
        let both_ways = |(from, to, weight): (u32, u32, f32)| [(from, to, weight), (to, from, weight)];
        let share_of = |ids: Range<u32>| ids.skip(bucket).step_by(evidence.buckets());
        let mut pairs: Vec<_> = match self.source {
            Source::Clicks => {
                let later =
                    weighted(&evidence.later_clicks, click_weight)?.map(|(from, to, weight)| (from, to, weight / 2.0));
                weighted(&evidence.clicks, click_weight)?
                    .chain(later)
                    .map(|(from, to, weight)| (from, doc(to), weight))
                    .collect()
            }
            Source::Rewrites => weighted(&evidence.rewrites, step_weight)?.flat_map(both_ways).collect(),
            Source::NextClicks => weighted(&evidence.next_clicks, step_weight)?
                .flat_map(|(from, to, weight)| both_ways((doc(from), doc(to), weight)))
                .collect(),
            Source::Sites => {
                let clicked = weighted(&evidence.clicks, click_weight)?
                    .filter_map(|(from, to, weight)| Some((from, site_of(to)?, weight)));
                let pages = share_of(corpus.docs.keys.ids()).filter(|&id| material.teaches(doc(id)));
                clicked.chain(pages.filter_map(|id| Some((doc(id), site_of(id)?, 1.0)))).collect()
            }
            Source::Alone(fewest_tokens) => share_of(self.rivals.clone())
                .filter(|&node| material.teaches(node) && encoder.lexicon.texts[node].len() >= fewest_tokens)
                .map(|node| (node, node, 1.0))
                .collect(),
        };
        pairs.retain(|&(from, to, _)| encoder.has_vector(from) && encoder.has_vector(to));
        Ok(pairs)
    }
}

/// The ranker has the counts of frequent pairs, and the vectors are for the rest, so frequency is damped.
fn step_weight(pair: Pair, _: &Evidence) -> f32 {
    pair.strength.total.powf(0.6)
}

/// As much, but by how frequent the two ends are. Otherwise the many stray clicks of a popular query or document, which
/// are all distinct, would outweigh its few right ones.
fn click_weight(Pair { from, to, strength, .. }: Pair, evidence: &Evidence) -> f32 {
    let [query, doc] = [evidence.queries[from as usize], evidence.docs[to as usize]];
    strength.total / (query.total.max(strength.total) * doc.total.max(strength.total)).powf(0.2)
}

/// Every task that there are examples for.
pub(crate) fn tasks(material: &Material<'_>) -> Result<Vec<Task>> {
    let elements = Elements::of(material.corpus);
    let nodes = |(kind, items): (Kind, &Counted)| elements.number(kind, 0)..elements.number(kind, items.len() as u32);
    let [queries, docs, sites] = material.corpus.elements().map(nodes);
    let all = [
        (Style::Linked, Source::Clicks, docs.clone(), 1.0),
        (Style::Linked, Source::Rewrites, queries.clone(), 0.5),
        (Style::Linked, Source::NextClicks, docs.clone(), 0.1),
        (Style::Linked, Source::Sites, sites.clone(), 0.15),
        (Style::Excerpt, Source::Alone(1), if docs.is_empty() { queries } else { docs }, 1.0),
        (Style::Cloze, Source::Alone(2), sites.end..material.encoder.lexicon.texts.len() as u32, 1.0),
    ];
    let task = |(style, source, rivals, share)| Task::new(material, style, source, rivals, share);
    let mut tasks = all.into_par_iter().map(task).collect::<Result<Vec<_>>>()?;
    // A large catalogue or text must not crowd out the log.
    let linked: f64 = tasks.iter().filter(|task| task.style == Style::Linked).map(|task| task.size).sum();
    for task in tasks.iter_mut().filter(|_| linked > 0.0) {
        task.size = match task.style {
            Style::Linked => task.size,
            Style::Excerpt => (0.3 * linked).min(4.0 * task.size),
            Style::Cloze => task.size.min(linked.max(50_000.0)),
        };
    }
    // With nothing to tell its answer from, a task teaches nothing.
    tasks.retain(|task| task.size > 0.0 && task.rivals.len() > 1);
    Ok(tasks)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Inputs;
    use crate::corpus::{Corpus, Phrases, Terms};
    use crate::job::Job;
    use crate::train::joint::material::Design;

    #[test]
    fn a_popular_querys_stray_clicks_do_not_outweigh_its_answer() {
        let strays: String = (0..100).map(|n| format!("sofa,stray{n},1\n")).collect();
        let (file, job) = (tempfile::NamedTempFile::new().unwrap(), Job::plain());
        std::fs::write(&file, format!("query,doc,count\nsofa,answer,900\n{strays}")).unwrap();
        let corpus = Corpus::read(&Inputs { logs: vec![file.path().into()], ..Inputs::default() }, job).unwrap();
        let terms = Terms::of(&corpus, Phrases::Listed, job).unwrap();
        let material = Material::of(&corpus, &terms, Design::of(&corpus, job), job).unwrap().0;
        let chance = tasks(&material).unwrap()[0].chances[corpus.docs.keys.find("answer").unwrap() as usize];
        // Under its 90% of the clicks, since frequency is damped.
        assert!((0.6..0.8).contains(&chance), "{chance}");
    }
}
