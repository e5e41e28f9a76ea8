//! Requests whose fields have names: those of nginx, Caddy, Traefik, Envoy, Cloudflare, Google Cloud and the W3C.

use std::borrow::Cow;

use super::{Request, Requests, says_prefetch, split_request, visitor};
use crate::auditor::{Auditor, Place};
use crate::error::Result;
use crate::events::Intake;
use crate::reason::Reason;
use crate::table::columns::{Role, Schema};
use crate::table::fields::Fields;
use crate::table::records::Record;
use crate::table::{MOST_ROLES, names};
use crate::values::time::with_date;
use crate::values::{non_empty, number, present};

pub(in crate::formats) const ROLES: [Role; 18] = [
    Role::optional("time", &["timeiso8601 timelocal startutc starttime edgestarttimestamp", names::TIME, "msec"]),
    Role::optional("date", &["date"]),
    Role::optional(
        "address",
        &["remoteaddr remoteip cip clientip clienthost ip clientaddr remoteaddress remotehost \
                                 downstreamremoteaddress client host"],
    ),
    Role::optional(
        "forwarded",
        &["xforwardedfor httpxforwardedfor csxforwardedfor requestxforwardedfor forwardedfor xff \
                                   forwarded"],
    ),
    Role::optional(
        "real_address",
        &["cfconnectingip httpcfconnectingip trueclientip httptrueclientip xrealip httpxrealip \
                                      requestxrealip"],
    ),
    Role::optional("user", &["remoteuser csusername clientusername userid user"]),
    Role::optional("method", &["method requestmethod csmethod httpmethod clientrequestmethod verb"]),
    Role::one_of(
        "target",
        &["requesturi clientrequesturi requesturl requestpath csuristem csuri uri url path urlpath \
                              clientrequestpath"],
    ),
    Role::one_of("request", &["request requestline"]),
    Role::optional("params", &["args querystring csuriquery urlquery requestquery query"]),
    Role::needed(
        "status",
        &["status statuscode scstatus responsecode responsestatus downstreamstatus edgeresponsestatus \
                              httpstatus response"],
    ),
    Role::needed(
        "referrer",
        &["referer referrer httpreferer httpreferrer csreferer csreferrer requestreferer \
                                clientrequestreferer"],
    ),
    Role::optional("agent", &[names::AGENT, "csuseragent requestuseragent clientrequestuseragent"]),
    Role::optional("purpose", &["secpurpose httpsecpurpose cssecpurpose requestsecpurpose"]),
    Role::optional("old_purpose", &["purpose httppurpose cspurpose requestpurpose xmoz httpxmoz xpurpose"]),
    Role::optional("router_prefetch", &["nextrouterprefetch httpnextrouterprefetch"]),
    Role::optional("edge", &["xedgelocation xedgerequestid xedgeresulttype xhostheader"]),
    // With this, a record is an application's own account of what was done.
    Role::optional("event", &["event eventtype eventname", names::QUERY_ID, "searchterm searchquery keyword q"]),
];

/// Indices in [`ROLES`].
const PARAMS: usize = 9;
const STATUS: usize = 10;
const REFERRER: usize = 11;
const EVENT: usize = 17;

/// Tells the records that are requests from the others.
pub(in crate::formats) struct NamedRequests<'s> {
    fields: Fields<'s>,
    pub requests: Requests,
}

impl<'s> NamedRequests<'s> {
    pub fn new(schema: &'s Schema<'s>) -> Self {
        NamedRequests { fields: Fields::new(schema), requests: Requests::default() }
    }

    /// Takes `record` if it is a request, and says whether it was.
    pub fn take(&mut self, intake: &mut Intake<'_>, auditor: &mut Auditor, line: u64, record: &Record) -> Result<bool> {
        // Most logs that are not of requests have no such field, and are spared the walk.
        let marks = ["tatus", "ethod", "equest", "esponse", "http"];
        if !record.keys().any(|key| marks.iter().any(|mark| key.contains(mark))) {
            return Ok(false);
        }
        self.fields.with_values(record, |values| {
            let [params, status, referrer, event] = [PARAMS, STATUS, REFERRER, EVENT].map(|role| values[role]);
            let request = request_of(values);
            let is_web = request.target.starts_with('/') || request.target.starts_with("http");
            let is_whole = [status, request.method, referrer].iter().filter(|part| !part.is_empty()).count() > 1;
            let has_own_query = !event.is_empty()
                || !present(params).is_empty() && !params.contains('=') && record.contains_key("query");
            if !is_web || !is_whole || has_own_query {
                return Ok(false);
            }
            let place = auditor.row(line);
            self.requests.take_named(intake, auditor, place, values).map(|()| true)
        })
    }
}

impl Requests {
    /// Takes a request whose `values` are in the order of [`ROLES`].
    pub fn take_named(
        &mut self,
        intake: &mut Intake<'_>,
        auditor: &mut Auditor,
        place: Place,
        values: &[&str; MOST_ROLES],
    ) -> Result<()> {
        let request = request_of(values);
        if request.target.is_empty() {
            auditor.drop(place, Reason::OtherEvent, "");
            return Ok(());
        }
        // A log that keeps no method is taken to be of pages that were fetched.
        self.take(intake, auditor, place, &Request { method: non_empty(request.method).unwrap_or("GET"), ..request })
    }
}

fn request_of<'a>(values: &[&'a str; MOST_ROLES]) -> Request<'a> {
    let [time, date, peer, forwarded, real_address, user, method, target, line, rest @ ..] = values.map(present);
    let [params, status, referrer, agent, purpose, old_purpose, router_prefetch, edge, ..] = rest;
    let (own_method, own_target) = split_request(line);
    // nginx's `$uri` has lost its parameters, and its request line has not.
    let target = if own_method.is_empty() && !target.is_empty() { target } else { own_target };
    let mut target = Cow::Borrowed(target);
    if !params.is_empty() && !target.contains('?') {
        target = format!("{target}?{}", params.trim_start_matches('?')).into();
    }
    let mut referrer = Cow::Borrowed(referrer);
    if !edge.is_empty() {
        // CloudFront percent-encodes what the browser had encoded already.
        target = target.replace("%25", "%").into();
        referrer = referrer.replace("%25", "%").into();
    }
    // W3C logs have no spaces within a field.
    let agent = if agent.contains(' ') {
        agent.into()
    } else {
        agent.replace("%25", "%").replace("%20", " ").replace('+', " ").into()
    };
    Request {
        address: visitor::forwarded(real_address).or_else(|| visitor::forwarded(forwarded)).unwrap_or(peer),
        user,
        time: with_date(time, date),
        method: non_empty(method).unwrap_or(own_method),
        target,
        status: if status.is_empty() { 200 } else { number::whole(status).map_or(0, |status| status.min(999) as u16) },
        referrer,
        agent,
        is_prefetch: says_prefetch(purpose) || says_prefetch(old_purpose) || !router_prefetch.is_empty(),
    }
}
