//! What cross-validation found.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::examples::Example;

const SCORE_BANDS: [f32; 7] = [0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1.01];

/// The hits of the set's own terms, down to the lowest band, as JSON lines.
pub fn write_hits(scored: &[(&Example, f32)], path: &Path) -> Result<()> {
    let mut lines = String::new();
    for (Example { hit, recording, is_own, .. }, score) in scored {
        if *score >= SCORE_BANDS[0] && *is_own {
            let (start, end) = (hit.span.start, hit.span.end);
            let line = json!({"query": hit.query, "recording": recording, "start": start, "end": end, "score": score, "heard": hit.heard});
            lines += &format!("{line}\n");
        }
    }
    Ok(std::fs::write(path, lines)?)
}

/// For each band of scores, how many hits were right, beside how many the scores promised.
pub fn print_reliability(name: &str, scored: &[(&Example, f32)]) {
    let judged = || scored.iter().filter_map(|&(example, score)| Some((example, score, example.is_right?)));
    let loss: f32 = judged()
        .map(|(_, score, is_right)| -(if is_right { score } else { 1.0 - score }).max(5e-4).ln())
        .sum();
    println!(
        "{name}: log loss {loss:.0}\n  scores       all terms: hits  promised  right   the set's: hits  promised  right"
    );
    for band in SCORE_BANDS.windows(2) {
        print!("  {:.2} to {:.2}", band[0], band[1].min(1.0));
        for only_own in [false, true] {
            let hits = judged().filter(|(example, score, _)| {
                (band[0]..band[1]).contains(score) && (!only_own || example.is_own)
            });
            let (count, promised, right) =
                hits.fold((0.0, 0.0, 0.0), |(count, promised, right), (_, score, is_right)| {
                    (count + 1.0, promised + score, right + f32::from(is_right))
                });
            let share = |total: f32| total / f32::max(count, 1.0);
            print!("{count:>16}{:>10.2}{:>7.2}  ", share(promised), share(right));
        }
        println!();
    }
}
