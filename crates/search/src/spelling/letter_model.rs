//! How like the known words a string is, by trigrams of letters. It tells a rare word from a slip.

use session2vec_text::is_paired;

/// The counts of a small vocabulary's trigrams, and of a large one's, fit this many cells.
const CELLS: std::ops::RangeInclusive<usize> = 1 << 6..=1 << 16;
/// How many occurrences of a context make it as trusted as the next shorter one.
const SMOOTHING: f32 = 8.0;

/// The hashed counts of the letters, pairs and triples in `words`, and of the contexts that they follow.
pub(super) fn count<'w>(words: impl ExactSizeIterator<Item = &'w str>) -> Vec<f32> {
    let mut counts = vec![0.0; (32 * words.len()).clamp(*CELLS.start(), *CELLS.end())];
    let cells = counts.len();
    for trigram in words.filter(|word| word.starts_with(char::is_alphabetic)).flat_map(trigrams) {
        (0..3).flat_map(|start| cells_of(&trigram[start..], cells)).for_each(|cell| counts[cell] += 1.0);
    }
    counts
}

/// −ln P(word), with each order of n-gram smoothed by the one below it.
pub(super) fn cost(counts: &[f32], word: &str) -> f32 {
    let alphabet: f32 = if is_paired(word) { 3000.0 } else { 30.0 };
    let cost = |trigram: [char; 3]| {
        let chance = (0..3).rev().fold(alphabet.recip(), |shorter, start| {
            let [gram, context] = cells_of(&trigram[start..], counts.len()).map(|cell| counts[cell]);
            (gram.min(context) + SMOOTHING * shorter) / (context + SMOOTHING)
        });
        -chance.ln()
    };
    trigrams(word).map(cost).sum()
}

fn trigrams(word: &str) -> impl Iterator<Item = [char; 3]> {
    word.chars().chain([' ']).scan([' '; 3], |trigram, letter| {
        *trigram = [trigram[1], trigram[2], letter];
        Some(*trigram)
    })
}

/// The cell of `gram`, and that of its context: all but its last letter.
fn cells_of(gram: &[char], cells: usize) -> [usize; 2] {
    let cell = |letters: &[char], seed: u64| {
        let mix =
            |hash: u64, &letter: &char| (hash.rotate_left(23) ^ u64::from(letter)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (((letters.iter().fold(seed, mix) >> 32) * cells as u64) >> 32) as usize
    };
    [cell(gram, 1), cell(&gram[..gram.len() - 1], u64::MAX)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_like_the_known_ones_costs_less_than_a_slip() {
        let counts = count(["painting", "printing", "planting", "pointer", "winter", "hinge"].into_iter());
        assert!(cost(&counts, "painter") + 5.0 < cost(&counts, "paitnre"));
    }
}
