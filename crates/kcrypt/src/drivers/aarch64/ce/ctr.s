// Counter modes. The counter is one 32-bit lane of a vector, so it wraps without carrying.
//
// `order` is `be32` (the last four bytes, big-endian; `counter` has each word's bytes reversed)
// or `le32` (the first four, little-endian; each block is XORed with `counter_mask`).

kcrypt_name_vectors 20, counter, increment, counter_mask

// Readies a counter block that has been loaded into `counter`.
.macro kcrypt_start_counter order
    mov     w_scratch, #1
    fmov    s_increment, w_scratch
    .ifc \order, be32
        kcrypt_rotate_bytes increment, increment, 12
        rev32   counter.16b, counter.16b
    .endif
.endm

.macro kcrypt_take_counter order, block
    .ifc \order, be32
        rev32   \block\().16b, counter.16b
    .else
        eor     \block\().16b, counter.16b, counter_mask.16b
    .endif
    add     counter.4s, counter.4s, increment.4s
.endm

// Finishes the keystream in the given blocks and XORs the text with it. Each store comes after the
// load of the same bytes, so the destination may lie any distance below the source.
.macro kcrypt_apply_stream first, second, others:vararg
    .ifb \second
        kcrypt_load_blocks in0
    .else
        kcrypt_load_blocks in0, in1
        kcrypt_xor in1, even_key
        kcrypt_xor \second, in1
    .endif
    kcrypt_xor in0, even_key
    kcrypt_xor \first, in0
    kcrypt_store_blocks \first, \second
    .ifnb \others
        kcrypt_apply_stream \others
    .endif
.endm

.macro kcrypt_ctr_group order, count, blocks:vararg
    kcrypt_ctr_group_beside kcrypt_nothing, \order, \blocks
.endm

.macro kcrypt_ctr_group_beside other_work, order, blocks:vararg
    .irp block, \blocks
        kcrypt_take_counter \order, \block
    .endr
    kcrypt_aes_beside \other_work, encrypt, key, \blocks
    kcrypt_apply_stream \blocks
.endm

// The last `len` mod 16 bytes, if there are any.
.macro kcrypt_ctr_partial order
    tst     len, #15
    b.eq    60f
    kcrypt_take_counter \order, blk0
    kcrypt_encrypt_block blk0, key
    kcrypt_xor_partial blk0, in0
60:
.endm

// ctr_be32(key, src, dst, len, counter: x4) and ctr_le32(key, src, dst, len, counter: x4, mask: x5)
.macro kcrypt_ctr order
    kcrypt_load_rounds
    ldr     q_counter, [x4]
    .ifc \order, le32
        ldr     q_counter_mask, [x5]
    .endif
    kcrypt_start_counter \order
    kcrypt_in_groups kcrypt_ctr_group, \order
    kcrypt_ctr_partial \order
    kcrypt_wipe_aes
    kcrypt_wipe counter, counter_mask
    ret
.endm

.macro kcrypt_forget_ctr
    kcrypt_unname_vectors counter, increment, counter_mask
    kcrypt_purge start_counter, take_counter, apply_stream, ctr_group, ctr_group_beside, ctr_partial
    kcrypt_purge ctr
.endm
