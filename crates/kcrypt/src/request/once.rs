//! Requests that bring their key's bytes. The key is set up in the request's own section and on
//! its stack, where it is never moved, and is wiped before the section ends.
//!
//! It may have to share 4 KiB with a save area. So texts are flat and in place, the arguments are
//! passed on by reference, and as little as can be has a frame of its own.

use kcrypt_core::cpu::Features;

use super::aead::verdict;
use super::route;
use crate::budget::Budget;
use crate::buffers::{InOut, Input};
use crate::drivers::tiers::Family;
use crate::drivers::{BLOCK, Block, Direction};
use crate::modes::{AeadAlgorithm, BaseAead, CipherMode, FlatMessage, Mode, Operation};
use crate::secret::{Secret, tag_matches};
use crate::target::inline_on_bare_metal;
use crate::{Driver, Error};

/// A key of an accepted length, and a driver that runs on this CPU.
pub(crate) struct OneTimeKey<'k, A: Mode> {
    bytes: &'k [u8],
    tier: A::Tier,
    requires: Features,
}

impl<'k, A: Mode> OneTimeKey<'k, A> {
    /// `driver` is one of `A::DRIVERS`.
    #[inline(always)]
    pub(crate) fn new(driver: &Driver, bytes: &'k [u8]) -> Result<Self, Error> {
        Error::check_key(bytes.len(), A::KEY_LENGTHS)?;
        Ok(Self {
            bytes,
            tier: A::Tier::detect(driver)?,
            requires: driver.requires(),
        })
    }
}

impl<A: CipherMode> OneTimeKey<'_, A> {
    inline_on_bare_metal!(
        pub(crate) fn crypt(
            self,
            direction: Direction,
            iv: &[u8],
            text: &mut [u8],
        ) -> Result<(), Error> {
            A::check_key(self.bytes)?;
            A::check(iv, text.len() as u64)?;
            let message = &mut (self.tier, self.bytes, direction, iv, text);
            Budget::enter(
                self.requires,
                None,
                #[inline(always)]
                move |budget| {
                    let (tier, key, direction, iv, ref mut text) = *message;
                    A::crypt_once(budget, tier, key, direction, iv, InOut::in_place(text));
                },
            )
        }
    );
}

impl<A: AeadAlgorithm> OneTimeKey<'_, A> {
    #[inline(always)]
    pub(crate) fn seal(
        self,
        nonce: &A::Nonce,
        aad: &[u8],
        text: &mut [u8],
    ) -> Result<Block, Error> {
        self.run(Direction::Encrypt, nonce, aad, text, &[0; BLOCK])
    }

    #[inline(always)]
    pub(crate) fn open(
        self,
        nonce: &A::Nonce,
        aad: &[u8],
        text: &mut [u8],
        tag: &Block,
    ) -> Result<(), Error> {
        self.run(Direction::Decrypt, nonce, aad, text, tag)
            .map(drop)
    }

    inline_on_bare_metal!(
        fn run(
            self,
            direction: Direction,
            nonce: &A::Nonce,
            aad: &[u8],
            text: &mut [u8],
            tag: &Block,
        ) -> Result<Block, Error> {
            A::check(A::NONCE_LEN, BLOCK, aad.len() as u64, text.len() as u64)?;
            let mut message = Message::<A> {
                tier: self.tier,
                key: self.bytes,
                direction,
                nonce,
                aad,
                text,
                tag: Secret::copy_of(tag),
                is_forged: false,
            };
            Budget::enter(
                self.requires,
                None,
                #[inline(always)]
                |budget| message.run(budget),
            )?;
            verdict(!message.is_forged).map(|()| *message.tag)
        }
    );
}

struct Message<'m, A: AeadAlgorithm> {
    tier: A::Tier,
    key: &'m [u8],
    direction: Direction,
    nonce: &'m A::Nonce,
    aad: &'m [u8],
    text: &'m mut [u8],
    /// Sealing writes it, and opening reads it.
    tag: Secret<BLOCK>,
    is_forged: bool,
}

impl<A: AeadAlgorithm> Message<'_, A> {
    /// Opening a forgery a second time puts its ciphertext back, since no mode's keystream depends
    /// on the text, except through the tag. [`BaseAead::undo_open`] takes more stack.
    #[inline(always)]
    fn run(&mut self, budget: &mut Budget<'_>) {
        loop {
            let mut computed = Secret::<BLOCK>::zeroed();
            A::with_base_bytes(
                budget,
                self.tier,
                self.key,
                self.nonce.as_ref(),
                #[inline(always)]
                |budget, key, nonce| self.crypt(budget, key, nonce, &mut computed),
            );
            if self.direction == Direction::Encrypt {
                *self.tag = *computed;
                return;
            }
            if self.is_forged || tag_matches(&computed, &*self.tag) {
                return;
            }
            self.is_forged = true;
        }
    }

    #[inline(always)]
    fn crypt(&mut self, budget: &mut Budget<'_>, key: &[u8], nonce: &[u8], computed: &mut Block) {
        let (aad, mut text) = (self.aad, InOut::in_place(self.text));
        let route = route::one_shot::<A::Base>(nonce, &Input::new(aad), Some(text.reborrow()));
        let is_one_shot = route.is_some();
        let operation = match self.direction {
            Direction::Encrypt => Operation::Seal { tag_len: BLOCK },
            Direction::Decrypt => Operation::Open {
                received: &*self.tag,
            },
        };
        let message = FlatMessage {
            operation,
            nonce,
            aad,
            text,
            is_one_shot,
        };
        A::Base::crypt_once(budget, self.tier, key, message, computed);
    }
}
