//! Alerts on their way to people, and the file that says who gets them.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

use super::{Running, WATCHLIST, listener, serve, station, until, with_clips};

type Inbox = Arc<Mutex<Vec<String>>>;

/// A webhook that is up if the flag is.
fn webhook(is_up: bool) -> (String, Arc<AtomicBool>, Inbox) {
    let (flag, inbox) = (Arc::new(AtomicBool::new(is_up)), Inbox::default());
    let ours = (flag.clone(), inbox.clone());
    let address = serve(move |request| match ours.0.load(SeqCst) {
        true => {
            ours.1.lock().unwrap().push(String::from_utf8(request.body.clone()).unwrap());
            request.answer(200, b"");
        }
        false => request.answer(503, b""),
    });
    (address, flag, inbox)
}

fn mail_server() -> (u16, Inbox) {
    let ((listener, port), inbox) = (listener(), Inbox::default());
    let ours = inbox.clone();
    thread::spawn(move || {
        for mut stream in listener.incoming().map_while(Result::ok) {
            let mut lines = BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok);
            let _ = stream.write_all(b"220 test\r\n");
            while let Some(line) = lines.next() {
                if line == "DATA" {
                    let _ = stream.write_all(b"354 go on\r\n");
                    let text = lines.by_ref().take_while(|line| line != ".").collect::<Vec<_>>().join("\n");
                    ours.lock().unwrap().push(text);
                }
                let _ = stream.write_all(if line == "QUIT" { b"221 ok\r\n" } else { b"250 ok\r\n" });
            }
        }
    });
    (port, inbox)
}

#[test]
fn every_channel_gets_the_hit_what_was_held_back_and_the_story() {
    let desk = with_clips();
    desk.ffmpeg("-stream_loop 2 -i a.wav thrice.mp3");
    let ((hook, _, posts), (slack, _, chats), (port, mails)) = (webhook(true), webhook(true), mail_server());
    let plan = format!(
        "[mail]\nserver = '127.0.0.1'\nport = {port}\nsecurity = 'none'\nfrom = 'earmark@example.org'\n{}
        {WATCHLIST}cool_down = '5 min'\nto = ['hook', 'slack', 'mail', 'program', 'file']
        [[recipient]]\nname = 'hook'\nwebhook = '{hook}'
        [[recipient]]\nname = 'slack'\nslack = '{slack}'
        [[recipient]]\nname = 'mail'\nemail = 'desk@example.org'
        [[recipient]]\nname = 'program'\ncommand = ['tee', '-a', 'piped $(touch run)']
        [[recipient]]\nname = 'file'\nfile = 'alerts.jsonl'
        [[recipient]]\nname = 'other'\nfile = 'other.jsonl'",
        station("<A> $(touch run)", "thrice.mp3", "")
    );
    desk.write("desk.toml", &plan);
    let run = desk.run("watch desk.toml --format jsonl");
    assert_eq!(
        (run.code, run.column("kind")),
        (0, ["hit", "story", "held_back"].map(String::from).to_vec()),
        "{run:?}"
    );
    let [hit, story, held] = &run.records()[..] else { unreachable!() };
    assert!(
        story["alerts"][0] == hit["id"]
            && story["transcript"].as_str().unwrap().contains("elected president")
    );
    assert_eq!(held["held_back"], 2);
    for got in [
        posts.lock().unwrap().join("\n").into_bytes(),
        desk.read("alerts.jsonl"),
        desk.read("piped $(touch run)"),
    ] {
        assert_eq!(String::from_utf8(got).unwrap().trim(), run.out.trim());
    }
    let chat: Value = serde_json::from_str(&chats.lock().unwrap()[0]).unwrap();
    assert!(
        chat["text"].as_str().unwrap().starts_with("&lt;A&gt;")
            && mails.lock().unwrap()[0].contains(hit["id"].as_str().unwrap())
    );
    assert!(!desk.path("run").exists() && !desk.path("other.jsonl").exists());

    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_earmark")).parent().unwrap().display();
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", hit["clip"].as_str().unwrap()])
        .env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()));
    assert!(crate::Run::of(shell.current_dir(desk.path(""))).out.contains(".mp3"));

    desk.write("desk.toml", &plan.replace("security = 'none'", "").replace("'tee'", "'false'"));
    let test = desk.run("watch desk.toml --test-alert");
    let failed: Vec<_> = test.out.lines().filter_map(|line| Some(line.split_once(": FAILED")?.0)).collect();
    assert_eq!((test.code, failed, posts.lock().unwrap().len()), (2, vec!["mail", "program"], 4), "{test:?}");
}

#[test]
fn a_kill_loses_neither_audio_nor_an_alert_that_a_webhook_had_refused() {
    let (desk, (hook, is_up, posts)) = (with_clips(), webhook(false));
    desk.ffmpeg(
        "-f lavfi -i anoisesrc=d=30:a=0.01 -ar 48000 -b:a 64k -write_xing 0 -id3v2_version 0 hiss.mp3",
    );
    let audio = [desk.read("a.mp3"), desk.read("hiss.mp3"), desk.read("b.mp3")].concat();
    let server = serve(move |request| match request.count {
        0 => {
            request.air(&audio, 42);
            thread::sleep(crate::running::PATIENCE);
        }
        _ => request.answer(503, b""),
    });
    // The last word is then still waiting for its window, or for the stream to be given up.
    let plan = format!(
        "{}{WATCHLIST}stories = false\n[[recipient]]\nname = 'hook'\nwebhook = '{hook}'",
        station("one", &server, "window = '40s'\ndown_after = '1h'")
    );
    let first = Running::desk(&desk, &plan);
    first.wait_for("one", "president");
    first.wait_for_log("cannot deliver");
    desk.run("watch desk.toml").assert_fails_with("another earmark watch");
    drop(first);
    assert!(desk.run("alerts --undelivered").out.contains("not yet sent to hook"));

    let mut second = Running::desk(&desk, &plan);
    second.wait_for_log("cannot deliver");
    is_up.store(true, SeqCst);
    until(&|| second.log(), || posts.lock().unwrap().len() >= 2);
    assert_eq!(second.stop(), 0);
    assert_eq!(desk.run("alerts --format jsonl").column("term"), ["president", "weather"]);
    assert_eq!((posts.lock().unwrap().len(), desk.run("alerts --undelivered").out), (2, String::new()));
    assert!(desk.run("list --format jsonl").records()[0]["listened"].as_f64().unwrap() > 41.0);
    assert!(desk.outages("one").iter().any(|(cause, _)| cause == "stopped") && desk.run("check").code == 0);
}

#[test]
fn an_edit_is_taken_up_without_a_gap_and_a_bad_one_is_not() {
    let (desk, port) = (with_clips(), listener().1);
    let audio = [desk.read("a.mp3"), desk.read("b.mp3")].concat().repeat(30);
    let server = serve(move |request| request.air(&audio, 0));
    let plan = format!(
        "metrics = '127.0.0.1:{port}'\n{}[[watchlist]]\nname = 'w'\nfiles = 'list.txt'\n",
        station("a \"1\"", &server, "")
    );
    desk.write("list.txt", "president");
    let mut watch = Running::desk(&desk, &plan);
    watch.wait_for_log("receiving");
    desk.write("desk.toml", &format!("{plan}colour = 'red'"));
    watch.wait_for("", "bad_edit");
    watch.wait_for("a \"1\"", "president");
    until(&|| "a search to find it".to_owned(), || desk.run("search president").code == 0);

    desk.write("desk.toml", &format!("{plan}{}", station("b", &format!("{server}/b"), "")));
    desk.write("list.txt", "weather");
    watch.wait_for("a \"1\"", "weather");
    watch.wait_for_log("station=\"b\"");
    let (mut stream, mut metrics) = (TcpStream::connect(("127.0.0.1", port)).unwrap(), String::new());
    stream
        .write_all(b"GET /metrics HTTP/1.0\r\n\r\n")
        .and_then(|()| stream.read_to_string(&mut metrics))
        .unwrap();
    for wanted in [
        r#"earmark_station_connections_total{station="a \"1\""} 1"#,
        r#"earmark_station_up{station="a \"1\""} 1"#,
        "earmark_disk_free_bytes ",
    ] {
        assert!(metrics.contains(wanted), "{wanted} in {metrics}");
    }
    assert_eq!(desk.run("outages").out, "");
    assert_eq!(watch.stop(), 0);
    assert!(desk.run("search president --station b").err.contains("b (stopped"));
    assert!(!desk.run("outages --retire B --station b").out.contains("stopped"));
}
