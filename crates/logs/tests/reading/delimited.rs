use session2vec_logs::{ReadOptions, Reason};

use crate::support::*;

#[test]
fn a_table_saved_in_other_ways_gives_the_same_sessions() {
    let each_line = |change: &dyn Fn(&str) -> String| LOG.lines().map(|line| change(line) + "\n").collect::<String>();
    for form in [
        LOG.replace(',', "\t"),
        LOG.replace(',', ";"),
        LOG.replace(',', "|"),
        LOG.replace(',', ", "),
        LOG.replace('\n', "\r\n"),
        LOG.replace('\n', "\r"),
        LOG.trim_end().to_owned(),
        format!("\u{feff}{LOG}"),
        format!("sep=;\n{}", LOG.replace(',', ";")),
        format!("Search\nQuery,all\n# exported in March\n\n{LOG},,,\nTotal,,4,\n\n"),
        format!("{LOG}{LOG}"),
        LOG.replace("time,user,query,doc", "Timestamp (UTC), Visitor ID,Search-Term,productId"),
        LOG.replace("beanie,", "beanie,NULL"),
        LOG.replace("beanie,", "beanie"),
        LOG.replace("wool hat", "\"wool\r\nhat\""),
        LOG.replace("time,", "date,time,").replace(" 10:", ",10:"),
        each_line(&|line| format!("{line},")),
        each_line(&|line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(&|line| line.rsplit(',').collect::<Vec<_>>().join(",")),
    ] {
        assert_eq!(read(&form).sessions, SESSIONS, "{form}");
    }
}

#[test]
fn a_quote_that_does_not_close_swallows_no_rows() {
    assert_eq!(
        read("query\tdoc\n\"wool hat\tH1\nkettle\tK9\ntv 32\"\tT3\n").sessions,
        ["\"wool hat>H1", "kettle>K9", "tv 32\">T3"]
    );
    assert_eq!(read("query,doc\n\"hat,H1\npot,P1\ntv 32\",T3\n").sessions, ["\"hat>H1", "pot>P1", "tv 32\">T3"]);
    assert_eq!(read("query,doc\n\"wool\" hat,H1\n\"kettle,K9\n").sessions, ["\"kettle>K9", "\"wool\" hat>H1"]);
}

#[test]
fn quotes_are_escaped_by_doubling_or_by_backslash() {
    let log = r#"query,doc
"tv 32"", black",T1
"tv 40\", black",T2
"tv 50\"",T3
"c:\",T4"#;
    assert_eq!(read(log).sessions, ["c:\\>T4", "tv 32\", black>T1", "tv 40\", black>T2", "tv 50\">T3"]);
}

#[test]
fn a_quoted_cell_may_hold_lines_that_look_like_rows() {
    let long = "a line\n".repeat(5_000);
    for note in ["Warm\nBig, red, tall\nSoft, light, cheap", "\"\"Warm\"\"\r\n\r\nx,y,z", "\n", "a\\", &long] {
        for end in ["", "\n", "\r\n"] {
            let log = read(format!("query,doc,note\nhat,H1,\"{note}\"\npot, \"P1\" ,\"{note}\"{end}"));
            assert_eq!((log.dropped(), log.sessions), (vec![], vec!["hat>H1".to_owned(), "pot>P1".to_owned()]));
        }
    }
    assert_eq!(read("query,doc,note\nhat,H1,\"a\nb\"\n,,\n").lines(Reason::NotData), [4]);
}

#[test]
fn one_column_keeps_its_commas() {
    assert_eq!(
        read("query\nhat, wool\n\"pot, tea\"\nquery\nTotal\n").sessions,
        ["hat, wool", "pot, tea", "query", "total"]
    );
}

#[test]
fn total_is_a_query_unless_it_is_the_last_row() {
    assert_eq!(read("query,count\nTotal,2\nhat,3\nTotal,5\n").sessions, ["hat*3", "total*2"]);
}

#[test]
fn columns_can_be_named_or_left_out() {
    let with = |columns: &str| ReadOptions { columns: columns.parse().unwrap(), ..ReadOptions::default() };
    let renamed = LOG.replace("time,user,query,doc", "a,b,doc,query");
    assert_eq!(read_with(&[&renamed], &with("time=a,user=B,query=doc,doc=query")).unwrap().sessions, SESSIONS);
    assert_eq!(read_with(&[LOG], &with("user=")).unwrap().sessions.len(), 4);
    assert!(read_with(&[LOG], &with("session=visit")).unwrap_err().contains("no column \"visit\""));
}

#[test]
fn a_missing_query_column_is_named_with_those_found() {
    assert_refused("what,typed\nsearch,hat\n", &["line 1", "\"what\", \"typed\"", "--columns query="]);
}

#[test]
fn aggregated_rows_count_as_that_many() {
    let log = read("query;doc;count\nhat;H1;12\npot;P1;1,200\nmug;M1;3.0\ncup;C1;0\n");
    assert_eq!(log.sessions, ["hat*12>H1*12", "mug*3>M1*3", "pot*1200>P1*1200"]);
    assert_eq!(log.audit.counts.searches, 1215);
    assert_eq!(log.dropped(), [(Reason::ZeroCount, 1)]);
}

#[test]
fn bad_counts_are_never_used() {
    for count in ["NaN", "-1", "1e38", "inf", "2.5", "1.000", "many"] {
        assert_refused(format!("query,doc,count\nhat,H1,{count}\n"), &["line 2", count, "whole number"]);
    }
}

#[test]
fn a_result_that_was_shown_and_not_clicked_is_no_click() {
    let log = timed_with("user,query,doc,clicked", ["0,a,hat,H1,0", "0,a,hat,H2,1", "60,a,pot,P1,false"]);
    assert_eq!(read(log).sessions, ["hat>H2 | pot"]);
}

#[test]
fn ranks_start_at_one_and_dwell_is_in_seconds() {
    let log = read("query;doc;position;dwell\nhat;H1;0;12,5\npot;P1;3;00:01:30\nmug;M1;top;1500 ms\n");
    assert!(log.shows("rank: Some(1), dwell: Some(12.5)") && log.shows("rank: Some(4), dwell: Some(90.0)"));
    assert!(log.shows("rank: None, dwell: Some(1.5)"));
    assert_eq!(log.audit.counts.values_ignored, 1);
}

#[test]
fn a_few_unreadable_rows_are_counted_with_their_lines_and_many_stop_the_reading() {
    let log = |good| {
        [
            b"query,doc\nca\xa0t,C1\n\xd3\xea\xd2\xc2,R1\nhat, wool,H1\npot,1.23457E+12\n",
            "mug,M1\n".repeat(good).as_bytes(),
        ]
        .concat()
    };
    let few = read(log(76));
    assert_eq!(few.dropped(), [(Reason::BadBytes, 2), (Reason::ExtraCells, 1), (Reason::RoundedId, 1)]);
    assert_eq!((few.lines(Reason::BadBytes), few.lines(Reason::ExtraCells)), (vec![2, 3], vec![4]));
    assert_refused(log(75), &["line 2", "4 of 79 rows", "--encoding"]);
}

#[test]
fn input_with_no_search_says_why() {
    assert_refused("", &["empty"]);
    assert_refused("query,doc\n", &["no rows below its header"]);
    assert_refused("query,doc\n,H1\n", &["click with no search to join (1)"]);
}

#[test]
fn the_research_layouts_need_no_flag() {
    let aol = "AnonID\tQuery\tQueryTime\tItemRank\tClickURL\n5\that\t2006-03-01 10:00:00\n5\t-\t2006-03-01 10:00:09\t\t\n\
               5\tcap\t2006-03-01 10:01:00\t2\thttp://www.a.example\n";
    assert_eq!(read(aol).sessions, ["hat | cap>http://www.a.example"]);
    assert_eq!(
        read("1\tsearch\tD7\thttps://a.example/7\n2\that\tD8\thttps://a.example/8\n").sessions,
        ["hat>https://a.example/8", "search>https://a.example/7"]
    );
    let sogou = "00:00:07\t07\t[帽子+价格]\t3 1\ta.example/h1\n00:01:07\t07\t[帽子]\t1\t2\ta.example/h2\n00:01:08\t7\t[茶]\t1 1\ta.example/t\n";
    assert_eq!(read(sogou).sessions, ["帽子 价格>a.example/h1 | 帽子>a.example/h2", "茶>a.example/t"]);
    assert_refused(encoding_rs::GB18030.encode(sogou).0, &["--encoding"]);
    assert_eq!(read("20111230000005\tab12\tc++\t1\t1\thttp://a.example/c\n").sessions, ["c++>http://a.example/c"]);
}

#[test]
fn a_client_id_stands_in_for_a_missing_user() {
    let log = timed_with("user_id,client_id,query", ["0,,c1,hat", "9,guest,c1,cap", "20,a,c2,pot", "30,a,c3,mug"]);
    assert_eq!(read(log).sessions, ["hat | cap", "pot | mug"]);
}

#[test]
fn a_page_column_is_the_document_unless_it_is_a_number_or_there_is_another() {
    assert_eq!(read("Query,Page,Clicks\nhat,https://a.example/h,3\n").sessions, ["hat*3>https://a.example/h*3"]);
    assert_eq!(read("query,page\nhat,2\n").sessions, ["hat"]);
    assert_eq!(read("query,page,doc\nhat,/home,\n").sessions, ["hat"]);
}

#[test]
fn a_clicked_column_may_hold_the_document_and_a_type_column_the_event() {
    assert_eq!(read("query,clicked\nhat,1234\npot,no\n").sessions, ["hat>1234", "pot"]);
    assert_eq!(read("query,clicks\nhat,2\n").sessions, ["hat"]);
    let log = timed_with("user,query,doc,type", ["0,a,hat,H1,impression", "5,a,hat,H2,click", "9,a,hat,B1,bag"]);
    assert_eq!(read(log).sessions, ["hat>H2>B1"]);
}
