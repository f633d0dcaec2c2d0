//! Requests of length-preserving ciphers.

use super::Request;
use crate::Error;
use crate::buffers::Buffers;
use crate::drivers::{Block, Direction};
use crate::modes::{CipherMode, StreamAlgorithm, StreamState};
use crate::target::{BARE_METAL, cold_path};

impl<A: CipherMode> Request<'_, A> {
    /// Returns what `keep` makes of the next IV. It runs inside the section, so that an IV which
    /// nobody wants is not copied out of it.
    #[inline(always)]
    pub(crate) fn crypt<R>(
        self,
        direction: Direction,
        iv: &[u8],
        mut text: Buffers<'_>,
        keep: impl FnOnce(Option<Block>) -> R,
    ) -> Result<R, Error> {
        A::check(iv, text.len() as u64)?;
        if let Some(text) = text.one_slice() {
            // Made again inside the section, where the inlined mode sees that there is no walk and
            // keeps three words in registers.
            return self.run(
                #[inline(always)]
                move |mode, budget| {
                    keep(mode.crypt(budget, direction, iv, Buffers::from_flat(text)))
                },
            );
        }
        // Copies, so that only this path puts them in memory.
        cold_path();
        Self { ..self }
            .crypt_in_pieces(direction, iv, &mut text.reborrow())
            .map(keep)
    }

    #[inline(never)]
    fn crypt_in_pieces(
        &self,
        direction: Direction,
        iv: &[u8],
        text: &mut Buffers<'_>,
    ) -> Result<Option<Block>, Error> {
        if !BARE_METAL {
            return self.run(|mode, budget| mode.crypt(budget, direction, iv, text.reborrow()));
        }
        // Inlining saves a kernel a frame, but under an OS it would add a copy that stalls.
        self.run(
            #[inline(always)]
            move |mode, budget| mode.crypt(budget, direction, iv, text.reborrow()),
        )
    }
}

impl<A: StreamAlgorithm> Request<'_, A> {
    pub(crate) fn apply_keystream(
        self,
        state: &mut StreamState,
        text: Buffers<'_>,
    ) -> Result<(), Error> {
        state.check::<A>(text.len())?;
        self.run(|mode, budget| state.apply(mode, budget, text))
    }
}
