// XTS (IEEE 1619) as a mode of passes.s: C[j] = AES(P[j] ^ T[j]) ^ T[j]. The mask T[j] is
// T[0] * x^j modulo x^128 + x^7 + x^2 + x + 1, little-endian, and T[0] is the encrypted tweak.
//
// In wide vectors no mask waits for its neighbour. Those of the first pass all come straight from
// T[0], and each vector of them then advances by a whole pass, which is a shift by 2 or 4 bytes.
// The bits that leave the top come back multiplied by x^7 + x^2 + x + 1 (0x87). SSE doubles one
// mask after another instead, since pclmulqdq is slow on many of its CPUs.
//
// The last round adds a mask and its own key K at once. AVX-512 keeps each sum T ^ K in MASK0 to
// MASK7 and never takes it apart: advancing is linear, so it only has to add DRIFT, the difference
// between K and K advanced. The other tiers have no registers to spare, and keep plain masks on the
// stack at MASKS. They write the next pass's to SPARE_MASKS between the rounds, where a small
// scheduler finds room for the work, and then the two trade places.

// `slots` is how many vectors of stack the function wants for itself, at OWN_SLOTS.
.macro _xts_roles length, decrypt, slots
    _pass_roles \length, \decrypt
    _alias DRIFT, 11                    // AVX-512
    _alias MODULUS, 11                  // AVX2: 0x87 and 0x86 in each lane
    _alias REDUCTIONS, 14               // AVX2
    _alias CARRIES, 11                  // SSE: what the top bit of each half adds to the other
    _alias RUNNING, 14                  // SSE: the next mask
    _alias SIGNS, 15                    // SSE: the top bits of its halves, exchanged
    .irp i, 0,1,2,3,4,5,6,7
        _numbered MASK\i, 15+\i
    .endr
    .set FIRST_HELD, 23                 // the masks displace four keys, to registers idle meanwhile
    .set KEY1, ROUND_KEY
    .set KEY2, EDGE
    .set KEY3, LAST_KEY
    .set KEY4, V14
    .set MASKS, %r8
    .set SPARE_MASKS, %rax
    .if VL == 64
        .set OWN_SLOTS, 0
    .else
        .set OWN_SLOTS, 2*PASS
    .endif
    .set FRAME, OWN_SLOTS + \slots*VL
    .set RESTART, 0                     // whether a full pass prepares a new sector's first masks
.endm

.macro _open_frame
    .if FRAME
        push %rbp
        mov %rsp, %rbp
        sub $FRAME, %rsp
        and $-VL, %rsp
    .endif
    _load_keys
    .if VL == 64
        _xor LAST_KEY, FIRST_KEY, FIRST_KEY
    .elseif VL == 32
        _move {constants}+{modulus}(%rip), MODULUS
        mov %rsp, MASKS
    .else
        _move {constants}+{carries}(%rip), CARRIES
        mov %rsp, MASKS
    .endif
.endm

.macro _wipe_stack at, base, vectors
    _wipe 0
    .irp i, 0,1,2,3,4,5,6,7
        .if \i < \vectors
            _move V0, \at+\i*VL(\base)
        .endif
    .endr
.endm

.macro _close_frame
    .if VL == 64
        _wipe_range 0, 22
    .else
        _wipe_stack 0, MASKS, 8
        _wipe_range 1, 15
    .endif
    .if FRAME
        leave
    .endif
    _return
.endm

// Multiplies the low half of each lane of TEMP by 0x87 or 0x86.
.macro _reduce factor
    .if VL == 64
        vpclmulqdq $16*(0x87-\factor), {constants}+{modulus}(%rip), TEMP, TEMP
    .else
        vpclmulqdq $16*(0x87-\factor), MODULUS, TEMP, TEMP
    .endif
.endm

// AVX-512: sets `out` to what `mask` keeps as it advances, and TEMP to the reduction of the rest.
.macro _split_advance mask, out
    vpsrldq $16-LANES, \mask, TEMP
    _reduce 0x87
    vpslldq $LANES, \mask, \out
.endm

// Sets `out` to the masks of a first pass's vector `i`, given T[0] in every lane of `first`, and
// its halves exchanged in `swapped`. AVX-512 adds `last_key`. All three may be in memory.
//
// Multiplying by x^k, for k up to 56, is a 128-bit rotation plus 0x86 times the bits that wrapped.
.macro _first_mask i, out, first, swapped, last_key
    _move \swapped, TEMP
    _move \first, \out
    vpsrlvq {constants}+{complements}+\i*VL(%rip), TEMP, TEMP
    vpsllvq {constants}+{exponents}+\i*VL(%rip), \out, \out
    .if VL == 64
        _xor3 \last_key, TEMP, \out
    .else
        _xor TEMP, \out, \out
    .endif
    _reduce 0x86
    _xor TEMP, \out, \out
.endm

// Stores RUNNING as mask `i` of the array at `masks`, and doubles it. SIGNS is shifted alongside,
// which halves the chain: for a pass's length no carry can reach a top bit.
.macro _double_mask i, masks
    .if \i == 0
        pshufd $0x5f, RUNNING, SIGNS
    .endif
    movdqa RUNNING, \i*VL(\masks)
    movdqa SIGNS, TEMP
    paddd SIGNS, SIGNS
    psrad $31, TEMP
    paddq RUNNING, RUNNING
    pand CARRIES, TEMP
    pxor TEMP, RUNNING
.endm

// Sets a first pass's vector `i`: in MASK`i`, or below AVX-512 in the array at `masks`. The other
// arguments are those of `_first_mask`. Vectors are set in order.
.macro _start_mask i, masks, first, swapped, last_key
    .if VL == 64
        _first_mask \i, MASK\i, \first, \swapped, \last_key
    .elseif VL == 32
        _first_mask \i, ROUND_KEY, \first, \swapped
        _move ROUND_KEY, \i*VL(\masks)
    .else
        .if \i == 0
            movdqa \first, RUNNING
        .endif
        _double_mask \i, \masks
    .endif
.endm

.macro _before_full_passes
    .if VL == 64
        _split_advance LAST_KEY, DRIFT
        _xor3 TEMP, LAST_KEY, DRIFT
    .else
        lea PASS(%rsp), SPARE_MASKS
    .endif
.endm

.macro _after_full_passes
    .if VL < 64
        _wipe_stack 0, SPARE_MASKS, 8
    .endif
.endm

.macro _enter i, text, state
    .if VL == 64
        _move \text, \state
        _xor3 MASK\i, FIRST_KEY, \state
    .else
        _xor_memory \text, FIRST_KEY, \state
        _xor \i*VL(MASKS), \state, \state
    .endif
.endm

// AVX2 reduces with shifts, for four vectors at once: on Zen 3 each vpclmulqdq would stall an AES
// unit for several turns. What vectors `i` to `i` + 3 lose are four 16-bit windows on the top word
// of vector `i`, and each product fits in a word of REDUCTIONS.
.macro _advance_without_multiplier i
    vmovdqa \i*VL(MASKS), ROUND_KEY
    .if \i % 4 == 0
        vpshufd $0xff, ROUND_KEY, TEMP
        vpsllvd {constants}+{windows}(%rip), TEMP, TEMP
        vpsrld $16, TEMP, TEMP
        vpslld $7, TEMP, REDUCTIONS
        vpxor TEMP, REDUCTIONS, REDUCTIONS
        .rept 2
            vpaddd TEMP, TEMP, TEMP
            vpxor TEMP, REDUCTIONS, REDUCTIONS
        .endr
    .endif
    vpshufb {constants}+{one_word}+(\i%4)*VL(%rip), REDUCTIONS, TEMP
    vpslldq $2, ROUND_KEY, ROUND_KEY
    vpxor TEMP, ROUND_KEY, ROUND_KEY
    vmovdqa ROUND_KEY, \i*VL(SPARE_MASKS)
.endm

.macro _prepare i
    .if VL < 64 && RESTART
        _restart_mask \i, SPARE_MASKS
    .elseif VL == 16
        _double_mask \i, SPARE_MASKS
    .elseif VL == 32
        _advance_without_multiplier \i
    .endif
.endm

.macro _leave i, text, state, full
    .if VL == 64
        _last_round MASK\i, \state
        .if RESTART
            _restart_mask \i
        .elseif \full
            _split_advance MASK\i, MASK\i
            _xor3 TEMP, DRIFT, MASK\i
        .endif
    .else
        _last_round LAST_KEY, \state
        _xor \i*VL(MASKS), \state, \state
        .if \full && \i == 7
            xchg MASKS, SPARE_MASKS
        .endif
    .endif
.endm

.macro _tweak_round slot, unused
    _broadcast {tweak_keys}+16*\slot(KEYS), TEMP
    _op aesenc, TEMP, V0, V0
.endm

// Encrypts each lane of V0 under the tweak key. Clobbers TEMP.
.macro _encrypt_tweaks
    _broadcast {tweak_keys}(KEYS), TEMP
    _xor TEMP, V0, V0
    _each_round {tweak_keys}, _tweak_round
    _broadcast {tweak_keys}+LAST_SLOT(KEYS), TEMP
    _op aesenclast, TEMP, V0, V0
.endm

.macro _forget_masks
    .irp name, _xts_roles, _open_frame, _wipe_stack, _close_frame, _reduce, _split_advance
        .purgem \name
    .endr
    .irp name, _first_mask, _start_mask, _before_full_passes, _after_full_passes, _enter, _prepare
        .purgem \name
    .endr
    .irp name, _double_mask, _advance_without_multiplier, _leave, _tweak_round, _encrypt_tweaks
        .purgem \name
    .endr
.endm
