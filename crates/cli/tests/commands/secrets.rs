//! One person's secret, planted at random in a log of each shape that is read, is in no file and no answer.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::harness::Folder;

const THINGS: [&str; 6] = ["kettle", "tent", "boots", "lamp", "sofa", "drill"];
/// No other text has four of these in a row.
const SECRET_LETTERS: [char; 6] = ['q', 'z', 'x', 'j', 'v', 'w'];
const START: i64 = 1_772_323_201;
const DAY: i64 = 86_400;

/// A search, with its click if it has a document.
#[derive(Clone, Default)]
struct Row {
    time: i64,
    user: String,
    client: String,
    session: String,
    query: String,
    doc: String,
    title: String,
}

/// Which ids a shape of log keeps.
#[derive(Clone, Copy, PartialEq)]
enum Ids {
    AccountAndClient,
    One,
    Session,
    None,
}

fn shoppers(rng: &mut Rng) -> Vec<Row> {
    let row = |n: usize| Row {
        time: START + rng.i64(0..10 * DAY),
        user: format!("user{n}"),
        client: format!("client{n}"),
        session: format!("visit{n}"),
        query: THINGS[n % 6].into(),
        doc: format!("https://shop.example/p/{}", THINGS[n % 6]),
        title: format!("A good {}", THINGS[n % 6]),
    };
    (0..180).map(row).collect()
}

/// What one person does with their secret: reloads, rewrites, clicks and pages of their own, as far apart in time
/// and over as many devices as these ids can still show to be one person.
fn secret_rows(rng: &mut Rng, ids: Ids, secret: &str) -> Vec<Row> {
    let span = if ids == Ids::None || ids == Ids::Session { 3 * 3600 } else { 9 * DAY };
    let mut rows = Vec::new();
    for n in 0..rng.usize(4..10) {
        let client = format!("own{}", if ids == Ids::AccountAndClient { n } else { 0 });
        let thing = THINGS[rng.usize(..6)];
        let (doc, title) = match rng.u8(..4) {
            0 => (format!("https://shop.example/orders/{secret}"), format!("Order for {secret}")),
            1 => (format!("https://shop.example/p/{thing}?highlight={secret},more"), String::new()),
            2 => (format!("https://{secret}.example/"), String::new()),
            _ => (format!("https://shop.example/p/{thing}"), format!("{thing} for {secret}")),
        };
        let query = if n < 3 { secret.into() } else { format!("{secret} {thing}") };
        let time = START + rng.i64(0..span);
        let row = Row { time, user: "owner".into(), client, session: "own".into(), query, doc, title };
        let session = if ids == Ids::Session { row.session.clone() } else { format!("own{n}") };
        if ids == Ids::AccountAndClient {
            rows.push(Row { time: time - 60, user: String::new(), session: format!("before{n}"), ..row.clone() });
        }
        rows.push(Row { session, ..row });
    }
    rows
}

fn without_other_ids(row: Row, ids: Ids) -> Row {
    match ids {
        Ids::AccountAndClient => row,
        Ids::One => Row { user: String::new(), ..row },
        Ids::Session => Row { user: String::new(), client: String::new(), ..row },
        Ids::None => Row { user: String::new(), client: String::new(), session: String::new(), ..row },
    }
}

fn lines(header: &str, rows: &[Row], line: impl Fn(usize, &Row) -> String) -> String {
    rows.iter().enumerate().fold(header.to_string(), |log, (n, row)| log + &line(n, row) + "\n")
}

fn csv(rows: &[Row]) -> String {
    lines("time,user,cookie,session,query,doc,title\n", rows, |_, row| {
        let Row { time, user, client, session, query, doc, title } = row;
        format!("{time},{user},{client},{session},{query},\"{doc}\",{title}")
    })
}

fn untimed(rows: &[Row]) -> String {
    lines("query\tdoc\ttitle\n", rows, |_, row| format!("{}\t{}\t{}", row.query, row.doc, row.title))
}

fn aggregated(rows: &[Row]) -> String {
    lines("query;page;clicks\n", rows, |_, row| format!("{};{};2", row.query, row.doc))
}

fn json_lines(rows: &[Row]) -> String {
    lines("", rows, |_, row| {
        let clicks = json!([{"url": row.doc, "title": row.title}]);
        json!({"time": row.time, "user": row.user, "cookie": row.client, "query": row.query, "clicks": clicks})
            .to_string()
    })
}

fn ubi(rows: &[Row]) -> String {
    lines("", rows, |n, row| {
        let id = format!("search{n}");
        let query = json!({"query_id": id, "client_id": row.client, "user_query": row.query, "timestamp": row.time});
        let event = json!({
            "action_name": "click", "query_id": id, "client_id": row.client, "user_id": row.user, "timestamp": row.time + 5,
            "session_id": row.session, "event_attributes": {"object": {"object_id": row.doc, "name": row.title}},
        });
        format!("{query}\n{event}")
    })
}

fn results_page(row: &Row) -> String {
    format!("https://shop.example/search?q={}", row.query.replace(' ', "+"))
}

fn ga4(rows: &[Row]) -> String {
    lines("", rows, |_, row| {
        let event = |name: &str, seconds: i64, params: &[(&str, &str)]| {
            let params: Vec<Value> =
                params.iter().map(|(key, text)| json!({"key": key, "value": {"string_value": text}})).collect();
            let time = (row.time + seconds) * 1_000_000;
            json!({"event_name": name, "event_timestamp": time, "user_id": row.user, "user_pseudo_id": row.client, "event_params": params})
        };
        let page = [("page_location", &*row.doc), ("page_referrer", &results_page(row)), ("page_title", &row.title)];
        format!("{}\n{}", event("search", 0, &[("search_term", &row.query)]), event("page_view", 5, &page))
    })
}

/// A number for each client, for formats whose ids are numbers.
fn number(row: &Row) -> u32 {
    row.client.strip_prefix("client").map_or(0, |n| n.parse::<u32>().unwrap() + 1)
}

fn clock(row: &Row) -> [i64; 4] {
    let seconds = row.time - START + DAY + 1;
    [seconds / DAY, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60]
}

fn access(rows: &[Row]) -> String {
    lines("", rows, |n, row| {
        let [day, hour, minute, second] = clock(row);
        let start = format!(
            "2001:db8:{:x}::{n:x} - - [{day:02}/Mar/2026:{hour:02}:{minute:02}:{second:02} +0000]",
            number(row)
        );
        let request = |page: &str, referrer: &str| {
            format!("{start} \"GET {page} HTTP/1.1\" 200 9 \"{referrer}\" \"Mozilla/5.0\"")
        };
        let results = results_page(row);
        let [search, page] = [&results, &row.doc].map(|url| url.trim_start_matches("https://shop.example"));
        format!("{}\n{}", request(search, "-"), request(page, &results))
    })
}

/// Each row's two requests, given the time, the address, the path, its parameters and the referrer.
fn requests(header: &str, rows: &[Row], line: impl Fn(&Row, [&str; 5]) -> String) -> String {
    lines(header, rows, |n, row| {
        let [day, hour, minute, second] = clock(row);
        let time = format!("2026-03-{day:02} {hour:02}:{minute:02}:{second:02}");
        let address = format!("2001:db8:{:x}::{n:x}", number(row));
        let request = |url: &str, referrer: &str| {
            let page = url.trim_start_matches("https://shop.example");
            let (path, params) = page.split_once('?').unwrap_or((page, "-"));
            line(row, [&time, &address, path, params, referrer])
        };
        format!("{}\n{}", request(&results_page(row), "-"), request(&row.doc, &results_page(row)))
    })
}

fn w3c(rows: &[Row]) -> String {
    let header = "#Fields: date time c-ip cs-uri-stem cs-uri-query cs(Referer) cs-method sc-status cs(User-Agent)\n";
    requests(header, rows, |_, parts| parts.join(" ") + " GET 200 Mozilla/5.0")
}

/// Behind proxies, which differ from request to request.
fn access_json(rows: &[Row]) -> String {
    requests("", rows, |row, [time, address, path, params, referrer]| {
        let proxy = format!("10.0.0.{}", row.time % 200);
        json!({"time": time, "remote_addr": proxy, "x_forwarded_for": address, "method": "GET", "uri": path,
               "args": params, "status": 200, "referer": referrer, "user_agent": "Mozilla/5.0"})
        .to_string()
    })
}

/// Only `identify` has the account.
fn segment(rows: &[Row]) -> String {
    lines("", rows, |_, row| {
        let track = |name: &str, seconds: i64, properties: Value| json!({"type": "track", "event": name, "anonymousId": row.client, "timestamp": row.time + seconds, "properties": properties});
        let identify =
            json!({"type": "identify", "anonymousId": row.client, "userId": row.user, "timestamp": row.time});
        let search = track("Products Searched", 0, json!({"query": row.query}));
        format!(
            "{identify}\n{search}\n{}",
            track("Product Clicked", 5, json!({"product_id": row.doc, "name": row.title}))
        )
    })
}

fn algolia(rows: &[Row]) -> String {
    lines("", rows, |n, row| {
        let id = format!("search{n}");
        let search = json!({"query": row.query, "queryID": id, "userToken": row.client, "timestamp": row.time});
        let click = json!({"eventType": "click", "queryID": id, "userToken": row.client, "timestamp": row.time + 5,
                           "authenticatedUserToken": row.user, "objectIDs": [row.doc]});
        format!("{search}\n{click}")
    })
}

/// Three servers log the queries, and each search is made again with no click.
fn ubi_back_end(rows: &[Row]) -> String {
    let of_server = |(n, line): (usize, &str)| {
        let mut record: Value = serde_json::from_str(line).unwrap();
        if record.get("user_query").is_none() {
            return format!("{record}\n");
        }
        record["client_id"] = format!("server{}", n % 3).into();
        let mut again = record.clone();
        again["query_id"] = format!("again{n}").into();
        format!("{record}\n{again}\n")
    };
    ubi(rows).lines().enumerate().map(of_server).collect()
}

/// A row for each query and page, with its count and how many people it was.
fn report(header: &str, rows: &[Row], line: impl Fn(&str, &str, usize, usize) -> String) -> String {
    let pairs = BTreeSet::from_iter(rows.iter().map(|row| (&row.query, &row.doc)));
    pairs.into_iter().fold(header.to_owned(), |table, (query, doc)| {
        let count = rows.iter().filter(|row| (&row.query, &row.doc) == (query, doc)).count();
        table + &line(query, doc, count, if THINGS.contains(&query.as_str()) { count } else { 1 }) + "\n"
    })
}

fn ga4_report(rows: &[Row]) -> String {
    let header = "# ----\n# Searches\n# ----\n\nSearch term,Page path,Event count,Total users\n,,900,200,Grand total\n";
    report(header, rows, |query, doc, count, people| format!("{query},\"{doc}\",{},{people}", 20 * count))
}

/// The table of queries, whose rows have no page, and that of queries by page.
fn search_console(rows: &[Row]) -> String {
    report("Top queries,Page,Clicks,Impressions\n", rows, |query, doc, count, _| {
        format!("{query},,{count},{count}\n{query},\"{doc}\",{count},{count}")
    })
}

fn sogou(rows: &[Row]) -> String {
    lines("", rows, |_, row| {
        let [day, hour, minute, second] = clock(row);
        format!("202603{day:02}{hour:02}{minute:02}{second:02}\t{}\t{}\t1\t1\t{}", row.client, row.query, row.doc)
    })
}

fn orcas(rows: &[Row]) -> String {
    lines("", rows, |n, row| format!("{n}\t{}\tD{n}\t{}", row.query, row.doc))
}

fn trec(rows: &[Row]) -> String {
    let sessions = lines("<sessiontrack2013>\n", rows, |n, Row { client, query, doc, title, .. }| {
        format!(
            "<session num=\"{n}\" userid=\"{client}\"><interaction><query>{query}</query><result rank=\"1\"><url>{doc}</url>\
             <title>{title}</title></result><click num=\"1\"><rank>1</rank></click></interaction></session>"
        )
    });
    sessions + "</sessiontrack2013>"
}

/// A page of results: the row's own, clicked, and then many that only its person is shown, if they have a secret.
fn results(row: &Row) -> Vec<(String, String)> {
    let word = row.query.split(' ').next().unwrap();
    let own = (0..12).map(|n| (format!("https://shop.example/drafts/{word}/{n}"), format!("Draft of {word}")));
    [(row.doc.clone(), row.title.clone())].into_iter().chain(own).collect()
}

fn result_pages(rows: &[Row]) -> String {
    lines("time,user,cookie,session,query,doc,title,rank,clicked\n", rows, |_, row| {
        let Row { time, user, client, session, query, .. } = row;
        let line = |((doc, title), rank): ((String, String), u8)| {
            format!("{time},{user},{client},{session},{query},\"{doc}\",{title},{rank},{}", rank == 1)
        };
        results(row).into_iter().zip(1..).map(line).collect::<Vec<_>>().join("\n")
    })
}

fn impressions_report(rows: &[Row]) -> String {
    lines("query\tdoc\timpressions\tclicks\tposition\n", rows, |_, row| {
        let line = |((doc, _), rank): ((String, String), u8)| {
            format!("{}\t{doc}\t2\t{}\t{rank}", row.query, u8::from(rank == 1))
        };
        results(row).into_iter().zip(1..).map(line).collect::<Vec<_>>().join("\n")
    })
}

fn ubi_hit_lists(rows: &[Row]) -> String {
    let with_hits = |(n, line): (usize, &str)| {
        let mut record: Value = serde_json::from_str(line).unwrap();
        if record.get("user_query").is_some() {
            record["query_response_hit_ids"] = results(&rows[n / 2]).into_iter().map(|(doc, _)| doc).collect();
        }
        format!("{record}\n")
    };
    ubi(rows).lines().enumerate().map(with_hits).collect()
}

type Shape = (&'static str, fn(&[Row]) -> String, &'static [Ids]);

const SHAPES: [Shape; 20] = [
    ("csv", csv, &[Ids::AccountAndClient, Ids::One, Ids::Session, Ids::None]),
    ("untimed", untimed, &[Ids::None]),
    ("aggregated", aggregated, &[Ids::None]),
    ("json", json_lines, &[Ids::AccountAndClient, Ids::None]),
    ("ubi", ubi, &[Ids::AccountAndClient, Ids::Session, Ids::None]),
    ("ga4", ga4, &[Ids::AccountAndClient, Ids::One, Ids::None]),
    ("access", access, &[Ids::One]),
    ("sogou", sogou, &[Ids::One]),
    ("orcas", orcas, &[Ids::None]),
    ("trec", trec, &[Ids::One]),
    ("w3c", w3c, &[Ids::One]),
    ("access in JSON", access_json, &[Ids::One]),
    ("segment", segment, &[Ids::AccountAndClient, Ids::One]),
    ("algolia", algolia, &[Ids::AccountAndClient, Ids::One]),
    ("ubi from a back end", ubi_back_end, &[Ids::AccountAndClient, Ids::One]),
    ("ga4 report", ga4_report, &[Ids::None]),
    ("search console", search_console, &[Ids::None]),
    ("result pages", result_pages, &[Ids::AccountAndClient, Ids::Session, Ids::None]),
    ("impressions report", impressions_report, &[Ids::None]),
    ("ubi hit lists", ubi_hit_lists, &[Ids::One, Ids::None]),
];

fn has(bytes: &[u8], part: &str) -> bool {
    bytes.windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

#[test]
fn one_persons_secret_is_in_no_file_or_answer() {
    let mut rng = Rng::with_seed(1);
    let cases = SHAPES.iter().flat_map(|&(name, write, all_ids)| all_ids.iter().map(move |&ids| (name, write, ids)));
    for (number, (name, write, ids)) in cases.enumerate() {
        let mut letters = SECRET_LETTERS;
        rng.shuffle(&mut letters);
        let secret = String::from_iter(letters);
        let mut rows = [shoppers(&mut rng), secret_rows(&mut rng, ids, &secret)].concat();
        rng.shuffle(&mut rows);
        let rows: Vec<Row> = rows.into_iter().map(|row| without_other_ids(row, ids)).collect();
        let folder = Folder::new();
        folder.write("log", write(&rows));
        let case = format!("{name}, case {number}");

        // The secret was read, and only the threshold keeps it out.
        folder.ok("train log -o open.s2v --dim 8 --epochs 1 --min-users 1");
        assert!(has(&folder.read("open.s2v"), &secret), "{case}");

        let paper = ["s2v", "s2v+", "query2vec", "cbow", "plsa"][number % 5];
        let mut answers = String::new();
        for command in [
            "train log -o m.s2v --dim 8 --epochs 1",
            &format!("train log -o paper.s2v --dim 8 --epochs 1 --model {paper}"),
            "export m.s2v --format word2vec -o vectors.txt",
            "export m.s2v --format pgvector -o vectors.sql",
            "synonyms m.s2v -o synonyms.txt --review review.csv",
            "judgments log -o judgments.csv",
            "insights log -o insights.html --json --csv insights.csv --review review.csv --add-rules rules.csv",
            "info m.s2v --dimensions",
            "search m.s2v kettle -k 100",
            "similar m.s2v kettle -k 100",
            "similar m.s2v kettle --to term -k 100",
            "complete m.s2v '' -k 100",
        ] {
            answers += &folder.ok(command).0;
        }
        answers += &folder.keys(&format!("complete m.s2v {}", &secret[..2])).concat();
        if ids == Ids::AccountAndClient || name == "untimed" {
            answers += &folder.ok("compare log -o report.html --json").0;
        }
        // On another night the same person comes back, alone.
        let night: Vec<Row> =
            secret_rows(&mut rng, ids, &secret).into_iter().map(|row| without_other_ids(row, ids)).collect();
        folder.write("night", write(&night));
        folder.ok("update m.s2v night -o next.s2v");

        let made = folder.names().into_iter().filter(|name| !["log", "night", "open.s2v"].contains(&name.as_str()));
        for (place, bytes) in
            made.map(|name| (name.clone(), folder.read(&name))).chain([("answers".into(), answers.into())])
        {
            assert!(!has(&bytes, &secret[..4]) && !has(&bytes, &secret[2..]), "{case}: {place} has {secret}");
        }
        folder.first_is("search next.s2v kettle", "https://shop.example/p/kettle");
        folder.first_is("complete next.s2v ke", "kettle");
    }
}
