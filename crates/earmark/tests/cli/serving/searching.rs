use reqwest::Method;
use serde_json::{Value, json};

use super::{Answer, Served};
use crate::Desk;

#[test]
fn it_gives_the_hits_of_the_command_and_keeps_marks() {
    let desk = Desk::new();
    assert_eq!(desk.run("index news.opus --station =Radio --time 2021-03-04T18:00 --timezone UTC").code, 0);
    let served = Served::start(&desk, "");
    let expected = desk.run("search the --order time --format jsonl").records();
    let (mut hits, mut after) = (Vec::<Value>::new(), Some(String::new()));
    while let Some(cursor) = after {
        let page = served.get(&format!("search?q=the&order=time&limit=2&after={cursor}")).json();
        hits.extend(page["hits"].as_array().unwrap().iter().cloned());
        after = page["next"].as_str().map(str::to_owned);
    }
    assert!(hits.len() == expected.len() && hits.len() > 4);
    for (hit, line) in hits.iter().zip(&expected) {
        line.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&hit[field], value, "{field}"));
    }
    let sheet = served.get("search.csv?q=the").text();
    assert!(sheet.lines().count() == 1 + hits.len() && sheet.contains(",'=Radio,"), "{sheet}");

    let path = format!("recordings/{}/marks", hits[1]["recording_id"].as_str().unwrap());
    let mark = |mark: Value| {
        let body = json!({"term": "The", "start": hits[1]["start"], "end": hits[1]["end"], "mark": mark});
        assert_eq!(served.send(Method::PUT, &path, &body).status, 204);
        let counted = served.get("trends?q=the").json()["counts"][0]["mentions"].as_u64().unwrap() as usize;
        assert_eq!(desk.run("search the").out.lines().count(), counted);
        counted
    };
    assert_eq!(mark(json!("wrong")), hits.len() - 1);
    assert_eq!(served.get("search?q=the&order=time&with_wrong=true").json()["hits"][1]["mark"], "wrong");
    assert_eq!(desk.run("index news.opus --redo").code, 0);
    assert_eq!(desk.run("search the").out.lines().count(), hits.len() - 1);
    assert_eq!(mark(json!("right")), hits.len());

    assert_eq!(served.get("search.csv?q=the&station=Other").headers["earmark-hours"], "0");
    let nowhere = served.get("search?q=the&station=Other").json();
    assert!(
        nowhere["searched"]["recordings"] == 0 && nowhere["searched"]["cautions"] != json!([]),
        "{nowhere}"
    );
}

#[test]
fn what_is_played_or_cut_at_a_hit_holds_its_word() {
    let desk = Desk::new();
    desk.ffmpeg("-i news.opus -af adelay=70s -q:a 5 -write_xing 0 news.mp3");
    assert_eq!(desk.run("index news.mp3").code, 0);
    let served = Served::start(&desk, "");
    let hit = &served.get("search?q=weather").json()["hits"][0];
    let (path, start) =
        (format!("recordings/{}", hit["recording_id"].as_str().unwrap()), hit["start"].as_f64().unwrap());
    let heard_at = |name: &str, media: &[u8]| {
        std::fs::write(desk.path(name), media).unwrap();
        desk.run(&format!("spot {name} -k weather --format jsonl")).records()[0]["start"].as_f64().unwrap()
    };
    let whole = served.get(&format!("{path}/audio")).body;
    let first = 44 + 2 * (16_000.0 * (start - 2.0)) as usize;
    let request =
        served.request(Method::GET, &format!("{path}/audio")).header("range", format!("bytes={first}-"));
    let part = Answer::to(request);
    assert!(part.status == 206 && part.body == whole[first..]);
    assert!((heard_at("part.wav", &[&whole[..44], &part.body].concat()) - 2.0).abs() < 0.15);
    let clip = served.get(&format!("{path}/clip?start={}&end={}", start - 2.0, start + 2.0));
    assert!(
        clip.headers["content-type"] == "audio/mpeg" && (heard_at("clip.mp3", &clip.body) - 2.0).abs() < 0.7
    );

    let peaks = &served.get(&format!("{path}/waveform?parts=2&end=100")).json()["peaks"];
    assert!(peaks[0] == 0 && peaks[1].as_u64() > Some(100), "{peaks}");
    served.get(&format!("{path}/audio?start=9000")).assert_refused(400, "ends at");
    desk.write("news.mp3", "something else");
    served.get(&format!("{path}/audio")).assert_refused(410, "changed");
    assert!(served.get(&path).json()["unplayable"].is_string());
    assert!(served.get(&format!("{path}/transcript")).text().contains("weather"));
}
