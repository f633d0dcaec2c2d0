//! Sealing and opening one message with CBC and HMAC. Nothing is decrypted before its tag has passed.

use super::aead::{LEAST_WORK, verdict};
use super::{Request, Tag};
use crate::budget::Budget;
use crate::buffers::{Buffers, Input};
use crate::drivers::{Compression, Direction};
use crate::modes::hash::fits_in_section;
use crate::modes::{Authenc, Cbc, CipherMode, Covered};
use crate::secret::{Wiped, copy_secret, equal};
use crate::target::{inline_on_bare_metal, inline_unless_bare_metal};
use crate::{Error, Features, Section};

pub(crate) struct AuthencParts<'e> {
    pub(crate) iv: &'e [u8],
    pub(crate) covered: Covered<Input<'e>>,
    pub(crate) text: Buffers<'e>,
    pub(crate) tag: Tag<'e>,
}

impl<C: Compression> Authenc<C> {
    #[inline(always)]
    pub(crate) fn request_in<'r>(&'r self, held: Option<&'r Section<'r>>) -> Request<'r, Self> {
        Request::new(self, self.driver, held)
    }
}

impl<C: Compression> Request<'_, Authenc<C>> {
    inline_on_bare_metal!(
        pub(crate) fn authenc(
            &self,
            direction: Direction,
            parts: &mut AuthencParts<'_>,
        ) -> Result<(), Error> {
            parts.check(self.mode, direction)?;
            if self.hashes_outside_section() {
                return self.authenc_apart(direction, parts);
            }
            verdict(self.run(
                #[inline(always)]
                move |key, budget| parts.run(key, budget, direction),
            )?)
        }
    );

    #[inline(always)]
    fn hashes_outside_section(&self) -> bool {
        self.held.is_none() && !fits_in_section(self.mode.hash_tier)
    }

    /// With only the cipher in a section. A refusal still comes before anything is written.
    #[inline(never)]
    fn authenc_apart(
        &self,
        direction: Direction,
        parts: &mut AuthencParts<'_>,
    ) -> Result<(), Error> {
        let crypt = |parts: &mut AuthencParts<'_>| {
            self.run(|key, budget| parts.crypt(&key.cbc, budget, direction))
        };
        if direction == Direction::Encrypt {
            crypt(parts)?;
        }
        verdict(Budget::enter(Features::NONE, None, |budget| {
            parts.authenticate(self.mode, C::lowest(), budget, direction)
        })?)?;
        match direction {
            Direction::Encrypt => Ok(()),
            Direction::Decrypt => crypt(parts),
        }
    }
}

impl AuthencParts<'_> {
    #[inline]
    pub(super) fn check(
        &self,
        key: &Authenc<impl Compression>,
        direction: Direction,
    ) -> Result<(), Error> {
        Error::check_nonce(self.iv.len(), Cbc::IV_LENGTHS)?;
        Error::check_tag(self.tag.bytes().len(), key.tag_lengths)?;
        Cbc::check(self.iv, self.text.len() as u64)?;
        match (direction, &self.tag) {
            (Direction::Encrypt, Tag::ReadOnly(_)) => Err(Error::ReadOnlyTag),
            _ => Ok(()),
        }
    }

    /// Seals or opens a checked message, and says whether it is authentic.
    #[inline(always)]
    pub(super) fn run<C: Compression>(
        &mut self,
        key: &Authenc<C>,
        budget: &mut Budget<'_>,
        direction: Direction,
    ) -> bool {
        if direction == Direction::Encrypt {
            self.crypt(&key.cbc, budget, direction);
        }
        let is_authentic = self.authenticate(key, key.hash_tier, budget, direction);
        if direction == Direction::Decrypt && is_authentic {
            self.crypt(&key.cbc, budget, direction);
        }
        is_authentic
    }

    /// Writes the ciphertext's tag, or else checks it and rejects a forgery.
    #[inline(always)]
    fn authenticate<C: Compression>(
        &mut self,
        key: &Authenc<C>,
        tier: C,
        budget: &mut Budget<'_>,
        direction: Direction,
    ) -> bool {
        let ciphertext = &self.text.side(direction == Direction::Encrypt);
        let mut computed = Wiped::<C::State>::zeroed();
        key.authenticate(tier, budget, &self.covered, ciphertext, &mut computed);
        let is_authentic = settle(direction, computed.as_ref(), &mut self.tag);
        if !is_authentic {
            reject(budget, &mut self.text);
        }
        is_authentic
    }

    inline_unless_bare_metal!(
        fn crypt(&mut self, cbc: &Cbc, budget: &mut Budget<'_>, direction: Direction) {
            budget.spend(LEAST_WORK);
            cbc.crypt(budget, direction, self.iv, self.text.reborrow());
        }
    );
}

/// Writes or compares a checked `tag`, and says whether its message is authentic.
#[inline]
pub(super) fn settle(direction: Direction, computed: &[u8], tag: &mut Tag<'_>) -> bool {
    let computed = &computed[..tag.bytes().len()];
    match (direction, tag) {
        (Direction::Encrypt, Tag::Writable(tag)) => {
            copy_secret(tag, computed);
            true
        }
        (_, tag) => equal(computed, tag.bytes()),
    }
}

/// As with every AEAD, a forgery's separate output is zeroed.
#[cold]
#[inline(never)]
pub(super) fn reject(budget: &mut Budget<'_>, text: &mut Buffers<'_>) {
    if !text.is_in_place() {
        text.reborrow().wipe(budget);
    }
}
