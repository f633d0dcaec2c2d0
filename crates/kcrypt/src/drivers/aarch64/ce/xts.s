// XTS over whole blocks.
//
// Block i's mask is the first mask times x^i, modulo x^128 + x^7 + x^2 + x + 1 (0x87). Doubling
// from one block to the next would be a chain slower than AES itself, so eight masks are kept, and
// each is multiplied by x^8 on its own.
//
// A product with x^n, for n up to 8, is a rotation by n bits and a correction. The n bits `top`
// that leave should come back as top * 0x87, and the rotation has already brought back top * 1.
// So the correction is top * 0x86: one 8-bit PMULL, whose other lanes are multiplied by zero.

{M}public poly, 20                          // 0x86, in the first byte
{M}secret swapped, 21                       // mask0 with its halves exchanged
{M}secret correction, 22
{M}secret mask0, 24
{M}secret mask1, 25
{M}secret mask2, 26
{M}secret mask3, 27
{M}secret mask4, 28
{M}secret mask5, 29
{M}secret mask6, 30
{M}secret mask7, 31

// Mask `n` = mask0 * x^n.
//   Takes:    swapped
//   Clobbers: correction
.macro {M}derive_mask n
    ushr    mask\n\().2d, swapped.2d, #(64 - \n)
    pmull   correction.8h, mask\n\().8b, poly.8b
    sli     mask\n\().2d, mask0.2d, #\n
    {M}xor mask\n, correction
.endm

// Advances `mask` by eight blocks.
//   Clobbers: correction
.macro {M}times_x8 mask
    {M}rotate_bytes \mask, \mask, 1
    pmull   correction.8h, \mask\().8b, poly.8b
    {M}xor \mask, correction
.endm

// Runs a group of `in_groups`.
//   Takes:    its masks in mask0 and up
//   Gives:    the following blocks' masks there: all eight after a full group, and after a smaller
//             one as many as it had, which is one more than the rest of the text can need
//   Clobbers: the `blocks`, odd_key, even_key, in0, correction
.macro {M}xts_group direction, count, blocks:vararg
    {M}load_blocks \blocks
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        .if \i < \count
            {M}xor blk\i, mask\i
        .endif
    .endr
    {M}aes \direction, key, \blocks
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        .if \i < \count
            {M}unmask blk\i, mask\i
        .endif
        .if \count == 8
            {M}times_x8 mask\i
        .endif
    .endr
    {M}store_blocks \blocks
    .if \count == 4
        {M}copy mask0, mask4
        {M}copy mask1, mask5
        {M}copy mask2, mask6
        {M}copy mask3, mask7
    .elseif \count == 2
        {M}copy mask0, mask2
        {M}copy mask1, mask3
    .elseif \count == 1
        {M}copy mask0, mask1
    .endif
.endm

// Adds the last round key and `mask` to `block`.
//   Clobbers: in0
.macro {M}unmask block, mask
    eor     in0.16b, \mask\().16b, even_key.16b
    {M}xor \block, in0
.endm

// xts(key, src, dst, len, start: x4, tweak_key: x5)
// With a tweak key, `start` is a data unit's tweak and is only read. With a null one it is the
// first block's mask, and the mask of the block after the last is written back.
.macro {M}xts direction
    {M}load_rounds
    ldr     q_mask0, [x4]
    cbz     x5, 1f
    {M}encrypt_block mask0, x5
1:  mov     w_scratch, #0x86
    fmov    s_poly, w_scratch
    {M}rotate_bytes swapped, mask0, 8
    {M}derive_mask 1
    cmp     len, #32
    b.lo    2f
    {M}derive_mask 2
    {M}derive_mask 3
    cmp     len, #64
    b.lo    2f
    .irp n, 4, 5, 6, 7
        {M}derive_mask \n
    .endr
2:  {M}in_groups {M}xts_group, \direction
    cbnz    x5, 3f
    str     q_mask0, [x4]
3:  {M}wipe_secrets
    ret
.endm
