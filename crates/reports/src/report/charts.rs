//! The report's pictures, as inline SVG and plain boxes.

use maud::{Markup, html};

/// A longer line has no dots.
const MOST_DOTS: usize = 12;

/// Digits in groups of three.
pub fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// A bar for each `(label, count)`, with its share of `total`. `meaning` says what that is a share of.
pub(super) fn bars(counts: &[(String, u64)], total: u64, meaning: &str) -> Markup {
    let most = counts.iter().map(|&(_, count)| count).max().unwrap_or(0).max(1) as f64;
    html! {
        (legend([("c0", meaning)]))
        table.bars { @for (label, count) in counts { tr {
            th scope="row" { (label) }
            td { div.bar style=(format!("width:{:.1}%", 100.0 * *count as f64 / most)) {} }
            td { (format!("{:.1}%", 100.0 * *count as f64 / total.max(1) as f64)) }
        } } }
    }
}

/// From values to places between `start` and `end`.
pub(super) fn scale(values: impl Iterator<Item = f64> + Clone, start: f64, end: f64) -> impl Fn(f64) -> f64 {
    let least = values.clone().fold(f64::MAX, f64::min);
    let most = values.fold(f64::MIN, f64::max);
    move |value| start + (end - start) * if most > least { (value - least) / (most - least) } else { 0.5 }
}

/// Named lines on one scale, each in the next colour. Their points are the `step`s, counted from 1.
///
/// The drawing stretches to the page, so the numbers on its axes are outside it.
pub(super) fn lines(series: &[(&str, &[f64])], step: &str, description: &str) -> Markup {
    let all = series.iter().flat_map(|(_, values)| values.iter().copied());
    let ends = [all.clone().reduce(f64::max), all.clone().reduce(f64::min)];
    let steps = series.iter().map(|(_, values)| values.len()).max().unwrap_or(0);
    let x = scale((0..steps).map(|at| at as f64), 2.0, 98.0);
    let y = scale(all, 93.0, 7.0);
    let places = |values: &[f64]| -> Vec<String> {
        values.iter().enumerate().map(|(at, &value)| format!("{:.2},{:.1}", x(at as f64), y(value))).collect()
    };
    html! {
        div.plot {
            div.y-axis { @for end in ends.into_iter().flatten() { span { (format!("{end:.2}")) } } }
            svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label=(description) {
                @for (colour, places) in series.iter().map(|(_, values)| places(values)).enumerate() { g class=(format!("c{colour}")) {
                    polyline points=(places.join(" ")) {}
                    // A stroke of no length is a dot that stays round.
                    @if steps <= MOST_DOTS { path d=(places.iter().map(|place| format!("M{place}h0")).collect::<String>()) {} }
                } }
            }
            div.x-axis { span { (step) " 1" } @if steps > 1 { span { (steps) } } }
        }
        (legend(series.iter().enumerate().map(|(colour, &(name, _))| (format!("c{colour}"), name))))
    }
}

/// Names beside their marks, which are classes of the style sheet.
pub(super) fn legend<'a>(entries: impl IntoIterator<Item = (impl AsRef<str>, &'a str)>) -> Markup {
    html! { p.legend { @for (class, name) in entries { span { i class=(class.as_ref()) {} bdi { (name) } } " " } } }
}
