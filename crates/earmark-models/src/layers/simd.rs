use rten_simd::{Isa, SimdOp};

/// Runs `body` compiled for the widest vector instructions that this processor has.
///
/// Only code that is inlined here gains, so mark the closure `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorised<T>(body: impl FnOnce() -> T) -> T {
    struct Body<F>(F);

    impl<T, F: FnOnce() -> T> SimdOp for Body<F> {
        type Output = T;

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            self.0()
        }
    }
    Body(body).dispatch()
}
