//! Keeps the reserve free, and says how long the disk will last.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use tracing::info;

use super::desk::Desk;
use super::{AlertKind, DiskStatus};

/// The disk is low with fewer days than the first of these left, until it has the second.
const LOW: (f64, f64) = (2.0, 3.0);
/// Audio is kept again once this much more than the reserve is free, as a share of that.
const HEADROOM: f64 = 0.1;
/// In bytes a second: lattices, stories and fingerprints.
const WORDS_RATE: f64 = 200.0;
const TOLD_EVERY: Duration = Duration::from_secs(24 * 3600);
/// Or sooner, if they change by this factor.
const CHANGE: f64 = 1.5;
/// In seconds of audio from a station: enough to know its rate.
const SAMPLE: f64 = 5.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Level {
    #[default]
    Ample,
    Low,
    Full,
}

#[derive(Default)]
pub(super) struct DiskGauge {
    level: Level,
    /// When the days left were last logged, and as how many.
    told: Option<(Instant, f64)>,
}

impl DiskGauge {
    fn is_news(&self, days: f64) -> bool {
        self.told.is_none_or(|(at, told)| at.elapsed() > TOLD_EVERY || (days / told).ln().abs() > CHANGE.ln())
    }

    pub fn read(&mut self, desk: &Arc<Desk>) {
        // If that cannot be known, writing will tell.
        let (free, reserve) = (fs4::available_space(&desk.folder).unwrap_or(u64::MAX), desk.plan().reserve);
        let has_room =
            free as f64 > reserve as f64 * if self.level == Level::Full { 1.0 + HEADROOM } else { 1.0 };
        let heard: Vec<_> = desk
            .status()
            .stations
            .iter()
            .map(|it| (it.bytes as f64, it.received.seconds()))
            .filter(|it| it.1 >= SAMPLE)
            .collect();
        let rate: f64 = heard.iter().map(|(bytes, seconds)| bytes / seconds + WORDS_RATE).sum();
        let days_left = (rate > 0.0).then(|| free.saturating_sub(reserve) as f64 / rate / 86_400.0);
        *desk.disk.lock() = DiskStatus { free, has_room, days_left };

        let level = match days_left {
            _ if !has_room => Level::Full,
            Some(days) if days < if self.level == Level::Ample { LOW.0 } else { LOW.1 } => Level::Low,
            None if self.level == Level::Low => Level::Low,
            _ => Level::Ample,
        };
        let (before, [free, reserve]) = (
            std::mem::replace(&mut self.level, level),
            [free, reserve].map(|it| ByteSize(it).display().si()),
        );
        let fix = "free some space, or set keep_audio";
        match level {
            _ if desk.archive.is_none() => {}
            _ if level == before => {
                if let Some(days) = days_left.filter(|&days| self.is_news(days)) {
                    self.told = Some((Instant::now(), days));
                    info!("the disk has {free} free: {days:.1} days of recording");
                }
            }
            Level::Full => {
                let news = format!(
                    "the disk has {free} free, and its reserve is {reserve}, so audio is no longer kept; listening and alerts go on; {fix}"
                );
                desk.notify(AlertKind::LowDisk, None, news);
            }
            Level::Low => {
                let news = format!(
                    "the disk has {free} free: {:.1} days of recording; {fix}",
                    days_left.unwrap_or_default()
                );
                desk.notify(AlertKind::LowDisk, None, news);
            }
            Level::Ample => {
                desk.notify(AlertKind::DiskOk, None, format!("the disk has room again: {free} free"))
            }
        }
    }
}
