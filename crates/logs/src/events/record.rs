//! An event as bytes. The place comes last, so that records compare by their content first.

use session2vec_data::Action;

use super::{Event, Link, Outcome};
use crate::auditor::Place;

const TEXTS: usize = 9;
/// The times, numbers and flags, which the lengths of the texts follow.
const FIXED_BYTES: usize = 39;
const HEAD_BYTES: usize = FIXED_BYTES + 2 * TEXTS;
const PLACE_BYTES: usize = 12;
/// Beside the outcome: a count of results follows the texts. Most rows have none, and no row of a history has.
const HAS_RESULTS: u8 = 0x80;
const NO_TIME: i64 = i64::MIN;
const NO_NUMBER: u32 = u32::MAX;

/// Maps signed numbers to unsigned ones in the same order.
pub(super) fn ascending(number: i64) -> u64 {
    (number ^ i64::MIN) as u64
}

/// A record without its place.
pub(crate) fn content(record: &[u8]) -> &[u8] {
    &record[..record.len() - PLACE_BYTES]
}

impl<'a> Event<'a> {
    /// Each text must be under 64 KiB, which the intake's limits see to.
    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        let texts = [
            self.user,
            self.session,
            self.query_id,
            self.query,
            self.doc,
            self.title,
            self.site,
            self.collection,
            self.client,
        ];
        let mut head = [0; HEAD_BYTES];
        head[..8].copy_from_slice(&ascending(self.time.unwrap_or(NO_TIME)).to_be_bytes());
        head[8..16].copy_from_slice(&ascending(self.order).to_be_bytes());
        for (at, number) in [(16, self.rank), (20, self.dwell.map(f32::to_bits)), (24, self.count), (31, self.people)] {
            head[at..at + 4].copy_from_slice(&number.unwrap_or(NO_NUMBER).to_be_bytes());
        }
        head[28] = self.action as u8;
        head[29] = self.link as u8;
        head[30] = self.outcome as u8 | self.results.map_or(0, |_| HAS_RESULTS);
        head[35..39].copy_from_slice(&self.impressions.to_be_bytes());
        for (length, text) in head[FIXED_BYTES..].chunks_exact_mut(2).zip(texts) {
            length.copy_from_slice(&u16::try_from(text.len()).expect("texts are within the limits").to_le_bytes());
        }
        out.extend_from_slice(&head);
        for text in texts.into_iter().filter(|text| !text.is_empty()) {
            out.extend_from_slice(text.as_bytes());
        }
        self.results.inspect(|results| out.extend_from_slice(&results.to_be_bytes()));
        out.extend_from_slice(&self.place.file.to_be_bytes());
        out.extend_from_slice(&self.place.line.to_be_bytes());
    }

    /// Reads what [`Event::encode`] wrote.
    pub(crate) fn decode(record: &'a [u8]) -> Event<'a> {
        let (head, rest) = record.split_first_chunk::<HEAD_BYTES>().expect("a record has a head");
        let (text, place) = rest.split_last_chunk::<PLACE_BYTES>().expect("a record has a place");
        let (text, results) = match text.split_last_chunk().filter(|_| head[30] & HAS_RESULTS != 0) {
            Some((text, results)) => (text, Some(u32::from_be_bytes(*results))),
            None => (text, None),
        };
        let signed = |at| i64::from_be_bytes(bytes_at(head, at)) ^ i64::MIN;
        let number = |at| Some(u32::from_be_bytes(bytes_at(head, at))).filter(|number| *number != NO_NUMBER);
        let mut rest = simdutf8::basic::from_utf8(text).expect("a record holds the text that was written");
        let [user, session, query_id, query, doc, title, site, collection, client] = std::array::from_fn(|index| {
            let text;
            (text, rest) = rest.split_at(u16::from_le_bytes(bytes_at(head, FIXED_BYTES + 2 * index)).into());
            text
        });
        Event {
            place: Place { file: u32::from_be_bytes(bytes_at(place, 0)), line: u64::from_be_bytes(bytes_at(place, 4)) },
            time: Some(signed(0)).filter(|time| *time != NO_TIME),
            order: signed(8),
            user,
            session,
            query_id,
            query,
            doc,
            title,
            site,
            collection,
            rank: number(16),
            dwell: number(20).map(f32::from_bits),
            client,
            count: number(24),
            people: number(31),
            results,
            impressions: u32::from_be_bytes(bytes_at(head, 35)),
            outcome: [Outcome::Chosen, Outcome::Listed, Outcome::Shown][usize::from(head[30] & !HAS_RESULTS)],
            action: [Action::Click, Action::Cart, Action::Purchase][usize::from(head[28])],
            link: [Link::Own, Link::Follows, Link::Inferred, Link::Requested, Link::Viewed, Link::Next, Link::Adds]
                [usize::from(head[29])],
        }
    }
}

fn bytes_at<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    *bytes[at..].first_chunk().expect("the field lies within the record")
}
