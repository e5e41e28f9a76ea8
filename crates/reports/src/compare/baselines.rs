//! What a site could rank by with no vectors: its search engine, its click counts, and both.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use session2vec_data::{Kind, Result};
use session2vec_metrics::{Bm25, Boostable, rank_with_boosts};
use session2vec_pipeline::Study;
use session2vec_search::Item;

use super::task::{DEPTH, Task};

/// A next query is never the query itself, so a ranking has one to spare.
const LENGTH: usize = DEPTH + 1;
/// The boosts reorder this many of each field's best matches, as an engine's rescoring does.
const WINDOW: usize = 200;

/// Adds a row to `task` for each baseline. They use every query of the training part, as a site's own engine could.
pub(super) fn add_baselines(task: &mut Task, study: &Study) -> Result<()> {
    let items = study.candidates(task.kind);
    let engine = Engine::new(&items, study, task.kind)?;
    let results: Vec<Vec<Boostable>> = task.cases.par_iter().map(|case| engine.results(&case.query)).collect();
    let mut popular: Vec<u32> = (0..items.len() as u32).collect();
    popular.sort_by_key(|&item| Reverse(items[item as usize].count));
    popular.truncate(LENGTH);
    let keys = |parts: &[&[u32]]| parts.concat().into_iter().map(|item| items[item as usize].key.as_str()).collect();

    let by_words: Vec<_> = results.iter().map(|results| best_by(results, |result| result.title)).collect();
    let by_clicks: Vec<_> = results.iter().map(|results| best_by(results, |result| result.clicks)).collect();
    let boosted = rank_with_boosts(&results, LENGTH, |at, top| {
        task.cases[at].searches as f64 * task.outcome(&task.cases[at], keys(&[top, &popular])).0
    });

    let counts = if task.kind == Kind::Doc { "click counts" } else { "rewrite counts" };
    task.add("popularity", true, vec![keys(&[&popular]); results.len()]);
    task.add(counts, true, by_clicks.iter().map(|own| keys(&[own, &popular])).collect());
    task.add("BM25", true, by_words.iter().map(|found| keys(&[found])).collect());
    let both = by_clicks.iter().zip(&by_words).map(|(own, found)| keys(&[own, found, &popular]));
    task.add(&format!("BM25 with {counts}"), true, both.collect());
    task.add("BM25 with boosts", true, boosted.iter().map(|found| keys(&[found, &popular])).collect());
    Ok(())
}

fn best_by(results: &[Boostable], figure: fn(&Boostable) -> f32) -> Vec<u32> {
    let mut found: Vec<_> = results.iter().filter(|result| figure(result) > 0.0).collect();
    found.sort_by(|a, b| figure(b).total_cmp(&figure(a)));
    found.into_iter().take(LENGTH).map(|result| result.item).collect()
}

/// An index with two fields, and a table of clicks.
struct Engine<'a> {
    items: &'a [Item],
    titles: Bm25,
    past_queries: Bm25,
    /// For each query, the items that it led to, with how often, most often first.
    clicks: HashMap<&'a str, Vec<(usize, u32)>>,
}

impl<'a> Engine<'a> {
    fn new(items: &'a [Item], study: &'a Study, kind: Kind) -> Result<Self> {
        let numbers: HashMap<&str, usize> = items.iter().map(|item| item.key.as_str()).zip(0..).collect();
        let mut past_queries = vec![Vec::new(); items.len()];
        let mut clicks = HashMap::new();
        // In order, so that the index does not depend on the hashes.
        for (query, chosen) in BTreeMap::from_iter(study.choices(kind)?) {
            let chosen: Vec<_> = chosen.iter().filter_map(|&(key, count)| Some((*numbers.get(key)?, count))).collect();
            chosen.iter().for_each(|&(item, _)| past_queries[item].push(query));
            clicks.insert(query, chosen);
        }
        let titles = items.iter().map(|item| item.title.as_deref().unwrap_or(&item.key));
        Ok(Engine {
            items,
            titles: Bm25::stemmed(titles, study.analyser()),
            past_queries: Bm25::stemmed(past_queries.iter().map(|queries| queries.join(" ")), study.analyser()),
            clicks,
        })
    }

    /// The best matches in each field, and what the query itself led to.
    fn results(&self, query: &str) -> Vec<Boostable> {
        let clicks = self.clicks.get(query).into_iter().flatten().map(|&(item, count)| (item, (count as f32).ln_1p()));
        let rankings = [self.titles.rank(query), self.past_queries.rank(query), clicks.collect()];
        let best = rankings.iter().flat_map(|ranking| ranking.iter().take(WINDOW));
        let mut figures: BTreeMap<usize, [f32; 3]> = best.map(|&(item, _)| (item, [0.0; 3])).collect();
        for (at, ranking) in rankings.iter().enumerate() {
            for &(item, figure) in ranking {
                figures.entry(item).and_modify(|figures| figures[at] = figure);
            }
        }
        let result = |(item, [title, past_queries, clicks]): (usize, [f32; 3])| {
            let popularity = (self.items[item].count as f32).ln_1p();
            Boostable { item: item as u32, title, past_queries, popularity, clicks }
        };
        figures.into_iter().map(result).collect()
    }
}
