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

kcrypt_name rounds, w9
kcrypt_name_vectors 0, blk0, blk1, blk2, blk3, blk4, blk5, blk6, blk7
kcrypt_name_vectors 16, odd_key, even_key, in0, in1

.macro kcrypt_load_rounds
    ldr     rounds, [key, #{rounds}]
.endm

// Runs `blocks` through every round, but leaves the last key in `even_key` for the caller to add.
// `way` is `encrypt` or `decrypt`, and `rounds` is loaded.
.macro kcrypt_aes way, schedule, blocks:vararg
    kcrypt_aes_beside kcrypt_nothing, \way, \schedule, \blocks
.endm

// The same, with `other_work 7` down to `other_work 0` placed between the rounds.
.macro kcrypt_aes_beside other_work, way, schedule, blocks:vararg
    ldr     q_even_key, [\schedule]
    kcrypt_round \way, even_key, \blocks
    kcrypt_later_rounds \other_work, \way, \schedule, \blocks
.endm

.macro kcrypt_later_rounds other_work, way, schedule, blocks:vararg
    tbz     rounds, #2, 81f                 // 10 rounds
    tbz     rounds, #1, 80f                 // 12 rounds
    kcrypt_two_rounds 1, kcrypt_nothing, \way, \schedule, \blocks
80: kcrypt_two_rounds 3, kcrypt_nothing, \way, \schedule, \blocks
81: .irp slot, 5, 7, 9, 11
        kcrypt_two_rounds \slot, \other_work, \way, \schedule, \blocks
    .endr
    ldp     q_odd_key, q_even_key, [\schedule, #16 * 13]
    .irp block, \blocks
        kcrypt_substitute \way, \block, odd_key
    .endr
.endm

.macro kcrypt_two_rounds slot, other_work, way, schedule, blocks:vararg
    ldp     q_odd_key, q_even_key, [\schedule, #16 * \slot]
    kcrypt_round \way, odd_key, \blocks
    \other_work (12-\slot)
    kcrypt_round \way, even_key, \blocks
    \other_work (11-\slot)
.endm

.macro kcrypt_round way, round_key, blocks:vararg
    .irp block, \blocks
        kcrypt_substitute \way, \block, \round_key
        kcrypt_mix_columns \way, \block
    .endr
.endm

.macro kcrypt_substitute way, block, round_key
    .ifc \way, encrypt
        aese    \block\().16b, \round_key\().16b
    .else
        aesd    \block\().16b, \round_key\().16b
    .endif
.endm

.macro kcrypt_mix_columns way, block
    .ifc \way, encrypt
        aesmc   \block\().16b, \block\().16b
    .else
        aesimc  \block\().16b, \block\().16b
    .endif
.endm

.macro kcrypt_nothing ignored:vararg
.endm

// Encrypts one block completely.
.macro kcrypt_encrypt_block block, schedule
    kcrypt_aes encrypt, \schedule, \block
    kcrypt_xor \block, even_key
.endm

// Loads `blocks` from `src`, and advances it.
.macro kcrypt_load_blocks first, second, others:vararg
    .ifb \second
        ldr     q_\first, [src], #16
    .else
        ldp     q_\first, q_\second, [src], #32
        .ifnb \others
            kcrypt_load_blocks \others
        .endif
    .endif
.endm

// Stores `blocks` to `dst`, and advances it.
.macro kcrypt_store_blocks first, second, others:vararg
    .ifb \second
        str     q_\first, [dst], #16
    .else
        stp     q_\first, q_\second, [dst], #32
        .ifnb \others
            kcrypt_store_blocks \others
        .endif
    .endif
.endm

// Covers the whole blocks of `len` bytes with `group way, COUNT, BLOCKS...`: eight at a time, then
// four, two and one. Only the low seven bits of `len` survive.
.macro kcrypt_in_groups group, way
    subs    len, len, #128
    b.lo    71f
70: \group  \way, 8, blk0, blk1, blk2, blk3, blk4, blk5, blk6, blk7
    subs    len, len, #128
    b.hs    70b
71: kcrypt_in_small_groups \group, \way
.endm

// The same for `len` mod 128 bytes. The groups are independent, so the core overlaps them.
.macro kcrypt_in_small_groups group, way
    tbz     len, #6, 72f
    \group  \way, 4, blk0, blk1, blk2, blk3
72: tbz     len, #5, 72f
    \group  \way, 2, blk0, blk1
72: tbz     len, #4, 72f
    \group  \way, 1, blk0
72:
.endm

.macro kcrypt_wipe_aes
    kcrypt_wipe blk0, blk1, blk2, blk3, blk4, blk5, blk6, blk7, odd_key, even_key, in0, in1
.endm

.macro kcrypt_forget_rounds
    kcrypt_unname rounds
    kcrypt_unname_vectors blk0, blk1, blk2, blk3, blk4, blk5, blk6, blk7, odd_key, even_key, in0
    kcrypt_unname_vectors in1
    kcrypt_purge load_rounds, aes, aes_beside, later_rounds, two_rounds, round, substitute
    kcrypt_purge mix_columns, nothing, encrypt_block, load_blocks, store_blocks, in_groups
    kcrypt_purge in_small_groups, wipe_aes
.endm
