//! Turns one tape's sound into blocks as it comes. These are the stages of a file, with one difference: the
//! sound classes do not hold the audio back, so a window is skipped only if all of it already seems skippable.

use std::collections::VecDeque;

use earmark_audio::{Length, Piece, Segmenter, Span, Time, Window};
use earmark_lattice::{Block, Coverage, join_overlap};
use earmark_sound::{ClassModel, Sorter, SoundClass, Survey};

use crate::Language;
use crate::detection::Expectation;
use crate::error::CRASHED;
use crate::shortfall::Shortfall;
use crate::stream::skipped_as;
use crate::workers::Workers;

/// The end of a window that the sorter need not have reached.
const UNSORTED: Length = Length::from_millis(500);

pub(super) struct Ear<'a> {
    workers: &'a Workers,
    expectation: Expectation<'a>,
    skips: bool,
    segmenter: Segmenter,
    sorter: Option<Sorter>,
    /// The settled seconds that no window has passed yet, each with its class if it is skippable.
    seconds: VecDeque<(Span, Option<SoundClass>)>,
    /// Where the next sample falls.
    pub position: Time,
    pub blocks: Vec<Block>,
    /// Whether the last block's end has yet to be settled with the next one's start.
    is_unjoined: bool,
    pub survey: Survey,
    pub shortfall: Shortfall,
    /// Why the last window that was not listened to was not.
    pub fault: Option<String>,
}

impl<'a> Ear<'a> {
    /// An ear at the start of a tape, of which `blocks` have been heard already.
    pub fn new(workers: &'a Workers, language: Option<&Language>, skips: bool, blocks: Vec<Block>) -> Self {
        let (expectation, segmenter) = (Expectation::new(workers, language), Segmenter::new(end_of(&blocks)));
        let (sorter, seconds, position, is_unjoined, survey, shortfall, fault) = Default::default();
        Self {
            workers,
            expectation,
            skips,
            segmenter,
            sorter,
            seconds,
            position,
            blocks,
            is_unjoined,
            survey,
            shortfall,
            fault,
        }
    }

    /// Where the blocks end.
    pub fn heard(&self) -> Time {
        end_of(&self.blocks)
    }

    /// The blocks that will not change.
    pub fn settled(&self) -> &[Block] {
        &self.blocks[..self.blocks.len() - usize::from(self.is_unjoined)]
    }

    pub fn is_whispered(&self) -> bool {
        self.expectation.is_whispered()
    }

    pub fn push(&mut self, piece: Piece) {
        let Piece::Samples(samples) = piece else { return self.pass_over(piece.length(), Coverage::Damaged) };
        let sorter = self
            .sorter
            .get_or_insert_with(|| Sorter::new(&ClassModel::default(), self.position, &mut self.survey));
        let seconds = sorter.push(Some(&samples), &mut self.survey);
        self.take_seconds(seconds);
        let known = self.heard().since(self.position).samples() as usize;
        self.segmenter.push(&samples[known.min(samples.len())..]);
        self.position += Length::of(&samples);
    }

    fn take_seconds(&mut self, seconds: Vec<earmark_sound::Second>) {
        self.seconds
            .extend(seconds.iter().map(|second| (second.span, second.is_skippable.then_some(second.class))));
        let heard = self.heard();
        self.seconds.retain(|(span, _)| span.end > heard);
    }

    /// Hears the windows that have waited for `wait`; or if it is in a hurry, one of whatever there is.
    pub fn listen(&mut self, wait: Length, hurries: bool) {
        let shape = |ear: &Self| ear.expectation.shape().within(wait);
        while let Some(window) = self.segmenter.pop(shape(self)) {
            self.hear(window);
        }
        let shape = shape(self);
        if let Some(window) = hurries.then(|| self.segmenter.hurry(shape)).flatten() {
            self.hear(window);
        }
    }

    /// Hears all that it has, and then accounts for `length` of which it has no audio.
    pub fn pass_over(&mut self, length: Length, coverage: Coverage) {
        let seconds = self.sorter.take().map(|mut sorter| sorter.push(None, &mut self.survey));
        self.take_seconds(seconds.unwrap_or_default());
        self.segmenter.end();
        while let Some(window) = self.segmenter.pop(self.expectation.shape()) {
            self.hear(window);
        }
        self.position += length;
        if self.position > self.heard() {
            self.add(Block::empty(Span::new(self.heard(), self.position), coverage), false);
        }
        self.segmenter = Segmenter::new(self.heard());
    }

    fn hear(&mut self, window: Window) {
        let (span, overlaps_next) = (window.span, window.overlaps_next);
        let unheard = if window.samples.is_empty() {
            Some(Coverage::Skipped)
        } else {
            self.skippable(span).map(skipped_as)
        };
        let blocks =
            unheard.map_or_else(|| self.recognise(window), |coverage| vec![Block::empty(span, coverage)]);
        for (left, block) in (0..blocks.len()).rev().zip(blocks) {
            self.add(block, overlaps_next && left == 0);
        }
    }

    fn recognise(&mut self, window: Window) -> Vec<Block> {
        let span = window.span;
        let expected = self.expectation.of(&window).map_err(|error| error.to_string());
        let crashed = |_| CRASHED.to_owned();
        match expected.and_then(|expected| self.workers.submit(window, expected).recv().map_err(crashed)) {
            Ok(recognised) => {
                self.fault =
                    recognised.shortfall.missing_model().map(ToString::to_string).or(self.fault.take());
                self.shortfall.add(recognised.shortfall);
                recognised.blocks
            }
            Err(fault) => {
                self.fault = Some(fault);
                vec![Block::empty(span, Coverage::NotListened)]
            }
        }
    }

    fn skippable(&self, span: Span) -> Option<SoundClass> {
        let seconds = self.seconds.iter().copied().chain(self.sorter.iter().flat_map(Sorter::forecast));
        let within: Vec<_> = seconds.filter(|(second, _)| second.overlaps(span)).collect();
        let &(last, class) = within.last()?;
        class.filter(|_| {
            self.skips && last.end + UNSORTED >= span.end && within.iter().all(|(_, class)| class.is_some())
        })
    }

    fn add(&mut self, mut block: Block, overlaps_next: bool) {
        if let Some(previous) = self.blocks.last_mut().filter(|_| self.is_unjoined) {
            join_overlap(previous, &mut block);
        }
        self.blocks.push(block);
        self.is_unjoined = overlaps_next;
    }
}

fn end_of(blocks: &[Block]) -> Time {
    blocks.last().map_or(Time::ZERO, |block| block.span.end)
}
