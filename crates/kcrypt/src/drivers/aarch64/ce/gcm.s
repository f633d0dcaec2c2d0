// GCM: the counter of ctr.s, with the hash of hash.s spread between its rounds.
//
// Decryption hashes the eight blocks that it is decrypting, before it stores any of them.
// Encryption hashes the eight that it stored last, so its hash runs one group behind.

{M}name aad_len, x6
{M}name text_len, x14
{M}secret tag_mask, 31

// Sets up for the key.
//   Gives:    rounds, powers, fold
//   Clobbers: scratch
.macro {M}start_gcm
    {M}load_rounds
    add     scratch, key, #{table}
    {M}start_hash scratch
.endm

// `hash_step`, as the work between rounds.
.macro {M}ghash_step index
    {M}hash_step ghash, \index
.endm

// Runs the text, and then hashes `last_block` as `absorb` does.
//   Takes:    src, dst, len; counter and hash
//   Gives:    counter and hash
//   Clobbers: src, dst, len, and what the cipher and `absorb` do
.macro {M}gcm_text direction, last_block
    .ifc \direction, encrypt
        mov     unhashed, dst
        cmp     len, #128
        b.lo    41f
        {M}ctr_group be32, 8, blk0, blk1, blk2, blk3, blk4, blk5, blk6, blk7
        sub     len, len, #128
    .else
        mov     unhashed, src
    .endif
    subs    len, len, #128
    b.lo    41f
40: {M}ctr_group_interleaved {M}ghash_step, be32, blk0, blk1, blk2, blk3, blk4, blk5, blk6, blk7
    subs    len, len, #128
    b.hs    40b
41: .ifc \direction, decrypt
        and     pending, len, #127
        {M}absorb ghash, \last_block
    .endif
    {M}in_small_groups {M}ctr_group, be32
    {M}ctr_partial be32
    .ifc \direction, encrypt
        sub     pending, dst, unhashed
        {M}absorb ghash, \last_block
    .endif
.endm

// Reads the `InOut` at `text`, which is none of the three.
//   Gives:    src, dst, len
.macro {M}load_text text
    ldr     src, [\text, #{src}]
    ldr     dst, [\text, #{dst}]
    ldr     len, [\text, #{len}]
.endm

// Wipes and returns.
.macro {M}leave_gcm
    {M}wipe_secrets
    ret
.endm

// gcm_init(key)
// Fills the key's table from H = AES(0). Its round keys are set.
.macro {M}gcm_init
    {M}start_gcm
    {M}zero hash
    {M}encrypt_block hash, key
    // Reverse the bytes, and multiply by x: a rotation by one bit brings the top bit back as the
    // modulus's 1, and `fold` holds its other terms.
    rev64   data.16b, hash.16b
    {M}rotate_bytes hash, data, 8
    cmlt    product.2d, hash.2d, #0
    and     product.16b, product.16b, fold.16b
    mov     product.d[0], xzr
    shl     hash.2d, hash.2d, #1
    usra    hash.2d, data.2d, #63
    {M}xor hash, product
    {M}fill_table ghash
    {M}leave_gcm
.endm

// gcm_crypt(key, state: x1, text: x2)
// The state is the next counter block and the hash.
.macro {M}gcm_crypt direction
    mov     x4, x1
    mov     x5, x2
    {M}load_text x5
    {M}start_gcm
    ldp     q_counter, q_hash, [x4]
    {M}start_counter be32
    {M}orient ghash, hash
    {M}gcm_text \direction
    {M}orient ghash, hash
    rev32   counter.16b, counter.16b
    stp     q_counter, q_hash, [x4]
    {M}leave_gcm
.endm

// Makes the block of the two lengths, in bits.
//   Takes:    aad_len, text_len
//   Gives:    data
.macro {M}lengths_block
    fmov    d_data, aad_len
    mov     data.d[1], text_len
    shl     data.2d, data.2d, #3
    rev64   data.16b, data.16b
.endm

// gcm_message(key, nonce: x1, aad: x2, its length: x3, text: x4, tag: x5)
// The nonce has 12 bytes.
.macro {M}gcm_message direction
    {M}start_gcm
    ldr     d_counter, [x1], #8
    ld1     {{counter.s}}[2], [x1]
    {M}start_counter be32
    add     counter.4s, counter.4s, increment.4s
    {M}next_counter be32, tag_mask
    {M}encrypt_block tag_mask, key

    {M}zero hash
    mov     unhashed, x2
    mov     pending, x3
    mov     aad_len, x3
    {M}load_text x4
    {M}absorb ghash
    mov     text_len, len
    {M}gcm_text \direction, {M}lengths_block

    {M}orient ghash, hash
    {M}xor hash, tag_mask
    str     q_hash, [x5]
    {M}leave_gcm
.endm
