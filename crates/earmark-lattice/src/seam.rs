//! Joins two blocks whose windows overlap, so that a word on the seam is kept exactly once.

use std::cmp::Reverse;

use earmark_audio::{Length, Span, Time};

use crate::{Block, Slot, Token};

/// How far two windows may disagree about when a token was spoken: the same run of several
/// tokens, and a lone one. Near its edge, a window can be early or late for whole words.
const AGREEMENT_IN_RUN: Length = Length::from_millis(700);
const AGREEMENT_ALONE: Length = Length::from_millis(250);

/// Trims the slots that `left` and `right` both hold, and moves their boundary to the join.
///
/// A join at a fixed time would double or lose a token that the two place on different sides of
/// it. So the join is at a token that both heard or, failing that, where both are quietest.
pub fn join_overlap(left: &mut Block, right: &mut Block) {
    let nominal = left.span.end;
    let (left_end, right_start) = match (left.slots.last(), right.slots.first()) {
        (Some(last), Some(first)) => {
            let (ours, theirs) = (onsets(left), onsets(right));
            let are_comparable = left.vocabulary == right.vocabulary;
            shared_token(&ours, &theirs, nominal).filter(|_| are_comparable).unwrap_or_else(|| {
                // Each window hears badly at its edge, so only the middle half of the overlap will do.
                let central =
                    Span::new(first.span.start, nominal).middle()..Span::new(nominal, last.span.end).middle();
                let clearance =
                    |time: &Time| ours.iter().chain(&theirs).map(|(onset, _)| onset.distance(*time)).min();
                let times =
                    right.slots.iter().map(|slot| slot.span.start).filter(|time| central.contains(time));
                let quietest = times.max_by_key(clearance).unwrap_or(nominal);
                (quietest, quietest)
            })
        }
        _ => (nominal, nominal),
    };
    left.slots.retain(|slot| slot.span.start < left_end);
    right.slots.retain(|slot| slot.span.start >= right_start);

    // Where the left window runs late, its last slots are squeezed to end at the join.
    let squeezed_from = right_start - left_end.since(right_start) - AGREEMENT_IN_RUN;
    let room = right_start.since(squeezed_from).samples();
    let taken = left.slots.last().map_or(0, |last| last.span.end.since(squeezed_from).samples());
    for slot in left.slots.iter_mut().filter(|_| taken > room) {
        for time in
            [&mut slot.span.start, &mut slot.span.end].into_iter().filter(|time| **time > squeezed_from)
        {
            *time = squeezed_from + Length::from_samples(time.since(squeezed_from).samples() * room / taken);
        }
    }
    // A window in two languages can leave a block that is shorter than the overlap.
    let join = right_start.clamp(left.span.start, right.span.end.max(left.span.start));
    (left.span.end, right.span.start) = (join, join);
}

/// When each side has the token that they most surely share, near `nominal`.
fn shared_token(ours: &[(Time, Token)], theirs: &[(Time, Token)], nominal: Time) -> Option<(Time, Time)> {
    let pairs = (0..ours.len()).flat_map(|a| (0..theirs.len()).map(move |b| (a, b)));
    let may_be_same = |&(a, b): &(usize, usize)| {
        ours[a].1 == theirs[b].1 && ours[a].0.distance(theirs[b].0) <= AGREEMENT_IN_RUN
    };
    let ranked = pairs.filter(may_be_same).filter_map(|(a, b)| {
        let agree = |(ours, theirs): &(&(Time, Token), &(Time, Token))| ours.1 == theirs.1;
        let run = ours[a..].iter().zip(&theirs[b..]).take_while(agree).count()
            + ours[..a].iter().rev().zip(theirs[..b].iter().rev()).take_while(agree).count();
        let (times, disagreement) = ((ours[a].0, theirs[b].0), ours[a].0.distance(theirs[b].0));
        let remoteness = times.0.distance(nominal) + times.1.distance(nominal) + disagreement;
        let is_same = run > 1 || disagreement <= AGREEMENT_ALONE;
        is_same.then_some((Reverse(run), remoteness, times))
    });
    ranked.min().map(|(.., times)| times)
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
        let text = "the vice president said in twenty twenty that interest rates would rise again next year";
        let whole = synthetic::frames(text);
        for cut in 20..whole.slots.len() - 20 {
            for shift in [-400, -80, 0, 80, 400] {
                let (mut left, mut right) = (whole.clone(), whole.clone());
                (left.span.end, right.span.start) =
                    (whole.slots[cut].span.start, whole.slots[cut].span.start);
                left.slots.truncate(cut + 14);
                right.slots.drain(..cut - 14);
                for slot in &mut right.slots {
                    let moved = |time: Time| Time::from_millis(time.millis().saturating_add_signed(shift));
                    (slot.span.start, slot.span.end) = (moved(slot.span.start), moved(slot.span.end));
                }
                join_overlap(&mut left, &mut right);
                assert_eq!(left.span.end, right.span.start);
                assert!(
                    left.slots
                        .iter()
                        .all(|slot| slot.span.start < slot.span.end && slot.span.end <= left.span.end)
                );
                let words: Vec<_> =
                    WordReader::read_all([&left, &right]).into_iter().map(|word| word.text).collect();
                assert_eq!(words.join(" "), text, "cut at slot {cut}, shifted by {shift} ms");
            }
        }
    }
}
