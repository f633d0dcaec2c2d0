// The entry points that run over a text: ChaCha20 alone, and ChaCha20-Poly1305 (RFC 8439, 2.8).
//
// All begin (key, iv or nonce, src, dst, len). They work forwards, and load each vector before they
// store it, so the destination may lie below the source.
// Opening hashes a byte before it decrypts it.

// The frame's slot for the AAD's address holds that of the `Poly1305` when there is no AAD.
.set .Lpoly, .Laad
// The arguments of a whole message that come on the stack.
.set .Laad_len, 16
.set .Ltag, 24

.macro _text_enter
    _chacha_enter
    mov     %rdi, .Lkey(%rbp)
    mov     %r9, .Laad(%rbp)
    _plain movdqu, %xmm0, .Liv(%rbp)
    mov     %rdx, SRC
    mov     %rcx, DST
    .if .Lfused
        movq    $(0), .Lhash_end(%rbp)
    .endif
.endm

// CHUNK = min(LEN + \skip, \most)
.macro _text_choose_chunk skip, most
    lea     \skip(LEN), %rax
    mov     $\most, CHUNK
    cmp     CHUNK, %rax
    cmovb   %rax, CHUNK
.endm

// XORs the vector at \offset of the keystream into the text, or leaves for \partial with it in
// SPARE0 if CHUNK ends before it does. It is \whole, or with AVX2 \lane of \low and of \high.
.macro _text_apply_vector offset, whole, lane, low, high, skip, partial
    .if \offset >= \skip
        .if VL != 32
            _move \whole, SPARE0
        .else
            .ifc \low, ROW_C3
                vperm2i128 $0x02+0x11*\lane, (%rsp), \high, SPARE0
            .else
                vperm2i128 $0x20+0x11*\lane, \high, \low, SPARE0
            .endif
        .endif
        cmp     $\offset+VL, CHUNK
        jb      \partial
        _xor_memory \offset-\skip(SRC), SPARE0, SPARE0, SPARE1
        _move SPARE0, \offset-\skip(DST)
    .endif
.endm

// If CHUNK has the bit \bytes, XORs that many bytes of %rax into the text at offset %rdx.
// \scratch is the part of %rcx of that size.
.macro _text_apply_piece bytes, scratch
    test    $\bytes, CHUNK
    jz      .Lno_piece\@
    mov     %rax, %rcx
    xor     (SRC,%rdx), \scratch
    mov     \scratch, (DST,%rdx)
    add     $\bytes, %rdx
    .if \bytes == 8
        _op psrldq, $8, SPARE0_X, SPARE0_X
        _plain movq, SPARE0_X, %rax
    .else
        shr     $8*\bytes, %rax
    .endif
.Lno_piece\@:
.endm

// XORs the first CHUNK % width bytes of SPARE0 into the text at offset %rdx.
.macro _text_apply_partial
    .if VL == 64
        mov     $-1, %rax
        shlx    CHUNK, %rax, %rax
        not     %rax
        kmovq   %rax, %k1
        vmovdqu8 (SRC,%rdx), SPARE1{{%k1}}{{z}}
        vpxord  SPARE1, SPARE0, SPARE0
        vmovdqu8 SPARE0, (DST,%rdx){{%k1}}
    .else
        .if VL == 32
            test    $(16), CHUNK
            jz      .Lwithin_lane\@
            vpxor   (SRC,%rdx), SPARE0_X, SPARE1_X
            vmovdqu SPARE1_X, (DST,%rdx)
            vextracti128 $(1), SPARE0, SPARE0_X
            add     $(16), %rdx
.Lwithin_lane\@:
        .endif
        _plain movq, SPARE0_X, %rax
        _text_apply_piece 8, %rcx
        _text_apply_piece 4, %ecx
        _text_apply_piece 2, %cx
        _text_apply_piece 1, %cl
    .endif
.endm

// XORs bytes \skip to CHUNK of the keystream, from at most \sets sets, into the text, and moves
// SRC, DST and LEN past them.
.macro _text_apply skip, sets
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            _text_apply_vector (4*\set+0)*VL, ROW_A\set, 0, ROW_A\set, ROW_B\set, \skip, .Lpartial\@
            _text_apply_vector (4*\set+1)*VL, ROW_B\set, 0, ROW_C\set, ROW_D\set, \skip, .Lpartial\@
            _text_apply_vector (4*\set+2)*VL, ROW_C\set, 1, ROW_A\set, ROW_B\set, \skip, .Lpartial\@
            _text_apply_vector (4*\set+3)*VL, ROW_D\set, 1, ROW_C\set, ROW_D\set, \skip, .Lpartial\@
        .endif
    .endr
.Lpartial\@:
    .if \skip
        sub     $\skip, CHUNK
    .endif
    test    $VL-1, CHUNK
    jz      .Lapplied\@
    mov     CHUNK, %rdx
    and     $-VL, %rdx
    _text_apply_partial
.Lapplied\@:
    add     CHUNK, SRC
    add     CHUNK, DST
    sub     CHUNK, LEN
.endm

// Runs the rest of the text. A fused width hashes the last pass's output during each pass when it
// seals, and the pass's own input when it opens.
.macro _text_passes seal=0, open=0
    test    LEN, LEN
    jz      .Lfinished\@
.Lpass\@:
    _text_choose_chunk 0, .Lpass_bytes
    .if .Lfused & \seal
        mov     DST, .Lhash_end(%rbp)
    .elseif .Lfused & \open
        mov     CHUNK, %rax
        and     $-16, %rax
        add     SRC, %rax
        mov     %rax, .Lhash_end(%rbp)
        mov     SRC, UNHASHED
    .endif
    call    {keystream}
    .if .Lfused & \open
        mov     CHUNK, COUNT
        and     $15, COUNT
        jz      .Lhashed\@
        call    {absorb}
.Lhashed\@:
    .endif
    _text_apply 0, .Lsets
    jnz     .Lpass\@
.Lfinished\@:
    .if \seal
        mov     DST, COUNT
        sub     UNHASHED, COUNT
        call    {absorb}
    .endif
.endm

// Hashes what opening is about to decrypt: \fused_len bytes, or all of it if passes do not hash.
.macro _text_hash_ahead fused_len
    mov     SRC, UNHASHED
    .if .Lfused
        mov     \fused_len, COUNT
    .else
        mov     LEN, COUNT
    .endif
    call    {absorb}
.endm

// fn(key, iv, src, dst, len)
.macro _text_xor
    _load_halves %rsi, %xmm0
    _text_enter
    _text_passes
    _chacha_leave
.endm

// fn(key, iv, src, dst, len, poly): a piece of a message, whose hash goes on in `poly`.
.macro _text_piece seal, open
    _load_halves %rsi, %xmm0
    _text_enter
    mov     .Lpoly(%rbp), CHUNK
    _poly_resume CHUNK
    .if \seal
        mov     DST, UNHASHED
    .elseif .Lfused == 0
        _text_hash_ahead
    .endif
    _text_passes \seal, \open
    mov     .Lpoly(%rbp), CHUNK
    _poly_suspend CHUNK
    _chacha_leave
.endm

// fn(poly, data, len)
.macro _text_hash
    _chacha_enter
    mov     %rdi, CHUNK
    _poly_resume CHUNK
    mov     %rsi, UNHASHED
    mov     %rdx, COUNT
    call    {absorb}
    _poly_suspend CHUNK
    _chacha_leave
.endm

// fn(key, nonce, src, dst, len, aad, aad_len, tag): a whole message.
//
// The first pass makes block 0, the Poly1305 key, along with the start of the text's keystream.
// Opening holds that in registers while it hashes, so with IFMA it keeps to the lower sixteen.
.macro _text_message seal, open
    .if \open & (1 - .Lfused)
        .set .Lfirst_sets, 4
    .else
        .set .Lfirst_sets, .Lsets
    .endif
    _plain movq, (%rsi), %xmm0
    _plain movd, 8(%rsi), %xmm1
    _op punpcklqdq, %xmm1, %xmm0, %xmm0
    _op pslldq, $4, %xmm0, %xmm0
    _text_enter
    mov     LEN, .Ltext_len(%rbp)
    _text_choose_chunk 64, .Lfirst_sets*.Lset_bytes
    .if \open & (VL / 32)
        // Nothing can be hashed during this pass, so it takes the odd sets and leaves full passes.
        lea     64-1(LEN), %rax
        and     $.Lpass_bytes-1, %rax
        or      $.Lset_bytes-1, %rax
        inc     %rax
        cmp     CHUNK, %rax
        cmovb   %rax, CHUNK
    .endif
    call    {keystream}
    _poly_start
    .if \seal
        mov     DST, .Ltext(%rbp)
        _text_apply 64, .Lfirst_sets
    .endif
    mov     .Laad(%rbp), UNHASHED
    mov     .Laad_len(%rbp), COUNT
    call    {absorb}
    .if \seal
        mov     .Ltext(%rbp), UNHASHED
    .else
        lea     -64(CHUNK), %rax
        _text_hash_ahead %rax
        _text_apply 64, .Lfirst_sets
    .endif
    _text_passes \seal, \open
    _poly_block .Laad_len(%rbp), .Ltext_len(%rbp)
    mov     .Ltag(%rbp), DST
    _poly_finish DST
    _chacha_leave
.endm

.macro _forget_text
    .irp name, enter, choose_chunk, apply_vector, apply_piece, apply_partial, apply, passes
        .purgem _text_\name
    .endr
    .irp name, hash_ahead, xor, piece, hash, message
        .purgem _text_\name
    .endr
.endm
