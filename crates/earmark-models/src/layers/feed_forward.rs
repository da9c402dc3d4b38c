use super::{Activation, LayerNorm, Linear, Panels};
use crate::store::Tensors;

/// Normalises, widens, activates and narrows again.
pub(crate) struct FeedForward {
    norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    activation: Activation,
}

impl FeedForward {
    /// `parts` are the names, under `name`, of the norm and the two linear layers.
    pub fn load(
        tensors: &Tensors,
        name: &str,
        parts: [&str; 3],
        [width, inner]: [usize; 2],
        activation: Activation,
    ) -> Result<Self, String> {
        let [norm, widen, narrow] = parts.map(|part| format!("{name}.{part}"));
        Ok(Self {
            norm: LayerNorm::load(tensors, &norm, width)?,
            widen: Linear::load(tensors, &widen, width, inner)?,
            narrow: Linear::load(tensors, &narrow, inner, width)?,
            activation,
        })
    }

    /// What it adds to the row-major `hidden`.
    pub fn apply(&self, hidden: &[f32]) -> Panels {
        let wide = self.widen.apply(&self.norm.quantised(hidden), self.activation).quantised();
        self.narrow.apply(&wide, Activation::None)
    }
}
