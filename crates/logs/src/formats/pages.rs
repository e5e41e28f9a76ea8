//! What a page request says: that someone searched, or that they went from results to a document.

use session2vec_data::url::results_page::{is_search_path, query_in_path};
use session2vec_data::url::{Url, decode};

use crate::options::ReadOptions;
use crate::reason::Reason;
use crate::values::is_one_of;

/// Everything that a results page loads has that page as its referrer too.
const ASSET_EXTENSIONS: &[&str] = &[
    "css",
    "js",
    "mjs",
    "map",
    "json",
    "xml",
    "txt",
    "png",
    "jpg",
    "jpeg",
    "gif",
    "svg",
    "webp",
    "avif",
    "ico",
    "bmp",
    "woff",
    "woff2",
    "ttf",
    "otf",
    "eot",
    "mp4",
    "webm",
    "mp3",
    "wasm",
    "webmanifest",
];
/// Anywhere in a path, these mark a request that a script made.
const SCRIPT_SEGMENTS: &[&str] = &["suggest", "suggestions", "autocomplete", "autosuggest", "typeahead"];
/// At the start of a path, these mark assets, scripts and the site's menu.
const OTHER_SECTIONS: &[&str] = &[
    "static",
    "assets",
    "img",
    "images",
    "fonts",
    "cdn",
    "cdn-cgi",
    "_next",
    "_nuxt",
    "api",
    "ajax",
    "graphql",
    "wp-json",
    "wp-admin",
    "wp-login",
    "track",
    "collect",
    "analytics",
    "beacon",
    "pixel",
    "cart",
    "basket",
    "checkout",
    "login",
    "logout",
    "signin",
    "signup",
    "register",
    "account",
    "my-account",
    "customer",
    "wishlist",
];
const WEB_SEARCH_ENGINES: &[&str] = &["google", "bing", "yahoo", "duckduckgo", "baidu", "yandex", "ecosia", "naver"];

pub(super) enum Visit<'a> {
    Search(String),
    /// The query is empty if the results page's address does not show it.
    Click {
        query: String,
        results: Url<'a>,
    },
}

pub(super) fn visit<'a>(page: &str, referrer: &'a str, options: &ReadOptions) -> Result<Visit<'a>, Reason> {
    let page = Url::parse(page).filter(|page| !is_for_a_script(page)).ok_or(Reason::OtherEvent)?;
    if let Some(query) = query_of(&page, options)? {
        return Ok(Visit::Search(query));
    }
    let results = Url::parse(referrer).filter(|referrer| is_same_site(&page, referrer)).ok_or(Reason::OtherEvent)?;
    let query = query_of(&results, options)?;
    let section = page.path.split(['/', '.']).find(|part| !part.is_empty());
    let is_document = section.map_or(!page.params.is_empty(), |section| !is_one_of(section, OTHER_SECTIONS));
    if is_document && !hides_a_query(&page) && (query.is_some() || hides_a_query(&results)) {
        Ok(Visit::Click { query: query.unwrap_or_default(), results })
    } else {
        Err(Reason::OtherEvent)
    }
}

/// The query of a results page.
pub(super) fn query_of(page: &Url<'_>, options: &ReadOptions) -> Result<Option<String>, Reason> {
    let value = match &options.query_param {
        Some(wanted) => {
            page.pairs().find(|(name, _)| decode(name, encoding_rs::UTF_8) == **wanted).map(|(_, value)| value)
        }
        None => page.query_param().filter(|_| is_search_path(page)).or_else(|| query_in_path(page).filter(is_typed)),
    };
    // Addresses are never in UTF-16, for which this is UTF-8.
    let encoding = options.encoding.map_or(encoding_rs::UTF_8, |encoding| encoding.0.output_encoding());
    match value.map(|value| decode(value, encoding)) {
        Some(query) if query.contains('\u{fffd}') => Err(Reason::BadBytes),
        query => Ok(query.map(|query| query.trim().to_owned())),
    }
}

fn is_typed(segment: &&str) -> bool {
    !is_one_of(segment.split('.').next().unwrap_or(segment), &["index", "results", "result", "advanced", "help"])
}

/// Whether this is a search page with a parameter of an unknown name.
pub(super) fn hides_a_query(page: &Url<'_>) -> bool {
    page.path.to_ascii_lowercase().contains("search") && is_search_path(page)
}

pub(super) fn is_asset(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| is_one_of(extension, ASSET_EXTENSIONS))
}

fn is_for_a_script(page: &Url<'_>) -> bool {
    is_asset(page.path) || page.path.split('/').any(|segment| is_one_of(segment, SCRIPT_SEGMENTS))
}

/// An access log does not say its own host, so there only the large search engines are known to be others.
fn is_same_site(page: &Url<'_>, referrer: &Url<'_>) -> bool {
    let own = page.host().trim_start_matches("www.");
    let other = referrer.host().trim_start_matches("www.");
    if own.is_empty() || other.is_empty() {
        return !other.split('.').any(|label| is_one_of(label, WEB_SEARCH_ENGINES));
    }
    let parent = other.strip_prefix("search.").unwrap_or(other);
    own.eq_ignore_ascii_case(other) || own.eq_ignore_ascii_case(parent)
}
