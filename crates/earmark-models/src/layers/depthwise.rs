use super::vectorised;
use crate::store::Tensors;

/// Channels summed at a time, few enough to stay in registers across the taps.
const LANES: usize = 64;

/// A convolution that keeps channels apart. The caller says which input each tap falls on, so
/// it serves for one dimension or two, and for any stride.
pub(crate) struct Depthwise {
    /// `[taps, channels]`.
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl Depthwise {
    pub fn load(tensors: &Tensors, name: &str, channels: usize, taps: usize) -> Result<Self, String> {
        let by_channel = tensors.floats(&format!("{name}.weight"), channels * taps)?;
        let weights = (0..taps).flat_map(|tap| by_channel.iter().skip(tap).step_by(taps).copied()).collect();
        Ok(Self { weights, bias: tensors.floats(&format!("{name}.bias"), channels)? })
    }

    /// Folds in the batch norm stored as `name`, which follows this convolution.
    pub fn with_batch_norm(mut self, tensors: &Tensors, name: &str) -> Result<Self, String> {
        let channels = self.bias.len();
        let part = |part| tensors.floats(&format!("{name}.{part}"), channels);
        let (weight, bias, mean, variance) =
            (part("weight")?, part("bias")?, part("running_mean")?, part("running_var")?);
        for channel in 0..channels {
            let scale = weight[channel] / (variance[channel] + 1e-5).sqrt();
            self.weights.iter_mut().skip(channel).step_by(channels).for_each(|tap| *tap *= scale);
            self.bias[channel] = (self.bias[channel] - mean[channel]) * scale + bias[channel];
        }
        Ok(self)
    }

    /// One output position. `inputs` holds the channels under each tap; padding is a row of zeros.
    pub fn apply(&self, inputs: &[&[f32]], out: &mut [f32]) {
        self.accumulate(
            out,
            f32::MIN,
            #[inline(always)]
            |tap, first, sums, weights| {
                let inputs = &inputs[tap][first..][..sums.len()];
                sums.iter_mut()
                    .zip(weights)
                    .zip(inputs)
                    .for_each(|((sum, weight), input)| *sum += weight * input);
            },
        );
    }

    /// One output position from a single input channel, whose values under the taps are `inputs`,
    /// followed by ReLU.
    pub fn spread_and_rectify(&self, inputs: &[f32], out: &mut [f32]) {
        self.accumulate(
            out,
            0.0,
            #[inline(always)]
            |tap, _, sums, weights| {
                sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * inputs[tap])
            },
        );
    }

    #[inline(always)]
    fn accumulate(&self, out: &mut [f32], floor: f32, add_tap: impl AddTap) {
        let channels = self.bias.len();
        let taps = self.weights.len() / channels;
        vectorised(
            #[inline(always)]
            || {
                let (whole, rest) = out.as_chunks_mut::<LANES>();
                for (index, out) in whole.iter_mut().enumerate() {
                    self.sum_taps(taps, index * LANES, out, floor, &add_tap);
                }
                if !rest.is_empty() {
                    self.sum_taps(taps, channels - rest.len(), rest, floor, &add_tap);
                }
            },
        );
    }

    #[inline(always)]
    fn sum_taps(&self, taps: usize, first: usize, out: &mut [f32], floor: f32, add_tap: &impl AddTap) {
        let mut sums = [0.0; LANES];
        let sums = &mut sums[..out.len()];
        sums.copy_from_slice(&self.bias[first..][..out.len()]);
        for tap in 0..taps {
            add_tap(tap, first, sums, &self.weights[tap * self.bias.len() + first..][..out.len()]);
        }
        out.iter_mut().zip(sums).for_each(|(out, sum)| *out = if *sum > floor { *sum } else { floor });
    }
}

/// Given a tap, a first channel, and the sums and the tap's weights from that channel on.
trait AddTap: Fn(usize, usize, &mut [f32], &[f32]) {}
impl<F: Fn(usize, usize, &mut [f32], &[f32])> AddTap for F {}
