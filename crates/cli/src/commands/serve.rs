//! `serve`: the HTTP API and the explorer.

use std::io::{self, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use anyhow::Context;
use session2vec_server::{Options, Server, TOKEN_VARIABLE};

use crate::opening::Opening;

#[derive(clap::Args)]
pub struct Args {
    /// A model that `train` made; when the file is replaced, the new model is served
    model: PathBuf,
    /// The address and port; port 0 takes a free one. Any address but loopback needs a token
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7878", value_parser = address)]
    listen: SocketAddr,
    /// A file with the bearer token that requests must carry [default: the variable SESSION2VEC_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    #[command(flatten)]
    opening: Opening,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let token = match &args.token_file {
        Some(path) => Some(std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?),
        None => std::env::var_os(TOKEN_VARIABLE).map(|token| token.to_string_lossy().into()),
    };
    let log = |line: &str| _ = writeln!(io::stderr(), "{line}");
    let rules = args.opening.rules_file(&args.model);
    let server = Server::start(Options {
        model: args.model.clone(),
        rules,
        listen: args.listen,
        token,
        exact: args.opening.exact,
        log,
    })?;
    writeln!(io::stdout(), "Serving {} at http://{}/", args.model.display(), server.address())?;
    server.run();
    Ok(())
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let first = text.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    first.ok_or_else(|| "give an address and a port, as in 127.0.0.1:7878".into())
}
