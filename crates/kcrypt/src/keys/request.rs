//! The way down from a call to its mode: checks first, then one entry into the section.

use core::hint::cold_path;

use crate::budget::{Budget, SLICE, SimdToken};
use crate::buffers::{Buffers, InOut, Input};
use crate::drivers::{BLOCK, Block, Direction, Job, OneShotDriver};
use crate::modes::{AeadMode, CipherMode, Header};
use crate::secret::{Secret, tag_matches};
use crate::{Driver, Error, Section};

/// A key, and the section that the caller holds, if any.
pub(crate) struct Request<'r, A> {
    mode: &'r A,
    driver: &'r Driver,
    held: Option<&'r Section<'r>>,
}

/// What becomes of a forged message that was opened in place. A separate output is always wiped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AfterBadTag {
    Restore,
    Wipe,
}

impl<'r, A> Request<'r, A> {
    #[inline]
    pub(super) fn new(mode: &'r A, driver: &'r Driver, held: Option<&'r Section<'r>>) -> Self {
        Self { mode, driver, held }
    }

    /// A request on the mode that this one wraps.
    #[inline]
    pub(crate) fn of_part<P>(self, part: impl FnOnce(&A) -> &P) -> Request<'r, P> {
        Request::new(part(self.mode), self.driver, self.held)
    }

    #[inline(always)]
    pub(crate) fn run<R>(
        &self,
        request: impl FnOnce(&A, &mut Budget<'_>) -> R,
    ) -> Result<R, Error> {
        let mode = self.mode;
        Budget::enter(
            self.driver.requires(),
            self.held,
            #[inline(always)]
            move |budget| request(mode, budget),
        )
    }
}

impl<A: CipherMode> Request<'_, A> {
    #[inline(always)]
    pub(crate) fn crypt(
        self,
        direction: Direction,
        iv: &[u8],
        mut text: Buffers<'_>,
    ) -> Result<Option<Block>, Error> {
        A::check(iv, text.len() as u64)?;
        match text.flat() {
            // Three words stay in registers, and the inlined mode sees that there is no walk.
            Some(flat) if flat.len() <= SLICE => self.run(
                #[inline(always)]
                move |mode, budget| mode.crypt(budget, direction, iv, Buffers::from_flat(flat)),
            ),
            _ => {
                cold_path();
                Self { ..self }.crypt_in_pieces(direction, iv, &mut text.reborrow())
            }
        }
    }

    #[inline(never)]
    fn crypt_in_pieces(
        &self,
        direction: Direction,
        iv: &[u8],
        text: &mut Buffers<'_>,
    ) -> Result<Option<Block>, Error> {
        self.run(|mode, budget| mode.crypt(budget, direction, iv, text.reborrow()))
    }
}

impl<A: AeadMode> Request<'_, A> {
    #[inline(always)]
    pub(crate) fn seal_flat(
        self,
        nonce: &[u8],
        aad: &[u8],
        text: InOut<'_>,
    ) -> Result<Block, Error> {
        let mut tag = [0; BLOCK];
        self.seal_flat_into(nonce, aad, text, &mut tag)?;
        Ok(tag)
    }

    crate::target::inline_unless_bare_metal!(
        /// Seals with a full tag. Inlined, a packet costs one indirect call. On bare metal this and
        /// `open_flat` keep their own frames, so that callers' other paths do not pay for them.
        pub(crate) fn seal_flat_into(
            self,
            nonce: &[u8],
            aad: &[u8],
            mut text: InOut<'_>,
            tag: &mut Block,
        ) -> Result<(), Error> {
            if let Some(done) = self.seal_in_one_call(nonce, aad, text.reborrow(), tag) {
                return done;
            }
            cold_path();
            Self { ..self }.seal(nonce, Input::new(aad), &mut Buffers::from_flat(text), tag)
        }
    );

    crate::target::inline_unless_bare_metal!(
        pub(crate) fn open_flat(
            self,
            nonce: &[u8],
            aad: &[u8],
            mut text: InOut<'_>,
            tag: &Block,
            after_bad_tag: AfterBadTag,
        ) -> Result<(), Error> {
            if let Some(done) =
                self.open_in_one_call(nonce, aad, text.reborrow(), tag, after_bad_tag)
            {
                return done;
            }
            cold_path();
            let text = &mut Buffers::from_flat(text);
            Self { ..self }.open(nonce, Input::new(aad), text, tag, after_bad_tag)
        }
    );

    /// Does nothing unless the message is [`one_shot`]'s.
    #[inline(always)]
    pub(crate) fn seal_in_one_call(
        &self,
        nonce: &[u8],
        aad: &[u8],
        text: InOut<'_>,
        tag: &mut Block,
    ) -> Option<Result<(), Error>> {
        let room = &mut [0; 12];
        let (driver, nonce) = one_shot(self.mode, nonce, room, aad, text.len())?;
        Some(self.run(
            #[inline(always)]
            move |_, budget| {
                driver.one_shot(budget.spend(0), Direction::Encrypt, nonce, aad, text, tag)
            },
        ))
    }

    #[inline(always)]
    pub(crate) fn open_in_one_call(
        &self,
        nonce: &[u8],
        aad: &[u8],
        mut text: InOut<'_>,
        tag: &Block,
        after_bad_tag: AfterBadTag,
    ) -> Option<Result<(), Error>> {
        let room = &mut [0; 12];
        let (driver, full_nonce) = one_shot(self.mode, nonce, room, aad, text.len())?;
        let authentic = self.run(
            #[inline(always)]
            move |mode, budget| {
                let simd = budget.spend(aad.len() + text.len());
                let authentic = opens(driver, simd, full_nonce, aad, text.reborrow(), tag);
                if !authentic {
                    let text = &mut Buffers::from_flat(text);
                    reject(mode, budget, nonce, text, tag, after_bad_tag);
                }
                authentic
            },
        );
        Some(authentic.and_then(verdict))
    }

    /// Seals a message of any shape, with a tag as long as `tag`.
    #[inline(always)]
    pub(crate) fn seal(
        self,
        nonce: &[u8],
        aad: Input<'_>,
        text: &mut Buffers<'_>,
        tag: &mut [u8],
    ) -> Result<(), Error> {
        let tag_len = tag.len();
        self.seal_by_reference(
            &Header {
                nonce,
                aad,
                tag_len,
            },
            text,
            tag,
        )
    }

    #[inline(always)]
    pub(crate) fn open(
        self,
        nonce: &[u8],
        aad: Input<'_>,
        text: &mut Buffers<'_>,
        tag: &[u8],
        after_bad_tag: AfterBadTag,
    ) -> Result<(), Error> {
        let tag_len = tag.len();
        self.open_by_reference(
            &Header {
                nonce,
                aad,
                tag_len,
            },
            text,
            tag,
            after_bad_tag,
        )
    }

    /// Nothing is copied on the way to the driver: a wide copy of fields that were just written
    /// would wait for the previous packet.
    #[inline(never)]
    fn seal_by_reference(
        &self,
        header: &Header<'_>,
        text: &mut Buffers<'_>,
        tag: &mut [u8],
    ) -> Result<(), Error> {
        A::check(header, text.len() as u64)?;
        self.run(|mode, budget| seal_checked(mode, budget, header, text, tag))
    }

    #[inline(never)]
    fn open_by_reference(
        &self,
        header: &Header<'_>,
        text: &mut Buffers<'_>,
        tag: &[u8],
        after_bad_tag: AfterBadTag,
    ) -> Result<(), Error> {
        A::check(header, text.len() as u64)?;
        verdict(
            self.run(|mode, budget| open_checked(mode, budget, header, text, tag, after_bad_tag))?,
        )
    }
}

/// Sections return a `bool`, which stays in a register where a `Result` would be copied.
#[inline(always)]
pub(super) fn verdict(authentic: bool) -> Result<(), Error> {
    if authentic {
        Ok(())
    } else {
        Err(Error::BadTag)
    }
}

/// The driver and its nonce, if one call can do a flat message of this size.
#[inline(always)]
pub(super) fn one_shot<'m, 'n>(
    mode: &'m impl AeadMode,
    nonce: &'n [u8],
    room: &'n mut [u8; 12],
    aad: &[u8],
    text_len: usize,
) -> Option<(&'m dyn OneShotDriver, &'n [u8; 12])> {
    mode.one_shot(nonce, room)
        .filter(|_| aad.len().saturating_add(text_len) <= SLICE)
}

/// Decrypts a message that [`one_shot`] has accepted, and says whether `tag` is right.
#[inline(always)]
pub(super) fn opens(
    driver: &dyn OneShotDriver,
    simd: SimdToken<'_>,
    nonce: &[u8; 12],
    aad: &[u8],
    text: InOut<'_>,
    tag: &Block,
) -> bool {
    let mut computed = Secret::<BLOCK>::zeroed();
    driver.one_shot(simd, Direction::Decrypt, nonce, aad, text, &mut computed);
    tag_matches(&computed, tag)
}

/// Seals, or opens if there is a `received` tag, and writes the right tag to `computed`.
#[inline]
pub(crate) fn crypt(
    mode: &impl AeadMode,
    budget: &mut Budget<'_>,
    header: &Header<'_>,
    text: &mut Buffers<'_>,
    received: Option<&[u8]>,
    computed: &mut Block,
) {
    let room = &mut [0; 12];
    if let Some(aad) = header.aad.flat()
        && let Some((driver, nonce)) = one_shot(mode, header.nonce, room, aad, text.len())
    {
        let direction = received.map_or(Direction::Encrypt, |_| Direction::Decrypt);
        if let Some(text) = text.flat() {
            let simd = budget.spend(aad.len() + text.len());
            let mut job = Job {
                nonce,
                aad,
                text,
                tag: computed,
            };
            return job.run(driver, simd, direction);
        }
        if text.len() <= driver.longest_scattered()
            && let Some(bytes) = text
                .work_of_segments()
                .map(|it| it + aad.len() + text.len())
            && bytes <= SLICE
        {
            return driver.scattered(budget.spend(bytes), direction, nonce, aad, text, computed);
        }
    }
    let text = text.reborrow();
    match received {
        None => mode.seal(budget, header, text, computed),
        Some(received) => mode.open(budget, header, text, received, computed),
    }
}

pub(super) fn seal_checked(
    mode: &impl AeadMode,
    budget: &mut Budget<'_>,
    header: &Header<'_>,
    text: &mut Buffers<'_>,
    tag: &mut [u8],
) {
    if let Ok(tag) = <&mut Block>::try_from(&mut *tag) {
        return crypt(mode, budget, header, text, None, tag);
    }
    let mut full = Secret::<BLOCK>::zeroed();
    crypt(mode, budget, header, text, None, &mut full);
    tag.copy_from_slice(&full[..tag.len()]);
}

/// Says whether `tag` is right.
pub(super) fn open_checked(
    mode: &impl AeadMode,
    budget: &mut Budget<'_>,
    header: &Header<'_>,
    text: &mut Buffers<'_>,
    tag: &[u8],
    after_bad_tag: AfterBadTag,
) -> bool {
    let mut computed = Secret::<BLOCK>::zeroed();
    crypt(mode, budget, header, text, Some(tag), &mut computed);
    let authentic = tag_matches(&computed, tag);
    if !authentic {
        reject(mode, budget, header.nonce, text, tag, after_bad_tag);
    }
    authentic
}

/// Removes the unverified plaintext that opening left in `text`.
#[cold]
#[inline(never)]
pub(super) fn reject(
    mode: &impl AeadMode,
    budget: &mut Budget<'_>,
    nonce: &[u8],
    text: &mut Buffers<'_>,
    tag: &[u8],
    after_bad_tag: AfterBadTag,
) -> Error {
    let text = text.reborrow();
    if after_bad_tag == AfterBadTag::Restore && text.is_in_place() {
        // No mode's keystream depends on the AAD, except through the tag.
        let header = Header {
            nonce,
            aad: Input::new(&[]),
            tag_len: tag.len(),
        };
        mode.undo_open(budget, &header, text, tag);
    } else {
        text.wipe(budget);
    }
    Error::BadTag
}
