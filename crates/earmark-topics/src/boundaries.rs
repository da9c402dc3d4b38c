//! Finds where the subject changes: the division of a recording's pieces into stories that hold together best.
//!
//! A story scores by how well its pieces' meanings agree, which is the length of their sum, and by how
//! much better its own earlier words predict its later ones than news at large does. Each costs a fixed
//! amount. Dynamic programming finds the best total, so nothing assumes how long a story is.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::features::{Kind, for_each_feature};
use crate::model::news_at_large;
use crate::pieces::Piece;
use crate::vector::{add, direction, dot};

/// In lengths of one piece's meaning.
const STORY_COST: f32 = 1.45;
/// Likewise, for a nat of prediction.
const WORD_WEIGHT: f32 = 0.03;
/// News at large counts as this many words of a story.
const BACKGROUND: f32 = 300.0;
/// A word that is commoner than this says nothing of the subject.
const COMMONEST: f32 = 1.5e-3;
/// Runs of characters overlap, so each counts for less than a word.
const GRAM_WEIGHT: f32 = 0.6;
/// A piece shorter than this many columns counts for less.
const FULL_SIZE: f32 = 80.0;
/// In pieces: about 45 minutes.
const LONGEST_STORY: usize = 400;
/// In seconds. No story goes on after this long without a word.
const LONGEST_PAUSE: f32 = 30.0;

/// More where speech runs on, and less after a long pause.
fn cost_of_starting(piece: &Piece) -> f32 {
    STORY_COST + 0.3 * (1.0 - piece.pause / 0.3).max(0.0) - 0.4 * ((piece.pause - 2.0) / 4.0).clamp(0.0, 1.0)
}

/// The words that bear on the subject.
struct Words {
    /// Those of each piece, as places in `kinds`.
    of_pieces: Vec<Vec<usize>>,
    /// For each distinct word, its probability in news at large, and its weight.
    kinds: Vec<(f32, f32)>,
}

impl Words {
    fn new(pieces: &[Piece]) -> Self {
        let is_used = |feature: &str| Kind::of_feature(feature) == Kind::Word || feature.chars().count() == 2;
        let (vocabulary, mut totals) = (&news_at_large().vocabulary, [0.0; 3]);
        for (feature, texts) in vocabulary.features.iter().filter(|(feature, _)| is_used(feature)) {
            totals[Kind::of_feature(feature) as usize] += *texts as f32;
        }
        let (mut places, mut kinds) = (FxHashMap::<Box<str>, usize>::default(), Vec::new());
        let words_of = |piece: &Piece| {
            let mut words = Vec::new();
            for_each_feature(&piece.text, |feature| {
                if is_used(feature) {
                    let place = *places.entry(feature.into()).or_insert_with(|| {
                        let texts = vocabulary.place(feature).map_or(0, |place| vocabulary.features[place as usize].1);
                        let kind = Kind::of_feature(feature);
                        let weight = if kind == Kind::Word { 1.0 } else { GRAM_WEIGHT };
                        kinds.push(((texts as f32 + 0.75) / totals[kind as usize], weight));
                        kinds.len() - 1
                    });
                    words.extend((kinds[place].0 < COMMONEST).then_some(place));
                }
            });
            words
        };
        Self { of_pieces: pieces.iter().map(words_of).collect(), kinds }
    }
}

/// The stories of encoded `pieces`, in order.
pub(crate) fn divide(pieces: &[Piece]) -> Vec<Range<usize>> {
    let (words, centre) = (Words::new(pieces), &news_at_large().centre);
    let directions: Vec<_> = pieces.iter().map(|piece| direction(centre, &piece.meaning)).collect();
    // For each place, the best total for the pieces before it, and where their last story starts.
    let (mut best, mut counts) = (vec![(f64::MIN, 0); pieces.len() + 1], vec![0.0; words.kinds.len()]);
    best[0].0 = 0.0;
    for start in 0..pieces.len() {
        let later = pieces[start + 1..].iter().take(LONGEST_STORY - 1).take_while(|piece| piece.pause < LONGEST_PAUSE);
        let reach = start..start + 1 + later.count();
        let (mut sum, mut seen, mut nats) = (vec![0.0; centre.len()], 0.0, 0.0);
        for last in reach.clone() {
            add(&mut sum, (pieces[last].size / FULL_SIZE).min(1.0), &directions[last]);
            for &word in &words.of_pieces[last] {
                let (probability, weight) = words.kinds[word];
                nats += weight * ((counts[word] / probability + BACKGROUND) / (seen + BACKGROUND)).ln();
            }
            words.of_pieces[last].iter().for_each(|&word| counts[word] += 1.0);
            seen += words.of_pieces[last].len() as f32;
            let total = best[start].0 + f64::from(dot(&sum, &sum).sqrt() + WORD_WEIGHT * nats - cost_of_starting(&pieces[start]));
            if total > best[last + 1].0 {
                best[last + 1] = (total, start);
            }
        }
        words.of_pieces[reach].iter().flatten().for_each(|&word| counts[word] = 0.0);
    }
    let ends = std::iter::successors(Some(pieces.len()), |&end| Some(best[end].1)).take_while(|&end| end > 0);
    let mut stories: Vec<_> = ends.map(|end| best[end].1..end).collect();
    stories.reverse();
    stories
}
