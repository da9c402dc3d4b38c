//! Japanese, Korean and the other languages, on made-up lattices whose tokens split characters.

use earmark_lattice::{Block, synthetic};
use earmark_spot::{Aliases, Hit, Keyword, Query, Spotter, Terms, Transcriber};
use unicode_normalization::UnicodeNormalization;

fn hits(term: &str, blocks: &[Block]) -> Vec<Hit> {
    Spotter::spot_all(&Terms::parse([term]).unwrap(), blocks)
}

/// Each case is a term, the text heard, and the parts of it that the term hits, joined by `/`.
fn check(language: &str, cases: &[(&str, &str, &str)]) {
    let wrong = |&(term, text, expected): &(&str, &str, &str)| {
        let hits = hits(term, &[synthetic::steps_in(language, text)]);
        let found: Vec<_> = hits.iter().map(|hit| (hit.heard.as_str(), hit.score)).collect();
        let heard = found.iter().map(|found| found.0).collect::<Vec<_>>().join("/");
        (heard != expected).then(|| format!("{term:?} in {text:?} hit {found:?}"))
    };
    let failures: Vec<_> = cases.iter().filter_map(wrong).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn japanese_scripts_and_widths_meet() {
    check(
        "ja",
        &[
            ("日本銀行", "きのう日本銀行は金利を上げた", "日本銀行"),
            ("子供", "公園で子どもが遊ぶ", "子ども"),
            ("林檎", "赤いリンゴを買う", "リンゴ"),
            ("とうきょう", "明日は東京に行く", "東京"),
            ("こうえん", "東京都の公園で講演を聞いた", "公園/講演"),
            ("トヨタ", "きのうトヨタ自動車は", "トヨタ"),
            ("ﾃﾚﾋﾞ", "テレビを見る", "テレビ"),
            ("ＮＨＫ", "以上NHKでした", "NHK"),
            ("コンピューター", "新しいコンピュータを使う", "コンピュータ"),
            ("猛獣", "安全、もうじゅう、信用", "もうじゅう、"),
        ],
    );
}

#[test]
fn a_term_in_kana_is_as_sure_of_its_kanji_as_they_are_of_themselves() {
    for (kana, text) in
        [("きょうと", "明日の京都は雨"), ("かかく", "米の価格が上がる"), ("ギカイ", "きのう議会で話した")]
    {
        let found = hits(kana, &[synthetic::steps_in("ja", text)]);
        assert!(matches!(&found[..], [hit] if hit.score > 0.9), "{kana}: {found:?}");
    }
}

#[test]
fn japanese_keeps_to_whole_words() {
    check(
        "ja",
        &[
            ("京都", "東京都の人口と京都の寺", "京都"),
            ("東京", "東京都の人口", "東京"),
            ("バイデン", "ジョー・バイデン大統領は", "バイデン"),
            ("新聞", "朝日新聞によると", "新聞"),
            ("ウォン", "スイッチをオンにする", ""),
            ("任天堂（ゲーム）", "新しいゲームを買う", ""),
            ("イラン", "スリランカとミランの話", ""),
            ("公園", "教授の講演を聞いた", ""),
            ("階段", "大統領と[会|対:0.45]談しました", ""),
        ],
    );
}

#[test]
fn a_name_is_found_by_the_reading_that_is_given_for_it() {
    for term in ["東海林 = しょうじ", "東海林＝ショウジ", "東海林（しょうじ）", "東海林【しょうじ】"]
    {
        check("ja", &[(term, "監督の庄司さんは", "庄司"), (term, "監督の東海林さんは", "東海林")]);
    }
}

#[test]
fn a_korean_noun_is_found_before_any_particle() {
    let particles = "이 은 을 의 에게 께서는 도 만 과 으로부터 이라고 입니다 님께 들이 처럼 조차도 이었던";
    for (noun, particle) in ["대통령", "윤석열", "젤렌스킨"]
        .into_iter()
        .flat_map(|noun| particles.split(' ').map(move |it| (noun, it)))
    {
        check("ko", &[(noun, &format!("어제 {noun}{particle} 말했다"), noun)]);
    }
}

#[test]
fn korean_ignores_spacing_and_composition_but_not_prefixes() {
    check(
        "ko",
        &[
            ("한국은행", "오늘 한국 은행이 발표했다", "한국 은행"),
            ("한국 은행", "오늘 한국은행이 발표했다", "한국은행"),
            ("기술", "인공지능기술을 개발했다", "기술"),
            (&"대통령".nfd().collect::<String>(), "대통령이 말했다", "대통령"),
            ("산", "여러분은 산이라고 하면", "산"),
            ("지디피", "올해 GDP는", "GDP"),
            ("소리", "목소리가 크다", ""),
            ("정부", "새로운 정보를 얻었다", ""),
        ],
    );
}

#[test]
fn korean_is_found_as_it_is_said() {
    check(
        "ko",
        &[
            ("독립기념관", "천안 [동|독:0.2]닙기념관에 갔다", "동닙기념관"),
            ("와호장룡", "영화 와호장[뇽|용:0.3]을 봤다", "와호장뇽"),
        ],
    );
}

#[test]
fn numbers_meet_however_they_are_written() {
    check(
        "ja",
        &[
            ("二万五千円", "値段は25,000円です", "25,000円"),
            ("25000円", "値段は2万5000円です", "2万5000円"),
            ("２０２４年", "二〇二四年の選挙", "二〇二四年"),
            ("3パーセント", "およそ3%上がった", "3%"),
            ("3時", "午後3時半に", "3時"),
            ("1.2億円", "およそ1億2000万円の", "1億2000万円"),
            ("$150", "1ドル150円と150ドルの", "150ドル"),
            ("3人", "23人が参加した", ""),
            ("30人", "40人が参加した", ""),
        ],
    );
    check(
        "ko",
        &[
            ("2003년", "이천삼년에 시작했다", "이천삼년"),
            ("이천삼 년", "2003년에 시작했다", "2003년"),
            ("3명", "학생 세 명이 왔다", "세 명"),
            ("스무 살", "그는 20살에 떠났다", "20살"),
            ("15,000원", "값은 1만 5천 원이다", "1만 5천 원"),
            ("만 원", "값은 10,000원이다", "10,000원"),
            ("만원", "값은 2만 원이다", ""),
            ("5천 원", "값은 1만 5천 원이다", ""),
            ("30명", "학생 40명이 왔다", ""),
            ("3년", "이천삼년에 시작했다", ""),
            ("제21조", "헌법 제21조 1항은", "제21조"),
            ("백신", "코로나19백신을 맞았다", "백신"),
            ("사건", "사고가 4건 있었다", ""),
            ("세대", "차량 3대가 부딪혔다", ""),
        ],
    );
}

#[test]
fn other_languages_match_by_spelling_alone() {
    check(
        "fr",
        &[
            ("Ukraine", "le président de l'Ukraine, hier", "Ukraine,"),
            ("president", "le président", "président"),
            ("mer", "la mère", ""),
        ],
    );
    check("ru", &[("москва", "Говорит Москва.", "Москва."), ("Москва", "в Москве", "")]);
    check("zh", &[("北京", "今天北京下雨", "北京")]);
}

#[test]
fn a_recording_may_change_language_and_hits_keep_whole_characters() {
    let texts =
        [("ko", "대통령이 KBS에 말했다"), ("en", "the president told KBS"), ("ja", "大統領はKBSに語った")];
    let blocks = synthetic::in_turn(texts.map(|(language, text)| synthetic::steps_in(language, text)));
    let found = hits("president = 대통령 | 大統領", &blocks);
    let seen: Vec<_> = found.iter().map(|hit| (&*hit.language, hit.context())).collect();
    assert_eq!(seen, texts.map(|(language, text)| (language, text.to_owned())));
    assert_eq!(hits("KBS", &blocks).len(), 3);

    let mut reader = Transcriber::default();
    let words: Vec<_> = blocks.iter().map(Some).chain([None]).flat_map(|block| reader.push(block)).collect();
    assert!(
        words
            .windows(2)
            .all(|pair| pair[0].span.start < pair[0].span.end && pair[0].span.end <= pair[1].span.start)
    );
    assert!(words.iter().any(|word| word.text == "大統領" && word.span == found[2].span));
}

#[test]
fn a_query_may_be_typed_without_leaving_japanese() {
    let query =
        Query::parse("（東海林（しょうじ）ORバイデン）　NEAR／３０秒　「日本　銀行」", &Aliases::default())
            .unwrap();
    assert_eq!(
        query.keywords().iter().map(Keyword::label).collect::<Vec<_>>(),
        ["東海林（しょうじ）", "バイデン", "日本 銀行"]
    );
}

#[test]
fn a_term_knows_the_languages_that_it_cannot_match() {
    let terms = Terms::parse(["대통령", "東京", "rain", "NHK", "Seoul = 서울"]).unwrap();
    assert_eq!(terms.foreign_to("ko"), ["東京", "rain"]);
    assert_eq!(terms.foreign_to("en"), ["대통령", "東京"]);
}

#[test]
fn any_text_can_be_a_term_or_be_heard() {
    let alphabet: Vec<char> = "가닭이은1万〇.,%・ーッゃ東々ｶﾞ(a)。ᄀ́𠮷".chars().collect();
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let language = ["ja", "ko", "zh", "en"][rng.usize(..4)];
        let mut text = |length| {
            (0..rng.usize(1..length))
                .map(|_| if rng.u8(..6) == 0 { ' ' } else { alphabet[rng.usize(..alphabet.len())] })
                .collect::<String>()
        };
        let (term, heard) = (text(5), text(40));
        if let Ok(terms) = Terms::parse([&term]) {
            let block = synthetic::steps_in(language, &format!("{heard} {term} {heard}"));
            let hits = Spotter::spot_all(&terms, [&block]);
            assert!(hits.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start), "seed {seed}");
        }
    }
}
