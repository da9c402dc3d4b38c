//! What a desk keeps: the hour, summer time, overload, retention, and a disk that fills.

use std::process::Command;

use super::{Running, WATCHLIST, assert_near, serve, station, time_of, with_clips};
use crate::{Desk, Run};

/// Runs `arguments` with the clock set to `time`, in UTC.
fn at(desk: &Desk, time: &str, arguments: &str) -> Run {
    let mut command = Command::new("faketime");
    command.args(["--exclude-monotonic", time, env!("CARGO_BIN_EXE_earmark")]).args(arguments.split(' '));
    Run::of(command.current_dir(desk.path("")).env("EARMARK_ARCHIVE", desk.path("archive")).env("TZ", "UTC"))
}

#[test]
fn recordings_change_at_the_hour_through_summer_time_and_expire_unless_held() {
    let desk = with_clips();
    desk.ffmpeg("-i a.wav -af apad -t 30 half.wav");
    desk.ffmpeg("-stream_loop 3 -i half.wav two.flac");
    let plan = |more| {
        station("one", "two.flac", &format!("timezone = 'Europe/London'\n{more}"))
            + WATCHLIST
            + "stories = false"
    };
    desk.write("desk.toml", &plan(""));
    for (time, offsets) in
        [("2021-03-28 00:58:45", ["+00:00", "+01:00"]), ("2021-10-31 00:58:45", ["+01:00", "+00:00"])]
    {
        let run = at(&desk, time, "watch desk.toml --format jsonl");
        let found = desk.run(&format!("search president --since {} --format jsonl", &time[..10]));
        assert_eq!(
            (run.column("time"), run.column("recording")),
            (found.column("time"), found.column("recording")),
            "{run:?}"
        );
        let (hits, times) = (run.records(), run.column("time"));
        hits.windows(2).for_each(|pair| assert_near(time_of(&pair[1]) - time_of(&pair[0]), 30.0, 0.2));
        assert!(
            times[0].ends_with(offsets[0])
                && times[3].ends_with(offsets[1])
                && hits[0]["recording"] != hits[3]["recording"],
            "{run:?}"
        );
    }
    let (ids, files) = (
        desk.run("list --format jsonl").column("recording_id"),
        desk.run("list --format jsonl").column("recording"),
    );
    assert_eq!(desk.run(&format!("hold {}", files[0])).code, 0);
    desk.run(&format!("remove {}", ids[0])).assert_fails_with("is held");
    desk.run("index archive/media").assert_fails_with("not indexed twice");

    desk.write("desk.toml", &plan("keep_audio = '1d'\nkeep_words = '90d'").replace("two.flac", "b.wav"));
    assert_eq!(at(&desk, "2021-11-09 12:00:00", "watch desk.toml").code, 0);
    assert_eq!(
        Vec::from_iter(files.iter().map(|file| desk.path(file).exists())),
        [true, false, false, false]
    );
    let left = desk.run("list --until 2021-11-01 --format jsonl").column("recording_id");
    assert_eq!(left, [0, 2, 3].map(|place| ids[place].clone()));
    desk.write("hits.jsonl", &desk.run("search president --since 2021-10-01 --format jsonl").out);
    desk.run("clip hits.jsonl").assert_fails_with("audio has been deleted");

    std::fs::rename(desk.path("archive"), desk.path("moved")).unwrap();
    desk.write("hits.jsonl", &desk.run("search president --limit 1 --format jsonl --archive moved").out);
    assert_eq!(desk.run("clip hits.jsonl --archive moved").code, 0);
}

#[test]
fn more_than_memory_holds_is_heard_later_from_the_disk() {
    let desk = with_clips();
    let audio = desk.read("a.mp3").repeat(9);
    let playlist = format!(
        "#EXTM3U\n#EXT-X-TARGETDURATION:54\n{}#EXT-X-ENDLIST\n",
        "#EXT-X-DISCONTINUITY\n#EXTINF:54,\npart\n".repeat(4)
    );
    let server = serve(move |request| {
        request.answer(200, if request.path == "/part" { &audio } else { playlist.as_bytes() })
    });
    let mut watch = Running::desk(&desk, &(station("one", &server, "") + WATCHLIST));
    watch.wait_for("one", &format!("overload caught_up{}", " president".repeat(36)));
    assert_eq!(watch.stop(), 0);
    assert!(desk.outages("one").iter().all(|(cause, _)| cause != "overload"));
    assert_eq!(desk.run("search president").out.lines().count(), 36);
}

#[test]
fn a_full_disk_does_not_silence_alerts() {
    let desk = with_clips();
    desk.write("desk.toml", &format!("reserve = '1000 PB'\n{}{WATCHLIST}", station("one", "a.wav", "")));
    let run = desk.run("watch desk.toml --format jsonl");
    assert_eq!(run.column("kind"), ["low_disk", "hit", "story"], "{run:?}");
    assert!(desk.run("search president").code == 0 && !desk.path("archive/media").exists());

    // With no reserve, the disk truly fills. Where none can be mounted, files may not grow.
    desk.write("desk.toml", &format!("reserve = '0 B'\n{}{WATCHLIST}", station("one", "all.wav", "")));
    desk.ffmpeg("-i news.opus all.wav");
    std::fs::create_dir(desk.path("disk")).unwrap();
    let mount = "mount -t tmpfs -o size=300k none disk";
    let can_mount = Command::new("unshare")
        .args(["-rm", "sh", "-c", mount])
        .current_dir(desk.path(""))
        .status()
        .is_ok_and(|it| it.success());
    let script = format!(
        "{}; exec \"$0\" watch desk.toml --archive disk --format jsonl",
        if can_mount { mount } else { "trap '' XFSZ; ulimit -f 600" }
    );
    let mut shell = Command::new(if can_mount { "unshare" } else { "env" });
    shell.args(can_mount.then_some("-rm")).args(["sh", "-c", &script, env!("CARGO_BIN_EXE_earmark")]);
    let run = Run::of(shell.current_dir(desk.path("")));
    let terms: Vec<_> =
        run.records().into_iter().filter(|it| it["kind"] == "hit").map(|it| it["term"].clone()).collect();
    assert!(terms == ["president", "weather"] && run.err.contains("cannot keep the audio"), "{run:?}");
}

#[test]
fn a_quick_restart_counts_nothing_twice() {
    let desk = with_clips();
    // Faint noise makes every packet differ. Each connection's burst reaches back to the start.
    let mix = "[0][1]concat=v=0:a=1[news];anoisesrc=a=0.002[noise];[news][noise]amix=duration=first";
    desk.ffmpeg(&format!("-i a.wav -stream_loop 20 -i b.wav -filter_complex {mix} -b:a 64k -write_xing 0 -id3v2_version 0 all.mp3"));
    let (audio, began) = (desk.read("all.mp3"), std::sync::OnceLock::new());
    let server = serve(move |request| {
        request.air(&audio, 6 + began.get_or_init(std::time::Instant::now).elapsed().as_secs() as usize)
    });
    for term in ["president", "weather"] {
        let mut watch = Running::desk(&desk, &(station("one", &server, "window = '4s'") + WATCHLIST));
        watch.wait_for_log("receiving");
        watch.wait_for("one", term);
        assert_eq!(watch.stop(), 0);
    }
    let found = desk.run("search president");
    assert_eq!(found.out.lines().count(), 1, "{found:?}\n{:?}", desk.run("list"));
}
