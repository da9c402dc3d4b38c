//! Labelled texts, as they are really saved.

use std::fs;

use earmark_topics::{Error, LabelledText, read_texts};

fn read(bytes: &[u8]) -> Result<Vec<LabelledText>, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("texts"), bytes).unwrap();
    read_texts(&folder.path().join("texts"))?.collect()
}

#[test]
fn texts_read_the_same_however_they_were_saved() {
    let expected = [LabelledText::new("arts", "Café, 東京"), LabelledText::new("7", "goal")];
    let clean = "topic,text\narts,\"Café, 東京\"\n7,goal\n";
    let json = "{\"topic\":\"arts\",\"text\":\"Café, 東京\"}\n\n{\"id\":2,\"Text\":\"goal\",\"topic\":7}";
    let variants = [
        clean.into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "Our articles;;\n\nID;Body; LABEL\n1;Café, 東京;arts\n;;\n2;goal;7;\n".into(),
        "Topic\tText\rarts\tCafé, 東京\r7\tgoal".into(),
        json.into(),
        format!("[\n{}\n]", json.replace("\n\n", ",")).into_bytes(),
    ];
    for variant in variants {
        assert_eq!(read(&variant).unwrap(), expected, "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn a_title_is_read_with_what_is_under_it() {
    let feed = read(b"category,title,description\nsport,Cup final,\"A late\ngoal\"\nsport,Won,\n").unwrap();
    assert_eq!(feed, ["Cup final\nA late\ngoal", "Won"].map(|text| LabelledText::new("sport", text)));
}

#[test]
fn faults_are_named() {
    let cases: [(&[u8], &str); 11] = [
        (b"topic,words\na,b\n", "a header with the columns topic, text"),
        (b"topic,text\na,b\n,c\n", "line 3: this text has no topic"),
        (b"topic,text\na,one, two\n", "line 2: it has more cells"),
        (b"topic,text\na,\"b\nc,d\n", "opens on line 2"),
        (b"topic\ttext\na\t\"b\nc\tit \"works\"\n", "opens on line 2"),
        (b"topic,text\na,caf\xe9\n", "save the file as UTF-8"),
        (b"{\"topic\":\"a\",\"text\":\"b\"}\n{\"text\":\"b\"}", "text 2: it has no field \"topic\""),
        (b"{\"topic\":\"a\"}", "no field \"text\""),
        (b"{\"topic\":[\"a\",\"b\"],\"text\":\"c\"}", "its topic must be one string"),
        (b"{\"topic\":\"a\",\"text\":\"b\"}\n{\"topic", "line 2"),
        (b"PK\x03\x04\x14\0\0\0", "saved as CSV"),
    ];
    for (bytes, message) in cases {
        let error = read(bytes).unwrap_err().to_string();
        assert!(error.contains(message), "{} gave {error}", String::from_utf8_lossy(bytes));
    }
}

#[test]
fn a_folder_holds_a_folder_for_each_topic() {
    let root = tempfile::tempdir().unwrap();
    for folder in ["arts/2021", "empty", "sport"] {
        fs::create_dir_all(root.path().join(folder)).unwrap();
    }
    for (file, text) in
        [("README.txt", "notes"), ("arts/2021/a.txt", "film"), ("sport/.DS_Store", "\0"), ("sport/b", "goal")]
    {
        fs::write(root.path().join(file), text).unwrap();
    }
    let texts: Vec<_> = read_texts(root.path()).unwrap().map(Result::unwrap).collect();
    assert_eq!(
        texts,
        [("arts", "film"), ("empty", ""), ("sport", "goal")]
            .map(|(topic, text)| LabelledText::new(topic, text))
    );
}
