//! Finds the product that an id or URL of the log names.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use icu_normalizer::DecomposingNormalizerBorrowed;
use session2vec_data::KeyKind;
use session2vec_data::url::Url;
use session2vec_text::{is_one_of, normalise};

use super::products::{Column, Products};

/// The segments of a path that a product's handle follows,
const PRODUCT_SEGMENTS: &[&str] = &["products", "product", "p"];
/// and those that the name of something else follows, which may be the same word.
const OTHER_SEGMENTS: &[&str] = &[
    "collections",
    "category",
    "categories",
    "product-category",
    "product-tag",
    "tag",
    "pages",
    "blog",
    "blogs",
    "news",
];
/// A number with fewer digits may as well be a page's, or another product's key of another kind.
const DISTINCTIVE_DIGITS: usize = 8;

/// How a log names products, from the surest to the least sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Way {
    /// By a column's key.
    Key(KeyKind),
    /// By a column's URL, with or without its scheme, host, closing slash or variant.
    Address(KeyKind),
    /// By a URL or a longer id that has a column's key in it.
    Within(KeyKind),
    /// By a handle that the catalogue has no column for. WooCommerce's export has none.
    Slug,
}

pub(super) struct Match<'d> {
    pub way: Way,
    pub product: u32,
    /// The part of the document that names the product.
    pub part: &'d str,
    /// Whether it could hardly be chance.
    is_distinctive: bool,
}

pub(super) struct Matcher<'p> {
    pub products: &'p Products,
    /// Most logs name products by a key alone, and need neither of these.
    addresses: OnceCell<Addresses<'p>>,
    slugs: OnceCell<Column>,
}

pub(super) struct Addresses<'p> {
    /// The column that has them.
    pub kind: KeyKind,
    /// The host that they all have, if they are one site's.
    pub only_host: Option<&'p str>,
    /// Each without its scheme, and without its host if there is only one.
    pub pages: Column,
}

impl<'p> Matcher<'p> {
    pub fn new(products: &'p Products) -> Self {
        Matcher { products, addresses: OnceCell::new(), slugs: OnceCell::new() }
    }

    /// The way that joins the greatest weight of `docs`, if any joins one.
    pub fn best_way<'d>(&self, docs: impl Iterator<Item = (&'d str, u64)>) -> Option<Way> {
        let mut weights = BTreeMap::<Way, u64>::new();
        for (doc, weight) in docs {
            self.matches(doc).iter().for_each(|found| *weights.entry(found.way).or_default() += weight);
        }
        weights.into_iter().max_by_key(|&(way, weight)| (weight, Reverse(way))).map(|(way, _)| way)
    }

    /// The product that `doc` names in the `best` way, or else beyond doubt in another.
    pub fn product(&self, doc: &str, best: Option<Way>) -> Option<u32> {
        let matches = self.matches(doc);
        let in_best_way = matches.iter().find(|found| Some(found.way) == best);
        in_best_way.or_else(|| matches.iter().find(|found| found.is_distinctive)).map(|found| found.product)
    }

    /// At most one for each way, the surest first.
    pub fn matches<'d>(&self, doc: &'d str) -> Vec<Match<'d>> {
        let found = |way, row: Option<u32>, part, is_distinctive| {
            Some(Match { way, product: self.products.product(row?), part, is_distinctive })
        };
        let row = |kind, key: &str| self.products.column(kind).row(key);
        let by_key = |kind| found(Way::Key(kind), row(kind, doc), doc, is_distinctive(doc));
        let mut matches: Vec<_> = KeyKind::ALL.into_iter().filter_map(by_key).collect();
        if !matches.is_empty() {
            return matches;
        }
        let url = Url::parse(doc);
        if let Some(url) = &url {
            let addresses = self.addresses();
            let path = url.path.trim_end_matches('/');
            matches.extend(found(Way::Address(addresses.kind), addresses.row(url), path, true));
            if !addresses.may_hold(url) {
                return matches;
            }
        }
        let parts = url.as_ref().map_or_else(|| parts_of_id(doc), parts_of_url);
        for kind in KeyKind::ALL.into_iter().filter(|&kind| !self.products.column(kind).is_empty()) {
            let in_any_case = |part: &str| row(kind, part).or_else(|| row(kind, &part.to_uppercase()));
            let within = |&part: &&'d str| found(Way::Within(kind), in_any_case(part), part, is_distinctive(part));
            matches.extend(parts.iter().find_map(within));
        }
        if let Some((part, is_product)) = url.as_ref().map_or(Some((doc, false)), last_segment) {
            matches.extend(found(Way::Slug, self.slugs().row(part), part, is_product));
        }
        matches
    }

    pub fn addresses(&self) -> &Addresses<'p> {
        self.addresses.get_or_init(|| {
            let kind = if self.products.column(KeyKind::Url).is_empty() { KeyKind::Id } else { KeyKind::Url };
            let urls = || self.products.column(kind).iter().filter_map(|(key, row)| Some((Url::parse(key)?, row)));
            let first_host = urls().next().map_or("", |(url, _)| host(&url));
            let only_host = urls().all(|(url, _)| host(&url) == first_host).then_some(first_host);
            let mut pages = Column::default();
            urls().for_each(|(url, row)| _ = pages.add(&page(&url, only_host.is_none()), row));
            Addresses { kind, only_host, pages }
        })
    }

    /// The handles that products' URLs end in or, where there are no URLs, that their titles would give.
    pub fn slugs(&self) -> &Column {
        self.slugs.get_or_init(|| {
            let mut slugs = Column::default();
            let addresses = self.addresses();
            for (key, row) in self.products.column(addresses.kind).iter() {
                if let Some((slug, true)) = Url::parse(key).as_ref().and_then(last_segment) {
                    slugs.add(slug, row);
                }
            }
            if addresses.pages.is_empty() && self.products.column(KeyKind::Handle).is_empty() {
                let titled = self.products.ids().filter_map(|product| Some((self.products.title(product)?, product)));
                let titled = titled.map(|(title, product)| (slug_of(title), product));
                titled.filter(|(slug, _)| !slug.is_empty()).for_each(|(slug, product)| _ = slugs.add(&slug, product));
            }
            slugs
        })
    }
}

impl Addresses<'_> {
    /// Whether `url` may be on the catalogue's one site.
    fn may_hold(&self, url: &Url<'_>) -> bool {
        self.only_host.is_some_and(|only| only.is_empty() || ["", only].contains(&host(url)))
    }

    fn row(&self, url: &Url<'_>) -> Option<u32> {
        let has_many_hosts = self.only_host.is_none();
        if self.pages.is_empty() || !has_many_hosts && !self.may_hold(url) {
            return None;
        }
        self.pages.row(&page(url, has_many_hosts))
    }
}

fn host<'a>(url: &Url<'a>) -> &'a str {
    url.host().trim_start_matches("www.")
}

/// What tells one page from another. Shopify and WooCommerce choose a variant by parameters.
fn page(url: &Url<'_>, with_host: bool) -> String {
    let mut page = [if with_host { host(url) } else { "" }, url.path.trim_end_matches('/')].concat();
    let pairs = url.pairs().filter(|(name, _)| *name != "variant" && !name.starts_with("attribute_"));
    for (number, (name, value)) in pairs.enumerate() {
        page.extend([if number == 0 { "?" } else { "&" }, name, "=", value]);
    }
    page.extend((!url.fragment.is_empty()).then_some(["#", url.fragment]).into_iter().flatten());
    page
}

fn is_distinctive(key: &str) -> bool {
    key.len() >= DISTINCTIVE_DIGITS || !key.bytes().all(|byte| byte.is_ascii_digit())
}

/// The last segment of a path without its extension, unless that is no product's; and whether it surely is one's.
pub(super) fn last_segment<'a>(url: &Url<'a>) -> Option<(&'a str, bool)> {
    let mut segments = url.path.trim_end_matches('/').rsplit('/');
    let last = segments.next().filter(|last| !last.is_empty())?;
    let is_product = segments.clone().next().is_some_and(|before| is_one_of(before, PRODUCT_SEGMENTS));
    let stem = [".html", ".htm"].iter().find_map(|extension| last.strip_suffix(extension)).unwrap_or(last);
    (is_product || !segments.any(|segment| is_one_of(segment, OTHER_SEGMENTS))).then_some((stem, is_product))
}

/// Where a URL may have a key: `/products/KEY`, `/p/KEY/wool-hat`, `/item?id=KEY`.
fn parts_of_url<'a>(url: &Url<'a>) -> Vec<&'a str> {
    let segments = url.path.split('/');
    let marked = segments.clone().zip(segments.skip(1)).filter(|(before, _)| is_one_of(before, PRODUCT_SEGMENTS));
    let named = url.pairs().filter(|(name, _)| is_one_of(name, &["id", "p", "pid", "sku", "product_id", "variant"]));
    last_segment(url).map(|(part, _)| part).into_iter().chain(marked.chain(named).map(|(_, part)| part)).collect()
}

/// The ids in what shops' plug-ins send to Google: `shopify_GB_PRODUCT_VARIANT`, `gid://shopify/Product/ID`, `gla_ID`.
fn parts_of_id(id: &str) -> Vec<&str> {
    let is_wrapped = ["shopify_", "gid://", "gla_", "woocommerce_gpf_"].iter().any(|start| id.starts_with(start));
    if is_wrapped { id.rsplit(['_', '/']).take(2).collect() } else { Vec::new() }
}

/// As WordPress makes it: `Men's Café Mug` is `mens-cafe-mug`.
fn slug_of(title: &str) -> String {
    let title = normalise(title);
    let decomposed = DecomposingNormalizerBorrowed::new_nfd().normalize_iter(title.chars());
    let text: String = decomposed.filter(|&c| c.is_alphanumeric() || " -_./–—".contains(c)).collect();
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}
