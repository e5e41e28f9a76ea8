//! One session's events made into searches: keystrokes and paging merged, clicks and impressions joined and capped.

use foldhash::HashMap;
use session2vec_data::url::Url;
use session2vec_data::{Action, Click, Impression, Search, clean_clicked, site_of};

use super::shown::{Pages, Shown};
use crate::events::{ERASED, Event, Link, Outcome};
use crate::limits::{
    CLICKS_A_PAIR, NEXT_SECONDS, SEARCH_RESULTS, SEARCHES_A_MINUTE, SESSION_CLICKS, SESSION_SEARCHES, TYPING_SECONDS,
};
use crate::reason::Reason;
use crate::values::non_empty;
use crate::values::time::SECOND;

/// The clicks that the current person has made on each query and document and, under the inverse hash, the impressions.
pub(super) type PairCounts = HashMap<u64, u32>;

#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub merges_typing: bool,
    pub caps_pairs: bool,
    /// The log's rank of the first result.
    pub first_rank: u32,
    /// Whether the log says what was shown.
    pub has_impressions: bool,
    /// Whether the session is one row, for want of an id.
    pub is_alone: bool,
}

impl Rules {
    /// The rank of `event`, from 1.
    fn rank(self, event: &Event<'_>) -> Option<u32> {
        let first = if event.outcome == Outcome::Listed { 1 } else { self.first_rank };
        event.rank.map(|rank| (rank + 1).saturating_sub(first).max(1))
    }

    /// As much of `count` as one person may still add to `pair`.
    fn cap(self, pairs: &mut PairCounts, pair: u64, count: u32) -> Result<u32, Reason> {
        if !self.caps_pairs {
            return Ok(count);
        }
        let made = pairs.entry(pair).or_default();
        let count = Some(count.min(CLICKS_A_PAIR - *made)).filter(|count| *count > 0).ok_or(Reason::OverCap)?;
        *made += count;
        Ok(count)
    }
}

struct OpenSearch<'a> {
    search: Search<'a>,
    /// The event that made it.
    event: usize,
    last_seen: Option<i64>,
    clicks: usize,
    shown: usize,
}

/// The event that made a click. A product may come as an item and again as a page, in either order.
#[derive(Clone, Copy)]
struct Source {
    event: usize,
    search: usize,
    time: Option<i64>,
    link: Link,
}

#[derive(Default)]
pub(super) struct Draft<'a> {
    searches: Vec<OpenSearch<'a>>,
    /// Each click, after the index of its search.
    clicks: Vec<(usize, Click<'a>)>,
    pages: Pages<'a>,
    /// What made the last click, until the same click has been seen again in another form.
    last_click: Option<Source>,
    /// Whether the last search was erased, so that clicks with no query are its own.
    follows_erased: bool,
    /// For each event taken, why it was left out, if it was.
    pub fates: Vec<Option<Reason>>,
}

impl<'a> Draft<'a> {
    /// Takes events until they end or the session is over its limit; `fates` says how many.
    pub fn fill(&mut self, events: &[Event<'a>], rules: Rules, pairs: &mut PairCounts) {
        self.searches.clear();
        self.clicks.clear();
        self.pages.clear();
        self.fates.clear();
        self.last_click = None;
        self.follows_erased = false;
        for event in events {
            let is_new = |last: &OpenSearch<'_>| !event.query.is_empty() && event.query != last.search.query;
            if self.searches.len() >= SESSION_SEARCHES && self.searches.last().is_some_and(is_new)
                || self.clicks.len() >= SESSION_CLICKS && !event.doc.is_empty()
            {
                break;
            }
            let fate = self.take(event, rules, pairs).err();
            self.fates.push(fate);
        }
        if rules.has_impressions {
            self.show_clicks(events, rules);
        }
    }

    pub fn is_too_fast(&self) -> bool {
        self.searches.windows(SEARCHES_A_MINUTE).any(|run| match (run[0].search.time, run[run.len() - 1].search.time) {
            (Some(first), Some(last)) => last - first < 60 * SECOND,
            _ => false,
        })
    }

    /// How many searches were opened by those of the `taken` events that are not the history's.
    pub fn new_searches(&self, taken: &[Event<'_>]) -> u64 {
        let new = self.searches.iter().filter(|open| !taken[open.event].place.is_in_history());
        new.map(|open| u64::from(open.search.count)).sum()
    }

    /// The same for impressions.
    pub fn new_impressions(&self, taken: &[Event<'_>]) -> u64 {
        let new = self.pages.shown.iter().filter(|shown| !taken[shown.event].place.is_in_history());
        new.map(|shown| u64::from(shown.impression.count)).sum()
    }

    /// Calls `each` with the finished searches.
    pub fn with_searches<T>(&mut self, buffers: &mut Buffers, each: impl FnOnce(&[Search<'_>]) -> T) -> T {
        self.clicks.sort_by_key(|(search, _)| *search);
        let mut clicks = recycle(std::mem::take(&mut buffers.clicks));
        clicks.extend(self.clicks.iter().map(|(_, click)| *click));
        let mut rest: &[Click<'_>] = &clicks;
        self.pages.shown.sort_by_key(|shown| (shown.search, shown.impression.rank));
        let impressions: Vec<_> = self.pages.shown.iter().map(|shown| shown.impression).collect();
        let mut later: &[Impression<'_>] = &impressions;
        let mut searches = recycle(std::mem::take(&mut buffers.searches));
        searches.extend(self.searches.iter().map(|open| {
            let clicks;
            (clicks, rest) = rest.split_at(open.clicks);
            let shown;
            (shown, later) = later.split_at(open.shown);
            Search { clicks, shown, ..open.search }
        }));
        let result = each(&searches);
        buffers.searches = recycle(searches);
        buffers.clicks = recycle(clicks);
        result
    }

    fn take(&mut self, event: &Event<'a>, rules: Rules, pairs: &mut PairCounts) -> Result<(), Reason> {
        if rules.merges_typing && event.link == Link::Own {
            self.forget_keystroke(event);
        }
        self.follows_erased = event.query == ERASED || self.follows_erased && event.query.is_empty();
        if self.follows_erased {
            return Err(Reason::Forgotten);
        }
        let event = &self.as_clicked(event);
        let earlier =
            self.search_of(event).map_err(|why| if event.is_impression() { Reason::Impression } else { why })?;
        if let Some(open) = earlier.map(|index| &mut self.searches[index]) {
            open.last_seen = event.time;
            open.search.collection = open.search.collection.or(non_empty(event.collection));
            open.search.id = open.search.id.or(non_empty(event.query_id));
            // A page past the last, or a filter, finds less than the query did.
            open.search.results = open.search.results.max(event.results);
        }
        let count = event.count.unwrap_or(1);
        if event.doc.is_empty() {
            return match earlier {
                Some(_) => Err(Reason::Repeat),
                None => {
                    self.open(event, count);
                    Ok(())
                }
            };
        }
        if matches!(event.link, Link::Inferred | Link::Requested | Link::Viewed) {
            self.meet_last_click(event, earlier)?;
        }
        let query = earlier.map_or(event.query, |index| self.searches[index].search.query);
        // Only now is the query known that this click's address or title might repeat.
        let doc = match event.query {
            "" => without_query(event, query).ok_or(Reason::ResultsPage)?,
            _ => event.doc,
        };
        let rank = rules.rank(event);
        let pair = || Event::pair_hash(query, doc);
        let mut earlier = earlier;
        if event.impressions > 0 && rules.has_impressions {
            let shown = match earlier {
                Some(search) if self.pages.has(search, doc) => Err(Reason::Repeat),
                Some(search) if self.searches[search].shown >= SEARCH_RESULTS => Err(Reason::OverCap),
                _ => rules.cap(pairs, !pair(), event.impressions),
            };
            // A search has many such rows, so one that stands alone counts for none.
            let searches = if rules.is_alone && event.is_impression() { 0 } else { 1 };
            let opens = earlier.is_none();
            if shown.is_ok() || event.is_impression() {
                let search = *earlier.get_or_insert_with(|| self.open(event, searches));
                let title = non_empty(event.title);
                shown
                    .iter()
                    .for_each(|&count| self.show(search, self.fates.len(), Impression { doc, title, rank, count }));
            }
            if event.is_impression() {
                // Over the cap, it may still tell that the search was made.
                return if opens { Ok(()) } else { shown.map(drop) };
            }
        }
        let mut recent = self.clicks.iter_mut().rev();
        if let Some((_, click)) = recent.find(|(search, click)| Some(*search) == earlier && click.doc == doc) {
            return merge(click, event, rank);
        }
        let count = if rules.caps_pairs { rules.cap(pairs, pair(), count)? } else { count };
        let index = earlier.unwrap_or_else(|| self.open(event, count));
        let source = Source { event: self.fates.len(), search: index, time: event.time, link: event.link };
        self.last_click = (event.action == Action::Click).then_some(source);
        let open = &mut self.searches[index];
        open.clicks += 1;
        open.search.count = open.search.count.max(count);
        let title = non_empty(event.title);
        let site = non_empty(event.site).or_else(|| site_of(doc));
        let Event { dwell, action, .. } = *event;
        self.clicks.push((index, Click { time: event.own_time(), doc, title, site, rank, dwell, action, count }));
        Ok(())
    }

    fn show(&mut self, search: usize, event: usize, impression: Impression<'a>) {
        self.searches[search].shown += 1;
        self.pages.add(Shown { search, event, impression });
    }

    /// What was clicked was shown, though its search's list may lack it. A lone click's impression is another row.
    fn show_clicks(&mut self, events: &[Event<'a>], rules: Rules) {
        for at in 0..self.clicks.len() {
            let (search, Click { doc, rank, count, .. }) = self.clicks[at];
            let OpenSearch { shown, event, .. } = self.searches[search];
            let is_lone = rules.is_alone && events[event].count.is_none();
            if (shown > 0 || is_lone) && !self.pages.has(search, doc) {
                self.show(search, event, Impression { doc, title: None, rank, count: if is_lone { 0 } else { count } });
            }
        }
    }

    /// `event` on the product of its name that was clicked, if any. Shops send a product's id and then a variant's.
    fn as_clicked(&self, event: &Event<'a>) -> Event<'a> {
        let may_be_variant = matches!(event.link, Link::Viewed | Link::Next | Link::Adds) && !event.title.is_empty();
        if !may_be_variant || Url::parse(event.doc).is_some() || self.clicks.iter().any(|(_, it)| it.doc == event.doc) {
            return *event;
        }
        let mut clicks = self.clicks.iter().rev().map(|(_, click)| click);
        let same = clicks.find(|click| click.title == Some(event.title) && Url::parse(click.doc).is_none());
        Event { doc: same.map_or(event.doc, |click| click.doc), ..*event }
    }

    /// Where `event` and the last click are a product and its page, leaves out the page.
    fn meet_last_click(&mut self, event: &Event<'_>, search: Option<usize>) -> Result<(), Reason> {
        let Some(last) = self.last_click.filter(|last| Some(last.search) == search && is_soon(last.time, event.time))
        else {
            return Ok(());
        };
        let is_page = |(_, click): &mut (usize, Click<'_>)| Url::parse(click.doc).is_some();
        match (last.link, event.link) {
            (Link::Follows | Link::Viewed | Link::Next, Link::Inferred | Link::Requested) => {
                self.last_click = None;
                return Err(Reason::Repeat);
            }
            (Link::Inferred, Link::Viewed)
                if Url::parse(event.doc).is_none() && self.clicks.pop_if(is_page).is_some() =>
            {
                self.searches[last.search].clicks -= 1;
                self.fates[last.event] = Some(Reason::Repeat);
                self.last_click = None;
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes back the last search if `event` shows that it was still being typed.
    fn forget_keystroke(&mut self, event: &Event<'_>) {
        let is_keystroke = |last: &mut OpenSearch<'_>| {
            let before = last.search.query;
            let now = event.query;
            last.clicks == 0
                && last.last_seen.zip(event.time).is_some_and(|(then, now)| now - then <= TYPING_SECONDS * SECOND)
                && before != now
                && (now == ERASED || now.starts_with(before) || before.starts_with(now))
        };
        if let Some(keystroke) = self.searches.pop_if(is_keystroke) {
            self.fates[keystroke.event] = Some(Reason::Typing);
            self.pages
                .take_back(self.searches.len(), keystroke.event, |event| self.fates[event] = Some(Reason::Typing));
        }
    }

    /// The search that `event` belongs to, or `None` if it starts one.
    fn search_of(&self, event: &Event<'_>) -> Result<Option<usize>, Reason> {
        let last = self.searches.len().checked_sub(1);
        if event.link == Link::Own {
            return Ok(last.filter(|last| self.searches[*last].search.query == event.query));
        } else if !event.query.is_empty() {
            return Ok(self.searches.iter().rposition(|open| open.search.query == event.query));
        }
        let mut recent = self.clicks.iter().rev();
        let clicked = recent.find(|(_, click)| click.doc == event.doc).map(|(search, _)| *search);
        match (event.link, event.action) {
            (Link::Adds, _) => clicked.ok_or(Reason::OtherEvent),
            (Link::Next, _) => {
                let is_fresh = |open: &OpenSearch<'_>| open.clicks == 0 && is_soon(open.last_seen, event.time);
                clicked.or(last.filter(|&last| is_fresh(&self.searches[last]))).ok_or(Reason::OtherEvent)
            }
            (_, Action::Click) => last.ok_or(Reason::Orphan),
            (_, Action::Cart) => clicked.or(last).ok_or(Reason::Orphan),
            // A checkout holds things that the last search had no part in.
            (_, Action::Purchase) => clicked.ok_or(Reason::Orphan),
        }
        .map(Some)
    }

    fn open(&mut self, event: &Event<'a>, count: u32) -> usize {
        let search = Search {
            time: event.time,
            id: non_empty(event.query_id),
            query: event.query,
            count,
            collection: non_empty(event.collection),
            results: event.results,
            clicks: &[],
            shown: &[],
        };
        self.searches.push(OpenSearch { search, event: self.fates.len(), last_seen: event.time, clicks: 0, shown: 0 });
        self.searches.len() - 1
    }
}

fn is_soon(before: Option<i64>, now: Option<i64>) -> bool {
    before.zip(now).is_none_or(|(before, now)| now - before <= NEXT_SECONDS * SECOND)
}

/// The document of `event`, cut off at the first parameter that repeats `query`.
fn without_query<'a>(event: &Event<'a>, query: &str) -> Option<&'a str> {
    let clean = clean_clicked(event.doc, event.title, query)?;
    if *clean == *event.doc {
        return Some(event.doc);
    }
    let shared = clean.bytes().zip(event.doc.bytes()).take_while(|(a, b)| a == b).count();
    let cut = event.doc.as_bytes().iter().take(shared + 1).rposition(|byte| matches!(byte, b'?' | b'&'));
    Some(&event.doc[..cut.unwrap_or(event.doc.len())])
}

/// Adds what a later event says of the same document; it is a repeat if it says nothing new.
fn merge<'a>(click: &mut Click<'a>, event: &Event<'a>, rank: Option<u32>) -> Result<(), Reason> {
    let before = *click;
    click.title = click.title.or(non_empty(event.title));
    click.site = non_empty(event.site).or(click.site);
    click.rank = click.rank.or(rank);
    click.dwell = [click.dwell, event.dwell].into_iter().flatten().reduce(f32::max);
    click.action = click.action.max(event.action);
    if *click == before { Err(Reason::Repeat) } else { Ok(()) }
}

/// Empty vectors kept from one session to the next for their capacity.
#[derive(Default)]
pub(super) struct Buffers {
    searches: Vec<Search<'static>>,
    clicks: Vec<Click<'static>>,
}

/// Empties a vector and changes the lifetime of its items; collecting in place keeps the allocation.
fn recycle<T, U>(items: Vec<T>) -> Vec<U> {
    items.into_iter().filter_map(|_| None).collect()
}
