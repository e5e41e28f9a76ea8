//! A catalogue's rows as products, joined to the documents that the log clicks.
//!
//! The catalogue is read before the log, so that a fault in it shows at once, and joined after it. `products` gathers
//! variants, `matching` finds the product that a clicked id or URL names, and `naming` gives each product one key.

mod matching;
mod naming;
mod products;

use std::path::Path;

use session2vec_data::{Error, Result, excerpt};
use session2vec_logs::{self as logs, FileAudit, ReadOptions};
use session2vec_store::{NONE, some};

use crate::memory::Gauge;
use crate::{Builder, Census, Click, Docs, Event, Footprint, Job, Search, Session, Sessions};
use matching::{Matcher, Way};
use naming::{Known, names};
use products::Products;

/// A catalogue joins almost nothing if it has less than this share of the clicks, and as few of its products are clicked.
const LEAST_SHARE: f64 = 0.05;

/// What a catalogue is joined to.
#[derive(Clone, Copy)]
pub enum Joining<'a> {
    /// The log that is read with it.
    Log,
    /// A log that was counted in shards.
    Shards(&'a Census),
    /// The log that is read with it, and these documents of a model. It may hold only new products, and join nothing.
    Model(&'a [&'a str]),
}

pub(crate) struct Catalog {
    products: Products,
    file: FileAudit,
}

impl Catalog {
    pub fn read(path: &Path, options: &ReadOptions, job: Job<'_>) -> Result<Catalog> {
        let mut products = Products::default();
        let mut gauge = Gauge::new(job, 0);
        let mut audit = logs::read_catalog(path, options, |row| -> Result<()> {
            // For a moment after the join, the corpus has its own copy.
            gauge.has_room(|| 2 * products.bytes())?.then(|| products.add(row));
            Ok(())
        })?;
        products.gather_variants();
        audit.counts.docs = products.ids().count() as u64;
        audit.counts.docs_with_title = products.ids().filter_map(|product| products.title(product)).count() as u64;
        gauge.end(Event::FileRead(&audit))?;
        Ok(Catalog { products, file: audit.files.pop().unwrap_or_default() })
    }

    /// Lists the products in `builder`, ahead of the documents that it has from the log, and moves the clicks of
    /// `sessions` onto them. Returns a sentence that says how they were joined.
    pub fn join(
        self,
        builder: &mut Builder,
        sessions: &mut Sessions,
        joining: Joining<'_>,
        job: Job<'_>,
    ) -> Result<Option<String>> {
        let products = &self.products;
        let logged = std::mem::replace(&mut builder.docs, Docs::new(job.settings.min_users));
        let known = match joining {
            Joining::Log => Known { clicked: &logged, held: &[] },
            Joining::Shards(census) => Known { clicked: &census.docs, held: &[] },
            Joining::Model(held) => Known { clicked: &logged, held },
        };
        let clicked = &known.clicked.docs;
        let matcher = Matcher::new(products);
        let way = matcher.best_way(known.weighted());
        let product_of: Vec<u32> =
            clicked.keys.ids().map(|doc| matcher.product(&clicked.keys[doc], way).unwrap_or(NONE)).collect();
        let mut is_clicked = vec![false; products.rows()];
        product_of.iter().filter_map(|&product| some(product)).for_each(|product| is_clicked[product as usize] = true);

        let joined = product_of.iter().zip(&clicked.counts).filter(|(product, _)| **product != NONE);
        let share = joined.map(|(_, clicks)| clicks).sum::<u64>() as f64 / clicked.counts.iter().sum::<u64>() as f64;
        let share_clicked = is_clicked.iter().filter(|&&is| is).count() as f64 / products.ids().count() as f64;
        if share < LEAST_SHARE && share_clicked < LEAST_SHARE && !matches!(joining, Joining::Model(_)) {
            return Err(self.refusal(share, known.clicked, &product_of));
        }

        let mut doc_of = vec![NONE; products.rows()];
        let mut unpublished = 0;
        for (product, name) in names(&matcher, way, known) {
            if products.is_unpublished(product) && !is_clicked[product as usize] {
                unpublished += 1;
                continue;
            }
            let doc = builder.docs.list(&name, products.title(product), products.site(product), 0);
            products.collection(product).inspect(|name| builder.labels.add_listed(doc, name));
            doc_of[product as usize] = doc;
        }
        for (doc, &product) in clicked.keys.ids().zip(&product_of).filter(|(_, product)| **product != NONE) {
            builder.docs.add_alias(&clicked.keys[doc], doc_of[product as usize]);
        }
        let joins = way.filter(|_| !clicked.is_empty()).map(|way| {
            format!("{} of the log's clicks join the catalogue, by {}.", percent(share), self.describe(way))
        });
        let none =
            (way.is_none() && !clicked.is_empty()).then(|| "None of the log's clicks join the catalogue.".into());
        let left_out = (unpublished > 0).then(|| format!("Unpublished products left out: {unpublished}."));
        let note = joins.into_iter().chain(none).chain(left_out).reduce(|note, next| format!("{note} {next}"));

        drop(matcher);
        drop(self);
        let ids = builder.docs.add_all(&logged, builder.searches.has_ids == Some(true));
        if !ids.is_empty() {
            *sessions = renumbered(sessions, &ids)?;
        }
        Ok(note)
    }

    fn describe(&self, way: Way) -> String {
        let column = |role: &str| {
            let name = self.file.columns.iter().find(|(filled, _)| *filled == role);
            format!("column \"{}\"", name.map_or(role, |(_, name)| name))
        };
        match way {
            Way::Key(kind) => format!("its {}", column(kind.role())),
            Way::Address(kind) => format!("the address in its {}", column(kind.role())),
            Way::Within(kind) => format!("its {}, which is part of their URLs or ids", column(kind.role())),
            Way::Slug => "the last part of its URLs, or its titles as a URL spells them".into(),
        }
    }

    fn refusal(&self, share: f64, clicked: &Docs, product_of: &[u32]) -> Error {
        let docs = &clicked.docs;
        let unjoined = docs.keys.ids().filter(|&doc| product_of[doc as usize] == NONE);
        let example = unjoined.max_by_key(|&doc| docs.counts[doc as usize]).map_or("", |doc| &docs.keys[doc]);
        let own = self.products.ids().next().map_or("", |product| self.products.first_key(product));
        Error::Insufficient(format!(
            "{}: the catalogue joins {} of the log's clicks, by any id, SKU, handle or URL. The log has documents such \
             as \"{}\", and the catalogue such as \"{}\". Export it with the column that the log uses, and name that \
             with --columns sku=NAME if it is not recognised",
            self.file.name,
            percent(share),
            excerpt(example),
            excerpt(own)
        ))
    }
}

impl Footprint for Catalog {
    fn bytes(&self) -> usize {
        2 * self.products.bytes()
    }
}

/// Rounded down, so that 100% means all.
fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0).floor() / 10.0)
}

/// The same sessions with new ids for their documents. Two variants that one search led to become one click.
fn renumbered(sessions: &Sessions, ids: &[u32]) -> Result<Sessions> {
    let mut searches = Vec::new();
    let mut clicks = Vec::<Click>::new();
    Sessions::collect(|keep| {
        sessions.try_for_each(|session| {
            searches.clear();
            clicks.clear();
            for (search, own) in session.steps() {
                let first = clicks.len();
                for click in own.iter().map(|click| click.on(ids[click.doc as usize])) {
                    match clicks[first..].iter_mut().find(|earlier| earlier.doc == click.doc) {
                        Some(earlier) if click.action() > earlier.action() => *earlier = click,
                        Some(_) => {}
                        None => clicks.push(click),
                    }
                }
                searches.push(Search { clicks: (clicks.len() - first) as u32, ..*search });
            }
            keep(Session { searches: &searches, clicks: &clicks, ..session })
        })
    })
}
