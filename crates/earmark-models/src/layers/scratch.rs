//! Working memory that a thread uses again and again. Taking it afresh for every layer would
//! cost page faults and zeroing.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

thread_local!(static SPARE: RefCell<Vec<Vec<f32>>> = const { RefCell::new(Vec::new()) });

/// Floats that hold whatever their last user left in them.
pub(crate) struct Scratch {
    values: Vec<f32>,
    length: usize,
}

impl Scratch {
    pub fn new(length: usize) -> Self {
        // The latest that is large enough is likeliest to be in cache. Growing the largest, when
        // none is, keeps their number to the most that are in use at once.
        let mut values = SPARE.with_borrow_mut(|spare| {
            let largest = || (0..spare.len()).max_by_key(|&at| spare[at].len());
            let chosen = spare.iter().rposition(|values| values.len() >= length).or_else(largest);
            chosen.map(|at| spare.remove(at)).unwrap_or_default()
        });
        if values.len() < length {
            values = vec![0.0; length];
        }
        Self { values, length }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        SPARE.with_borrow_mut(|spare| spare.push(std::mem::take(&mut self.values)));
    }
}

impl Deref for Scratch {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.values[..self.length]
    }
}

impl DerefMut for Scratch {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.values[..self.length]
    }
}
