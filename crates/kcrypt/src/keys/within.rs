//! Calls inside a section that the caller holds.

use core::fmt;

use super::Key;
use crate::Section;
use crate::modes::Algorithm;
use crate::request::Request;

/// A key, a handle, a batch or an incremental message whose calls run in the caller's section.
///
/// It has the same requests as what it wraps. They are never refused and never yield: pending
/// softirqs wait until the caller calls [`Section::yield_now`] or ends the section.
///
/// ```
/// let xts = kcrypt::AesXts::new(&core::array::from_fn::<u8, 64, _>(|i| i as u8))?;
/// let mut sectors = [[0; 512]; 4];
/// kcrypt::with_section(|section| {
///     let xts = xts.within(&section);
///     sectors.iter_mut().zip([7, 90, 3, 41]).try_for_each(|(sector, number)| {
///         xts.encrypt(&u128::to_le_bytes(number), sector)
///     })
/// })??;
/// # Ok::<(), kcrypt::Error>(())
/// ```
pub struct Within<'a, T> {
    pub(crate) target: T,
    pub(crate) section: &'a Section<'a>,
}

impl<'a, T> Within<'a, T> {
    #[inline]
    pub(crate) fn new(target: T, section: &'a Section<'a>) -> Self {
        Self { target, section }
    }
}

impl<A: Algorithm> Within<'_, &Key<A>> {
    #[inline]
    pub(crate) fn request(&self) -> Request<'_, A> {
        self.target.request_in(Some(self.section))
    }
}

impl<T: fmt::Debug> fmt::Debug for Within<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Within").field(&self.target).finish()
    }
}

/// Gives methods that start from `self.request()` to a key and to its [`Within`]. They are
/// inherent, so that users import no trait.
macro_rules! on_key_and_within {
    ($(#[$doc:meta])* impl[$($generics:tt)*] $mode:ty { $($methods:tt)* }) => {
        $(#[$doc])* impl<$($generics)*> $crate::Key<$mode> { $($methods)* }
        $(#[$doc])* impl<$($generics)*> $crate::Within<'_, &$crate::Key<$mode>> { $($methods)* }
    };
}

/// The same for an incremental message or a batch. A body sees the message and the held section, if any,
/// under the two names given.
macro_rules! on_stream_and_within {
    (
        impl[$($generics:tt)*] $stream:ty as |$this:ident, $held:ident| {
            $($(#[$doc:meta])* pub fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty $body:block)*
        }
    ) => {
        impl<$($generics)*> $stream {
            /// These calls, run in a section that the caller holds and decides when to yield.
            #[must_use]
            pub fn within<'a>(
                &'a mut self,
                section: &'a $crate::Section<'a>,
            ) -> $crate::Within<'a, &'a mut Self> {
                $crate::Within::new(self, section)
            }

            $($(#[$doc])* pub fn $name(&mut self, $($argument: $type),*) -> $result {
                let ($this, $held) = (self, None);
                $body
            })*
        }

        impl<$($generics)*> $crate::Within<'_, &mut $stream> {
            $($(#[$doc])* pub fn $name(&mut self, $($argument: $type),*) -> $result {
                let ($this, $held) = (&mut *self.target, Some(self.section));
                $body
            })*
        }
    };
}

pub(crate) use on_key_and_within;
pub(crate) use on_stream_and_within;
