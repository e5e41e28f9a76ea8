//! The research logs that have no header: SogouQ and ORCAS. AOL's has one, and is read as a table.

use crate::auditor::Auditor;
use crate::error::Result;
use crate::events::{Event, Intake};
use crate::input::Text;
use crate::options::Format;
use crate::reason::Reason;
use crate::values::trim;

pub(super) fn recognise(line: &str) -> Option<Format> {
    let is_orcas = orcas(line).is_some_and(|(_, url)| url.contains("://"));
    is_orcas.then_some(Format::Orcas).or_else(|| Sogou::parse(line).map(|_| Format::Sogou))
}

pub(super) fn read_orcas(mut text: Text, intake: &mut Intake<'_>, auditor: &mut Auditor) -> Result<()> {
    auditor.file().format = "ORCAS".to_owned();
    text.for_each_row(auditor, |auditor, place, line| {
        let Some((query, doc)) = orcas(line) else {
            auditor.drop(place, Reason::Malformed, line);
            return Ok(());
        };
        intake.push(auditor, &Event { place, query, doc, ..Event::default() }, "")
    })
}

pub(super) fn read_sogou(mut text: Text, intake: &mut Intake<'_>, auditor: &mut Auditor) -> Result<()> {
    auditor.file().format = "SogouQ".to_owned();
    // The 2008 release has a file for each day, and the date only in its name.
    let file_name = text.name.rsplit(['/', '\\']).next().unwrap_or_default();
    let date =
        file_name.split(|c: char| !c.is_ascii_digit()).find(|digits| digits.len() == 8 && digits.starts_with("20"));
    let date = date.unwrap_or("19700101").to_owned();
    text.for_each_row(auditor, |auditor, place, line| {
        let Some(Sogou { time, user, query, rank, order, doc }) = Sogou::parse(line) else {
            auditor.drop(place, Reason::Malformed, line);
            return Ok(());
        };
        let (time, query) = match query.strip_prefix('[').and_then(|query| query.strip_suffix(']')) {
            Some(words) if time.contains(':') => (format!("{date} {time}"), words.replace('+', " ")),
            _ => (time.to_owned(), query.to_owned()),
        };
        let event =
            Event { place, user, query: &query, doc, rank: Some(rank), order: order.into(), ..Event::default() };
        intake.push(auditor, &event, &time)
    })
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The query and URL of `qid, query, did, url`.
fn orcas(line: &str) -> Option<(&str, &str)> {
    let mut fields = line.split('\t').map(trim);
    let qid = fields.next()?;
    let query = fields.next()?;
    let did = fields.next()?;
    let url = fields.next()?;
    (is_number(qid) && did.strip_prefix('D').is_some_and(is_number) && fields.next().is_none()).then_some((query, url))
}

struct Sogou<'a> {
    time: &'a str,
    user: &'a str,
    query: &'a str,
    rank: u32,
    /// Which of the user's clicks this was.
    order: u32,
    doc: &'a str,
}

impl<'a> Sogou<'a> {
    fn parse(line: &'a str) -> Option<Sogou<'a>> {
        let mut fields = line.splitn(4, '\t').map(trim);
        let time = fields.next()?;
        let user = fields.next()?;
        let query = fields.next()?;
        // A space or a tab stands between the rank and the order.
        let mut rest = fields.next()?.splitn(3, [' ', '\t']);
        let rank = rest.next()?.parse().ok()?;
        let order = rest.next()?.parse().ok()?;
        let doc = trim(rest.next()?);
        let is_2008 =
            time.len() == 8 && time.split(':').all(is_number) && query.starts_with('[') && query.ends_with(']');
        (is_2008 || time.len() == 14 && is_number(time)).then_some(Sogou { time, user, query, rank, order, doc })
    }
}
