//! Hands a closure to out-of-line code without slowing either side down.
//!
//! With a plain move, the compiler builds the captures in memory even on the inline path, and
//! reads them back with wide loads. After the narrow stores that built them, each is a
//! store-forwarding stall. Copying volatile words prevents both.

#![allow(unsafe_code)]

use core::mem::{ManuallyDrop, MaybeUninit};

/// It keeps provenance, and may be padding.
type Word = MaybeUninit<*const ()>;

/// A value in transit, which is dropped if it is never taken.
pub(super) struct WordCopy<T> {
    value: MaybeUninit<T>,
    full: bool,
}

/// A copy whose value can still be taken, once.
pub(super) struct Untaken<'a, T>(&'a mut WordCopy<T>);

impl<T> WordCopy<T> {
    /// Small values that are made of whole words go word by word.
    const WORDS: Option<usize> = if align_of::<T>() >= size_of::<Word>() && size_of::<T>() <= 128 {
        Some(size_of::<T>() / size_of::<Word>())
    } else {
        None
    };

    /// Lends `value` to `receiver`, which may [`take`](Untaken::take) it.
    #[inline(always)]
    pub fn send<R>(value: T, receiver: impl FnOnce(Untaken<'_, T>) -> R) -> R {
        let mut copy = Self {
            value: MaybeUninit::uninit(),
            full: true,
        };
        if let Some(words) = Self::WORDS {
            let value = ManuallyDrop::new(value);
            let (from, to) = (
                (&raw const value).cast::<Word>(),
                copy.value.as_mut_ptr().cast::<Word>(),
            );
            for index in 0..words {
                // SAFETY: both are aligned and `words` long, and the original is never dropped.
                unsafe { to.add(index).write_volatile(from.add(index).read()) };
            }
        } else {
            copy.value.write(value);
        }
        receiver(Untaken(&mut copy))
    }
}

impl<T> Untaken<'_, T> {
    #[inline(always)]
    pub fn take(self) -> T {
        let Self(copy) = self;
        copy.full = false;
        let mut value = MaybeUninit::<T>::uninit();
        let (from, to) = (
            copy.value.as_ptr().cast::<Word>(),
            value.as_mut_ptr().cast::<Word>(),
        );
        // SAFETY: as in `send`; the copy was full, and no longer owns the value.
        unsafe {
            let Some(words) = WordCopy::<T>::WORDS else {
                return copy.value.assume_init_read();
            };
            for index in 0..words {
                to.add(index).write(from.add(index).read_volatile());
            }
            value.assume_init()
        }
    }
}

impl<T> Drop for WordCopy<T> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.full {
            // SAFETY: `send` filled it, and nothing took the value.
            unsafe { self.value.assume_init_drop() }
        }
    }
}
