//! Numbers as spreadsheets and people write them.

use super::is_one_of;
use crate::limits;

/// A finite number, with a decimal point or comma and any usual thousands separator.
///
/// A lone comma or point is the decimal mark: use [`whole`] where that cannot be.
pub(crate) fn decimal(text: &str) -> Option<f64> {
    let parsed = text.parse::<f64>().ok().or_else(|| {
        let mut plain = session2vec_text::normalise(text).replace([' ', '\'', '’'], "").replace('\u{2212}', "-");
        if let (Some(comma), Some(point)) = (plain.rfind(','), plain.rfind('.')) {
            plain = plain.replace(if comma < point { ',' } else { '.' }, "");
        }
        plain.replace(',', ".").parse().ok()
    });
    parsed.filter(|number| number.is_finite())
}

/// A whole number up to the limit for counts. `1,234` and `12.0` are; `1.000`, which may be 1 or 1000, is not.
pub(crate) fn whole(text: &str) -> Option<u32> {
    let number = match text.parse::<u32>() {
        Ok(number) => f64::from(number),
        Err(_) if is_grouped(text, ',') => decimal(&text.replace(',', ""))?,
        Err(_) if is_grouped(text, '.') && text.matches('.').count() == 1 => return None,
        Err(_) if is_grouped(text, '.') => decimal(&text.replace('.', ""))?,
        Err(_) => decimal(text)?,
    };
    (number.fract() == 0.0 && (0.0..=f64::from(limits::COUNT)).contains(&number)).then_some(number as u32)
}

fn is_grouped(text: &str, mark: char) -> bool {
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once(mark).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && digits(first)
            && rest.split(mark).all(|group| group.len() == 3 && digits(group))
    })
}

/// A length of time in seconds: `12.5`, `12 s`, `1500ms` or `00:01:30`. A bare number counts `unit` seconds.
pub(crate) fn seconds(text: &str, unit: f64) -> Option<f32> {
    let seconds = if text.contains(':') {
        text.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + decimal(part)?))?
    } else {
        let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let unit = match &text[number.len()..] {
            "" => unit,
            "ms" => 0.001,
            "s" | "sec" | "secs" | "seconds" => 1.0,
            "m" | "min" => 60.0,
            _ => return None,
        };
        let number = number.trim_end();
        unit * if unit < 1.0 { whole(number).map(f64::from).or_else(|| decimal(number)) } else { decimal(number) }?
    };
    Some(seconds as f32).filter(|seconds| seconds.is_finite() && *seconds >= 0.0)
}

pub(crate) fn yes_or_no(text: &str) -> Option<bool> {
    if is_one_of(text, &["1", "1.0", "true", "t", "yes", "y"]) {
        Some(true)
    } else {
        is_one_of(text, &["0", "0.0", "false", "f", "no", "n"]).then_some(false)
    }
}

/// Whether a spreadsheet has shown a long id as `1.23457E+12`, which merges it with others.
pub(crate) fn is_rounded_id(text: &str) -> bool {
    matches!(text.as_bytes(), [b'1'..=b'9', b'.' | b',', digits @ .., b'E', b'+', b'1'..=b'9', b'0'..=b'9']
        if digits.len() <= 5 && digits.iter().all(u8::is_ascii_digit))
}
