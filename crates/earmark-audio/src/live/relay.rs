//! Runs ffmpeg on one unbroken run of a broadcast.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, select_biased};
use parking_lot::Mutex;
use webm_iterable::matroska_spec::{Master, MatroskaSpec};

use super::{Bytes, Chunk, Intake, Packet, RelayOptions, SAMPLES, command};
use crate::decode::Reaped;
use crate::decode::matroska::{self, Element};
use crate::decode::timeline::Timeline;
use crate::{Error, Length, Piece, Source, Span, Time};

const CHUNK: Length = Length::from_millis(200);
/// So many errors in such a time, with less than half as much audio, mean that the codec has changed.
const GARBLED: (usize, Duration) = (5, Duration::from_secs(2));
/// In bytes. So much with no audio means the same.
const MOST_FRUITLESS: usize = 48 << 10;
const FRUITLESS_FOR: Duration = Duration::from_secs(2);
/// In bytes: more than ffmpeg reads before it writes.
const MOST_REPLAYED: usize = 32 << 20;
const FORMAT_CHANGE: &str = "on the fly is not supported";
const UNFIT_CODEC: &str = "Could not write header";

/// Why a relay has no more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Break {
    /// Its source ended, with the reason if that was a fault.
    Ended(Option<String>),
    /// The format changed. Another relay may be able to go on from here.
    Changed,
    /// The codec cannot take its [`Route`](super::Route).
    UnfitCodec,
}

/// What the threads around ffmpeg have noticed.
#[derive(Clone, Default)]
struct Signs {
    has_audio: bool,
    errors: usize,
    /// Bytes since the last chunk, and when they first grew to be too many.
    fruitless: (usize, Option<Instant>),
    source_fault: Option<String>,
    last_error: Option<String>,
    verdict: Option<Break>,
}

impl Signs {
    /// One large message is no sign: it may be on its way through. Returns whether there has been audio.
    fn take_bytes(&mut self, more: usize) -> bool {
        let (count, since) = &mut self.fruitless;
        *since = since.or((*count > MOST_FRUITLESS).then(Instant::now));
        *count += more;
        self.has_audio
    }
}

/// Yields the [`Chunk`]s of a broadcast. Dropping it stops ffmpeg.
pub struct Relay {
    ffmpegs: Vec<Reaped>,
    chunks: Receiver<Chunk>,
    signs: Arc<Mutex<Signs>>,
    log: Option<JoinHandle<()>>,
    /// When errors were last counted, and the audio since.
    count: (Instant, Length),
    /// The thread that feeds it bytes, and what ends that by being dropped.
    feeder: Option<(JoinHandle<()>, Sender<()>)>,
}

impl Drop for Relay {
    /// The next relay must not start before the last bytes that this one took have been put by for it.
    fn drop(&mut self) {
        self.ffmpegs.clear();
        if let Some((feeder, feeding)) = self.feeder.take() {
            drop(feeding);
            let _ = feeder.join();
        }
    }
}

impl Relay {
    /// Starts ffmpeg.
    pub fn start(intake: &Intake, options: RelayOptions) -> Result<Self, Error> {
        let ((mut ffmpegs, stderr), signs) =
            (command::spawn(intake, options)?, Arc::<Mutex<Signs>>::default());
        let (stdin, stdout) =
            (ffmpegs[0].0.stdin.take(), ffmpegs.last_mut().and_then(|last| last.0.stdout.take()));
        let ((stdin, stdout), (sender, chunks)) = (stdin.zip(stdout).expect("both are piped"), bounded(16));
        let feeder = if let Intake::Bytes(bytes) = intake {
            let (bytes, signs, (feeding, dropped)) = (bytes.clone(), signs.clone(), bounded(0));
            Some((thread::spawn(move || feed(&bytes, stdin, &dropped, &signs)), feeding))
        } else {
            None
        };
        thread::spawn(move || read_chunks(stdout, &sender));
        let (ours, source) =
            (signs.clone(), if let Intake::Url(url) = intake { url.clone() } else { Source::Stdin });
        let log = Some(thread::spawn(move || read_log(stderr, &source, &ours)));
        Ok(Self { ffmpegs, chunks, signs, log, count: (Instant::now(), Length::ZERO), feeder })
    }

    /// The next chunk, if it comes within `patience`.
    pub fn next(&mut self, patience: Duration) -> Result<Option<Chunk>, Break> {
        let chunk = match self.chunks.recv_timeout(patience) {
            Ok(chunk) => Some(chunk),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => return Err(self.ending()),
        };
        let mut signs = self.signs.lock();
        if let Some(chunk) = &chunk {
            self.count.1 += chunk.span.length();
            (signs.has_audio, signs.fruitless) = (true, (0, None));
        }
        let mut is_garbled = signs.fruitless.1.is_some_and(|since| since.elapsed() > FRUITLESS_FOR);
        if self.count.0.elapsed() >= GARBLED.1 {
            is_garbled |= signs.errors >= GARBLED.0 && self.count.1.seconds() < GARBLED.1.as_secs_f64() / 2.0;
            (self.count, signs.errors) = ((Instant::now(), Length::ZERO), 0);
        }
        if is_garbled && signs.has_audio && chunk.is_none() { Err(Break::Changed) } else { Ok(chunk) }
    }

    fn ending(&mut self) -> Break {
        // Its output has closed, so this only ends one that could not be understood.
        thread::sleep(Duration::from_millis(50));
        let has_failed = self
            .ffmpegs
            .iter_mut()
            .any(|it| it.0.try_wait().is_ok_and(|status| status.is_some_and(|it| !it.success())));
        self.ffmpegs.clear();
        self.log.take().map(JoinHandle::join);
        let Signs { source_fault, last_error, verdict, has_audio, .. } = self.signs.lock().clone();
        let own_fault = (has_failed || !has_audio).then(|| match last_error {
            Some(error) if error.contains("matches no streams") || error.contains("To ignore this") => {
                "it has no such audio track".to_owned()
            }
            Some(error) => {
                format!("it cannot be read as audio ({})", error.rsplit(": ").next().unwrap_or(&error))
            }
            None if has_audio => "ffmpeg was stopped".to_owned(),
            None => "it sent no audio".to_owned(),
        });
        verdict.unwrap_or(Break::Ended(source_fault.or(own_fault)))
    }
}

fn feed(bytes: &Bytes, mut stdin: impl Write, dropped: &Receiver<()>, signs: &Mutex<Signs>) {
    let (mut again, mut is_replay) = (bytes.again.lock(), true);
    let mut is_open = stdin.write_all(&again).is_ok();
    while is_open {
        let message = select_biased! {
            recv(dropped) -> _ => None,
            recv(bytes.messages) -> message => message.ok(),
        };
        match message {
            Some(Ok(data)) => {
                if signs.lock().take_bytes(data.len()) || again.len() > MOST_REPLAYED {
                    again.clear();
                }
                again.extend(&data);
                (is_open, is_replay) = (stdin.write_all(&data).is_ok(), false);
            }
            Some(Err(fault)) => signs.lock().source_fault = Some(fault),
            None => break,
        }
    }
    drop(stdin);
    let _ = dropped.recv();
    // Bytes that have given audio twice would stop a third relay too.
    if is_replay && signs.lock().has_audio {
        again.clear();
    }
}

fn read_log(stderr: impl Read, source: &Source, signs: &Mutex<Signs>) {
    for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
        let (line, mut signs) = (source.redact(String::from_utf8_lossy(&line).trim()), signs.lock());
        if line.contains(FORMAT_CHANGE) {
            signs.verdict = Some(Break::Changed);
        } else if line.contains(UNFIT_CODEC) {
            signs.verdict = Some(Break::UnfitCodec);
        }
        signs.errors += 1;
        signs.last_error = Some(line);
    }
}

fn read_chunks(output: impl Read, chunks: &Sender<Chunk>) -> io::Result<()> {
    let (mut timeline, mut tracks, mut packets) =
        (Timeline::with_pieces_of(CHUNK), Arc::default(), Vec::new());
    let mut position = Time::ZERO;
    let mut send = |piece: Piece, tracks: &Arc<_>, packets: &mut Vec<_>| {
        let span = Span::new(position, position + piece.length());
        position = span.end;
        match piece {
            // Sound that starts after the picture is late, not lost.
            Piece::Gap(_) if span.start == Time::ZERO => Ok(()),
            _ => chunks
                .send(Chunk { span, piece, tracks: Arc::clone(tracks), packets: std::mem::take(packets) })
                .map_err(|_| io::Error::from(io::ErrorKind::BrokenPipe)),
        }
    };
    let read = matroska::read(output, |element| {
        match element {
            Element::Tracks(mut all) => {
                all.retain(|entry| {
                    matches!(entry, MatroskaSpec::TrackEntry(Master::Full(fields))
                        if !fields.contains(&MatroskaSpec::TrackNumber(SAMPLES)))
                });
                tracks = Arc::new(all);
            }
            Element::Packet { track: SAMPLES, stamp, data, .. } => {
                for piece in timeline.push(stamp, &bytemuck::pod_collect_to_vec(data)) {
                    send(piece, &tracks, &mut packets)?;
                }
            }
            Element::Packet { track, stamp, is_key, data } => {
                packets.push(Packet { track, stamp, is_key, data: data.to_vec() })
            }
        }
        Ok(())
    });
    timeline.flush().map_or(Ok(()), |piece| send(piece, &tracks, &mut packets)).and(read)
}
