//! A simulated shop with eight colours of twelve things, and its days of traffic.

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};

use crate::harness::Folder;

pub const COLOURS: [&str; 8] = ["amber", "azure", "beige", "coral", "ivory", "khaki", "lilac", "olive"];
pub const THINGS: [&str; 12] = [
    "anorak", "beanie", "candle", "duvet", "easel", "fridge", "guitar", "helmet", "jigsaw", "kayak", "ladder", "mirror",
];
pub const HEADER: &str = "time,user,query,doc\n";

/// The time so many days and seconds into the log.
pub fn at(day: u32, second: u32) -> String {
    let start: Timestamp = "2026-01-01T00:00:00Z".parse().unwrap();
    (start + SignedDuration::from_secs(i64::from(day) * 86_400 + i64::from(second))).to_string()
}

pub fn product(thing: usize, colour: usize) -> String {
    format!("{}-{}", THINGS[thing].to_uppercase(), colour)
}

/// The rows of a catalogue, without its header.
pub fn products() -> Vec<String> {
    let row = |n: usize| format!("{},{} {}\n", product(n / 8, n % 8), COLOURS[n % 8], THINGS[n / 8]);
    (0..96).map(row).collect()
}

/// So many visitors a day, each with one search. `click` gives the document for a thing and the colour that they want.
pub fn days_with(days: std::ops::Range<u32>, visitors: u32, click: impl Fn(usize, usize) -> String) -> String {
    let mut rows = String::new();
    for day in days {
        let mut rng = Rng::with_seed(day.into());
        for visitor in 0..visitors {
            let thing = rng.usize(..12);
            let colour = rng.usize(..8).min(rng.usize(..8));
            let query =
                if rng.bool() { THINGS[thing].into() } else { format!("{} {}", COLOURS[colour], THINGS[thing]) };
            rows += &format!("{},v{day}x{visitor},{query},{}\n", at(day, rng.u32(..86_000)), click(thing, colour));
        }
    }
    rows
}

pub fn days(days: std::ops::Range<u32>) -> String {
    days_with(days, 150, product)
}

impl Folder {
    /// The model `m` of ten days and these `more` rows, which are in `log.csv`, with `catalog.csv`.
    pub fn with_traffic(more: &str, flags: &str) -> Folder {
        let shop = Folder::new();
        shop.write("catalog.csv", format!("doc,title\n{}", products().concat()));
        shop.write("log.csv", format!("{HEADER}{}{more}", days(0..10)));
        shop.ok(&format!("train log.csv -o m --dim 16 --epochs 2 {flags}"));
        shop
    }

    /// Updates `m` with these rows, and returns the report.
    #[track_caller]
    pub fn night(&self, rows: &str, flags: &str) -> serde_json::Value {
        self.write("night.csv", format!("{HEADER}{rows}"));
        self.json(&format!("update m night.csv -o m {flags}"))
    }

    /// The name and bytes of `m` and of each file that goes with it.
    pub fn model_files(&self) -> Vec<(String, Vec<u8>)> {
        let names = self.names().into_iter().filter(|name| name.trim_start_matches('.').starts_with('m'));
        names.map(|name| (name.clone(), self.read(&name))).collect()
    }

    /// Whether `m` or a file that goes with it has this text.
    pub fn shows(&self, text: &str) -> bool {
        self.model_files().iter().any(|(_, bytes)| bytes.windows(text.len()).any(|part| part == text.as_bytes()))
    }

    /// Asserts that two models hold the same texts, with the same counts and links.
    #[track_caller]
    pub fn assert_same_counts(&self, a: &str, b: &str, case: &str) {
        let [a, b] = [a, b].map(|model| self.sections(model));
        let counted = [".keys", ".counts", ".links", ".sources", ".titles", ".popularity", ".postings"];
        let names = a.keys().chain(b.keys()).filter(|name| counted.iter().any(|part| name.contains(part)));
        let differing: Vec<_> = names.filter(|&name| a.get(name) != b.get(name)).collect();
        assert!(a.contains_key("doc.links") && differing.is_empty(), "{case}: {differing:?}");
    }
}
