//! Slots as bytes. Most are a sure blank after another, and take one.
//!
//! A slot is a byte of flags and its count of choices; its timing, unless it follows the slot before
//! at the same length; and a token and a cost for each choice. Neighbouring slots share most of
//! their tokens, so a token is a place in the slot before where it can be. Numbers are `postcard`'s.

use arrayvec::ArrayVec;
use earmark_audio::{HOP, Length, Span, Time};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Choice, MOST_CHOICES, Slot, Token};

const COUNT: u8 = 0b111;
const HAS_TIMING: u8 = 1 << 3;
/// The best token is that of the slot before, and is left out.
const SAME_BEST: u8 = 1 << 4;
/// The best token costs nothing, and its cost is left out.
const SURE_BEST: u8 = 1 << 5;
/// The timing is one byte: it is as long as the slot before, and starts so many [`HOP`]s after that ends.
const SHORT_TIMING: u8 = 1 << 6;
const UNUSED: u8 = 1 << 7;
/// Codes below this are places in the slot before.
const FIRST_TOKEN: Token = MOST_CHOICES as Token;

pub(crate) fn put(bytes: &mut Vec<u8>, value: impl Serialize) {
    postcard::to_extend(&value, bytes).expect("plain data can be written to memory");
}

#[inline]
pub(crate) fn take<T: DeserializeOwned>(bytes: &mut &[u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
    *bytes = rest;
    Some(value)
}

fn before_first(start: Time) -> Slot {
    Slot { span: Span::new(start, start), choices: ArrayVec::new() }
}

/// Appends `slots`, of a block that begins at `start`.
pub(crate) fn pack(slots: &[Slot], start: Time, bytes: &mut Vec<u8>) {
    let origin = before_first(start);
    for (previous, slot) in [&origin].into_iter().chain(slots).zip(slots) {
        let step = slot.span.start.samples() as i64 - previous.span.end.samples() as i64;
        let is_as_long = slot.span.length() == previous.span.length();
        let hops =
            u8::try_from(step / HOP as i64).ok().filter(|_| is_as_long && step > 0 && step % HOP as i64 == 0);
        let has_timing = hops.is_none() && (step != 0 || !is_as_long);
        let same_best = previous.choices.first().is_some_and(|best| best.token == slot.best().token);
        let sure_best = slot.best().cost == 0;
        let flag = |is_set: bool, flag: u8| if is_set { flag } else { 0 };
        let flags = flag(has_timing, HAS_TIMING) | flag(same_best, SAME_BEST) | flag(sure_best, SURE_BEST);
        bytes.push(flags | flag(hops.is_some(), SHORT_TIMING) | slot.choices.len() as u8);
        bytes.extend(hops);
        if has_timing {
            put(bytes, (step, slot.span.length().samples()));
        }
        for (rank, choice) in slot.choices.iter().enumerate() {
            if rank > 0 || !same_best {
                let place = previous.choices.iter().position(|other| other.token == choice.token);
                put(bytes, place.map_or(FIRST_TOKEN + choice.token, |place| place as Token));
            }
            if rank > 0 || !sure_best {
                bytes.push(choice.cost);
            }
        }
    }
}

/// The slots of `bytes` that begin within `wanted`; nothing if they are not what [`pack`] writes
/// for a vocabulary of `token_count`.
pub(crate) fn unpack(mut bytes: &[u8], start: Time, token_count: usize, wanted: Span) -> Option<Vec<Slot>> {
    let (mut previous, mut slots) = (before_first(start), Vec::new());
    while let Some(&flags) = bytes.split_off_first() {
        let (step, length) = match flags & (HAS_TIMING | SHORT_TIMING | UNUSED) {
            0 => (0, previous.span.length().samples()),
            SHORT_TIMING => {
                (HOP as i64 * i64::from(*bytes.split_off_first()?), previous.span.length().samples())
            }
            HAS_TIMING => take::<(i64, u64)>(&mut bytes)?,
            _ => return None,
        };
        let start = Time::from_samples(previous.span.end.samples().checked_add_signed(step)?);
        if start >= wanted.end {
            break;
        }
        let mut choices = ArrayVec::new();
        for rank in 0..(flags & COUNT).max(1) {
            let is_left_out = |flag: u8| rank == 0 && flags & flag != 0;
            let code: Token = if is_left_out(SAME_BEST) { 0 } else { take(&mut bytes)? };
            let token = match code.checked_sub(FIRST_TOKEN) {
                Some(token) => Some(token).filter(|&token| (token as usize) < token_count)?,
                None => previous.choices.get(code as usize)?.token,
            };
            let cost = if is_left_out(SURE_BEST) { 0 } else { *bytes.split_off_first()? };
            choices.try_push(Choice { token, cost }).ok()?;
        }
        previous = Slot { span: Span::new(start, start + Length::from_samples(length)), choices };
        if start >= wanted.start {
            slots.push(previous.clone());
        }
    }
    Some(slots)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unpacked(bytes: &[u8]) -> Option<Vec<Slot>> {
        unpack(bytes, Time::ZERO, 1, Span::new(Time::ZERO, Time::from_samples(1 << 20)))
    }

    #[test]
    fn every_timing_comes_back_and_a_step_of_whole_hops_takes_one_byte() {
        let slot = |start: i64, length: i64| {
            let [start, end] = [start, start + length].map(|at| Time::from_samples(at as u64));
            Slot::pruned(Span::new(start, end), &[0.0])
        };
        let hop = HOP as i64;
        let cases = [
            (0, 1280, 1),
            (hop, 1280, 2),
            (255 * hop, 1280, 2),
            (256 * hop, 1280, 6),
            (hop + 1, 1280, 5),
            (-hop, 1280, 5),
            (hop, 640, 5),
        ];
        for (step, length, size) in cases {
            let (slots, mut first, mut both) = ([slot(0, 1280), slot(1280 + step, length)], vec![], vec![]);
            pack(&slots[..1], Time::ZERO, &mut first);
            pack(&slots, Time::ZERO, &mut both);
            assert_eq!(
                (unpacked(&both).unwrap(), both.len() - first.len()),
                (slots.to_vec(), size),
                "{step}"
            );

            for foreign in [UNUSED, HAS_TIMING | SHORT_TIMING] {
                let mut changed = both.clone();
                changed[first.len()] |= foreign;
                assert_eq!(unpacked(&changed), None);
            }
        }
    }
}
