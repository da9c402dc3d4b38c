//! Decoding through the real ffmpeg. The audio is synthetic: a beep at the start of every fourth second.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::Command;

use earmark_audio::{Decoder, Error, ErrorKind, MediaInfo, Piece, Source};

const BEEPS: &str =
    "-f lavfi -i aevalsrc='0.5*sin(2*PI*880*t)*between(mod(t,4),1,1.5)+0.002*random(0)':s=48000:d=40";
const PICTURE: &str = "-f lavfi -i testsrc=d=42:s=64x64:r=5";

struct Studio(tempfile::TempDir);

impl Studio {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn make(&self, name: &str, arguments: &str) -> PathBuf {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg
            .current_dir(&self.0)
            .args(["-v", "error", "-y"])
            .args(arguments.split_whitespace())
            .arg(self.path(name));
        assert!(ffmpeg.status().unwrap().success(), "making {name}");
        self.path(name)
    }
}

struct Heard {
    info: MediaInfo,
    /// With gaps as silence.
    samples: Vec<f32>,
    gaps: usize,
    outcome: Result<(), Error>,
}

impl Heard {
    fn from(source: Source, track: usize) -> Result<Self, Error> {
        let mut decoder = Decoder::open(&source, NonZeroUsize::new(track).unwrap())?;
        let (info, mut samples, mut gaps) = (decoder.info().clone(), Vec::new(), 0);
        for piece in &mut decoder {
            match piece {
                Piece::Samples(more) => samples.extend(more),
                Piece::Gap(length) => {
                    samples.resize(samples.len() + length.samples() as usize, 0.0);
                    gaps += 1;
                }
            }
        }
        Ok(Self { info, samples, gaps, outcome: decoder.finish() })
    }

    fn file(path: PathBuf) -> Self {
        Self::from(Source::File(path), 1).unwrap()
    }

    /// The second at which each beep starts, which must be within 0.1 s of a whole one.
    fn beeps(&self) -> Vec<u32> {
        let loud: Vec<_> = (0..self.samples.len()).filter(|&at| self.samples[at].abs() > 0.1).collect();
        let starts = loud.chunk_by(|a, b| b - a < 8000).map(|beep| beep[0] as f64 / 16000.0);
        starts
            .inspect(|start| assert!((start - start.round()).abs() < 0.1, "a beep at {start} s"))
            .map(|start| start.round() as u32)
            .collect()
    }
}

fn every_beep() -> Vec<u32> {
    (1..40).step_by(4).collect()
}

fn failure(source: Source, track: usize) -> Error {
    Heard::from(source, track).and_then(|heard| heard.outcome).unwrap_err()
}

const FORMATS: [(&str, &str); 10] = [
    ("a.wav", ""),
    ("vbr.mp3", "-q:a 6"),
    ("a.m4a", "-movflags faststart"),
    ("a.aac", ""),
    ("a.opus", ""),
    ("a.ogg", ""),
    ("a.flac", ""),
    ("a.mka", ""),
    ("a.ts", "-c:a aac"),
    ("surround.mkv", "-ac 6 -c:a ac3"),
];

#[test]
fn whole_files_decode_cleanly_and_cut_ones_say_so() {
    let studio = Studio::new();
    for (name, options) in FORMATS {
        let path = studio.make(name, &format!("{BEEPS} {options}"));
        let whole = Heard::file(path.clone());
        assert!(whole.outcome.is_ok() && whole.gaps == 0, "{name}: {:?}", whole.outcome);
        assert_eq!(whole.beeps(), every_beep(), "{name}");

        let bytes = fs::read(&path).unwrap();
        fs::write(&path, &bytes[..bytes.len() / 2 + 1]).unwrap();
        let cut = Heard::file(path);
        assert!(cut.beeps().starts_with(&[1, 5, 9, 13]), "{name} cut in half");
        let error = cut.outcome.expect_err(name);
        assert!(
            matches!(error.kind(), ErrorKind::Truncated | ErrorKind::Damaged)
                && error.to_string().contains(name)
        );
    }
}

#[test]
fn a_timestamp_gap_shifts_nothing() {
    let studio = Studio::new();
    for name in ["gap.ts", "gap.mka"] {
        let heard =
            Heard::file(studio.make(name, &format!("{BEEPS} -af aselect='not(between(t,7,23))' -c:a aac")));
        assert_eq!((heard.beeps(), heard.gaps), (vec![1, 5, 25, 29, 33, 37], 1), "{name}");
    }
}

#[test]
fn damage_is_reported_and_shifts_nothing() {
    let studio = Studio::new();
    for (name, options) in
        [("a.ts", "-c:a mp2"), ("a.opus", ""), ("a.m4a", "-movflags faststart"), ("a.flac", "")]
    {
        let path = studio.make(name, &format!("{BEEPS} {options}"));
        let mut bytes = fs::read(&path).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle..middle + middle / 8].fill(0x55);
        fs::write(&path, bytes).unwrap();
        let mut heard = Heard::file(path);
        heard.samples[18 * 16000..26 * 16000].fill(0.0);
        assert_eq!(heard.beeps(), [1, 5, 9, 13, 17, 29, 33, 37], "{name}");
        assert_eq!(heard.outcome.expect_err(name).kind(), ErrorKind::Damaged, "{name}");
    }
}

#[test]
fn a_change_of_format_or_a_clock_reset_shifts_nothing() {
    let studio = Studio::new();
    let first = fs::read(studio.make("1.ts", &format!("{BEEPS} -t 20 -c:a aac"))).unwrap();
    for clock in ["-output_ts_offset 20", ""] {
        let second =
            fs::read(studio.make("2.ts", &format!("{BEEPS} -t 20 -c:a aac -ac 2 -ar 44100 {clock}")))
                .unwrap();
        fs::write(studio.path("both.ts"), [&first[..], &second].concat()).unwrap();
        assert_eq!(Heard::file(studio.path("both.ts")).beeps(), every_beep(), "{clock:?}");
    }
}

#[test]
fn time_counts_from_the_picture_when_sound_starts_later() {
    let studio = Studio::new();
    for name in ["late.ts", "late.mp4", "late.mkv"] {
        let heard = Heard::file(studio.make(name, &format!("{PICTURE} -itsoffset 2 {BEEPS} -c:a aac")));
        assert_eq!(heard.beeps()[..2], [3, 7], "{name}");
        assert!(heard.outcome.is_ok(), "{name}: {:?}", heard.outcome);
    }
}

#[test]
fn a_picture_that_cannot_be_decoded_does_not_matter() {
    let studio = Studio::new();
    let path = studio.make("tv.ts", &format!("{PICTURE} {BEEPS} -c:v libx264 -g 1000 -c:a mp2"));
    // Joining a broadcast between key frames leaves the picture's size unknown.
    let bytes = fs::read(&path).unwrap();
    let is_table = |packet: &&[u8]| packet[1] & 0x1f != 1;
    let packets =
        bytes.chunks(188).enumerate().filter(|(at, packet)| *at > 40 || is_table(packet) || packet[2] == 1);
    fs::write(&path, packets.flat_map(|(_, packet)| packet).copied().collect::<Vec<_>>()).unwrap();
    let heard = Heard::file(path);
    assert!(heard.outcome.is_ok() && heard.samples.len() > 39 * 16000, "{:?}", heard.outcome);
}

/// The fixture is synthetic, from the Fraunhofer FDK encoder, since ffmpeg cannot write HE-AAC. Its
/// beeps are at 7 kHz, above all that its 11 kHz core holds.
#[test]
fn he_aac_decodes_at_its_full_rate() {
    let heard = Heard::file(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/beeps-he.aac"));
    let energy = |second: usize| heard.samples[second * 16000..][..16000].iter().map(|x| x * x).sum::<f32>();
    assert!(heard.info.tracks[0].contains("22050 Hz") && heard.outcome.is_ok(), "{:?}", heard.info);
    assert!(energy(5) > 100.0 && energy(3) < 1.0, "{} and {}", energy(5), energy(3));
}

#[test]
fn antiphase_stereo_is_heard() {
    let studio = Studio::new();
    assert_eq!(
        Heard::file(studio.make("anti.wav", &format!("{BEEPS} -af pan=stereo|c0=c0|c1=-1*c0"))).beeps(),
        every_beep()
    );
}

#[test]
fn tracks_are_listed_and_can_be_chosen() {
    let studio = Studio::new();
    let inputs =
        format!("-f lavfi -i anullsrc=d=5 {BEEPS} -map 0 -map 1 -metadata:s:1 language=kor -c:a flac");
    let source = Source::File(studio.make("two.mkv", &inputs));
    let [first, second] = [1, 2].map(|track| Heard::from(source.clone(), track).unwrap());
    assert!(first.beeps().is_empty() && first.outcome.is_ok(), "a short track is not a truncated file");
    assert_eq!(second.beeps(), every_beep());
    assert_eq!((second.info.track, second.info.tracks[1].as_str()), (2, "kor, flac, 48000 Hz, mono"));
    assert!(
        failure(source, 3)
            .to_string()
            .ends_with("has no audio track 3; pass --track with a number from 1 to 2")
    );
}

#[test]
fn files_without_audio_are_named_with_their_cause() {
    let studio = Studio::new();
    fs::write(studio.path("empty.mp3"), "").unwrap();
    fs::write(studio.path("letter.mp3"), "Dear editor,\n".repeat(99)).unwrap();
    studio.make("silent-film.mp4", PICTURE);
    studio.make("header.wav", &format!("{BEEPS} -t 0"));
    let bytes = fs::read(studio.make("no-index.m4a", BEEPS)).unwrap();
    fs::write(studio.path("no-index.m4a"), &bytes[..bytes.len() / 2]).unwrap();
    let cases = [
        ("absent.mp3", "cannot be opened"),
        ("empty.mp3", "the file is empty"),
        ("letter.mp3", "cannot be read as audio or video"),
        ("silent-film.mp4", "has no audio track"),
        ("header.wav", "its audio track is empty"),
        ("no-index.m4a", "truncated, and no part is readable"),
    ];
    for (name, cause) in cases {
        let message = failure(Source::File(studio.path(name)), 1).to_string();
        assert!(message.contains(&format!("{name}: {cause}")), "{message}");
    }
}

#[test]
fn a_file_name_is_only_a_name() {
    let studio = Studio::new();
    let original = studio.make("a.wav", BEEPS);
    for name in ["-i.wav", "concat:x|y.wav", "12:00 뉴스 [error] %d.wav"] {
        fs::copy(&original, studio.path(name)).unwrap();
        let heard = Heard::file(studio.path(name));
        assert!(heard.beeps() == every_beep() && heard.outcome.is_ok(), "{name}");
    }
}

#[test]
fn a_download_is_truncated_only_if_it_is_shorter_than_stated() {
    let studio = Studio::new();
    let body = fs::read(studio.make("a.aac", BEEPS)).unwrap();
    for (header, is_whole) in
        [(String::new(), true), (format!("Content-Length: {}\r\n", 2 * body.len()), false)]
    {
        let (listener, body) = (TcpListener::bind("127.0.0.1:0").unwrap(), body.clone());
        let url = format!("http://{}/a.aac", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            let stream = listener.accept().unwrap().0;
            BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
            (&stream)
                .write_all(&[format!("HTTP/1.0 200 OK\r\n{header}\r\n").as_bytes(), &body].concat())
                .unwrap();
        });
        let heard = Heard::from(Source::parse(url), 1).unwrap();
        assert_eq!(heard.beeps(), every_beep());
        assert_eq!(
            heard.outcome.map_err(|error| error.kind()),
            if is_whole { Ok(()) } else { Err(ErrorKind::Truncated) }
        );
    }
}

#[test]
fn urls_are_fetched_but_cannot_reach_the_disk() {
    let studio = Studio::new();
    studio.make("live.m3u8", &format!("{BEEPS} -c:a aac -hls_list_size 0"));
    let local = format!(
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nfile:{}\n#EXT-X-ENDLIST\n",
        studio.path("live0.ts").display()
    );
    fs::write(studio.path("local.m3u8"), local).unwrap();
    studio.make("a.mp3", BEEPS);

    let (server, folder) = (tiny_http::Server::http("127.0.0.1:0").unwrap(), studio.path(""));
    let address = server.server_addr().to_string();
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let response = match fs::read(folder.join(&request.url()[1..])) {
                Ok(bytes) => tiny_http::Response::from_data(bytes),
                Err(_) => tiny_http::Response::from_data([]).with_status_code(404),
            };
            std::thread::spawn(move || request.respond(response));
        }
    });
    let url = |name: &str| Source::parse(format!("http://me:secret@{address}/{name}"));
    for name in ["a.mp3", "live.m3u8"] {
        let heard = Heard::from(url(name), 1).unwrap();
        assert!(heard.beeps() == every_beep() && heard.outcome.is_ok(), "{name}: {:?}", heard.outcome);
    }
    let missing = failure(url("absent.mp3"), 1).to_string();
    assert!(missing.contains("404") && !missing.contains("secret"), "{missing}");
    assert_eq!(failure(url("local.m3u8"), 1).kind(), ErrorKind::Unreadable);
}
