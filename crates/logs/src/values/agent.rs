//! Tells robots by their user agent.

use std::sync::LazyLock;

use super::Words;

const MARKS: &[&str] = &[
    "bot/",
    "bot;",
    "bot)",
    "bot-",
    "bot (",
    "bot ",
    "robot",
    "crawl",
    "spider",
    "slurp",
    "scrapy",
    "curl/",
    "wget/",
    "python",
    "go-http-client",
    "libwww",
    "httpclient",
    "headless",
    "phantomjs",
    "lighthouse",
    "pingdom",
    "uptime",
    "externalhit",
    "mediapartners",
    "googleother",
    "bingpreview",
    "+http",
];

pub(crate) fn is_robot(agent: &str) -> bool {
    static ROBOT: LazyLock<Words> = LazyLock::new(|| Words::new(MARKS));
    let has_mark = |agent: &str| {
        let is = |part: Option<&str>, mark: &str| part.is_some_and(|part| part.eq_ignore_ascii_case(mark));
        is(agent.get(agent.len().saturating_sub(3)..), "bot") || is(agent.get(..5), "java/") || ROBOT.any_in(agent)
    };
    // Cubot makes phones.
    !agent.is_empty() && has_mark(agent) && has_mark(&agent.to_ascii_lowercase().replace("cubot", ""))
}
