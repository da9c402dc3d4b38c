//! Shows the workers under the progress bar.

use earmark_engine::fleet::{FleetEvent, WorkerStatus};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use crate::output::{counted, printable, tell};

const MOST_SHOWN: usize = 16;

/// Puts lines under `bar`. Returns them, and what keeps them up to date.
pub fn under(bar: &ProgressBar) -> (ProgressBar, impl Fn(FleetEvent) + Send + Sync + use<>) {
    let (screen, style) = (MultiProgress::new(), ProgressStyle::with_template("{msg}").expect("it is valid"));
    screen.add(bar.clone());
    let lines = screen.add(ProgressBar::no_length().with_style(style));
    (lines.clone(), move |event| match event {
        FleetEvent::Workers(workers) if !lines.is_finished() => lines.set_message(described(workers)),
        FleetEvent::Caution(caution) => lines.suspend(|| tell(caution)),
        _ => {}
    })
}

/// The slowest come first, since in a large fleet they are the ones to look at.
fn described(mut workers: Vec<WorkerStatus>) -> String {
    let total = workers.iter().filter_map(|worker| worker.speed).fold(0.0, |sum, speed| sum + speed);
    let mut lines = vec![format!("{}, {total:.0} times real time", counted(workers.len(), "worker"))];
    if workers.len() > MOST_SHOWN {
        workers.sort_by(|a, b| a.speed.unwrap_or(0.0).total_cmp(&b.speed.unwrap_or(0.0)));
        lines[0] += "; the slowest:";
    }
    lines.extend(workers.iter().take(MOST_SHOWN).map(|WorkerStatus { name, speed, in_hand, .. }| {
        let speed = speed.map_or(String::new(), |speed| format!("{speed:.0}x"));
        let in_hand = in_hand
            .as_ref()
            .map_or(String::new(), |(file, share)| format!("{:3.0}% of {file}", 100.0 * share));
        printable(format!("  {name:24} {speed:>5}  {in_hand}"))
    }));
    lines.join("\n")
}
