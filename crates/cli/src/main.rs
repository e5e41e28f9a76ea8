//! The `session2vec` command.

fn main() -> std::process::ExitCode {
    session2vec::run(std::env::args_os()).into()
}
