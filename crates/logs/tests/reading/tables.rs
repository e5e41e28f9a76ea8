//! Catalogues, judged files, labels and plain text.

use session2vec_logs::{Error, Judged, ReadOptions, read_catalog, read_judged, read_labels, read_lines, read_sessions};

use crate::support::*;

fn catalog(file: &str) -> Result<Vec<String>, String> {
    let mut items = Vec::new();
    let read = read_catalog(&write(&[file]).1[0], &ReadOptions::default(), |item| {
        items.push(format!("{} {} {:?} {:?}", item.id, item.title.unwrap_or_default(), item.site, item.collection));
        Ok::<_, Error>(())
    });
    read.map(|_| items).map_err(|error| error.to_string())
}

fn judged(file: &str, kind: Judged) -> Result<Vec<String>, String> {
    let mut rows = Vec::new();
    let read = read_judged(&write(&[file]).1[0], kind, &ReadOptions::default(), |row| {
        rows.push(format!("{}>{} {:?} {}", row.subject, row.candidate, row.title, row.grade));
        Ok::<_, Error>(())
    });
    read.map(|_| rows).map_err(|error| error.to_string())
}

fn lines(file: impl AsRef<[u8]>) -> Vec<String> {
    let mut lines = Vec::new();
    let each = |line: &str| {
        lines.push(line.to_owned());
        Ok::<_, Error>(())
    };
    read_lines(&write(&[file]).1[0], &ReadOptions::default(), each).unwrap();
    lines
}

#[test]
fn a_catalogue_has_the_keys_that_a_log_has() {
    let expected = [r#"0042 Tea Pot Some("Kiln") Some("Home")"#, r#"https://a.example/h Hat Some("a.example") None"#];
    let csv = "Products\n\nID;Name;Brand;Category\n0042;Tea Pot;Kiln;Home\n;No id;;\nhttps://A.example/h?utm_id=1;Hat;;\n```\n";
    let json = r#"[{"sku":"0042","title":"Tea Pot","site":"Kiln","collection":"Home"},{"url":"https://a.example/h#x","title":"Hat"}]"#;
    assert_eq!(catalog(csv).unwrap(), expected);
    assert_eq!(catalog(json).unwrap(), expected);
    assert!(catalog("doc,price\nH1,3\n").unwrap_err().contains("--columns title="));
    assert!(catalog("doc,title\n").unwrap_err().contains("no documents"));
}

#[test]
fn judged_files_have_three_shapes() {
    assert_eq!(judged("Query\tCandidate\tGrade\nHat\tCAP\t3\n", Judged::Queries).unwrap(), ["hat>cap None 3"]);
    assert_eq!(
        judged("query;sku;title;relevance\nhat;H1;Hat;2,5\n", Judged::Docs).unwrap(),
        [r#"hat>H1 Some("Hat") 2.5"#]
    );
    assert_eq!(
        judged(r#"{"site":"Kiln","candidate":"Loom","grade":-1}"#, Judged::Sites).unwrap(),
        ["Kiln>Loom None -1"]
    );
    assert!(
        judged("query,candidate,grade\nhat,cap,good\n", Judged::Queries).unwrap_err().contains("line 2: not a number")
    );
}

#[test]
fn labels_keep_their_spelling() {
    let mut labels = Vec::new();
    let each = |row: &session2vec_logs::Label<'_>| {
        labels.push(format!("{} {}", row.query, row.label));
        Ok::<_, Error>(())
    };
    let audit = read_labels(&write(&["Search term,Category\nHat,Clothes\npot,\n"]).1[0], &ReadOptions::default(), each);
    assert_eq!((labels, audit.unwrap().counts.rows_dropped()), (vec!["hat Clothes".to_owned()], 1));
}

#[test]
fn text_comes_line_for_line_and_a_huge_line_in_whole_words() {
    assert_eq!(lines("\u{feff}a b\r\n\nc\rd"), ["a b", "", "c", "d"]);
    let words = "café 茶壶 ".repeat(400_000);
    let pieces = lines(&words);
    assert!(pieces.len() > 4 && pieces.iter().all(|piece| piece.len() <= 1 << 20));
    assert!(pieces.join(" ") == words);
}

#[test]
fn the_callers_error_stops_the_reading_and_comes_back() {
    let (_folder, paths) = write(&[format!("query\n{}", "hat\n".repeat(50_000))]);
    let mut calls = 0;
    let stopped = read_sessions(&paths, &ReadOptions::default(), |_| {
        calls += 1;
        Err::<(), Box<dyn std::error::Error>>("enough".into())
    });
    assert_eq!((stopped.unwrap_err().to_string(), calls), ("enough".to_owned(), 1));
}
