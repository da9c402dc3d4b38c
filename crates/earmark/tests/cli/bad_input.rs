//! Bad files and terms: each is named, and nothing else is lost.

use std::fs;

use crate::Desk;

#[test]
fn bad_files_are_named_and_the_rest_are_heard() {
    let desk = Desk::new();
    fs::create_dir(desk.path("day")).unwrap();
    desk.ffmpeg("-i news.opus day/2-cut.mp3 -t 16 day/5-whole.mp3");
    desk.ffmpeg("-f lavfi -i testsrc=d=1:s=64x64 day/4-mute.mp4");
    let whole = fs::read(desk.path("day/2-cut.mp3")).unwrap();
    fs::write(desk.path("day/2-cut.mp3"), &whole[..whole.len() / 2]).unwrap();
    for (name, content) in
        [("1-empty.mp3", ""), ("3-letter.wav", "Dear editor"), ("notes.txt", "not a recording")]
    {
        fs::write(desk.path("day").join(name), content).unwrap();
    }

    let run = desk.run("spot day absent.mp3 -k Zelenskyy --format jsonl");
    assert_eq!(run.column("recording"), ["day/2-cut.mp3", "day/5-whole.mp3"]);
    let causes = [
        "day/1-empty.mp3: the file is empty",
        "day/2-cut.mp3: truncated or damaged: the audio ends at 00:00:20",
        "day/3-letter.wav: cannot be read as audio or video",
        "day/4-mute.mp4: has no audio track",
        "absent.mp3: cannot be opened",
    ];
    causes.iter().for_each(|cause| run.assert_fails_with(cause));
    assert_eq!(run.err.lines().count(), causes.len(), "{run:?}");
}

#[test]
fn many_files_keep_their_order() {
    let desk = Desk::new();
    desk.ffmpeg("-i news.opus -ss 37.3 clip.wav");
    fs::create_dir(desk.path("clips")).unwrap();
    let names: Vec<_> = (10..34).map(|number| format!("clips/{number}.wav")).collect();
    names.iter().for_each(|name| fs::hard_link(desk.path("clip.wav"), desk.path(name)).unwrap());
    assert_eq!(desk.run("spot clips -k rain --format jsonl --threads 4").column("recording"), names);
}

#[test]
fn bad_terms_and_flags_are_refused_before_listening() {
    let desk = Desk::new();
    fs::write(desk.path("latin1.txt"), b"rain\nBeyonc\xe9\n").unwrap();
    let cases = [
        ("-k rain -k rain☔", "'☔' has no sound"),
        ("-k ...", "no letters or digits"),
        ("-f absent.txt", "absent.txt: cannot read the keyword file"),
        ("-f latin1.txt", "latin1.txt, line 2: this is not UTF-8"),
        ("-k rain --min-score 35", "from 0 to 1"),
        ("-k rain --min-score nan", "from 0 to 1"),
        ("-k rain --language elvish", "is not a language"),
        ("-k rain --calibration terms.txt", "not a usable calibration"),
        ("", "--keyword"),
    ];
    for (flags, message) in cases {
        let run = desk.run(&format!("spot news.opus {flags}"));
        run.assert_fails_with(message);
        assert_eq!(run.out, "");
    }
}

#[test]
fn a_keyword_file_may_be_utf16() {
    let desk = Desk::new();
    fs::write(
        desk.path("wide.txt"),
        "\u{feff}Ukraïne\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    )
    .unwrap();
    assert_eq!(desk.run("spot news.opus -f wide.txt --format jsonl").column("query"), ["Ukraïne"]);
}
