// ECB, CBC and CBC-MAC. All work on the whole blocks of `len` bytes, and leave the rest alone.

kcrypt_name iv, x4
kcrypt_name_vectors 20, chain, outer_keys
kcrypt_name_vectors 24, kept0, kept1, kept2, kept3, kept4, kept5, kept6, kept7

.macro kcrypt_ecb_group way, count, blocks:vararg
    kcrypt_load_blocks \blocks
    kcrypt_aes \way, key, \blocks
    .irp block, \blocks
        kcrypt_xor \block, even_key
    .endr
    kcrypt_store_blocks \blocks
.endm

// ecb(key, src, dst, len)
.macro kcrypt_ecb way
    kcrypt_load_rounds
    kcrypt_in_groups kcrypt_ecb_group, \way
    kcrypt_wipe_aes
    ret
.endm

// cbc_encrypt(key, src, dst, len, iv), and cbc_mac, which is the same but never uses `dst`.
//
// Each block waits for the one before, so only latency counts. `chain` is held without its last
// round key, and that key and the first are added to the plaintext instead, off the critical path.
// The first AESE then does all three XORs.
.macro kcrypt_cbc_encrypt stores
    kcrypt_load_rounds
    ldr     q_chain, [iv]
    ldr     q_outer_keys, [key]
    ldr     q_even_key, [key, #16 * 14]
    kcrypt_xor outer_keys, even_key
    kcrypt_xor chain, even_key
    lsr     len, len, #4
    cbz     len, 2f
1:  kcrypt_load_blocks in0
    kcrypt_xor in0, outer_keys
    kcrypt_round encrypt, in0, chain
    kcrypt_later_rounds kcrypt_nothing, encrypt, key, chain
    .if \stores
        eor     in0.16b, chain.16b, even_key.16b
        kcrypt_store_blocks in0
    .endif
    subs    len, len, #1
    b.ne    1b
2:  kcrypt_xor chain, even_key
    str     q_chain, [iv]
    kcrypt_wipe chain, outer_keys, odd_key, even_key, in0
    ret
.endm

// The ciphertext is kept in registers, since the plaintext may overwrite it.
.macro kcrypt_cbc_decrypt_group way, count, blocks:vararg
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        .if \i < \count
            ldr     q_kept\i, [src, #16 * \i]
        .endif
    .endr
    kcrypt_load_blocks \blocks
    kcrypt_aes \way, key, \blocks
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        .if \i < \count
            kcrypt_xor chain, even_key
            kcrypt_xor blk\i, chain
            kcrypt_copy chain, kept\i
        .endif
    .endr
    kcrypt_store_blocks \blocks
.endm

// cbc_decrypt(key, src, dst, len, iv)
.macro kcrypt_cbc_decrypt
    kcrypt_load_rounds
    ldr     q_chain, [iv]
    kcrypt_in_groups kcrypt_cbc_decrypt_group, decrypt
    str     q_chain, [iv]
    kcrypt_wipe_aes
    kcrypt_wipe chain, kept0, kept1, kept2, kept3, kept4, kept5, kept6, kept7
    ret
.endm

.macro kcrypt_forget_blocks
    kcrypt_unname iv
    kcrypt_unname_vectors chain, outer_keys, kept0, kept1, kept2, kept3, kept4, kept5, kept6, kept7
    kcrypt_purge ecb_group, ecb, cbc_encrypt, cbc_decrypt_group, cbc_decrypt
.endm
