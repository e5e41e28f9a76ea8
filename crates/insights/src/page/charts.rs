//! The figures over time, as line charts in inline SVG and as a table.

use maud::{Markup, html};
use session2vec_reports::grouped;

use crate::Period;
use crate::wording::percent;

/// About a phone's width, so that the labels there have their true size.
const WIDTH: f64 = 350.0;
const HEIGHT: f64 = 170.0;
/// The edges of the plot.
const LEFT: f64 = 62.0;
const RIGHT: f64 = WIDTH - 12.0;
const TOP: f64 = 14.0;
const BOTTOM: f64 = HEIGHT - 26.0;
/// With more points than this, a line has no dots.
const MOST_DOTS: usize = 16;

/// A line's name, and its value in a period.
type Series = (&'static str, fn(&Period) -> Option<f64>);

struct Chart {
    title: &'static str,
    caption: &'static str,
    series: &'static [Series],
    /// Writes a value on the axis.
    label: fn(f64) -> String,
}

const CHARTS: [Chart; 4] = [
    Chart {
        title: "Searches",
        caption: "How many searches there were a day.",
        series: &[("Searches a day", |period| Some(period.figures.searches as f64 / f64::from(period.days)))],
        label: number,
    },
    Chart {
        title: "Searches that failed",
        caption: "The share of all searches that failed in each way. Lower is better.",
        series: &[
            ("No results", |period| period.figures.no_results_share),
            ("No click", |period| period.figures.no_clicks_share),
            ("Retyped", |period| period.figures.retyped_share),
        ],
        label: percent,
    },
    Chart {
        title: "Click position",
        caption: "The mean rank of what people clicked, where 1 is the first result. Lower is better.",
        series: &[("Mean rank", |period| period.figures.click_position)],
        label: number,
    },
    Chart {
        title: "Conversion",
        caption: "The shares of searches that led at least to a cart, and to a purchase. Higher is better.",
        series: &[
            ("To a cart", |period| period.figures.cart_share),
            ("To a purchase", |period| period.figures.purchase_share),
        ],
        label: percent,
    },
];

fn number(value: f64) -> String {
    if value < 10.0 { format!("{}", (100.0 * value).round() / 100.0) } else { grouped(value.round() as u64) }
}

/// The least round number that is no less than `value`, and whose half is round too.
fn round_up(value: f64) -> f64 {
    let unit = 10_f64.powf(value.max(0.01).log10().floor());
    let tops = [1.0, 2.0, 3.0, 4.0, 6.0, 8.0].into_iter().map(|digit| digit * unit);
    tops.filter(|&top| top >= value).fold(10.0 * unit, f64::min)
}

/// `periods` are at least two.
pub(super) fn over_time(periods: &[Period]) -> Markup {
    let longest = periods.iter().map(|period| period.days).max().unwrap_or(1);
    html! {
        p.note {
            @if longest == 1 { "Each point is a day." } @else { "Each point is " (longest) " days." }
            " The first and the last may be incomplete."
        }
        div.panels { @for chart in &CHARTS { (figure(chart, periods)) } }
        details { summary { "These figures as a table" } (table(periods)) }
    }
}

/// It is empty if the log tells none of its series.
fn figure(chart: &Chart, periods: &[Period]) -> Markup {
    let points = |value: fn(&Period) -> Option<f64>| periods.iter().filter_map(move |it| Some((it.day, value(it)?)));
    let told = || chart.series.iter().enumerate().filter(|(_, series)| points(series.1).next().is_some());
    let Some(most) = told().flat_map(|(_, series)| points(series.1)).map(|point| point.1).reduce(f64::max) else {
        return html! {};
    };
    let top = round_up(most);
    let first = &periods[0];
    let last = &periods[periods.len() - 1];
    let x = |day: u32| {
        format!("{:.1}", LEFT + (RIGHT - LEFT) * f64::from(day - first.day) / f64::from(last.day - first.day))
    };
    let y = |value: f64| format!("{:.1}", BOTTOM - (BOTTOM - TOP) * value / top);
    let description =
        format!("{}, from {} to {}. The table after the charts has its figures.", chart.title, first.start, last.start);
    html! { figure.chart {
        figcaption { b { (chart.title) ". " } (chart.caption) }
        svg viewBox=(format!("0 0 {WIDTH} {HEIGHT}")) role="img" aria-label=(description) {
            @for value in [0.0, top / 2.0, top] {
                line.grid x1=(LEFT) x2=(RIGHT) y1=(y(value)) y2=(y(value)) {}
                text x=(LEFT - 6.0) y=(y(value)) dy="4" text-anchor="end" { ((chart.label)(value)) }
            }
            text x=(LEFT) y=(HEIGHT - 8.0) { (first.start) }
            text x=(RIGHT) y=(HEIGHT - 8.0) text-anchor="end" { (last.start) }
            @for (at, (_, value)) in told() { g class={ "series" (at) } {
                polyline points=(points(*value).map(|(day, value)| format!("{},{} ", x(day), y(value))).collect::<String>()) {}
                @if points(*value).count() <= MOST_DOTS { @for (day, value) in points(*value) { circle cx=(x(day)) cy=(y(value)) r="2.5" {} } }
            } }
        }
        ul.keys aria-label="Legend" { @for (at, (name, _)) in told() { li { i class={ "series" (at) } {} (name) } } }
    } }
}

fn table(periods: &[Period]) -> Markup {
    let rows: Vec<_> = periods.iter().map(|period| period.figures.labelled()).collect();
    let told: Vec<usize> =
        (0..rows[0].len()).filter(|&column| rows.iter().any(|row| row[column].1.is_some())).collect();
    html! { div.scrolls tabindex="0" role="region" aria-label="The figures over time" { table.periods {
        thead { tr { th scope="col" { "From" } @for &column in &told { th.number scope="col" { (rows[0][column].0) } } } }
        tbody { @for (period, row) in periods.iter().zip(&rows) { tr {
            th scope="row" { (period.start) }
            @for &column in &told { td.number { (row[column].1.as_deref().unwrap_or("–")) } }
        } } }
    } } }
}
