//! The formats of `spot`, `transcript`, `explain` and `completions`.

use std::process::Stdio;

use crate::Desk;

fn with_clip() -> Desk {
    let desk = Desk::new();
    desk.ffmpeg("-i news.opus -ss 33.2 clip.wav");
    desk
}

#[test]
fn hits_print_as_text_and_csv() {
    let desk = with_clip();
    let text = desk.run("spot clip.wav -k mayor -k rain");
    let lines: Vec<_> = text.out.lines().collect();
    assert!(
        lines.len() == 2
            && lines[0].starts_with("clip.wav  00:00:00.")
            && lines[0].contains("mayor  the [mayor's] office"),
        "{text:?}"
    );

    let csv = desk.run("spot clip.wav -k mayor -k rain --format csv --limit 1");
    let lines: Vec<_> = csv.out.lines().collect();
    assert_eq!(
        lines[0],
        "query,recording,start,end,score,heard,context,track,term,language,repeat,hmm,dtw,recording_id,station,date,time,mark"
    );
    assert!(lines.len() == 2 && lines[1].starts_with("mayor,clip.wav,0."), "{csv:?}");
}

#[test]
fn matching_flags_reach_the_spotter() {
    let desk = with_clip();
    desk.run("index clip.wav --no-stories");
    let cases = [
        ("-k say --forms none", 1),
        ("-k say", 0),
        ("-k running", 1),
        ("-k running --forms all", 0),
        ("-k drain", 1),
        ("-k drain --min-score 0", 0),
    ];
    for (flags, code) in cases {
        assert_eq!(desk.run(&format!("spot clip.wav {flags}")).code, code, "{flags}");
    }
    assert!(desk.run("spot clip.wav -k go").err.contains("too short to trust"));
}

#[test]
fn transcripts_print_in_every_format() {
    let desk = with_clip();
    let transcript = |format: &str| desk.run(&format!("transcript clip.wav --format {format}"));
    assert!(transcript("text").out.contains("in the north\n"));
    assert!(
        transcript("csv").out.starts_with(
            "recording,start,end,word,confidence,joined,recording_id,station,date,time\nclip.wav,"
        )
    );
    let words = transcript("jsonl").column("word");
    assert_eq!(words[..3], ["the", "mayor's", "office"]);

    let ctm = transcript("ctm").out;
    let rows: Vec<Vec<_>> = ctm.lines().map(|line| line.split(' ').collect()).collect();
    assert!(
        rows.len() == words.len()
            && rows
                .iter()
                .zip(&words)
                .all(|(row, word)| row.len() == 6 && row[0] == "clip" && row[4] == word)
    );

    // ffmpeg must read each kind of subtitles, and make the other from it.
    let [srt, vtt] = ["srt", "vtt"].map(|format| transcript(format).out);
    std::fs::write(desk.path("ours.vtt"), vtt).unwrap();
    desk.ffmpeg("-i ours.vtt theirs.srt");
    let theirs = std::fs::read_to_string(desk.path("theirs.srt")).unwrap();
    assert!(srt.contains("mayor's"));
    assert_eq!(theirs.replace('\r', ""), srt);
}

#[test]
fn explain_agrees_with_spot_and_shows_misses() {
    let desk = Desk::new();
    let hit = &desk.run("spot news.opus -k Zelenskyy --format jsonl").records()[0];
    let explained = &desk.run("explain Zelenskyy news.opus --at 0:12 --format jsonl").records()[0];
    assert!(
        explained["verdict"] == "hit"
            && explained["score"] == hit["score"]
            && explained["start"] == hit["start"]
    );

    desk.run("index news.opus --no-stories");
    let at = desk.run("explain earthquake news.opus --at 39").out;
    assert!(
        at.contains("0 hits. Heard: ")
            && at.contains("and now the weather")
            && at.contains("too unlike the term"),
        "{at}"
    );
    let doubted = desk.run("explain mayer news.opus --at 33.7 --min-score 1").out;
    assert!(doubted.ends_with("earmark alias add 'mayer = mayor'\n"), "{doubted}");
    let nearest = desk.run("explain rain news.opus --limit 3 --format jsonl");
    assert!(
        nearest.records().len() == 3 && nearest.column("heard").contains(&"train".to_owned()),
        "{nearest:?}"
    );
    desk.run("explain rain news.opus --at 5:00").assert_fails_with("past the end of its audio");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = with_clip();
    let mut child =
        desk.command("transcript clip.wav").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Desk::new().run(&format!("completions {shell}")).out.contains("min-score"), "{shell}");
    }
}
