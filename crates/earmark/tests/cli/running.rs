//! Programs that run beside a test.

use std::io::{BufRead, BufReader, Read};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

pub const PATIENCE: Duration = Duration::from_secs(100);

#[track_caller]
pub fn until(what: &dyn Fn() -> String, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "waited in vain: {}", what());
        thread::sleep(Duration::from_millis(100));
    }
}

/// A process that is killed when it is dropped.
pub struct Running {
    pub child: Child,
    pub out: Arc<Mutex<Vec<String>>>,
    pub err: Arc<Mutex<Vec<String>>>,
}

fn gathered(pipe: impl Read + Send + 'static) -> Arc<Mutex<Vec<String>>> {
    let lines = Arc::<Mutex<Vec<_>>>::default();
    let ours = lines.clone();
    thread::spawn(move || {
        BufReader::new(pipe).lines().map_while(Result::ok).for_each(|line| ours.lock().unwrap().push(line))
    });
    lines
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut child =
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self {
            out: gathered(child.stdout.take().unwrap()),
            err: gathered(child.stderr.take().unwrap()),
            child,
        }
    }

    pub fn log(&self) -> String {
        self.err.lock().unwrap().join("\n")
    }

    #[track_caller]
    pub fn wait_for_log(&self, wanted: &str) {
        let seen = || format!("{wanted:?} in {}", self.log());
        until(&seen, || Arc::strong_count(&self.err) == 1 || self.log().contains(wanted));
        assert!(self.log().contains(wanted), "it ended without {}", seen());
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Sends SIGTERM, and returns the exit code.
    pub fn stop(&mut self) -> i32 {
        self.signal("TERM");
        self.end()
    }

    /// Waits for it to end, and returns the exit code.
    pub fn end(&mut self) -> i32 {
        let log = self.err.clone();
        until(&|| format!("its end, after {:?}", log.lock()), || self.child.try_wait().unwrap().is_some());
        drop(log);
        let code = self.child.wait().unwrap().code().unwrap();
        until(&|| "its last lines".to_owned(), || {
            Arc::strong_count(&self.out) + Arc::strong_count(&self.err) == 2
        });
        code
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

pub fn listener() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}
