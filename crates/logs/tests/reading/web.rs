//! Access logs and GA4 exports, where searches and clicks are told from addresses.

use serde_json::{Value, json};
use session2vec_logs::{ReadOptions, Reason};

use crate::support::*;

const RESULTS: &str = "https://a.example/search?q=caf%C3%A9+mug&page=2";

fn hit(second: u32, target: &str, status: u16, referrer: &str) -> String {
    let time = format!("04/Mar/2026:11:{:02}:{:02} +0100", second / 60, second % 60);
    format!("2001:db8::1 - - [{time}] \"GET {target} HTTP/1.1\" {status} - \"{referrer}\" \"Mozilla/5.0\"\n")
}

#[test]
fn only_documents_reached_from_results_are_clicks() {
    let others = ["/app.js", "/logo.PNG?v=2", "/api/stock", "/", "/cart", "/search/suggest?q=ca", "/search"];
    let mut log = hit(0, r"/search?q=caf\xC3\xA9+mug", 200, "-") + &hit(9, "/m/1?utm_source=x", 304, RESULTS);
    log.extend(others.map(|target| hit(10, target, 200, RESULTS)));
    log += &hit(11, "/gone", 404, RESULTS);
    log += &hit(12, "/m/2", 200, "https://a.example/m/1");
    log += &hit(13, "/m/3", 200, "https://www.google.com/search?q=mug");
    log += &hit(14, "/m/4", 200, RESULTS).replace("Mozilla/5.0", "curl/8.0");
    log += &hit(20, r#"/?s=\"tea\"+100%2525"#, 200, RESULTS);
    log += "203.0.113.1 - - [04/Mar/2026:11:00:30 +0100] \"\\x16\\x03\" 400 0 \"-\" \"-\"\n";
    let expected = ["café mug>https://a.example/m/1 | \"tea\" 100%25"];
    assert_eq!(read(&log).sessions, expected);
    assert_eq!(read(&log).dropped(), [(Reason::OtherEvent, 11), (Reason::Robot, 1)]);
    assert_eq!(
        read(log.lines().map(|line| format!("a.example:443 {line} 0.012\n")).collect::<String>()).sessions,
        expected
    );
}

#[test]
fn the_query_parameter_can_be_named() {
    let log = hit(0, "/lookup?what=hat", 200, "-") + &hit(9, "/h/1", 200, "https://a.example/lookup?what=hat");
    assert_refused(&log, &["--query-param"]);
    let options = ReadOptions { query_param: Some("what".into()), ..ReadOptions::default() };
    assert_eq!(read_with(&[log], &options).unwrap().sessions, ["hat>https://a.example/h/1"]);
}

#[test]
fn a_query_in_a_legacy_encoding_is_counted_until_that_is_named() {
    let log = hit(0, "/search?q=caf%E9", 200, "-")
        + &hit(1, "/app.js", 200, "-").repeat(30)
        + &hit(9, "/search/tea", 200, "-");
    assert_eq!(read(&log).lines(Reason::BadBytes), [1]);
    let options = ReadOptions { encoding: Some("latin1".parse().unwrap()), ..ReadOptions::default() };
    assert_eq!(read_with(&[log], &options).unwrap().sessions, ["café | tea"]);
}

#[test]
fn a_proxy_is_noticed_or_seen_through() {
    let log: String = (0..40).map(|n| hit(n * 10, &format!("/search?q={n}+hats"), 200, "-")).collect();
    assert!(read(&log).audit.warnings[0].contains("proxy"));
    let forwarded: String =
        log.lines().enumerate().map(|(n, line)| format!("{line} \"203.0.113.{}, 10.0.0.1\"\n", n % 4)).collect();
    assert_eq!(read(forwarded).sessions.len(), 4);
}

fn ga4(second: u64, name: &str, params: &[(&str, &str)], item: Option<&str>) -> String {
    let mut params: Vec<_> =
        params.iter().map(|(key, value)| json!({"key": key, "value": {"string_value": value}})).collect();
    params.push(json!({"key": "ga_session_id", "value": {"int_value": "5"}}));
    let items = Value::from_iter(item.map(|id| json!({"item_id": id, "item_name": "Mug"})));
    let time = ((1_772_618_400 + second) * 1_000_000).to_string();
    json!({"event_timestamp": time, "event_name": name, "user_pseudo_id": "1.2", "event_params": params, "items": items}).to_string() + "\n"
}

#[test]
fn ga4_counts_a_chosen_item_and_its_page_view_as_one_click() {
    let view = |second, page, referrer| {
        ga4(second, "page_view", &[("page_location", page), ("page_referrer", referrer)], None)
    };
    let log = [
        view(0, RESULTS, ""),
        ga4(1, "view_search_results", &[("search_term", "Café mug")], None),
        ga4(5, "select_item", &[("page_location", RESULTS)], Some("M1")),
        view(6, "https://a.example/m/1", RESULTS),
        ga4(9, "add_to_cart", &[("page_location", "https://a.example/m/1")], Some("M1")),
        view(20, "https://a.example/blog/mugs", RESULTS),
        view(30, "https://a.example/m/3", "https://b.example/search?q=mug"),
        ga4(40, "select_item", &[("page_location", "https://a.example/sale")], Some("S1")),
        ga4(50, "click", &[("page_location", RESULTS)], None),
        ga4(60, "search", &[("search_term", "(not set)")], None),
        ga4(70, "search", &[("search_term", "501")], None).replace(r#""string_value":"501""#, r#""int_value":"501""#),
    ];
    assert_eq!(read(log.concat()).sessions, ["café mug>M1+cart>https://a.example/blog/mugs | 501"]);
}

#[test]
fn a_link_fetched_in_advance_is_no_click() {
    let mut log = hit(0, RESULTS, 200, "-") + &hit(1, "/m/1?_rsc=1a", 200, RESULTS);
    log += &hit(3, "/m/2", 200, RESULTS).replace('\n', " \"-\" \"prefetch;prerender\"\n");
    log.extend(
        [(6, "/m/3"), (6, "/m/4"), (6, "/m/5"), (7, "/m/6"), (15, "/m/7"), (16, "/m/8")]
            .map(|(second, page)| hit(second, page, 200, RESULTS)),
    );
    assert_eq!(read(&log).sessions, ["café mug>https://a.example/m/7>https://a.example/m/8"]);
    assert_eq!(read(&log).dropped(), [(Reason::Prefetch, 6)]);
}

#[test]
fn the_visitor_is_found_wherever_a_proxy_puts_it() {
    let people = |line: &dyn Fn(&str, u32) -> String| {
        let hits = (0..6).map(|n| {
            line(
                hit(n * 10, &format!("/search?q={n}+hats"), 200, "-").trim_end().trim_start_matches("2001:db8::1"),
                n % 3,
            )
        });
        read(hits.collect::<Vec<_>>().join("\n")).audit.counts.people.unwrap()
    };
    assert_eq!(people(&|rest, n| format!("203.0.113.{n}, 198.51.100.1{rest}")), 3);
    assert_eq!(
        people(&|rest, n| format!("10.0.0.1{rest} \"a.example\" xff=\"unknown, 192.168.0.2, 203.0.113.{n}\"")),
        3
    );
    assert_eq!(people(&|rest, n| format!("10.0.0.1{rest} 0.012 203.0.113.{n}")), 3);
    assert_eq!(people(&|rest, n| format!("203.0.113.1{rest} \"10.0.0.{n}:8080\" 10.0.0.{n}")), 1);
}

#[test]
fn a_product_is_one_document_as_a_page_and_as_an_item() {
    let on_page = [("page_location", "https://a.example/m/1"), ("page_referrer", RESULTS)];
    let page = ga4(6, "page_view", &on_page, None);
    let viewed = ga4(7, "view_item", &on_page, Some("M1"));
    let chosen = ga4(5, "select_item", &[("page_location", RESULTS)], Some("M1"));
    let bought = ga4(90, "purchase", &[], Some("M1-BLUE"));
    let titled =
        ga4(6, "page_view", &[("page_location", "https://a.example/mug"), on_page[1], ("page_title", "Mug | A")], None);
    let visits: [&[&str]; 5] = [&[&page], &[&titled], &[&viewed], &[&page, &viewed], &[&chosen, &page, &viewed]];
    let of = |(n, events): (usize, &&[&str])| events.concat().replace("\"1.2\"", &format!("\"{n}.2\""));
    let log: String = visits.iter().enumerate().map(of).collect();
    assert_eq!(read(log).sessions, ["café mug>M1"; 5]);
    assert_eq!(read([page, viewed, bought].concat()).sessions, ["café mug>M1+purchase"]);
}

#[test]
fn an_app_names_its_list_or_shows_the_product_next() {
    let search = ga4(0, "search", &[("search_term", "mug")], None);
    let after =
        |second, name, params: &[(&str, &str)]| read(search.clone() + &ga4(second, name, params, Some("M1"))).sessions;
    assert_eq!(after(200, "select_item", &[("item_list_id", "search_results")]), ["mug>M1"]);
    assert_eq!(after(5, "select_item", &[("item_list_id", "related")]), ["mug"]);
    assert_eq!(after(5, "view_item", &[]), ["mug>M1"]);
    assert_eq!(after(200, "view_item", &[]), ["mug"]);
}
