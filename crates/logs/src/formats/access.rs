//! nginx and Apache access logs, in the common or combined format, with any fields after them.

use std::borrow::Cow;
use std::net::IpAddr;

use session2vec_data::url::Url;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::pages::{self, Visit};
use crate::auditor::Auditor;
use crate::error::Result;
use crate::events::{Event, Intake, Link};
use crate::input::Text;
use crate::limits::CONSTANT_ID_ROWS;
use crate::reason::Reason;
use crate::values::agent::is_robot;

struct Request<'a> {
    address: &'a str,
    time: &'a str,
    /// As in `GET /path HTTP/1.1`.
    request: Cow<'a, str>,
    status: u16,
    referrer: Cow<'a, str>,
    agent: Cow<'a, str>,
}

pub(super) fn recognises(line: &str) -> bool {
    Request::parse(line).is_some()
}

pub(super) fn read(mut text: Text, intake: &mut Intake<'_>, auditor: &mut Auditor) -> Result<()> {
    auditor.file().format = "access log".to_owned();
    let mut first_address = None;
    let mut several = false;
    let mut visits = 0;
    text.for_each_row(auditor, |auditor, place, line| {
        let Some(request) = Request::parse(line) else {
            auditor.drop(place, Reason::Malformed, line);
            return Ok(());
        };
        let (page, visit) = match request.page().and_then(|page| Ok((page, request.visit(page, intake)?))) {
            Ok(found) => found,
            Err(reason) => {
                auditor.drop(place, reason, if reason == Reason::Robot { &request.agent } else { &request.request });
                return Ok(());
            }
        };
        let address = network_hash(request.address);
        several |= *first_address.get_or_insert(address) != address;
        visits += 1;
        let user = format!("{:016x}", xxh3_64_with_seed(request.agent.as_bytes(), address));
        let event = Event { place, user: &user, ..Event::default() };
        match visit {
            Visit::Search(query) => intake.push(auditor, &Event { query: &query, ..event }, request.time),
            Visit::Click { query, results } => {
                let doc = absolute(page, &results);
                intake.push(auditor, &Event { query: &query, doc: &doc, link: Link::Inferred, ..event }, request.time)
            }
        }
    })?;
    if !several && visits > CONSTANT_ID_ROWS {
        auditor.warn(
            "Every request comes from one address, as behind a proxy, so people are told apart by browser alone. \
             Log X-Forwarded-For after the user agent",
        );
    }
    Ok(())
}

/// A device picks a new IPv6 address within its /64 network every day or so (RFC 8981).
fn network_hash(address: &str) -> u64 {
    match address.parse().map(|address: IpAddr| address.to_canonical()) {
        Ok(IpAddr::V6(address)) => xxh3_64(&address.octets()[..8]),
        _ => xxh3_64(address.as_bytes()),
    }
}

/// The log has only the path; the results page that linked to it is on the same host.
fn absolute(page: &str, results: &Url<'_>) -> String {
    if page.starts_with('/') { [results.scheme, results.authority, page].concat() } else { page.to_owned() }
}

impl<'a> Request<'a> {
    fn parse(line: &'a str) -> Option<Request<'a>> {
        let (before, rest) = line.split_once(" [")?;
        let (time, mut rest) = rest.split_once(']')?;
        // A virtual host may stand before the address.
        let mut words = before.split(' ');
        let mut address = words.clone().find(|word| word.parse::<IpAddr>().is_ok()).or_else(|| words.nth_back(2))?;
        let request = quoted(&mut rest)?;
        let (status, after) = rest.trim_start().split_at_checked(3)?;
        let status = status.parse().ok()?;
        rest = after.find('"').map_or("", |at| &after[at..]);
        let [referrer, agent] = [(); 2].map(|()| quoted(&mut rest).unwrap_or_default());
        // Behind a proxy, X-Forwarded-For has the visitor's address first.
        if let Some(forwarded) = rest.split(['"', ',']).nth(1).filter(|first| first.parse::<IpAddr>().is_ok()) {
            address = forwarded;
        }
        Some(Request { address, time, request, status, referrer, agent })
    }

    fn page(&self) -> Result<&str, Reason> {
        let target = self.request.strip_prefix("GET ").ok_or(Reason::OtherEvent)?;
        Ok(target.rsplit_once(" HTTP/").map_or(target, |(page, _)| page))
    }

    fn visit(&self, page: &str, intake: &Intake<'_>) -> Result<Visit<'_>, Reason> {
        match (pages::visit(page, &self.referrer, intake.options)?, self.status) {
            _ if is_robot(&self.agent) => Err(Reason::Robot),
            // A search with one match may go straight to it; a click that is redirected is logged again.
            (visit @ Visit::Search(_), 200..400) | (visit, 200 | 304) => Ok(visit),
            _ => Err(Reason::OtherEvent),
        }
    }
}

/// Takes a quoted field from `rest`. The server's `\xHH`, `\"` and `\\` become percent escapes, to be decoded once.
fn quoted<'a>(rest: &mut &'a str) -> Option<Cow<'a, str>> {
    let mut inside = rest.trim_start().strip_prefix('"')?;
    let mut field = Cow::Borrowed("");
    loop {
        let (text, after) = inside.split_at(memchr::memchr2(b'"', b'\\', inside.as_bytes())?);
        field += text;
        let (escape, length) = match after.as_bytes() {
            [b'"', ..] => {
                *rest = &after[1..];
                return Some(field);
            }
            [_, b'x', ..] => ("%", 2),
            [_, b'"', ..] => ("%22", 2),
            [_, b'\\', ..] => ("%5C", 2),
            [_, b'n' | b'r' | b't', ..] => ("%20", 2),
            _ => ("%5C", 1),
        };
        field += escape;
        inside = &after[length..];
    }
}
