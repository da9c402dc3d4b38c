//! Joins two blocks whose windows overlap, so that a word on the seam is kept exactly once.

use earmark_audio::{Length, Time};

use crate::{Block, Slot, Token};

/// How far two windows may disagree about when one token was spoken.
const AGREEMENT: Length = Length::from_millis(170);

/// Trims the slots that `left` and `right` both hold, and moves their boundary to the join.
///
/// A join at a fixed time would double or lose a token that the two place on different sides of
/// it. So the join is at a word that both start alike or, failing that, where both are quietest.
pub fn join_overlap(left: &mut Block, right: &mut Block) {
    let (Some(last), Some(first)) = (left.slots.last(), right.slots.first()) else {
        left.slots.retain(|slot| slot.span.start < left.span.end);
        return right.slots.retain(|slot| slot.span.start >= right.span.start);
    };
    let (nominal, shared) = (left.span.end, first.span.start..last.span.end);
    let (ours, theirs) = (onsets(left), onsets(right));
    // Each window hears badly at its edge, so only the middle half of the overlap will do.
    let central =
        shared.start.samples().midpoint(nominal.samples())..shared.end.samples().midpoint(nominal.samples());
    let is_central = |time: Time| central.contains(&time.samples());

    let starts_word = |token: Token| left.vocabulary.tokens[token as usize].starts_with(b" ");
    let agreed = ours
        .iter()
        .filter(|&&(time, token)| is_central(time) && starts_word(token))
        .flat_map(|&ours| theirs.iter().map(move |&theirs| (ours, theirs)))
        .filter(|((a, token), (b, other))| token == other && a.distance(*b) <= AGREEMENT)
        .map(|((a, _), (b, _))| (a, b))
        .min_by_key(|(a, b)| a.distance(nominal) + a.distance(*b) + a.distance(*b));
    let (left_end, right_start) = agreed.unwrap_or_else(|| {
        let clearance =
            |time: &Time| ours.iter().chain(&theirs).map(|(onset, _)| onset.distance(*time)).min();
        let times = right.slots.iter().map(|slot| slot.span.start).filter(|&time| is_central(time));
        let quietest = times.max_by_key(clearance).unwrap_or(nominal);
        (quietest, quietest)
    });

    left.slots.retain(|slot| slot.span.start < left_end);
    right.slots.retain(|slot| slot.span.start >= right_start);
    // The left window's last slots may run a little past the right one's first.
    let join = right_start;
    for slot in &mut left.slots {
        (slot.span.start, slot.span.end) = (slot.span.start.min(join), slot.span.end.min(join));
    }
    (left.span.end, right.span.start) = (join, join);
}

/// When each token of the best path begins.
fn onsets(block: &Block) -> Vec<(Time, Token)> {
    let previous = std::iter::once(None).chain(block.slots.iter().map(|slot| Some(slot.best().token)));
    let emits =
        |(slot, previous): &(&Slot, _)| !block.vocabulary.emitted(slot.best().token, *previous).is_empty();
    block
        .slots
        .iter()
        .zip(previous)
        .filter(emits)
        .map(|(slot, _)| (slot.span.start, slot.best().token))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{WordReader, synthetic};

    #[test]
    fn a_word_on_the_seam_is_kept_once_however_the_windows_disagree() {
        let text = "the vice president said that interest rates would rise again next year";
        let whole = synthetic::frames(text);
        for cut in 20..whole.slots.len() - 20 {
            for shift in [-80, 0, 80] {
                let (mut left, mut right) = (whole.clone(), whole.clone());
                (left.span.end, right.span.start) =
                    (whole.slots[cut].span.start, whole.slots[cut].span.start);
                left.slots.truncate(cut + 18);
                right.slots.drain(..cut - 18);
                for slot in &mut right.slots {
                    let moved = |time: Time| Time::from_millis(time.millis().saturating_add_signed(shift));
                    (slot.span.start, slot.span.end) = (moved(slot.span.start), moved(slot.span.end));
                }
                join_overlap(&mut left, &mut right);
                assert_eq!(left.span.end, right.span.start);
                let words: Vec<_> =
                    WordReader::read_all([&left, &right]).into_iter().map(|word| word.text).collect();
                assert_eq!(words.join(" "), text, "cut at slot {cut}, shifted by {shift} ms");
            }
        }
    }
}
