//! Says what a log cannot tell, and what would let it.

use session2vec_corpus::Corpus;
use session2vec_reports::grouped;

use crate::tally::Tallies;
use crate::wording::percent;

/// `days` are those that the figures over time are of.
pub(crate) fn limits(
    corpus: &Corpus,
    Tallies { total, withheld, days: by_day, .. }: &Tallies,
    days: &[u32],
) -> Vec<String> {
    let share = |searches: u64| percent(searches as f64 / total.searches as f64);
    let has_clicks = total.clicked() > 0;
    let mut limits = Vec::new();
    let mut say = |holds: bool, text: &str| limits.extend(holds.then(|| text.to_owned()));

    say(
        total.counted == 0,
        "The log has no count of results, so a search that found nothing looks like one that got no click. Add a \
         num_results column, or name yours with --columns results=NAME.",
    );
    say(
        (1..total.searches).contains(&total.counted),
        &format!(
            "Searches with no count of results: {}. The share with no results is of the others.",
            grouped(total.searches - total.counted)
        ),
    );
    say(
        !has_clicks,
        "The log has no clicks, so it cannot tell a search that helped from one that did not. Any search that another follows counts as retyped.",
    );
    say(
        has_clicks && total.no_clicks == 0,
        "Every search that found something has a click, so the log probably leaves out those that got none. Log each search, clicked or not.",
    );
    say(
        corpus.has_ids == Some(false),
        "The log has no user or session ids, so it cannot tell who retyped a query, or tie a click on a row of its own to its search.",
    );
    say(
        corpus.has_ids == Some(true) && !corpus.has_rewrites,
        "No session has a second search, so the log shows no retyping.",
    );
    say(
        has_clicks && total.ranked == 0,
        "Clicks have no rank, so the log cannot tell how far down people look, or what stands too low.",
    );
    say(has_clicks && total.carts == 0, "The log has no carts or purchases, so it cannot tell conversion.");
    say(days.is_empty(), "Most searches have no time, so there are no figures over time and no trends.");
    say(days.len() == 1, "The log is of one day, so there are no figures over time and no trends.");
    let undated = total.searches - days.iter().map(|day| by_day[day].searches).sum::<u64>();
    say(
        !days.is_empty() && undated > 0,
        &format!(
            "Searches with no time, or one far from the others', are left out of the figures over time: {}.",
            grouped(undated)
        ),
    );
    say(
        corpus.catalog_docs == 0,
        "With no catalogue, demand that the site does not meet cannot be told from a fault of its search. Give --catalog.",
    );
    say(
        withheld.searches > 0,
        &format!(
            "{} of the searches are for queries that fewer than {} people typed (--min-users), or that have personal \
             data. They count in the figures, and are in no list.",
            share(withheld.searches),
            corpus.min_users
        ),
    );
    say(
        corpus.has_ids == Some(false) && 2 * withheld.searches > total.searches,
        "With no ids, it takes many rows to show that several people typed a query. For a log that is already public, \
         pass --min-users 1.",
    );
    limits
}
