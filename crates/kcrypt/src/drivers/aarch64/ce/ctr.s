// Counter modes. The counter is one 32-bit lane of a vector, so it wraps without carrying.
//
// `order` is `be32` (the last four bytes, big-endian; `counter` has each word's bytes reversed)
// or `le32` (the first four, little-endian; each block is XORed with `counter_mask`).

{M}secret counter, 20
{M}public increment, 21

// Readies a counter block that has been loaded into `counter`.
//   Gives:    counter, increment
//   Clobbers: scratch
.macro {M}start_counter order
    mov     w_scratch, #1
    fmov    s_increment, w_scratch
    .ifc \order, be32
        {M}rotate_bytes increment, increment, 12
        rev32   counter.16b, counter.16b
    .endif
.endm

// Puts the next counter block in `block`, and counts up.
.macro {M}next_counter order, block
    .ifc \order, be32
        rev32   \block\().16b, counter.16b
    .else
        eor     \block\().16b, counter.16b, counter_mask.16b
    .endif
    add     counter.4s, counter.4s, increment.4s
.endm

// Finishes the keystream in the given blocks and XORs the text with it. Each store comes after the
// load of the same bytes, so the destination may lie any distance below the source.
//   Takes:    the last round key in even_key
//   Gives:    src and dst past the blocks
//   Clobbers: the blocks, in0, in1
.macro {M}apply_stream first, second, others:vararg
    .ifb \second
        {M}load_blocks in0
    .else
        {M}load_blocks in0, in1
        {M}xor in1, even_key
        {M}xor \second, in1
    .endif
    {M}xor in0, even_key
    {M}xor \first, in0
    {M}store_blocks \first, \second
    .ifnb \others
        {M}apply_stream \others
    .endif
.endm

// Runs a group of `in_groups`.
//   Gives:    counter, src and dst past it
//   Clobbers: the `blocks`, odd_key, even_key, in0, in1
.macro {M}ctr_group order, count, blocks:vararg
    {M}ctr_group_interleaved {M}nothing, \order, \blocks
.endm

// The same, with `other_work` as for `aes_interleaved`.
.macro {M}ctr_group_interleaved other_work, order, blocks:vararg
    .irp block, \blocks
        {M}next_counter \order, \block
    .endr
    {M}aes_interleaved \other_work, encrypt, key, \blocks
    {M}apply_stream \blocks
.endm

// Runs the last `len` mod 16 bytes, if there are any.
//   Gives:    counter and dst past them
//   Clobbers: blk0, odd_key, even_key, in0, scratch
.macro {M}ctr_partial order
    tst     len, #15
    b.eq    60f
    {M}next_counter \order, blk0
    {M}encrypt_block blk0, key
    {M}xor_partial blk0, in0
60:
.endm

// ctr_be32(key, src, dst, len, counter: x4) and ctr_le32(key, src, dst, len, counter: x4, mask: x5)
.macro {M}ctr order
    {M}secret counter_mask, 22
    {M}load_rounds
    ldr     q_counter, [x4]
    .ifc \order, le32
        ldr     q_counter_mask, [x5]
    .endif
    {M}start_counter \order
    {M}in_groups {M}ctr_group, \order
    {M}ctr_partial \order
    {M}wipe_secrets
    ret
.endm
