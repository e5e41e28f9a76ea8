//! `correct`, `complete` and `related`: what is offered to a site's customers.

use std::fmt::Write;

use crate::harness::Folder;

const CATALOG: &str = "doc,title\nK1,Steel kettle\nK2,Glass kettle\nJ1,Rain jacket\nJ2,Fleece jacket\nH1,Gaming headset\n\
    G1,Harbour Kombat\nG2,Air Combat\nG3,Starfarer: Moonfall\nG4,Starfarer: Tidewater\nS1,Soft corner couch\n\
    P1,Wall paint\nP2,Pint glass\nD1,Door hinge\nD2,Drill bit QX200\nW1,Wireless mouse\nC1,Child seat\nE1,Six eggs\n";

/// Each query, the document that people chose for it, and how many did.
const CLICKS: &str = "kettle:K1:20|kettles:K1:4|steel kettle:K1:9|glass kettle:K2:8|ketle:K1:5|rain jacket:J1:12|\
    rain jaket:J1:30|rainjacket:J1:4|fleece jacket:J2:7|headset:H1:6|head set:H1:3|harbour kombat:G1:9|\
    harbour combat:G1:5|starfarer moonfall:G3:15|starfarer_moonfall:G3:3|starfarer monfal:G3:4|sfm:G3:4|\
    starfarer tidewater:G4:6|sofa:S1:9|kettle descaler::25|wireless mouse:W1:4|qzxwv kettle:K1:1";

fn shop(flags: &str) -> Folder {
    let folder = Folder::new();
    folder.write("catalog.csv", CATALOG);
    folder.write("log.csv", log(CLICKS, 1));
    folder.ok(&format!("train log.csv --catalog catalog.csv -o m.s2v --dim 64 {flags}"));
    folder
}

fn log(clicks: &str, day: u32) -> String {
    let mut log = String::from("time,user,query,doc\n");
    for (number, entry) in clicks.split('|').enumerate() {
        let [query, doc, people] = entry.split(':').collect::<Vec<_>>()[..] else { panic!("{entry}") };
        for person in 0..people.parse().unwrap() {
            writeln!(log, "2026-03-0{day} 10:{number:02}:{person:02},u{day}-{number}-{person},{query},{doc}").unwrap();
        }
    }
    log
}

/// Asserts each `typed>corrected`. A text with no `>` must be left alone.
#[track_caller]
pub fn assert_corrects(folder: &Folder, cases: &str) {
    for case in cases.split('|') {
        let (typed, meant) = case.split_once('>').map_or((case, None), |(typed, meant)| (typed, Some(meant)));
        assert_eq!(folder.json(&format!("correct m.s2v '{typed}'"))["corrected"].as_str(), meant, "{typed}");
    }
}

#[test]
fn slips_are_corrected_and_sound_queries_are_left_alone() {
    let shop = shop("");
    assert_corrects(
        &shop,
        "Steel KETTEL>steel kettle|flece jackett>fleece jacket|doorhinge>door hinge|wire less mouse>wireless mouse",
    );
    // The other words decide.
    assert_corrects(&shop, "wall pant>wall paint|pnit glass>pint glass|harbour combat>harbour kombat|air combat");
    // More people typed the first than its right form, and the second is far from its own.
    assert_corrects(&shop, "rain jaket>rain jacket|monfal>moonfall");
    assert_corrects(&shop, "kettle|sofa|door hinges|drill bit qx300|qx-210|umbrella|zzqx|🙂|");
    assert_eq!(shop.ok("correct m.s2v kettel").0, "kettle\n");
    assert_eq!(shop.run("correct m.s2v --input -", "kettle\nkettel\n").stdout, b"\nkettle\n");
}

#[test]
fn what_people_retyped_is_learnt_with_no_catalogue_or_clicks() {
    let folder = Folder::new();
    let session = |user| {
        format!("2026-03-01 10:00,u{user},exema\n2026-03-01 10:01,u{user},eczema\n2026-03-01 10:00,v{user},eczema\n")
    };
    folder.write("log.csv", format!("time,user,query\n{}", (0..4).map(session).collect::<String>()));
    folder.ok("train log.csv -o m.s2v --dim 16");
    assert_corrects(&folder, "exema cream>eczema cream|eczema");
    assert_eq!(folder.keys("complete m.s2v e"), ["eczema"]);
}

#[test]
fn completions_are_spelt_right_come_once_and_find_something() {
    let shop = shop("");
    assert_eq!(shop.keys("complete m.s2v ket"), ["kettle", "steel kettle", "glass kettle"]);
    assert_eq!(shop.keys("complete m.s2v rain"), ["rain jacket"]);
    assert_eq!(shop.keys("complete m.s2v harb"), ["harbour kombat"]);
    assert_eq!(shop.keys("complete m.s2v 'starfarer m'"), ["starfarer moonfall"]);
    assert!(shop.keys("complete m.s2v 'wireless ch'").iter().all(|key| !key.contains("child")));
    for (prefix, first) in
        [("stael", "steel kettle"), ("kombat", "harbour kombat"), ("head s", "headset"), ("flese jac", "fleece jacket")]
    {
        shop.first_is(&format!("complete m.s2v '{prefix}'"), first);
    }
}

#[test]
fn a_last_word_is_never_finished_after_a_slip() {
    let offered = shop("").keys("complete m.s2v 'softt cou'");
    assert_eq!(offered, ["soft couch"]);
}

#[test]
fn a_new_prefix_is_finished_with_a_whole_name_that_suits_it() {
    let shop = first_day(
        "Halden 40 l white propane tankless water heater|Halden 80 l grey electric water heater|\
         Halden 20 l slim solar water heater|Oslo 2 m steel wall shelf|Lumo 3 m oak wall shelf|\
         Oslo 900 w semi-transparent red deck stain",
    );
    assert_eq!(shop.keys("complete m.s2v 'propane wa'"), ["propane water heater"]);
    assert!(shop.keys("complete m.s2v 'electric hal'").is_empty());
    assert!(shop.keys("complete m.s2v 'transparant red d'").iter().all(|key| !key.contains("transparant")));
}

#[test]
fn a_rarer_word_that_sounds_the_same_is_a_slip() {
    let folder = Folder::new();
    folder.write("log.csv", log("tourism::30|tourizm::5|tourist visa::9", 1));
    folder.ok("train log.csv -o m.s2v --dim 32");
    assert_eq!(folder.keys("complete m.s2v tour"), ["tourism", "tourist visa"]);
}

#[test]
fn a_blocked_word_is_not_offered_in_another_spelling() {
    let folder = Folder::new();
    folder.write("catalog.csv", "doc,title\nA,Blue lantern\nB,Brown paper\nC,Clown mask\nD,Crown mould\n");
    folder.write("log.csv", log("crown:D:9|clown:C:9|crowm:A:9|lantern:A:9|lamturn:A:4|paper:B:9", 1));
    folder.ok("train log.csv --catalog catalog.csv -o m.s2v --dim 32");
    let offered =
        || [folder.keys("complete m.s2v '' -k 50"), folder.keys("similar m.s2v paper --vectors-only -k 50")].concat();
    let has = |offered: Vec<String>| ["crowm", "lamturn", "clown"].map(|word| offered.contains(&word.into()));
    assert_eq!(has(offered()), [true; 3]);
    folder.write("m.s2v.rules.csv", "action,query\nblock,crown\nblock,lantern\n");
    assert_eq!(has(offered()), [false, false, true]);
}

#[test]
fn related_searches_are_other_searches() {
    let shop = shop("");
    for query in ["starfarer moonfall", "starfarer monfall"] {
        let related = shop.keys(&format!("related m.s2v '{query}'"));
        assert!(related.contains(&"starfarer tidewater".into()), "{related:?}");
        assert!(
            related.iter().all(|key| !key.contains("fal") && key != "sfm" && !key.contains("kettle")),
            "{related:?}"
        );
    }
    assert_eq!(shop.keys("related m.s2v 'rain jacket' -k 1"), ["fleece jacket"]);
    assert!(!shop.keys("related m.s2v 'rain jacket' --after 'fleece jackets'").contains(&"fleece jacket".into()));
    assert!(shop.keys("related m.s2v zzqx").is_empty());
}

#[test]
fn on_the_first_day_all_three_work_from_the_catalogue() {
    let folder = Folder::new();
    folder.write("catalog.csv", CATALOG);
    folder.ok("train --catalog catalog.csv -o m.s2v --dim 64");
    assert_corrects(&folder, "fleece jakcet>fleece jacket");
    folder.first_is("complete m.s2v fle", "fleece jacket");
    folder.first_is("complete m.s2v 'glass k'", "glass kettle");
    assert!(folder.keys("related m.s2v 'steel kettle'").contains(&"glass kettle".into()));
}

fn first_day(titles: &str) -> Folder {
    let folder = Folder::new();
    let rows: String = titles.split('|').enumerate().map(|(doc, title)| format!("D{doc},\"{title}\"\n")).collect();
    folder.write("catalog.csv", format!("doc,title\n{rows}"));
    folder.ok("train --catalog catalog.csv -o m.s2v --dim 32");
    folder
}

#[test]
fn a_word_spelt_by_ear_or_with_a_stray_ending_is_corrected() {
    let shop = first_day("Surveillance camera|Surveillance monitor|Garden bench|Park benches|Piano bench|Men's watch");
    assert_corrects(&shop, "sevalance camera>surveillance camera|garden benche>garden benches|menns watch>mens watch");
    assert_corrects(
        &first_day("무선 청소기|햅쌀 쌀|Silla de oficina"),
        "청소끼>청소기|살|silladeoficina>silla de oficina",
    );
}

#[test]
fn two_words_that_many_titles_pair_may_be_written_as_one() {
    let bulbs: String = (0..70).map(|watts| format!("{watts} W light bulb|")).collect();
    let shop = first_day(&format!("{bulbs}Light switch"));
    assert_corrects(&shop, "lightbulb|lightswitch>light switch");
    assert!(!shop.keys("search m.s2v lightbulb").is_empty());
}

#[test]
fn no_fragment_of_a_title_is_offered() {
    let mounts =
        (0..9).map(|at| format!("Lumo Vista Pro {at} in. {} mount skylight", ["deck", "curb", "roof"][at % 3]));
    let shop =
        first_day(&format!("{}|Lumo 2 in. 3 m. steel lamp (bulb not included)", mounts.collect::<Vec<_>>().join("|")));
    let offered = shop.keys("complete m.s2v '' -k 100");
    assert!(offered.contains(&"deck mount skylight".into()), "{offered:?}");
    assert!(offered.iter().all(|key| !key.starts_with("mount") && !key.contains("included")), "{offered:?}");

    let shop = first_day(
        "Board for ZX-10 series sinks|Rack for ZX-20 series sinks|Oslo side by side fridge|Lumo side by side fridge|\
         Oslo grey 30 cm mosaic floor and wall tile|Lumo blue 20 cm mosaic floor and wall tile",
    );
    let offered = shop.keys("complete m.s2v '' -k 100");
    for fragment in ["series sinks", "side fridge", "mosaic floor"] {
        assert!(offered.len() > 3 && !offered.contains(&fragment.into()), "{offered:?}");
    }

    let forum = first_day(
        "咖啡机漏水怎么办|我买了咖啡机，不会用|咖啡机不出水请问|咖啡豆的价格是多少|茶叶的价格是多少|烤箱的价格是多少",
    );
    let offered = forum.keys("complete m.s2v '' -k 100");
    assert!(offered.contains(&"咖啡机漏水怎么办".into()), "{offered:?}");
    for fragment in ["我买了咖啡机", "咖啡机不出水请问", "价格是多少", "多少"] {
        assert!(!offered.contains(&fragment.into()), "{offered:?}");
    }
}

#[test]
fn a_stray_click_makes_no_related_search_and_a_pasted_title_no_completion() {
    let folder = Folder::new();
    folder.write("catalog.csv", CATALOG);
    folder.write("log.csv", log(&format!("{CLICKS}|gift voucher:K2:3|www.kettle.example:K1:9"), 1));
    folder.ok("train log.csv --catalog catalog.csv -o m.s2v --dim 64");
    let related = folder.keys("related m.s2v 'steel kettle'");
    assert!(related.contains(&"glass kettle".into()) && !related.contains(&"gift voucher".into()), "{related:?}");
    assert!(folder.keys("complete m.s2v ww").is_empty());
}

#[test]
fn nothing_withheld_is_offered_and_an_update_keeps_and_adds() {
    let shop = shop("");
    shop.write("day.csv", log("teapot:K2:6|qzxwv kettle:K1:1", 2));
    for _ in ["as trained", "as updated"] {
        assert_corrects(&shop, "qzxwb|rain jaket>rain jacket");
        assert!(shop.keys("complete m.s2v qzx").iter().all(|key| !key.contains("qzx")));
        assert!(!shop.read("m.s2v").windows(4).any(|bytes| bytes == b"qzxw"));
        shop.ok("update m.s2v day.csv -o m.s2v");
    }
    assert_corrects(&shop, "teapott>teapot");
    shop.first_is("complete m.s2v tea", "teapot");
}

#[test]
fn the_papers_models_correct_and_relate_too() {
    for model in ["s2v", "query2vec"] {
        let shop = shop(&format!("--model {model}"));
        assert_corrects(&shop, "glass kettel>glass kettle|fleece jacket");
        assert!(!shop.keys("related m.s2v kettle").contains(&"kettles".into()));
    }
}

#[test]
fn any_text_gets_an_answer() {
    let shop = shop("");
    let alphabet: Vec<char> = "ketl aj01.,-'\"+½é\u{301}北ーـ밥ㅂıσю".chars().collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut text = |length| (0..length).filter_map(|_| rng.choice(&alphabet)).chain(&['\n']).collect::<String>();
    let texts: String = (0..1500).map(|at| text(if at == 0 { 50_000 } else { at % 12 })).collect();
    for command in ["correct", "complete", "related", "search"] {
        let output = shop.run(&format!("{command} m.s2v --input - --json"), &texts);
        assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(output.stdout.iter().filter(|&&byte| byte == b'\n').count(), 1500);
    }
}
