//! Finds where the subject changes: the division of a recording's pieces into stories that hold together best.
//!
//! A story scores by how well its pieces' meanings agree, which is the length of their sum, and by how
//! much better its own earlier words predict its later ones than news at large does. Each has a cost, and
//! dynamic programming finds the best total. Long stories wander, and news in brief does not, so the cost
//! is then set by how long the stories nearby turned out, and the division is made again.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::features::{Kind, for_each_feature};
use crate::model::news_at_large;
use crate::pieces::Piece;
use crate::vector::{add, direction, dot};

/// Costs are in lengths of one piece's meaning. This is a story's, before anything is known of its neighbours.
const FIRST_COST: f32 = 1.2;
/// After that it is the first of these, and the second times the logarithm of their mean length in pieces.
const COST_BY_LENGTH: (f32, f32) = (0.2, 0.4);
/// In pieces. A recording's ends may cut a story short, so one that touches them counts as at least this long.
const CUT_STORY: usize = 4;
/// On each side.
const NEIGHBOURS: usize = 3;
const REVISIONS: usize = 2;
/// What is gained for a nat of prediction.
const WORD_WEIGHT: f32 = 0.03;
/// News at large counts as this many words of a story.
const BACKGROUND: f32 = 300.0;
/// A word that is commoner than this says nothing of the subject.
const COMMONEST: f32 = 1.5e-3;
/// Runs of characters overlap, so each counts for less than a word.
const GRAM_WEIGHT: f32 = 0.6;
/// A piece shorter than this many columns counts for less.
const FULL_SIZE: f32 = 60.0;
/// In pieces: about 40 minutes.
const LONGEST_STORY: usize = 500;
/// The cosine of two hearings of one sentence is above this.
const SAME_WORDS: f32 = 0.9;
/// In pieces. What comes again sooner is a speaker repeating a point.
const SHORTEST_CYCLE: usize = 4;
/// In seconds. No story goes on after this long without a word.
const LONGEST_PAUSE: f32 = 30.0;

/// More where speech runs on, and less after a long pause.
fn cost_of_pause(piece: &Piece) -> f32 {
    0.3 * (1.0 - piece.pause / 0.3).max(0.0) - 0.4 * ((piece.pause - 2.0) / 4.0).clamp(0.0, 1.0)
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
                        let texts = vocabulary
                            .place(feature)
                            .map_or(0, |place| vocabulary.features[place as usize].1);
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

/// For each piece, the latest earlier one that it says again, if the next piece carries that on. Rolling news
/// repeats whole stories, and a stretch that held both airings would seem to agree with itself perfectly.
fn echoes(directions: &[Vec<f32>]) -> Vec<Option<usize>> {
    let are_same =
        |a: usize, b: usize| directions.get(b).is_some_and(|its| dot(&directions[a], its) > SAME_WORDS);
    let echo = |at: usize| {
        let mut earlier = (at.saturating_sub(LONGEST_STORY)..at.saturating_sub(SHORTEST_CYCLE)).rev();
        earlier.find(|&first| are_same(first, at) && are_same(first + 1, at + 1))
    };
    (0..directions.len()).into_par_iter().map(echo).collect()
}

/// For each piece, the scores of the stories that could start there, shortest first.
fn scores(pieces: &[Piece]) -> Vec<Vec<f32>> {
    let (words, centre) = (Words::new(pieces), &news_at_large().centre);
    let directions: Vec<_> = pieces.iter().map(|piece| direction(centre, &piece.meaning)).collect();
    let echoes = echoes(&directions);
    let from = |counts: &mut Vec<f32>, start: usize| {
        let later = (start + 1..pieces.len()).take(LONGEST_STORY - 1).take_while(|&at| {
            pieces[at].pause < LONGEST_PAUSE && echoes[at].is_none_or(|first| first < start)
        });
        let reach = start..start + 1 + later.count();
        let (mut sum, mut seen, mut nats) = (vec![0.0; centre.len()], 0.0, 0.0);
        let up_to = |last: usize| {
            add(&mut sum, (pieces[last].size / FULL_SIZE).min(1.0), &directions[last]);
            for &word in &words.of_pieces[last] {
                let (probability, weight) = words.kinds[word];
                nats += weight * ((counts[word] / probability + BACKGROUND) / (seen + BACKGROUND)).ln();
            }
            words.of_pieces[last].iter().for_each(|&word| counts[word] += 1.0);
            seen += words.of_pieces[last].len() as f32;
            dot(&sum, &sum).sqrt() + WORD_WEIGHT * nats - cost_of_pause(&pieces[start])
        };
        let scores = reach.clone().map(up_to).collect();
        words.of_pieces[reach].iter().flatten().for_each(|&word| counts[word] = 0.0);
        scores
    };
    (0..pieces.len()).into_par_iter().map_init(|| vec![0.0; words.kinds.len()], from).collect()
}

/// The division with the best total, where `costs` are those of starting at each piece.
fn best_division(scores: &[Vec<f32>], costs: &[f32]) -> Vec<Range<usize>> {
    // For each place, the best total for the pieces before it, and where their last story starts.
    let mut best = vec![(f64::MIN, 0); scores.len() + 1];
    best[0].0 = 0.0;
    for (start, scores) in scores.iter().enumerate() {
        for (end, score) in (start + 1..).zip(scores) {
            let total = best[start].0 + f64::from(score - costs[start]);
            if total > best[end].0 {
                best[end] = (total, start);
            }
        }
    }
    let ends = std::iter::successors(Some(scores.len()), |&end| Some(best[end].1)).take_while(|&end| end > 0);
    let mut stories: Vec<_> = ends.map(|end| best[end].1..end).collect();
    stories.reverse();
    stories
}

/// The stories of encoded `pieces`, in order.
pub(crate) fn divide(pieces: &[Piece]) -> Vec<Range<usize>> {
    let (scores, mut costs) = (scores(pieces), vec![FIRST_COST; pieces.len()]);
    let likely_length = |story: &Range<usize>| match story.start == 0 || story.end == pieces.len() {
        true => story.len().max(CUT_STORY),
        false => story.len(),
    };
    for _ in 0..REVISIONS {
        let stories = best_division(&scores, &costs);
        for (place, story) in stories.iter().enumerate() {
            let near = &stories[place.saturating_sub(NEIGHBOURS)..stories.len().min(place + NEIGHBOURS + 1)];
            let length = near.iter().map(likely_length).sum::<usize>() as f32 / near.len() as f32;
            costs[story.clone()].fill(COST_BY_LENGTH.0 + COST_BY_LENGTH.1 * length.ln());
        }
    }
    best_division(&scores, &costs)
}
