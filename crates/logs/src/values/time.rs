//! Reads a time as microseconds since 1970 UTC. A time with no zone is taken as UTC.

use std::borrow::Cow;
use std::str::FromStr;

use jiff::civil::Date;

pub(crate) use super::written_time::Time;

use super::number;
use super::written_time::{self, micros};

pub(crate) const SECOND: i64 = 1_000_000;
const DAY: f64 = 86_400.0 * SECOND as f64;
/// Days from a spreadsheet's day zero to 1970.
const SERIAL_OF_1970: f64 = 25_569.0;

/// How times are written.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum TimeFormat {
    /// `04/03/2026` is 4 March.
    DayFirst,
    /// `04/03/2026` is 3 April.
    MonthFirst,
    /// A number of seconds from any starting point.
    Seconds,
    /// A number of milliseconds from any starting point.
    Milliseconds,
    /// A `strptime` pattern, such as `%d/%m/%Y %H:%M`.
    Pattern(String),
}

impl FromStr for TimeFormat {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(match text {
            "day-first" | "dmy" => TimeFormat::DayFirst,
            "month-first" | "mdy" => TimeFormat::MonthFirst,
            "seconds" | "%s" => TimeFormat::Seconds,
            "milliseconds" => TimeFormat::Milliseconds,
            _ if text.contains('%') => TimeFormat::Pattern(text.to_owned()),
            _ => {
                return Err(
                    "give day-first, month-first, seconds, milliseconds or a pattern like '%d/%m/%Y %H:%M'".into()
                );
            }
        })
    }
}

/// The time of a row that has a `time`, a `date` or both. The time may be only a clock.
pub(crate) fn with_date<'a>(time: &'a str, date: &'a str) -> Cow<'a, str> {
    let is_clock = || time.bytes().take(3).any(|byte| byte == b':');
    match (time, date) {
        ("", only) | (only, "") => only.into(),
        _ if is_clock() => format!("{} {time}", date.trim_end_matches(" 00:00:00")).into(),
        _ => time.into(),
    }
}

pub(crate) fn parse(text: &str, format: Option<&TimeFormat>) -> Option<Time> {
    let counted = |unit: f64| Some(number::decimal(text)? * unit).filter(|time| time.abs() < 2e17).map(|t| t as i64);
    let known = match format {
        Some(TimeFormat::Seconds) => counted(1e6),
        Some(TimeFormat::Milliseconds) => counted(1e3),
        Some(TimeFormat::Pattern(pattern)) => by_pattern(text, pattern),
        _ => None,
    };
    let time = match known.or_else(|| numeric(text)) {
        Some(known) => Time::Known(known),
        None => written_time::parse(text)?,
    };
    match (time, format) {
        (Time::Either { day_first, .. }, Some(TimeFormat::DayFirst)) => day_first.map(Time::Known),
        (Time::Either { month_first, .. }, Some(TimeFormat::MonthFirst)) => month_first.map(Time::Known),
        (Time::Either { .. }, Some(_)) => None,
        _ => Some(time),
    }
}

fn by_pattern(text: &str, pattern: &str) -> Option<i64> {
    let parts = jiff::fmt::strtime::parse(pattern, text).ok()?;
    if let Ok(instant) = parts.to_timestamp() {
        return Some(instant.as_microsecond());
    }
    if let Ok(time) = parts.to_datetime() {
        return micros(time, 0);
    }
    // A clock alone is a time on one day; a date with a part missing is no time at all.
    let dateless = parts.year().is_none() && parts.month().is_none() && parts.day().is_none();
    micros(Date::constant(1970, 1, 1).to_datetime(parts.to_time().ok().filter(|_| dateless)?), 0)
}

/// An epoch time, whose digits tell its unit; a spreadsheet's serial day; or `20260304100000`.
fn numeric(text: &str) -> Option<i64> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let (whole, rest) = text.split_at(digits);
    match (digits, rest.as_bytes()) {
        (8 | 14, []) => by_pattern(text, if digits == 8 { "%Y%m%d" } else { "%Y%m%d%H%M%S" }),
        (12, []) if text.starts_with("20") => by_pattern(text, "%Y%m%d%H%M"),
        (9.., []) => epoch(whole.parse().ok()?, 0.0),
        (9.., [b'.' | b',', ..]) => epoch(whole.parse().ok()?, number::decimal(rest).filter(|part| *part < 1.0)?),
        (5, [] | [b'.' | b',', ..]) => {
            let days = number::decimal(text).filter(|days| (32_874.0..55_000.0).contains(days))?;
            // Serial days are seldom written with enough digits for less than a second.
            Some(((days - SERIAL_OF_1970) * DAY / 1e6).round() as i64 * SECOND)
        }
        // With six digits or fewer, a spreadsheet has rounded the time away.
        (1, [b'.', ..]) if rest.find(['e', 'E']).is_some_and(|at| at > 6) => epoch(number::decimal(text)? as i64, 0.0),
        _ => None,
    }
}

fn epoch(whole: i64, fraction: f64) -> Option<i64> {
    let unit = match whole.checked_ilog10()? + 1 {
        9 | 10 => SECOND,
        12 | 13 => 1_000,
        15 | 16 => 1,
        18 | 19 => return Some(whole / 1_000),
        _ => return None,
    };
    Some(whole * unit + (fraction * unit as f64).round() as i64)
}
