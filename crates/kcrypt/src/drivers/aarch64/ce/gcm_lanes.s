// Short GCM messages, two at a time. It builds on rounds.s and hash.s.
//
// A pass encrypts both messages' four counter blocks and their tag masks. Each is then finished in
// turn, from blk0 to blk3 and in0, with one reduction for its AAD, text and lengths.

{M}name job, x4
{M}name count, x5                           // the messages that are left
{M}name tag, x6
{M}name next_key, x7                        // of a pass's second message
{M}name place, x8                           // in the pass: 0 or 1
{M}public one, 22                           // in a counter block's last byte

// Makes a message's counter blocks.
//   Takes:    its job's `offset` from `job`
//   Gives:    the block that counts 1 in `mask`, and the next four in `a` to `d`
//   Clobbers: scratch
.macro {M}counter_blocks offset, mask, a, b, c, d
    add     scratch, job, #\offset + {first_counter}
    ldr     d_\mask, [scratch], #8          // in halves, against a store-forwarding stall
    ld1     {{\mask\().d}}[1], [scratch]
    add     \a\().4s, \mask\().4s, one.4s
    add     \b\().4s, \a\().4s, one.4s
    add     \c\().4s, \b\().4s, one.4s
    add     \d\().4s, \c\().4s, one.4s
.endm

// Loads both messages' round keys of `slot`.
//   Gives:    even_key for the first, and odd_key for the second
.macro {M}load_both_keys slot
    ldr     q_even_key, [key, #16 * \slot]
    ldr     q_odd_key, [next_key, #16 * \slot]
.endm

// The full rounds of `slots`, on both messages.
.macro {M}pair_rounds slots:vararg
    .irp slot, \slots
        {M}load_both_keys \slot
        {M}round encrypt, even_key, in0, blk0, blk1, blk2, blk3
        {M}round encrypt, odd_key, in1, blk4, blk5, blk6, blk7
    .endr
.endm

// Invokes `step block, round_key` for each block of a pass.
.macro {M}each_of_pair step
    .irp block, in0, blk0, blk1, blk2, blk3
        \step \block, even_key
    .endr
    .irp block, in1, blk4, blk5, blk6, blk7
        \step \block, odd_key
    .endr
.endm

.macro {M}last_substitution block, round_key
    {M}substitute encrypt, \block, \round_key
.endm

// Encrypts the counter blocks of the message at `job` and of the next.
//   Gives:    the first one's tag mask and key stream in in0 and blk0 to blk3, and the second's in
//             in1 and blk4 to blk7
//   Clobbers: key, next_key, odd_key, even_key, scratch
.macro {M}key_streams
    ldr     key, [job, #{key}]
    ldr     next_key, [job, #{job} + {key}]
    {M}counter_blocks 0, in0, blk0, blk1, blk2, blk3
    {M}counter_blocks {job}, in1, blk4, blk5, blk6, blk7
    {M}pair_rounds 0
    tbz     rounds, #2, 81f                 // 10 rounds
    tbz     rounds, #1, 80f                 // 12 rounds
    {M}pair_rounds 1, 2
80: {M}pair_rounds 3, 4
81: {M}pair_rounds 5, 6, 7, 8, 9, 10, 11, 12
    {M}load_both_keys 13
    {M}each_of_pair {M}last_substitution
    {M}load_both_keys 14
    {M}each_of_pair {M}xor
.endm

// Starts the sum with the AAD.
//   Takes:    key, len
//   Gives:    low and high; `entry` at the power of the text's first block
//   Clobbers: unhashed, pending, data, for_low, for_high, scratch
.macro {M}hash_short_aad
    add     scratch, len, #47               // the AAD and the lengths are a block each
    and     scratch, scratch, #~15
    add     entry, key, #{table} + 32 * {powers}
    sub     entry, entry, scratch, lsl #1
    ldr     unhashed, [job, #{aad}]
    ldr     pending, [job, #{aad_len}]
    tbz     pending, #4, 50f
    ldr     q_data, [unhashed]
    b       51f
50: {M}load_partial data, unhashed, pending
51: ldp     q_for_low, q_for_high, [entry], #32
    {M}orient ghash, data
    {M}multiply data
.endm

// Runs the text, and adds it to the sum.
//   Takes:    src, dst, len; its key stream in blk0 to blk3
//   Clobbers: those, unhashed, even_key, data, for_low, for_high, product, scratch
.macro {M}short_text direction
    .irp block, blk0, blk1, blk2, blk3
        {M}copy even_key, \block
        subs    len, len, #16
        b.lo    60f
        ldr     q_data, [src], #16
        {M}xor \block, data
        str     q_\block, [dst], #16
        .ifc \direction, encrypt
            {M}copy data, \block
        .endif
        {M}hash_next ghash
    .endr
60: tst     len, #15
    b.eq    61f
    mov     unhashed, dst
    {M}xor_partial even_key, data
    .ifc \direction, encrypt
        {M}load_partial data, unhashed, len
    .endif
    {M}hash_next ghash
61:
.endm

// gcm_lanes(key, jobs: x1, count: x2, tags: x3)
// Encrypts or decrypts the first `count` of eight jobs, at least one, and writes their tags. Each
// has at most 16 bytes of AAD, and 1 to 64 of text. All have keys with as many rounds as `key`.
.macro {M}gcm_lanes direction
    mov     job, x1
    mov     count, x2
    mov     tag, x3
    {M}load_rounds
    {M}start_hash key                       // for `fold`
    {M}zero one
    mov     w_scratch, #1
    mov     one.b[15], w_scratch
1:  {M}key_streams
    mov     place, xzr
2:  ldr     key, [job, #{key}]
    ldr     src, [job, #{src}]
    ldr     dst, [job, #{dst}]
    ldr     len, [job, #{len}]
    {M}hash_short_aad
    {M}short_text \direction
    ldr     d_data, [job, #{aad_len}]
    add     scratch, job, #{len}
    ld1     {{data.d}}[1], [scratch]
    shl     data.2d, data.2d, #3            // already as `orient` would leave it
    ldp     q_for_low, q_for_high, [entry]
    {M}multiply_add data
    {M}reduce ghash
    {M}orient ghash, hash
    {M}xor hash, in0
    str     q_hash, [tag], #16
    add     job, job, #{job}
    subs    count, count, #1
    b.eq    3f
    cbnz    place, 1b
    mov     place, #1
    {M}copy in0, in1
    {M}copy blk0, blk4
    {M}copy blk1, blk5
    {M}copy blk2, blk6
    {M}copy blk3, blk7
    b       2b
3:  {M}wipe_secrets
    ret
.endm
