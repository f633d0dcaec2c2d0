//! Memory between two inaccessible pages. Sanitizers see nothing inside assembly, but these do.

#![allow(unsafe_code)]

use std::{ptr, slice};

/// The guard page that a buffer touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The byte before its first faults.
    Start,
    /// The byte after its last faults.
    End,
}

/// Memory for one buffer at a time.
#[derive(Debug)]
pub struct Guarded {
    start: *mut u8,
}

impl Guarded {
    /// Its size, and that of each guard: whole pages on any system.
    pub const LEN: usize = 1 << 16;

    /// The memory of a buffer of `len` bytes that touches the guard on `side`.
    pub fn against(&mut self, side: Side, len: usize) -> &mut [u8] {
        // SAFETY: these bytes are mapped, initialised and ours until we are dropped.
        let all = unsafe { slice::from_raw_parts_mut(self.start, Self::LEN) };
        match side {
            Side::Start => &mut all[..len],
            Side::End => &mut all[Self::LEN - len..],
        }
    }

    /// A copy of `bytes` that touches the guard on `side`.
    pub fn copy(&mut self, side: Side, bytes: &[u8]) -> &mut [u8] {
        let copy = self.against(side, bytes.len());
        copy.copy_from_slice(bytes);
        copy
    }
}

impl Default for Guarded {
    fn default() -> Self {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANON;
        // SAFETY: this makes a new mapping, and opens only the middle third of it.
        unsafe {
            let mapping = libc::mmap(
                ptr::null_mut(),
                3 * Self::LEN,
                libc::PROT_NONE,
                flags,
                -1,
                0,
            );
            assert_ne!(mapping, libc::MAP_FAILED);
            let start = mapping.byte_add(Self::LEN);
            assert_eq!(
                libc::mprotect(start, Self::LEN, libc::PROT_READ | libc::PROT_WRITE),
                0
            );
            Self {
                start: start.cast(),
            }
        }
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        // SAFETY: it is the mapping that `default` made, and nothing borrows it.
        unsafe { libc::munmap(self.start.sub(Self::LEN).cast(), 3 * Self::LEN) };
    }
}
