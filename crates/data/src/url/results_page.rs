//! Tells a page of search results, whose address and title hold what someone typed, from a document.

use session2vec_text::{is_one_of, normalise};

use super::params::{is_identifying, repeats};
use super::parse::{Url, decode};

const SEARCH_SEGMENTS: &[&str] = &[
    "s",
    "find",
    "results",
    "result",
    "query",
    "suche",
    "recherche",
    "buscar",
    "busca",
    "busqueda",
    "zoeken",
    "cerca",
    "sok",
    "szukaj",
    "sch",
    "products",
    "shop",
    "catalog",
    "catalogue",
    "browse",
    "list",
    "listing",
    "items",
];
/// A title that starts so is a results page, whatever was searched for.
const TITLE_STARTS: &[&str] =
    &["results for", "search results", "you searched for", "showing results for", "no results for"];
/// A title that holds one of these and the query is a results page.
const TITLE_PARTS: &[&str] = &[
    "search results",
    "results found for",
    "searched for",
    "search:",
    "search for:",
    "suchergebnis",
    "résultats de recherche",
    "résultats pour",
    "resultados de búsqueda",
    "resultados para",
    "zoekresultaten",
    "搜索结果",
    "検索結果",
    "검색결과",
    "검색 결과",
];

/// Passes most titles at once: each phrase above has one of these runs of letters.
fn may_be_title(title: &str) -> bool {
    let Some((second, third)) = title.as_bytes().get(1..).zip(title.as_bytes().get(2..)) else { return false };
    // Without branches, this is vectorised.
    let found = title.bytes().zip(second).zip(third).fold(false, |found, ((a, b), c)| {
        let is = |run: &[u8; 3]| (a | 0x20 == run[0]) & (b | 0x20 == run[1]) & (c | 0x20 == run[2]);
        found | is(b"ult") | is(b"rch") | is(b"ebn")
    });
    found || !title.is_ascii() && title.contains(['果', '과'])
}

/// Whether a page with this title shows the results for the normalised `query`.
pub fn is_title(title: &str, query: &str) -> bool {
    if !may_be_title(title) {
        return false;
    }
    let title = normalise(title);
    let holds_query = !query.is_empty() && title.contains(query);
    let title = title.replace("research", "study");
    let counted = title.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, ',' | '.' | ' '));
    let starts_with = |title: &str, start: &str| {
        title.strip_prefix(start).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    };
    TITLE_STARTS.iter().any(|start| starts_with(&title, start) || holds_query && starts_with(counted, start))
        || title.contains("search results for")
        || holds_query && TITLE_PARTS.iter().any(|part| title.contains(part) && !query.contains(part))
}

/// Whether `url` is a page of results, for the normalised `query` or any other.
pub fn is_url(url: &Url<'_>, query: &str) -> bool {
    if let Some(route) = Url::parse(url.fragment.trim_start_matches('!')).filter(|route| route.fragment.is_empty())
        && is_url(&route, query)
    {
        return true;
    }
    if !query.is_empty() && query_in_path(url).is_some_and(|text| is_spelling_of(text, query)) {
        return true;
    }
    !url.params.is_empty()
        && is_search_path(url)
        && (url.query_param().is_some() || url.pairs().any(|(name, value)| repeats(name, value, query)))
}

/// Whether the address is one at which sites search: `/search`, `/catalogsearch/result/`, or the root.
pub fn is_search_path(url: &Url<'_>) -> bool {
    let mut stems =
        url.path.split('/').filter(|part| !part.is_empty()).map(|part| part.split('.').next().unwrap_or(part));
    let last = stems.next_back().filter(|last| !is_one_of(last, &["index", "default"])).or_else(|| stems.next_back());
    let is_search = |stem: &str| stem.to_ascii_lowercase().replace("research", "").contains("search");
    match last {
        None => !url.pairs().any(|(name, _)| is_identifying(name) && name != "p"),
        Some(last) => is_one_of(last, SEARCH_SEGMENTS) || is_search(last) || stems.any(|stem| stem == "search"),
    }
}

/// The undecoded query of `/search/rain+jacket`.
pub fn query_in_path<'a>(url: &Url<'a>) -> Option<&'a str> {
    let (before, last) = url.path.trim_end_matches('/').rsplit_once('/')?;
    (before.ends_with("/search") || before.ends_with("/Search")).then_some(last)
}

fn is_spelling_of(segment: &str, query: &str) -> bool {
    let text = normalise(&decode(segment, encoding_rs::UTF_8));
    text == query || text.replace(['-', '_'], " ") == query
}
