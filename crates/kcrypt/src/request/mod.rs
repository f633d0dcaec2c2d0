//! The way down from a key's call to its mode or driver: check the lengths, choose the route, enter
//! the section once, and compare the tag. Only the checks and the entry can refuse.

mod aead;
mod authenc;
mod batch;
mod cipher;
mod once;
mod route;

pub(crate) use aead::{AfterBadTag, verdict};
pub(crate) use authenc::AuthencParts;
pub(crate) use batch::{
    AeadBatch, AeadEntry, AeadParts, AuthencEntry, BatchRequest, CipherEntry, Entry, HashEntry,
    Keys, Tag,
};
pub(crate) use once::OneTimeKey;

use crate::budget::Budget;
use crate::{Driver, Error, Section};

/// A key, and the section that the caller holds, if any.
pub(crate) struct Request<'r, A> {
    mode: &'r A,
    driver: &'r Driver,
    held: Option<&'r Section<'r>>,
}

impl<'r, A> Request<'r, A> {
    #[inline]
    pub(crate) fn new(mode: &'r A, driver: &'r Driver, held: Option<&'r Section<'r>>) -> Self {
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
