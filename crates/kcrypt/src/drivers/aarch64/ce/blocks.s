// ECB, CBC and CBC-MAC. The ciphers work on the whole blocks of `len` bytes, and leave the rest
// alone. The MAC pads it with zeros.
//
// rounds.s has the registers that they share, and CBC names its own.

{M}name iv, x4

// Runs a group of `in_groups`.
//   Gives:    src and dst past it
//   Clobbers: the `blocks`, odd_key, even_key
.macro {M}ecb_group direction, count, blocks:vararg
    {M}load_blocks \blocks
    {M}aes \direction, key, \blocks
    .irp block, \blocks
        {M}xor \block, even_key
    .endr
    {M}store_blocks \blocks
.endm

// ecb(key, src, dst, len)
.macro {M}ecb direction
    {M}load_rounds
    {M}in_groups {M}ecb_group, \direction
    {M}wipe_secrets
    ret
.endm

// cbc_encrypt(key, src, dst, len, iv), and cbc_mac, which is the same but never uses `dst`
// Each block depends on the one before, so only latency counts. `chain` is held without its last
// round key, and that key and the first are added to the plaintext instead, off the critical path.
// The first AESE then does all three XORs.
.macro {M}cbc_encrypt stores
    {M}secret chain, 20
    {M}secret outer_keys, 21                // the first round key ^ the last
    {M}load_rounds
    ldr     q_chain, [iv]
    ldr     q_outer_keys, [key]
    ldr     q_even_key, [key, #16 * 14]
    {M}xor outer_keys, even_key
    {M}xor chain, even_key
    .if \stores
        and     len, len, #~15
    .endif
    cbz     len, 2f
1:  .if !\stores
        cmp     len, #16
        b.hs    3f
        {M}load_partial in0, src, len
        b       4f
    .endif
3:  {M}load_blocks in0
4:  {M}xor in0, outer_keys
    {M}round encrypt, in0, chain
    {M}later_rounds {M}nothing, encrypt, key, chain
    .if \stores
        eor     in0.16b, chain.16b, even_key.16b
        {M}store_blocks in0
    .endif
    subs    len, len, #16
    b.hi    1b
2:  {M}xor chain, even_key
    str     q_chain, [iv]
    {M}zero chain, outer_keys, odd_key, even_key, in0
    ret
.endm

// Decrypts a group. Its ciphertext is saved in registers, since the plaintext may overwrite it.
//   Takes:    chain: the ciphertext block before it
//   Gives:    chain, src and dst past it
//   Clobbers: the `blocks`, saved0 to saved7, odd_key, even_key
.macro {M}cbc_decrypt_group direction, count, blocks:vararg
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        .if \i < \count
            ldr     q_saved\i, [src, #16 * \i]
        .endif
    .endr
    {M}load_blocks \blocks
    {M}aes \direction, key, \blocks
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        .if \i < \count
            {M}xor chain, even_key
            {M}xor blk\i, chain
            {M}copy chain, saved\i
        .endif
    .endr
    {M}store_blocks \blocks
.endm

// cbc_decrypt(key, src, dst, len, iv)
.macro {M}cbc_decrypt
    {M}secret chain, 20
    {M}secret saved0, 24
    {M}secret saved1, 25
    {M}secret saved2, 26
    {M}secret saved3, 27
    {M}secret saved4, 28
    {M}secret saved5, 29
    {M}secret saved6, 30
    {M}secret saved7, 31
    {M}load_rounds
    ldr     q_chain, [iv]
    {M}in_groups {M}cbc_decrypt_group, decrypt
    str     q_chain, [iv]
    {M}wipe_secrets
    ret
.endm
