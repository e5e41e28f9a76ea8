//! The parts of a URL as logs hold them: with or without a scheme or a host, and never rewritten.

use std::borrow::Cow;

use session2vec_text::is_one_of;

/// Names of the parameter that holds a query, likeliest first.
const QUERY_PARAMS: &[&str] = &[
    "q",
    "query",
    "search",
    "keyword",
    "keywords",
    "searchterm",
    "search_term",
    "search_query",
    "searchquery",
    "searchtext",
    "search_text",
    "search_api_fulltext",
];
/// These hold a query on a search page, and elsewhere may be a size or a key.
const VAGUE_QUERY_PARAMS: &[&str] = &["s", "k", "term", "text", "keys", "kw", "wd", "ntt"];

/// A URL or a bare path, cut into its parts. Nothing is decoded.
#[derive(Clone, Copy, Debug)]
pub struct Url<'a> {
    /// With its `://`, or empty.
    pub scheme: &'a str,
    /// User, password, host and port; empty in a bare path.
    pub authority: &'a str,
    /// From its first `/`, or empty.
    pub path: &'a str,
    /// What follows the `?`.
    pub params: &'a str,
    /// What follows the `#`.
    pub fragment: &'a str,
}

impl<'a> Url<'a> {
    /// `None` for an id, which may hold `#` or `?` as part of its name.
    pub fn parse(text: &'a str) -> Option<Url<'a>> {
        let (scheme, rest) = text.split_at(scheme_length(text));
        let end_of = |text: &str, found: Option<usize>| found.unwrap_or(text.len());
        let (authority, rest) = rest.split_at(end_of(rest, memchr::memchr3(b'/', b'?', b'#', rest.as_bytes())));
        if scheme.is_empty() && !(text.starts_with('/') || is_bare_host(authority, rest)) {
            return None;
        }
        let (path, rest) = rest.split_at(end_of(rest, memchr::memchr2(b'?', b'#', rest.as_bytes())));
        let (params, fragment) = rest.split_once('#').unwrap_or((rest, ""));
        Some(Url { scheme, authority, path, params: params.strip_prefix('?').unwrap_or(params), fragment })
    }

    /// The authority without any user and password.
    pub fn host_and_port(&self) -> &'a str {
        memchr::memrchr(b'@', self.authority.as_bytes()).map_or(self.authority, |at| &self.authority[at + 1..])
    }

    /// The host alone.
    pub fn host(&self) -> &'a str {
        let host = self.host_and_port();
        host.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(':').unwrap_or(host)
    }

    /// The names and undecoded values of the parameters.
    pub fn pairs(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.params.split('&').filter(|pair| !pair.is_empty()).map(|pair| pair.split_once('=').unwrap_or((pair, "")))
    }

    /// The undecoded value of the likeliest of the usual query parameters.
    pub fn query_param(&self) -> Option<&'a str> {
        let rank = |name: &str| {
            QUERY_PARAMS.iter().chain(VAGUE_QUERY_PARAMS).position(|known| known.eq_ignore_ascii_case(name))
        };
        let found =
            self.pairs().filter(|(name, value)| is_query_param(name, value) || is_one_of(name, VAGUE_QUERY_PARAMS));
        found.min_by_key(|(name, _)| rank(name)).map(|(_, value)| value)
    }
}

/// Drupal's `?q=node/12` is a path, not a query.
pub fn is_query_param(name: &str, value: &str) -> bool {
    is_one_of(name, QUERY_PARAMS) && !(name == "q" && value.starts_with("node/"))
}

/// A form value as text, with U+FFFD for bytes that are not text in `encoding`.
pub fn decode<'a>(value: &'a str, encoding: &'static encoding_rs::Encoding) -> Cow<'a, str> {
    if !value.contains(['+', '%']) {
        return Cow::Borrowed(value);
    }
    let bytes: Vec<u8> = percent_encoding::percent_decode_str(&value.replace('+', " ")).collect();
    Cow::Owned(encoding.decode_without_bom_handling(&bytes).0.into_owned())
}

fn scheme_length(text: &str) -> usize {
    let letters = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    match &text.as_bytes()[letters..] {
        [b':', b'/', b'/', ..] if is_one_of(&text[..letters], &["https", "http", "ftp"]) => letters + 3,
        [b'/', b'/', ..] if letters == 0 => 2,
        _ => 0,
    }
}

/// `www.shop.example` and `shop.example/p` are URLs, while `report.pdf` and `1.5/2` are ids.
fn is_bare_host(authority: &str, rest: &str) -> bool {
    let named = authority.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("www.")) || rest.starts_with('/');
    named
        && authority.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-:".contains(&byte))
        && authority
            .rsplit_once('.')
            .is_some_and(|(_, last)| last.bytes().take_while(u8::is_ascii_alphabetic).count() > 1)
}
