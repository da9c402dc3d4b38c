//! Each topic's score against time, as SVG.

use earmark_audio::Time;
use plotters::prelude::*;

use crate::TopicWindow;

const SIZE: (u32, u32) = (1200, 520);
const LEGEND_WIDTH: u32 = 260;
/// The topics that score best get a colour each, and are named. Any others are grey.
const COLOURS: [u32; 16] = [
    0x1f5fa8, 0xe0701a, 0x2a9440, 0xc9252d, 0x8555b8, 0x80503c, 0xd85fb0, 0x12a5b5, 0x9a9a14, 0x202020,
    0x7fb0e6, 0xf2b36b, 0x8fd08a, 0xf09a96, 0xc0a8dc, 0x707070,
];
/// In seconds.
const TICKS: [u64; 12] = [5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 86_400];

/// A line for each topic through the middles of one recording's `windows`. It breaks where they have no topic.
pub fn plot_topics(title: &str, windows: &[TopicWindow]) -> String {
    let mut svg = String::new();
    draw(&mut svg, title, windows).expect("drawing to memory cannot fail");
    svg
}

/// XML cannot hold control characters, even escaped.
fn shown(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn draw(svg: &mut String, title: &str, windows: &[TopicWindow]) -> Result<(), Box<dyn std::error::Error>> {
    let mut scores: Vec<_> = windows.iter().flat_map(|window| &window.topics).collect();
    scores.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut topics = Vec::new();
    scores.iter().for_each(|it| topics.extend((!topics.contains(&&it.topic)).then_some(&it.topic)));
    let (low, high) =
        scores.last().zip(scores.first()).map_or((0.0, 1.0), |(low, high)| (low.score, high.score));
    let (low, high) = (low.floor(), high.ceil().max(low.floor() + 1.0));
    let end = windows.last().map_or(1, |window| window.span.end.millis().div_ceil(1000));
    let tick = TICKS.into_iter().find(|tick| end / tick < 10).unwrap_or(end / 10);

    let page = SVGBackend::with_string(svg, SIZE).into_drawing_area();
    page.fill(&WHITE)?;
    let (left, right) = page.split_horizontally(SIZE.0 - LEGEND_WIDTH);
    let times = (0..end * 1000)
        .with_key_points((0..=end).step_by(tick as usize).map(|second| second * 1000).collect());
    let mut chart = ChartBuilder::on(&left)
        .caption(shown(title), ("sans-serif", 20))
        .margin(24)
        .x_label_area_size(50)
        .y_label_area_size(64)
        .build_cartesian_2d(times, low..high)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .x_desc("Time")
        .y_desc("Score")
        .x_label_formatter(&|&millis| {
            Time::from_millis(millis).to_string().trim_end_matches(".00").to_owned()
        })
        .label_style(("sans-serif", 15))
        .draw()?;
    for (rank, topic) in topics.into_iter().enumerate().rev() {
        let [_, red, green, blue] = COLOURS.get(rank).unwrap_or(&0xd0d0d0).to_be_bytes();
        let style = RGBColor(red, green, blue).stroke_width(2);
        let point = |window: &TopicWindow| {
            Some((window.span.middle().millis(), window.topics.iter().find(|it| it.topic == *topic)?.score))
        };
        for line in windows
            .iter()
            .map(point)
            .collect::<Vec<_>>()
            .split(Option::is_none)
            .filter(|line| !line.is_empty())
        {
            chart.draw_series(
                LineSeries::new(line.iter().flatten().copied(), style).point_size(if line.len() == 1 {
                    3
                } else {
                    0
                }),
            )?;
        }
        if rank < COLOURS.len() {
            let y = 64 + 26 * rank as i32;
            right.draw(&PathElement::new([(0, y), (22, y)], style.stroke_width(4)))?;
            right.draw(&Text::new(shown(topic), (30, y - 6), ("sans-serif", 16)))?;
        }
    }
    Ok(page.present()?)
}
