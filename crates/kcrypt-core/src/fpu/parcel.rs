//! Hands a closure to out-of-line code without slowing either side down.
//!
//! With a plain move, the compiler builds the captures in memory even on the inline path, and
//! reads them back with wide loads. Those cannot take their data from the narrow stores before
//! them, and so wait for the whole previous request. Volatile words prevent both.

#![allow(unsafe_code)]

use core::mem::{ManuallyDrop, MaybeUninit};

/// It keeps provenance, and may be padding.
type Word = MaybeUninit<*const ()>;

/// A value in transit, which is dropped if it is never taken.
pub(super) struct Parcel<T> {
    value: MaybeUninit<T>,
    full: bool,
}

/// The right to take a parcel's value, once.
pub(super) struct Ticket<'a, T>(&'a mut Parcel<T>);

impl<T> Parcel<T> {
    /// Small values that are made of whole words go word by word.
    const WORDS: Option<usize> = if align_of::<T>() >= size_of::<Word>() && size_of::<T>() <= 128 {
        Some(size_of::<T>() / size_of::<Word>())
    } else {
        None
    };

    /// Lends `value` to `receiver`, which may [`take`](Ticket::take) it.
    #[inline(always)]
    pub fn send<R>(value: T, receiver: impl FnOnce(Ticket<'_, T>) -> R) -> R {
        let mut parcel = Self {
            value: MaybeUninit::uninit(),
            full: true,
        };
        if let Some(words) = Self::WORDS {
            let value = ManuallyDrop::new(value);
            let (from, to) = (
                (&raw const value).cast::<Word>(),
                parcel.value.as_mut_ptr().cast::<Word>(),
            );
            for index in 0..words {
                // SAFETY: both are aligned and `words` long, and the original is never dropped.
                unsafe { to.add(index).write_volatile(from.add(index).read()) };
            }
        } else {
            parcel.value.write(value);
        }
        receiver(Ticket(&mut parcel))
    }
}

impl<T> Ticket<'_, T> {
    #[inline(always)]
    pub fn take(self) -> T {
        let Self(parcel) = self;
        parcel.full = false;
        let mut value = MaybeUninit::<T>::uninit();
        let (from, to) = (
            parcel.value.as_ptr().cast::<Word>(),
            value.as_mut_ptr().cast::<Word>(),
        );
        // SAFETY: as in `send`; the parcel was full, and no longer owns the value.
        unsafe {
            let Some(words) = Parcel::<T>::WORDS else {
                return parcel.value.assume_init_read();
            };
            for index in 0..words {
                to.add(index).write(from.add(index).read_volatile());
            }
            value.assume_init()
        }
    }
}

impl<T> Drop for Parcel<T> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.full {
            // SAFETY: `send` filled it, and nothing took the value.
            unsafe { self.value.assume_init_drop() }
        }
    }
}
