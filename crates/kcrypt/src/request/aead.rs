//! Sealing and opening one message.
//!
//! Arguments have usually just been written by narrow stores, and a wide copy of them would be a
//! store-forwarding stall. So the one-shot route stays in registers, and the others pass references.

use super::Request;
use super::route::{self, Flat, Route};
use crate::Error;
use crate::budget::Budget;
use crate::buffers::{Buffers, InOut, Input, Text};
use crate::drivers::{BLOCK, Block, Direction, OneShotDriver};
use crate::modes::{AeadMode, BaseAead, Header, Mode, Operation, sized};
use crate::secret::{Secret, tag_matches};
use crate::target::{cold_path, inline_unless_bare_metal};

/// Even an empty message is work.
pub(super) const LEAST_WORK: usize = 4 * BLOCK;

/// What becomes of a forged message that was opened in place. A separate output is always wiped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AfterBadTag {
    Restore,
    Wipe,
}

impl<A: AeadMode> Request<'_, A> {
    /// Seals with a tag as long as `tag`. A one-shot message with a full tag needs no check.
    #[inline(always)]
    pub(crate) fn seal(
        self,
        nonce: &[u8],
        aad: Input<'_>,
        mut text: impl Text,
        tag: &mut [u8],
    ) -> Result<(), Error> {
        if let Ok(tag) = tag.try_into()
            && let Some(message) = route::one_shot::<A>(nonce, &aad, text.flat())
        {
            return self.run(
                #[inline(always)]
                move |mode, budget| message.seal(mode, budget, tag),
            );
        }
        // Copies, so that only this path puts them in memory.
        cold_path();
        let aad = &{ aad };
        let header = &Header::sealing(nonce, aad, tag.len());
        text.with_buffers(
            #[inline(always)]
            |text| Self { ..self }.seal_any(header, text, tag),
        )
    }

    #[inline(always)]
    pub(crate) fn open(
        self,
        nonce: &[u8],
        aad: Input<'_>,
        mut text: impl Text,
        tag: &[u8],
        after_bad_tag: AfterBadTag,
    ) -> Result<(), Error> {
        if let Ok(tag) = tag.try_into()
            && let Some(message) = route::one_shot::<A>(nonce, &aad, text.flat())
        {
            return verdict(self.run(
                #[inline(always)]
                move |mode, budget| message.open(mode, budget, tag, after_bad_tag),
            )?);
        }
        cold_path();
        let aad = &{ aad };
        let header = &Header::opening(nonce, aad, tag);
        text.with_buffers(
            #[inline(always)]
            |text| Self { ..self }.open_any(header, text, after_bad_tag),
        )
    }

    inline_unless_bare_metal!(
        pub(crate) fn seal_flat(
            self,
            nonce: &[u8],
            aad: &[u8],
            text: InOut<'_>,
            tag: &mut Block,
        ) -> Result<(), Error> {
            self.seal(nonce, Input::new(aad), text, tag)
        }
    );

    inline_unless_bare_metal!(
        pub(crate) fn open_flat(
            self,
            nonce: &[u8],
            aad: &[u8],
            text: InOut<'_>,
            tag: &Block,
            after_bad_tag: AfterBadTag,
        ) -> Result<(), Error> {
            self.open(nonce, Input::new(aad), text, tag, after_bad_tag)
        }
    );

    /// Always inlined, or the tag would be written into the `Result` in pieces and read back whole.
    #[inline(always)]
    pub(crate) fn seal_detached(
        self,
        nonce: &[u8],
        aad: &[u8],
        text: InOut<'_>,
    ) -> Result<Block, Error> {
        let mut tag = [0; BLOCK];
        self.seal_flat(nonce, aad, text, &mut tag)?;
        Ok(tag)
    }

    #[inline(never)]
    pub(crate) fn seal_any(
        &self,
        header: &Header<'_>,
        text: &mut Buffers<'_>,
        tag: &mut [u8],
    ) -> Result<(), Error> {
        header.check::<A>(text.len())?;
        self.run(
            #[inline(always)]
            move |mode, budget| seal_checked(mode, budget, header, text, tag),
        )
    }

    #[inline(never)]
    pub(crate) fn open_any(
        &self,
        header: &Header<'_>,
        text: &mut Buffers<'_>,
        after_bad_tag: AfterBadTag,
    ) -> Result<(), Error> {
        header.check::<A>(text.len())?;
        verdict(self.run(
            #[inline(always)]
            move |mode, budget| open_checked(mode, budget, header, text, after_bad_tag),
        )?)
    }
}

impl Flat<'_, '_> {
    #[inline(always)]
    pub(super) fn seal(mut self, mode: &impl AeadMode, budget: &mut Budget<'_>, tag: &mut Block) {
        with_base(
            mode,
            budget,
            self.nonce,
            #[inline(always)]
            |base, budget, nonce| {
                self.crypt(base, budget, Direction::Encrypt, nonce, tag);
            },
        );
    }

    /// Says whether `tag` is right.
    #[inline(always)]
    pub(super) fn open(
        mut self,
        mode: &impl AeadMode,
        budget: &mut Budget<'_>,
        tag: &Block,
        after_bad_tag: AfterBadTag,
    ) -> bool {
        with_base(
            mode,
            budget,
            self.nonce,
            #[inline(always)]
            |base, budget, nonce| {
                let mut computed = Secret::<BLOCK>::zeroed();
                self.crypt(base, budget, Direction::Decrypt, nonce, &mut computed);
                let authentic = tag_matches(&computed, tag);
                if !authentic {
                    let text = &mut Buffers::from_flat(self.text);
                    reject(base, budget, nonce, text, tag, after_bad_tag);
                }
                authentic
            },
        )
    }

    #[inline(always)]
    pub(super) fn work(&self) -> usize {
        (self.aad.len() + self.text.len()).max(LEAST_WORK)
    }

    #[inline(always)]
    fn crypt(
        &mut self,
        base: &impl BaseAead,
        budget: &mut Budget<'_>,
        direction: Direction,
        nonce: &[u8],
        tag: &mut Block,
    ) {
        let simd = budget.spend(self.work());
        let text = &mut self.text.reborrow();
        driver(base).one_shot(simd, direction, sized(nonce), self.aad, text, tag);
    }
}

#[inline(always)]
pub(super) fn seal_checked(
    mode: &impl AeadMode,
    budget: &mut Budget<'_>,
    header: &Header<'_>,
    text: &mut Buffers<'_>,
    tag: &mut [u8],
) {
    with_base_header(
        mode,
        budget,
        header,
        #[inline(always)]
        |base, budget, header| {
            if let Ok(tag) = tag.try_into() {
                return crypt(base, budget, header, text, tag);
            }
            let mut full = Secret::<BLOCK>::zeroed();
            crypt(base, budget, header, text, &mut full);
            tag.copy_from_slice(&full[..tag.len()]);
        },
    );
}

/// Says whether the header's tag is right.
#[inline(always)]
pub(super) fn open_checked(
    mode: &impl AeadMode,
    budget: &mut Budget<'_>,
    header: &Header<'_>,
    text: &mut Buffers<'_>,
    after_bad_tag: AfterBadTag,
) -> bool {
    with_base_header(
        mode,
        budget,
        header,
        #[inline(always)]
        |base, budget, header| {
            let mut computed = Secret::<BLOCK>::zeroed();
            crypt(base, budget, header, text, &mut computed);
            let Operation::Open { received } = header.operation else {
                return false;
            };
            let authentic = tag_matches(&computed, received);
            if !authentic {
                reject(base, budget, header.nonce, text, received, after_bad_tag);
            }
            authentic
        },
    )
}

/// Takes the message along its route, and writes the tag that goes with it.
#[inline(always)]
fn crypt<A: BaseAead>(
    base: &A,
    budget: &mut Budget<'_>,
    header: &Header<'_>,
    text: &mut Buffers<'_>,
    tag: &mut Block,
) {
    // The steps start from here, so that the frame which chooses is off a kernel's stack by then.
    if !A::HAS_ONE_SHOT || !crypt_in_one_call(base, budget, header, text, tag) {
        base.crypt(budget, header, text, tag);
    }
}

/// Does nothing, and says so, if the message's route is [`Route::Steps`].
#[inline]
fn crypt_in_one_call(
    base: &impl BaseAead,
    budget: &mut Budget<'_>,
    header: &Header<'_>,
    text: &mut Buffers<'_>,
    tag: &mut Block,
) -> bool {
    let (nonce, direction) = (header.nonce, header.direction());
    match route::choose(base, header, text) {
        Route::OneShot(mut message) => message.crypt(base, budget, direction, nonce, tag),
        Route::Scattered { aad, work } => {
            driver(base).scattered(budget.spend(work), direction, sized(nonce), aad, text, tag);
        }
        Route::Steps => return false,
    }
    true
}

/// Shows `run` the AEAD that does the work, with its key and nonce for this message.
#[inline(always)]
fn with_base<A: AeadMode, R>(
    mode: &A,
    budget: &mut Budget<'_>,
    nonce: &[u8],
    run: impl FnOnce(&A::Base, &mut Budget<'_>, &[u8]) -> R,
) -> R {
    let scratch = &mut [0; 12];
    let base_nonce = mode.base_nonce(nonce, scratch);
    if A::DERIVES_KEY {
        let mut derived = A::Base::UNKEYED;
        mode.derive_key(budget.spend(0), nonce, &mut derived);
        run(&derived, budget, base_nonce)
    } else {
        run(mode.base(), budget, base_nonce)
    }
}

/// The same with a whole header, which is copied only if its nonce changes.
#[inline(always)]
fn with_base_header<A: AeadMode, R>(
    mode: &A,
    budget: &mut Budget<'_>,
    header: &Header<'_>,
    run: impl FnOnce(&A::Base, &mut Budget<'_>, &Header<'_>) -> R,
) -> R {
    if A::IS_BASE {
        return run(mode.base(), budget, header);
    }
    with_base(
        mode,
        budget,
        header.nonce,
        #[inline(always)]
        |base, budget, nonce| run(base, budget, &Header { nonce, ..*header }),
    )
}

#[inline(always)]
pub(super) fn driver(base: &impl BaseAead) -> &impl OneShotDriver {
    base.one_shot_driver().expect("the route has one")
}

/// Removes the unverified plaintext that opening left in `text`.
#[cold]
#[inline(never)]
pub(super) fn reject(
    base: &impl BaseAead,
    budget: &mut Budget<'_>,
    nonce: &[u8],
    text: &mut Buffers<'_>,
    tag: &[u8],
    after_bad_tag: AfterBadTag,
) {
    if after_bad_tag == AfterBadTag::Restore && text.is_in_place() {
        base.undo_open(budget, nonce, tag, text);
    } else {
        text.reborrow().wipe(budget);
    }
}

/// Sections return a `bool`, which stays in a register where a `Result` would be copied.
#[inline(always)]
pub(crate) fn verdict(authentic: bool) -> Result<(), Error> {
    if authentic {
        Ok(())
    } else {
        Err(Error::BadTag)
    }
}
