//! Finds e-mail addresses, card numbers and phone numbers, and tells them from barcodes and part numbers.
//!
//! Phone numbers are told by their shape. A numbering plan would pass a mistyped number, which gives away as much.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

/// An address that is still being typed has no dot yet, and counts too.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\w.%+-]+ ?@ ?[\w-]+(\.[\w-]+)*\.\p{L}{2,}|[\w.%+-]{2,}@\p{L}[\w-]+").expect("the pattern is valid")
});
/// Groups of digits, with what people write between them.
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\+ ?)?\(?[0-9]+(\)?[ ./\p{Pd}]{0,3}\(?[0-9]+)*").expect("the pattern is valid"));
/// Matched against whole groups, with a space between each two.
static PHONE: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new([
        // International, as in +44 7700 900123 or 0044 7700 900123.
        r"^\+[1-9]( ?[0-9]){7,14}$",
        r"^00 ?[1-9]( ?[0-9]){9,13}$",
        // With a trunk prefix, as in 020 7946 0958. A zero by itself starts part numbers.
        r"^\(?0[1-9]( ?[0-9]){7,10}$",
        // With an area code in brackets.
        r"^\([0-9]{2,5}( ?[0-9]){6,9}$",
        // North America.
        r"^(1 ?)?\(?[2-9][0-9]{2} ?[2-9][0-9]{2} ?[0-9]{4}$",
        // Mobile numbers of China, India and Spain, and Russia's trunk prefix.
        r"^1[3-9][0-9] ?[0-9]{4} ?[0-9]{4}$",
        r"^[6-9][0-9]{9}$",
        r"^[67][0-9]{2}( [0-9]{3} [0-9]{3}|( [0-9]{2}){3})$",
        r"^[78] ?\(?9[0-9]{2} ?[0-9]{3} ?[0-9]{2} ?[0-9]{2}$",
    ])
    .expect("the patterns are valid")
});

const FEWEST_DIGITS: usize = 8;
const MOST_DIGITS: usize = 19;

/// The e-mail addresses, card numbers and phone numbers in a normalised text. A number is given as its digits alone.
///
/// ```
/// use session2vec_text::personal_data;
///
/// assert_eq!(personal_data("call (415) 555-0132"), ["4155550132"]);
/// assert!(personal_data("kettle 4006381333931").is_empty());
/// ```
pub fn personal_data(text: &str) -> Vec<String> {
    let mut found = addresses(text);
    for_each_number(text, |number| found.extend(number.is_personal().then(|| number.digits())));
    found
}

/// As [`personal_data`], for a URL or an id. Digits with nothing between them are how shops number their products.
pub fn personal_data_in_id(id: &str) -> Vec<String> {
    if !id.contains(['@', '%', '+', ' ', '-']) {
        return Vec::new();
    }
    let text = percent_encoding::percent_decode_str(id).decode_utf8_lossy().to_lowercase();
    let mut found = addresses(&text);
    found.retain(|address| address.rsplit('@').next().is_some_and(|domain| domain.contains('.')));
    for_each_number(&text, |number| {
        let is_written_out = number.prefix == "+" || number.groups.len() > 2 && !number.has_slash;
        found.extend((is_written_out && number.is_personal()).then(|| number.digits()));
    });
    found
}

/// Every address and long number in a normalised text, in the form that [`personal_data`] gives.
pub fn addresses_and_numbers(text: &str) -> Vec<String> {
    let mut found = addresses(text);
    for_each_number(text, |number| found.push(number.digits()));
    found
}

fn addresses(text: &str) -> Vec<String> {
    if !text.contains('@') && !text.contains("%40") {
        return Vec::new();
    }
    ADDRESS.find_iter(&text.replace("%40", "@")).map(|address| address.as_str().replace(' ', "")).collect()
}

/// Some successive groups of digits.
struct Number<'a> {
    /// `+`, `(` or nothing.
    prefix: &'a str,
    groups: &'a [&'a str],
    /// Whether a letter is joined to it, as in a part number.
    touches_letter: bool,
    /// Whether it is only a part of a number whose groups are joined by more than spaces.
    is_part: bool,
    has_slash: bool,
}

/// Calls `each` with every run of groups that has enough digits. A card number may be followed by its expiry date.
fn for_each_number(text: &str, mut each: impl FnMut(Number<'_>)) {
    if text.bytes().filter(u8::is_ascii_digit).count() < FEWEST_DIGITS {
        return;
    }
    for written in NUMBER.find_iter(text) {
        let groups: Vec<&str> =
            written.as_str().split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
        let start_of = |group: &str| group.as_ptr().addr() - text.as_ptr().addr();
        for first in 0..groups.len() {
            let before = &text[..start_of(groups[first])];
            let mut digits = 0;
            for last in first..groups.len() {
                digits += groups[last].len();
                if digits > MOST_DIGITS {
                    break;
                } else if digits < FEWEST_DIGITS {
                    continue;
                }
                let (inside, after) =
                    text[before.len()..].split_at(start_of(groups[last]) + groups[last].len() - before.len());
                let is_letter = |c: char| c.is_ascii_alphabetic();
                each(Number {
                    prefix: ["+", "("].into_iter().find(|mark| before.trim_end().ends_with(mark)).unwrap_or_default(),
                    groups: &groups[first..=last],
                    touches_letter: before.trim_end_matches('-').ends_with(is_letter) || after.starts_with(is_letter),
                    is_part: first > 0 && !before.ends_with([' ', '('])
                        || last + 1 < groups.len() && !after.starts_with(' '),
                    has_slash: inside.contains('/'),
                });
            }
        }
    }
}

impl Number<'_> {
    fn digits(&self) -> String {
        self.groups.concat()
    }

    fn is_personal(&self) -> bool {
        let digits: Vec<u32> = self.digits().chars().filter_map(|digit| digit.to_digit(10)).collect();
        self.is_card(&digits) || self.is_phone(&digits)
    }

    /// The issuers' first digits and lengths, and Luhn's check digit (ISO/IEC 7812).
    fn is_card(&self, digits: &[u32]) -> bool {
        let is_issued = match digits {
            [3, 4 | 7, ..] => digits.len() == 15,
            [3, 0 | 6 | 8 | 9, ..] => digits.len() == 16 || digits.len() == 14 && !is_gtin(digits),
            [2, 2..=7, ..] | [3, 5, ..] | [5, ..] => digits.len() == 16,
            [4 | 6, ..] => matches!(digits.len(), 16 | 19),
            _ => false,
        };
        let luhn = |(place, digit): (usize, &u32)| if place % 2 == 1 { digit * 2 % 10 + digit / 5 } else { *digit };
        is_issued && digits.iter().rev().enumerate().map(luhn).sum::<u32>() % 10 == 0
    }

    fn is_phone(&self, digits: &[u32]) -> bool {
        // One phone number in eleven has an ISBN's check digit by chance, but few books' numbers start as mobiles' do.
        let is_book = is_isbn(digits) && (self.groups.len() > 1 || matches!(digits, [0, 0..=3, ..]));
        let is_grouped_as_a_code = self.groups.len() == 1 || self.groups.last().is_some_and(|check| check.len() == 1);
        let is_barcode = is_grouped_as_a_code && (is_gtin(digits) || is_book);
        let is_other = self.touches_letter || self.is_part || is_barcode;
        (self.prefix == "+" || !is_other) && PHONE.is_match(&format!("{}{}", self.prefix, self.groups.join(" ")))
    }
}

/// Whether these are a UPC, an EAN or a GTIN-14, by GS1's check digit.
fn is_gtin(digits: &[u32]) -> bool {
    let sum: u32 = digits.iter().rev().zip([1, 3].into_iter().cycle()).map(|(digit, weight)| digit * weight).sum();
    matches!(digits.len(), 8 | 12..=14) && sum.is_multiple_of(10)
}

/// Whether these are an ISBN-10, by its check digit.
fn is_isbn(digits: &[u32]) -> bool {
    digits.len() == 10 && digits.iter().rev().zip(1..).map(|(digit, weight)| digit * weight).sum::<u32>() % 11 == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn each(texts: &str) -> impl Iterator<Item = &str> {
        texts.split('|').map(str::trim)
    }

    #[test]
    fn addresses_cards_and_phones_are_found_however_they_are_typed() {
        let addresses =
            "a.b@example.com|login a+b@example.co.uk please|a.b @ example.com|a.b@exam|a.b%40example.com|ü@例え.jp";
        let cards =
            "4111111111111111|pay 4111 1111 1111 1111 12/28|5555-5555-5555-4444|3782 822463 10005|card2223003122003222
            |3056 930902 5904|6011.1111.1111.1117";
        let phones =
            "+44 7700 900123|tel+447700900123|+1 (415) 555-0132|07700 900123|07700900123|020 7946 0958|0044 7700 900123
            |(415) 555-0132|415.555.0132|4155550132|1-415-555-0132|order 7 415 555 0132|06 39 98 12 34|010-0000-5678
            |(11) 90000-5678|电话13800138000|030/23125000|612 000 678|+44 (0)20 7946 0958|8 (900) 000-45-67";
        for text in [addresses, cards, phones].into_iter().flat_map(each) {
            assert!(!personal_data(text).is_empty(), "{text}");
        }
    }

    #[test]
    fn barcodes_part_numbers_and_sizes_are_not() {
        let barcodes =
            "4006381333931|012345678905|0 12345 67890 5|0012345678905|9780306406157|978-0-306-40615-7|0-306-40615-2
            |0306406152|96385074|30012345678906";
        let parts = "wpw10321304|ab-4155550132|4155550132x|90915-10003|0 986 452 041|1234567890|11-42-7-566-327|4111111111111112
            |100-415-555-0132-7";
        let others = "205/55 r16|2011 2012 2013|2026-03-04|04.03.2026|3 @ 5.99|@home|1920 x 1080|rain jacket";
        for text in [barcodes, parts, others].into_iter().flat_map(each) {
            assert_eq!(personal_data(text), [""; 0], "{text}");
        }
    }

    #[test]
    fn an_id_may_be_any_plain_number() {
        for id in each("/p/4155550132|4111111111111111|/lib/react@latest|/2026/03/04/0132-news|/item-4155550132") {
            assert_eq!(personal_data_in_id(id), [""; 0], "{id}");
        }
        for id in each("/account/A.B%40example.com|/sms?to=%2B447700900123|/pay/4111-1111-1111-1111|/call/415-555-0132")
        {
            assert!(!personal_data_in_id(id).is_empty(), "{id}");
        }
    }

    #[test]
    fn a_published_number_is_known_under_any_spacing() {
        let published = addresses_and_numbers("helpline 0800-123-4567, or help@example.com");
        for typed in ["0800 1234567", "help@example.com"] {
            assert!(personal_data(typed).iter().all(|found| published.contains(found)), "{typed}");
        }
    }
}
