//! Tells robots by their user agent.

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
    if agent.is_empty() {
        return false;
    }
    // Cubot makes phones.
    let agent = agent.to_ascii_lowercase().replace("cubot", "");
    agent.ends_with("bot") || agent.starts_with("java/") || MARKS.iter().any(|mark| agent.contains(mark))
}
