//! What the commands that run until they are stopped share: a log in place of a progress bar, and signals.

use std::io::IsTerminal;
use std::sync::{Arc, Once};

use earmark_engine::{Engine, EngineOptions, LoadEvent};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::Outcome;
use crate::arguments::LogFormat;

/// Calls `stop` on Ctrl-C or SIGTERM. A second one ends the program at once.
pub fn on_signal(stop: impl Fn() + Send + 'static) -> Result<(), ctrlc::Error> {
    let mut is_stopping = false;
    ctrlc::set_handler(move || match std::mem::replace(&mut is_stopping, true) {
        true => std::process::exit(Outcome::Failed as i32),
        false => stop(),
    })
}

pub fn engine(mut options: EngineOptions) -> Engine {
    let told = Once::new();
    options.observer = Some(Arc::new(move |event| {
        if let LoadEvent::Downloading { .. } = event {
            told.call_once(|| {
                tracing::info!("downloading a model (once); what comes meanwhile is heard afterwards")
            });
        }
    }));
    Engine::new(&options)
}

pub fn start_log(format: LogFormat) {
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    let lines = match format {
        LogFormat::Text => lines.with_ansi(std::io::stderr().is_terminal()).boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    // Other crates' lines could hold a URL's secrets.
    tracing_subscriber::registry()
        .with(lines)
        .with(Targets::new().with_target("earmark", LevelFilter::INFO))
        .init();
}
