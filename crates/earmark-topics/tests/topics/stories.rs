//! Stories and windows, from made-up lattices.

use earmark_audio::{Length, Span, Time};
use earmark_lattice::{Block, Coverage, synthetic};
use earmark_topics::{
    Classifier, Method, Speech, SpeechReader, Story, TopicModel, TopicOptions, Windowing, is_topic,
    plot_topics,
};

use crate::{ENCODER, repository};

const JAPANESE: [&str; 2] = [
    "気象庁によりますと、大型の台風が九州に近づいています。台風はあすの朝、九州に上陸する見込みです。各地で激しい雨が降り、風も強まっています。\
     気象庁は、大雨と高波に警戒するよう呼びかけています。台風はその後、東へ進み、あさってには関東でも雨が強まる見込みです。\
     台風の中心の気圧は低く、沿岸では暴風が続く予想です。",
    "プロ野球の決勝の試合が、昨夜、満員の球場で行われました。試合は延長戦となり、四番の選手がホームランを打って優勝を決めました。\
     先発の投手は九回まで一点に抑えました。監督は試合のあと、選手たちをたたえました。チームの優勝は十年ぶりです。\
     選手たちは来週、ファンの前で優勝のパレードを行います。",
];
const KOREAN: [&str; 2] = [
    "중앙은행이 오늘 기준 금리를 올렸습니다. 물가가 계속 오르고 있기 때문입니다. 금리가 오르면서 주가는 크게 떨어졌습니다. \
     은행의 대출 금리도 곧 오를 전망입니다. 전문가들은 기업의 투자가 줄고 경제 성장이 느려질 것으로 보고 있습니다. \
     중앙은행은 물가가 안정되면 금리를 다시 내리겠다고 밝혔습니다.",
    "축구 대표팀이 어젯밤 결승전에서 승리해 우승을 차지했습니다. 공격수가 후반에 두 골을 넣었고 골키퍼는 페널티킥을 막았습니다. \
     감독은 경기가 끝난 뒤 선수들을 칭찬했습니다. 대표팀이 이 대회에서 우승한 것은 십 년 만입니다. \
     선수들은 내일 경기장에서 축구 팬들과 만날 예정입니다.",
];

/// Each of the demo's three stories.
fn english() -> Vec<String> {
    let text = std::fs::read_to_string(repository("demo/stories.txt")).unwrap();
    Vec::from_iter(text.lines()).chunks(5).map(|lines| lines.join(" ")).collect()
}

fn speech(blocks: &[Block], method: Method) -> Speech {
    let mut options = TopicOptions::default();
    options.method = Some(method);
    let mut reader = SpeechReader::new(&Classifier::new(TopicModel::default(), options).unwrap());
    blocks.iter().for_each(|block| reader.push(block));
    reader.finish(Some(&ENCODER))
}

fn silence(seconds: u64) -> Block {
    Block::empty(Span::new(Time::ZERO, Time::from_millis(1000 * seconds)), Coverage::Skipped)
}

#[test]
fn stories_are_found_in_each_language_by_each_method() {
    let cases = [
        ("en", english(), vec![("economy", "bank"), ("sports", "cup"), ("health", "vaccine")]),
        ("ja", JAPANESE.map(String::from).into(), vec![("weather", "台風"), ("sports", "優勝")]),
        ("ko", KOREAN.map(String::from).into(), vec![("economy", "금리"), ("sports", "선수")]),
    ];
    for (language, texts, expected) in cases {
        let blocks = synthetic::in_turn(texts.iter().map(|text| synthetic::steps_in(language, text)));
        // The built-in model saw too little Korean to have good keywords.
        for method in
            [Method::Meaning, Method::Keywords].into_iter().take(if language == "ko" { 1 } else { 2 })
        {
            let stories = speech(&blocks, method).stories();
            assert_eq!(stories.len(), expected.len(), "{stories:?}");
            for ((story, block), (topic, keyword)) in stories.iter().zip(&blocks).zip(&expected) {
                assert!(story.span.start.distance(block.span.start) < Length::from_millis(500), "{story:?}");
                assert!(is_topic(topic, story.topic.as_ref().unwrap()), "{method:?} {story:?}");
                assert!(story.keywords.iter().any(|its| its.contains(keyword)), "{story:?}");
            }
        }
    }
}

#[test]
fn a_few_sentences_of_one_story_stay_together() {
    let text = std::fs::read_to_string(repository("demo/stories.txt")).unwrap();
    for story in Vec::from_iter(text.lines()).chunks(5) {
        for sentences in story.windows(2).chain(story.windows(3)) {
            let stories =
                speech(&[synthetic::steps_in("en", &sentences.join(" "))], Method::Meaning).stories();
            assert_eq!(stories.len(), 1, "{sentences:?}");
        }
    }
}

#[test]
fn silence_and_stray_words_get_no_topic() {
    let sport = synthetic::steps(&english()[1]);
    let blocks =
        synthetic::in_turn([sport.clone(), silence(70), synthetic::steps("thank you"), silence(40), sport]);
    for method in [Method::Meaning, Method::Keywords] {
        let speech = speech(&blocks, method);
        assert_eq!(
            Vec::from_iter(speech.stories().iter().map(|story| story.topic.is_some())),
            [true, false, true]
        );
        let (windows, quiet) =
            (speech.windows(Windowing::default()), Span::new(blocks[1].span.start, blocks[3].span.end));
        assert!(
            windows.iter().all(|window| window.topics.is_empty() || window.span.within(quiet) != window.span)
        );
        assert_eq!(
            (&*windows[0].topics[0].topic, windows.last().unwrap().span.end),
            ("Sports", blocks[4].span.end)
        );
        let svg = plot_topics("<a&b>", &windows);
        assert!(svg.contains("&lt;a&amp;b&gt;") && svg.contains("Sports") && svg.contains("<polyline"));
    }
    let nothing = speech(&[silence(5)], Method::Meaning);
    assert!(
        nothing.stories().is_empty()
            && plot_topics("", &nothing.windows(Windowing::default())).contains("<svg")
    );
}

#[test]
fn stories_hold_every_word_once_whatever_is_said() {
    let (mut rng, text) = (fastrand::Rng::with_seed(0), english().join(" ... ") + " 台風 금리 ... - 42");
    let words: Vec<_> = text.split(' ').collect();
    for _ in 0..10 {
        let part = |_| {
            let said: Vec<_> = (0..rng.usize(1..30)).map(|_| words[rng.usize(..words.len())]).collect();
            synthetic::steps_in(["en", "ja", "ko", "fr"][rng.usize(..4)], &said.join(" "))
        };
        let blocks = synthetic::in_turn((0..4).map(part));
        let stories = speech(&blocks, Method::Meaning).stories();
        assert!(stories.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
        for time in blocks.iter().flat_map(|block| &block.slots).map(|slot| slot.span.middle()) {
            let span =
                stories[Story::place_of(&stories, time).unwrap()].span.widened(Length::from_millis(300));
            assert!((span.start..span.end).contains(&time));
        }
    }
}
