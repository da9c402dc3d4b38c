//! A clip holds the stretch that decoding the whole would place there. The sound is a synthetic beep.

use std::num::NonZeroUsize;
use std::path::Path;
use std::process::Command;

use earmark_audio::{ClipType, Decoder, Length, MediaInfo, Piece, Source, Span, Time, cut, excerpt};

/// Quiet noise, whose bit rate varies, with a beep from 50 s.
const SOUND: &str =
    "-f lavfi -i aevalsrc=0.5*sin(5000*t)*between(t\\,50\\,51)+0.02*random(0)*lt(t\\,20):d=60:s=32000";
const PICTURE: &str = "-f lavfi -i testsrc=d=60:s=66x50:r=10";

fn ffmpeg(folder: &Path, arguments: &str) {
    let status = Command::new("ffmpeg")
        .current_dir(folder)
        .args(["-v", "error"])
        .args(arguments.split_whitespace())
        .status();
    assert!(status.unwrap().success(), "ffmpeg {arguments}");
}

/// When the last beep starts, how long the audio is, and what the file says of itself.
fn last_beep(path: &Path, track: usize) -> (Time, Length, MediaInfo) {
    let mut decoder = Decoder::open(&Source::File(path.into()), NonZeroUsize::new(track).unwrap()).unwrap();
    let samples_of = |piece| match piece {
        Piece::Samples(samples) => samples,
        Piece::Gap(length) => vec![0.0; length.samples() as usize],
    };
    let samples: Vec<f32> = decoder.by_ref().flat_map(samples_of).collect();
    let loud: Vec<_> =
        (0..).zip(&samples).filter(|(_, sample)| sample.abs() > 0.2).map(|(at, _)| at).collect();
    let start = loud.chunk_by(|a, b| b - a < 1000).last().expect("there is a beep")[0];
    (Time::from_samples(start), Length::of(&samples), decoder.info().clone())
}

#[test]
fn a_clip_starts_where_it_was_asked_to() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let made = [
        format!("{SOUND} -q:a 4 vbr.mp3"),
        format!("{SOUND} raw.aac"),
        format!("{SOUND} news.opus"),
        format!("{PICTURE} {SOUND} -g 80 news.mp4"),
        format!("{PICTURE} -itsoffset 2 {SOUND} -g 80 late.ts"),
        format!("{SOUND} -af aselect=not(between(t\\,10\\,40)) gap.ts"),
        format!("-f lavfi -i anullsrc=d=60 {SOUND} -map 0 -map 1 tracks.mkv"),
    ];
    made.iter().for_each(|arguments| ffmpeg(folder, arguments));
    std::fs::write(folder.join("spliced.ts"), std::fs::read(folder.join("late.ts")).unwrap().repeat(2))
        .unwrap();

    let names = made.iter().map(|arguments| arguments.rsplit(' ').next().unwrap()).chain(["spliced.ts"]);
    for (name, kind) in names.zip(
        [ClipType::Mp3, ClipType::Wav, ClipType::Flac, ClipType::Mp4, ClipType::Mp4, ClipType::M4a]
            .iter()
            .cycle(),
    ) {
        let (beep, _, info) = last_beep(&folder.join(name), if name == "tracks.mkv" { 2 } else { 1 });
        let (lead, clip) = (Length::from_millis(2500), folder.join("-clip:1"));
        cut(&Source::File(folder.join(name)), &info, Span::new(beep - lead, beep + lead), *kind, &clip)
            .unwrap();
        let (found, length, clip_info) = last_beep(&clip, 1);
        let error =
            found.distance(Time::ZERO + lead) + (Time::ZERO + length).distance(Time::ZERO + lead + lead);
        assert!(error.millis() < 150, "{name}: the beep is at {found}, in {} s", length.seconds());
        assert_eq!(clip_info.has_video, info.has_video && *kind == ClipType::Mp4, "{name}");
    }
}

#[test]
fn an_excerpt_is_on_the_clock_of_the_whole() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let plain = "a.wav a.flac a.opus b.opus a.ogg b.ogg a.aac a.m4a a.ac3 a.wma a.mp2 a.mkv a.webm a.flv a.aiff a.mpg a.ts a.avi";
    let others = [
        "-q:a 4 vbr.mp3",
        "-q:a 4 -write_xing 0 bare.mp3",
        "-c:a aac aac.ts",
        "-af aselect=not(between(t\\,10\\,40)) gap.ts",
        "-output_ts_offset 7 late.mkv",
    ];
    let mut names = Vec::new();
    for output in plain.split(' ').chain(others) {
        ffmpeg(
            folder,
            &format!("{SOUND} -ar {} {output}", if output.ends_with("flv") { 44_100 } else { 48_000 }),
        );
        names.extend(output.rsplit(' ').next().map(str::to_owned));
    }
    for [first, second] in
        [["a.ogg", "b.ogg"], ["a.opus", "b.opus"], ["aac.ts"; 2], ["vbr.mp3"; 2], ["a.mpg"; 2]]
    {
        let both = [first, second].map(|name| std::fs::read(folder.join(name)).unwrap()).concat();
        names.push(format!("joined-{first}"));
        std::fs::write(folder.join(&names[names.len() - 1]), both).unwrap();
    }
    let misplaced = |name: &String| {
        let ((beep, _, info), lead) = (last_beep(&folder.join(name), 1), Length::from_millis(2500));
        let samples = excerpt(&Source::File(folder.join(name)), &info, Span::new(beep - lead, beep + lead));
        let found = samples
            .unwrap()
            .iter()
            .position(|sample| sample.abs() > 0.2)
            .map(|at| Time::from_samples(at as u64));
        found
            .is_none_or(|found| found.distance(Time::ZERO + lead).millis() > 50)
            .then(|| format!("{name}: {found:?}"))
    };
    assert_eq!(names.iter().filter_map(misplaced).collect::<Vec<_>>(), [""; 0]);
}
