//! `earmark transcript`.

use anyhow::{Result, ensure};
use earmark_engine::eval::nist_name;
use earmark_engine::{Cue, Cues, Event, Recording, Word, WordRecord};

use crate::Outcome;
use crate::arguments::{Location, Transcript, TranscriptFormat};
use crate::output::{Format, printable};
use crate::session::Session;

pub fn run(
    Transcript { source, format, listening, recall }: Transcript,
    location: &Location,
) -> Result<Outcome> {
    let records = match format {
        TranscriptFormat::Jsonl => Format::Jsonl,
        TranscriptFormat::Csv => Format::Csv,
        _ => Format::Text,
    };
    let (mut session, input) = Session::start([source], &listening, recall.open(location)?.0.as_ref());
    session.print(records.header::<WordRecord>())?;
    let (mut cues, mut cue_count) = (Cues::default(), 0);
    let mut show_cue = |cue: Cue| {
        cue_count += 1;
        match format {
            TranscriptFormat::Srt => cue.to_srt(cue_count),
            TranscriptFormat::Vtt => cue.to_vtt(),
            _ => format!("{}  {}", cue.span.start, printable(cue.text())),
        }
    };
    for event in session.engine.transcribe(input) {
        let line = match session.follow(event)? {
            Some(Event::Opened(recording)) => heading(&recording, format)?,
            Some(Event::Found(recording, word)) => match format {
                TranscriptFormat::Jsonl | TranscriptFormat::Csv => {
                    records.line(&WordRecord::new(&recording, &word))
                }
                TranscriptFormat::Ctm => Some(ctm_line(&recording, &word)),
                _ => cues.push(&word).map(&mut show_cue),
            },
            Some(Event::Closed(_)) => cues.flush().map(&mut show_cue),
            _ => None,
        };
        session.print(line)?;
    }
    Ok(session.end(Outcome::Done))
}

fn heading(recording: &Recording, format: TranscriptFormat) -> Result<Option<String>> {
    let is_subtitles = matches!(format, TranscriptFormat::Srt | TranscriptFormat::Vtt);
    ensure!(
        !is_subtitles || recording.total == 1,
        "subtitles are for one recording; pass a file, not a folder"
    );
    Ok(match format {
        TranscriptFormat::Vtt => Some("WEBVTT\n".to_owned()),
        TranscriptFormat::Text if recording.total > 1 => Some(format!("# {}", printable(&recording.source))),
        _ => None,
    })
}

fn ctm_line(recording: &Recording, word: &Word) -> String {
    let stem = nist_name(&recording.source.to_string());
    let (start, length) = (word.span.start.seconds(), word.span.length().seconds());
    format!("{stem} 1 {start:.2} {length:.2} {} {:.2}", word.text, word.confidence)
}
