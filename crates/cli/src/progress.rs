//! A job's events on standard error: a bar on a terminal, and plain lines everywhere.

use std::io::{self, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use session2vec::{Event, Observer, display};

/// Runs `job` with an observer that shows its events. The bar is gone when it returns.
pub fn with_progress<T>(job: impl FnOnce(Observer<'_>) -> T) -> T {
    let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    job(&|event| {
        match event {
            Event::Stage { name, steps } => begin(&bar, name, steps),
            Event::Advanced(steps) => bar.inc(steps),
            _ => {}
        }
        if let Some(lines) = display::lines(event) {
            // The job goes on even if nobody is listening.
            bar.suspend(|| io::stderr().write_all(lines.as_bytes())).ok();
        }
        Ok(())
    })
}

fn begin(bar: &ProgressBar, name: &str, steps: Option<u64>) {
    let template = if steps.is_some() { "{msg} {bar:30} {percent:>3}%  {eta} left" } else { "{msg} {spinner}" };
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style);
    }
    bar.set_length(steps.unwrap_or(0));
    bar.reset();
    bar.set_message(name.to_string());
    bar.enable_steady_tick(Duration::from_millis(120));
}
