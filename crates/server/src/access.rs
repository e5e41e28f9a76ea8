//! Who may ask.

use std::net::{IpAddr, SocketAddr};

use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use constant_time_eq::constant_time_eq;
use session2vec::Error;

use crate::refusal::Refusal;

/// The environment variable that holds the bearer token.
pub const TOKEN_VARIABLE: &str = "SESSION2VEC_TOKEN";

const SHORTEST_TOKEN: usize = 16;

pub enum Access {
    /// Programs on this machine. The Host header is checked, since a web page can point its own name at loopback.
    Local,
    /// Whoever has the token, under any host name.
    Token(String),
}

impl Access {
    pub fn new(listen: SocketAddr, token: Option<&str>) -> Result<Self, Error> {
        let problem = match token.map(|token| token.trim_start_matches('\u{feff}').trim()) {
            None if is_loopback(listen.ip()) => return Ok(Access::Local),
            None => format!("other machines can reach {listen}, so set {TOKEN_VARIABLE} or give --token-file"),
            Some(token) if token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_graphic()) => {
                return Ok(Access::Token(token.into()));
            }
            Some(_) => format!("a token needs at least {SHORTEST_TOKEN} ASCII characters, and no spaces"),
        };
        Err(Error::WrongCall(format!("{problem}; `openssl rand -hex 24` makes a token")))
    }

    /// What `is_public` holds nothing of the model's, and needs no token.
    pub fn check(&self, headers: &HeaderMap, is_public: bool) -> Result<(), Refusal> {
        let value = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        match self {
            Access::Local if is_local(value(header::HOST)) => Ok(()),
            Access::Local => {
                let message = "the Host header must be localhost or a loopback address, unless the server has a token";
                Err(Refusal::new(StatusCode::FORBIDDEN, "wrong_host", message))
            }
            Access::Token(token) => {
                let (scheme, given) = value(header::AUTHORIZATION).split_once(' ').unwrap_or_default();
                let is_right = constant_time_eq(given.trim().as_bytes(), token.as_bytes());
                if is_public || is_right && scheme.eq_ignore_ascii_case("bearer") {
                    return Ok(());
                }
                let message = "send the server's token as Authorization: Bearer TOKEN";
                Err(Refusal::new(StatusCode::UNAUTHORIZED, "invalid_api_key", message))
            }
        }
    }
}

fn is_local(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        !host.contains('@') && (name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(is_loopback))
    })
}

fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_goes_without_a_token() {
        let is_allowed = |listen: &str, token| Access::new(listen.parse().unwrap(), token).is_ok();
        assert!(is_allowed("127.0.0.1:1", None) && is_allowed("[::1]:1", None));
        for listen in ["0.0.0.0:1", "[::]:1", "192.0.2.1:1"] {
            assert!(!is_allowed(listen, None) && !is_allowed(listen, Some("")) && !is_allowed(listen, Some("short")));
            assert!(is_allowed(listen, Some("0123456789abcdef\r\n")));
        }
    }
}
