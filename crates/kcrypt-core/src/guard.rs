//! A scope guard.

/// Calls a closure when dropped, so that unwinding undoes what a scope did.
pub struct OnExit<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnExit<F> {
    #[inline(always)]
    fn drop(&mut self) {
        (self.0)();
    }
}
