//! Makes up long recordings from pieces of real ones.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use earmark_engine::{Archive, Block, Length, Selection, SoundClass, Span, Time};
use earmark_sound::{Fingerprint, Survey};
use fastrand::Rng;

use crate::vary::Varier;

/// How long a sound class lasts.
const SEGMENT: Length = Length::from_millis(10_000);

#[derive(Args)]
pub struct Recipe {
    /// An archive of real recordings; repeat for more
    #[arg(long, required = true)]
    pub from: Vec<PathBuf>,
    /// How much audio there is to be
    #[arg(long)]
    pub hours: usize,
    /// The length of each recording
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u16).range(1..))]
    pub minutes: u16,
}

pub struct Synthesiser {
    real: Vec<Vec<Block>>,
    /// For each pitch, the real peaks that followed one; and how many there are in a second.
    peaks: (Vec<Vec<(u32, u8)>>, f64),
    varier: Varier,
    end: Time,
}

impl Recipe {
    pub fn count(&self) -> usize {
        self.hours * 60 / usize::from(self.minutes)
    }

    pub fn synthesiser(&self) -> Result<Synthesiser> {
        let (mut real, mut peaks, mut seconds) = (Vec::<Vec<Block>>::new(), Vec::new(), 0.0);
        for archive in &self.from {
            let archive = Archive::open(archive)?;
            for recording in archive.recordings(&Selection::default())? {
                real.push(archive.blocks(&recording, Span::ALL)?.collect::<Result<_, _>>()?);
                peaks.extend(Vec::from(archive.fingerprint(&recording).unwrap_or_default()));
                seconds += recording.length.seconds();
            }
        }
        let varier =
            Varier::new(&real.iter().flatten().next().context("those archives are empty")?.vocabulary);
        let (rate, end) = (peaks.len() as f64 / seconds, Time::from_seconds(60.0 * f64::from(self.minutes)));
        let mut followers = vec![Vec::new(); 256];
        for (peak, next) in peaks.iter().zip(peaks.iter().cycle().skip(1)) {
            followers[usize::from(peak.1)].push(*next);
        }
        Ok(Synthesiser { real, peaks: (followers, rate), varier, end })
    }
}

impl Synthesiser {
    /// Those of the recording `number`.
    pub fn blocks(&self, number: usize) -> impl Iterator<Item = Block> {
        let (mut rng, mut now) = (Rng::with_seed(number as u64), Time::ZERO);
        let story =
            move |story| &self.real[Rng::with_seed((number << 20 | story) as u64).usize(..self.real.len())];
        (0..).flat_map(story).map_while(move |block| {
            let block = (now < self.end).then(|| self.varier.vary(block, now, &mut rng))?;
            now = block.span.end;
            Some(block)
        })
    }

    /// Each peak of its fingerprint is one that followed the same pitch in real speech.
    pub fn survey(&self, number: usize) -> Survey {
        let (mut rng, mut survey) = (Rng::with_seed(number as u64), Survey::default());
        let (followers, rate) = &self.peaks;
        let next = |&(_, bin): &(u32, u8)| rng.choice(&followers[usize::from(bin)]).copied();
        let first = followers.iter().flatten().next().copied();
        let peaks: Vec<_> =
            std::iter::successors(first, next).take((rate * self.end.seconds()) as usize).collect();
        survey.repeats = Fingerprint::from(peaks).into();
        let starts = std::iter::successors(Some(Time::ZERO), |&start| {
            Some(start + SEGMENT).filter(|next| *next < self.end)
        });
        survey.classes =
            starts.map(|start| (Span::new(start, start + SEGMENT), SoundClass::Speech)).collect();
        survey.waveform.add(self.end, &[0.0]);
        survey
    }
}
