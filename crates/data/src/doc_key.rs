//! The key of a document: as the user wrote it, less what tracks or identifies a visitor.

use std::borrow::Cow;

use session2vec_text::trim;

use crate::url::params::{is_private, repeats};
use crate::url::{Url, is_query_param, results_page};

/// The key under which a document is learnt and looked up.
///
/// A URL gets a lower-case host, and loses its password, its fragment and the parameters that track, hold a
/// query or carry a token. Any other id is only trimmed.
pub fn clean_doc(doc: &str) -> Cow<'_, str> {
    let doc = trim(doc);
    Url::parse(doc).map_or(Cow::Borrowed(clean_id(doc)), |url| clean_url(doc, &url, ""))
}

/// The host of a cleaned document that is a URL.
pub fn site_of(doc: &str) -> Option<&str> {
    Url::parse(doc).map(|url| url.host()).filter(|host| !host.is_empty())
}

/// As [`clean_doc`], for a trimmed `doc` clicked for the normalised `query`; `None` if it is a results page.
pub fn clean_clicked<'a>(doc: &'a str, title: &str, query: &str) -> Option<Cow<'a, str>> {
    if results_page::is_title(title, query) {
        return None;
    }
    match Url::parse(doc) {
        Some(url) if results_page::is_url(&url, query) => None,
        Some(url) => Some(clean_url(doc, &url, query)),
        None => Some(Cow::Borrowed(clean_id(doc))),
    }
}

/// A data frame writes the id 9713 as `9713.0` once its column has a gap. Shorter numbers may be versions or codes.
pub fn clean_id(id: &str) -> &str {
    // Exports write `="0042"` so that a spreadsheet keeps the zeros.
    let id = id.strip_prefix("=\"").and_then(|id| id.strip_suffix('"')).filter(|id| !id.is_empty()).unwrap_or(id);
    let is_number = |digits: &&str| digits.len() >= 4 && digits.bytes().all(|byte| byte.is_ascii_digit());
    id.strip_suffix(".0").filter(is_number).unwrap_or(id)
}

fn clean_url<'a>(doc: &'a str, url: &Url<'_>, query: &str) -> Cow<'a, str> {
    let origin = &doc.as_bytes()[..url.scheme.len() + url.authority.len()];
    let plain_origin = origin.iter().fold(true, |plain, &byte| plain & !byte.is_ascii_uppercase() & (byte != b'@'));
    let semicolon = memchr::memchr(b';', url.path.as_bytes());
    if plain_origin && semicolon.is_none() && origin.len() + url.path.len() == doc.len() {
        return Cow::Borrowed(doc);
    }
    let mut key = format!("{}{}", url.scheme, url.host_and_port()).to_ascii_lowercase();
    let session_id = semicolon.and_then(|_| url.path.to_ascii_lowercase().find(";jsessionid="));
    key.push_str(&url.path[..session_id.unwrap_or(url.path.len())]);
    push_params(&mut key, url.params, query);
    // In a single-page application the fragment is the path.
    if url.fragment.starts_with(['/', '!']) {
        let (route, params) = url.fragment.split_once('?').unwrap_or((url.fragment, ""));
        key.extend(["#", route.split('&').next().unwrap_or(route)]);
        push_params(&mut key, params, query);
    }
    key.truncate(key.trim_end_matches(|c: char| c.is_whitespace() || c.is_control()).len());
    Cow::Owned(key)
}

fn push_params(key: &mut String, params: &str, query: &str) {
    let mut mark = "?";
    for pair in params.split('&').filter(|pair| !pair.is_empty()) {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        if !is_private(&name.to_ascii_lowercase(), value)
            && !is_query_param(name, value)
            && !repeats(name, value, query)
        {
            key.extend([mark, pair]);
            mark = "&";
        }
    }
}
