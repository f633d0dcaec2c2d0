// The AES key schedule (FIPS 197, 5.2), in SSE encodings for every tier: it is one chain of
// dependent 128-bit steps, which wider registers would not shorten.
//
// A step makes four words: the running XOR of the four that stand one key length back, each XORed
// with SubWord of the latest word. With that word in all four columns ShiftRows does nothing, so
// aesenclast is SubWord and the XOR at once, and is quicker than aeskeygenassist.

.macro _schedule_roles
    .set KEYS, %rdi
    .set MATERIAL, %rsi
    .set KEY_LEN, %rdx
    .set EVEN, %xmm0
    .set ODD, %xmm1
    .set WORD, %xmm2
    .set SHIFTED, %xmm3
    .set FARTHEST, %xmm4
    .set ROTATE, %xmm5                  // a shuffle: RotWord of the latest word, in every column
    .set RCON, 0
.endm

// XORs the next round constant into each word.
.macro _add_rcon words
    pxor {constants}+{round_constants}+16*RCON(%rip), \words
    .set RCON, RCON + 1
.endm

// The step of AES-128 and AES-192, whose running XOR cannot start any sooner than SubWord. So its
// three shifts run side by side, and the unshifted words ride on aesenclast.
.macro _short_key_step words, latest
    movdqa \latest, WORD
    pshufb ROTATE, WORD
    movdqa \words, SHIFTED
    _add_rcon SHIFTED
    aesenclast SHIFTED, WORD
    movdqa \words, SHIFTED
    movdqa \words, FARTHEST
    pslldq $4, \words
    pslldq $8, SHIFTED
    pslldq $12, FARTHEST
    pxor SHIFTED, \words
    pxor FARTHEST, \words
    pxor WORD, \words
.endm

// AES-256's step. Its running XOR is ready early, so aesenclast adds all of it.
.macro _long_key_step words, latest, rotate
    movdqa \words, SHIFTED
    pslldq $4, SHIFTED
    pxor SHIFTED, \words
    movdqa \words, SHIFTED
    pslldq $8, SHIFTED
    .if \rotate
        _add_rcon \words
    .endif
    pxor SHIFTED, \words
    .if \rotate
        movdqa \latest, WORD
        pshufb ROTATE, WORD
    .else
        pshufd $0xff, \latest, WORD
    .endif
    aesenclast \words, WORD
    movdqa WORD, \words
.endm

// void expand(RoundKeys *keys, const u8 *material, usize len), for a `len` of 16, 24 or 32.
.macro _expand
    _tier 16
    _schedule_roles
    _load_halves MATERIAL, EVEN
    movdqa EVEN, (KEYS)
    lea 24(KEY_LEN), %eax
    shr $(2), %eax
    mov %eax, {rounds}(KEYS)
    cmp $(24), KEY_LEN
    je .Laes192\@
    movdqa {constants}+{rotate_word_3}(%rip), ROTATE
    jb .Laes128\@

    add $(16), MATERIAL
    _load_halves MATERIAL, ODD
    .irp slot, 2,4,6,8,10,12,14
        movdqa ODD, 16*(\slot-1)(KEYS)
        _long_key_step EVEN, ODD, 1
        movdqa EVEN, 16*\slot(KEYS)
        .if \slot < 14
            _long_key_step ODD, EVEN, 0
        .endif
    .endr
.Lexpanded\@:
    _wipe_range 0, 4
    ret

.Laes128\@:
    .set RCON, 0
    .irp slot, 5,6,7,8,9,10,11,12,13,14
        _short_key_step EVEN, EVEN
        movdqa EVEN, 16*\slot(KEYS)
    .endr
    jmp .Lexpanded\@

    // Six words a step: four in EVEN, and two in the low half of ODD.
.Laes192\@:
    .set RCON, 0
    movdqa {constants}+{rotate_word_1}(%rip), ROTATE
    movq 16(MATERIAL), ODD
    .irp step, 0,1,2,3,4,5,6,7
        movq ODD, 48+24*\step(KEYS)
        _short_key_step EVEN, ODD
        movdqu EVEN, 56+24*\step(KEYS)
        .if \step < 7
            movdqa ODD, SHIFTED
            psllq $(32), SHIFTED
            pxor SHIFTED, ODD
            pshufd $(0xff), EVEN, WORD
            pxor WORD, ODD
        .endif
    .endr
    jmp .Lexpanded\@
.endm

// void invert(RoundKeys *inverse, const RoundKeys *forward)
//
// The keys of the equivalent inverse cipher (FIPS 197, 5.3.5): the same ones backwards, with
// InvMixColumns applied to all but the outer two. The two schedules are apart.
.macro _invert
    _tier 16
    mov {rounds}(%rsi), %eax
    mov %eax, {rounds}(%rdi)
    movdqa 16*14(%rsi), %xmm0
    movdqa %xmm0, (%rdi)
    movdqa (%rsi), %xmm0
    movdqa %xmm0, 16*14(%rdi)
    shl $(4), %eax
    neg %rax
    add $(16*15), %rax                  // the offset of round 1's key
    add $(16*13), %rsi
.Lnext_key\@:
    aesimc (%rsi), %xmm0
    movdqa %xmm0, (%rdi,%rax)
    sub $(16), %rsi
    add $(16), %eax
    cmp $(16*14), %eax
    jb .Lnext_key\@
    _wipe 0
    ret
.endm

.macro _forget_schedule
    .irp name, _schedule_roles, _add_rcon, _short_key_step, _long_key_step, _expand, _invert
        .purgem \name
    .endr
.endm
