//! AVX-512's [`AesEncryptDriver::ctr_le32_and_absorb`].

use core::mem::offset_of;

use super::vaes_avx512::EncryptKey;
use super::{COUNTING, Counting, PASS_VECTORS, RoundKeys};
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::asm::assembly;
use crate::drivers::x86_64::polyval::{FIELD, Field};
use crate::drivers::{AesEncryptDriver, BLOCK, Block, PolyvalDriver, PolyvalKey, add_le32};

const VECTOR: usize = 64;
const PASS: usize = PASS_VECTORS * VECTOR;

counter_function! {
    fn ctr_hashed(counter: &Block, mask: &Block, powers: &[Block; PASS / BLOCK], hash: &mut Block) =
        "width=64, encoding=evex, ternary=1, masks=1", "ctr_hashed",
    ["../polyval/field.s", "ctr_hashed.s"],
    field = sym FIELD,
    reverse = const offset_of!(Field, reverse),
    modulus = const offset_of!(Field, modulus),
}

#[inline]
pub(super) fn run(
    key: &EncryptKey,
    simd: SimdToken<'_>,
    counter: &Block,
    mask: &Block,
    mut text: InOut<'_>,
    polyval: &PolyvalKey,
    hash: &mut Block,
) {
    let (mut counter, passes) = (*counter, text.len().div_ceil(VECTOR) / PASS_VECTORS);
    if passes >= 2
        && let Some(powers) = polyval.powers().last_chunk()
    {
        let run = text.split_to(passes * PASS);
        // SAFETY: the key proves the features, and the token the section. The run has two or
        // more passes, and reaches into the last vector of the last.
        unsafe {
            ctr_hashed(
                &key.0,
                run.src(),
                run.dst(),
                run.len(),
                &counter,
                mask,
                powers,
                hash,
            )
        };
        if text.len() == 0 {
            return;
        }
        counter = add_le32(&counter, (passes * PASS / BLOCK) as u32);
    }
    key.ctr_le32(simd, &counter, mask, text.reborrow());
    polyval.absorb(simd, hash, text.output());
}
