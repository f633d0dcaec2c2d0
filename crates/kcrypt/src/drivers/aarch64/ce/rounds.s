// AES on up to eight blocks at once.
//
// AESE adds a round key *before* it substitutes and shifts, so the last key is a plain XOR, which
// each mode folds into an XOR of its own. AESMC follows its AESE directly and writes the same
// register: Cortex, Neoverse and Apple cores then run the pair as one operation. It takes two
// cycles and up to four start in each, which is why eight blocks are in flight.
//
// Round keys are read from memory as they are needed. The load pipes are idle anyway, and that
// leaves every mode enough registers without v8-v15.
//
// A schedule has 15 slots. The first key is in slot 0 and the last in slot 14 for every key size:
// AES-192 skips slots 1 and 2, and AES-128 skips 1 to 4.

{M}name rounds, w9
.irp n, 0, 1, 2, 3, 4, 5, 6, 7
    {M}secret blk\n, \n
.endr
{M}secret odd_key, 16                       // round keys, by their slot's number
{M}secret even_key, 17
{M}secret in0, 18                           // text
{M}secret in1, 19

// Loads `rounds` from the schedule at `key`.
.macro {M}load_rounds
    ldr     rounds, [key, #{rounds}]
.endm

// Runs `blocks` through every round, but for adding the last key.
//   Takes:    `direction`: encrypt or decrypt; rounds
//   Gives:    the last key in even_key
//   Clobbers: odd_key
.macro {M}aes direction, schedule, blocks:vararg
    {M}aes_interleaved {M}nothing, \direction, \schedule, \blocks
.endm

// The same, with `other_work 7` down to `other_work 0` placed between the rounds.
.macro {M}aes_interleaved other_work, direction, schedule, blocks:vararg
    ldr     q_even_key, [\schedule]
    {M}round \direction, even_key, \blocks
    {M}later_rounds \other_work, \direction, \schedule, \blocks
.endm

// The same, after the first round.
.macro {M}later_rounds other_work, direction, schedule, blocks:vararg
    tbz     rounds, #2, 81f                 // 10 rounds
    tbz     rounds, #1, 80f                 // 12 rounds
    {M}two_rounds 1, {M}nothing, \direction, \schedule, \blocks
80: {M}two_rounds 3, {M}nothing, \direction, \schedule, \blocks
81: .irp slot, 5, 7, 9, 11
        {M}two_rounds \slot, \other_work, \direction, \schedule, \blocks
    .endr
    ldp     q_odd_key, q_even_key, [\schedule, #16 * 13]
    .irp block, \blocks
        {M}substitute \direction, \block, odd_key
    .endr
.endm

// The rounds of `slot` and the next.
//   Clobbers: odd_key, even_key
.macro {M}two_rounds slot, other_work, direction, schedule, blocks:vararg
    ldp     q_odd_key, q_even_key, [\schedule, #16 * \slot]
    {M}round \direction, odd_key, \blocks
    \other_work (12-\slot)
    {M}round \direction, even_key, \blocks
    \other_work (11-\slot)
.endm

// One full round on `blocks`.
.macro {M}round direction, round_key, blocks:vararg
    .ifc \direction, encrypt
        {M}round_with aese, aesmc, \round_key, \blocks
    .else
        {M}round_with aesd, aesimc, \round_key, \blocks
    .endif
.endm

// The same, given its two instructions.
.macro {M}round_with substitute, mix, round_key, block, others:vararg
    \substitute \block\().16b, \round_key\().16b
    \mix    \block\().16b, \block\().16b
    .ifnb \others
        {M}round_with \substitute, \mix, \round_key, \others
    .endif
.endm

// A round on one block, without mixing its columns.
.macro {M}substitute direction, block, round_key
    .ifc \direction, encrypt
        aese    \block\().16b, \round_key\().16b
    .else
        aesd    \block\().16b, \round_key\().16b
    .endif
.endm

// Stands in where there is no work between the rounds.
.macro {M}nothing ignored:vararg
.endm

// Encrypts one block completely.
//   Takes:    rounds
//   Clobbers: odd_key, even_key
.macro {M}encrypt_block block, schedule
    {M}aes encrypt, \schedule, \block
    {M}xor \block, even_key
.endm

// Loads blocks from `src`, and advances it.
.macro {M}load_blocks first, second, others:vararg
    .ifb \second
        ldr     q_\first, [src], #16
    .else
        ldp     q_\first, q_\second, [src], #32
        .ifnb \others
            {M}load_blocks \others
        .endif
    .endif
.endm

// Stores blocks to `dst`, and advances it.
.macro {M}store_blocks first, second, others:vararg
    .ifb \second
        str     q_\first, [dst], #16
    .else
        stp     q_\first, q_\second, [dst], #32
        .ifnb \others
            {M}store_blocks \others
        .endif
    .endif
.endm

// Covers the whole blocks of `len` bytes with `group direction, COUNT, BLOCKS...`: eight at a time,
// then four, two and one.
//   Clobbers: len, but for its low seven bits
.macro {M}in_groups group, direction
    subs    len, len, #128
    b.lo    71f
70: \group  \direction, 8, blk0, blk1, blk2, blk3, blk4, blk5, blk6, blk7
    subs    len, len, #128
    b.hs    70b
71: {M}in_small_groups \group, \direction
.endm

// The same for `len` mod 128 bytes. The groups are independent, so the core overlaps them.
.macro {M}in_small_groups group, direction
    tbz     len, #6, 72f
    \group  \direction, 4, blk0, blk1, blk2, blk3
72: tbz     len, #5, 72f
    \group  \direction, 2, blk0, blk1
72: tbz     len, #4, 72f
    \group  \direction, 1, blk0
72:
.endm
