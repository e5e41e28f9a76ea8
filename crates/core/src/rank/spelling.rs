//! The known tokens that a typed one may have meant.

use rapidfuzz::distance::osa;

use crate::space::Strings;

const LETTER_BITS: u32 = 56;
const MOST_ALTERNATIVES: usize = 6;
const MOST_COMPLETIONS: usize = 16;

/// A token's length in the top byte, and a bit for each of its letters.
pub(crate) fn signature(token: &str) -> u64 {
    let letters = token.chars().fold(0, |bits, letter| bits | 1 << (u32::from(letter) % LETTER_BITS));
    (token.chars().count().min(255) as u64) << LETTER_BITS | letters
}

/// Other tokens that are spelt like `token` or complete it, each with a likeness below 1, likeliest first.
/// Numbers have none: a different number is a different thing.
pub(crate) fn alternatives(token: &str, tokens: Strings<'_>, signatures: &[u64], rarities: &[f32]) -> Vec<(u32, f32)> {
    let length = token.chars().count();
    if !(3..=64).contains(&length) || !token.starts_with(char::is_alphabetic) {
        return Vec::new();
    }
    let mut found = Vec::new();
    let own = signature(token);
    let edits = if length < 6 { 1 } else { 2 };
    let (comparer, within) =
        (osa::BatchComparator::new(token.chars()), osa::Args::default().score_cutoff(edits as usize));
    for (id, &other) in (0..).zip(signatures) {
        // Letters only in one of the two each need an edit, and so does each letter of difference in length.
        let (missing, extra) = (((own & !other) << 8).count_ones(), ((other & !own) << 8).count_ones());
        if missing.max(extra).max((own >> LETTER_BITS).abs_diff(other >> LETTER_BITS) as u32) <= edits {
            let longer = (own.max(other) >> LETTER_BITS) as f32;
            let distance = comparer.distance_with_args(tokens.get(id).chars(), &within);
            let distance = distance.filter(|&distance| distance > 0 && longer > 3.0);
            found.extend(distance.map(|distance| (id, 1.0 - distance as f32 / longer)));
        }
    }
    let following = (tokens.first_from(token)..tokens.len() as u32).map(|id| (id, tokens.get(id)));
    for (id, longer) in following.take_while(|(_, other)| other.starts_with(token)).take(MOST_COMPLETIONS) {
        if longer != token && found.iter().all(|&(other, _)| other != id) {
            found.push((id, (length as f32 / longer.chars().count() as f32).sqrt() * 0.9));
        }
    }
    // Of two equally near tokens the commoner is likelier.
    let likelihood = |&(id, likeness): &(u32, f32)| likeness - 0.02 * rarities[id as usize];
    found.sort_by(|a, b| likelihood(b).total_cmp(&likelihood(a)));
    found.truncate(MOST_ALTERNATIVES);
    found
}

/// `token` as two known tokens run together, the commonest pair if there are several.
pub(crate) fn halves(token: &str, tokens: Strings<'_>, rarities: &[f32]) -> Option<[u32; 2]> {
    let cuts = token.char_indices().map(|(at, _)| at).skip(3).filter(|&at| token[at..].chars().nth(1).is_some());
    let pairs = cuts.take(48).filter_map(|at| Some([tokens.find(&token[..at])?, tokens.find(&token[at..])?]));
    let rarity = |pair: &[u32; 2]| rarities[pair[0] as usize].max(rarities[pair[1] as usize]);
    pairs.min_by(|a, b| rarity(a).total_cmp(&rarity(b)))
}
