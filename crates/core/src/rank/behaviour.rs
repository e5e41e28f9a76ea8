//! The signals that come from what people chose.

use super::asked::Asked;
use super::index::{Index, Link, Strength};
use super::signals::{Signal, Signals};
use crate::space::Vectors;
use crate::space::scan::cosines;

/// Where a query led, most often first.
pub(crate) fn links<'a>(index: Index<'a>, asked: &Asked) -> &'a [Link] {
    asked.query.map_or(&[], |query| index.links.get(query))
}

/// How far a query's own clicks can be trusted, from 0 to 1.
pub(crate) fn sureness(links: &[Link]) -> f32 {
    const HALF_SURE: f32 = 10.0;
    let total = evidence(links).total;
    total / (total + HALF_SURE)
}

/// Fills them in for `items`, whose coverage of the query's words is measured already.
pub(crate) fn measure(
    index: Index<'_>,
    queries: Option<Vectors<'_>>,
    asked: &Asked,
    items: &[u32],
    signals: &mut [Signals],
) {
    // Each table is read for all the items in a loop of its own, so that the waits for memory overlap.
    let sources: Vec<&[Link]> = items.iter().map(|&item| index.sources.get(item)).collect();
    let popularities: Vec<Strength> = items.iter().map(|&item| index.popularity[item as usize]).collect();
    let mut source_queries = Vec::new();
    sources.iter().for_each(|sources| source_queries.extend(sources.iter().map(|source| source.item)));
    let both = queries.zip(asked.reading.as_ref());
    let mut cosines = both.map(|(queries, reading)| cosines(queries, &reading.vector, &source_queries));

    let links = links(index, asked);
    let (evidence, sure) = (evidence(links), sureness(links));
    for (((&item, sources), popularity), signals) in items.iter().zip(sources).zip(popularities).zip(signals) {
        let own = links.iter().find(|link| link.item == item).map(|link| link.strength).unwrap_or_default();
        let share = own.total / (evidence.total + 1.0);
        // Where little is recent, the share over all time stands in.
        let recent_share = (own.recent + 2.0 * share) / (evidence.recent + 2.0);
        let log_share = |share: f32| if share == 0.0 { 0.0 } else { (100.0 * share).ln_1p() / 4.0 };
        signals[Signal::OwnShare] = share.sqrt();
        signals[Signal::OwnLogShare] = log_share(share);
        signals[Signal::OwnRecentIfSure] = sure * log_share(recent_share);

        if let Some(cosines) = &mut cosines {
            signals[Signal::SourceCosine] = cosines.take(sources.len()).flatten().fold(0.0, f32::max);
        }
        signals[Signal::HasSource] = f32::from(!sources.is_empty());

        let [total, recent] = [popularity.total, popularity.recent].map(|relative| (10.0 * relative).ln_1p() / 2.0);
        signals[Signal::Popularity] = total;
        signals[Signal::Trend] = recent - total;
        signals[Signal::IsChosen] = f32::from(total > 0.0);
        signals[Signal::PopularityIfMatch] = recent * signals[Signal::Coverage];
        signals[Signal::PopularityIfSure] = if share > 0.0 { recent * sure } else { 0.0 };
    }
}

/// All that a query led to.
fn evidence(links: &[Link]) -> Strength {
    let mut evidence = Strength::default();
    links.iter().for_each(|link| evidence += link.strength);
    evidence
}
