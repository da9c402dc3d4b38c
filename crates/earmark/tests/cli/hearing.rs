//! What is found, and when, in easy and hard audio.

use std::fs::File;

use crate::{Desk, Run, repository};

/// Terms that are spoken once each, in order, and the sentence of the bulletin that holds each.
const SPOKEN: [(&str, usize); 5] =
    [("inflation", 1), ("Zelenskyy", 2), ("COVID-19", 3), ("NATO", 4), ("rain", 8)];
const SPOT: &str =
    "spot --format jsonl -k inflation -k Zelenskyy -k COVID-19 -k NATO -k rain -k earthquake -k WHO";

/// The start and end of each sentence, as the speech synthesiser placed them.
fn sentences() -> Vec<(f64, f64)> {
    let table = std::fs::read_to_string(repository("demo/bulletin.tsv")).unwrap();
    let times = |line: &str| line.split('\t').take(2).map(|time| time.parse().unwrap()).collect::<Vec<f64>>();
    table.lines().map(times).map(|times| (times[0], times[1])).collect()
}

/// The run found each term once in each playing of the bulletin, which begin at `offsets`.
#[track_caller]
fn assert_found(run: &Run, offsets: &[f64]) {
    let expected: Vec<_> =
        offsets.iter().flat_map(|offset| SPOKEN.map(|(term, sentence)| (term, sentence, offset))).collect();
    assert_eq!(run.column("query"), expected.iter().map(|(term, ..)| *term).collect::<Vec<_>>(), "{run:?}");
    for (hit, (_, sentence, offset)) in run.records().iter().zip(expected) {
        let [start, end] = ["start", "end"].map(|field| hit[field].as_f64().unwrap() - offset);
        let (first, last) = sentences()[sentence];
        assert!(first < start && start + 0.15 < end && end < last + 0.2, "{hit}");
    }
}

#[test]
fn the_demo_finds_its_keywords() {
    let run = Desk::new().run("spot news.opus -f terms.txt --format jsonl");
    assert_eq!(
        run.column("query"),
        ["interest rates", "Volodymyr", "Zelenskyy", "WHO", "COVID-19", "U.S.", "$5 million", "rain"]
    );
    assert_eq!((run.code, run.err.as_str()), (0, ""));
}

#[test]
fn hard_audio_is_heard() {
    let desk = Desk::new();
    let cases = [
        ("telephone.wav", "-af highpass=300,lowpass=3400 -ar 8000 -c:a pcm_mulaw"),
        ("very-quiet.wav", "-af volume=-50dB"),
        ("quiet-after-loud.wav", "-af volume='if(between(t,11,16)+between(t,22,25.6),0.02,1)':eval=frame"),
        ("quiet-reply.wav", "-af volume='if(between(t,11.2,12.8),0.02,1)':eval=frame"),
        ("antiphase.mp3", "-af pan=stereo|c0=c0|c1=-1*c0"),
        ("video.mp4", "-f lavfi -i testsrc=d=41:s=64x64:r=5"),
    ];
    for (name, options) in cases {
        desk.ffmpeg(&format!("-i news.opus {options} {name}"));
        let run = desk.run(&format!("{SPOT} {name}"));
        assert_found(&run, &[0.0]);
        assert_eq!((run.code, run.err.as_str()), (0, ""), "{name}");
    }
}

#[test]
fn seams_lose_and_double_nothing_on_any_number_of_threads() {
    let desk = Desk::new();
    // The hiss leaves no pause to end a window in, and each playing meets the seams differently.
    desk.ffmpeg("-i news.opus -af apad=whole_dur=41 once.wav");
    desk.ffmpeg("-stream_loop 3 -i once.wav -f lavfi -i anoisesrc=a=0.03:seed=1 -filter_complex amix=duration=first long.wav");
    let [one, three] = [1, 3].map(|threads| desk.run(&format!("{SPOT} long.wav --threads {threads}")));
    assert_found(&one, &[0.0, 41.0, 82.0, 123.0]);
    assert_eq!(one.out, three.out);
}

#[test]
fn a_gap_is_told_and_shifts_no_hit() {
    let desk = Desk::new();
    desk.ffmpeg("-i news.opus -af aselect='not(between(t,26,37))' -c:a aac gap.ts");
    let run = desk.run(&format!("{SPOT} gap.ts"));
    assert_found(&run, &[0.0]);
    run.assert_fails_with("gap.ts: there is no audio from 00:00:26");
}

#[test]
fn standard_input_is_heard() {
    let desk = Desk::new();
    let run = Run::of(desk.command(&format!("{SPOT} -")).stdin(File::open(desk.path("news.opus")).unwrap()));
    assert_found(&run, &[0.0]);
    assert_eq!(run.column("recording")[0], "-");
}

#[test]
fn the_track_in_use_is_shown_and_can_be_chosen() {
    let desk = Desk::new();
    desk.ffmpeg("-f lavfi -i anullsrc=d=41 -i news.opus -map 0 -map 1 two.mkv");
    let first = desk.run(&format!("{SPOT} two.mkv"));
    assert!(
        first.code == 1
            && first.err.contains("hearing audio track 1 of 2")
            && first.err.contains("silent throughout"),
        "{first:?}"
    );
    let second = desk.run(&format!("{SPOT} two.mkv --track 2"));
    assert_found(&second, &[0.0]);
    assert_eq!(second.records()[0]["track"], 2);
}

#[test]
fn noise_and_scraps_give_no_hits() {
    let desk = Desk::new();
    desk.ffmpeg("-f lavfi -i anoisesrc=d=8:c=pink:seed=1 noise.wav -t 0.004 scrap.wav");
    let run = desk.run("spot noise.wav scrap.wav -f terms.txt");
    assert_eq!((run.code, run.out.as_str()), (1, ""));
    for note in ["noise.wav: no speech was found", "scrap.wav: no words were heard"] {
        assert!(run.err.contains(note), "{run:?}");
    }
}
