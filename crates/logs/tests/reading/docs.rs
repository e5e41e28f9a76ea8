use session2vec_data::{clean_doc, site_of};

use crate::support::*;

#[test]
fn a_key_loses_only_what_tracks_or_identifies_a_visitor() {
    for (written, key) in [
        (" 0042 ", "0042"),
        ("AB#12?x", "AB#12?x"),
        ("Report.PDF", "Report.PDF"),
        ("9713872.0", "9713872"),
        ("2.0", "2.0"),
        ("=\"0042\"", "0042"),
        ("HTTPS://Www.A.Example/Hat/", "https://www.a.example/Hat/"),
        ("https://a.example/p?utm_source=x&id=7&gclid=1&colour=red#top", "https://a.example/p?id=7&colour=red"),
        ("https://me:pw@a.example/p;jsessionid=1?access_token=a&PHPSESSID=b&to=me%40a.example", "https://a.example/p"),
        ("a.example/p?q=hat&back=%2Fsearch%3Fq%3Dhat", "a.example/p"),
        ("/index.php?q=node/12&key=7", "/index.php?q=node/12&key=7"),
        ("/p?ref=AB12&s=XL&ref=search", "/p?ref=AB12&s=XL"),
        ("https://a.example/#/p/7?token=1", "https://a.example/#/p/7"),
    ] {
        assert_eq!(clean_doc(written), key);
        assert_eq!(clean_doc(key), key);
    }
}

#[test]
fn a_site_is_the_host_of_a_url() {
    assert_eq!(
        ["https://a.example:8080/p", "www.a.example", "/p", "B2"].map(site_of),
        [Some("a.example"), Some("www.a.example"), None, None]
    );
}

#[test]
fn a_url_does_not_keep_the_query_unless_that_names_the_page() {
    assert_eq!(
        read("query,doc\nRed Hat,/p?hl=red+hat&n=1\n0042,/p?id=0042\n").sessions,
        ["0042>/p?id=0042", "red hat>/p?n=1"]
    );
    assert_eq!(read(timed(["0,a,red hat,", "5,a,,/p?n=1&hl=red%20hat"])).sessions, ["red hat>/p?n=1"]);
}

#[test]
fn a_results_page_is_never_a_document() {
    for (doc, title) in [
        ("https://a.example/search?q=cap", ""),
        ("https://a.example/?s=red+hat", ""),
        ("/catalogsearch/result/index/?what=red+hat", ""),
        ("/search/red-hat", ""),
        ("https://a.example/#/search?q=cap", ""),
        ("P1", "Results for “cap”"),
        ("P1", "12 results for red hat"),
        ("P1", "Shop | Search results: Red Hat"),
    ] {
        let log = read(format!("query,doc,title\nred hat,{doc},{title}\n"));
        assert_eq!((&log.sessions[0][..], log.audit.counts.results_pages), ("red hat", 1), "{doc} {title}");
    }
    for (doc, title) in
        [("/research?page=2", "Lab results for red hat wearers"), ("/search/tips", "Research results on red hat")]
    {
        assert_eq!(read(format!("query,doc,title\nred hat,{doc},{title}\n")).sessions, [format!("red hat>{doc}")]);
    }
}
