//! Pairs hits with occurrences, one to one: the most pairs, and then the highest scores.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::Path;

use earmark_audio::{Span, Time};

use crate::nist::same_name;
use crate::reference::{composed, is_within};
use crate::{Detection, Error, Reference, TOLERANCE};

/// A hit that counts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Judged {
    /// A place in the reference's terms.
    pub term: usize,
    pub score: f64,
    pub is_accepted: bool,
    pub is_right: bool,
}

/// Hits, each judged right or wrong.
#[derive(Clone, Debug)]
pub struct Alignment<'a> {
    pub(crate) reference: &'a Reference,
    /// Highest score first.
    pub(crate) hits: Vec<Judged>,
    /// For each term, how often it was spoken.
    pub(crate) occurrences: Vec<usize>,
    outside: usize,
}

impl<'a> Alignment<'a> {
    /// Judges `detections`. It is an error if one names a term that the reference lacks, or a
    /// recording, unless an ecf chose the recordings.
    pub fn new(reference: &'a Reference, detections: &[Detection]) -> Result<Self, Error> {
        let (mut by_id, mut by_text) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (place, term) in reference.terms.iter().enumerate() {
            by_id.insert(composed(&term.id), vec![place]);
            by_text.entry(composed(&term.text)).or_default().push(place);
        }
        let (mut groups, mut outside) = (BTreeMap::<_, Vec<_>>::new(), 0);
        let mut recordings = HashMap::new();
        for hit in detections {
            let refuse =
                |problem| Error::new(format!("the hit of {:?} in {}", hit.term, hit.recording), problem);
            let terms =
                by_id.get(&composed(&hit.term)).filter(|_| hit.is_id).or(by_text.get(&composed(&hit.term)));
            let terms = terms.ok_or_else(|| {
                refuse("its term is not among those scored; give the list that was searched for")
            })?;
            match reference.channel(&hit.recording, hit.channel) {
                Some(channel) if reference.scores(channel, hit.span) => {
                    let known = *recordings.entry(&channel.0).or_insert(&hit.recording);
                    if Path::new(known).parent() != Path::new(&hit.recording).parent() {
                        return Err(same_name(known, &hit.recording));
                    }
                    terms
                        .iter()
                        .for_each(|&term| groups.entry((term, channel.clone())).or_default().push(hit));
                }
                None if !reference.is_subset => {
                    return Err(refuse(
                        "its recording is not in the reference, which names one by its file's stem",
                    ));
                }
                _ => outside += 1,
            }
        }

        let mut judged = Vec::new();
        for (key, mut hits) in groups {
            hits.sort_by(|a, b| b.is_accepted.cmp(&a.is_accepted).then(b.score.total_cmp(&a.score)));
            let mut pairs = Pairs::new(reference.spoken.get(&key).cloned().unwrap_or_default());
            for &Detection { span, score, is_accepted, .. } in hits {
                let is_right = reference.longest_hit.is_none_or(|longest| span.length() <= longest)
                    && pairs.add(span.middle());
                if is_right || !reference.is_unscored_in(Some(key.0), &key.1, span.middle()) {
                    judged.push(Judged { term: key.0, score, is_accepted, is_right });
                }
            }
        }
        judged.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut occurrences = vec![0; reference.terms.len()];
        reference.spoken.iter().for_each(|((term, _), spans)| occurrences[*term] += spans.len());
        Ok(Self { reference, hits: judged, occurrences, outside })
    }

    /// How many hits were dropped because they lie outside the ecf's excerpts.
    pub fn outside(&self) -> usize {
        self.outside
    }
}

/// One term's occurrences in one channel. A hit that has been paired stays paired, so if the best
/// come first, the pairing is the largest at every threshold.
struct Pairs {
    /// In the order in which they start.
    spans: Vec<Span>,
    /// For each, the latest end so far.
    reaches: Vec<Time>,
    /// For each, the middle of its hit.
    hits: Vec<Option<Time>>,
}

impl Pairs {
    fn new(mut spans: Vec<Span>) -> Self {
        spans.sort_by_key(|span| span.start);
        let reaches = spans.iter().scan(Time::ZERO, |reach, span| {
            *reach = span.end.max(*reach);
            Some(*reach)
        });
        Self { reaches: reaches.collect(), hits: vec![None; spans.len()], spans }
    }

    /// Pairs the hit at `middle`, if need be by moving others along, and says whether it could.
    fn add(&mut self, middle: Time) -> bool {
        // For each occurrence that has been reached: the hit that would move to it, and from where.
        let (mut moves, mut queue) = (HashMap::new(), VecDeque::from([(middle, None)]));
        while let Some((middle, from)) = queue.pop_front() {
            let first = self.reaches.partition_point(|&reach| reach + TOLERANCE < middle);
            let nearby =
                (first..self.spans.len()).take_while(|&at| self.spans[at].start <= middle + TOLERANCE);
            for at in nearby.filter(|&at| is_within(self.spans[at], middle)).collect::<Vec<_>>() {
                if *moves.entry(at).or_insert((middle, from)) != (middle, from) {
                    continue;
                }
                let Some(other) = self.hits[at] else {
                    for at in std::iter::successors(Some(at), |at| moves[at].1) {
                        self.hits[at] = Some(moves[&at].0);
                    }
                    return true;
                };
                queue.push_back((other, Some(at)));
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use earmark_audio::Length;

    /// Hits in time order, each taking the span that ends first, make the most pairs.
    fn most_pairs(mut spans: Vec<Span>, mut middles: Vec<Time>) -> usize {
        middles.sort();
        spans.sort_by_key(|span| span.end);
        middles.retain(|&middle| {
            spans.iter().position(|&span| is_within(span, middle)).map(|at| spans.remove(at)).is_some()
        });
        middles.len()
    }

    #[test]
    fn the_pairing_is_the_largest_at_every_threshold() {
        for seed in 0..300 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let starts: Vec<_> = (0..rng.usize(..12)).map(|_| Time::from_millis(rng.u64(..8000))).collect();
            let spans: Vec<_> = starts
                .iter()
                .map(|&start| Span::new(start, start + Length::from_millis(rng.u64(..1500))))
                .collect();
            let (mut pairs, mut middles, mut count) = (Pairs::new(spans.clone()), Vec::new(), 0);
            for _ in 0..15 {
                middles.push(Time::from_millis(100 * rng.u64(..90)));
                count += usize::from(pairs.add(middles[middles.len() - 1]));
                assert_eq!(count, most_pairs(spans.clone(), middles.clone()), "seed {seed}");
            }
        }
    }
}
