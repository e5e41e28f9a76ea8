//! Who made a request: a network and a browser.

use std::net::{IpAddr, SocketAddr};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// An address, with or without its port.
fn parse(address: &str) -> Option<IpAddr> {
    let address: IpAddr = address.parse().or_else(|_| address.parse().map(|socket: SocketAddr| socket.ip())).ok()?;
    Some(address.to_canonical())
}

/// The visitor's address in a list such as `X-Forwarded-For` or `Forwarded`. It is the first, unless an office's proxy
/// has put a private one before its own.
pub(super) fn forwarded(list: &str) -> Option<&str> {
    // IIS writes `+` for a space, and CloudFront `%20`.
    let words = list.split([',', ' ', '+', '"', '=', ';']).map(|word| word.trim_start_matches("%20"));
    let mut addresses = words.filter(|word| parse(word).is_some());
    addresses.clone().find(|address| !is_private(address)).or_else(|| addresses.next())
}

pub(super) fn is_private(address: &str) -> bool {
    match parse(address) {
        Some(IpAddr::V4(address)) => address.is_private() || address.is_loopback() || address.is_link_local(),
        Some(IpAddr::V6(address)) => {
            address.is_unique_local() || address.is_loopback() || address.is_unicast_link_local()
        }
        None => false,
    }
}

/// A device picks a new IPv6 address within its /64 network every day or so (RFC 8981).
pub(super) fn network_hash(address: &str) -> u64 {
    match parse(address) {
        Some(IpAddr::V6(address)) => xxh3_64(&address.octets()[..8]),
        Some(IpAddr::V4(address)) => xxh3_64(&address.octets()),
        None => xxh3_64(address.as_bytes()),
    }
}

pub(super) fn client_id(network: u64, agent: &str) -> String {
    format!("{:016x}", xxh3_64_with_seed(agent.as_bytes(), network))
}
