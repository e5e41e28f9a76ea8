//! What a title is the title of: "Laptop sleeve" and "Bag for a laptop" name a laptop, and are none.

use std::sync::LazyLock;

use hashbrown::HashSet;
use icu_properties::props::Script;

use crate::fold::fold;
use crate::script::{is_hangul, is_unspaced, script};
use crate::units::unit;
use crate::{Analyser, normalise};

/// After these comes what the thing is for. All the lists are folded.
const FOR: &str = "for fits compatible fur fuer passend kompatibel voor pour para per pentru til till dla для για";
/// After these comes what it has, or is made of.
const WITH: &str = "with in by from mit aus met avec en con com med cu с из με مع";
/// Before these comes what the thing is for.
const FOR_AFTER: [&str; 4] = ["用", "対応", "용 ", " için "];
const CONJUNCTIONS: &str = "and or und et y e och og i ve и και و";
const JOINING: &str = "a an at of on the to x der die das von zu de du des la le les el los di da do del il van het \
    ile в на في من";
/// Things that are mostly sold for use with something else.
const ACCESSORIES: &str = "accessory adapter adaptor attachment bag band battery bracket cable cartridge case charger \
    cleaner cord cover decal dock filter holder ink keyboard lens mount pad paper pouch protector refill remote \
    replacement shell skin sleeve stand sticker strap stylus toner tripod \
    akku armband ersatz folie gurt halter halterung hulle huelle kabel ladegerat netzteil papier patrone schutz stander \
    stativ tasche tinte zubehor hoes hoesje houder oplader tas fodral skal laddare \
    batterie cartouche chargeur coque encre etui housse protection sacoche support \
    adaptador bateria bolsa cargador carcasa cartucho correa funda soporte tinta capa carregador pelicula suporte \
    caricabatterie cavo custodia pellicola supporto kilif kilifi kablo kablosu sarj koruyucu cantasi ladowarka \
    чехол кабель зарядка зарядное стекло пленка подставка сумка ремешок картридж держатель адаптер θηκη \
    جراب غطاء شاحن كابل حافظه حامل";
/// The same in scripts where they end a longer word.
const UNSPACED_ACCESSORIES: &str = "壳 保护套 膜 充电器 数据线 支架 墨盒 电池 表带 配件 けーす かばー ふぃるむ けーぶる \
    充电器 すたんど 케이스 커버 필름 충전기 케이블 거치대 파우치 เคส";

static FUNCTION_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| [FOR, WITH, CONJUNCTIONS, JOINING].into_iter().flat_map(str::split_whitespace).collect());
static FOR_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| FOR.split_whitespace().collect());
static WITH_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| WITH.split_whitespace().collect());
static CONJUNCTION_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| CONJUNCTIONS.split_whitespace().collect());
static ACCESSORY_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| ACCESSORIES.split_whitespace().collect());

/// Whether a word only links others, so that no phrase ends with it.
pub fn is_function_word(word: &str) -> bool {
    FUNCTION_WORDS.contains(&*fold(word))
}

/// Whether a word brings in what a thing has, or is made of.
pub fn is_preposition(word: &str) -> bool {
    WITH_WORDS.contains(&*fold(word))
}

/// Whether a word joins two of a kind, as "and" does.
pub fn is_conjunction(word: &str) -> bool {
    CONJUNCTION_WORDS.contains(&*fold(word))
}

/// The stretches of `text` between its commas, colons, brackets and dashes.
pub fn clauses(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let ends = |&(at, c): &(usize, char)| match c {
            '(' | ')' | '[' | ']' | '|' | ';' | '!' | '?' | '。' | '、' | '【' | '】' | '،' => true,
            ',' | ':' => !rest[at + 1..].starts_with(|c: char| c.is_ascii_digit()),
            '-' | '–' | '—' | '/' => rest[..at].ends_with(' '),
            _ => false,
        };
        let (end, mark) = rest.char_indices().find(ends).map_or((rest.len(), 0), |(at, c)| (at, c.len_utf8()));
        let clause = (!rest.is_empty()).then(|| rest[..end].trim());
        rest = &rest[end + mark..];
        clause
    })
    .filter(|clause| !clause.is_empty())
}

/// What a title says that its document is. Each text is a stem.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subject {
    /// The noun that the rest describes.
    pub head: Option<String>,
    /// The word that names it as an accessory, if one does.
    pub accessory: Option<String>,
    /// The places of the tokens that say what it is for.
    pub purpose: std::ops::Range<usize>,
}

impl Analyser {
    /// Reads a title by its word order and a few function words, with no dictionary.
    pub fn subject(self, title: &str) -> Subject {
        const READ_BYTES: usize = 200;
        let title = normalise(&title[..title.floor_char_boundary(READ_BYTES)]);
        let start_of = |part: &str| part.as_ptr().addr() - title.as_ptr().addr();
        let tokens_before = |end: usize| {
            let mut count = 0;
            self.for_each_token(&title[..end], |_| count += 1);
            count
        };
        let spaced = || title.split(' ').skip(1);
        let mut named = 0..title.len();
        let mut purpose = 0..0;
        if let Some(word) = spaced().find(|word| FOR_WORDS.contains(&*fold(word))) {
            named.end = start_of(word);
            purpose = tokens_before(named.end)..usize::MAX;
        } else if let Some(end) =
            FOR_AFTER.iter().find_map(|mark| Some(title.find(mark).filter(|&at| at > 0)? + mark.len()))
        {
            named.start = end;
            purpose = 0..tokens_before(end);
        }
        let clause = clauses(&title[named]).next().unwrap_or_default();
        let mut nouns: Vec<&str> = Vec::new();
        let mut follows_number = false;
        let folded = fold(clause);
        for word in self.words(&folded) {
            let is_unit =
                std::mem::replace(&mut follows_number, word.contains(char::is_numeric)) && unit(word).is_some();
            if !is_unit && WITH_WORDS.contains(word) && !nouns.is_empty() {
                break;
            }
            if !is_unit && !follows_number && !FUNCTION_WORDS.contains(word) {
                nouns.push(word);
            }
        }
        let first_script = nouns.first().and_then(|noun| noun.chars().next()).map(script);
        let is_head_first = self.language.is_head_first()
            || matches!(first_script, Some(Script::Arabic | Script::Hebrew | Script::Thai | Script::Cyrillic));
        let head = if is_head_first { nouns.first() } else { nouns.last() };
        let last_stem = |word: &str| Some(self.stem(self.tokens(word).last()?).into_owned());
        // The last nouns may be a colour and a material, but a "case fan" is no case.
        let accessory = head.copied().filter(|head| self.is_accessory(head)).or_else(|| {
            let is_unspaced = folded.contains(|c| is_unspaced(c) || is_hangul(c));
            let unspaced = UNSPACED_ACCESSORIES.split_whitespace().filter(|_| is_unspaced);
            let is_loosely_ordered = !self.language.is_english() || first_script != Some(Script::Latin);
            let anywhere = nouns.iter().copied().filter(|noun| is_loosely_ordered && self.is_accessory(noun));
            unspaced.filter(|word| folded.contains(word)).chain(anywhere).next()
        });
        Subject { head: head.and_then(|head| last_stem(head)), accessory: accessory.and_then(last_stem), purpose }
    }

    fn is_accessory(self, word: &str) -> bool {
        const SHORTEST_PART: usize = 5;
        let is_listed = |word: &str| {
            [Some(word), word.strip_suffix('s')].iter().flatten().any(|word| ACCESSORY_WORDS.contains(word))
        };
        let tails = word.char_indices().map(|(at, _)| &word[at..]).filter(|tail| tail.len() >= SHORTEST_PART);
        is_listed(word) || self.language.joins_compounds(word) && tails.skip(3).any(is_listed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language;

    #[test]
    fn a_title_is_about_its_head_noun() {
        for (language, title, head, is_accessory, purpose_from) in [
            (Language::English, "Nimbus 13 in laptop 256GB, silver", "laptop", false, None),
            (Language::English, "Zoom camera with 50 mm lens", "camera", false, None),
            (Language::English, "Camera straps (2 pack)", "strap", true, None),
            (Language::English, "Cooling tray for laptops", "tray", false, Some(2)),
            (Language::Spanish, "Funda negra para portátil", "fund", true, Some(2)),
            (Language::German, "Kameratasche schwarz", "schwarz", true, None),
            (Language::English, "Чехол для ноутбука", "чехол", true, Some(1)),
            (Language::English, "手机壳", "壳", true, None),
        ] {
            let subject = Analyser { language, ..Analyser::default() }.subject(title);
            let purpose = (!subject.purpose.is_empty()).then_some(subject.purpose.start);
            assert_eq!(
                (subject.head.unwrap(), subject.accessory.is_some(), purpose),
                (head.into(), is_accessory, purpose_from)
            );
        }
    }

    #[test]
    fn clauses_end_at_punctuation_that_is_not_inside_a_number_or_a_word() {
        let found: Vec<_> = clauses("x-ray: 1,5 mm drill (blue) - new, 1/2 price").collect();
        assert_eq!(found, ["x-ray", "1,5 mm drill", "blue", "new", "1/2 price"]);
    }
}
