//! Tells what Whisper heard from what it made up. Over music it writes a few stock words, looking
//! nowhere in particular, and cannot say which language it is hearing.

use super::timing::{Peak, SHORTEST_GAP};
use super::writing::Writing;

/// Text of this many tokens with no gap in it is not a stock phrase.
const SUSTAINED: usize = 10;
/// Nobody speaks faster.
const FEWEST_FRAMES_A_TOKEN: usize = 5;
/// A mean log probability.
const PLAUSIBLE: f32 = -1.2;
/// Mean shares of attention near its peak. Speech has about 0.45, and music 0.1.
const FOCUSED: f32 = 0.3;
const SCATTERED: f32 = 0.2;

impl Writing {
    /// Whether the model, before it wrote anything, was sure that its language is spoken.
    pub fn is_plainly_speech(&self) -> bool {
        // English is what it guesses of music.
        self.guess.no_speech < 0.5
            && self.guess.of(&self.language) > if &*self.language == "en" { 0.98 } else { 0.9 }
    }

    /// For each token, whether it was really heard. Tokens between two gaps stand or fall together.
    pub fn are_heard(&self, peaks: &[Peak], is_plainly_speech: bool) -> Vec<bool> {
        let (mut verdicts, (best, share)) = (Vec::new(), self.guess.best());
        // It may take its language for a close relative.
        let is_speech = is_plainly_speech
            || (&*self.language != "en" && self.guess.of(&self.language) > 0.5)
            || (&**best != "en" && share > 0.8);
        for island in peaks.chunk_by(|a, b| b.frame < a.frame + SHORTEST_GAP) {
            let (slots, count) = (&self.slots[verdicts.len()..][..island.len()], island.len() as f32);
            let log_prob = slots.iter().map(|slot| slot.best().log_prob()).sum::<f32>() / count;
            let focus = island.iter().map(|peak| peak.focus).sum::<f32>() / count;
            let is_heard = match (is_speech, island.len() >= SUSTAINED) {
                (true, true) => focus > SCATTERED,
                (true, false) => focus > FOCUSED && log_prob > PLAUSIBLE,
                // Made-up sentences, such as a subtitler's credit, are crammed into a moment.
                (false, true) => {
                    let frames = island[island.len() - 1].frame.saturating_sub(island[0].frame);
                    focus > FOCUSED && log_prob > PLAUSIBLE && frames >= FEWEST_FRAMES_A_TOKEN * island.len()
                }
                (false, false) => false,
            };
            verdicts.extend(std::iter::repeat_n(is_heard, island.len()));
        }
        verdicts
    }
}
