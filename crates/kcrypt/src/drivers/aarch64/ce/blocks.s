// ECB, CBC and CBC-MAC. All work on the whole blocks of `len` bytes, and leave the rest alone.

iv .req x4
_name_vectors 20, chain, outer_keys
_name_vectors 24, kept0, kept1, kept2, kept3, kept4, kept5, kept6, kept7

.macro _ecb_group way, count, blocks:vararg
    _load_blocks \blocks
    _aes    \way, key, \blocks
    .irp block, \blocks
        _xor    \block, even_key
    .endr
    _store_blocks \blocks
.endm

// ecb(key, src, dst, len)
.macro _ecb way
    _load_rounds
    _in_groups _ecb_group, \way
    _wipe_aes
    ret
.endm

// cbc_encrypt(key, src, dst, len, iv), and cbc_mac, which is the same but never uses `dst`.
//
// Each block waits for the one before, so only latency counts. `chain` is held without its last
// round key, and that key and the first are added to the plaintext instead, off the critical path.
// The first AESE then does all three XORs.
.macro _cbc_encrypt stores
    _load_rounds
    ldr     q_chain, [iv]
    ldr     q_outer_keys, [key]
    ldr     q_even_key, [key, #16 * 14]
    _xor    outer_keys, even_key
    _xor    chain, even_key
    lsr     len, len, #4
    cbz     len, 2f
1:  _load_blocks in0
    _xor    in0, outer_keys
    _round  encrypt, in0, chain
    _later_rounds _nothing, encrypt, key, chain
    .if \stores
        eor     in0.16b, chain.16b, even_key.16b
        _store_blocks in0
    .endif
    subs    len, len, #1
    b.ne    1b
2:  _xor    chain, even_key
    str     q_chain, [iv]
    _wipe   chain, outer_keys, odd_key, even_key, in0
    ret
.endm

// The ciphertext is kept in registers, since the plaintext may overwrite it.
.macro _cbc_decrypt_group way, count, blocks:vararg
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        .if \i < \count
            ldr     q_kept\i, [src, #16 * \i]
        .endif
    .endr
    _load_blocks \blocks
    _aes    \way, key, \blocks
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        .if \i < \count
            _xor    chain, even_key
            _xor    blk\i, chain
            _copy   chain, kept\i
        .endif
    .endr
    _store_blocks \blocks
.endm

// cbc_decrypt(key, src, dst, len, iv)
.macro _cbc_decrypt
    _load_rounds
    ldr     q_chain, [iv]
    _in_groups _cbc_decrypt_group, decrypt
    str     q_chain, [iv]
    _wipe_aes
    _wipe   chain, kept0, kept1, kept2, kept3, kept4, kept5, kept6, kept7
    ret
.endm

.macro _forget_blocks
    .unreq  iv
    _unname_vectors chain, outer_keys, kept0, kept1, kept2, kept3, kept4, kept5, kept6, kept7
    _purge  _ecb_group, _ecb, _cbc_encrypt, _cbc_decrypt_group, _cbc_decrypt
.endm
