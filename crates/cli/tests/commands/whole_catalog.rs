//! The catalogue says what can be a result.

use crate::harness::Folder;
use crate::traffic::{days, products};

fn list(shop: &Folder, rows: &[String]) {
    shop.write("list.csv", format!("doc,title\n{}", rows.concat()));
}

fn results(shop: &Folder) -> u64 {
    shop.json("info m")["items"]["doc"].as_u64().unwrap()
}

#[test]
fn a_withdrawn_product_is_never_a_result_until_it_is_listed_again() {
    for flags in ["", "--no-history"] {
        let shop = Folder::with_traffic("", &format!("--catalog catalog.csv {flags}"));
        shop.first_is("search m 'amber anorak'", "ANORAK-0");
        list(&shop, &products()[1..]);
        shop.ok("update m --catalog list.csv -o m");
        shop.night(&days(10..12), "");
        shop.write("new.csv", "doc,title\nN1,soprano ukulele\n");
        shop.ok("update m --catalog new.csv -o m");
        assert_eq!(results(&shop), 96);
        assert!(!shop.keys("search m 'amber anorak' -k 100").contains(&"ANORAK-0".into()));
        shop.first_is("search m ukulele", "N1");
        shop.ok("update m --catalog catalog.csv -o m");
        shop.first_is("search m 'amber anorak'", "ANORAK-0");
        assert!(!shop.keys("search m ukulele -k 100").contains(&"N1".into()));
    }
}

#[test]
fn where_it_is_unclear_what_a_catalogue_is_the_flag_settles_it() {
    let shop = Folder::with_traffic("", "--catalog catalog.csv");
    list(&shop, &products()[..36]);
    for command in ["update m", "train log.csv --dim 8 --epochs 1"] {
        let line = format!("{command} --catalog list.csv -o m");
        shop.fails(&line, 1, "--catalog-is whole");
        shop.ok(&format!("{line} --catalog-is additions"));
        assert!(results(&shop) > 80);
        shop.ok(&format!("{line} --catalog-is whole"));
        assert_eq!(results(&shop), 36);
    }
}

#[test]
fn every_model_keeps_to_a_whole_catalogue() {
    let shop = Folder::with_traffic("", "");
    list(&shop, &products()[8..]);
    for model in ["joint", "s2v+", "query2vec"] {
        let said = shop.ok(&format!("train log.csv --catalog list.csv -o m --dim 8 --epochs 1 --model {model}")).1;
        assert!(said.contains("are not in the catalogue") && results(&shop) == 88, "{said}");
    }
}
