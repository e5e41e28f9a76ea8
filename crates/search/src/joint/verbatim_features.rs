//! Whether a title has the query's words in the very forms that were typed. Stems make "stitch" and "stitches" one.

use super::features::{Feature, Features};

/// Only so much of a title is read.
const READ_BYTES: usize = 127;
const MOST_WORDS: usize = 32;

/// The first words of a normalised text.
pub(crate) fn typed_words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.take(MOST_WORDS).map(String::from).collect()
}

/// Fills them in for a document with this `title` in UTF-8, whose coverage is measured already.
pub(crate) fn measure(typed: &[String], title: &[u8], features: &mut Features) {
    let title = &title[..title.len().min(READ_BYTES)];
    if features[Feature::Coverage] == 0.0 || typed.is_empty() {
        return;
    }
    // Most titles need no decoding, which would take longer than the rest.
    [features[Feature::Verbatim], features[Feature::VerbatimPrecision]] = if title.is_ascii() {
        shares(typed, title)
    } else {
        let spaced = String::from_utf8_lossy(title).to_lowercase().replace(|c: char| !c.is_alphanumeric(), " ");
        shares(typed, &spaced.as_bytes()[..spaced.len().min(READ_BYTES)])
    };
}

/// Of the `typed` words that are in the `title`, and of the title's that were typed. Only ASCII parts its words.
fn shares(typed: &[String], title: &[u8]) -> [f32; 2] {
    let in_words = word_bits(title);
    let starts = in_words & !(in_words << 1);
    let ends = !in_words & in_words << 1;
    let mut found = 0;
    let mut matched = 0_u128;
    for word in typed {
        let mut as_long = starts & ends.unbounded_shr(word.len() as u32);
        let mut same = 0;
        while as_long != 0 {
            let at = as_long.trailing_zeros() as usize;
            same |= u128::from(title[at..at + word.len()].eq_ignore_ascii_case(word.as_bytes())) << at;
            as_long &= as_long - 1;
        }
        found += u32::from(same != 0);
        matched |= same;
    }
    [found as f32 / typed.len() as f32, matched.count_ones() as f32 / starts.count_ones().max(1) as f32]
}

/// A bit for each byte that is of a word, since a branch on each would often be mispredicted.
fn word_bits(title: &[u8]) -> u128 {
    /// Multiplying by this gathers the low bits of eight bytes in the top one.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; READ_BYTES + 1];
    flags[..title.len()].copy_from_slice(title);
    for byte in &mut flags {
        *byte = u8::from(((*byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | !byte.is_ascii());
    }
    let eights = flags.as_chunks::<8>().0;
    u128::from_le_bytes(std::array::from_fn(|at| (u64::from_le_bytes(eights[at]).wrapping_mul(GATHER) >> 56) as u8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_count_only_with_their_own_endings_in_any_case() {
        let shares = |query: &str, title: &str| {
            let mut features = Features::default();
            features[Feature::Coverage] = 1.0;
            measure(&typed_words(query), title.as_bytes(), &mut features);
            [features[Feature::Verbatim], features[Feature::VerbatimPrecision]]
        };
        assert_eq!(shares("red stitch", "Stitches: RED, in colour"), [0.5, 0.25]);
        assert_eq!(shares("z9", &format!("{} Z9{}", "a".repeat(62), " b".repeat(40))), [1.0, 1.0 / 33.0]);
        assert_eq!(shares("öl", "ÖL Öle"), [1.0, 0.5]);
    }
}
