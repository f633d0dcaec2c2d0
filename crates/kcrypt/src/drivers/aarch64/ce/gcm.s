// GCM: the counter of ctr.s, with the hash of hash.s spread between its rounds.
//
// Decryption hashes the eight blocks that it is decrypting, before it stores any of them.
// Encryption hashes the eight that it stored last, so its hash runs one group behind.

kcrypt_name aad_len, x6
kcrypt_name text_len, x14
kcrypt_name_vectors 31, tag_mask

.macro kcrypt_start_gcm
    kcrypt_load_rounds
    add     scratch, key, #{table}
    kcrypt_start_hash scratch
.endm

.macro kcrypt_ghash_step index
    kcrypt_hash_step ghash, \index
.endm

// Runs the text, and then hashes `last_block` as `kcrypt_absorb` does.
.macro kcrypt_gcm_text way, last_block
    .ifc \way, encrypt
        mov     unhashed, dst
        cmp     len, #128
        b.lo    41f
        kcrypt_ctr_group be32, 8, blk0, blk1, blk2, blk3, blk4, blk5, blk6, blk7
        sub     len, len, #128
    .else
        mov     unhashed, src
    .endif
    subs    len, len, #128
    b.lo    41f
40: kcrypt_ctr_group_beside kcrypt_ghash_step, be32, blk0, blk1, blk2, blk3, blk4, blk5, blk6, blk7
    subs    len, len, #128
    b.hs    40b
41: .ifc \way, decrypt
        and     pending, len, #127
        kcrypt_absorb ghash, \last_block
    .endif
    kcrypt_in_small_groups kcrypt_ctr_group, be32
    kcrypt_ctr_partial be32
    .ifc \way, encrypt
        sub     pending, dst, unhashed
        kcrypt_absorb ghash, \last_block
    .endif
.endm

.macro kcrypt_leave_gcm
    kcrypt_wipe_aes
    kcrypt_wipe_hash
    kcrypt_wipe counter, tag_mask
    ret
.endm

// gcm_init(key), whose round keys are set: fills its table from H = AES(0).
.macro kcrypt_gcm_init
    kcrypt_start_gcm
    kcrypt_zero hash
    kcrypt_encrypt_block hash, key
    // Reverse the bytes, and multiply by x: a rotation by one bit brings the top bit back as the
    // modulus's 1, and `fold` holds its other terms.
    rev64   data.16b, hash.16b
    kcrypt_rotate_bytes hash, data, 8
    cmlt    product.2d, hash.2d, #0
    and     product.16b, product.16b, fold.16b
    mov     product.d[0], xzr
    shl     hash.2d, hash.2d, #1
    usra    hash.2d, data.2d, #63
    kcrypt_xor hash, product
    kcrypt_fill_table ghash
    kcrypt_leave_gcm
.endm

// gcm_crypt(key, src, dst, len, state: x4), where the state is the next counter block and the hash.
.macro kcrypt_gcm_crypt way
    kcrypt_start_gcm
    ldp     q_counter, q_hash, [x4]
    kcrypt_start_counter be32
    kcrypt_orient ghash, hash
    kcrypt_gcm_text \way
    kcrypt_orient ghash, hash
    rev32   counter.16b, counter.16b
    stp     q_counter, q_hash, [x4]
    kcrypt_leave_gcm
.endm

.macro kcrypt_lengths_block
    fmov    d_data, aad_len
    mov     data.d[1], text_len
    shl     data.2d, data.2d, #3
    rev64   data.16b, data.16b
.endm

// gcm_message(key, src, dst, len, nonce: x4, aad: x5, aad_len, tag: x7), for a 12-byte nonce.
.macro kcrypt_gcm_message way
    kcrypt_start_gcm
    ldr     d_counter, [x4], #8
    ld1     {{counter.s}}[2], [x4]
    kcrypt_start_counter be32
    add     counter.4s, counter.4s, increment.4s
    kcrypt_take_counter be32, tag_mask
    kcrypt_encrypt_block tag_mask, key

    kcrypt_zero hash
    mov     unhashed, x5
    mov     pending, aad_len
    kcrypt_absorb ghash
    mov     text_len, len
    kcrypt_gcm_text \way, kcrypt_lengths_block

    kcrypt_orient ghash, hash
    kcrypt_xor hash, tag_mask
    str     q_hash, [x7]
    kcrypt_leave_gcm
.endm

.macro kcrypt_forget_gcm
    kcrypt_unname aad_len, text_len
    kcrypt_unname_vectors tag_mask
    kcrypt_purge start_gcm, ghash_step, gcm_text, leave_gcm, gcm_init, gcm_crypt, lengths_block
    kcrypt_purge gcm_message
.endm
