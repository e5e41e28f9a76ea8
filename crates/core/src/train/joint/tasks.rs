//! The kinds of example that the model learns from, and how often each is drawn.

use std::ops::Range;

use fastrand::Rng;

use super::encoder::Encoder;
use super::evidence::{Evidence, Pair};
use crate::Kind;
use crate::corpus::{Corpus, Counted};
use crate::train::elements::Elements;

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

/// Pairs of nodes to draw from. A batch is all of one task, so its right sides are rivals of one kind.
#[derive(Debug)]
pub(crate) struct Task {
    pub style: Style,
    /// Two nodes, and their share of the draws.
    pairs: Vec<(u32, u32, f32)>,
    /// What is left of this round's draws.
    deck: Vec<(u32, u32)>,
    /// The nodes that rivals are drawn from.
    pub rivals: Range<u32>,
    /// For each of those, the chance that a drawn pair leads to it.
    pub chances: Vec<f32>,
    /// How many examples it has in an epoch.
    pub size: f64,
}

impl Task {
    /// Draws in rounds, in each of which a pair comes up as near to its share as a whole number can be. A run that
    /// is shorter than an epoch then wastes little on repeats.
    pub fn draw(&mut self, rng: &mut Rng) -> (u32, u32) {
        loop {
            if let Some(pair) = self.deck.pop() {
                return pair;
            }
            let mut due = rng.f64();
            for &(from, to, share) in &self.pairs {
                due += f64::from(share) * self.pairs.len() as f64;
                self.deck.extend(std::iter::repeat_n((from, to), due as usize));
                due = due.fract();
            }
            rng.shuffle(&mut self.deck);
        }
    }

    /// A task of those `(from, to, weight)` whose nodes have vectors, with `share` examples an epoch for each.
    fn new(
        encoder: &Encoder,
        style: Style,
        rivals: &Range<u32>,
        share: f64,
        pairs: impl Iterator<Item = (u32, u32, f32)>,
    ) -> Self {
        let mut pairs: Vec<_> =
            pairs.filter(|&(from, to, _)| encoder.has_vector(from) && encoder.has_vector(to)).collect();
        let total: f64 = pairs.iter().map(|&(_, _, weight)| f64::from(weight)).sum();
        let mut chances = vec![0.0; rivals.len()];
        for (_, to, weight) in &mut pairs {
            *weight /= total as f32;
            chances[(*to - rivals.start) as usize] += *weight;
        }
        Task { style, size: share * pairs.len() as f64, pairs, deck: Vec::new(), rivals: rivals.clone(), chances }
    }
}

/// Every task that the corpus has examples for.
pub(crate) fn tasks(corpus: &Corpus, encoder: &Encoder, evidence: &Evidence) -> Vec<Task> {
    let elements = Elements::of(corpus);
    let nodes = |(kind, items): (Kind, &Counted)| elements.number(kind, 0)..elements.number(kind, items.len() as u32);
    let [queries, docs, sites] = corpus.elements().map(nodes);
    let doc = |id: u32| docs.start + id;
    let site_of = |id: u32| corpus.site(id).map(|site| sites.start + site);
    // The ranker has the counts of frequent pairs, and the vectors are for the rest, so frequency is damped.
    let weight = |pair: &Pair| pair.strength.total.powf(0.6);
    let both_ways = |pair: &Pair| [(pair.from, pair.to, weight(pair)), (pair.to, pair.from, weight(pair))];

    let clicks = evidence.clicks.iter().map(|pair| (pair.from, doc(pair.to), weight(pair)));
    let later_clicks = evidence.later_clicks.iter().map(|pair| (pair.from, doc(pair.to), weight(pair) / 2.0));
    let next_clicks =
        evidence.next_clicks.iter().flat_map(both_ways).map(|(from, to, weight)| (doc(from), doc(to), weight));
    let clicked_sites = evidence.clicks.iter().filter_map(|pair| Some((pair.from, site_of(pair.to)?, weight(pair))));
    let pages = corpus.docs.keys.ids().filter_map(|id| Some((doc(id), site_of(id)?, 1.0)));
    let mut tasks = vec![
        Task::new(encoder, Style::Linked, &docs, 1.0, clicks.chain(later_clicks)),
        Task::new(encoder, Style::Linked, &queries, 0.5, evidence.rewrites.iter().flat_map(both_ways)),
        Task::new(encoder, Style::Linked, &docs, 0.1, next_clicks),
        Task::new(encoder, Style::Linked, &sites, 0.15, clicked_sites.chain(pages)),
    ];

    let alone = |style, nodes: &Range<u32>, fewest_tokens: usize| {
        let long_enough = nodes.clone().filter(|&node| encoder.lexicon.texts[node].len() >= fewest_tokens);
        Task::new(encoder, style, nodes, 1.0, long_enough.map(|node| (node, node, 1.0)))
    };
    let mut excerpts = alone(Style::Excerpt, if docs.is_empty() { &queries } else { &docs }, 1);
    let mut passages = alone(Style::Cloze, &(sites.end..encoder.lexicon.texts.len() as u32), 2);
    // A large catalogue or text must not crowd out the log.
    let linked: f64 = tasks.iter().map(|task| task.size).sum();
    if linked > 0.0 {
        excerpts.size = (0.3 * linked).min(4.0 * excerpts.size);
        passages.size = passages.size.min(linked.max(50_000.0));
    }
    tasks.extend([excerpts, passages]);
    // With nothing to tell its answer from, a task teaches nothing.
    tasks.retain(|task| task.size > 0.0 && task.rivals.len() > 1);
    tasks
}
