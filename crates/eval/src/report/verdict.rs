//! What a comparison comes to, in words.

use super::charts::grouped;
use crate::compare::task::Task;
use crate::{Comparison, Estimate, SEGMENTS};

/// With fewer held-out queries, intervals cannot be trusted.
const FEWEST_CASES: usize = 30;

/// For each task, a headline and a paragraph.
pub fn verdict(comparison: &Comparison) -> Vec<(String, String)> {
    comparison.tasks.iter().filter_map(of_task).collect()
}

fn of_task(task: &Task) -> Option<(String, String)> {
    let baseline = task.best(|row| row.is_baseline)?;
    let (leads, name) = (task.lead_over(baseline), &baseline.name);
    let (lead, own, rival) = (leads[0]?, task.rows[0].scores[0]?.mean, baseline.scores[0]?.mean);
    let is_clear = |lead: Estimate| lead.cases >= FEWEST_CASES && lead.is_clear();
    let outcome = match lead {
        _ if lead.cases < FEWEST_CASES => "too few held-out queries to tell".into(),
        _ if !is_clear(lead) => format!("no clear difference between the default model and {name}"),
        _ if lead.mean > 0.0 => "the default model beats every baseline".into(),
        _ => format!("{name} beats the default model"),
    };

    let mut text =
        format!("It scores {own:.3} against {rival:.3} for the best baseline, {name}: {}.", difference(lead));
    for (segment, lead) in SEGMENTS.iter().zip(leads).skip(1) {
        if let Some(lead) = lead.filter(|&lead| is_clear(lead) && lead.cases < task.cases.len()) {
            let side = if lead.mean > 0.0 { "ahead" } else { "behind" };
            text += &format!(" On {segment} queries it is {side} by {:.3}.", lead.mean.abs());
        }
    }
    if let Some(other) = task.best(|row| !row.is_baseline && !row.name.starts_with("joint")) {
        text += &format!(" The best of the papers' models is {}, at {:.3}.", other.name, other.scores[0]?.mean);
    }
    Some((format!("{}: {outcome}", task.name()), text))
}

fn difference(Estimate { mean, margin, cases, .. }: Estimate) -> String {
    let interval = margin.map(|margin| format!(" (95% interval {:+.3} to {:+.3})", mean - margin, mean + margin));
    format!(
        "a difference of {mean:+.3}{} over {} distinct queries",
        interval.unwrap_or_default(),
        grouped(cases as u64)
    )
}
