// GCM's key stream: counter blocks and AES rounds, on the last `count` of V0 to V7.
//
// SSE and AVX2 keep the next blocks in COUNTER, byte-reversed, so that each lane's first word is
// its count. AVX-512 keeps sixteen counts there instead, and blends them into NONCE_BLOCK, which
// takes 14 operations for eight vectors rather than 24. Either way a 32-bit addition wraps as GCM's
// counter does, with no branch.

.macro kcrypt_stream_roles
    kcrypt_alias {L}COUNTER, 15
    kcrypt_alias {L}NONCE_BLOCK, 16     // with the whitening key added
    // The encryption of the block that counts 1. It takes over from the counter in the tail.
    .if {L}VL == 64
        kcrypt_alias {L}TAG_MASK, 16
    .else
        kcrypt_alias {L}TAG_MASK, 15
    .endif
    .set {L}KEYS_HELD, 0
.endm

// Sets NONCE_BLOCK from a counter block in every lane of `blocks`, and %k2 to select the counts.
.macro kcrypt_set_nonce_block blocks
    kcrypt_broadcast {aes}({L}KEY), {L}NONCE_BLOCK
    kcrypt_xor \blocks, {L}NONCE_BLOCK, {L}NONCE_BLOCK
    mov $0x8888, %eax
    kmovw %eax, %k2
.endm

// Starts the counter at 2, after the 12 bytes at `nonce`. They have usually just been written in
// pieces, which only narrow loads can be forwarded from.
.macro kcrypt_counter_from_nonce nonce
    .if {L}VL == 16
        movd (\nonce), {L}A
        movd 4(\nonce), {L}B
        movd 8(\nonce), {L}T
    .else
        vpbroadcastd (\nonce), {L}A
        vpbroadcastd 4(\nonce), {L}B
        vpbroadcastd 8(\nonce), {L}T
    .endif
    kcrypt_op punpckldq, {L}B, {L}A, {L}A
    .if {L}VL == 64
        vpunpckldq {gcm}+{big_endian_one}(%rip), {L}T, {L}T
        vpunpcklqdq {L}T, {L}A, {L}A
        kcrypt_set_nonce_block {L}A
        kcrypt_move {gcm}+{sixteen_from_two}(%rip), {L}COUNTER
    .else
        kcrypt_op punpckldq, {gcm}+{big_endian_from_two}(%rip), {L}T, {L}T
        kcrypt_op punpcklqdq, {L}T, {L}A, {L}A
        kcrypt_reverse {L}A, {L}COUNTER
    .endif
.endm

// Starts the counter at the block at `base`, and moves that block on by %eax.
.macro kcrypt_counter_from_block base
    kcrypt_load_halves \base, {L}B_X
    kcrypt_reverse {L}B, {L}COUNTER
    kcrypt_plain movd, %eax, {L}A_X
    kcrypt_op paddd, {L}COUNTER_X, {L}A_X, {L}A_X
    kcrypt_reverse {L}A, {L}A
    kcrypt_plain movdqu, {L}A_X, (\base)
    .if {L}VL == 32
        kcrypt_spread {L}COUNTER
        vpaddd {gcm}+{lane_numbers}(%rip), {L}COUNTER, {L}COUNTER
    .elseif {L}VL == 64
        kcrypt_spread {L}B
        kcrypt_set_nonce_block {L}B
        vpbroadcastd {L}COUNTER_X, {L}COUNTER
        vpaddd {gcm}+{sixteen_from_zero}(%rip), {L}COUNTER, {L}COUNTER
    .endif
.endm

// Makes the next counter blocks, with the whitening key added. If `with_mask`, they are the last,
// and TAG_MASK starts too.
.macro kcrypt_counter_blocks count, with_mask
    .if {L}VL < 64
        kcrypt_round_key 0
    .endif
    .irp i, 0,1,2,3,4,5,6,7
        .set {L}NTH, \i - (8 - \count)
        .if {L}NTH >= 0 && {L}VL < 64
            kcrypt_reverse {L}COUNTER, {L}V\i
            kcrypt_op paddd, {gcm}+{steps}+32*({L}LANES-1)(%rip), {L}COUNTER, {L}COUNTER
            kcrypt_xor {L}ROUND_KEY, {L}V\i, {L}V\i
        .elseif {L}NTH >= 0
            .if {L}NTH % 4 == 0
                kcrypt_reverse {L}COUNTER, {L}T
                vpaddd {gcm}+{sixteen}(%rip){{1to16}}, {L}COUNTER, {L}COUNTER
                vpxord {aes}+12({L}KEY){{1to16}}, {L}T, {L}T
            .endif
            kcrypt_move {L}NONCE_BLOCK, {L}V\i
            vpshufd $0x55*(3-{L}NTH%4), {L}T, {L}V\i{{%k2}}
        .endif
    .endr
    .if \with_mask && {L}VL < 64
        kcrypt_op_imm pblendw, 0x03, {gcm}+{steps}(%rip), {L}TAG_MASK_X, {L}TAG_MASK_X
        kcrypt_reverse {L}TAG_MASK, {L}TAG_MASK
        kcrypt_xor {L}ROUND_KEY, {L}TAG_MASK, {L}TAG_MASK
    .endif
.endm

// Makes ROUND_KEY the key in `slot`. Unless that is held it is U, so it lasts for one round.
.macro kcrypt_round_key slot
    .if {L}KEYS_HELD && \slot >= 4
        .irp n, 17,18,19,20,21,22,23,24,25,26,27
            .if \n == 13 + \slot
                kcrypt_alias {L}ROUND_KEY, \n
            .endif
        .endr
    .else
        kcrypt_alias {L}ROUND_KEY, 14
        kcrypt_broadcast {aes}+16*\slot({L}KEY), {L}ROUND_KEY
    .endif
.endm

// AVX-512 has the registers to hold most round keys. That pays in a loop, where a 512-bit broadcast
// would take a vector unit's turn, but not in a short message, which would have to wipe them.
.macro kcrypt_hold_keys
    .if {L}VL == 64
        .irp n, 17,18,19,20,21,22,23,24,25,26,27
            kcrypt_broadcast {aes}+16*(\n-13)({L}KEY), {L}V\n
        .endr
        .set {L}KEYS_HELD, 1
    .endif
.endm

.macro kcrypt_drop_keys
    .if {L}KEYS_HELD
        kcrypt_wipe_range 17, 27
        .set {L}KEYS_HELD, 0
    .endif
.endm

.macro kcrypt_round insn, slot, count, with_mask
    kcrypt_round_key \slot
    .irp i, 0,1,2,3,4,5,6,7
        .if \i >= 8 - \count
            kcrypt_op \insn, {L}ROUND_KEY, {L}V\i, {L}V\i
        .endif
    .endr
    .if \with_mask
        kcrypt_op \insn, {L}ROUND_KEY_X, {L}TAG_MASK_X, {L}TAG_MASK_X
    .endif
.endm

// All rounds but the last, of TAG_MASK too if `with_mask`. `between`, if given, names a macro whose
// steps 0 to 8 are spread among them. It leaves the flags alone.
.macro kcrypt_rounds count, with_mask, between
    cmpl $12, {aes}+{rounds}({L}KEY)
    kcrypt_steps_before 1, \between
    jbe {L}at_most_192\@
    kcrypt_round aesenc, 1, \count, \with_mask
    kcrypt_round aesenc, 2, \count, \with_mask
{L}at_most_192\@:
    kcrypt_steps_before 3, \between
    jb {L}any_size\@
    kcrypt_round aesenc, 3, \count, \with_mask
    kcrypt_round aesenc, 4, \count, \with_mask
{L}any_size\@:
    .irp slot, 5,6,7,8,9,10,11,12,13
        kcrypt_steps_before \slot, \between
        kcrypt_round aesenc, \slot, \count, \with_mask
    .endr
.endm

.macro kcrypt_steps_before slot, between
    .ifnb \between
        .set {L}STEP, 0
        .irp place, 1,3,5,6,7,9,10,12,13
            .if \place == \slot
                \between {L}STEP
            .endif
            .set {L}STEP, {L}STEP + 1
        .endr
    .endif
.endm

.macro kcrypt_forget_stream
    .irp name, stream_roles, set_nonce_block, counter_from_nonce, counter_from_block, counter_blocks
        .purgem kcrypt_\name
    .endr
    .irp name, round_key, hold_keys, drop_keys, round, rounds, steps_before
        .purgem kcrypt_\name
    .endr
.endm
