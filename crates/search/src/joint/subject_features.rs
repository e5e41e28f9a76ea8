//! Whether a document is the thing that a query names, or only something for it.

use session2vec_format::TitleSubject;
use session2vec_store::NONE;
use session2vec_text::Analyser;

use super::features::{Feature, Features};
use super::parser::ParsedQuery;

/// A near spelling that is worth less than this does not name a token.
const NAMED: f32 = 0.5;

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

/// Fills them in for a document with this `subject` and these `tokens`.
pub(crate) fn measure(parsed: &ParsedQuery, subject: TitleSubject, tokens: &[u32], features: &mut Features) {
    let matches = || parsed.tokens.iter().flat_map(|token| &token.matches);
    let worth = |token: u32| matches().filter(|&&(id, _)| id == token).map(|&(_, worth)| worth).fold(0.0, f32::max);
    features[Feature::Head] = worth(subject.head) * features[Feature::Coverage];
    if parsed.asks_for_accessory {
        return;
    }
    let purpose = usize::from(subject.purpose[0])..usize::from(subject.purpose[1]);
    let is_only_purpose = || {
        let mut named = (0..).zip(tokens).filter(|&(_, &token)| worth(token) > NAMED).peekable();
        named.peek().is_some() && named.all(|(at, _)| purpose.contains(&at))
    };
    let is_accessory = subject.accessory != NONE && worth(subject.accessory) <= NAMED;
    features[Feature::Accessory] = if is_accessory { features[Feature::Coverage] } else { 0.0 };
    if !is_accessory && !purpose.is_empty() && is_only_purpose() {
        features[Feature::Purpose] = features[Feature::Coverage];
    }
}
