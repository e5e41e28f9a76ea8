//! Times each reader on a small and a large simulated file: `cargo bench -p session2vec-logs --bench readers -- [NAME]`.
//!
//! It prints the median of three runs on one thread. A reader whose time grows faster than its input shows as a lower
//! rate on the large file.

use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::writer::SerializedFileWriter;
use serde_json::json;
use session2vec_logs::{Error, ReadOptions, read_catalog, read_sessions};
use xxhash_rust::xxh3::xxh3_64;

const SIZES: [u64; 2] = [5_000, 100_000];
const RUNS: usize = 3;
const COLUMNS: [&str; 5] = ["time", "user", "query", "doc", "title"];
const AGENT: &str = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0";

/// A search and its click.
struct Visit {
    number: u64,
    time: jiff::Timestamp,
    user: u64,
    query: String,
    path: String,
    title: String,
}

impl Visit {
    fn new(number: u64) -> Visit {
        let random = xxh3_64(&number.to_le_bytes());
        let need = random % 20_000;
        Visit {
            number,
            time: jiff::Timestamp::from_second(1_767_225_600 + 7 * number as i64).unwrap_or_default(),
            user: number / 300 * 100 + random % 100,
            query: format!("need{need}"),
            path: format!("/products/thing-{need}"),
            title: format!("A thing for need {need}"),
        }
    }

    fn cells(&self) -> [String; 5] {
        [self.time.to_string(), format!("u{}", self.user), self.query.clone(), self.url(), self.title.clone()]
    }

    fn url(&self) -> String {
        format!("https://a.example{}", self.path)
    }

    fn results(&self) -> String {
        format!("https://a.example/search?q={}", self.query)
    }

    /// The two requests, given each one's address, path, parameters and referrer.
    fn requests(&self, line: impl Fn(&str, &str, &str, &str) -> String) -> String {
        let address = format!("2001:db8:{:x}::1", self.user);
        line(&address, "/search", &format!("q={}", self.query), "-")
            + "\n"
            + &line(&address, &self.path, "v=1", &self.results())
    }
}

/// A name, what stands before the visits, each one's text, and what stands after them.
type Text = (&'static str, &'static str, fn(&Visit) -> String, &'static str);

const LOGS: [Text; 12] = [
    ("CSV", "time,user,query,doc,title\n", |it| it.cells().join(","), ""),
    ("CSV, all quoted", "time,user,query,doc,title\n", |it| format!("\"{}\"", it.cells().join("\",\"")), ""),
    ("JSON", "", |it| serde_json::Value::from_iter(COLUMNS.into_iter().zip(it.cells())).to_string(), ""),
    ("Combined access log", "", combined, ""),
    (
        "W3C access log",
        "#Fields: date time c-ip cs-method cs-uri-stem cs-uri-query sc-status cs(Referer) cs(User-Agent)\n",
        w3c,
        "",
    ),
    ("JSON access log", "", nginx, ""),
    ("UBI", "", ubi, ""),
    ("GA4", "", ga4, ""),
    ("Segment", "", segment, ""),
    ("Algolia", "", algolia, ""),
    ("ORCAS", "", |it| format!("{0}\t{1}\tD{0}\t{2}", it.number, it.query, it.url()), ""),
    ("TREC", "<sessiontrack2013>\n", trec, "</sessiontrack2013>"),
];
const CATALOGS: [Text; 2] = [
    ("Shopify", "Handle,Title,Body (HTML),Vendor,Variant SKU\n", shopify, ""),
    ("Merchant XML", "<rss><channel>\n", merchant, "</channel></rss>"),
];

fn combined(it: &Visit) -> String {
    let time = it.time.strftime("%d/%b/%Y:%H:%M:%S +0000");
    it.requests(|address, path, params, referrer| {
        format!("{address} - - [{time}] \"GET {path}?{params} HTTP/2.0\" 200 9 \"{referrer}\" \"{AGENT}\"")
    })
}

fn w3c(it: &Visit) -> String {
    let time = it.time.strftime("%F %T");
    it.requests(|address, path, params, referrer| {
        format!("{time} {address} GET {path} {params} 200 {referrer} {}", AGENT.replace(' ', "+"))
    })
}

fn nginx(it: &Visit) -> String {
    it.requests(|address, path, params, referrer| {
        let time = it.time.to_string();
        json!({"time": time, "remote_addr": address, "method": "GET", "uri": path, "args": params, "status": 200,
               "http_referer": referrer, "http_user_agent": AGENT})
        .to_string()
    })
}

fn ubi(it: &Visit) -> String {
    let [time, user, query, doc, title] = it.cells();
    let search = json!({"query_id": it.number, "client_id": user, "user_query": query, "timestamp": time});
    let click = json!({"action_name": "click", "query_id": it.number, "client_id": user, "timestamp": time,
                       "event_attributes": {"object": {"object_id": doc, "name": title}, "position": {"ordinal": 2}}});
    format!("{search}\n{click}")
}

fn ga4(it: &Visit) -> String {
    let event = |name, params: [(&str, String); 2]| {
        let params = params.map(|(key, text)| json!({"key": key, "value": {"string_value": text}}));
        json!({"event_name": name, "event_timestamp": it.time.as_microsecond(), "user_pseudo_id": it.user,
               "event_params": params, "items": [{"item_id": it.query, "item_name": it.title}]})
    };
    let search = event("search", [("page_location", it.results()), ("search_term", it.query.clone())]);
    format!("{search}\n{}", event("view_item", [("page_location", it.url()), ("page_referrer", it.results())]))
}

fn segment(it: &Visit) -> String {
    let track = |name, properties| {
        json!({"type": "track", "event": name, "anonymousId": it.user, "timestamp": it.time.to_string(),
               "context": {"userAgent": AGENT, "page": {"url": it.results()}}, "properties": properties})
    };
    let search = track("Products Searched", json!({"query": it.query}));
    format!("{search}\n{}", track("Product Clicked", json!({"product_id": it.query, "name": it.title})))
}

fn algolia(it: &Visit) -> String {
    let time = it.time.as_millisecond();
    let search = json!({"query": it.query, "queryID": it.number, "userToken": it.user, "timestamp": time});
    let click = json!({"eventType": "click", "eventName": "Clicked", "queryID": it.number, "userToken": it.user,
                       "timestamp": time, "objectIDs": [it.path], "positions": [2]});
    format!("{search}\n{click}")
}

fn trec(it: &Visit) -> String {
    let [_, _, query, doc, title] = it.cells();
    format!(
        "<session num=\"{}\"><interaction><query>{query}</query><result rank=\"1\"><url>{doc}</url><title>{title}</title>\
         </result><click num=\"1\"><rank>1</rank></click></interaction></session>",
        it.number
    )
}

fn shopify(Visit { number, title, .. }: &Visit) -> String {
    format!(
        "thing-{number},{title},\"<p>{title}, \"\"made\"\" well.</p>\n<p>Wash cold</p>\",Kiln,S{number}\nthing-{number},,,,M{number}"
    )
}

fn merchant(it: &Visit) -> String {
    format!(
        "<item><g:id>{}</g:id><title>{}</title><link>{}</link><g:brand>Kiln</g:brand></item>",
        it.number,
        it.title,
        it.url()
    )
}

fn parquet(visits: &[Visit]) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let columns = COLUMNS.map(|name| format!("required binary {name} (UTF8);")).concat();
    let schema = parquet::schema::parser::parse_message_type(&format!("message log {{ {columns} }}"))?;
    let mut file = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::default())?;
    let mut group = file.next_row_group()?;
    for at in 0..COLUMNS.len() {
        let values: Vec<ByteArray> = visits.iter().map(|visit| visit.cells()[at].as_str().into()).collect();
        let mut column = group.next_column()?.ok_or("the schema has every column")?;
        column.typed::<ByteArrayType>().write_batch(&values, None, None)?;
        column.close()?;
    }
    group.close()?;
    Ok(file.into_inner()?)
}

fn workbook(visits: &[Visit]) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let row = |cells: [String; 5]| {
        format!("<row>{}</row>", cells.map(|cell| format!("<c t=\"inlineStr\"><is><t>{cell}</t></is></c>")).concat())
    };
    let rows: String =
        [COLUMNS.map(String::from)].into_iter().chain(visits.iter().map(Visit::cells)).map(row).collect();
    let relation = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!("<Relationships><Relationship Id=\"r\" Type=\"{kind}\" Target=\"{target}\"/></Relationships>")
    };
    let mut book = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in [
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", "<workbook><sheets><sheet name=\"Log\" r:id=\"r\"/></sheets></workbook>".into()),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        ("xl/worksheets/sheet1.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ] {
        book.start_file(name, zip::write::SimpleFileOptions::default())?;
        book.write_all(xml.as_bytes())?;
    }
    Ok(book.finish()?.into_inner())
}

/// The rows read, and the median seconds.
fn time(path: &Path, is_catalog: bool) -> Result<(u64, f64), Error> {
    let options = ReadOptions { threads: 1, ..ReadOptions::default() };
    let mut runs = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        let audit = match is_catalog {
            true => read_catalog(path, &options, |_| Ok::<_, Error>(()))?,
            false => read_sessions(&[path.to_owned()], &options, |_| Ok::<_, Error>(()))?,
        };
        runs.push((audit.counts.rows_read, start.elapsed().as_secs_f64()));
    }
    runs.sort_by(|a, b| a.1.total_cmp(&b.1));
    Ok(runs[RUNS / 2])
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let wanted = std::env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    let file = tempfile::NamedTempFile::new()?;
    let names = LOGS.iter().chain(&CATALOGS).map(|text| text.0).chain(["Parquet", "xlsx"]);
    println!("{:<20}{:>24}{:>24}", "thousand rows, MB a second", "small", "large");
    for name in names.filter(|name| name.starts_with(&wanted)) {
        print!("{name:<26}");
        for size in SIZES {
            let visits: Vec<_> = (0..size).map(Visit::new).collect();
            let bytes = match LOGS.iter().chain(&CATALOGS).find(|text| text.0 == name) {
                Some((_, head, each, tail)) => {
                    (visits.iter().fold(head.to_string(), |text, it| text + &each(it) + "\n") + tail).into()
                }
                None if name == "Parquet" => parquet(&visits)?,
                None => workbook(&visits)?,
            };
            std::fs::write(file.path(), &bytes)?;
            let (rows, seconds) = time(file.path(), CATALOGS.iter().any(|text| text.0 == name))?;
            print!("{:>16.0}{:>8.0}", rows as f64 / seconds / 1e3, bytes.len() as f64 / seconds / 1e6);
        }
        println!();
    }
    Ok(())
}
