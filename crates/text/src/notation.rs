//! One spelling for numbers, sizes, part numbers and the symbols in names.

use std::borrow::Cow;

use crate::Language;
use crate::units::{Unit, unit};

/// Digits in groups are a part number from this many on, or from the second where spaces part them.
const CODE_DIGITS: [usize; 2] = [5, 7];

/// Calls `each` with the tokens of a folded `text`, of which `pieces` are slices.
///
/// A number and a metric unit are followed by the quantity as one token, so that "1.5 l" meets "1500 ml". Digits in groups
/// are followed by all of them as one.
pub(crate) fn for_each_token(text: &str, pieces: &[&str], language: Language, each: &mut impl FnMut(&str)) {
    let pieces = Pieces { text, pieces, language };
    let mut at = 0;
    while at < pieces.pieces.len() {
        at = if pieces.is_number(at) { pieces.number(at, each) } else { pieces.word(at, each) };
        let after = pieces.gap_before(at);
        // "a+b" is a sum, and "s21+" a name.
        if after.starts_with('+') && (at == pieces.pieces.len() || after.contains(' ')) {
            after.chars().take_while(|&c| c == '+').take(3).for_each(|_| each("plus"));
        }
    }
}

struct Pieces<'t> {
    text: &'t str,
    pieces: &'t [&'t str],
    language: Language,
}

impl<'t> Pieces<'t> {
    fn get(&self, at: usize) -> &'t str {
        self.pieces.get(at).copied().unwrap_or_default()
    }

    fn is_number(&self, at: usize) -> bool {
        self.get(at).starts_with(|c: char| c.is_ascii_digit())
    }

    /// What stands between a piece and the one before it, or an end of the text.
    fn gap_before(&self, at: usize) -> &'t str {
        let start_of = |piece: &str| piece.as_ptr().addr() - self.text.as_ptr().addr();
        let start = at.checked_sub(1).map_or(0, |before| start_of(self.pieces[before]) + self.pieces[before].len());
        &self.text[start..self.pieces.get(at).map_or(self.text.len(), |piece| start_of(piece))]
    }

    /// Whether a point starts the piece, as in ".5" and ".net".
    fn has_leading_point(&self, at: usize) -> bool {
        self.gap_before(at).strip_suffix('.').is_some_and(|rest| rest.ends_with(' ') || at == 0 && rest.is_empty())
    }

    /// Gives the tokens that start at a word, and the place of the next piece.
    fn word(&self, at: usize, each: &mut impl FnMut(&str)) -> usize {
        let word = self.pieces[at];
        let is_initials = |piece: &str| piece.len() <= 2 && piece.starts_with(|c: char| c.is_ascii_alphabetic());
        if is_initials(word) && is_initials(self.get(at + 1)) && self.gap_before(at + 1).trim() == "&" {
            each(&[word, self.get(at + 1)].concat());
            return at + 2;
        }
        if self.has_leading_point(at) {
            each("dot");
        }
        let is_times = matches!(word, "by" | "х") && at > 0 && self.is_number(at - 1) && self.is_number(at + 1);
        each(if is_times { "x" } else { numeral(word, self.language).unwrap_or(word) });
        at + 1
    }

    /// The same for a number.
    fn number(&self, at: usize, each: &mut impl FnMut(&str)) -> usize {
        if let Some(end) = self.end_of_code(at) {
            let groups = self.pieces[at..end].iter().flat_map(|piece| piece.split('.'));
            groups.clone().for_each(&mut *each);
            each(&groups.collect::<String>());
            return end;
        }
        let mut next = at + 1;
        let mut number = self.decimal(at);
        if let Some(part) = fraction(self.get(next)).filter(|_| matches!(self.gap_before(next), " " | "-"))
            && let Ok(whole) = number.parse::<u16>()
        {
            number = (f64::from(whole) + part).to_string().into();
            next += 1;
        }
        match self.unit_before(next).zip(number.parse::<f64>().ok()) {
            Some(((unit, after), value)) => {
                each(&value.to_string());
                each(unit.name);
                if let Some((factor, base)) = unit.in_base {
                    each(&format!("{}{base}", (value * factor * 1e3).round() / 1e3));
                }
                next = after;
            }
            // Without a unit, 3.10 may be a version, and is not 3.1.
            None => each(number.strip_suffix(".0").unwrap_or(&number)),
        }
        if self.gap_before(next).contains('*') && self.is_number(next) {
            each("x");
        }
        next
    }

    /// Where the groups of digits that start here end, if they are a part number.
    fn end_of_code(&self, at: usize) -> Option<usize> {
        let is_group = |at: usize| self.is_number(at) && self.get(at).bytes().all(|byte| byte.is_ascii_digit());
        let is_joined = |at: usize| is_group(at) && matches!(self.gap_before(at), "-" | " ");
        if !is_group(at) || at > 0 && is_group(at - 1) && is_joined(at) {
            return None;
        }
        let mut end = (at + 1..).find(|&next| !is_joined(next))?;
        end -= usize::from(self.unit_before(end).is_some());
        let is_spaced = (at + 1..end).any(|next| self.gap_before(next) == " ");
        let digits: usize = self.pieces[at..end].iter().map(|piece| piece.len()).sum();
        (end > at + 1 && digits >= CODE_DIGITS[usize::from(is_spaced)]).then_some(end)
    }

    /// A number with a decimal point and no marks between its thousands.
    fn decimal(&self, at: usize) -> Cow<'t, str> {
        let number = self.pieces[at];
        if !number.contains(['.', ',', '/']) {
            return if self.has_leading_point(at) { format!("0.{number}").into() } else { number.into() };
        }
        if let Some(value) = fraction(number) {
            return value.to_string().into();
        }
        let thousands = if self.language.is_english() { ',' } else { '.' };
        let whole = number.split(|c: char| !c.is_ascii_digit() && c != thousands).next().unwrap_or_default();
        let is_grouped = !whole.starts_with('0') && whole.split(thousands).skip(1).all(|group| group.len() == 3);
        let number = if is_grouped { whole.replace(thousands, "") + &number[whole.len()..] } else { number.into() };
        number.replace(',', ".").into()
    }

    /// The unit of the number before this place, and the place after the unit.
    fn unit_before(&self, at: usize) -> Option<(Unit, usize)> {
        let gap = self.gap_before(at);
        if gap.starts_with('"') || gap.starts_with("''") {
            return Some((unit("inch")?, at));
        }
        // Not the "80's", or the Turkish "6'lı".
        if gap.starts_with('\'') && (gap.len() > 1 || matches!(self.get(at), "" | "x") || self.is_number(at)) {
            return Some((unit("ft")?, at));
        }
        // Not "3 in 1".
        let is_preposition = self.get(at) == "in" && self.get(at + 1) == "1" && !self.gap_before(at + 1).contains('.');
        Some((unit(self.get(at)).filter(|_| matches!(gap, "" | " " | "-") && !is_preposition)?, at + 1))
    }
}

/// The value of a fraction that sizes come in. "24/7" and "16/3" are none.
fn fraction(piece: &str) -> Option<f64> {
    let (above, below) = piece.split_once('/')?;
    let above: u8 = above.parse().ok()?;
    let below: u8 = below.parse().ok()?;
    (below.is_power_of_two() && above < below && above % 2 == 1).then(|| f64::from(above) / f64::from(below))
}

/// The digits of a Roman numeral or an English number that is seldom anything else.
fn numeral(word: &str, language: Language) -> Option<&'static str> {
    let (digits, is_roman) = match word {
        "ii" => ("2", true),
        "iii" => ("3", true),
        "iv" => ("4", true),
        "vii" => ("7", true),
        "viii" => ("8", true),
        "two" => ("2", false),
        "three" => ("3", false),
        "four" => ("4", false),
        "five" => ("5", false),
        "six" => ("6", false),
        "seven" => ("7", false),
        "eight" => ("8", false),
        "nine" => ("9", false),
        _ => return None,
    };
    (is_roman || language.is_english()).then_some(digits)
}
