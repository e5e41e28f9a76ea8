//! The `session2vec` command.

use std::panic;

fn main() -> std::process::ExitCode {
    panic::set_hook(session2vec::ignoring_caught_panics(panic::take_hook()));
    session2vec_cli::run(std::env::args_os()).into()
}
