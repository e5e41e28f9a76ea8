//! The files inside the binary: the explorer, and the description of the API.

use axum::Router;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use axum::routing::get;

/// The page may load its own files and nothing else, and no string can become markup or script in it.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

macro_rules! explorer {
    ($name:literal) => {
        (concat!("/explorer/", $name), include_str!(concat!("../../explorer/", $name)))
    };
}

const FILES: &[(&str, &str)] = &[
    ("/", include_str!("../../explorer/index.html")),
    ("/openapi.json", include_str!("../../openapi.json")),
    explorer!("style.css"),
    explorer!("panels.css"),
    explorer!("icon.svg"),
    explorer!("main.js"),
    explorer!("address.js"),
    explorer!("api.js"),
    explorer!("dom.js"),
    explorer!("search.js"),
    explorer!("session.js"),
    explorer!("answers.js"),
    explorer!("scores.js"),
    explorer!("suggestions.js"),
    explorer!("documents.js"),
    explorer!("filters.js"),
    explorer!("progress.js"),
    explorer!("camera.js"),
    explorer!("points.js"),
    explorer!("map.js"),
    explorer!("dimensions.js"),
];

pub fn has(route: &str) -> bool {
    FILES.iter().any(|&(path, _)| path == route)
}

pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |router, &(path, text)| {
        let media_type = match path.rsplit('.').next() {
            Some("css") => "text/css; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("json") => "application/json",
            Some("svg") => "image/svg+xml",
            _ => "text/html; charset=utf-8",
        };
        let headers = [(CONTENT_TYPE, media_type), (CONTENT_SECURITY_POLICY, POLICY), (REFERRER_POLICY, "no-referrer")];
        router.route(path, get(move || async move { (headers, text) }))
    })
}
