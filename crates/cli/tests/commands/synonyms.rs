//! `synonyms`: what is found, what is not, and the review file.

use std::fmt::Write;

use crate::harness::Folder;

const CATALOG: &str = "doc,title\nJ1,Rain jacket\nJ2,Fleece jacket\nS1,Corner sofa\nS2,Leather sofa\nH1,Gaming headset\n\
    R3,Rally Cup 3\nR4,Rally Cup 4\nD2,Dune Quest II\nK1,Red kettle\nM1,Red mug\nM2,Blue mug\nT1,Television\n\
    P1,Skyfarer Moonfall\nF1,Storm Rider\nW1,Cider press\nL1,Cable lock\nB1,Air Cooler 2\nZ1,自行车\nZ2,山地自行车\n\
    N1,1/2 in bolt\nN2,1/2in nut\n";

/// Each query, and the documents that four people each clicked after it.
const CLICKS: &str = "rain jacket:J1|rain jaket:J1|fleece jacket:J2|fleece jaket:J2|jackets:J1 J2|jacket:J1 J2|\
    sofa:S1 S2|couch:S1 S2|headset:H1|head set:H1|gaming headset:H1|rally cup 3:R3 R4|rally cup 4:R3 R4|\
    dune quest 2:D2|dune quest ii:D2|red kettle:K1|blue kettle:K1|purple kettle:K1|kettle:K1|red mug:M1|blue mug:M2|\
    tv:T1|television:T1|skyfarer:P1|moonfall:P1|storm rider:F1|storm cider:F1|cider press:W1|ac2:B1|air cooler 2:B1|\
    television stand:T1 L1|tv stand:T1 L1|自行车:Z1 Z2|单车:Z1 Z2";

/// A folder whose `m.s2v` is trained on these clicks, and on `first>second:people` rewrites.
fn trained(clicks: &str, rewrites: &str) -> Folder {
    let folder = Folder::new();
    retrain(&folder, clicks, rewrites);
    folder
}

fn retrain(folder: &Folder, clicks: &str, rewrites: &str) {
    let mut sessions: Vec<Vec<(&str, &str)>> = Vec::new();
    for (query, docs) in clicks.split('|').filter_map(|entry| entry.split_once(':')) {
        docs.split(' ').for_each(|doc| sessions.extend(vec![vec![(query, doc)]; 4]));
    }
    for (queries, people) in rewrites.split('|').filter_map(|entry| entry.split_once(':')) {
        sessions.extend(vec![queries.split('>').map(|query| (query, "")).collect(); people.parse().unwrap()]);
    }
    let mut log = String::from("time,user,query,doc\n");
    for (user, session) in sessions.iter().enumerate() {
        for (minute, (query, doc)) in session.iter().enumerate() {
            writeln!(log, "2026-03-01 10:0{minute}:00,u{user},\"{query}\",{doc}").unwrap();
        }
    }
    folder.write("log.csv", log);
    folder.write("catalog.csv", CATALOG);
    let catalog = if clicks.is_empty() { "" } else { "--catalog catalog.csv" };
    folder.ok(&format!("train log.csv {catalog} -o m.s2v --dim 16 --epochs 1"));
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

/// The rules written with these further flags, sorted.
fn rules(folder: &Folder, flags: &str) -> Vec<String> {
    folder.ok(&format!("synonyms m.s2v -o out.txt {flags}"));
    let file = text(folder, "out.txt");
    let mut rules: Vec<_> =
        file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(String::from).collect();
    rules.sort();
    rules
}

#[test]
fn queries_that_only_share_a_hub_page_are_no_synonyms() {
    // Here the cable lock and the cider press stand for "Contact us" and "Help centre".
    for asked in ["refund jobs", "lock refund jobs delivery password invoice complaint"] {
        let clicks: Vec<String> = asked.split(' ').map(|query| format!("{query}:L1 W1")).collect();
        assert_eq!(rules(&trained(&format!("{}|sofa:S1 S2|couch:S1 S2", clicks.join("|")), ""), ""), ["couch, sofa"]);
    }
}

#[test]
fn clicks_give_synonyms_but_no_siblings_narrower_terms_or_halves_of_a_name() {
    let expected = [
        "ac2, air cooler 2",
        "couch, sofa",
        "dune quest 2, dune quest ii",
        "head set, headset",
        "jaket => jaket, jacket",
        "storm cider => storm cider, storm rider",
        "tv, television",
        "单车, 自行车",
    ];
    let folder = trained(CLICKS, "");
    assert_eq!(rules(&folder, ""), expected);

    let found = folder.json("synonyms m.s2v -o out.txt");
    let slip = found["results"].as_array().unwrap().iter().find(|it| it["from"] == "jaket").unwrap();
    assert!(
        slip["type"] == "spelling" && slip["clicks"] == 8 && slip["contexts"] == 2 && slip["overlap"] == 1.0,
        "{slip}"
    );
    let table = folder.ok("synonyms m.s2v -o out.txt").0;
    assert!(
        table.lines().any(|line| line.split_whitespace().eq("jaket jacket spelling 8 1.000 0 2".split(' '))),
        "{table}"
    );
}

#[test]
fn words_beside_one_that_names_the_products_by_itself_are_no_synonyms() {
    // Nobody typed "sofa" or "rally cup" alone, but the titles show what they would find.
    let clicks = "cheap sofa:S1 S2|green sofa:S1 S2|rally cup cheap:R3 R4|rally cup green:R3 R4";
    assert!(rules(&trained(clicks, ""), "").is_empty());
    let named = "rally trophy:R3 R4|rally cup:R3 R4";
    assert_eq!(rules(&trained(named, ""), ""), ["rally trophy, rally cup"]);
}

#[test]
fn two_parts_of_one_need_are_no_synonyms() {
    let clicks = "comfy seat:S1 S2|lounge seat:S1 S2";
    assert_eq!(rules(&trained(clicks, ""), ""), ["comfy seat, lounge seat"]);
    let combined = format!("{clicks}|comfy lounge seat:S1|comfy:J1 J2 H1 K1 M1 M2|lounge:T1 L1 B1 W1 F1 P1");
    assert!(rules(&trained(&combined, ""), "").is_empty());
}

#[test]
fn clicked_titles_correct_words_that_no_other_query_does() {
    let clicks = "lether:S2|lether sofa:S2|sky farer:P1|cablelock:L1|fleece jacked:J2|rainn:J1 S1 S2 H1";
    assert_eq!(
        rules(&trained(clicks, ""), ""),
        ["cablelock, cable lock", "lether => lether, leather", "sky farer, skyfarer"]
    );
}

#[test]
fn rewrites_alone_give_corrections_but_no_next_topics_and_nothing_withheld() {
    let rewrites = "diabetis>diabetes:3|diabetes:20|aspirin>ibuprofen:9|ibuprofen>aspirin:9|asthma>asthma in children:9|\
        hypotension>hypertension:3|hypotension:30|hypertension:99|migrane>migraine:1|migrane:3|migraine:20|\
        exzema>eczema:2|eczema:20|magnetic resonance imaging>mri:3|mri:9";
    assert_eq!(
        rules(&trained("", rewrites), ""),
        ["diabetis => diabetis, diabetes", "magnetic resonance imaging, mri"]
    );
}

#[test]
fn decisions_notes_and_own_rows_survive_retraining() {
    let folder = trained("sofa:S1 S2|couch:S1 S2|headset:H1|head set:H1|tv:T1|television:T1", "");
    assert_eq!(rules(&folder, "--review review.csv"), ["couch, sofa", "head set, headset", "tv, television"]);
    let edited =
        text(&folder, "review.csv").replace(",couch,", "accept,couch,").replace(",head set,", "reject,head set,")
            + ",kettle,jug,,,,,,ask the buyers\r\naccept,ketle,kettle,spelling,,,,,ours\r\n";
    folder.write("review.csv", &edited);

    retrain(&folder, "headset:H1|head-set:H1|jacket:J1|jaket:J1", "");
    assert_eq!(
        rules(&folder, "--review review.csv"),
        ["couch, sofa", "jaket => jaket, jacket", "ketle => ketle, kettle"]
    );
    let expected = edited + ",jaket,jacket,spelling,4,100%,0,jaket / jacket,\r\n";
    assert_eq!(text(&folder, "review.csv"), expected);
    assert!(folder.ok("synonyms m.s2v -o out.txt --review review.csv").1.contains("0 new, 2 accepted, 1 rejected"));
    assert_eq!(text(&folder, "review.csv"), expected);
}

#[test]
fn a_review_that_was_saved_another_way_is_read_and_extended_in_that_way() {
    let folder = trained("sofa:S1 S2|couch:S1 S2|headset:H1|head set:H1|1/2in lock:L1|1/2 in lock:L1", "");
    let saved =
        "Our synonyms;;;\n\nWho;To;From;Decision\nbuyers;Couch;SOFA; Reject \n;;;\nbuyers;jug;kettle;YES\n;;;Total";
    let added = "\n;headset;head set;\n;'1/2in;'1/2 in;\n";
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{}", text.replace(';', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
    for encode in [|text: &str| text.as_bytes().to_vec(), utf16, windows] {
        folder.write("review.csv", encode(saved));
        for _ in 0..2 {
            assert_eq!(rules(&folder, "--review review.csv"), ["1/2 in, 1/2in", "head set, headset", "kettle, jug"]);
            assert_eq!(folder.read("review.csv"), encode(&[saved, added].concat()));
        }
    }
}

#[test]
fn entries_are_escaped_or_skipped_with_a_reason() {
    let folder = trained("sofa:S1", "");
    let rows =
        "y,&,and|y,the,teh|y,\"1,5 l\",1.5 l|y,a=>b,arrow|y,#1,number one|y,c#,c sharp|y,'=x\\y,z|y,cup of tea,cuppa";
    folder.write("review.csv", format!("decision,from,to\n{}\n", rows.replace('|', "\n")));
    let mut expected =
        vec!["1\\,5 l, 1.5 l", "=x\\\\y, z", "\\#1, number one", "a\\=>b, arrow", "c#, c sharp", "cup of tea, cuppa"];
    assert_eq!(rules(&folder, "--review review.csv"), expected);
    let errors = folder.ok("synonyms m.s2v -o out.txt --review review.csv").1;
    assert!(errors.contains("\"&\" has no letter or digit") && errors.contains("\"the\" is nothing but"), "{errors}");

    folder.write("stop.txt", "# ours\nOF\n");
    expected.pop();
    assert_eq!(rules(&folder, "--review review.csv --stop-words stop.txt"), expected);
}

#[test]
fn faults_are_named_and_no_file_is_harmed() {
    let folder = trained("sofa:S1 S2|couch:S1 S2", "");
    for (rows, cause) in [
        (&b"maybe,sofa,couch,"[..], "line 3: the decision \"maybe\" is unclear"),
        (b"accept,sofa,,", "line 3: a decision needs both"),
        (b"accept,sofa,couch,sideways", "line 3: the type \"sideways\" is unclear"),
        (b"accept,sofa,couch,\nreject,Couch,sofa,", "line 4: line 3 says to accept the same pair"),
        (b"reject,sofa,couch,,no, never", "line 3: more cells than the header"),
        (b"reject,caf\xe9,cafe,", "line 3: bytes that are not valid text"),
    ] {
        let contents = [b"decision,from,to,type\n\n", rows].concat();
        folder.write("review.csv", &contents);
        folder.fails("synonyms m.s2v -o out.txt --review review.csv", 1, cause);
        assert!(folder.read("review.csv") == contents && !folder.path("out.txt").exists());
    }

    folder.write("ours.txt", "settee, sofa\n");
    let contents = || ["ours.txt", "m.s2v", "log.csv"].map(|name| folder.read(name));
    let before = contents();
    folder.fails("synonyms m.s2v -o ours.txt", 2, "so it is kept");
    folder.fails("synonyms m.s2v -o m.s2v", 2, "so it is kept");
    folder.fails("synonyms m.s2v -o out.txt --review log.csv", 1, "not a review file");
    folder.fails("synonyms m.s2v -o out.txt --review m.s2v", 1, "m.s2v");
    folder.fails("synonyms m.s2v -o new.csv --review ./new.csv", 2, "the same file");
    assert!(contents() == before);

    folder.ok("train log.csv -o paper.s2v --model s2v --dim 8 --epochs 1");
    folder.fails("synonyms paper.s2v -o out.txt", 1, "only the default model");
}

#[test]
fn a_phrase_that_would_find_less_than_its_words_triggers_no_rule() {
    let folder = trained("sofa:S1", "");
    let log =
        (0..6).map(|user| format!("u{user},rally 4,G1\nu{user},rally iv,G1\nu{user},Straße,G3\nu{user},strase,G3\n"));
    folder.write("log.csv", format!("user,query,doc\n{}", String::from_iter(log)));
    for (titles, expected) in [
        ("G1,Rally 4", Some("rally 4, rally iv")),
        ("G1,Rally 4\nG2,Rally Legends 4", Some("rally iv => rally 4, rally iv")),
        ("G1,Rally Legends 4", None),
    ] {
        folder.write("catalog.csv", format!("doc,title\n{titles}\nG3,Straße\n"));
        folder.ok("train log.csv --catalog catalog.csv -o m.s2v");
        let written = rules(&folder, "").join("\n").replace("rally iv, rally 4", "rally 4, rally iv");
        let expected = expected.into_iter().chain(["strase => strase, strasse, straße"]);
        assert_eq!(Vec::from_iter(written.lines()), Vec::from_iter(expected));
    }
}
