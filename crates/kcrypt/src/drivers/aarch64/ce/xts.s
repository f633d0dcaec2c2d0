// XTS over whole blocks.
//
// Block i's mask is the first mask times x^i, modulo x^128 + x^7 + x^2 + x + 1 (0x87). Doubling
// from one block to the next would be a chain slower than AES itself, so eight masks are kept, and
// each is multiplied by x^8 on its own.
//
// A product with x^n, for n up to 8, is a rotation by n bits and a correction. The n bits `top`
// that leave should come back as top * 0x87, and the rotation has already brought back top * 1.
// So the correction is top * 0x86: one 8-bit PMULL, whose other lanes are multiplied by zero.

kcrypt_name_vectors 20, poly, swapped, correction
kcrypt_name_vectors 24, mask0, mask1, mask2, mask3, mask4, mask5, mask6, mask7

// mask`n` = mask0 * x^n. `swapped` is mask0 with its halves exchanged.
.macro kcrypt_derive_mask n
    ushr    mask\n\().2d, swapped.2d, #(64 - \n)
    pmull   correction.8h, mask\n\().8b, poly.8b
    sli     mask\n\().2d, mask0.2d, #\n
    kcrypt_xor mask\n, correction
.endm

.macro kcrypt_times_x8 mask
    kcrypt_rotate_bytes \mask, \mask, 1
    pmull   correction.8h, \mask\().8b, poly.8b
    kcrypt_xor \mask, correction
.endm

// Leaves the masks of the following blocks in mask0 and up: all eight after a full group, and
// after a smaller one as many as it had, which is one more than the rest of the text can need.
.macro kcrypt_xts_group way, count, blocks:vararg
    kcrypt_load_blocks \blocks
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        .if \i < \count
            kcrypt_xor blk\i, mask\i
        .endif
    .endr
    kcrypt_aes \way, key, \blocks
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        .if \i < \count
            kcrypt_unmask blk\i, mask\i
        .endif
        .if \count == 8
            kcrypt_times_x8 mask\i
        .endif
    .endr
    kcrypt_store_blocks \blocks
    .if \count == 4
        kcrypt_copy mask0, mask4
        kcrypt_copy mask1, mask5
        kcrypt_copy mask2, mask6
        kcrypt_copy mask3, mask7
    .elseif \count == 2
        kcrypt_copy mask0, mask2
        kcrypt_copy mask1, mask3
    .elseif \count == 1
        kcrypt_copy mask0, mask1
    .endif
.endm

.macro kcrypt_unmask block, mask
    eor     in0.16b, \mask\().16b, even_key.16b
    kcrypt_xor \block, in0
.endm

// xts(key, src, dst, len, start: x4, tweak_key: x5)
//
// With a tweak key, `start` is a data unit's tweak and is only read. With a null one it is the
// first block's mask, and the mask of the block after the last is written back.
.macro kcrypt_xts way
    kcrypt_load_rounds
    ldr     q_mask0, [x4]
    cbz     x5, 1f
    kcrypt_encrypt_block mask0, x5
1:  mov     w_scratch, #0x86
    fmov    s_poly, w_scratch
    kcrypt_rotate_bytes swapped, mask0, 8
    kcrypt_derive_mask 1
    cmp     len, #32
    b.lo    2f
    kcrypt_derive_mask 2
    kcrypt_derive_mask 3
    cmp     len, #64
    b.lo    2f
    .irp n, 4, 5, 6, 7
        kcrypt_derive_mask \n
    .endr
2:  kcrypt_in_groups kcrypt_xts_group, \way
    cbnz    x5, 3f
    str     q_mask0, [x4]
3:  kcrypt_wipe_aes
    kcrypt_wipe swapped, correction, mask0, mask1, mask2, mask3, mask4, mask5, mask6, mask7
    ret
.endm

.macro kcrypt_forget_xts
    kcrypt_unname_vectors poly, swapped, correction
    kcrypt_unname_vectors mask0, mask1, mask2, mask3, mask4, mask5, mask6, mask7
    kcrypt_purge derive_mask, times_x8, xts_group, unmask, xts
.endm
