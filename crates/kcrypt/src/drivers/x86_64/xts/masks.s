// XTS (IEEE 1619) over whole blocks: C[j] = AES(P[j] ^ T[j]) ^ T[j]. The mask T[j] is T[0] * x^j
// modulo x^128 + x^7 + x^2 + x + 1, little-endian, and T[0] is the encrypted tweak.
//
// No mask waits for its neighbour. Those of the first pass all come straight from T[0], and each
// vector of them then advances by a whole pass, which is a shift by 1, 2 or 4 bytes. The bits that
// leave the top come back multiplied by x^7 + x^2 + x + 1 (0x87).
//
// The last round adds a mask and its own key K at once. AVX-512 keeps each sum T ^ K in MASK0 to
// MASK7 and never takes it apart: advancing is linear, so it only has to add DRIFT, the difference
// between K and K advanced. The other tiers have no registers to spare, and keep plain masks on the
// stack at MASKS. They advance those between the rounds, where a small scheduler finds room for it,
// and first set the sums aside at FINALS.

.macro _xts_roles length, decrypt
    _pass_roles \length, \decrypt
    _alias MODULUS, 11                  // 0x87 and 0x86 in each lane
    _alias DRIFT, 11                    // AVX-512, during full passes
    .irp i, 0,1,2,3,4,5,6,7
        _numbered MASK\i, 15+\i
    .endr
    .set FIRST_HELD, 23                 // the masks displace four keys, to registers idle meanwhile
    .set KEY1, ROUND_KEY
    .set KEY2, EDGE
    .set KEY3, LAST_KEY
    .set KEY4, V14
    .set QUEUE, 0                       // the stack frame
    .set MASKS, VL
    .set FINALS, MASKS + PASS
    .if VL == 64
        .set FRAME, MASKS
    .else
        .set FRAME, FINALS + PASS
    .endif
.endm

// Sets TEMP to the reduction of what `mask` loses as it advances, and `out` to what it keeps.
.macro _split_advance mask, out
    _op psrldq, $16-LANES, \mask, TEMP
    .if VL == 64
        vpclmulqdq $0x00, {constants}+{modulus}(%rip), TEMP, TEMP
    .else
        _op_imm pclmulqdq, 0x00, MODULUS, TEMP, TEMP
    .endif
    _op pslldq, $LANES, \mask, \out
.endm

.macro _open_frame
    push %rbp
    mov %rsp, %rbp
    sub $FRAME, %rsp
    and $-VL, %rsp
    _load_keys
    .if VL == 64
        _xor LAST_KEY, FIRST_KEY, FIRST_KEY
    .endif
.endm

.macro _before_full
    .if VL == 64
        _split_advance LAST_KEY, DRIFT
        _xor3 TEMP, LAST_KEY, DRIFT
    .endif
.endm

.macro _wipe_stack at
    .if VL < 64
        _wipe 0
        .irp i, 0,1,2,3,4,5,6,7
            _move V0, \at+\i*VL(%rsp)
        .endr
    .endif
.endm

.macro _after_full
    _wipe_stack FINALS
    .if VL == 64
        _broadcast LAST_SLOT(KEYS), LAST_KEY
    .endif
.endm

.macro _close_frame
    _wipe_stack MASKS
    .if VL < 64
        _wipe_range 0, 14
    .else
        _wipe_range 0, 22
    .endif
    leave
    _return
.endm

.macro _enter i, text, state
    .if VL == 64
        _move \text, \state
        _xor3 MASK\i, FIRST_KEY, \state
    .else
        _xor_memory \text, FIRST_KEY, \state
        _xor MASKS+\i*VL(%rsp), \state, \state
    .endif
.endm

.macro _prepare i
    .if VL < 64
        _move MASKS+\i*VL(%rsp), ROUND_KEY
        _xor LAST_KEY, ROUND_KEY, TEMP
        _move TEMP, FINALS+\i*VL(%rsp)
        _split_advance ROUND_KEY, ROUND_KEY
        _xor TEMP, ROUND_KEY, ROUND_KEY
        _move ROUND_KEY, MASKS+\i*VL(%rsp)
    .endif
.endm

.macro _leave i, text, state, full
    .if VL == 64
        _last_round MASK\i, \state
        .if \full
            _split_advance MASK\i, MASK\i
            _xor3 TEMP, DRIFT, MASK\i
        .endif
    .elseif \full
        _last_round FINALS+\i*VL(%rsp), \state
    .else
        _xor MASKS+\i*VL(%rsp), LAST_KEY, TEMP
        _last_round TEMP, \state
    .endif
.endm

// Multiplying by x^k, for k up to 56, is a 128-bit rotation plus 0x86 times the bits that came
// round. Given a mask's halves shifted up by k in `shifted`, and its swapped halves shifted down
// by 64 - k in `carries`, this leaves the product in `shifted`.
.macro _fold_carries carries, shifted, modulus, scratch
    _op_imm pclmulqdq, 0x10, \modulus, \carries, \scratch
    _xor3 \carries, \scratch, \shifted
.endm

// Sets `out` to the masks of vector `i`, from T[0] in V0 and its swapped halves in V1.
.macro _first_mask i, out
    .if VL == 16
        _op psrlq, $64-\i, V1, TEMP
        _op psllq, $\i, V0, \out
    .else
        vpsrlvq {constants}+{complements}+\i*VL(%rip), V1, TEMP
        vpsllvq {constants}+{exponents}+\i*VL(%rip), V0, \out
    .endif
    .if VL == 64
        _xor LAST_KEY, \out, \out
    .endif
    _fold_carries TEMP, \out, MODULUS, V2
.endm

// Sets as many masks as LEN needs, or a few more, from T[0] in every lane of V0.
.macro _first_masks
    _move {constants}+{modulus}(%rip), MODULUS
    _plain pshufd, $0x4e, V0, V1
    .irp i, 0,1,2,3,4,5,6,7
        .if \i == 1 || \i == 2 || \i == 4
            cmp $\i*VL, LEN
            jbe .Lenough\@
        .endif
        .if VL == 64
            _first_mask \i, MASK\i
        .else
            _first_mask \i, V3
            _move V3, MASKS+\i*VL(%rsp)
        .endif
    .endr
.Lenough\@:
.endm

// Stores V0_X * x^%eax at `to`, for %eax up to 56. Clobbers V0 to V2 and %eax.
.macro _store_product to
    _plain pshufd, $0x4e, V0_X, V1_X
    _plain movd, %eax, V2_X
    _op psllq, V2_X, V0_X, V0_X
    neg %eax
    add $64, %eax
    _plain movd, %eax, V2_X
    _op psrlq, V2_X, V1_X, V1_X
    _fold_carries V1_X, V0_X, {constants}+{modulus}(%rip), V2_X
    _plain movdqu, V0_X, \to
.endm

.macro _forget_masks
    .irp name, _xts_roles, _split_advance, _open_frame, _wipe_stack, _after_full, _close_frame
        .purgem \name
    .endr
    .irp name, _enter, _prepare, _leave, _fold_carries, _first_mask, _first_masks
        .purgem \name
    .endr
    .purgem _before_full
    .purgem _store_product
.endm
