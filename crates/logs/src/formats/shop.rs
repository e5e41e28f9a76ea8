//! What GA4's and Segment's shop events mean. Neither says which search led to a product, so that is told from the
//! list that the product was in, the page that it was on and the page before.

use std::borrow::Cow;

use session2vec_data::Action;
use session2vec_data::url::Url;

use super::pages::{self, Visit};
use crate::auditor::Auditor;
use crate::error::Result;
use crate::events::{Event, Evidence, Intake, Link};
use crate::reason::Reason;
use crate::values::{number, present};

/// What was done with a product.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    /// It was shown in a list.
    List,
    /// It was chosen from a list.
    Select,
    /// Its details were shown.
    View,
    Cart,
    Purchase,
}

/// One event, less its products.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    /// Who it was.
    pub event: Event<'a>,
    pub line: u64,
    pub name: &'a str,
    pub time: &'a str,
    pub page: &'a str,
    pub referrer: &'a str,
    /// What a chosen product belongs to when the event has neither a page nor a list.
    pub unplaced: Link,
}

pub(super) struct Item<'a> {
    pub id: Cow<'a, str>,
    pub title: Cow<'a, str>,
    pub brand: Cow<'a, str>,
    pub category: Cow<'a, str>,
    pub position: Cow<'a, str>,
    pub url: Cow<'a, str>,
    /// The names and ids of its list.
    pub lists: &'a [Cow<'a, str>],
}

impl Context<'_> {
    /// Counts the event as a row, which is the search for `term` or else the one that the page's address shows.
    pub fn take_search(
        mut self,
        intake: &mut Intake<'_>,
        auditor: &mut Auditor,
        term: &str,
        results: Option<u32>,
    ) -> Result<()> {
        self.event.results = results;
        let visit =
            if term.is_empty() { pages::visit(self.page, "", intake.options) } else { Ok(Visit::Search(term.into())) };
        self.take_visit(intake, auditor, visit, "")
    }

    /// Counts the event as a row, which is a view of the page with this `title`.
    pub fn take_page(&self, intake: &mut Intake<'_>, auditor: &mut Auditor, title: &str) -> Result<()> {
        self.take_visit(intake, auditor, pages::visit(self.page, self.referrer, intake.options), title)
    }

    /// Counts the event as a row that is dropped.
    pub fn skip(&self, auditor: &mut Auditor, reason: Reason) -> Result<()> {
        auditor.skip(self.line, reason, &format!("{} {}", self.name, self.page));
        Ok(())
    }

    fn take_visit(
        &self,
        intake: &mut Intake<'_>,
        auditor: &mut Auditor,
        visit: Result<Visit<'_>, Reason>,
        title: &str,
    ) -> Result<()> {
        let event = match &visit {
            Ok(Visit::Search(query)) => Event { query, ..self.event },
            Ok(Visit::Click { query, .. }) => {
                Event { query, doc: self.page, title, link: Link::Inferred, ..self.event }
            }
            Err(reason) => return self.skip(auditor, *reason),
        };
        let place = auditor.row(self.line);
        intake.push(auditor, &Event { place, ..event }, self.time)
    }

    /// Counts one of the event's products as a row.
    pub fn take_item(&self, intake: &mut Intake<'_>, auditor: &mut Auditor, step: Step, item: &Item<'_>) -> Result<()> {
        let title = present(&item.title);
        let doc =
            [present(&item.id), present(&item.url), title].into_iter().find(|key| !key.is_empty()).unwrap_or_default();
        let page = Url::parse(self.page);
        let query = page.and_then(|page| pages::query_of(&page, intake.options).ok().flatten());
        let is_on_results = query.is_some() || page.is_some_and(|page| pages::hides_a_query(&page));
        let own_page = if is_on_results { "" } else { self.page };
        match step {
            _ if !item.url.is_empty() => intake.items.note(auditor, doc, title, &item.url, Evidence::Shown),
            Step::View => intake.items.note(auditor, doc, title, own_page, Evidence::Shown),
            Step::Cart => intake.items.note(auditor, doc, title, own_page, Evidence::Added),
            Step::List | Step::Select | Step::Purchase => intake.items.note(auditor, doc, title, "", Evidence::Added),
        }

        let mut lists = item.lists.iter().map(|list| present(list)).filter(|list| !list.is_empty());
        let has_list = lists.clone().next().is_some();
        let is_in_results = is_on_results || lists.any(|list| list.to_lowercase().contains("search"));
        let mut query = query.unwrap_or_default();
        let link = match step {
            _ if doc.is_empty() => return self.skip(auditor, Reason::OtherEvent),
            Step::Purchase => Link::Adds,
            Step::View => match pages::visit(self.page, self.referrer, intake.options) {
                Ok(Visit::Click { query: earlier, .. }) => {
                    query = earlier;
                    Link::Viewed
                }
                _ if is_in_results => Link::Viewed,
                _ if has_list || self.came_from_own_page() => Link::Adds,
                _ => Link::Next,
            },
            Step::List | Step::Select | Step::Cart if is_in_results => Link::Follows,
            Step::List => return self.skip(auditor, Reason::Impression),
            Step::Cart => Link::Adds,
            Step::Select if has_list => return self.skip(auditor, Reason::OtherEvent),
            Step::Select if self.page.is_empty() => self.unplaced,
            Step::Select => Link::Next,
        };
        let action = match step {
            Step::List | Step::Select | Step::View => Action::Click,
            Step::Cart => Action::Cart,
            Step::Purchase => Action::Purchase,
        };
        let event = Event {
            place: auditor.row(self.line),
            query: &query,
            doc,
            title,
            site: &item.brand,
            collection: &item.category,
            // In a cart or an order, it is the position there.
            rank: number::whole(&item.position).filter(|_| action == Action::Click || link == Link::Follows),
            action,
            link,
            ..self.event
        };
        // A result's category says nothing of what was searched for.
        let event = if step == Step::List { Event { collection: "", ..event }.as_shown() } else { event };
        intake.push(auditor, &event, self.time)
    }

    /// In a single-page application the referrer stays the site that the visit came from, and tells nothing.
    fn came_from_own_page(&self) -> bool {
        Url::parse(self.page)
            .zip(Url::parse(self.referrer))
            .is_some_and(|(page, referrer)| page.host() == referrer.host())
    }
}
