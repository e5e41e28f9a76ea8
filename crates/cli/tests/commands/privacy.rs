//! `--min-users`: what few people typed is not in the model.

use serde_json::Value;

use crate::harness::Folder;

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
fn counts_stand_for_people_where_the_log_has_none() {
    let folder = Folder::new();
    folder.write("log.csv", "query,doc,count\nthrice,a.html,3\ntwice,b.html,2\nsummed,a.html,1\nsummed,b.html,2\n");
    for model in MODELS {
        folder.ok(&format!("train log.csv -o m.s2v --model {model}"));
        assert!(holds(&folder, "thrice") && holds(&folder, "summed") && !holds(&folder, "twice"), "{model}");
    }
}
