// GCM: the counter of ctr.s, with the hash of hash.s spread between its rounds.
//
// Decryption hashes the eight blocks that it is decrypting, before it stores any of them.
// Encryption hashes the eight that it stored last, so its hash runs one group behind.

aad_len  .req x6
text_len .req x14
_name_vectors 31, tag_mask

.macro _start_gcm
    _load_rounds
    add     scratch, key, #{table}
    _start_hash scratch
.endm

.macro _ghash_step index
    _hash_step ghash, \index
.endm

// Runs the text, and then hashes `last_block` as `_absorb` does.
.macro _gcm_text way, last_block
    .ifc \way, encrypt
        mov     unhashed, dst
        cmp     len, #128
        b.lo    41f
        _ctr_group be32, 8, blk0, blk1, blk2, blk3, blk4, blk5, blk6, blk7
        sub     len, len, #128
    .else
        mov     unhashed, src
    .endif
    subs    len, len, #128
    b.lo    41f
40: _ctr_group_beside _ghash_step, be32, blk0, blk1, blk2, blk3, blk4, blk5, blk6, blk7
    subs    len, len, #128
    b.hs    40b
41: .ifc \way, decrypt
        and     pending, len, #127
        _absorb ghash, \last_block
    .endif
    _in_small_groups _ctr_group, be32
    _ctr_partial be32
    .ifc \way, encrypt
        sub     pending, dst, unhashed
        _absorb ghash, \last_block
    .endif
.endm

.macro _leave_gcm
    _wipe_aes
    _wipe_hash
    _wipe   counter, tag_mask
    ret
.endm

// gcm_init(key), whose round keys are set: fills its table from H = AES(0).
.macro _gcm_init
    _start_gcm
    _zero   hash
    _encrypt_block hash, key
    // Reverse the bytes, and multiply by x: a rotation by one bit brings the top bit back as the
    // modulus's 1, and `fold` holds its other terms.
    rev64   data.16b, hash.16b
    _rotate_bytes hash, data, 8
    cmlt    product.2d, hash.2d, #0
    and     product.16b, product.16b, fold.16b
    mov     product.d[0], xzr
    shl     hash.2d, hash.2d, #1
    usra    hash.2d, data.2d, #63
    _xor    hash, product
    _fill_table ghash
    _leave_gcm
.endm

// gcm_crypt(key, src, dst, len, state: x4), where the state is the next counter block and the hash.
.macro _gcm_crypt way
    _start_gcm
    ldp     q_counter, q_hash, [x4]
    _start_counter be32
    _orient ghash, hash
    _gcm_text \way
    _orient ghash, hash
    rev32   counter.16b, counter.16b
    stp     q_counter, q_hash, [x4]
    _leave_gcm
.endm

.macro _lengths_block
    fmov    d_data, aad_len
    mov     data.d[1], text_len
    shl     data.2d, data.2d, #3
    rev64   data.16b, data.16b
.endm

// gcm_message(key, src, dst, len, nonce: x4, aad: x5, aad_len, tag: x7), for a 12-byte nonce.
.macro _gcm_message way
    _start_gcm
    ldr     d_counter, [x4], #8
    ld1     {{counter.s}}[2], [x4]
    _start_counter be32
    add     counter.4s, counter.4s, increment.4s
    _take_counter be32, tag_mask
    _encrypt_block tag_mask, key

    _zero   hash
    mov     unhashed, x5
    mov     pending, aad_len
    _absorb ghash
    mov     text_len, len
    _gcm_text \way, _lengths_block

    _orient ghash, hash
    _xor    hash, tag_mask
    str     q_hash, [x7]
    _leave_gcm
.endm

.macro _forget_gcm
    _unname aad_len, text_len
    _unname_vectors tag_mask
    _purge  _start_gcm, _ghash_step, _gcm_text, _leave_gcm, _gcm_init, _gcm_crypt
    _purge  _lengths_block, _gcm_message
.endm
