//! Real faults while indexing. The tiny model hears nonsense, but quickly, and always the same.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::{Desk, Run, repository};

const FILES: usize = 12;

fn with_files() -> Desk {
    let desk = Desk::new();
    fs::create_dir(desk.path("in")).unwrap();
    desk.ffmpeg("-i news.opus -t 35.9 -f segment -segment_time 3 in/%02d.wav");
    std::os::unix::fs::symlink(
        repository("crates/earmark-models/tests/fixtures/tiny-parakeet"),
        desk.path("tiny"),
    )
    .unwrap();
    desk
}

fn index(desk: &Desk, flags: &str) -> Command {
    let mut command = desk.command(&format!("index in --model tiny --format jsonl {flags}"));
    command.env("EARMARK_CACHE", desk.path("int8")).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn ids(desk: &Desk) -> Vec<String> {
    desk.run("list --format jsonl").column("recording_id")
}

/// Another run completes the work, and leaves nothing that is not needed.
#[track_caller]
fn assert_completes(desk: &Desk) {
    let run = Run::of(&mut index(desk, ""));
    assert!(run.code == 0 && ids(desk).len() == FILES, "{run:?}");
    assert_eq!(desk.run("check").code, 0);
    let count = |folder: &str| fs::read_dir(desk.path(folder)).unwrap().count();
    // A vocabulary beside the lattices; the catalogue, two folders and three locks.
    assert_eq!([count("archive/lattices"), count("archive/index"), count("archive")], [3 * FILES + 1, 1, 6]);
}

#[test]
fn a_kill_at_any_moment_loses_nothing_that_was_finished() {
    let (desk, mut rng, started) = (with_files(), fastrand::Rng::with_seed(0), Instant::now());
    assert_eq!(Run::of(&mut index(&desk, "--archive timing")).code, 0);
    let whole_run = started.elapsed();
    for round in 0..16 {
        let before = ids(&desk);
        let mut child = index(&desk, if round % 2 == 0 { "" } else { "--redo" }).spawn().unwrap();
        std::thread::sleep(whole_run.mul_f64(rng.f64() * f64::from(round + 1) / 16.0));
        child.kill().unwrap();
        let printed = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        let (after, search) = (ids(&desk), desk.run("search president --min-score 0"));
        assert!(before.iter().all(|id| after.contains(id)), "round {round}");
        assert!(printed.lines().all(|line| after.iter().any(|id| line.contains(id))), "round {round}");
        assert!(search.code < 2 || search.err.contains("there is no archive"), "{search:?}");
    }
    assert_completes(&desk);
}

#[test]
fn two_writers_and_a_reader_work_at_once() {
    let desk = with_files();
    let mut writers = [(); 2].map(|()| index(&desk, "").spawn().unwrap());
    while writers.iter_mut().any(|writer| writer.try_wait().unwrap().is_none()) {
        let search = desk.run("search president --min-score 0");
        assert!(search.code < 2 || search.err.contains("there is no archive"), "{search:?}");
        std::thread::sleep(Duration::from_millis(20));
    }
    let outputs = writers.map(|writer| writer.wait_with_output().unwrap());
    let added =
        outputs.iter().map(|output| String::from_utf8_lossy(&output.stdout).matches("\"added\"").count());
    assert!(
        outputs.iter().all(|output| output.status.success()) && added.sum::<usize>() == FILES,
        "{outputs:?}"
    );
    assert_completes(&desk);
}

/// The disk is a small file system where this user may mount one. Elsewhere, files are limited in size.
#[test]
fn a_full_disk_stops_the_run_and_loses_nothing() {
    let desk = with_files();
    assert_eq!(Run::of(&mut index(&desk, "--archive warm-cache")).code, 0);
    fs::create_dir(desk.path("disk")).unwrap();
    let succeeds = |command: &mut Command| {
        command.current_dir(desk.path("")).status().is_ok_and(|status| status.success())
    };
    let can_mount = succeeds(Command::new("unshare").args(["-rm", "mount", "-t", "tmpfs", "none", "disk"]));
    for kilobytes in if can_mount { [16, 48, 76] } else { [4, 8, 12] } {
        let shrink = match can_mount {
            true => format!("mount -t tmpfs -o size={kilobytes}k none disk"),
            false => format!("rm -rf disk/*; trap '' XFSZ; ulimit -f {}", 2 * kilobytes),
        };
        let script = format!(
            "({shrink}; \"$0\" index in --model tiny --archive disk --format jsonl; code=$?
            \"$0\" search president --archive disk >/dev/null; exit $code); code=$?; rm -rf archive; cp -r disk archive; exit $code"
        );
        let mut shell = Command::new(if can_mount { "unshare" } else { "env" });
        shell.args(can_mount.then_some("-rm")).args(["sh", "-c", &script, env!("CARGO_BIN_EXE_earmark")]);
        let run = Run::of(shell.current_dir(desk.path("")).env("EARMARK_CACHE", desk.path("int8")));
        run.assert_fails_with(if can_mount { "free some space" } else { "space" });
        assert!(!run.err.contains("damaged") && run.column("recording_id") == ids(&desk), "{run:?}");
        assert_completes(&desk);
    }
}

#[test]
fn a_file_that_was_not_heard_is_owned_up_to_wherever_it_may_belong() {
    let desk = Desk::new();
    fs::write(desk.path("One_20210321_1800.mp3"), "not audio").unwrap();
    let is_noted =
        |filter: &str| desk.run(&format!("search rain {filter}")).err.contains("heard at all: 1 file");
    desk.run("index One_20210321_1800.mp3");
    assert!(is_noted("--station Two --since 2022-01-01"));

    desk.run("index One_20210321_1800.mp3 --pattern {station}_%Y%m%d_%H%M");
    assert!(["--station one", "--until 2021-03-21", "--since 2021-03-22"].into_iter().all(is_noted));
    assert!(!["--station Two", "--until 2021-03-20", "--since 2021-03-23"].into_iter().any(is_noted));
}

#[test]
fn bad_files_stop_nothing_and_a_partial_hearing_is_owned_up_to() {
    let desk = with_files();
    fs::write(desk.path("in/03.wav"), "not audio").unwrap();
    desk.ffmpeg("-i news.opus whole.mp3");
    fs::write(desk.path("in/cut.mp3"), &fs::read(desk.path("whole.mp3")).unwrap()[..60_000]).unwrap();
    let run = Run::of(&mut index(&desk, ""));
    assert!(
        run.code == 2
            && run.err.contains("03.wav")
            && run.err.contains("cut.mp3: truncated")
            && ids(&desk).len() == FILES,
        "{run:?}"
    );
    let notes = desk.run("search president").err;
    assert!(
        notes.contains("only partly heard: 1 recording") && notes.contains("heard at all: 1 file"),
        "{notes}"
    );
    assert!(desk.run("check").out.contains("03.wav"));
    assert!(desk.run("list").out.contains("truncated"));
    assert!(Run::of(&mut index(&desk, "")).column("outcome").iter().all(|outcome| outcome == "unchanged"));
}

#[test]
fn a_hearing_that_was_interrupted_is_tried_again() {
    use std::os::unix::fs::PermissionsExt;
    let desk = with_files();
    // An ffmpeg that is cut off part of the way through.
    let path = std::env::var("PATH").unwrap();
    fs::write(
        desk.path("ffmpeg"),
        format!("#!/bin/sh\nexport PATH='{path}'\nffmpeg \"$@\" | head -c 200000\nexit 137\n"),
    )
    .unwrap();
    fs::set_permissions(desk.path("ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
    let cut_off = Run::of(index(&desk, "").env("PATH", desk.path("")));
    assert!(cut_off.code == 2 && cut_off.column("problem").len() == FILES, "{cut_off:?}");
    assert_completes(&desk);
    assert!(!desk.run("list --format jsonl").out.contains("problem"));
}

#[test]
fn a_clip_that_could_not_be_written_whole_is_not_kept() {
    let desk = with_files();
    assert_eq!(Run::of(&mut index(&desk, "")).code, 0);
    fs::write(desk.path("hit"), r#"{"recording":"in/01.wav","start":1,"end":2}"#).unwrap();
    for kind in ["mp3", "m4a", "wav"] {
        let script = format!("trap '' XFSZ; ulimit -f 8; \"$0\" clip hit --as {kind} --archive archive");
        let mut shell = Command::new("sh");
        Run::of(shell.current_dir(desk.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_earmark")]))
            .assert_fails_with("cannot cut");
        assert_eq!(fs::read_dir(desk.path("clips")).unwrap().count(), 0);
    }
}
