//! Cool-downs: for one term of one watchlist on one station, a time in which further hits are only counted.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

/// By watchlist and term: from and until when, and how many hits have been held back.
#[derive(Default)]
pub(super) struct Cooling(BTreeMap<(String, Arc<str>), ([Timestamp; 2], usize)>);

impl Cooling {
    /// Whether a hit at `time` is to be sent. If so, a cool-down of `length` begins. Call [`Self::expire`] first.
    pub fn admits(&mut self, watchlist: &str, term: &Arc<str>, time: Timestamp, length: Duration) -> bool {
        let key = (watchlist.to_owned(), term.clone());
        if let Some((_, held)) = self.0.get_mut(&key) {
            *held += 1;
            return false;
        }
        if !length.is_zero() {
            self.0.insert(key, ([time, time.checked_add(length).unwrap_or(Timestamp::MAX)], 0));
        }
        true
    }

    /// Ends those that are over by `time`, and returns the watchlist, term, start and count of each that held any back.
    pub fn expire(&mut self, time: Timestamp) -> Vec<(String, Arc<str>, Timestamp, usize)> {
        let over = self.0.extract_if(.., |_, ([_, until], _)| *until <= time);
        over.filter(|(_, (_, held))| *held > 0)
            .map(|((watchlist, term), ([began, _], held))| (watchlist, term, began, held))
            .collect()
    }
}
