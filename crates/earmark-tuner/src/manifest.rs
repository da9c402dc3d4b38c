//! An HLS playlist, as segments that each say all that is needed to fetch them.

use std::time::Duration;

use m3u8_rs::{AlternativeMediaType, KeyMethod, Playlist, VariantStream};
use reqwest::Url;

/// In bits a second. For sound alone, the leanest variant that has this much is taken.
const ENOUGH: u64 = 60_000;
/// In seconds.
const LONGEST_SEGMENT: f32 = 120.0;

pub(crate) struct Manifest {
    /// No segment is longer.
    pub target: Duration,
    pub segments: Vec<Segment>,
    pub has_ended: bool,
}

/// A resource, or the given start and length of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    pub url: Url,
    pub range: Option<(u64, u64)>,
}

#[derive(Clone)]
pub(crate) struct Segment {
    pub number: u64,
    pub part: Part,
    pub length: Duration,
    pub is_discontinuous: bool,
    /// What must come before it in a run.
    pub header: Option<Part>,
    /// The address of its AES-128 key, and its initialisation vector.
    pub key: Option<(Url, u128)>,
}

fn playlist(text: &str) -> Result<Playlist, String> {
    m3u8_rs::parse_playlist_res(format!("{text}\n").as_bytes())
        .map_err(|_| "its playlist is not valid HLS".to_owned())
}

fn join(base: &Url, address: &str) -> Result<Url, String> {
    base.join(address.trim()).map_err(|error| format!("its playlist has a bad address ({error})"))
}

fn duration(seconds: f32) -> Duration {
    Duration::try_from_secs_f32(seconds.min(LONGEST_SEGMENT)).unwrap_or_default()
}

impl Manifest {
    /// If `text` lists variants, the playlist to follow. A picture comes only with a variant that holds its own sound.
    pub fn rendition(text: &str, base: &Url, wants_video: bool) -> Result<Option<Url>, String> {
        let Playlist::MasterPlaylist(master) = playlist(text)? else { return Ok(None) };
        let rank = |it: &&VariantStream| (!wants_video && it.bandwidth >= ENOUGH, it.bandwidth);
        let variants = || master.variants.iter().filter(|variant| !variant.is_i_frame);
        let lean = variants().filter(|it| rank(it).0).min_by_key(rank);
        let variant = lean.or(variants().max_by_key(rank)).ok_or("its playlist has no variants")?;
        let sounds = master.alternatives.iter().filter(|it| {
            it.media_type == AlternativeMediaType::Audio && Some(&it.group_id) == variant.audio.as_ref()
        });
        let apart = sounds.min_by_key(|it| !it.default).and_then(|it| it.uri.as_ref());
        if wants_video && apart.is_some() {
            return Err(
                "its picture and sound come apart, and only the sound can be kept; set video = false"
                    .to_owned(),
            );
        }
        join(base, apart.unwrap_or(&variant.uri)).map(Some)
    }

    pub fn parse(text: &str, base: &Url) -> Result<Self, String> {
        let Playlist::MediaPlaylist(media) = playlist(text)? else {
            return Err("its playlists lead only to more playlists".to_owned());
        };
        let (mut segments, mut header, mut key, mut range_end) = (Vec::new(), None, None, 0);
        for (place, segment) in (0..).zip(&media.segments) {
            let number = media.media_sequence.saturating_add(place);
            if let Some(map) = &segment.map {
                let range = map.byte_range.as_ref().map(|range| (range.offset.unwrap_or(0), range.length));
                header = Some(Part { url: join(base, &map.uri)?, range });
            }
            // The parser does not know a key that is none, unless it has an initialisation vector.
            let is_cleared = segment.unknown_tags.iter().any(|tag| tag.tag == "X-KEY");
            key = segment.key.as_ref().or(key.filter(|_| !is_cleared));
            let key = match key.map(|key| (&key.method, key)) {
                None | Some((KeyMethod::None, _)) => None,
                Some((KeyMethod::AES128, key)) => {
                    let start = key.iv.as_ref().and_then(|hex| u128::from_str_radix(hex.get(2..)?, 16).ok());
                    Some((
                        join(base, key.uri.as_deref().unwrap_or_default())?,
                        start.unwrap_or(number.into()),
                    ))
                }
                Some(_) => return Err("it is under copy protection, which earmark does not open".to_owned()),
            };
            let range =
                segment.byte_range.as_ref().map(|range| (range.offset.unwrap_or(range_end), range.length));
            range_end = range.map_or(0, |(start, length)| start.saturating_add(length));
            segments.push(Segment {
                number,
                part: Part { url: join(base, &segment.uri)?, range },
                length: duration(segment.duration),
                is_discontinuous: segment.discontinuity,
                header: header.clone(),
                key,
            });
        }
        Ok(Self {
            target: duration((media.target_duration as f32).max(1.0)),
            segments,
            has_ended: media.end_list,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn base() -> Url {
        Url::parse("https://host/live/list.m3u8").unwrap()
    }

    #[test]
    fn the_leanest_good_sound_is_followed() {
        let variant =
            |rate: u32, more: &str| format!("#EXT-X-STREAM-INF:BANDWIDTH={rate}{more}\n{rate}.m3u8\n");
        let plain =
            format!("#EXTM3U\n{}{}{}", variant(32_000, ""), variant(900_000, ""), variant(96_000, ""));
        let sound = |name: &str, default: &str| {
            format!(
                "#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID=\"a\",NAME=\"{name}\",DEFAULT={default},URI=\"{name}.m3u8\"\n"
            )
        };
        let apart = format!(
            "#EXTM3U\n{}{}{}",
            sound("dub", "NO"),
            sound("main", "YES"),
            variant(900_000, ",AUDIO=\"a\"")
        );
        for (text, wants_video, wanted) in
            [(&plain, false, "96000"), (&plain, true, "900000"), (&apart, false, "main")]
        {
            let chosen = Manifest::rendition(text, &base(), wants_video).unwrap().unwrap();
            assert_eq!(chosen.path(), format!("/live/{wanted}.m3u8"));
        }
    }

    #[test]
    fn keys_headers_and_ranges_carry_on_to_later_segments() {
        let text = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXT-X-MEDIA-SEQUENCE:7\n#EXT-X-MAP:URI=\"init\"\n\
            #EXT-X-KEY:METHOD=AES-128,URI=\"key\"\n#EXTINF:2,\n#EXT-X-BYTERANGE:10@5\nall\n#EXTINF:2,\n#EXT-X-BYTERANGE:20\nall\n\
            #EXT-X-KEY:METHOD=NONE\n#EXTINF:2,\nadvert";
        let [_, second, third] = &Manifest::parse(text, &base()).unwrap().segments[..] else { panic!() };
        assert_eq!((second.part.range, second.key.as_ref().map(|key| key.1)), (Some((15, 20)), Some(8)));
        assert!(third.key.is_none() && third.header.is_some());
    }
}
