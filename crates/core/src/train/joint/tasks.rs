//! The kinds of example that the model learns from, and how often each is drawn.

use fastrand::Rng;

use super::encoder::Encoder;
use super::evidence::{Evidence, Pair};
use crate::Kind;
use crate::corpus::Corpus;
use crate::knob::knob;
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
    pub rivals: std::ops::Range<u32>,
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

    /// How many distinct pairs it has.
    pub fn len(&self) -> usize {
        self.pairs.len()
    }
}

/// Every task that the corpus has examples for.
pub(crate) fn tasks(corpus: &Corpus, encoder: &Encoder, evidence: &Evidence) -> Vec<Task> {
    let elements = Elements::of(corpus);
    let [queries, docs, sites] =
        corpus.elements().map(|(kind, items)| elements.number(kind, 0)..elements.number(kind, items.len() as u32));
    let passages = sites.end..encoder.lexicon.texts.len() as u32;
    let doc = |id| elements.number(Kind::Doc, id);
    // Frequent pairs count for less than their frequency: the ranker has their counts, and the vectors are for the rest.
    let (power, recent) = (knob("POW", 0.6), knob("RECENT", 0.0));
    let weight = |pair: &Pair| (pair.strength.total + recent * pair.strength.recent).powf(power);
    let later = knob("LATER", 0.5);

    let task = |style, rivals: &std::ops::Range<u32>, share: f64, pairs: &mut dyn Iterator<Item = (u32, u32, f32)>| {
        let mut task = Task {
            style,
            pairs: Vec::new(),
            deck: Vec::new(),
            rivals: rivals.clone(),
            chances: vec![0.0; rivals.len()],
            size: 0.0,
        };
        let mut total = 0.0;
        for (from, to, weight) in pairs.filter(|&(from, to, _)| encoder.has_vector(from) && encoder.has_vector(to)) {
            total += f64::from(weight);
            task.pairs.push((from, to, weight));
            task.chances[(to - rivals.start) as usize] += weight;
        }
        task.chances.iter_mut().for_each(|chance| *chance /= total as f32);
        task.pairs.iter_mut().for_each(|(_, _, weight)| *weight /= total as f32);
        task.size = share * task.len() as f64;
        task
    };
    let clicks = evidence.clicks.iter().map(|pair| (pair.from, doc(pair.to), weight(pair)));
    let later_clicks = evidence.later_clicks.iter().map(|pair| (pair.from, doc(pair.to), later * weight(pair)));
    let both_ways = |pair: &Pair| [(pair.from, pair.to, weight(pair)), (pair.to, pair.from, weight(pair))];
    let site_of = |id: u32| corpus.site(id).map(|site| elements.number(Kind::Site, site));
    let to_sites = evidence.clicks.iter().filter_map(|pair| Some((pair.from, site_of(pair.to)?, weight(pair))));
    let pages = corpus.docs.keys.ids().filter_map(|id| Some((doc(id), site_of(id)?, 1.0)));
    let selves = |nodes: &std::ops::Range<u32>, fewest_tokens: usize| {
        nodes
            .clone()
            .filter(move |&node| encoder.lexicon.texts[node].len() >= fewest_tokens)
            .map(|node| (node, node, 1.0))
    };
    let next_clicks =
        evidence.next_clicks.iter().flat_map(both_ways).map(|(from, to, weight)| (doc(from), doc(to), weight));

    let mut tasks = vec![
        task(Style::Linked, &docs, 1.0, &mut clicks.chain(later_clicks)),
        task(Style::Linked, &queries, knob("REW", 0.5) as f64, &mut evidence.rewrites.iter().flat_map(both_ways)),
        task(Style::Linked, &docs, knob("COCLICK", 0.1) as f64, &mut { next_clicks }),
        task(Style::Linked, &sites, knob("SITE", 0.15) as f64, &mut to_sites.chain(pages)),
    ];
    let linked: f64 = tasks.iter().map(|task| task.size).sum();
    let mut excerpts = task(
        Style::Excerpt,
        if docs.is_empty() { &queries } else { &docs },
        1.0,
        &mut selves(if docs.is_empty() { &queries } else { &docs }, 1),
    );
    if linked > 0.0 && excerpts.size > 0.0 {
        excerpts.size = (linked * knob("SELF", 0.3) as f64).min(4.0 * excerpts.size);
    }
    tasks.extend([
        excerpts,
        task(Style::Cloze, &passages, 1.0, &mut selves(&passages, 2)),
        task(Style::Cloze, &docs, knob("CLOZE", 0.0) as f64, &mut selves(&docs, 2)),
    ]);
    // With nothing to tell its answer from, a task teaches nothing.
    tasks.retain(|task| task.size > 0.0 && task.rivals.len() > 1);
    tasks
}
