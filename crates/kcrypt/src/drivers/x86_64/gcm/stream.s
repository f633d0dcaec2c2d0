// GCM's key stream: counter blocks and AES rounds, on the last `count` of V0 to V7.
//
// SSE and AVX2 keep the next blocks in COUNTER, byte-reversed, so that each lane's first word is
// its count. AVX-512 keeps sixteen counts there instead, and blends them into NONCE_BLOCK, which
// takes 14 operations for eight vectors rather than 24. Either way a 32-bit addition wraps as GCM's
// counter does, with no branch.

.macro _stream_roles
    _alias COUNTER, 15
    _alias NONCE_BLOCK, 16              // with the whitening key added
    // The encryption of the block that counts 1. It takes over from the counter in the tail.
    .if VL == 64
        _alias TAG_MASK, 16
    .else
        _alias TAG_MASK, 15
    .endif
    .set KEYS_HELD, 0
.endm

// Sets NONCE_BLOCK from a counter block in every lane of `blocks`, and %k2 to select the counts.
.macro _set_nonce_block blocks
    _broadcast {aes}(KEY), NONCE_BLOCK
    _xor \blocks, NONCE_BLOCK, NONCE_BLOCK
    mov $0x8888, %eax
    kmovw %eax, %k2
.endm

// Starts the counter at 2, after the 12 bytes at `nonce`. They have usually just been written in
// pieces, which only narrow loads can be forwarded from.
.macro _counter_from_nonce nonce
    .if VL == 16
        movd (\nonce), A
        movd 4(\nonce), B
        movd 8(\nonce), T
    .else
        vpbroadcastd (\nonce), A
        vpbroadcastd 4(\nonce), B
        vpbroadcastd 8(\nonce), T
    .endif
    _op punpckldq, B, A, A
    .if VL == 64
        vpunpckldq {gcm}+{big_endian_one}(%rip), T, T
        vpunpcklqdq T, A, A
        _set_nonce_block A
        _move {gcm}+{sixteen_from_two}(%rip), COUNTER
    .else
        _op punpckldq, {gcm}+{big_endian_from_two}(%rip), T, T
        _op punpcklqdq, T, A, A
        _reverse A, COUNTER
    .endif
.endm

// Starts the counter at the block at `base`, and moves that block on by %eax.
.macro _counter_from_block base
    _load_halves \base, B_X
    _reverse B, COUNTER
    _plain movd, %eax, A_X
    _op paddd, COUNTER_X, A_X, A_X
    _reverse A, A
    _plain movdqu, A_X, (\base)
    .if VL == 32
        _spread COUNTER
        vpaddd {gcm}+{lane_numbers}(%rip), COUNTER, COUNTER
    .elseif VL == 64
        _spread B
        _set_nonce_block B
        vpbroadcastd COUNTER_X, COUNTER
        vpaddd {gcm}+{sixteen_from_zero}(%rip), COUNTER, COUNTER
    .endif
.endm

// Makes the next counter blocks, with the whitening key added. If `with_mask`, they are the last,
// and TAG_MASK starts too.
.macro _counter_blocks count, with_mask
    .if VL < 64
        _round_key 0
    .endif
    .irp i, 0,1,2,3,4,5,6,7
        .set NTH, \i - (8 - \count)
        .if NTH >= 0 && VL < 64
            _reverse COUNTER, V\i
            _op paddd, {gcm}+{steps}+32*(LANES-1)(%rip), COUNTER, COUNTER
            _xor ROUND_KEY, V\i, V\i
        .elseif NTH >= 0
            .if NTH % 4 == 0
                _reverse COUNTER, T
                vpaddd {gcm}+{sixteen}(%rip){{1to16}}, COUNTER, COUNTER
                vpxord {aes}+12(KEY){{1to16}}, T, T
            .endif
            _move NONCE_BLOCK, V\i
            vpshufd $0x55*(3-NTH%4), T, V\i{{%k2}}
        .endif
    .endr
    .if \with_mask && VL < 64
        _op_imm pblendw, 0x03, {gcm}+{steps}(%rip), TAG_MASK_X, TAG_MASK_X
        _reverse TAG_MASK, TAG_MASK
        _xor ROUND_KEY, TAG_MASK, TAG_MASK
    .endif
.endm

// Makes ROUND_KEY the key in `slot`. Unless that is held it is U, so it lasts for one round.
.macro _round_key slot
    .if KEYS_HELD && \slot >= 4
        .irp n, 17,18,19,20,21,22,23,24,25,26,27
            .if \n == 13 + \slot
                _alias ROUND_KEY, \n
            .endif
        .endr
    .else
        _alias ROUND_KEY, 14
        _broadcast {aes}+16*\slot(KEY), ROUND_KEY
    .endif
.endm

// AVX-512 has the registers to hold most round keys. That pays in a loop, where a 512-bit broadcast
// would take a vector unit's turn, but not in a short message, which would have to wipe them.
.macro _hold_keys
    .if VL == 64
        .irp n, 17,18,19,20,21,22,23,24,25,26,27
            _broadcast {aes}+16*(\n-13)(KEY), V\n
        .endr
        .set KEYS_HELD, 1
    .endif
.endm

.macro _drop_keys
    .if KEYS_HELD
        _wipe_range 17, 27
        .set KEYS_HELD, 0
    .endif
.endm

.macro _round insn, slot, count, with_mask
    _round_key \slot
    .irp i, 0,1,2,3,4,5,6,7
        .if \i >= 8 - \count
            _op \insn, ROUND_KEY, V\i, V\i
        .endif
    .endr
    .if \with_mask
        _op \insn, ROUND_KEY_X, TAG_MASK_X, TAG_MASK_X
    .endif
.endm

// All rounds but the last, of TAG_MASK too if `with_mask`. `between`, if given, names a macro whose
// steps 0 to 8 are spread among them. It leaves the flags alone.
.macro _rounds count, with_mask, between
    cmpl $12, {aes}+{rounds}(KEY)
    _steps_before 1, \between
    jbe .Lat_most_192\@
    _round aesenc, 1, \count, \with_mask
    _round aesenc, 2, \count, \with_mask
.Lat_most_192\@:
    _steps_before 3, \between
    jb .Lany_size\@
    _round aesenc, 3, \count, \with_mask
    _round aesenc, 4, \count, \with_mask
.Lany_size\@:
    .irp slot, 5,6,7,8,9,10,11,12,13
        _steps_before \slot, \between
        _round aesenc, \slot, \count, \with_mask
    .endr
.endm

.macro _steps_before slot, between
    .ifnb \between
        .set STEP, 0
        .irp place, 1,3,5,6,7,9,10,12,13
            .if \place == \slot
                \between STEP
            .endif
            .set STEP, STEP + 1
        .endr
    .endif
.endm

.macro _forget_stream
    .irp name, _stream_roles, _set_nonce_block, _counter_from_nonce, _counter_from_block
        .purgem \name
    .endr
    .irp name, _counter_blocks, _round_key, _hold_keys, _drop_keys, _round, _rounds, _steps_before
        .purgem \name
    .endr
.endm
