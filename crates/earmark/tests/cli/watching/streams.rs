//! Each kind of stream, and each way in which one fails.

use std::io::Write;
use std::net::TcpStream;
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use super::{
    RATE, Running, WATCHLIST, assert_near, listener, play, serve, station, time_of, until, with_clips,
};
use crate::{Desk, Run};

fn icecast(desk: &Desk) -> (Running, u16) {
    let port = listener().1;
    desk.write(
        "icecast.xml",
        &format!(
            "<icecast><limits><sources>9</sources></limits><authentication><source-password>a</source-password></authentication>
            <listen-socket><port>{port}</port><bind-address>127.0.0.1</bind-address></listen-socket>
            <paths><logdir>/tmp</logdir><webroot>/tmp</webroot><adminroot>/tmp</adminroot></paths>
            <logging><accesslog>-</accesslog><errorlog>-</errorlog></logging>
            <security><changeowner><user>nobody</user><group>nogroup</group></changeowner></security></icecast>"
        ),
    );
    let server = Running::start(Command::new("icecast2").arg("-c").arg(desk.path("icecast.xml")));
    until(&|| server.log(), || TcpStream::connect(("127.0.0.1", port)).is_ok());
    (server, port)
}

fn as_source(port: u16, request: &str, kind: &str) -> TcpStream {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    // "source:a"
    write!(stream, "{request} HTTP/1.1\r\nAuthorization: Basic c291cmNlOmE=\r\nContent-Type: {kind}\r\n\r\n")
        .unwrap();
    stream
}

#[test]
fn icecast_is_heard_with_its_titles_and_through_its_sources_changing() {
    let desk = with_clips();
    ["a", "b"]
        .iter()
        .for_each(|name| desk.ffmpeg(&format!("-i {name}.wav -c:a libopus -b:a 64k -vbr off {name}.ogg")));
    let (_server, port) = icecast(&desk);
    desk.write(
        "listen.pls",
        &format!("[playlist]\r\nFile1=http://127.0.0.1:{port}/none\r\nFile2=http://127.0.0.1:{port}/mp3\r\n"),
    );
    let plan = [
        station("mp3", "listen.pls", ""),
        station("ogg", &format!("http://me:secret@127.0.0.1:{port}/ogg?key=secret"), ""),
    ];
    let mut watch = Running::desk(&desk, &(plan.concat() + WATCHLIST));
    watch.wait_for_log("404");

    let chained = [desk.read("a.ogg"), desk.read("b.ogg")].concat().repeat(20);
    thread::spawn(move || play(&mut as_source(port, "PUT /ogg", "audio/ogg"), &chained, 0));
    for (clip, term) in [("a.mp3", "president"), ("b.mp3", "weather")] {
        let (mut source, audio) = (as_source(port, "PUT /mp3", "audio/mpeg"), desk.read(clip));
        until(&|| watch.log(), || {
            play(&mut source, &audio[..RATE], 0);
            as_source(
                port,
                "GET /admin/metadata?mount=/mp3&mode=updinfo&song=Caf%E9+de+l%27%E9t%E9",
                "text/plain",
            );
            play(&mut source, &audio[RATE..], 0);
            watch.told("mp3").contains(term)
        });
        drop(source);
        thread::sleep(Duration::from_secs(1));
    }
    watch.wait_for("ogg", "president weather");
    assert_eq!(watch.stop(), 0);
    assert!(watch.lines().iter().any(|line| line["title"] == "Café de l'été"), "{:?}", watch.lines());
    assert!(!format!("{}{:?}{:?}", watch.log(), watch.lines(), desk.run("outages")).contains("secret"));
    // What was kept plays, past the joint in the Ogg too.
    let heard = desk.run("spot archive/media/ogg --no-archive -k president -k weather");
    assert!(heard.out.contains("[president]") && heard.out.contains("[weather]"), "{heard:?}");
}

#[test]
fn each_fault_of_a_stream_is_logged_and_holds_up_no_other() {
    let desk = with_clips();
    desk.ffmpeg(
        "-f lavfi -i anullsrc=r=48000:cl=mono -t 30 -b:a 64k -write_xing 0 -id3v2_version 0 quiet.mp3",
    );
    desk.ffmpeg("-stream_loop 2 -i b.wav -b:a 64k b.aac -ar 22050 -b:a 64k slow.aac");
    desk.ffmpeg("-i a.wav -b:a 64k a.aac");
    let [a, b, quiet, a_aac, b_aac, slow] =
        ["a.mp3", "b.mp3", "quiet.mp3", "a.aac", "b.aac", "slow.aac"].map(|name| desk.read(name));
    let server = serve(move |request| match (&*request.path.clone(), request.count) {
        ("/dropped", 0) => request.air(&a, 0),
        ("/dropped", 1) => request.air(&[&a[..], &b, &quiet].concat(), 6),
        ("/stalled", 0) => {
            request.air(&a, 0);
            thread::sleep(Duration::from_secs(100));
        }
        ("/stalled", 1) | ("/down", 4) => request.air(&[&b[..], &quiet].concat(), 4),
        ("/silent", 0) => request.air(&[&a[..], &quiet[..6 * RATE], &b, &a.repeat(9)].concat(), 0),
        ("/codec", 0) => request.air(&[&a[..], &b_aac].concat(), 0),
        ("/rate", 0) => request.air(&[&a_aac[..], &slow].concat(), 0),
        ("/file", _) => request.answer(200, &b),
        ("/old", _) => {
            let _ = request.stream.write_all(b"ICY 200 OK\r\n\r\n");
            play(&mut request.stream, &[&a[..], &quiet].concat(), 4);
        }
        _ => request.answer(503, b""),
    });
    let more = |name| match name {
        "silent" => "dead_air = '3s'",
        "down" | "file" => "down_after = '2s'",
        _ => "",
    };
    let plan = ["dropped", "stalled", "silent", "codec", "rate", "down", "old", "file"]
        .map(|name| station(name, &format!("{server}/{name}"), more(name)));
    let mut watch = Running::desk(&desk, &(plan.concat() + WATCHLIST));
    ["dropped", "stalled", "codec", "rate"].iter().for_each(|name| watch.wait_for(name, "president weather"));
    watch.wait_for("silent", "president dead_air station_up weather");
    watch.wait_for("down", "station_down station_up weather");
    watch.wait_for("old", "president");
    watch.wait_for("file", "weather station_down");
    assert_eq!(watch.stop(), 0);

    assert_eq!(watch.told("file").matches("weather").count(), 1);
    // The second connection's burst made good the drop, and nothing in it counts twice.
    assert_eq!(desk.run("search president --station dropped").out.lines().count(), 1);
    let hits: Vec<_> =
        watch.lines().into_iter().filter(|it| it["station"] == "dropped" && it["kind"] == "hit").collect();
    assert_near(
        time_of(&hits[1]) - time_of(&hits[0]),
        6.0 + hits[1]["start"].as_f64().unwrap() - hits[0]["start"].as_f64().unwrap(),
        0.5,
    );
    for (name, cause, least) in
        [("stalled", "lost_connection", 4.0), ("silent", "dead_air", 5.5), ("down", "lost_connection", 2.0)]
    {
        assert!(
            desk.outages(name).iter().any(|(its, length)| its == cause && *length > least),
            "{name}: {:?}",
            desk.outages(name)
        );
    }
    assert!(watch.log().contains("its format changed"), "{}", watch.log());
    for command in ["search nothing", "search nothing --count-by day"] {
        let run = desk.run(&format!("{command} --station silent"));
        assert!(run.err.contains("not listening") && run.err.contains("silent (dead air"), "{run:?}");
    }
    assert!(desk.run("report -k nothing").out.contains("not listening"));
    let kept = desk.run("spot archive/media/codec archive/media/rate --no-archive -k weather");
    assert!(kept.out.contains("/codec/") && kept.out.contains("/rate/"), "{kept:?}");
}

#[test]
fn hls_keeps_its_time_past_a_lost_segment_and_a_discontinuity() {
    let desk = with_clips();
    desk.write("key", "0123456789abcdef");
    desk.write("key.txt", "key\nkey\n");
    let hls = "-hls_time 2 -hls_list_size 0";
    desk.ffmpeg(&format!(
        "-f lavfi -i testsrc=s=64x64:r=10 -stream_loop 1 -i a.wav -t 12 -g 10 -pix_fmt yuv420p {hls} tv.m3u8"
    ));
    desk.ffmpeg(&format!(
        "-i b.wav -c:a mp2 -ar 32000 -output_ts_offset 5000 {hls} -hls_key_info_file key.txt ad.m3u8"
    ));
    desk.ffmpeg(&format!("-i a.wav {hls} -hls_segment_type fmp4 mp4.m3u8"));
    let entries = |name: &str| {
        let text = String::from_utf8(desk.read(name)).unwrap();
        let wanted = |line: &&str| {
            ["#EXTINF", "#EXT-X-KEY"].iter().any(|tag| line.starts_with(tag)) || !line.starts_with('#')
        };
        text.lines().filter(wanted).collect::<Vec<_>>().join("\n")
    };
    let whole = format!("{}\n#EXT-X-DISCONTINUITY\n{}\n", entries("tv.m3u8"), entries("ad.m3u8"));
    let (folder, began, local) = (desk.path(""), Arc::new(OnceLock::new()), desk.path("tv1.ts"));
    let server = serve(move |request| {
        let head = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n";
        let is_ours = request.head.contains("bWU6cGFzcw==");
        match &*request.path.clone() {
            "/master" => request.answer(200, b"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=90000\nlive\n"),
            "/live" if is_ours => {
                let aired = 1 + began.get_or_init(Instant::now).elapsed().as_secs() as usize / 2;
                request.answer(
                    200,
                    (head.to_owned() + &whole.split_inclusive(".ts\n").take(aired).collect::<String>())
                        .as_bytes(),
                );
            }
            "/local" => request.answer(
                200,
                format!("{head}#EXTINF:2,\nfile://{}\n#EXT-X-ENDLIST", local.display()).as_bytes(),
            ),
            "/concat" => request.answer(
                200,
                format!("ffconcat version 1.0\nfile {0}\nfile {0}\n", local.display()).as_bytes(),
            ),
            "/tv3.ts" => request.answer(404, b""),
            path => request.answer(200, &std::fs::read(folder.join(&path[1..])).unwrap_or_default()),
        }
    });
    let plan = [
        station("tv", &format!("{}/master", server.replace("//", "//me:pass@")), "video = true"),
        station("mp4", &format!("{server}/mp4.m3u8"), ""),
        station("local", &format!("{server}/local"), ""),
        station("concat", &format!("{server}/concat"), ""),
    ];
    let mut watch = Running::desk(&desk, &(plan.concat() + WATCHLIST));
    watch.wait_for("tv", "president president weather");
    watch.wait_for("mp4", "president");
    assert_eq!(watch.stop(), 0);

    let hits: Vec<_> =
        watch.lines().into_iter().filter(|it| it["station"] == "tv" && it["kind"] == "hit").collect();
    let weather = desk.run("spot b.wav -k weather --format jsonl").records()[0]["start"].as_f64().unwrap();
    assert_near(time_of(&hits[1]) - time_of(&hits[0]), 6.0, 0.4);
    assert_near(
        time_of(&hits[2]) - time_of(&hits[0]),
        12.0 + weather - hits[0]["start"].as_f64().unwrap(),
        0.4,
    );
    let outages = desk.outages("tv");
    assert!(outages[0].0 == "missing_audio" && (outages[0].1 - 2.0).abs() < 0.5, "{:?}", desk.run("outages"));
    assert_eq!([watch.told("mp4"), watch.told("local"), watch.told("concat")], ["president", "", ""]);
    assert!(
        watch.log().contains("may name only http") && !desk.path("archive/media/concat").exists(),
        "{}",
        watch.log()
    );
    assert!(!watch.log().contains("FLAC"), "{}", watch.log());
    desk.write("hit.jsonl", &hits[0].to_string());
    assert!(desk.run("clip hit.jsonl").out.contains(".mp4"));
}

#[test]
fn certificates_are_verified_for_segments_too() {
    let (desk, port) = (with_clips(), listener().1);
    let openssl = |arguments: &str| {
        let mut command = Command::new("openssl");
        command.current_dir(desk.path("")).args(arguments.split(' '));
        command
    };
    let request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out own.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    assert_eq!(Run::of(&mut openssl(request)).code, 0);
    let _server = Running::start(&mut openssl(&format!(
        "s_server -WWW -key key.pem -cert own.pem -accept 127.0.0.1:{port}"
    )));
    let clip = format!("https://127.0.0.1:{port}/a.mp3");
    let playlist = format!("#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n{clip}\n#EXT-X-ENDLIST\n");
    for address in [clip.clone(), serve(move |request| request.answer(200, playlist.as_bytes()))] {
        let mut watch = Running::start(&mut desk.command(&format!("watch {address} -k president")));
        watch.wait_for_log("certificate");
        assert_eq!(watch.stop(), 2, "nothing was heard, which must not look like no hits");
    }
    let mut trusting = desk.command(&format!("watch {clip} -k president --limit 1 --format jsonl"));
    assert_eq!(Run::of(trusting.env("SSL_CERT_FILE", desk.path("own.pem"))).column("recording"), [clip]);
}

#[test]
fn a_pipe_gives_the_lines_of_spot_across_the_wrap_of_mpeg_ts() {
    let desk = with_clips();
    desk.ffmpeg("-i news.opus -output_ts_offset 95425 wrapped.ts");
    let piped = |name: &str, flags: &str| {
        Run::of(
            desk.command(&format!("watch - {flags}")).stdin(std::fs::File::open(desk.path(name)).unwrap()),
        )
    };
    let terms = "-k president -k weather -k inflation";
    let (live, whole) = (
        piped("wrapped.ts", &format!("{terms} --window 5s --format jsonl")),
        desk.run(&format!("spot news.opus {terms} --format jsonl")),
    );
    assert_eq!((live.code, live.column("query")), (0, whole.column("query")));
    for (live, whole) in live.records().iter().zip(whole.records()) {
        assert_near(live["start"].as_f64().unwrap(), whole["start"].as_f64().unwrap(), 0.2);
    }
    let none = piped("a.wav", "-k banana --format csv");
    assert!(
        none.code == 1
            && none.out == desk.run("spot a.wav -k banana --format csv").out
            && !desk.path("archive").exists()
    );
    desk.ffmpeg("-i a.wav -af asetpts=PTS+gte(T\\,1)*30/TB gap.ts");
    let gapped = piped("gap.ts", "-k president --format jsonl");
    assert!(gapped.code == 2 && gapped.records()[0]["start"].as_f64().unwrap() > 32.0, "{gapped:?}");
    desk.ffmpeg("-i b.wav -ar 22050 slow.mp3");
    std::fs::write(desk.path("mixed.mp3"), [desk.read("a.mp3"), desk.read("slow.mp3")].concat()).unwrap();
    piped("mixed.mp3", "-k banana").assert_fails_with("its format changed");
    piped("terms.txt", "-k banana").assert_fails_with("cannot be read as audio");
}

#[test]
fn a_capture_device_is_heard() {
    let desk = with_clips();
    desk.ffmpeg("-i a.wav -ar 48000 -ac 2 -f s16le line.raw");
    desk.write(".asoundrc", "pcm.line { type file; slave.pcm null; file /dev/null; infile line.raw }");
    let mut command = desk.command("watch alsa:line -k president --limit 1");
    command
        .env("ALSA_CONFIG_PATH", format!("/usr/share/alsa/alsa.conf:{}", desk.path(".asoundrc").display()));
    let mut watch = Running::start(&mut command);
    until(&|| "a hit".to_owned(), || watch.child.try_wait().unwrap().is_some());
    until(&|| watch.log(), || watch.out.lock().unwrap().concat().contains("[president]"));
}

#[test]
fn each_codec_is_kept_as_it_was_sent_or_else_as_flac() {
    let desk = with_clips();
    std::fs::copy(crate::repository("crates/earmark-audio/tests/fixtures/beeps-he.aac"), desk.path("he.aac"))
        .unwrap();
    desk.ffmpeg("-i a.wav a.ac3 a.ogg -c:a s302m -ac 2 -strict -2 studio.ts");
    let probe = |file: &str| {
        let entries = "-v error -show_entries stream=codec_name,sample_rate -of csv=p=0";
        Run::of(Command::new("ffprobe").args(entries.split(' ')).arg(desk.path(file))).out
    };
    let files = ["he.aac", "a.ac3", "a.ogg", "studio.ts"];
    desk.write("desk.toml", &files.map(|file| station(file, file, "")).concat());
    assert_eq!(desk.run("watch desk.toml").code, 0);
    for file in files {
        let kept = &desk.run(&format!("list --station {file} --format jsonl")).records()[0];
        let wanted = if file == "studio.ts" { "flac,48000\n".to_owned() } else { probe(file) };
        let sent = desk.run(&format!("segment {file} --format jsonl")).records().pop().unwrap();
        assert_eq!(probe(kept["recording"].as_str().unwrap()), wanted);
        assert_near(kept["listened"].as_f64().unwrap(), sent["end"].as_f64().unwrap(), 0.15);
    }
}

#[test]
fn a_named_pipe_among_streams_is_missed_when_it_ends_and_opened_again() {
    let desk = with_clips();
    assert!(Command::new("mkfifo").arg(desk.path("line")).status().unwrap().success());
    let plan = [
        station("pipe", "line", "down_after = '1s'"),
        station("other", &serve(|request| request.answer(503, b"")), ""),
    ];
    let watch = Running::desk(&desk, &(plan.concat() + WATCHLIST));
    for (clip, wanted) in [("a.mp3", "president station_down"), ("b.mp3", "station_up weather")] {
        std::fs::write(desk.path("line"), desk.read(clip)).unwrap();
        watch.wait_for("pipe", wanted);
    }
}
