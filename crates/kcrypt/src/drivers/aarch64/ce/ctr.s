// Counter modes. The counter is one 32-bit lane of a vector, so it wraps without carrying.
//
// `order` is `be32` (the last four bytes, big-endian; `counter` has each word's bytes reversed)
// or `le32` (the first four, little-endian; each block is XORed with `counter_mask`).

_name_vectors 20, counter, increment, counter_mask

// Readies a counter block that has been loaded into `counter`.
.macro _start_counter order
    mov     w_scratch, #1
    fmov    s_increment, w_scratch
    .ifc \order, be32
        _rotate_bytes increment, increment, 12
        rev32   counter.16b, counter.16b
    .endif
.endm

.macro _take_counter order, block
    .ifc \order, be32
        rev32   \block\().16b, counter.16b
    .else
        eor     \block\().16b, counter.16b, counter_mask.16b
    .endif
    add     counter.4s, counter.4s, increment.4s
.endm

// Finishes the keystream in the given blocks and XORs the text with it. Each store comes after the
// load of the same bytes, so the destination may lie any distance below the source.
.macro _apply_stream first, second, others:vararg
    .ifb \second
        _load_blocks in0
    .else
        _load_blocks in0, in1
        _xor    in1, even_key
        _xor    \second, in1
    .endif
    _xor    in0, even_key
    _xor    \first, in0
    _store_blocks \first, \second
    .ifnb \others
        _apply_stream \others
    .endif
.endm

.macro _ctr_group order, count, blocks:vararg
    _ctr_group_beside _nothing, \order, \blocks
.endm

.macro _ctr_group_beside other_work, order, blocks:vararg
    .irp block, \blocks
        _take_counter \order, \block
    .endr
    _aes_beside \other_work, encrypt, key, \blocks
    _apply_stream \blocks
.endm

// The last `len` mod 16 bytes, if there are any.
.macro _ctr_partial order
    tst     len, #15
    b.eq    60f
    _take_counter \order, blk0
    _encrypt_block blk0, key
    _xor_partial blk0, in0
60:
.endm

// ctr_be32(key, src, dst, len, counter: x4) and ctr_le32(key, src, dst, len, counter: x4, mask: x5)
.macro _ctr order
    _load_rounds
    ldr     q_counter, [x4]
    .ifc \order, le32
        ldr     q_counter_mask, [x5]
    .endif
    _start_counter \order
    _in_groups _ctr_group, \order
    _ctr_partial \order
    _wipe_aes
    _wipe   counter, counter_mask
    ret
.endm

.macro _forget_ctr
    _unname_vectors counter, increment, counter_mask
    _purge  _start_counter, _take_counter, _apply_stream, _ctr_group
    _purge  _ctr_group_beside, _ctr_partial, _ctr
.endm
