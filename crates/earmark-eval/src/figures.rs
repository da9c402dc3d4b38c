//! The measures of a search.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::Alignment;
use crate::alignment::Judged;

/// What a false alarm costs beside a miss: NIST's cost of 0.1, value of 1 and prior of 0.0001.
const BETA: f64 = 999.9;

/// The figures for some terms. One that cannot be worked out, such as the recall of terms that were
/// never spoken, is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// `all`, a group's name, or one term.
    pub group: String,
    /// How many terms.
    pub terms: usize,
    /// How often they were spoken.
    pub spoken: usize,
    /// Accepted hits that were right.
    pub correct: usize,
    /// And those that were wrong.
    pub false_alarms: usize,
    /// How many of those were of terms that were never spoken, which cost the ATWV nothing.
    pub absent_false_alarms: usize,
    /// The term-weighted value of the accepted hits: 1 is perfect, and no hits give 0.
    pub atwv: Option<f64>,
    /// That of all hits, at the best single threshold.
    pub mtwv: Option<f64>,
    /// That threshold.
    pub mtwv_threshold: Option<f64>,
    /// The share of occurrences that were found.
    pub recall: Option<f64>,
    /// The share of accepted hits that were right.
    pub precision: Option<f64>,
    /// The share of occurrences missed, at the threshold where it equals the share of hits that are
    /// wrong. `None` if even the lowest score has fewer false alarms than misses.
    pub equal_error_rate: Option<f64>,
    /// False alarms in an hour of audio, for all these terms together.
    pub false_alarms_per_hour: f64,
    /// And for each term.
    pub false_alarms_per_term_hour: f64,
}

/// What accepting some of the hits gives.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Point {
    /// The lowest score among them.
    pub threshold: f64,
    pub correct: usize,
    pub false_alarms: usize,
    /// Means over the terms that were spoken.
    pub detection_probability: f64,
    pub false_alarm_probability: f64,
}

impl Point {
    fn value(&self) -> f64 {
        self.detection_probability - BETA * self.false_alarm_probability
    }
}

/// The hits of some terms.
pub(crate) struct Subset<'a> {
    alignment: &'a Alignment<'a>,
    terms: Vec<usize>,
    /// Highest score first.
    hits: Vec<Judged>,
}

impl Subset<'_> {
    /// The point after each of `hits` in turn.
    fn points<'a>(&self, hits: impl Iterator<Item = &'a Judged>) -> impl Iterator<Item = Point> {
        let Alignment { occurrences, reference, .. } = self.alignment;
        let present = self.terms.iter().filter(|&&term| occurrences[term] > 0).count() as f64;
        hits.scan(Point::default(), move |point, hit| {
            let spoken = occurrences[hit.term] as f64;
            point.threshold = hit.score;
            if hit.is_right {
                point.correct += 1;
                point.detection_probability += 1.0 / spoken / present;
            } else {
                point.false_alarms += 1;
                point.false_alarm_probability +=
                    if spoken > 0.0 { 1.0 / (reference.trials - spoken).max(1.0) / present } else { 0.0 };
            }
            Some(*point)
        })
    }

    /// The point at each distinct score.
    pub fn curve(&self) -> Vec<Point> {
        let points: Vec<_> = self.points(self.hits.iter()).collect();
        points.chunk_by(|a, b| a.threshold == b.threshold).map(|tied| tied[tied.len() - 1]).collect()
    }

    pub fn accepted(&self) -> Point {
        self.points(self.hits.iter().filter(|hit| hit.is_accepted)).last().unwrap_or_default()
    }

    pub fn spoken(&self) -> usize {
        self.terms.iter().map(|&term| self.alignment.occurrences[term]).sum()
    }

    pub fn term_hours(&self) -> f64 {
        self.terms.len().max(1) as f64 * self.alignment.reference.trials.max(1.0) / 3600.0
    }

    fn figures(&self, group: &str) -> Figures {
        let (accepted, curve, spoken) = (self.accepted(), self.curve(), self.spoken());
        let share = |part: usize, whole: usize| (whole > 0).then(|| part as f64 / whole as f64);
        let best = curve
            .iter()
            .rev()
            .filter(|point| point.value() > 0.0)
            .max_by(|a, b| a.value().total_cmp(&b.value()));
        let is_absent = |hit: &&Judged| hit.is_accepted && self.alignment.occurrences[hit.term] == 0;
        let false_alarms_per_term_hour = accepted.false_alarms as f64 / self.term_hours();
        Figures {
            group: group.to_owned(),
            terms: self.terms.len(),
            spoken,
            correct: accepted.correct,
            false_alarms: accepted.false_alarms,
            absent_false_alarms: self.hits.iter().filter(is_absent).count(),
            atwv: (spoken > 0).then(|| accepted.value()),
            mtwv: (spoken > 0).then(|| best.map_or(0.0, Point::value)),
            mtwv_threshold: best.map(|point| point.threshold),
            recall: share(accepted.correct, spoken),
            precision: share(accepted.correct, accepted.correct + accepted.false_alarms),
            equal_error_rate: equal_error_rate(&curve, spoken),
            false_alarms_per_hour: false_alarms_per_term_hour * self.terms.len() as f64,
            false_alarms_per_term_hour,
        }
    }
}

/// The two shares are equal where there are as many hits as occurrences. Ties are shared out evenly.
fn equal_error_rate(curve: &[Point], spoken: usize) -> Option<f64> {
    let count = |point: &Point| point.correct + point.false_alarms;
    let at = curve.iter().position(|point| count(point) >= spoken).filter(|_| spoken > 0)?;
    let (before, after) = (at.checked_sub(1).map_or(Point::default(), |at| curve[at]), curve[at]);
    let part = (spoken - count(&before)) as f64 / (count(&after) - count(&before)) as f64;
    Some(1.0 - (before.correct as f64 + part * (after.correct - before.correct) as f64) / spoken as f64)
}

impl Alignment<'_> {
    pub(crate) fn all(&self) -> Subset<'_> {
        Subset { alignment: self, terms: (0..self.occurrences.len()).collect(), hits: self.hits.clone() }
    }

    /// The figures for all the terms together.
    pub fn figures(&self) -> Figures {
        self.all().figures("all")
    }

    /// The figures for each group of terms, in the order of their names.
    pub fn figures_by_group(&self) -> Vec<Figures> {
        self.figures_by(|term| Some((0, self.reference.terms[term].group.as_deref()?)))
    }

    /// The figures for each term.
    pub fn figures_by_term(&self) -> Vec<Figures> {
        self.figures_by(|term| Some((term, &self.reference.terms[term].text)))
    }

    fn figures_by<'a>(&self, group_of: impl Fn(usize) -> Option<(usize, &'a str)>) -> Vec<Figures> {
        let mut groups = BTreeMap::new();
        for (term, group) in (0..self.occurrences.len()).filter_map(|term| Some((term, group_of(term)?))) {
            groups
                .entry(group)
                .or_insert(Subset { alignment: self, terms: Vec::new(), hits: Vec::new() })
                .terms
                .push(term);
        }
        for hit in &self.hits {
            if let Some(subset) = group_of(hit.term).and_then(|group| groups.get_mut(&group)) {
                subset.hits.push(*hit);
            }
        }
        groups.iter().map(|((_, name), subset)| subset.figures(name)).collect()
    }
}
