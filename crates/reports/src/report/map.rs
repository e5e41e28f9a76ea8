//! The map of queries. Places are percentages, so its names keep their size on any screen.

use std::collections::HashMap;

use maud::{Markup, html};

use super::charts::{legend, scale};
use crate::compare::pictures::Point;

/// As many groups as the style sheet has colours.
const COLOURS: usize = 10;
/// The style sheet's two sets of names, each with the least width and height in pixels at which it is shown.
const SCREENS: [(&str, [f64; 2]); 2] = [("roomy", [660.0, 560.0]), ("narrow", [290.0, 440.0])];
const MOST_NAMES: usize = 45;
/// The pixels that a name may take across, and that it has to itself from top to bottom.
const NAME_SIZE: [f64; 2] = [150.0, 26.0];

/// The points, coloured by their query's group, and their legend. The most frequent are named, where there is room.
pub(super) fn map(points: &[Point], groups: &HashMap<String, String>) -> Markup {
    let axis = |at: usize| points.iter().map(move |point| f64::from(point.place[at]));
    let x = scale(axis(0), 0.04, 0.96);
    let y = scale(axis(1), 0.06, 0.97);
    let places: Vec<[f64; 2]> =
        points.iter().map(|point| [x(point.place[0].into()), y(point.place[1].into())]).collect();

    let mut sizes: HashMap<&str, usize> = HashMap::new();
    points.iter().filter_map(|point| groups.get(&point.query)).for_each(|group| *sizes.entry(group).or_default() += 1);
    let mut coloured: Vec<&str> = sizes.keys().copied().collect();
    coloured.sort_by_key(|&group| (std::cmp::Reverse(sizes[group]), group));
    coloured.truncate(COLOURS);
    let colour =
        |point: &Point| coloured.iter().position(|&group| Some(group) == groups.get(&point.query).map(String::as_str));
    let class = |colour: Option<usize>| colour.map_or("plain".into(), |at| format!("c{at}"));
    let mut entries: Vec<_> = coloured.iter().enumerate().map(|(at, &group)| (class(Some(at)), group)).collect();
    if points.iter().any(|point| colour(point).is_none()) {
        entries.push((class(None), if coloured.is_empty() { "a query" } else { "others" }));
    }
    entries.push(("sizes".into(), "larger: searched more often"));

    let radius = |point: &Point| 3.0 + 4.0 * (f64::from(point.searches) / f64::from(points[0].searches.max(1))).sqrt();
    let percent = |share: f64| format!("{:.1}%", 100.0 * share);
    html! {
        svg.map role="img" aria-label="A map of the most frequent queries" {
            @for (point, &[x, y]) in points.iter().zip(&places).rev() {
                circle class=(class(colour(point))) cx=(percent(x)) cy=(percent(y)) r=(format!("{:.1}", radius(point))) {
                    title { (point.query) }
                }
            }
            @for (screen, size) in SCREENS {
                @for name in names(points, &places, size) {
                    text class=(screen) x=(percent(name.x / size[0])) y=(percent(name.y / size[1])) dy="-9" { (name.text) }
                }
            }
        }
        (legend(entries))
    }
}

/// A query's name, in pixels.
struct Name<'a> {
    text: &'a str,
    x: f64,
    y: f64,
    half_width: f64,
}

/// The names that fit on a map of this size, clear of its edges and of each other.
fn names<'a>(points: &'a [Point], places: &[[f64; 2]], [width, height]: [f64; 2]) -> Vec<Name<'a>> {
    let mut names: Vec<Name<'a>> = Vec::new();
    for (point, [x, y]) in points.iter().zip(places) {
        let half_width = point.query.chars().map(|c| if c.is_ascii() { 3.5 } else { 6.0 }).sum::<f64>() + 4.0;
        let x = (x * width).max(half_width).min(width - half_width);
        let y = y * height;
        let overlaps = |other: &Name<'_>| {
            (x - other.x).abs() < half_width + other.half_width && (y - other.y).abs() < NAME_SIZE[1]
        };
        if names.len() < MOST_NAMES && 2.0 * half_width < NAME_SIZE[0] && !names.iter().any(overlaps) {
            names.push(Name { text: &point.query, x, y, half_width });
        }
    }
    names
}
