//! How misses trade against false alarms as the threshold moves, as SVG.

use plotters::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::Alignment;
use crate::figures::Point;

const SIZE: (u32, u32) = (720, 560);
const LINE: RGBColor = RGBColor(31, 95, 168);
const MARK: RGBColor = RGBColor(200, 70, 30);
/// The percentages that may be marked on a DET plot's axes.
const DET_TICKS: [f64; 20] = [
    0.00001, 0.0001, 0.001, 0.01, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 40.0, 60.0, 80.0, 90.0, 95.0,
    98.0, 99.0, 99.9,
];

/// A kind of plot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plot {
    /// NIST's probabilities of a miss and of a false alarm, on normal-deviate axes.
    Det,
    /// Recall, against false alarms for each term and hour.
    Roc,
}

/// An axis, whose values are laid out by `scale` between its first and last tick.
struct Axis {
    title: &'static str,
    ticks: Vec<f64>,
    scale: fn(f64) -> f64,
}

impl Axis {
    /// Of the `ticks`, those that reach just around `values`.
    fn around(
        title: &'static str,
        ticks: &[f64],
        scale: fn(f64) -> f64,
        values: impl Iterator<Item = f64>,
    ) -> Self {
        let (low, high) = values
            .filter(|&value| value > 0.0)
            .fold((f64::MAX, 0.0), |(low, high), value| (value.min(low), value.max(high)));
        let last = ticks.iter().position(|&tick| tick >= high).unwrap_or(ticks.len() - 1).max(2);
        let first = ticks.iter().rposition(|&tick| tick < low).unwrap_or(0).min(last - 2);
        Self { title, ticks: ticks[first..=last].to_vec(), scale }
    }

    /// In ten-thousandths of the axis.
    fn place(&self, value: f64) -> i32 {
        let (first, last) = (self.ticks[0], self.ticks[self.ticks.len() - 1]);
        let [first, at, last] = [first, value.clamp(first, last), last].map(self.scale);
        (10_000.0 * (at - first) / (last - first)).round() as i32
    }

    fn places(&self) -> Vec<i32> {
        self.ticks.iter().map(|&tick| self.place(tick)).collect()
    }

    fn label(&self, place: i32) -> String {
        self.ticks.iter().find(|&&tick| self.place(tick) == place).map(f64::to_string).unwrap_or_default()
    }
}

impl Alignment<'_> {
    /// The curve of all terms, with a dot for the accepted hits.
    pub fn plot(&self, plot: Plot) -> String {
        let all = self.all();
        let (spoken, term_hours) = (all.spoken().max(1) as f64, all.term_hours());
        let coordinates = |point: &Point| match plot {
            Plot::Det => (100.0 * point.false_alarm_probability, 100.0 * (1.0 - point.detection_probability)),
            Plot::Roc => (point.false_alarms as f64 / term_hours, 100.0 * point.correct as f64 / spoken),
        };
        let (curve, accepted): (Vec<_>, _) =
            (all.curve().iter().map(coordinates).collect(), coordinates(&all.accepted()));
        let (xs, ys) = (curve.iter().map(|point| point.0), curve.iter().map(|point| point.1));
        let deviate = |percent: f64| Normal::standard().inverse_cdf(percent / 100.0);
        let (title, x, y) = match plot {
            Plot::Det => (
                "Detection error trade-off",
                Axis::around("False alarm probability (%)", &DET_TICKS, deviate, xs),
                Axis::around("Miss probability (%)", &DET_TICKS, deviate, ys),
            ),
            Plot::Roc => (
                "Receiver operating characteristic",
                Axis::around(
                    "False alarms for each term and hour",
                    &[0.0001, 0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0],
                    f64::ln,
                    xs,
                ),
                Axis {
                    title: "Recall (%)",
                    ticks: (0..=10).map(|tenth| f64::from(10 * tenth)).collect(),
                    scale: |value| value,
                },
            ),
        };
        let mut svg = String::new();
        draw(&mut svg, title, [&x, &y], &curve, accepted).expect("drawing to memory cannot fail");
        svg
    }
}

fn draw(
    svg: &mut String,
    title: &str,
    [x, y]: [&Axis; 2],
    curve: &[(f64, f64)],
    accepted: (f64, f64),
) -> Result<(), Box<dyn std::error::Error>> {
    let page = SVGBackend::with_string(svg, SIZE).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .caption(title, ("sans-serif", 22))
        .margin(24)
        .x_label_area_size(50)
        .y_label_area_size(64)
        .build_cartesian_2d(
            (0..10_000).with_key_points(x.places()),
            (0..10_000).with_key_points(y.places()),
        )?;
    chart
        .configure_mesh()
        .x_desc(x.title)
        .y_desc(y.title)
        .x_label_formatter(&|&place| x.label(place))
        .y_label_formatter(&|&place| y.label(place))
        .label_style(("sans-serif", 16))
        .draw()?;
    let place = |&(across, up): &(f64, f64)| (x.place(across), y.place(up));
    let mut line: Vec<_> = curve.iter().map(place).collect();
    line.dedup_by_key(|&mut (across, up)| (across / 10, up / 10));
    chart
        .draw_series(LineSeries::new(line, LINE.stroke_width(2)))?
        .label("every threshold")
        .legend(|(x, y)| PathElement::new([(x, y), (x + 20, y)], LINE.stroke_width(2)));
    chart
        .draw_series([Circle::new(place(&accepted), 5, MARK.filled())])?
        .label("the accepted hits")
        .legend(|(x, y)| Circle::new((x + 10, y), 5, MARK.filled()));
    chart
        .configure_series_labels()
        .label_font(("sans-serif", 16))
        .background_style(WHITE)
        .border_style(BLACK.mix(0.3))
        .draw()?;
    Ok(page.present()?)
}
