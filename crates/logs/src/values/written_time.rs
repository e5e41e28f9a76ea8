//! Dates and clocks in any usual spelling: ISO 8601, `4.3.2026 10:00`, `Mar 4, 2026 10:00 AM` and the like.

use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::is_one_of;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Zone names that mean one offset, in hours.
const ZONES: [(&str, i32); 12] = [
    ("z", 0),
    ("utc", 0),
    ("gmt", 0),
    ("cet", 1),
    ("cest", 2),
    ("jst", 9),
    ("est", -5),
    ("edt", -4),
    ("mst", -7),
    ("mdt", -6),
    ("pst", -8),
    ("pdt", -7),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Time {
    Known(i64),
    /// A date such as `04/03/2026`, read both ways; at least one of them is a date.
    Either {
        day_first: Option<i64>,
        month_first: Option<i64>,
    },
}

#[derive(Clone, Copy, Default)]
struct Number {
    value: i32,
    digits: usize,
}

#[derive(Default)]
struct Parts {
    date: [Number; 3],
    numbers: usize,
    month: Option<i32>,
    /// Hour, minute, second and nanosecond.
    clock: Option<[i32; 4]>,
    afternoon: Option<bool>,
    offset: i32,
}

pub(super) fn parse(text: &str) -> Option<Time> {
    let mut parts = Parts::default();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        match first {
            '0'..='9' => parts.take_digits(&mut rest)?,
            '+' | '-' if parts.clock.is_some() && parts.has_date() => parts.take_offset(&mut rest)?,
            'a'..='z' | 'A'..='Z' => parts.take_word(&mut rest)?,
            // A zone's name after its offset.
            '(' | '[' if parts.clock.is_some() => break,
            '-' | '/' | '.' | ',' | ':' | '_' | '年' | '月' | '日' | '년' | '월' | '일' => {
                rest = &rest[first.len_utf8()..]
            }
            _ if first.is_whitespace() => rest = &rest[first.len_utf8()..],
            _ => return None,
        }
    }
    parts.time()
}

pub(super) fn micros(time: DateTime, offset_seconds: i32) -> Option<i64> {
    Some(Offset::from_seconds(offset_seconds).ok()?.to_timestamp(time).ok()?.as_microsecond())
}

fn take_number(rest: &mut &str) -> Option<Number> {
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let value = rest.bytes().take(digits.min(9)).fold(0, |value, digit| value * 10 + i32::from(digit - b'0'));
    *rest = &rest[digits..];
    (digits > 0).then_some(Number { value, digits })
}

fn take_number_after(marks: &[u8], rest: &mut &str) -> Option<Number> {
    match rest.as_bytes() {
        [mark, b'0'..=b'9', ..] if marks.contains(mark) => {
            *rest = &rest[1..];
            take_number(rest)
        }
        _ => None,
    }
}

impl Parts {
    fn has_date(&self) -> bool {
        self.numbers + usize::from(self.month.is_some()) >= 3
    }

    fn push(&mut self, value: i32, digits: usize) -> Option<()> {
        *self.date.get_mut(self.numbers)? = Number { value, digits };
        self.numbers += 1;
        Some(())
    }

    fn take_digits(&mut self, rest: &mut &str) -> Option<()> {
        let Number { value, digits } = take_number(rest)?;
        let starts_clock = self.clock.is_none() && (self.has_date() || digits <= 2 && rest.starts_with(':'));
        if !starts_clock && digits == 8 {
            return [(value / 10_000, 4), (value / 100 % 100, 2), (value % 100, 2)]
                .into_iter()
                .try_for_each(|(value, digits)| self.push(value, digits));
        } else if !starts_clock {
            return self.push(value, digits);
        }
        let mut part = || take_number_after(b":.", rest).map_or(0, |number| number.value);
        let [hour, minute, second] =
            if digits == 6 { [value / 10_000, value / 100 % 100, value % 100] } else { [value, part(), part()] };
        let fraction = take_number_after(b".,", rest).unwrap_or_default();
        self.clock = Some([hour, minute, second, fraction.value * 10_i32.pow(9 - fraction.digits.min(9) as u32)]);
        Some(())
    }

    fn take_offset(&mut self, rest: &mut &str) -> Option<()> {
        let sign = if rest.starts_with('-') { -1 } else { 1 };
        let first = take_number_after(b"+-", rest)?;
        let (hours, minutes) = match first.digits {
            1 | 2 => (first.value, take_number_after(b":", rest).map_or(0, |number| number.value)),
            4 => (first.value / 100, first.value % 100),
            _ => return None,
        };
        self.offset = sign * (hours * 3_600 + Some(minutes).filter(|minutes| *minutes < 60)? * 60);
        Some(())
    }

    fn take_word(&mut self, rest: &mut &str) -> Option<()> {
        let word;
        (word, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_alphabetic).count());
        let starts =
            |name: &&str| word.len() >= 3 && name.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
        if is_one_of(word, &["t", "at", "st", "nd", "rd", "th"]) {
            // These only join or decorate the numbers.
        } else if let Some((_, hours)) = ZONES.iter().find(|(zone, _)| zone.eq_ignore_ascii_case(word)) {
            self.offset = hours * 3_600;
        } else if is_one_of(word, &["am", "pm"]) {
            self.afternoon = Some(word.eq_ignore_ascii_case("pm"));
        } else if let Some(month) = MONTHS.iter().position(starts) {
            self.month = Some(month as i32 + 1);
        } else if !WEEKDAYS.iter().any(starts) {
            return None;
        }
        Some(())
    }

    fn time(&self) -> Option<Time> {
        let [a, b, c] = self.date;
        match (self.month, self.numbers) {
            (Some(month), 2) if a.digits == 4 => self.on(a, month, b.value).map(Time::Known),
            (Some(month), 2) => self.on(b, month, a.value).map(Time::Known),
            (None, 3) if a.digits == 4 => self.on(a, b.value, c.value).map(Time::Known),
            (None, 3) => match (self.on(c, b.value, a.value), self.on(c, a.value, b.value)) {
                (day_first, month_first) if day_first == month_first => day_first.map(Time::Known),
                (day_first, month_first) => Some(Time::Either { day_first, month_first }),
            },
            _ => None,
        }
    }

    fn on(&self, year: Number, month: i32, day: i32) -> Option<i64> {
        let year = match year.digits {
            4 => year.value,
            2 => year.value + if year.value < 69 { 2000 } else { 1900 },
            _ => return None,
        };
        let [mut hour, minute, second, nanosecond] = self.clock.unwrap_or_default();
        if let Some(afternoon) = self.afternoon.filter(|_| hour <= 12) {
            hour = hour % 12 + if afternoon { 12 } else { 0 };
        }
        // A leap second counts as the one before it.
        let second = if second == 60 { 59 } else { second };
        let [month, day, hour, minute, second] = [month, day, hour, minute, second].map(|n| n.min(127) as i8);
        micros(DateTime::new(year as i16, month, day, hour, minute, second, nanosecond).ok()?, self.offset)
    }
}
