//! Languages and scripts, sizes, part numbers, accessories, and text that is already tokenised.

use serde_json::Value;

use crate::harness::Folder;
use crate::suggestions::assert_corrects;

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

/// A model of these titles alone. A title is its own id, unless it starts with `id=`.
fn catalogue(titles: &str) -> Folder {
    let folder = Folder::new();
    let row = |entry: &str| {
        let (id, title) = entry.split_once('=').unwrap_or((entry, entry));
        format!("\"{id}\",\"{title}\"\n")
    };
    folder.write("catalog.csv", format!("doc,title\n{}", titles.split('|').map(row).collect::<String>()));
    folder.ok("train --catalog catalog.csv -o m.s2v");
    folder
}

/// Asserts each `query>id` of the first result.
#[track_caller]
fn assert_finds(folder: &Folder, cases: &str) {
    for (query, id) in cases.split('|').filter_map(|case| case.split_once('>')) {
        folder.first_is(&format!("search m.s2v '{query}'"), id);
    }
}

#[test]
fn the_language_is_told_from_the_titles_and_an_update_keeps_it() {
    let folder = catalogue(
        "1=Schreibtisch aus Eiche mit Schubladen|2=Stehlampe für das Wohnzimmer|3=Weiche Wolldecke und zwei Kissen|\
         4=Kühlschrank mit Gefrierfach|5=Gartenstühle zum Klappen|6=Wasserkocher aus Stahl|7=Ecke für die Küche",
    );
    folder.write(
        "more.csv",
        format!(
            "doc,title\n{}",
            (10..99).map(|doc| format!("{doc},The chair with the cushion that is washable\n")).collect::<String>()
        ),
    );
    for _ in ["as trained", "as updated"] {
        assert_eq!(folder.json("info m.s2v")["language"], "german");
        assert_finds(&folder, "kuehlschraenke>4|stuhl>5|decke>3|tisch>1|wasser kocher>6|eichenschreibtisch>1");
        assert_corrects(&folder, "stuhl|kuehlschrank|kühlschrnak>kühlschrank");
        folder.first_is("complete m.s2v kuehl", "kühlschrank|kühlschrank mit gefrierfach");
        folder.ok("update m.s2v --catalog more.csv -o m.s2v");
    }
}

#[test]
fn a_word_is_understood_in_the_wrong_layout_and_in_another_script() {
    let folder = catalogue(
        "1=Зимняя обувь|2=Чайник электрический|3=Nimbus phone|4=가죽 가방|5=노트북 거치대|6=智能手机|7=デジタル カメラ|\
         8=Καφετιέρα φίλτρου|9=مكنسة كهربائية|10=电脑桌",
    );
    assert_corrects(
        &folder,
        "j,edm>обувь|chajnik>чайник|тшьигы>nimbus|нимбус>nimbus|чайнек>чайник|rkqkd>가방|노트븍>노트북",
    );
    assert_corrects(&folder, "shouji>手机|kafetiera>καφετιέρα|مكنصة>مكنسة|чайники|가방을|電腦");
    assert_finds(&folder, "xfqybr>2|чайники>2|かめら>7|kamera>7|電腦>10|ΚΑΦΕΤΙΕΡΕΣ>8|المكنسه>9");
    for (prefix, start) in
        [("갖", "가죽"), ("노틉", "노트북"), ("노ㅌ", "노트북"), ("xfq", "чайник"), ("diann", "电脑")]
    {
        let first = folder.keys(&format!("complete m.s2v {prefix}")).into_iter().next().unwrap_or_default();
        assert!(first.starts_with(start), "{prefix}: {first}");
    }
}

#[test]
fn sizes_part_numbers_and_symbols_are_found_as_people_type_them() {
    let folder = catalogue(
        "1=Steel pipe 3/4 in|2=Steel pipe 1-3/4 in|3=Steel pipe 3 ft|4=Juice 1.5 l|5=Juice 500 ml|6=Nimbus S9|7=Nimbus S9+|\
         8=Brake disc 0 986 479 123|9=Brake disc 0 986 479 321|ZT.7710-25=Tap|ZT.7710-32=Tap|RB-HK411-RED=Hook|\
         nimbus-s9-case=Nimbus S9 case",
    );
    assert_finds(&folder, "¾ pipe>1|1¾\" pipe>2|pipe 1.75 inches>2|3 foot pipe>3|juice 1,5 litres>4|juice 0.5l>5");
    assert_finds(
        &folder,
        "s9 plus>7|s9+>7|nimbus-s9>6|0986479321>9|zt771032>ZT.7710-32|7710-25>ZT.7710-25|rb hk411>RB-HK411-RED",
    );
}

#[test]
fn a_thing_comes_before_its_accessories() {
    for (titles, cases) in [
        (
            "1=Nimbus 11 inch tablet, 64GB, with Wi-Fi, graphite|2=Tablet cover|3=Tablet easel|4=Pen for tablets|\
             5=Aero Z2 drone with 4K video, folding|6=Aero Z2 battery|7=Propellers for Aero Z2",
            "tablet>1|aero z2>5|tablet cover>2|aero z2 battery>6|pen for tablet>4|z2 propellers>7",
        ),
        (
            "1=Ноутбук Вега 15 дюймов, 16 ГБ, серый|2=Сумка для ноутбука|3=Столик для ноутбука",
            "ноутбук>1|сумка ноутбук>2",
        ),
        ("1=星云X5智能手机 256GB 黑色|2=星云X5手机壳|3=手机支架", "手机>1|手机壳>2"),
    ] {
        assert_finds(&catalogue(titles), cases);
    }
}
