//! The flags that say how much of the machine a run may use.

use std::time::Duration;

use bytesize::ByteSize;
use session2vec::Settings;

use crate::reading::parse_time;

#[derive(clap::Args)]
#[command(next_help_heading = "Machine")]
pub struct Resources {
    /// The most memory that the run may hold, as in 8GiB [default: what is available]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<u64>,
    /// [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

impl Resources {
    /// The default settings, with these flags.
    pub fn settings(&self) -> Settings {
        Settings { memory: self.memory, threads: self.threads, ..Settings::default() }
    }
}

/// The flags of a run that can be resumed.
#[derive(clap::Args)]
pub struct LongRun {
    #[command(flatten)]
    resources: Resources,
    /// How often to save the state of training beside the output, so that the same command can go on from there
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = parse_time, help_heading = "Machine")]
    checkpoint_every: Duration,
}

impl LongRun {
    /// The default settings, with these flags.
    pub fn settings(&self) -> Settings {
        Settings { checkpoint_every: self.checkpoint_every, ..self.resources.settings() }
    }
}

fn parse_size(text: &str) -> Result<u64, &'static str> {
    // A bare 8 is more likely gigabytes than bytes.
    let size = text.parse::<ByteSize>().ok().filter(|_| text.contains(char::is_alphabetic));
    size.map(|size| size.as_u64()).ok_or("give a size with its unit, such as 512MiB or 8GiB")
}
