//! A text that is passed on without a copy, whichever type it comes as.

use super::{Buffers, InOut};

pub(crate) trait Text {
    fn flat(&mut self) -> Option<InOut<'_>>;

    fn with_buffers<R>(self, run: impl FnOnce(&mut Buffers<'_>) -> R) -> R;
}

impl Text for InOut<'_> {
    #[inline(always)]
    fn flat(&mut self) -> Option<InOut<'_>> {
        Some(self.reborrow())
    }

    #[inline(always)]
    fn with_buffers<R>(self, run: impl FnOnce(&mut Buffers<'_>) -> R) -> R {
        run(&mut Buffers::from_flat(self))
    }
}

impl Text for &mut Buffers<'_> {
    #[inline(always)]
    fn flat(&mut self) -> Option<InOut<'_>> {
        Buffers::flat(self)
    }

    #[inline(always)]
    fn with_buffers<R>(self, run: impl FnOnce(&mut Buffers<'_>) -> R) -> R {
        run(self)
    }
}
