use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::Nats;
use crate::running::{Running, listener, until};
use crate::{Desk, Run};

/// A worker whose ffmpeg runs the shell's `script` before it decodes.
fn worker_with(nats: &Nats, desk: &Desk, flags: &str, script: &str) -> Running {
    let (path, wrapper) = (std::env::var("PATH").unwrap(), desk.path("bin/ffmpeg"));
    if std::fs::create_dir(desk.path("bin")).is_ok() {
        desk.write(
            "bin/ffmpeg",
            &format!(
                "#!/bin/sh\nPATH='{path}'\ncase \"$*\" in *pipe:1*) {script};; esac\nexec ffmpeg \"$@\"\n"
            ),
        );
        std::fs::set_permissions(&wrapper, PermissionsExt::from_mode(0o755)).unwrap();
    }
    let mut command = nats.command(desk, &format!("worker --threads 1 {flags}"));
    Running::start(
        command.env("PATH", format!("{}:{path}", desk.path("bin").display())).env("TMPDIR", desk.path("")),
    )
}

#[test]
fn every_recording_is_kept_once_whatever_is_killed() {
    let desk = Desk::with_short_recordings(6);
    // The run lasts until this is written to.
    assert!(Command::new("mkfifo").arg(desk.path("last")).status().unwrap().success());
    let nats = Nats::start(&desk, "");
    let start_index =
        |nats: &Nats| Running::start(&mut nats.command(&desk, "index in last --no-stories --format jsonl"));
    let index = start_index(&nats);
    let held = "touch began-$PPID; while [ -e in ] && [ ! -e go ]; do sleep 0.1; done";
    let [killed, mut frozen] = [(); 2].map(|()| worker_with(&nats, &desk, "", held));
    for worker in [&killed, &frozen] {
        until(&|| worker.log(), || desk.path(&format!("began-{}", worker.child.id())).exists());
    }
    drop(killed);
    frozen.signal("STOP");
    let mut sound = nats.worker(&desk);
    let done = |worker: &Running| worker.log().matches(" done ").count();
    until(&|| sound.log(), || done(&sound) >= 2);

    drop(index);
    let mut index = start_index(&nats);
    let Nats { process, port } = nats;
    until(&|| sound.log(), || done(&sound) >= 4);
    drop(process);
    index.wait_for_log("the connection to the queue is lost");
    let _nats = Nats::at(&desk, port, "");
    until(&|| index.log() + &sound.log(), || index.out.lock().unwrap().len() == 6);

    // Its file has been heard by another, and it now gives a second result.
    desk.write("go", "");
    frozen.signal("CONT");
    frozen.wait_for_log(" done ");
    std::fs::write(desk.path("last"), desk.read("news.opus")).unwrap();
    assert_eq!((index.end(), sound.stop(), frozen.stop()), (0, 0, 0), "{}", index.log());
    assert_eq!(done(&sound), 6, "nothing that was finished is heard again: {}", sound.log());
    let found = desk.run("search president --format jsonl").column("recording");
    let names: Vec<_> = found.iter().map(|path| path.rsplit('/').next().unwrap()).collect();
    assert_eq!(names, ["1.wav", "2.wav", "3.wav", "4.wav", "5.wav", "6.wav", "-"]);
    assert_eq!(desk.run("check").code, 0);
}

#[test]
fn a_server_that_loses_its_store_is_sent_the_files_again() {
    let desk = Desk::with_short_recordings(2);
    let nats = Nats::start(&desk, "");
    let mut index = Running::start(&mut nats.command(&desk, "index in --no-stories"));
    index.wait_for_log("waiting for a worker");
    let Nats { process, port } = nats;
    drop(process);
    std::fs::remove_dir_all(desk.path("nats")).unwrap();
    let nats = Nats::at(&desk, port, "");
    let _worker = nats.worker(&desk);
    assert_eq!((index.end(), desk.run("search president").out.lines().count()), (0, 2), "{}", index.log());
}

#[test]
fn a_file_that_keeps_failing_is_set_aside_and_the_rest_go_on() {
    let desk = Desk::with_short_recordings(1);
    desk.ffmpeg("-i news.opus -t 1 in/0-stops-ffmpeg.flac -t 1 in/0-stops-workers.aiff");
    let quick = "--language en --model openai/whisper-tiny";
    let script = "case \"$*\" in *.flac*) kill -KILL $$;; *.aiff*) kill $PPID; sleep 0.5;; esac";
    let nats = Nats::start(&desk, "");
    let mut index = Running::start(&mut nats.command(&desk, &format!("index in --no-stories {quick}")));
    let mut worker = worker_with(&nats, &desk, quick, script);
    until(&|| "the index to end".to_owned(), || {
        if worker.child.try_wait().unwrap().is_some() {
            worker = worker_with(&nats, &desk, quick, script);
        }
        index.child.try_wait().unwrap().is_some()
    });
    assert_eq!(index.end(), 2);
    let found = desk.run("search president");
    assert!(found.out.contains("1.wav") && found.err.contains("2 files"), "{found:?}");
    for told in [index.log(), desk.run("check").out] {
        let is_told = |name, reason| {
            told.lines()
                .any(|line| [name, "set aside after 5 tries", reason].iter().all(|it| line.contains(it)))
        };
        assert!(is_told("ffmpeg.flac", "ffmpeg") && is_told("workers.aiff", "each worker stopped"), "{told}");
    }
}

#[test]
fn a_broken_worker_spoils_no_file() {
    let desk = Desk::with_short_recordings(1);
    let nats = Nats::start(&desk, "");
    let mut index = Running::start(&mut nats.command(&desk, "index in --no-stories"));
    let _broken = Running::start(nats.command(&desk, "worker").env("TMPDIR", desk.path("none")));
    index.wait_for_log("cannot work: a worker cannot write a temporary file");
    let _sound = nats.worker(&desk);
    assert_eq!(index.end(), 0, "{}", index.log());
}

#[test]
fn a_full_server_stops_the_run_and_keeps_no_broken_upload() {
    let desk = Desk::with_short_recordings(1);
    desk.write("nats.conf", "jetstream { max_file_store: 2MB }");
    desk.ffmpeg("-i news.opus -ar 48000 in/2.wav");
    let monitor = listener().1;
    let nats = Nats::start(&desk, &format!("-c nats.conf -m {monitor}"));
    Run::of(&mut nats.command(&desk, "index in --no-stories")).assert_fails_with("free storage");
    let client = reqwest::blocking::Client::builder().no_proxy().build().unwrap();
    let state = client.get(format!("http://127.0.0.1:{monitor}/jsz")).send().unwrap().text().unwrap();
    let stored = serde_json::from_str::<serde_json::Value>(&state).unwrap()["bytes"].as_u64().unwrap();
    assert!(stored < 1_000_000, "{state}");
}
