//! `earmark segment` and `denoise`.

use std::num::NonZeroUsize;

use anyhow::Result;
use earmark_engine::{Event, SegmentRecord, Source};

use crate::Outcome;
use crate::arguments::{Denoise, Listening, Location, Segment};
use crate::output::printable;
use crate::session::Session;

pub fn segment(
    Segment { sources, track, printing, recall }: Segment,
    location: &Location,
) -> Result<Outcome> {
    let flags = Listening { track: track.track, ..Listening::default() };
    let (mut session, input) = Session::start(sources, &flags, recall.open(location)?.0.as_ref());
    session.expects_words = false;
    session.print(printing.format.header::<SegmentRecord>())?;
    for event in session.engine.segments(input) {
        let Some(Event::Found(recording, segment)) = session.follow(event)? else { continue };
        session.print(printing.format.line(&SegmentRecord::new(&recording, &segment)).unwrap_or_else(
            || {
                let (class, repeat) = (
                    format!("{:?}", segment.class).to_lowercase(),
                    if segment.is_repeat { ", aired before" } else { "" },
                );
                format!("{}  {}  {class}{repeat}", printable(&recording.source), segment.span)
            },
        ))?;
    }
    Ok(session.end(Outcome::Done))
}

pub fn denoise(Denoise { source, output, force, track }: Denoise) -> Result<Outcome> {
    earmark_engine::denoise(
        &Source::parse(source),
        track.track.unwrap_or(NonZeroUsize::MIN),
        &output,
        force,
    )?;
    Ok(Outcome::Done)
}
