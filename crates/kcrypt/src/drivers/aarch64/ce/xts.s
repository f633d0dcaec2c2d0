// XTS over whole blocks.
//
// Block i's mask is the first mask times x^i, modulo x^128 + x^7 + x^2 + x + 1 (0x87). Doubling
// from one block to the next would be a chain slower than AES itself, so eight masks are kept, and
// each is multiplied by x^8 on its own.
//
// A product with x^n, for n up to 8, is a rotation by n bits and a correction. The n bits `top`
// that leave should come back as top * 0x87, and the rotation has already brought back top * 1.
// So the correction is top * 0x86: one 8-bit PMULL, whose other lanes are multiplied by zero.

_name_vectors 20, poly, swapped, correction
_name_vectors 24, mask0, mask1, mask2, mask3, mask4, mask5, mask6, mask7

// mask`n` = mask0 * x^n. `swapped` is mask0 with its halves exchanged.
.macro _derive_mask n
    ushr    mask\n\().2d, swapped.2d, #(64 - \n)
    pmull   correction.8h, mask\n\().8b, poly.8b
    sli     mask\n\().2d, mask0.2d, #\n
    _xor    mask\n, correction
.endm

.macro _times_x8 mask
    _rotate_bytes \mask, \mask, 1
    pmull   correction.8h, \mask\().8b, poly.8b
    _xor    \mask, correction
.endm

// Leaves the masks of the following blocks in mask0 and up: all eight after a full group, and
// after a smaller one as many as it had, which is one more than the rest of the text can need.
.macro _xts_group way, count, blocks:vararg
    _load_blocks \blocks
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        .if \i < \count
            _xor    blk\i, mask\i
        .endif
    .endr
    _aes    \way, key, \blocks
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        .if \i < \count
            _unmask blk\i, mask\i
        .endif
        .if \count == 8
            _times_x8 mask\i
        .endif
    .endr
    _store_blocks \blocks
    .if \count == 4
        _copy   mask0, mask4
        _copy   mask1, mask5
        _copy   mask2, mask6
        _copy   mask3, mask7
    .elseif \count == 2
        _copy   mask0, mask2
        _copy   mask1, mask3
    .elseif \count == 1
        _copy   mask0, mask1
    .endif
.endm

.macro _unmask block, mask
    eor     in0.16b, \mask\().16b, even_key.16b
    _xor    \block, in0
.endm

// xts(key, src, dst, len, start: x4, tweak_key: x5)
//
// With a tweak key, `start` is a data unit's tweak and is only read. With a null one it is the
// first block's mask, and the mask of the block after the last is written back.
.macro _xts way
    _load_rounds
    ldr     q_mask0, [x4]
    cbz     x5, 1f
    _encrypt_block mask0, x5
1:  mov     w_scratch, #0x86
    fmov    s_poly, w_scratch
    _rotate_bytes swapped, mask0, 8
    _derive_mask 1
    cmp     len, #32
    b.lo    2f
    _derive_mask 2
    _derive_mask 3
    cmp     len, #64
    b.lo    2f
    .irp n, 4, 5, 6, 7
        _derive_mask \n
    .endr
2:  _in_groups _xts_group, \way
    cbnz    x5, 3f
    str     q_mask0, [x4]
3:  _wipe_aes
    _wipe   swapped, correction, mask0, mask1, mask2, mask3, mask4, mask5, mask6, mask7
    ret
.endm

.macro _forget_xts
    _unname_vectors poly, swapped, correction
    _unname_vectors mask0, mask1, mask2, mask3, mask4, mask5, mask6, mask7
    _purge  _derive_mask, _times_x8, _xts_group, _unmask, _xts
.endm
