//! The report's pictures, as inline SVG and plain boxes.

use std::collections::HashMap;

use maud::{Markup, html};

use crate::compare::pictures::Point;

/// As many groups as the style sheet has colours.
const COLOURS: usize = 10;

/// Digits in groups of three.
pub fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// A bar for each `(label, count)`, with its share of `total`.
pub(super) fn bars(counts: &[(String, u64)], total: u64) -> Markup {
    let most = counts.iter().map(|&(_, count)| count).max().unwrap_or(0).max(1) as f64;
    html! { table.bars { @for (label, count) in counts { tr {
        th { (label) }
        td { div.bar style=(format!("width:{:.1}%", 100.0 * *count as f64 / most)) {} }
        td { (format!("{:.1}%", 100.0 * *count as f64 / total.max(1) as f64)) }
    } } } }
}

/// From values to places between `start` and `end`.
fn scale(values: impl Iterator<Item = f64> + Clone, start: f64, end: f64) -> impl Fn(f64) -> f64 {
    let least = values.clone().fold(f64::MAX, f64::min);
    let most = values.fold(f64::MIN, f64::max);
    move |value| start + (end - start) * if most > least { (value - least) / (most - least) } else { 0.5 }
}

/// Lines on one scale, each in the next colour.
pub(super) fn lines(series: &[Vec<f64>], width: f64, height: f64, description: &str) -> Markup {
    let y = scale(series.iter().flatten().copied(), height - 6.0, 6.0);
    let places = |values: &[f64]| {
        let x = scale((0..values.len()).map(|at| at as f64), 6.0, width - 6.0);
        values.iter().enumerate().map(|(at, &value)| (x(at as f64), y(value))).collect::<Vec<_>>()
    };
    html! { svg viewBox=(format!("0 0 {width} {height}")) role="img" aria-label=(description) {
        @for (colour, places) in series.iter().map(|values| places(values)).enumerate() { g class=(format!("c{colour}")) {
            polyline points=(places.iter().map(|(x, y)| format!("{x:.1},{y:.1} ")).collect::<String>()) {}
            @for (x, y) in places.iter().filter(|_| places.len() <= 12) { circle cx=(format!("{x:.1}")) cy=(format!("{y:.1}")) r="2.5" {} }
        } }
    } }
}

/// Names beside their colours.
pub(super) fn legend<'a>(names: impl Iterator<Item = &'a str>) -> Markup {
    html! { p.legend { @for (colour, name) in names.enumerate() { span { i class=(format!("c{colour}")) {} (name) } " " } } }
}

/// The points, coloured by their query's group. The most frequent ones are named, where there is room.
pub(super) fn map(points: &[Point], groups: &HashMap<String, String>) -> Markup {
    let [width, height] = [900.0, 560.0];
    let axis = |at: usize| points.iter().map(move |point| f64::from(point.place[at]));
    let x = scale(axis(0), 70.0, width - 70.0);
    let y = scale(axis(1), 30.0, height - 16.0);
    let mut sizes: HashMap<&str, usize> = HashMap::new();
    points.iter().filter_map(|point| groups.get(&point.query)).for_each(|group| *sizes.entry(group).or_default() += 1);
    let mut coloured: Vec<&str> = sizes.keys().copied().collect();
    coloured.sort_by_key(|&group| (std::cmp::Reverse(sizes[group]), group));
    coloured.truncate(COLOURS);

    let place = |point: &Point| (x(point.place[0].into()).round(), y(point.place[1].into()).round());
    let half_width =
        |point: &Point| point.query.chars().map(|c| if c.is_ascii() { 3.3 } else { 6.0 }).sum::<f64>() + 4.0;
    let mut named: Vec<&Point> = Vec::new();
    for point in points.iter().filter(|point| half_width(point) < 70.0) {
        let overlaps = |other: &&Point| {
            let (x, y) = place(point);
            let (other_x, other_y) = place(other);
            (x - other_x).abs() < half_width(point) + half_width(other) && (y - other_y).abs() < 26.0
        };
        if named.len() < 45 && !named.iter().any(overlaps) {
            named.push(point);
        }
    }
    let colour =
        |point: &Point| coloured.iter().position(|&group| Some(group) == groups.get(&point.query).map(String::as_str));
    let radius = |point: &Point| 3.0 + 4.0 * (f64::from(point.searches) / f64::from(points[0].searches.max(1))).sqrt();
    html! {
        svg.map viewBox=(format!("0 0 {width} {height}")) role="img" aria-label="A map of the most frequent queries" {
            @for point in points.iter().rev() {
                circle class=(colour(point).map_or("plain".into(), |at| format!("c{at}"))) cx=(place(point).0) cy=(place(point).1) r=(format!("{:.1}", radius(point))) {
                    title { (point.query) }
                }
            }
            @for point in named { text x=(place(point).0) y=(place(point).1 - 9.0) { (point.query) } }
        }
        (legend(coloured.iter().copied()))
    }
}
