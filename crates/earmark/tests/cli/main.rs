//! The real program, with the real model and ffmpeg, on the synthetic bulletin in `demo/`.

mod archive;
mod bad_input;
#[cfg(unix)]
mod crashes;
mod hearing;
mod languages;
mod output;
#[cfg(target_os = "linux")]
mod queueing;
#[cfg(target_os = "linux")]
mod running;
#[cfg(target_os = "linux")]
mod serving;
mod setup;
mod sounds;
mod stories;
#[cfg(target_os = "linux")]
mod watching;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

fn repository(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path).to_str().unwrap().to_owned()
}

/// A fresh folder that holds the bulletin as `news.opus`, and its keywords as `terms.txt`.
struct Desk(tempfile::TempDir);

#[derive(Debug)]
struct Run {
    code: i32,
    out: String,
    err: String,
}

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        std::fs::copy(repository("demo/bulletin.opus"), desk.path("news.opus")).unwrap();
        std::fs::copy(repository("demo/keywords.txt"), desk.path("terms.txt")).unwrap();
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    /// Runs ffmpeg, with `arguments` split at white space.
    fn ffmpeg(&self, arguments: &str) {
        let status = Command::new("ffmpeg")
            .current_dir(&self.0)
            .args(["-v", "error"])
            .args(arguments.split_whitespace())
            .status();
        assert!(status.unwrap().success(), "ffmpeg {arguments}");
    }

    /// earmark, with `arguments` split at white space, and an archive of the desk's own.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_earmark"));
        command
            .current_dir(&self.0)
            .args(arguments.split_whitespace())
            .env("EARMARK_ARCHIVE", self.path("archive"));
        command
    }

    fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), out, err }
    }

    fn records(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// One text field of each JSON line.
    fn column(&self, field: &str) -> Vec<String> {
        self.records().iter().map(|record| record[field].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    fn assert_fails_with(&self, message: &str) {
        assert!(self.code == 2 && self.err.contains(message), "expected {message:?} in {self:?}");
    }
}
