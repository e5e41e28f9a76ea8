//! What the process does when it is told to end.

/// Makes a limit on file size an error like a full disk. With `ends`, Ctrl-C and `kill` remove unfinished files first.
#[cfg(unix)]
pub fn handle(ends: bool) -> std::io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

    let mut signals =
        signal_hook::iterator::Signals::new(if ends { &[SIGXFSZ, SIGINT, SIGTERM][..] } else { &[SIGXFSZ] })?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            let _no_more_files = session2vec::remove_unfinished_files();
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    });
    Ok(())
}

/// Elsewhere, the next run removes what an ended one left.
#[cfg(not(unix))]
pub fn handle(_ends: bool) -> std::io::Result<()> {
    Ok(())
}
