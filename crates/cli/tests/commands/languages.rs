//! Korean, Japanese, Thai, and text that is already tokenised.

use serde_json::Value;

use crate::harness::Folder;

/// Trains on clicks of `(query, title)`, whose documents are named d0, d1 and so on.
fn trained(clicks: &[(&str, &str)], flags: &str) -> Folder {
    let folder = Folder::new();
    let rows: String =
        clicks.iter().enumerate().map(|(doc, (query, title))| format!("{query},d{doc},{title}\n")).collect();
    folder.write("log.csv", format!("query,doc,title\n{}", rows.repeat(20)));
    folder.ok(&format!("train log.csv -o m.s2v --threads 1 --min-users 1 {flags}"));
    folder
}

#[test]
fn an_unseen_form_finds_its_document_in_each_language() {
    let clicks = [
        ("밥을 짓기", "밥을 맛있게 짓기"),
        ("우산이 필요", "튼튼한 우산이 필요"),
        ("東京の天気", "東京の天気予報"),
        ("寿司を食べる", "美味しい寿司を食べる"),
        ("น้ำดื่มสะอาด", "น้ำดื่มสะอาดราคาถูก"),
        ("รองเท้าวิ่ง", "รองเท้าวิ่งผู้ชาย"),
    ];
    for model in ["joint", "query2vec", "s2v+"] {
        let folder = trained(&clicks, &format!("--model {model}"));
        for (doc, query) in ["밥은", "우산으로", "明日は天気", "寿司が好き", "ห้องสะอาด", "ซื้อรองเท้า"].iter().enumerate()
        {
            folder.first_is(&format!("search m.s2v {query}"), &format!("d{doc}"));
        }
    }
}

#[test]
fn tokenised_text_is_cut_at_spaces_alone_in_training_and_in_answers() {
    let folder =
        trained(&[("밥을 짓/VV", "東京の天気 a.b"), ("물/NNG 컵", "유리 컵")], "--model query2vec --tokenised");
    let mut terms = folder.keys("similar m.s2v 컵 --kind term -k 50");
    terms.sort();
    assert_eq!(terms, ["a.b", "東京の天気", "물/nng", "밥을", "유리", "짓/vv"]);
    folder.first_is("search m.s2v '물/NNG'", "d1");
    assert_eq!(folder.json("embed m.s2v 밥은")["vector"], Value::Null);
}
