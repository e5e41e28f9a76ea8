//! What a URL's parameters are for: naming the page, tracking a visitor, or repeating the query.

use session2vec_text::{is_one_of, normalise};

use super::parse::{Url, decode};

const TRACKING_STARTS: &[&str] =
    &["utm_", "mc_", "pk_", "mtm_", "_hs", "_ga", "hsa_", "pd_rd_", "pf_rd_", "x-amz-", "x-goog-"];
const TRACKING: &[&str] = &[
    "gclid",
    "gclsrc",
    "dclid",
    "gbraid",
    "wbraid",
    "gad_source",
    "gad_campaignid",
    "srsltid",
    "fbclid",
    "msclkid",
    "yclid",
    "ttclid",
    "twclid",
    "igshid",
    "mkt_tok",
    "_gl",
    "ref_",
    "referrer",
    "referer",
    "spm",
    "_pos",
    "_psq",
    "_rsc",
    "_sid",
    "_ss",
    "queryid",
    "query_id",
    "searchid",
    "search_id",
    "trk",
    "cmpid",
    "affid",
];
const SECRET_PARTS: &[&str] =
    &["token", "session", "sessid", "passw", "secret", "signature", "apikey", "api_key", "email"];
const SECRETS: &[&str] =
    &["auth", "authorization", "jwt", "sig", "otp", "pwd", "nonce", "csrf", "phone", "user_id", "userid"];
/// Names that hold a token when the value is long, and otherwise may well name the page.
const SECRETS_IF_LONG: &[&str] = &["sid", "key", "code", "state", "hash", "ticket", "uid", "qid"];
/// Parameters that name the page even when someone searched for that very name.
const IDENTIFYING: &[&str] = &[
    "id",
    "p",
    "pid",
    "sku",
    "skuid",
    "item",
    "itemid",
    "item_id",
    "product",
    "productid",
    "product_id",
    "page_id",
    "article",
    "doc",
    "docid",
    "title",
    "v",
    "isbn",
    "asin",
    "variant",
];

/// Whether a parameter, whose name is in lower case, tracks or identifies a visitor.
pub(crate) fn is_private(name: &str, value: &str) -> bool {
    is_tracking(name, value) || is_secret(name, value)
}

fn is_tracking(name: &str, value: &str) -> bool {
    // As in `ref=search` or `ref=sr_1`, while `ref=AB12` is a product's reference.
    let is_referrer = name == "ref" && (value.contains('_') || !value.contains(|c: char| c.is_ascii_digit()));
    is_referrer || TRACKING.contains(&name) || TRACKING_STARTS.iter().any(|start| name.starts_with(start))
}

fn is_secret(name: &str, value: &str) -> bool {
    // A JSON Web Token starts with "eyJ".
    let is_token = value.len() >= 16 && (SECRETS_IF_LONG.contains(&name) || value.starts_with("eyJ"));
    let is_email = value.contains('@') || value.contains("%40");
    is_token || is_email || SECRETS.contains(&name) || SECRET_PARTS.iter().any(|part| name.contains(part))
}

pub(crate) fn is_identifying(name: &str) -> bool {
    is_one_of(name, IDENTIFYING)
}

/// Whether a parameter repeats the query, by itself or inside a link back to the results.
pub(crate) fn repeats(name: &str, value: &str, query: &str) -> bool {
    if is_identifying(name) {
        return false;
    }
    let value = decode(value, encoding_rs::UTF_8);
    Url::parse(&value).is_some_and(|link| link.query_param().is_some())
        || !query.is_empty() && normalise(&value) == query
}
