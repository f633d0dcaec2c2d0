// Four short GCM messages at once, on AVX-512. It builds on field.s.
//
// Each text is one vector, with a sum of its own. What a message needs only a block for (its tag
// mask, AAD, lengths and reduction) is done once for all, message p in lane p.

// Names message p's registers and job.
.macro kcrypt_message_roles p
    .if \p == 0
        kcrypt_roles_of_one 0, 16, 20, 24
    .elseif \p == 1
        kcrypt_roles_of_one 1, 17, 21, 25
    .elseif \p == 2
        kcrypt_roles_of_one 2, 18, 22, 26
    .else
        kcrypt_roles_of_one 3, 19, 23, 27
    .endif
    .set {L}JOB, \p * {job}
.endm

.macro kcrypt_roles_of_one stream, low, middle, high
    kcrypt_alias {L}STREAM, \stream
    kcrypt_alias {L}LOW, \low
    kcrypt_alias {L}MIDDLE, \middle
    kcrypt_alias {L}HIGH, \high
.endm

// Puts `block`, an xmm register or memory, in lane p of the register called `name`.
.macro kcrypt_set_lane p, block, name
    .if \p == 0
        vmovdqa64 \block, \name\()_X
    .else
        vinserti32x4 $\p, \block, \name, \name
    .endif
.endm

.macro kcrypt_round_of_four insn, slot
    kcrypt_broadcast {aes}+16*\slot({L}KEY), {L}U
    .irp blocks, {L}V0, {L}V1, {L}V2, {L}V3, {L}TAG_MASKS
        \insn {L}U, \blocks, \blocks
    .endr
.endm

// Makes each message's STREAM, and TAG_MASKS.
.macro kcrypt_key_streams
    kcrypt_broadcast {aes}({L}KEY), {L}U
    kcrypt_move {counts}+{nonce_bytes}(%rip), {L}B
    .irp p, 0,1,2,3
        kcrypt_message_roles \p
        // Narrow loads, for the reason given in stream.s.
        mov {L}JOB+{nonce}({L}JOBS), %rax
        vpbroadcastd (%rax), {L}A
        vpunpckldq 4(%rax){{1to16}}, {L}A, {L}A
        vpbroadcastd 8(%rax), {L}T
        vpunpcklqdq {L}T, {L}A, {L}A
        vpternlogd $(0x6a), {L}U, {L}B, {L}A  // (A & B) ^ U
        vpxord {counts}+{from_two}(%rip), {L}A, {L}STREAM
        kcrypt_set_lane \p, {L}A_X, {L}TAG_MASKS
    .endr
    vpxord {counts}+{one}(%rip), {L}TAG_MASKS, {L}TAG_MASKS
    cmpl $(12), {aes}+{rounds}({L}KEY)
    jb {L}aes128\@
    je {L}aes192\@
    kcrypt_round_of_four vaesenc, 1
    kcrypt_round_of_four vaesenc, 2
{L}aes192\@:
    kcrypt_round_of_four vaesenc, 3
    kcrypt_round_of_four vaesenc, 4
{L}aes128\@:
    .irp slot, 5,6,7,8,9,10,11,12,13
        kcrypt_round_of_four vaesenc, \slot
    .endr
    kcrypt_round_of_four vaesenclast, 14
.endm

// Encrypts or decrypts message p's text, starts its sum with it, and fills its lane of AADS,
// AAD_POWERS and LENGTHS.
.macro kcrypt_one_message p
    kcrypt_message_roles \p
    mov {L}JOB+{src}({L}JOBS), {L}SRC
    mov {L}JOB+{dst}({L}JOBS), {L}DST
    mov {L}JOB+{len}({L}JOBS), {L}LEN
    kcrypt_load_last {L}SRC, {L}LEN
    vpxord {L}A, {L}STREAM, {L}STREAM
    vmovdqu8 {L}STREAM, ({L}DST){{%k1}}
    .if {L}ENCRYPT
        vmovdqu8 {L}STREAM, {L}A{{%k1}}{{z}}
    .endif
    kcrypt_reverse {L}A, {L}A
    // The last block takes H^2, since the lengths follow it.
    neg {L}LEN
    and $-16, {L}LEN
    kcrypt_move {powers}+{L}GROUP-16({L}KEY,{L}LEN), {L}B
    kcrypt_product {L}A, {L}B, 1
    kcrypt_set_lane \p, "{powers}+{L}GROUP-32({L}KEY,{L}LEN)", {L}AAD_POWERS

    // An empty AAD may point nowhere, and a masked load from there is slow.
    mov {L}JOB+{aad}({L}JOBS), {L}SRC
    mov {L}JOB+{aad_len}({L}JOBS), {L}LEN
    test {L}LEN, {L}LEN
    cmovz {L}KEY, {L}SRC
    kcrypt_byte_mask {L}LEN, %k1, %rax
    vmovdqu8 ({L}SRC), {L}A_X{{%k1}}{{z}}
    kcrypt_set_lane \p, {L}A_X, {L}AADS
    vmovq {L}JOB+{len}({L}JOBS), {L}A_X
    vmovhps {L}JOB+{aad_len}({L}JOBS), {L}A_X, {L}A_X
    kcrypt_set_lane \p, {L}A_X, {L}LENGTHS
.endm

// Adds the lanes of each of four registers together, those of the pth into lane p of `sum`.
.macro kcrypt_add_lanes r0, r1, r2, r3, sum
    vshufi64x2 $0x44, \r1, \r0, {L}T
    vshufi64x2 $0xee, \r1, \r0, \r0
    vshufi64x2 $0x44, \r3, \r2, {L}U
    vshufi64x2 $0xee, \r3, \r2, \r2
    vpxord {L}T, \r0, \r0
    vpxord {L}U, \r2, \r2
    vshufi64x2 $0x88, \r2, \r0, {L}T
    vshufi64x2 $0xdd, \r2, \r0, {L}U
    kcrypt_xor3 {L}T, {L}U, \sum
.endm

// void four(const Key *key, Job jobs[4])
//
// Encrypts or decrypts each job and writes its tag. Each has at most 16 bytes of AAD, and 1 to 64
// of text.
.macro kcrypt_four encrypt
    kcrypt_field_roles 64, 1
    .set {L}ENCRYPT, \encrypt
    .set {L}JOBS, %rsi
    .set {L}SRC, %r8
    .set {L}DST, %r9
    .set {L}LEN, %rdx
    kcrypt_alias {L}TAG_MASKS, 4
    kcrypt_alias {L}AADS, 5
    kcrypt_alias {L}AAD_POWERS, 6
    kcrypt_alias {L}LENGTHS, 7
    kcrypt_key_streams
    .irp p, 0,1,2,3
        kcrypt_one_message \p
    .endr

    kcrypt_field_roles 64, 1            // back to the sum that all share
    kcrypt_reverse {L}AADS, {L}AADS
    kcrypt_product {L}AADS, {L}AAD_POWERS, 1
    vpsllq $3, {L}LENGTHS, {L}LENGTHS
    kcrypt_broadcast {powers}+{L}GROUP-16({L}KEY), {L}B
    kcrypt_product {L}LENGTHS, {L}B
    kcrypt_add_lanes {L}V16, {L}V17, {L}V18, {L}V19, {L}LOW
    kcrypt_add_lanes {L}V20, {L}V21, {L}V22, {L}V23, {L}MIDDLE
    kcrypt_add_lanes {L}V24, {L}V25, {L}V26, {L}V27, {L}HIGH
    kcrypt_reduce_lanes
    kcrypt_reverse {L}HASH, {L}HASH
    vpxord {L}TAG_MASKS, {L}HASH, {L}HASH
    mov {tag}({L}JOBS), {L}DST
    vmovdqu {L}HASH_X, ({L}DST)
    .irp p, 1,2,3
        mov \p*{job}+{tag}({L}JOBS), {L}DST
        vextracti32x4 $\p, {L}HASH, {L}A_X
        vmovdqu {L}A_X, ({L}DST)
    .endr
    kcrypt_wipe_range 0, 27
    kcrypt_return
.endm

.macro kcrypt_forget_four
    .irp name, message_roles, roles_of_one, set_lane, round_of_four, key_streams, one_message
        .purgem kcrypt_\name
    .endr
    .irp name, add_lanes, four
        .purgem kcrypt_\name
    .endr
.endm
