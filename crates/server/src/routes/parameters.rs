//! A query string, whose names are the command line's flags.

use std::str::FromStr;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use session2vec::{Context, Kind};

use crate::limits::{QUERY_BYTES, RESULTS, STEPS, at_most};
use crate::refusal::Refusal;

/// The parameters that a route has not taken yet.
pub struct Parameters(Vec<(String, String)>);

impl<S: Send + Sync> FromRequestParts<S> for Parameters {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        let pairs = serde_html_form::from_str(parts.uri.query().unwrap_or_default());
        pairs.map(Parameters).map_err(|why| Refusal::bad(format!("the query string cannot be read: {why}")))
    }
}

impl Parameters {
    pub fn optional(&mut self, name: &str) -> Result<Option<String>, Refusal> {
        let mut values = self.all(name);
        if values.len() > 1 { Err(Refusal::bad(format!("{name} is given more than once"))) } else { Ok(values.pop()) }
    }

    pub fn text(&mut self) -> Result<String, Refusal> {
        let text = self.optional("q")?.ok_or_else(|| Refusal::bad("give the text as q, as in ?q=rain+jacket"))?;
        at_most(text.len(), QUERY_BYTES, "bytes of q").map(|()| text)
    }

    pub fn k(&mut self) -> Result<usize, Refusal> {
        let wrong = || Refusal::bad(format!("k must be a whole number from 1 to {RESULTS}"));
        let k = self.optional("k")?.map_or(Ok(10), |k| k.parse()).map_err(|_| wrong())?;
        if (1..=RESULTS).contains(&k) { Ok(k) } else { Err(wrong()) }
    }

    pub fn kind(&mut self, name: &str) -> Result<Option<Kind>, Refusal> {
        self.choice(name, "query, doc, site, term or user")
    }

    pub fn choice<T: FromStr>(&mut self, name: &str, choices: &str) -> Result<Option<T>, Refusal> {
        let chosen = self.optional(name)?.map(|value| value.to_lowercase().parse());
        chosen.transpose().map_err(|_| Refusal::bad(format!("{name} must be {choices}")))
    }

    /// A name with no value is true, as a flag is.
    pub fn flag(&mut self, name: &str) -> Result<bool, Refusal> {
        match self.optional(name)?.map(|value| value.to_lowercase()).as_deref() {
            None | Some("false" | "0") => Ok(false),
            Some("" | "true" | "1") => Ok(true),
            Some(_) => Err(Refusal::bad(format!("{name} must be true or false"))),
        }
    }

    pub fn context(&mut self) -> Result<Context, Refusal> {
        checked(Context { after: self.all("after"), clicked: self.all("clicked"), user: self.optional("user")? })
    }

    /// Refuses what is left, so that a misspelt name is not silently ignored.
    pub fn finish(self) -> Result<(), Refusal> {
        let Some((name, _)) = self.0.first() else { return Ok(()) };
        Err(Refusal::bad(format!("this route has no parameter \"{name:.40}\"; /openapi.json lists those it has")))
    }

    fn all(&mut self, name: &str) -> Vec<String> {
        self.0.extract_if(.., |(other, _)| other == name).map(|(_, value)| value).collect()
    }
}

/// `context`, if it is within the limits.
pub fn checked(context: Context) -> Result<Context, Refusal> {
    for (name, texts) in
        [("after", &context.after[..]), ("clicked", &context.clicked), ("user", context.user.as_slice())]
    {
        at_most(texts.len(), STEPS, format_args!("values of {name}"))?;
        texts.iter().try_for_each(|text| at_most(text.len(), QUERY_BYTES, format_args!("bytes of {name}")))?;
    }
    Ok(context)
}
