//! A report as one page for e-mail: tables and inline styles, no scripts, and nothing fetched.

use std::collections::BTreeMap;

use earmark_archive::{Mention, Moment, Order, StoryMentions, TimeZone};
use earmark_audio::{Length, Source, Time};
use jiff::civil::Date;
use quick_xml::escape::partial_escape as escape;

use super::Report;
use crate::cautions::counted;

/// For each query in a story. The rest are given by their times.
const MOST_QUOTES: usize = 3;
const PAGE: &str = "margin:0 auto;padding:16px;max-width:680px;color:#1c1c1c;background:#fff;\
    font:16px/1.45 -apple-system,'Segoe UI',Helvetica,Arial,sans-serif";
const QUIET: &str = "margin:4px 0;color:#595959;font-size:14px";
const SECTION: &str = "margin:28px 0 8px;padding-bottom:4px;border-bottom:2px solid #1c1c1c;font-size:18px";
const WARNING: &str = "margin:12px 0;padding:8px 12px;background:#fff4e0;border-left:4px solid #c77700";

fn element(tag: &str, style: &str, html: &str) -> String {
    format!("<{tag} style=\"{style}\">{html}</{tag}>\n")
}

/// The first column is text, and the others are numbers.
fn table(heading: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let row = |tag: &str, cells: Vec<String>| {
        let aligned = std::iter::once("left").chain(std::iter::repeat("right")).zip(cells);
        let cells = aligned.map(|(side, text)| format!("<{tag} align=\"{side}\">{}</{tag}>", escape(text)));
        element("tr", "border-bottom:1px solid #ddd", &cells.collect::<String>())
    };
    let heading = row("th", heading.iter().map(|&name| name.to_owned()).collect());
    let rows: String = rows.map(|cells| row("td", cells)).collect();
    format!(
        "<table width=\"100%\" cellpadding=\"5\" style=\"border-collapse:collapse;margin:12px 0\">{heading}{rows}</table>\n"
    )
}

fn duration(length: Length) -> String {
    match length.seconds().round() as u64 {
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        _ => format!("{:.1} hours", length.hours()),
    }
}

fn day_name(day: Date) -> String {
    day.strftime("%A %-d %B %Y").to_string()
}

/// Without the folders of a path or the query of a URL, which are not for a mail's readers.
fn short_name(source: &Source) -> String {
    match source {
        Source::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        _ => source.to_string().split(['?', '#']).next().unwrap_or_default().to_owned(),
    }
}

fn offset(time: Time) -> String {
    format!("+{}", time.to_string().split('.').next().unwrap_or_default())
}

/// The time of day where it is known, and otherwise the time in the recording.
impl Report {
    /// The page. It names recordings by their files' names alone.
    pub fn to_html(&self) -> String {
        let (title, totals) = (escape(&self.title), self.totals());
        let mentions = self.stories.iter().map(|found| found.moments()).sum();
        let summary = match self.listened() {
            Length::ZERO => "<b>Nothing was listened to</b>, so nothing could be found.".to_owned(),
            listened => format!(
                "<b>{}</b> in <b>{}</b>, from <b>{}</b> listened to.",
                counted(mentions, "mention"),
                counted(self.stories.len(), "story"),
                duration(listened)
            ),
        };
        let of_query = |query: &&str| {
            let (mentions, stories) = totals.get(query).map_or((0, 0), |it| (it.mentions, it.stories));
            vec![query.to_string(), mentions.to_string(), stories.to_string()]
        };
        let (found, absent): (Vec<_>, Vec<_>) =
            self.queries.iter().map(|query| &**query).partition(|query| totals.contains_key(query));
        let absent = (!absent.is_empty())
            .then(|| element("p", QUIET, &escape(format!("No mentions: {}.", absent.join("; ")))));
        let body = [
            element("h1", "margin:0;font-size:24px", &title),
            element("p", QUIET, &escape(self.period())),
            element("p", "margin:12px 0", &summary),
            self.warnings(),
            if found.is_empty() {
                String::new()
            } else {
                table(&["Term", "Mentions", "Stories"], found.iter().map(of_query))
            },
            absent.unwrap_or_default(),
            self.all_stories(),
            self.listening(),
            element(
                "p",
                QUIET,
                "Made by earmark. A time with + is from the start of its recording. Quotes, topics and keywords are machine-made, and not checked: listen before you quote.",
            ),
        ];
        let head =
            "<meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">";
        let body = element("div", PAGE, &body.concat());
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\"><head>{head}<title>{title}</title></head>\n<body>{body}</body></html>"
        )
    }

    fn zone(&self) -> Option<&TimeZone> {
        self.options.selection.timezone.as_ref()
    }

    /// With no zone asked for, that of the first recording stands for all.
    fn period_zone(&self) -> TimeZone {
        let of_first = || Some(self.days.first()?.first.aired.as_ref()?.start.time_zone().clone());
        self.zone().cloned().or_else(of_first).unwrap_or_else(TimeZone::system)
    }

    /// The first and last days that were asked for, or else that were listened to.
    fn days_covered(&self) -> Option<(Date, Date)> {
        let (selection, mut heard) =
            (&self.options.selection, self.days.iter().filter_map(|count| count.day));
        let zone = self.period_zone();
        let first = selection
            .since
            .map(|since| zone.to_datetime(since.start(&zone)).date())
            .or(heard.clone().next())?;
        let before =
            |moment: Moment| moment.end(&zone).saturating_sub(jiff::SignedDuration::from_millis(1)).ok();
        let now = selection.since.map(|_| jiff::Timestamp::now());
        let last = selection
            .until
            .and_then(before)
            .or(now)
            .map(|end| zone.to_datetime(end).date())
            .or(heard.next_back())?;
        Some((first, last.max(first)))
    }

    fn period(&self) -> String {
        let days = match self.days_covered() {
            Some((first, last)) if first == last => day_name(first),
            Some((first, last)) => format!("{} to {}", day_name(first), day_name(last)),
            None => String::new(),
        };
        let undated =
            self.days.iter().any(|count| count.day.is_none()).then(|| "recordings with no date".to_owned());
        let zone = self.period_zone();
        let exact = |word: &str, moment: Option<Moment>| {
            let clock = zone.to_datetime(moment.filter(|it| it.has_clock())?.start(&zone));
            Some(format!("{word} {}", clock.strftime("%-d %B, %H:%M")))
        };
        let only = |what: &str, names: &[String]| {
            (!names.is_empty()).then(|| format!("{what}: {}", names.join(", ")))
        };
        let selection = &self.options.selection;
        let limits = [
            exact("from", selection.since),
            exact("until", selection.until),
            only("stations", &selection.stations),
            only("topics", &self.options.topics),
        ];
        [days]
            .into_iter()
            .filter(|days| !days.is_empty())
            .chain(undated)
            .chain(limits.into_iter().flatten())
            .collect::<Vec<_>>()
            .join(" · ")
    }

    fn warnings(&self) -> String {
        let unread = (!self.errors.is_empty()).then(|| {
            format!(
                "could not be read, so mentions may be missing: {}",
                counted(self.errors.len(), "recording")
            )
        });
        unread
            .iter()
            .chain(&self.cautions)
            .map(|caution| element("p", WARNING, &format!("Note: {}.", escape(without_fix(caution)))))
            .collect()
    }

    /// The day that a story is listed under: that of its first mention, which is within the period.
    fn day_of(&self, found: &StoryMentions) -> Option<Date> {
        let first = found.mentions.iter().map(|mention| mention.hit.span.start).min();
        found.recording.date_at(first.unwrap_or(found.story.span.start), self.zone())
    }

    /// `time` by the clock, in `format`, and with its date if that is not the story's day.
    fn clock(&self, found: &StoryMentions, time: Time, format: &str) -> Option<String> {
        let clock = found.recording.clock_at(time, self.zone())?;
        let date = if Some(clock.date()) == self.day_of(found) { "" } else { "%-d %B, " };
        Some(clock.strftime(&format!("{date}{format}")).to_string())
    }

    fn all_stories(&self) -> String {
        let day = |found: &StoryMentions| self.day_of(found);
        let of_day = |stories: &[&StoryMentions]| {
            let heading = element("h2", SECTION, &day(stories[0]).map_or("No date".to_owned(), day_name));
            heading + &stories.iter().map(|found| self.story(found)).collect::<String>()
        };
        let (mut stories, is_newest_first) =
            (Vec::from_iter(&self.stories), self.options.order == Order::Newest);
        stories.sort_by(|a, b| {
            let (a, b) = (day(a), day(b));
            a.is_none().cmp(&b.is_none()).then(if is_newest_first { b.cmp(&a) } else { a.cmp(&b) })
        });
        stories.chunk_by(|a, b| day(a) == day(b)).map(of_day).collect()
    }

    fn story(&self, found @ StoryMentions { recording, story, mentions, .. }: &StoryMentions) -> String {
        let name = short_name(&recording.source);
        let aired = self.clock(found, story.span.start, "%H:%M %Z");
        let place = format!("{name} at {}", offset(story.span.start));
        let heading = [story.topic.clone().or(Some("No topic".to_owned())), recording.station.clone(), aired];
        let keywords = (!story.keywords.is_empty())
            .then(|| format!("keywords, as heard: {}", story.keywords.join(", ")));
        let details = [Some(duration(story.span.length())), Some(place), keywords];
        let [heading, details] =
            [heading, details].map(|parts| parts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
        let mut by_query = BTreeMap::<_, Vec<_>>::new();
        mentions.iter().for_each(|mention| by_query.entry(&mention.query).or_default().push(mention));
        let time = |Mention { hit, .. }: &&Mention| {
            self.clock(found, hit.span.start, "%H:%M:%S").unwrap_or(offset(hit.span.start))
        };
        let mut html = element("h3", "margin:18px 0 0;font-size:16px", &escape(heading))
            + &element("p", QUIET, &escape(details));
        for (query, mentions) in by_query {
            let (quoted, rest) = mentions.split_at(mentions.len().min(MOST_QUOTES));
            let quote =
                |mention: &&Mention| format!("<br><small>{}</small> {}", time(mention), quote(mention));
            let more = (!rest.is_empty()).then(|| {
                format!("<br><small>Also at {}</small>", rest.iter().map(time).collect::<Vec<_>>().join(", "))
            });
            let (count, quotes) = (
                counted(mentions.len(), "mention"),
                quoted.iter().map(quote).chain(more).collect::<String>(),
            );
            html += &element(
                "p",
                "margin:6px 0;padding-left:10px;border-left:3px solid #ccc",
                &format!("<b>{}</b>, {count}{quotes}", escape(&**query)),
            );
        }
        html
    }

    /// Each station and day, and each run of days on which nothing was listened to.
    fn listening(&self) -> String {
        if self.stations.is_empty() {
            return String::new();
        }
        let stations = self
            .stations
            .iter()
            .map(|it| vec![it.station.clone().unwrap_or("No station".to_owned()), duration(it.listened)]);
        let gap = |first: Date, last: Date| {
            let days = if first == last {
                day_name(first)
            } else {
                format!("{} to {}", day_name(first), day_name(last))
            };
            (first <= last).then(|| vec![days, "not listened to".to_owned()])
        };
        let (mut rows, (mut next, last)) = (Vec::new(), self.days_covered().unzip());
        for count in &self.days {
            let before = count.day.map_or(last, |day| day.yesterday().ok());
            rows.extend(next.zip(before).and_then(|(first, last)| gap(first, last)));
            rows.push(vec![count.day.map_or("No date".to_owned(), day_name), duration(count.listened)]);
            next = count.day.and_then(|day| day.tomorrow().ok());
        }
        rows.extend(next.zip(last).and_then(|(first, last)| gap(first, last)));
        [
            element("h2", SECTION, "What was listened to"),
            table(&["Station", "Listened"], stations),
            table(&["Day", "Listened"], rows.into_iter()),
        ]
        .concat()
    }
}

/// A mail's readers cannot run the command that a caution ends with.
fn without_fix(caution: &str) -> &str {
    ["; `", "; --"].iter().find_map(|mark| caution.split_once(mark)).map_or(caution, |(problem, _)| problem)
}

fn quote(Mention { recording, hit, .. }: &Mention) -> String {
    let [first, second] = hit.is_joined.map(|is_joined| if is_joined { "" } else { " " });
    let doubt = if hit.score < 0.7 {
        format!(" <small>({:.0}% sure)</small>", 100.0 * hit.score)
    } else {
        String::new()
    };
    let repeat = if recording.is_repeat(hit.span) { " <small>(aired before)</small>" } else { "" };
    let [before, heard, after] = [&hit.before, &hit.heard, &hit.after].map(escape);
    format!("…{before}{first}<b style=\"background:#fff2a8\">{heard}</b>{second}{after}…{doubt}{repeat}")
}
