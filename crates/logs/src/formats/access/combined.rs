//! The common and combined formats of nginx and Apache, with any fields after them.

use std::borrow::Cow;
use std::net::IpAddr;

use super::{Request, Requests, says_prefetch, split_request, visitor};
use crate::auditor::{Auditor, Place};
use crate::error::Result;
use crate::events::Intake;
use crate::reason::Reason;

pub(in crate::formats) fn recognises(line: &str) -> bool {
    parse(line).is_some()
}

pub(super) fn take(
    requests: &mut Requests,
    intake: &mut Intake<'_>,
    auditor: &mut Auditor,
    place: Place,
    line: &str,
) -> Result<()> {
    let Some((request_line, request)) = parse(line) else {
        auditor.drop(place, Reason::Malformed, line);
        return Ok(());
    };
    let (method, target) = split_request(&request_line);
    requests.take(intake, auditor, place, &Request { method, target: target.into(), ..request })
}

/// The request line, and all else.
fn parse(line: &str) -> Option<(Cow<'_, str>, Request<'_>)> {
    let (before, rest) = line.split_once(" [")?;
    let (time, mut rest) = rest.split_once(']')?;
    let mut words = before.rsplitn(3, ' ');
    let user = words.next()?;
    let hosts = words.nth(1).unwrap_or(before);
    // A virtual host may stand before the address, and X-Forwarded-For in its place.
    let listed = hosts.split([' ', ',']).find(|word| word.parse::<IpAddr>().is_ok());
    let peer = listed.or_else(|| before.rsplit(' ').nth(2))?;
    let request_line = quoted(&mut rest)?;
    let (status, after) = rest.trim_start().split_at_checked(3)?;
    let status = status.parse().ok()?;
    rest = after.find('"').map_or("", |at| &after[at..]);
    let [referrer, agent] = [(); 2].map(|()| quoted(&mut rest).unwrap_or_default());
    let request = Request {
        address: forwarded_in(rest, peer).unwrap_or(peer),
        user: if user == peer { "" } else { user },
        time: time.into(),
        status,
        referrer,
        agent,
        is_prefetch: says_prefetch(rest),
        ..Request::default()
    };
    Some((request_line, request))
}

/// The visitor's address among the `further` fields, which have no names and may hold the server's or its upstream's.
fn forwarded_in<'a>(further: &'a str, peer: &str) -> Option<&'a str> {
    let has_no_port = |address: &&str| address.parse::<IpAddr>().is_ok();
    let is_public = |address: &&str| !visitor::is_private(address);
    let mut quoted = further.split('"').skip(1).step_by(2).map(|field| visitor::forwarded(field).filter(has_no_port));
    let anywhere = || visitor::forwarded(further).filter(is_public).filter(|_| visitor::is_private(peer));
    quoted.next().flatten().or_else(|| quoted.flatten().find(is_public)).or_else(anywhere)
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
