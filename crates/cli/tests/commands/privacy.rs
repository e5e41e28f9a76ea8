//! `--min-users`: what few people typed is not in the model.

use serde_json::Value;

use crate::harness::{Folder, assert_close};

const MODELS: [&str; 6] = ["joint", "s2v", "s2v+", "cbow", "query2vec", "plsa"];

fn holds(folder: &Folder, text: &str) -> bool {
    folder.read("m.s2v").windows(text.len()).any(|window| window == text.as_bytes())
}

/// The shop, with searches by (user, query) on separate days, each with a click.
fn shop_with(searches: &[(&str, &str)]) -> Folder {
    let shop = Folder::shop();
    let row = |(day, (user, query)): (usize, &(&str, &str))| {
        format!("2026-03-{:02} 05:00:00,{user},{query},E1,1,30,click\n", day + 1)
    };
    shop.write(
        "log.csv",
        [shop.read("log.csv"), searches.iter().enumerate().map(row).collect::<String>().into()].concat(),
    );
    shop
}

#[test]
fn text_is_kept_only_if_enough_people_typed_it() {
    let mut searches = vec![("visitor-one", "qzxwv jkqqy"); 8];
    searches.extend([("visitor-two", "qzxwv jkqqy"), ("visitor-one", "sofa tent kettle")]);
    searches.extend(["visitor-one", "visitor-two", "visitor-three"].map(|user| (user, "divan")));
    let shop = shop_with(&searches);
    for model in MODELS {
        let (_, said) = shop.ok(&format!("train log.csv --catalog catalog.csv -o m.s2v --epochs 2 --model {model}"));
        assert!(said.contains("Withheld the text of"), "{said}");
        for private in ["qzxwv", "zxwv", "jkqq", "sofa tent", "visitor-"] {
            assert!(!holds(&shop, private), "{model} holds {private}");
        }
        assert!(holds(&shop, "divan"), "{model}");
        assert_eq!(shop.json("embed m.s2v 'qzxwv jkqqy'")["vector"], Value::Null);

        shop.ok(&format!("train log.csv -o m.s2v --epochs 2 --model {model} --min-users 2"));
        assert!(holds(&shop, "qzxwv jkqqy") && !holds(&shop, "sofa tent") && !holds(&shop, "visitor-"), "{model}");
    }
}

#[test]
fn a_term_counts_the_people_of_all_its_queries_and_a_title_makes_text_public() {
    let shop = shop_with(&[("x", "red divan"), ("y", "old divan"), ("z", "big divan"), ("x", "brass floor lamp")]);
    shop.ok("train log.csv --catalog catalog.csv -o m.s2v --epochs 2 --model s2v+");
    assert!(holds(&shop, "divan") && !holds(&shop, "red divan"));
    assert!(shop.keys("similar m.s2v sofa -k 1000").contains(&"brass floor lamp".into()));
}

#[test]
fn an_aggregated_row_stands_for_a_tenth_of_its_count_or_for_its_users() {
    let folder = Folder::new();
    folder.write("log.csv", "query,doc,count\noften,a.html,21\nseldom,b.html,20\nsummed,a.html,11\nsummed,b.html,10\n");
    for model in MODELS {
        folder.ok(&format!("train log.csv -o m.s2v --model {model}"));
        assert!(holds(&folder, "often") && holds(&folder, "summed") && !holds(&folder, "seldom"), "{model}");
    }
    folder.write("log.csv", "query,doc,searches,users\ntrio,a.html,3,3\nsolo,a.html,90,1\nsolo,b.html,90,2\n");
    folder.ok("train log.csv -o m.s2v");
    assert!(holds(&folder, "trio") && !holds(&folder, "solo"));
}

#[test]
fn a_page_keeps_the_title_that_enough_people_saw() {
    let folder = Folder::new();
    let opened =
        [("/orders", "Orders of qzxwv"), ("/help", "Hello qzxwv"), ("/only/jkqqy", "Mine")].map(|page| (0, page));
    let others =
        (1..4).flat_map(|user| [(user, ("/orders", ["", "A", "B", "C"][user])), (user, ("/help", "Help centre"))]);
    let row = |(user, (doc, title))| format!("u{user},account,{doc},{title}\n");
    folder.write(
        "log.csv",
        format!("user,query,doc,title\n{}", opened.into_iter().chain(others).map(row).collect::<String>()),
    );
    for model in MODELS {
        let (_, said) = folder.ok(&format!("train log.csv -o m.s2v --model {model}"));
        assert!(holds(&folder, "/orders") && holds(&folder, "Help centre"), "{model}");
        assert!(!holds(&folder, "zxwv") && !holds(&folder, "jkqq") && said.contains("--catalog"), "{model}: {said}");
        let info = folder.json("info m.s2v");
        assert_eq!([&info["items"]["doc"], &info["withheld"]["doc"], &info["titles_withheld"]], [2, 1, 1]);
    }
}

#[test]
fn personal_data_is_held_only_if_the_catalogue_has_it() {
    let typed = ["qzxwv@example.com", "pay 4111 1111 1111 1111", "+44 7700 900123", "0800 123 4567", "4006381333931"];
    let shop = shop_with(&Vec::from_iter(typed.iter().flat_map(|&query| ["x", "y", "z"].map(|user| (user, query)))));
    shop.write("catalog.csv", "doc,title\nE1,Helpline 0800-123-4567\n");
    for flags in ["", "--min-users 1", "--model s2v+"] {
        shop.ok(&format!("train log.csv --catalog catalog.csv -o m.s2v --epochs 1 {flags}"));
        assert!(["qzxwv", "1111 1111", "900123"].iter().all(|secret| !holds(&shop, secret)), "{flags}");
        assert_eq!(shop.json("embed m.s2v 4111 --kind term")["vector"], Value::Null, "{flags}");
        assert!(holds(&shop, "0800 123 4567") && holds(&shop, "4006381333931"), "{flags}");
    }
}

#[test]
fn an_address_that_many_people_saw_in_a_title_a_url_a_site_or_a_collection_is_not_held() {
    for (mark, held) in [(" ", true), ("@", false)] {
        let folder = Folder::new();
        let rows = |user: u32| {
            format!(
                "u{user},tent,T1,Tent for qzt{mark}mail.example,Camp,camping\nu{user},sofa,S1,Sofa,qzs{mark}mail.example,home\n\
                 u{user},mug,qzd{mark}mail.example,Mug,Kiln,home\nu{user},hat,H1,Hat,Loom,qzc{mark}mail.example\n"
            )
        };
        folder
            .write("log.csv", format!("user,query,doc,title,site,collection\n{}", String::from_iter((0..9).map(rows))));
        folder.ok("train log.csv -o m.s2v --dim 8 --epochs 1");
        assert_eq!(["qzt", "qzs", "qzd", "qzc"].map(|name| holds(&folder, name)), [held; 4]);
    }
}

#[test]
fn a_model_with_ids_takes_a_night_without_them_for_one_person() {
    for (user, flags) in [("", ""), ("only", ""), ("", "--no-history"), ("only", "--no-history")] {
        let shop = Folder::trained(&format!("--dim 8 --epochs 1 {flags}"));
        let row = |n: u32| {
            format!("{},{user},{},\n", 1_780_000_001 + 140 * n, if n.is_multiple_of(200) { "qzxwv" } else { "sofa" })
        };
        shop.write("night.csv", format!("time,user,query,doc\n{}", (0..601).map(row).collect::<String>()));
        // A night of 601 searches and no click would be refused.
        shop.ok("update m.s2v night.csv -o m.s2v --force");
        assert!(!holds(&shop, "qzxwv"), "{user}");
    }
}

#[test]
fn profiles_are_under_a_keyed_hash_and_survive_an_update() {
    // The first half of the SHA-256 of "u2".
    const PLAIN: &str = "6ca202c88e549dff68c09bfafbfc60b2";
    let folder = Folder::new();
    let released = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/1");
    std::fs::copy(released.join("joint.s2v"), folder.path("m.s2v")).unwrap();
    std::fs::copy(released.join("log.csv"), folder.path("log.csv")).unwrap();
    assert!(holds(&folder, PLAIN));
    let before = folder.vector("embed m.s2v u2 --kind user");
    let users = folder.json("info m.s2v")["items"]["user"].clone();
    for day in [1, 2] {
        folder.write("day.csv", format!("time,user,query,doc\n2026-04-0{day} 10:00:01,u1,sofa,S1\n"));
        let done = folder.json("update m.s2v day.csv -o m.s2v");
        assert!(done["added"]["user"] == 0 && done["removed"]["user"] == 0, "{done}");
        assert!(!holds(&folder, PLAIN) && folder.json("info m.s2v")["items"]["user"] == users);
        assert_close(&folder.vector("embed m.s2v u2 --kind user"), &before);
    }
    let keys = ["log.csv", "log.csv day.csv"].map(|logs| {
        folder.ok(&format!("train {logs} -o m.s2v --user-profiles --dim 8"));
        assert!(!holds(&folder, PLAIN));
        folder.keys("similar m.s2v u2 --kind user -k 100")
    });
    assert!(!keys[0].is_empty() && keys[0].iter().all(|key| !keys[1].contains(key)));
}
