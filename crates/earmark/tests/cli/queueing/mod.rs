//! `earmark index --queue` and `earmark worker`, with a real `nats-server` on loopback.

mod access;
mod faults;

use std::process::Command;

use crate::running::{Running, listener};
use crate::{Desk, Run, repository};

struct Nats {
    process: Running,
    port: u16,
}

impl Nats {
    fn start(desk: &Desk, flags: &str) -> Self {
        let port = listener().1;
        Self::at(desk, port, flags)
    }

    fn at(desk: &Desk, port: u16, flags: &str) -> Self {
        let mut command = Command::new("nats-server");
        command
            .env("PATH", format!("{}:/usr/sbin", std::env::var("PATH").unwrap()))
            .current_dir(desk.path(""));
        let process = Running::start(
            command.args(format!("-js -sd nats -a 127.0.0.1 -p {port} {flags}").split_whitespace()),
        );
        process.wait_for_log("Server is ready");
        Self { process, port }
    }

    fn command(&self, desk: &Desk, arguments: &str) -> Command {
        desk.command(&format!("{arguments} --queue nats://127.0.0.1:{}", self.port))
    }

    fn worker(&self, desk: &Desk) -> Running {
        Running::start(&mut self.command(desk, "worker --threads 1"))
    }
}

impl Desk {
    /// Puts `count` different recordings of the word "president" in `in/`.
    fn with_short_recordings(count: usize) -> Self {
        let desk = Self::new();
        std::fs::create_dir(desk.path("in")).unwrap();
        (1..=count)
            .for_each(|number| desk.ffmpeg(&format!("-ss 10.8 -i news.opus -t 4.{number} in/{number}.wav")));
        desk
    }
}

#[test]
fn workers_build_the_archive_that_one_machine_would() {
    let desk = Desk::with_short_recordings(2);
    std::fs::copy(repository("demo/stories.opus"), desk.path("in/stories.opus")).unwrap();
    std::fs::copy(desk.path("in/1.wav"), desk.path("in/copy.wav")).unwrap();
    std::fs::write(desk.path("in/cut short.opus"), &desk.read("news.opus")[..30_000]).unwrap();
    desk.ffmpeg("-i news.opus -t 15 in/repeat.ts");
    desk.ffmpeg("-f lavfi -i testsrc=d=1:s=64x64 in/mute.mp4");
    desk.write("in/junk.mp3", "not media");
    desk.write("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:15\n#EXTINF:15,\nin/repeat.ts\n#EXT-X-ENDLIST\n");
    let topics = format!("topics train {} -o own.topics", repository("demo/eight-topics.csv"));
    assert_eq!(desk.run(&topics).code, 0);
    let index =
        "index in list.m3u8 missing.wav --language en --topic-model own.topics --station One --format jsonl";
    let here = desk.run(&format!("{index} --archive here"));

    let nats = Nats::start(&desk, "");
    let workers = [nats.worker(&desk), nats.worker(&desk)];
    workers.iter().for_each(|worker| worker.wait_for_log("waiting for work"));
    let there = Run::of(&mut nats.command(&desk, index));
    assert_eq!((there.code, &there.out, &there.err), (2, &here.out, &here.err));
    assert_eq!(there.records().len(), 7, "{there:?}");
    let commands = [
        "list",
        "stories",
        "search the --min-score 0",
        "segment in/repeat.ts",
        "transcript in/stories.opus",
        "check",
    ];
    for command in commands.map(|command| format!("{command} --format jsonl")) {
        let (there, here) = (desk.run(&command), desk.run(&format!("{command} --archive here")));
        assert!(there.out == here.out && !there.out.is_empty(), "{command}: {there:?} and {here:?}");
    }
    let done = workers.map(|mut worker| (worker.stop(), worker.log().matches(" done ").count()));
    assert!(done.iter().all(|&(code, count)| code == 0 && count > 0), "{done:?}");
    let streams = std::fs::read_dir(desk.path("nats/jetstream/$G/streams")).unwrap();
    assert!(streams.flatten().all(|stream| !stream.file_name().to_str().unwrap().starts_with("OBJ")));

    let again =
        Run::of(&mut nats.command(&desk, "index in/1.wav in/2.wav news.opus --in-flight 1kB --format jsonl"));
    again.assert_fails_with("news.opus: it is over the 1.0 kB");
    assert_eq!(again.column("outcome"), ["unchanged"; 2]);
}
