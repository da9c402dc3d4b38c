//! Three 3×3 convolutions of stride 2 over time and frequency, which turn 10 ms feature frames
//! into 80 ms encoder frames. An image here is `[times, bands, channels]`.

use super::config::Config;
use crate::layers::{Activation, Depthwise, Linear, Panels, Quantised};
use crate::store::Tensors;

/// Feature frames in an encoder frame.
pub(super) const FACTOR: usize = 8;
const SIDE: usize = 3;
/// Output times made together. The first convolution's image is too large for the cache, so only
/// the part under these is ever made.
const TIMES_AT_ONCE: usize = 16;

pub(super) struct Subsampling {
    first: Depthwise,
    separable: [(Depthwise, Linear); 2],
    output: Linear,
    bands: usize,
    channels: usize,
}

impl Subsampling {
    pub fn load(tensors: &Tensors, name: &str, config: &Config) -> Result<Self, String> {
        let (bands, channels) = (config.num_mel_bins, config.subsampling_conv_channels);
        let depthwise =
            |index| Depthwise::load(tensors, &format!("{name}.layers.{index}"), channels, SIDE * SIDE);
        let pointwise = |index| Linear::load(tensors, &format!("{name}.layers.{index}"), channels, channels);
        let flattened = bands.div_ceil(FACTOR) * channels;
        Ok(Self {
            first: depthwise(0)?,
            separable: [(depthwise(2)?, pointwise(3)?), (depthwise(5)?, pointwise(6)?)],
            output: Linear::load(tensors, &format!("{name}.linear"), flattened, config.hidden_size)?,
            bands,
            channels,
        })
    }

    /// `[frames / FACTOR, width]`, rounded up, from row-major `[frames, bands]` features.
    pub fn apply(&self, features: &[f32]) -> Panels {
        let channels = self.channels;
        let size = [features.len() / self.bands, self.bands];
        let image = self.halve(&self.separable[0], halved(size), |time, band, out| {
            let feature =
                |at: Option<[usize; 2]>| at.map_or(0.0, |[time, band]| features[time * size[1] + band]);
            self.first.spread_and_rectify(&under_taps(time, band, size).map(feature), out);
        });
        let size = halved(halved(size));
        let image = self
            .halve(&self.separable[1], size, |time, band, out| image.copy_row(time * size[1] + band, out));

        // The last layer reads each time's values channel by channel.
        let [times, bands] = halved(size);
        let flattened = Quantised::from_rows([times, bands * channels], |time, out| {
            let mut pixel = vec![0.0; channels];
            for band in 0..bands {
                image.copy_row(time * bands + band, &mut pixel);
                out[band..].iter_mut().step_by(bands).zip(&pixel).for_each(|(out, value)| *out = *value);
            }
        });
        self.output.apply(&flattened, Activation::None)
    }

    /// One separable convolution over the image of `size` whose pixels `pixel` writes.
    fn halve(
        &self,
        (depthwise, pointwise): &(Depthwise, Linear),
        size: [usize; 2],
        pixel: impl Fn(usize, usize, &mut [f32]) + Sync,
    ) -> Panels {
        let ([times, bands], channels) = (halved(size), self.channels);
        let padding = vec![0.0; channels];
        let filtered = Quantised::build([times * bands, channels], TIMES_AT_ONCE * bands, |pixels, out| {
            // The last three input times, each in the place that its remainder gives.
            let mut recent = vec![0.0; SIDE * size[1] * channels];
            let place = |[time, band]: [usize; 2]| (time % SIDE * size[1] + band) * channels;
            let mut next_input = (2 * (pixels.start / bands)).saturating_sub(1);
            for (index, out) in pixels.zip(out.chunks_mut(channels)) {
                let (time, band) = (index / bands, index % bands);
                while next_input < size[0].min(2 * time + 2) {
                    for band in 0..size[1] {
                        pixel(next_input, band, &mut recent[place([next_input, band])..][..channels]);
                    }
                    next_input += 1;
                }
                let inputs =
                    under_taps(time, band, size).map(|at| at.map_or(&padding[..], |at| &recent[place(at)..]));
                depthwise.apply(&inputs, out);
            }
        });
        pointwise.apply(&filtered, Activation::Relu)
    }
}

fn halved(size: [usize; 2]) -> [usize; 2] {
    size.map(|length| length.div_ceil(2))
}

/// The input pixel under each tap of an output pixel, or none where the tap is on the padding.
#[inline(always)]
fn under_taps(time: usize, band: usize, size: [usize; 2]) -> [Option<[usize; 2]>; SIDE * SIDE] {
    std::array::from_fn(|tap| {
        let at = [(2 * time + tap / SIDE).wrapping_sub(1), (2 * band + tap % SIDE).wrapping_sub(1)];
        (at[0] < size[0] && at[1] < size[1]).then_some(at)
    })
}
