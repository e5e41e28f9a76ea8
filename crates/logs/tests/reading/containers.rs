use std::io::Write;

use session2vec_logs::{ReadOptions, Reason};

use crate::support::*;

const WORKBOOK: &[u8] = include_bytes!("fixtures/log.xlsx");
const PARQUET: [&[u8]; 3] = [
    include_bytes!("fixtures/log-snappy.parquet"),
    include_bytes!("fixtures/log-zstd.parquet"),
    include_bytes!("fixtures/log-gzip.parquet"),
];

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

#[test]
fn compressed_files_are_read_to_their_last_member_or_refused() {
    for (name, pack) in [("gzip", gzip as fn(&[u8]) -> Vec<u8>), ("zstd", zstd)] {
        let (first, second) = LOG.as_bytes().split_at(50);
        let packed = [pack(first), pack(second)].concat();
        assert_eq!(read(&packed).sessions, SESSIONS);
        assert_refused(&packed[..packed.len() - 5], &[name, "truncated"]);
    }
}

#[test]
fn parquet_and_workbooks_give_what_the_csv_gives() {
    for file in PARQUET.into_iter().chain([WORKBOOK]) {
        assert_eq!(read(file).details, read(LOG).details);
        assert_eq!(read(gzip(file)).sessions, SESSIONS);
        assert_refused(&file[..file.len() / 2], &["file0"]);
    }
    assert_eq!(read(include_bytes!("fixtures/ga4.parquet")).sessions, ["wool hat>https://a.example/h1"]);
}

#[test]
fn an_encoding_comes_from_the_byte_order_mark_or_the_option() {
    let log = "query\tdoc\ncafé\tC1\n";
    let utf16: Vec<u8> = format!("\u{feff}{log}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = encoding_rs::WINDOWS_1252.encode(log).0;
    let options = ReadOptions { encoding: Some("windows-1252".parse().unwrap()), ..ReadOptions::default() };
    assert_eq!(read_with(&[&utf16[..], &latin], &options).unwrap().sessions, ["café>C1", "café>C1"]);
    assert_refused(&latin, &["line 2", "--encoding"]);
    assert_refused(&utf16[2..], &["--encoding"]);
}

#[test]
fn a_wrong_encoding_is_noticed() {
    let options = ReadOptions { encoding: Some("euc-kr".parse().unwrap()), ..ReadOptions::default() };
    assert!(read_with(&[b"query\ncaf\xe9 \n"], &options).unwrap_err().contains("--encoding"));
}

#[test]
fn characters_and_line_ends_survive_the_edges_of_the_buffer() {
    let log = read(format!("query,doc\r\n{}", "茶壶é,P1\r\n".repeat(40_000)));
    assert_eq!((log.sessions.len(), log.dropped()), (40_000, vec![]));
    assert!(log.sessions.iter().all(|session| session == "茶壶é>P1"));
}

#[test]
fn a_folder_is_its_files_once_each_without_litter() {
    let (folder, paths) = write(&["query\nhat\n", "query\npot\n"]);
    std::fs::write(folder.path().join(".DS_Store"), "\0\0").unwrap();
    let log = read_paths(&[folder.path().to_owned(), paths[0].clone()], &ReadOptions::default()).unwrap();
    assert_eq!(log.sessions, ["hat", "pot"]);
}

#[test]
fn trec_sessions_have_titles_ranks_and_dwell_times() {
    let xml = r#"<sessiontrack2012><session num="1"><topic><title>Hats</title></topic>
<interaction num="1" starttime="09:00:01.5"><query>hats & caps</query><results>
<result rank="1"><url>http://a.example/1</url><title>First</title></result>
<result rank="2"><url>http://a.example/2?a=1&amp;b=2</url><title>Hat &amp;amp; cap</title></result></results>
<clicked><click num="1" starttime="09:00:06" endtime="09:00:40"><rank>2</rank></click>
<click num="2" starttime="09:00:50" endtime="09:00:51"><rank>9</rank></click></clicked></interaction>
<currentquery><query>beanie</query></currentquery></session>
<session num="2"><currentquery><query>pot</query></currentquery></session></sessiontrack2012>"#;
    let log = read(xml);
    assert_eq!(log.sessions, ["hats & caps>http://a.example/2?a=1&b=2 | beanie", "pot"]);
    assert!(log.shows(r#"title: Some("Hat & cap"), site: Some("a.example"), rank: Some(2), dwell: Some(34.0)"#));
    assert_eq!(log.lines(Reason::Orphan), [6]);
    assert_refused(&xml[..xml.len() - 40], &["truncated"]);
}

#[test]
fn a_damaged_parquet_file_or_workbook_is_an_error_and_no_panic() {
    for file in [PARQUET[0], WORKBOOK] {
        let refusals = (4..file.len()).step_by(7).filter(|at| {
            let mut damaged = file.to_vec();
            damaged[*at] ^= 0x55;
            read_with(&[damaged], &ReadOptions::default()).is_err_and(|error| error.contains("file0"))
        });
        assert!(refusals.count() > 20);
    }
}
