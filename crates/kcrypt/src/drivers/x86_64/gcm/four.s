// Four short GCM messages at once, on AVX-512. It builds on field.s.
//
// Each text is one vector, with a sum of its own. What a message needs only a block for (its tag
// mask, AAD, lengths and reduction) is done once for all, message p in lane p.

// Names message p's registers and job.
.macro _message_roles p
    .if \p == 0
        _roles_of_one 0, 16, 20, 24
    .elseif \p == 1
        _roles_of_one 1, 17, 21, 25
    .elseif \p == 2
        _roles_of_one 2, 18, 22, 26
    .else
        _roles_of_one 3, 19, 23, 27
    .endif
    .set JOB, \p * {job}
.endm

.macro _roles_of_one stream, low, middle, high
    _alias STREAM, \stream
    _alias LOW, \low
    _alias MIDDLE, \middle
    _alias HIGH, \high
.endm

// Puts `block`, an xmm register or memory, in lane p of the register called `name`.
.macro _set_lane p, block, name
    .if \p == 0
        vmovdqa64 \block, \name\()_X
    .else
        vinserti32x4 $\p, \block, \name, \name
    .endif
.endm

.macro _round_of_four insn, slot
    _broadcast {aes}+16*\slot(KEY), U
    .irp blocks, V0, V1, V2, V3, TAG_MASKS
        \insn U, \blocks, \blocks
    .endr
.endm

// Makes each message's STREAM, and TAG_MASKS.
.macro _key_streams
    _broadcast {aes}(KEY), U
    _move {counts}+{nonce_bytes}(%rip), B
    .irp p, 0,1,2,3
        _message_roles \p
        // Narrow loads, for the reason given in stream.s.
        mov JOB+{nonce}(JOBS), %rax
        vpbroadcastd (%rax), A
        vpunpckldq 4(%rax){{1to16}}, A, A
        vpbroadcastd 8(%rax), T
        vpunpcklqdq T, A, A
        vpternlogd $(0x6a), U, B, A       // (A & B) ^ U
        vpxord {counts}+{from_two}(%rip), A, STREAM
        _set_lane \p, A_X, TAG_MASKS
    .endr
    vpxord {counts}+{one}(%rip), TAG_MASKS, TAG_MASKS
    cmpl $(12), {aes}+{rounds}(KEY)
    jb .Laes128\@
    je .Laes192\@
    _round_of_four vaesenc, 1
    _round_of_four vaesenc, 2
.Laes192\@:
    _round_of_four vaesenc, 3
    _round_of_four vaesenc, 4
.Laes128\@:
    .irp slot, 5,6,7,8,9,10,11,12,13
        _round_of_four vaesenc, \slot
    .endr
    _round_of_four vaesenclast, 14
.endm

// Encrypts or decrypts message p's text, starts its sum with it, and fills its lane of AADS,
// AAD_POWERS and LENGTHS.
.macro _one_message p
    _message_roles \p
    mov JOB+{src}(JOBS), SRC
    mov JOB+{dst}(JOBS), DST
    mov JOB+{len}(JOBS), LEN
    _load_last SRC, LEN
    vpxord A, STREAM, STREAM
    vmovdqu8 STREAM, (DST){{%k1}}
    .if ENCRYPT
        vmovdqu8 STREAM, A{{%k1}}{{z}}
    .endif
    _reverse A, A
    // The last block takes H^2, since the lengths follow it.
    neg LEN
    and $-16, LEN
    _move {powers}+GROUP-16(KEY,LEN), B
    _product A, B, 1
    _set_lane \p, "{powers}+GROUP-32(KEY,LEN)", AAD_POWERS

    // An empty AAD may point nowhere, and a masked load from there is slow.
    mov JOB+{aad}(JOBS), SRC
    mov JOB+{aad_len}(JOBS), LEN
    test LEN, LEN
    cmovz KEY, SRC
    _byte_mask LEN, %k1, %rax
    vmovdqu8 (SRC), A_X{{%k1}}{{z}}
    _set_lane \p, A_X, AADS
    vmovq JOB+{len}(JOBS), A_X
    vmovhps JOB+{aad_len}(JOBS), A_X, A_X
    _set_lane \p, A_X, LENGTHS
.endm

// Adds the lanes of each of four registers together, those of the pth into lane p of `sum`.
.macro _add_lanes r0, r1, r2, r3, sum
    vshufi64x2 $0x44, \r1, \r0, T
    vshufi64x2 $0xee, \r1, \r0, \r0
    vshufi64x2 $0x44, \r3, \r2, U
    vshufi64x2 $0xee, \r3, \r2, \r2
    vpxord T, \r0, \r0
    vpxord U, \r2, \r2
    vshufi64x2 $0x88, \r2, \r0, T
    vshufi64x2 $0xdd, \r2, \r0, U
    _xor3 T, U, \sum
.endm

// void four(const Key *key, Job jobs[4])
//
// Encrypts or decrypts each job and writes its tag. Each has at most 16 bytes of AAD, and 1 to 64
// of text.
.macro _four encrypt
    _field_roles 64, 1
    .set ENCRYPT, \encrypt
    .set JOBS, %rsi
    .set SRC, %r8
    .set DST, %r9
    .set LEN, %rdx
    _alias TAG_MASKS, 4
    _alias AADS, 5
    _alias AAD_POWERS, 6
    _alias LENGTHS, 7
    _key_streams
    .irp p, 0,1,2,3
        _one_message \p
    .endr

    _field_roles 64, 1                  // back to the sum that all share
    _reverse AADS, AADS
    _product AADS, AAD_POWERS, 1
    vpsllq $3, LENGTHS, LENGTHS
    _broadcast {powers}+GROUP-16(KEY), B
    _product LENGTHS, B
    _add_lanes V16, V17, V18, V19, LOW
    _add_lanes V20, V21, V22, V23, MIDDLE
    _add_lanes V24, V25, V26, V27, HIGH
    _reduce_lanes
    _reverse HASH, HASH
    vpxord TAG_MASKS, HASH, HASH
    mov {tag}(JOBS), DST
    vmovdqu HASH_X, (DST)
    .irp p, 1,2,3
        mov \p*{job}+{tag}(JOBS), DST
        vextracti32x4 $\p, HASH, A_X
        vmovdqu A_X, (DST)
    .endr
    _wipe_range 0, 27
    _return
.endm

.macro _forget_four
    .irp name, _message_roles, _roles_of_one, _set_lane, _round_of_four, _key_streams
        .purgem \name
    .endr
    .irp name, _one_message, _add_lanes, _four
        .purgem \name
    .endr
.endm
