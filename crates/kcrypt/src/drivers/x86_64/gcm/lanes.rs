//! Short GCM messages side by side.

/// What turns the count 1 into each of 2 to 5.
#[repr(C, align(64))]
pub(super) struct Counts([u128; 4]);

pub(super) static COUNTS: Counts = Counts([3 << 120, 2 << 120, 5 << 120, 4 << 120]);

/// Declares a tier's four functions, from the file for its width.
macro_rules! functions {
    (64, $asm_tier:expr) => {
        lanes::functions!(@each $asm_tier, ["lanes.s"]);
    };
    ($length:tt, $asm_tier:expr) => {
        lanes::functions!(@each $asm_tier, ["../polyval/pairs.s", "../polyval/absorb.s", "narrow_lanes.s"]);
    };
    (@each $asm_tier:expr, $files:tt) => {
        lanes::functions!(@one seal_under_one_key, "lanes one_key=1, encrypt=1", $asm_tier, $files);
        lanes::functions!(@one open_under_one_key, "lanes one_key=1, encrypt=0", $asm_tier, $files);
        lanes::functions!(@one seal_under_own_keys, "lanes one_key=0, encrypt=1", $asm_tier, $files);
        lanes::functions!(@one open_under_own_keys, "lanes one_key=0, encrypt=0", $asm_tier, $files);
    };
    (@one $name:ident, $body:literal, $asm_tier:expr, [$($file:literal),+]) => {
        assembly! {
            /// # Safety
            /// The CPU has the tier, a section is open, and the jobs are as the assembly says.
            unsafe fn $name(key: *const u8, jobs: *const ShortMessage, count: usize, tags: &mut [Block; GCM_LANES]);
            tier = $asm_tier,
            body = $body,
            files = ["../partial.s", "../polyval/field.s", "../aes/key_sizes.s", $($file),+],
            field = sym FIELD,
            reverse = const offset_of!(Field, reverse),
            modulus = const offset_of!(Field, modulus),
            gcm = sym CONSTANTS,
            ones_then_zeros = const offset_of!(Constants, ones_then_zeros),
            counts = sym lanes::COUNTS,
            aes = const offset_of!(Key, aes),
            rounds = const RoundKeys::ROUNDS,
            powers = const offset_of!(Key, powers),
            xored_halves = const offset_of!(Key, xored_halves),
            job = const size_of::<ShortMessage>(),
            key = const offset_of!(ShortMessage, key),
            first_counter = const offset_of!(ShortMessage, first_counter),
            aad = const offset_of!(ShortMessage, aad),
            aad_len = const offset_of!(ShortMessage, aad_len),
            src = const offset_of!(ShortMessage, src),
            dst = const offset_of!(ShortMessage, dst),
            len = const offset_of!(ShortMessage, len),
        }
    };
}
pub(super) use functions;
