//! Wiping and constant-time helpers for the few secrets that Rust code holds.

use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};
use core::panic::{RefUnwindSafe, UnwindSafe};

use ctutils::{Choice, CtEq};

/// Zeroes `bytes` with ordinary wide stores that the compiler cannot drop.
#[inline]
pub(crate) fn wipe(bytes: &mut [u8]) {
    bytes.fill(0);
    zeroize::optimization_barrier(bytes);
}

/// [`wipe`] for storage that may have gaps.
#[inline]
pub(crate) fn wipe_uninit(bytes: &mut [MaybeUninit<u8>]) {
    bytes.fill(MaybeUninit::new(0));
    zeroize::optimization_barrier(bytes);
}

/// An array of bytes, for generic code that cannot name its length.
pub(crate) trait ByteArray: Copy + AsRef<[u8]> + AsMut<[u8]> + Plain {
    const ZEROS: Self;
    const LEN: usize = size_of::<Self>();
}

impl<const N: usize> ByteArray for [u8; N] {
    const ZEROS: Self = [0; N];
}

/// The auto traits, which generic code would otherwise lose on an associated type.
pub(crate) trait Plain: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static {}

impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static> Plain for T {}

/// Bytes on the stack that are wiped when they go out of scope.
#[derive(Clone)]
pub(crate) struct Wiped<A: ByteArray>(A);

pub(crate) type Secret<const N: usize> = Wiped<[u8; N]>;

impl<A: ByteArray> Wiped<A> {
    #[inline]
    pub(crate) const fn zeroed() -> Self {
        Self(A::ZEROS)
    }

    #[inline]
    pub(crate) fn copy_of(bytes: &A) -> Self {
        Self(*bytes)
    }
}

impl<A: ByteArray> Deref for Wiped<A> {
    type Target = A;

    #[inline]
    fn deref(&self) -> &A {
        &self.0
    }
}

impl<A: ByteArray> DerefMut for Wiped<A> {
    #[inline]
    fn deref_mut(&mut self) -> &mut A {
        &mut self.0
    }
}

impl<A: ByteArray> Drop for Wiped<A> {
    #[inline]
    fn drop(&mut self) {
        wipe(self.0.as_mut());
    }
}

/// Reads eight bytes of a key through a general register. Left alone, the compiler would merge
/// neighbouring reads into a vector register, which nothing wipes.
#[inline(always)]
pub(crate) fn key_word(bytes: &[u8; 8]) -> u64 {
    in_general_register(u64::from_le_bytes(*bytes))
}

/// The same barrier for a word that was computed.
#[inline(always)]
pub(crate) fn in_general_register(word: u64) -> u64 {
    #[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
    #[allow(unsafe_code)]
    // SAFETY: there is no instruction.
    let word = unsafe {
        let mut word = word;
        core::arch::asm!("/* {} */", inout(reg) word, options(pure, nomem, nostack, preserves_flags));
        word
    };
    word
}

/// Copies eight bytes of a key through one general register. On x86-64 that is then cleared, or a
/// later function might push it just to align the stack.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn copy_word(to: &mut [u8; 8], from: &[u8; 8]) {
    #[cfg(all(target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
    // SAFETY: it reads and writes just the two arrays.
    unsafe {
        core::arch::asm!(
            "mov {word}, [{from}]; mov [{to}], {word}; xor {word:e}, {word:e}",
            to = in(reg) to, from = in(reg) from, word = out(reg) _,
            options(nostack),
        );
    }
    #[cfg(not(all(target_arch = "x86_64", target_pointer_width = "64", not(miri))))]
    {
        *to = key_word(from).to_le_bytes();
    }
}

/// [`copy_word`] that XORs in a little-endian `mask` on the way.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn xor_word(to: &mut [u8; 8], from: &[u8; 8], mask: u64) {
    #[cfg(all(target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
    // SAFETY: it reads and writes just the two arrays.
    unsafe {
        core::arch::asm!(
            "xor {word}, [{from}]; mov [{to}], {word}; xor {word:e}, {word:e}",
            to = in(reg) to, from = in(reg) from, word = inout(reg) mask => _,
            options(nostack),
        );
    }
    #[cfg(not(all(target_arch = "x86_64", target_pointer_width = "64", not(miri))))]
    {
        *to = in_general_register(key_word(from) ^ mask).to_le_bytes();
    }
}

/// Copies a key by [`copy_word`].
#[inline]
pub(crate) fn copy_key(to: &mut [u8; 32], from: &[u8; 32]) {
    for (to, from) in to.as_chunks_mut().0.iter_mut().zip(from.as_chunks().0) {
        copy_word(to, from);
    }
}

/// Copies `from` to the start of `to` through general registers, where `memcpy` would use vectors.
#[inline]
pub(crate) fn copy_secret(to: &mut [u8], from: &[u8]) {
    let to = &mut to[..from.len()];
    for (to, from) in to.as_chunks_mut().0.iter_mut().zip(from.as_chunks().0) {
        copy_word(to, from);
    }
    if from.len().is_multiple_of(8) {
        return;
    }
    match (to.last_chunk_mut(), from.last_chunk()) {
        (Some(to), Some(from)) => copy_word(to, from),
        _ => {
            for (to, &from) in to.iter_mut().zip(from) {
                *to = in_general_register(from.into()) as u8;
            }
        }
    }
}

/// Replaces each little-endian word of a secret, through general registers.
#[inline(always)]
pub(crate) fn map_words(bytes: &mut [u8], mut map: impl FnMut(usize, u64) -> u64) {
    for (index, word) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
        *word = in_general_register(map(index, key_word(word))).to_le_bytes();
    }
}

/// Reads a big-endian block through general registers.
#[inline(always)]
pub(crate) fn load_secret_be(block: &[u8; 16]) -> u128 {
    let halves = block.as_chunks().0;
    let (high, low) = (key_word(&halves[0]), key_word(&halves[1]));
    u128::from(high.swap_bytes()) << 64 | u128::from(low.swap_bytes())
}

/// Writes one in the same way.
#[inline(always)]
pub(crate) fn store_secret_be(block: &mut [u8; 16], value: u128) {
    let halves = block.as_chunks_mut().0;
    halves[0] = in_general_register(((value >> 64) as u64).swap_bytes()).to_le_bytes();
    halves[1] = in_general_register((value as u64).swap_bytes()).to_le_bytes();
}

/// Runs compiled code that computes with a key, and then wipes the `STACK` bytes below the caller.
/// What the compiler spills there depends on the build's settings, and no `Drop` reaches it.
#[inline(always)]
pub(crate) fn wiping_stack<const STACK: usize>(compute: impl FnOnce()) {
    #[inline(never)]
    fn in_own_frame(compute: impl FnOnce()) {
        compute();
    }

    #[inline(never)]
    fn wipe_frame<const STACK: usize>() {
        wipe_uninit(&mut [const { MaybeUninit::uninit() }; STACK]);
    }

    in_own_frame(compute);
    // A function that is built for size aligns the stack by pushing any of these.
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    #[allow(unsafe_code)]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!(
            "",
            in("eax") 0, in("ecx") 0, in("edx") 0, in("esi") 0, in("edi") 0,
            in("r8") 0, in("r9") 0, in("r10") 0, in("r11") 0,
            options(nostack, preserves_flags),
        );
    }
    wipe_frame::<STACK>();
}

/// All ones if the top bit is set, else zero. The barrier keeps the compiler from branching on it.
#[inline]
pub(crate) fn top_bit_spread(value: u128) -> u128 {
    let spread = core::hint::black_box((value >> 64) as i64 >> 63);
    i128::from(spread) as u128
}

/// Whether `received` is the start of `computed`. Only the verdict depends on their contents.
#[inline]
pub(crate) fn tag_matches(computed: &[u8; 16], received: &[u8]) -> bool {
    match <[u8; 16]>::try_from(received) {
        Ok(received) => {
            verdict(u128::from_ne_bytes(*computed).ct_eq(&u128::from_ne_bytes(received)))
        }
        Err(_) => computed
            .get(..received.len())
            .is_some_and(|start| equal(start, received)),
    }
}

/// Whether two secrets are the same. Only the verdict depends on their contents.
pub(crate) fn equal(a: &[u8], b: &[u8]) -> bool {
    verdict(a.ct_eq(b))
}

/// The one place where something computed from secrets becomes public.
#[inline]
fn verdict(choice: Choice) -> bool {
    #[cfg(kcrypt_valgrind)]
    let choice = declassified(choice);
    choice.into()
}

/// Tells valgrind that this one byte may be branched on. Only `cargo xtask harden` compiles it.
#[cfg(kcrypt_valgrind)]
#[allow(unsafe_code)]
fn declassified(mut choice: Choice) -> Choice {
    const MAKE_MEM_DEFINED: usize = 0x4d43_0002;
    let address = (&raw mut choice).expose_provenance();
    let request = [MAKE_MEM_DEFINED, address, size_of::<Choice>(), 0, 0, 0];
    // SAFETY: the rotations add up to none. Valgrind takes the sequence as the request in rax.
    unsafe {
        core::arch::asm!(
            "rol rdi, 3; rol rdi, 13; rol rdi, 61; rol rdi, 51; xchg rbx, rbx",
            in("rax") &request,
            out("rdx") _,
        );
    }
    choice
}
