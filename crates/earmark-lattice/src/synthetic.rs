//! Made-up lattices, for testing whatever reads lattices without running a model.
//!
//! Text is cut into tokens of two bytes, so that some split a character. `[a|b:0.3]` is one slot
//! whose best token is `a`, with the rival `b` at probability 0.3. A word `...` is a 3 s pause.

use std::sync::Arc;

use earmark_audio::{Length, Span, Time};

use crate::{Block, Choice, Coverage, Slot, SlotKind, Token, Vocabulary};

/// A CTC-like lattice of `text`: 80 ms frames, with a blank after each token.
pub fn frames(text: &str) -> Block {
    build(text, SlotKind::Frame { blank: 0 })
}

/// A Whisper-like lattice of `text`: one slot for each token, of uneven lengths, with no blanks.
pub fn steps(text: &str) -> Block {
    build(text, SlotKind::Step)
}

/// As [`steps`], in the language whose code is `language`.
pub fn steps_in(language: &str, text: &str) -> Block {
    Block { language: language.into(), ..steps(text) }
}

/// `blocks` as one recording, each moved to start where the one before ends.
pub fn in_turn(blocks: impl IntoIterator<Item = Block>) -> Vec<Block> {
    let mut offset = Length::ZERO;
    let follow = |mut block: Block| {
        for span in block.slots.iter_mut().map(|slot| &mut slot.span).chain([&mut block.span]) {
            *span = Span::new(span.start + offset, span.end + offset);
        }
        offset = block.span.end.since(Time::ZERO);
        block
    };
    blocks.into_iter().map(follow).collect()
}

type Rivals = Vec<(Vec<u8>, f32)>;

fn build(text: &str, slot_kind: SlotKind) -> Block {
    let mut vocabulary = Vocabulary { model: "synthetic".to_owned(), slot_kind, tokens: vec![Vec::new()] };
    let (mut slots, mut now) = (Vec::new(), Time::from_millis(400));
    for word in text.split_whitespace() {
        if word == "..." {
            now += Length::from_millis(3000);
            continue;
        }
        for rivals in tokens_of(word) {
            let choices =
                rivals.into_iter().map(|(bytes, p)| Choice::new(intern(&mut vocabulary, bytes), p.ln()));
            let mut row = vec![(choices.collect(), 80)];
            match slot_kind {
                SlotKind::Frame { blank } => row.push(([Choice::new(blank, 0.0)].into_iter().collect(), 80)),
                SlotKind::Step => row[0].1 = 60 + slots.len() as u64 % 5 * 40,
            }
            for (choices, millis) in row {
                let span = Span::new(now, now + Length::from_millis(millis));
                slots.push(Slot { span, choices });
                now = span.end;
            }
        }
    }
    let (span, vocabulary) = (Span::new(Time::ZERO, now), Arc::new(vocabulary));
    Block { span, coverage: Coverage::Heard, language: "en".into(), vocabulary, unix_millis: None, slots }
}

fn tokens_of(word: &str) -> Vec<Rivals> {
    let mut tokens: Vec<Rivals> = Vec::new();
    for (place, part) in word.split(['[', ']']).enumerate() {
        if place % 2 == 0 {
            tokens.extend(part.as_bytes().chunks(2).map(|bytes| vec![(bytes.to_vec(), 1.0)]));
        } else {
            let (best, rest) = part.split_once('|').expect("a slot is written [best|rival:probability]");
            let (rival, probability) = rest.split_once(':').expect("a rival has a probability");
            let probability: f32 = probability.parse().expect("a probability is a number");
            tokens.push(vec![(best.into(), 1.0 - probability), (rival.into(), probability)]);
        }
    }
    for (bytes, _) in &mut tokens[0] {
        bytes.insert(0, b' ');
    }
    tokens
}

fn intern(vocabulary: &mut Vocabulary, bytes: Vec<u8>) -> Token {
    let known = vocabulary.tokens.iter().position(|token| *token == bytes);
    known.unwrap_or_else(|| {
        vocabulary.tokens.push(bytes);
        vocabulary.tokens.len() - 1
    }) as Token
}
