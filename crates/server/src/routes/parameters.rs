//! A query string, whose names are the command line's flags.

use std::collections::BTreeMap;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use session2vec::Options;
use session2vec::options::KeywordError;

use crate::limits::{QUERY_BYTES, RESULTS, STEPS, at_most};
use crate::refusal::Refusal;

/// The values of each parameter that a route has not taken yet.
pub struct Parameters(BTreeMap<String, Vec<String>>);

impl<S: Send + Sync> FromRequestParts<S> for Parameters {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        let pairs: Vec<(String, String)> = serde_html_form::from_str(parts.uri.query().unwrap_or_default())
            .map_err(|why| Refusal::bad(format!("the query string cannot be read: {why}")))?;
        let mut parameters = BTreeMap::<_, Vec<_>>::new();
        for (name, value) in pairs {
            parameters.entry(name).or_default().push(value);
        }
        parameters.iter().try_for_each(|(name, values)| check_size(name, values))?;
        Ok(Parameters(parameters))
    }
}

impl Parameters {
    pub fn repeated(&mut self, name: &str) -> Vec<String> {
        self.0.remove(name).unwrap_or_default()
    }

    pub fn optional(&mut self, name: &str) -> Result<Option<String>, Refusal> {
        let mut values = self.repeated(name);
        if values.len() > 1 { Err(refusal(KeywordError::Repeated(name.into()))) } else { Ok(values.pop()) }
    }

    /// All that is left, as a question's options. A misspelt name is refused, not silently ignored.
    pub fn options<T: Options>(self) -> Result<T, Refusal> {
        let is_allowed = |k: &String| k.parse().is_ok_and(|k| (1..=RESULTS).contains(&k));
        if !self.0.get("k").into_iter().flatten().all(is_allowed) {
            return Err(Refusal::bad(format!("k must be a whole number from 1 to {RESULTS}")));
        }
        T::from_keywords(self.0).map_err(refusal)
    }

    /// Refuses whatever is left.
    pub fn finish(self) -> Result<(), Refusal> {
        self.0.into_keys().next().map_or(Ok(()), |name| Err(refusal(KeywordError::Unknown(name))))
    }
}

/// Refuses too many values of one parameter, and one that is too long.
pub fn check_size(name: &str, values: &[String]) -> Result<(), Refusal> {
    at_most(values.len(), STEPS, format_args!("values of {name:.40}"))?;
    values.iter().try_for_each(|text| at_most(text.len(), QUERY_BYTES, format_args!("bytes of {name:.40}")))
}

fn refusal(error: KeywordError) -> Refusal {
    Refusal::bad(match error {
        KeywordError::Unknown(name) => {
            format!("this route has no parameter \"{name:.40}\"; /openapi.json lists those it has")
        }
        other => other.to_string(),
    })
}
