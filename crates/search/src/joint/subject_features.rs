//! Whether a document is the thing that a query names, or only something for it.

use session2vec_format::TitleSubject;
use session2vec_store::NONE;
use session2vec_text::Analyser;

use super::features::{Feature, Features};
use super::parser::ParsedQuery;

/// A near spelling that is worth less than this does not name a token.
const NAMED: f32 = 0.5;
const WHOLLY_NAMED: f32 = 0.9;

/// What `title` says that it is. `number` finds a stem among the model's tokens.
pub fn subject_of(title: &str, analyser: Analyser, number: impl Fn(&str) -> Option<u32>) -> TitleSubject {
    let subject = analyser.subject(title);
    let token = |stem: Option<String>| stem.and_then(|stem| number(&stem)).unwrap_or(NONE);
    let place = |at: usize| at.try_into().unwrap_or(u16::MAX);
    TitleSubject {
        head: token(subject.head),
        accessory: token(subject.accessory),
        purpose: [subject.purpose.start, subject.purpose.end].map(place),
    }
}

/// Fills them in for documents with these `subjects` and `texts`, whose coverage and clicks are measured already.
pub(crate) fn measure(
    parsed: &ParsedQuery,
    subjects: impl Iterator<Item = TitleSubject>,
    texts: &[&[u32]],
    features: &mut [Features],
) {
    for ((subject, tokens), features) in subjects.zip(texts).zip(features.iter_mut()) {
        measure_one(parsed, subject, tokens, features);
    }
    // Where nothing is what the query names, it names a brand or a topic, which describes every good result.
    if features.iter().all(|features| features[Feature::Head] < WHOLLY_NAMED) {
        features.iter_mut().for_each(|features| features[Feature::Modifier] = 0.0);
    }
}

fn measure_one(parsed: &ParsedQuery, subject: TitleSubject, tokens: &[u32], features: &mut Features) {
    let worth = |token: u32| parsed.matches.worth(token);
    // What people chose for this very query is what it names, whatever the title's grammar says.
    let is_chosen = features[Feature::OwnShare] > 0.0;
    features[Feature::Head] = if is_chosen { 1.0 } else { worth(subject.head) } * features[Feature::Coverage];
    if parsed.asks_for_accessory || is_chosen || features[Feature::Coverage] == 0.0 {
        return;
    }
    let purpose = usize::from(subject.purpose[0])..usize::from(subject.purpose[1]);
    let is_only_purpose = || {
        let mut named = (0..).zip(tokens).filter(|&(_, &token)| worth(token) > NAMED).peekable();
        named.peek().is_some() && named.all(|(at, _)| purpose.contains(&at))
    };
    let is_accessory = subject.accessory != NONE && worth(subject.accessory) <= NAMED;
    let describes_head = |pair: &[u32]| pair.contains(&subject.head) && pair.iter().any(|&token| worth(token) > NAMED);
    if is_accessory {
        features[Feature::Accessory] = features[Feature::Coverage];
    } else if !purpose.is_empty() && is_only_purpose() {
        features[Feature::Purpose] = features[Feature::Coverage];
    } else if worth(subject.head) <= NAMED && tokens.windows(2).any(describes_head) {
        features[Feature::Modifier] = features[Feature::Coverage];
    }
}
