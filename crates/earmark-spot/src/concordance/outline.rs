//! What a concordance keeps of one recording: the words of both paths, in one list.

use std::sync::Arc;

use earmark_audio::Time;
use earmark_lattice::Block;

use super::Entry;
use crate::heard::Heard;
use crate::paths::{Follower, Paths, Voice};
use crate::spoken::Spoken;

/// One recording's words, ready for a [`ConcordanceBuilder`](super::ConcordanceBuilder).
#[derive(Default)]
pub struct Outline {
    /// In the order of their first slots. A word that both paths have is here once.
    pub(super) words: Vec<(Arc<Spoken>, Entry, Time)>,
    /// Each voice, after how many words it begins.
    pub(super) voices: Vec<(usize, Voice)>,
}

/// Makes an [`Outline`] from a recording's blocks as they come.
#[derive(Default)]
pub struct Outliner {
    paths: Paths,
    tracks: Tracks,
}

#[derive(Default)]
struct Tracks {
    /// The words of the voice in hand.
    latest: [Vec<Arc<Heard>>; 2],
    outline: Outline,
}

impl Follower for Tracks {
    fn change_voice(&mut self, voice: &Voice) {
        self.merge();
        self.outline.voices.push((self.outline.words.len(), voice.clone()));
    }

    fn take_word(&mut self, paths: &Paths, track: usize) {
        self.latest[track].extend(paths.tracks[track].words.last().cloned());
    }
}

impl Outliner {
    /// Takes the next block.
    pub fn push(&mut self, block: &Block) {
        self.paths.push(Some(block), &mut self.tracks);
    }

    /// The outline of all the blocks.
    pub fn finish(mut self) -> Outline {
        self.paths.push(None, &mut self.tracks);
        self.tracks.merge();
        self.tracks.outline
    }
}

impl Tracks {
    fn merge(&mut self) {
        let [mut best, mut eager] =
            std::mem::take(&mut self.latest).map(|words| words.into_iter().peekable());
        let next = || {
            let is_on = match (best.peek(), eager.peek()) {
                (Some(ours), Some(theirs)) if ours.agrees_with(theirs) => [true, true],
                (Some(ours), Some(theirs)) => {
                    let is_best_first = ours.word.extent.start <= theirs.word.extent.start;
                    [is_best_first, !is_best_first]
                }
                (ours, theirs) => [ours.is_some(), theirs.is_some()],
            };
            let heard = best.next_if(|_| is_on[0]).or(eager.next_if(|_| is_on[1]))?;
            Some((heard.spoken.clone(), Entry::new(is_on, heard.doubt()), heard.word.span.start))
        };
        self.outline.words.extend(std::iter::from_fn(next));
    }
}
