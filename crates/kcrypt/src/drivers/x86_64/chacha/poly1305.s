// Poly1305 (RFC 8439, section 2.5) on the integer units: h = (h + block + 2^128) r mod 2^130 - 5.
//
// With r = r0 + 2^64 r1, clamping makes r1 a multiple of 4, so 2^128 r1 = 5 r1 / 4 =: f, and
//
//     h r = (h0 r0 + h1 f) + 2^64 (h0 r1 + h1 r0 + h2 f) + 2^128 h2 r0.
//
// r0 and r1 are below 2^60 and h2 is at most 6 once a block is added, so no sum below overflows.

// Derives f from the clamped key in the frame.
.macro _poly_prepare r1
    mov     \r1, %rax
    shr     $2, %rax
    add     \r1, %rax
    mov     %rax, .Lr1_folded(%rbp)
.endm

// Starts a hash whose key is the first 32 bytes of the keystream.
.macro _poly_start
    .if VL == 64
        vmovdqu ROW_A0_Y, .Lr0(%rbp)
    .else
        _move ROW_A0_X, .Lr0(%rbp)
        _move ROW_B0_X, .Lpad(%rbp)
    .endif
    movabs  $(0x0ffffffc0fffffff), TMP0
    lea     -3(TMP0), TMP1
    and     .Lr0(%rbp), TMP0
    and     .Lr1(%rbp), TMP1
    mov     TMP0, .Lr0(%rbp)
    mov     TMP1, .Lr1(%rbp)
    _poly_prepare TMP1
    xor     HASH0, HASH0
    xor     HASH1, HASH1
    xor     HASH2, HASH2
.endm

// Continues the hash of the `Poly1305` at \state.
.macro _poly_resume state
    mov     {poly_r}(\state), TMP1
    mov     {poly_r}+8(\state), TMP2
    mov     TMP1, .Lr0(%rbp)
    mov     TMP2, .Lr1(%rbp)
    _poly_prepare TMP2
    mov     {poly_hash}(\state), HASH0
    mov     {poly_hash}+8(\state), HASH1
    mov     {poly_hash}+16(\state), HASH2
.endm

.macro _poly_suspend state
    _poly_reduce
    mov     HASH0, {poly_hash}(\state)
    mov     HASH1, {poly_hash}+8(\state)
    mov     HASH2, {poly_hash}+16(\state)
.endm

// Takes the bits from 2^130 up out of the hash, and leaves five times them in TMP0.
.macro _poly_take_excess
    mov     HASH2, TMP0
    mov     HASH2, %rax
    shr     $(2), TMP0
    and     $-4, %rax
    and     $(3), HASH2
    add     %rax, TMP0
.endm

.macro _poly_add low, high, top
    add     \low, HASH0
    adc     \high, HASH1
    adc     \top, HASH2
.endm

// Brings HASH2 down to at most 4.
.macro _poly_reduce
    _poly_take_excess
    _poly_add TMP0, $(0), $(0)
.endm

// Hashes the block whose halves are \low and \high. Clobbers the scratch. The last product is only
// reduced now, so that the block can be added while its excess is being worked out.
.macro _poly_block low, high
    _poly_take_excess
    _poly_add \low, \high, $1
    _poly_add TMP0, $0, $0
    // TMP0:HASH0 = h0 r0 + h1 f, and TMP2:HASH1 = h0 r1 + h1 r0.
    .if VL == 16
        mov     .Lr1(%rbp), %rax
        mul     HASH0
        mov     %rax, TMP1
        mov     %rdx, TMP2
        mov     .Lr0(%rbp), %rax
        mul     HASH0
        mov     %rax, HASH0
        mov     %rdx, TMP0
        mov     .Lr1_folded(%rbp), %rax
        mul     HASH1
        add     %rax, HASH0
        adc     %rdx, TMP0
        mov     .Lr0(%rbp), %rax
        mul     HASH1
        mov     %rax, HASH1
        add     TMP1, HASH1
        adc     %rdx, TMP2
    .else
        mov     HASH0, %rdx
        mulx    .Lr0(%rbp), HASH0, TMP0
        mulx    .Lr1(%rbp), TMP1, TMP2
        mov     HASH1, %rdx
        mulx    .Lr1_folded(%rbp), %rax, HASH1
        add     %rax, HASH0
        adc     HASH1, TMP0
        mulx    .Lr0(%rbp), HASH1, %rax
        add     TMP1, HASH1
        adc     %rax, TMP2
    .endif
    mov     .Lr1_folded(%rbp), TMP1
    imul    HASH2, TMP1
    imul    .Lr0(%rbp), HASH2
    add     TMP1, TMP0
    add     TMP0, HASH1
    adc     TMP2, HASH2
.endm

.macro _poly_next_block
    _poly_block (UNHASHED), 8(UNHASHED)
    add     $(16), UNHASHED
.endm

// Loads the COUNT bytes at UNHASHED, 1 to 15, into TMP2:TMP1, padded with zeros.
.macro _poly_load_partial
    xor     TMP2, TMP2
    cmp     $(8), COUNT
    jbe     .Lone_word\@
    mov     (UNHASHED), TMP1
    mov     -8(UNHASHED,COUNT), TMP2
    imul    $-8, COUNT, TMP0            // the overlap in bits, modulo 64
    shr     %cl, TMP2
    jmp     .Lloaded\@
.Lone_word\@:
    cmp     $(4), COUNT
    jb      .Lfew_bytes\@
    mov     -4(UNHASHED,COUNT), %eax
    lea     -32(,COUNT,8), TMP0
    shl     %cl, %rax
    mov     (UNHASHED), %edx
    or      %rdx, %rax
    mov     %rax, TMP1
    jmp     .Lloaded\@
.Lfew_bytes\@:
    xor     TMP1, TMP1
.Lnext_byte\@:
    movzbl  -1(UNHASHED,COUNT), %eax
    shl     $(8), TMP1
    or      %rax, TMP1
    dec     COUNT
    jnz     .Lnext_byte\@
.Lloaded\@:
.endm

// The subroutine `absorb`: hashes the COUNT bytes at UNHASHED, padded with zeros to whole blocks.
// Clobbers both and the scratch, and with IFMA also zmm16 to zmm31, k1 and k2.
.macro _poly_absorb
    .if VL == 64
        cmp     $.Lifma_break_even, COUNT
        jae     .Lvectors\@
    .endif
    sub     $(16), COUNT
    jb      .Lpartial\@
    .p2align 4
.Lwhole\@:
    _poly_next_block
    sub     $(16), COUNT
    jae     .Lwhole\@
.Lpartial\@:
    add     $(16), COUNT
    jz      .Ldone\@
    _poly_load_partial
    _poly_block TMP1, TMP2
.Ldone\@:
    ret
    .if VL == 64
.Lvectors\@:
        _ifma_absorb
        ret
    .endif
.endm

// Writes (h mod 2^130 - 5) + pad to the 16 bytes at \tag. Once below twice the modulus, h is
// either the remainder already or h + 5 reaches 2^130.
.macro _poly_finish tag
    _poly_reduce
    mov     HASH0, %rax
    mov     HASH1, %rdx
    add     $5, %rax
    adc     $0, %rdx
    adc     $0, HASH2
    cmp     $4, HASH2
    cmovae  %rax, HASH0
    cmovae  %rdx, HASH1
    add     .Lpad(%rbp), HASH0
    adc     .Lpad+8(%rbp), HASH1
    // One store, so that the caller's 16-byte load can be forwarded from it.
    _plain movq, HASH0, %xmm0
    _plain movq, HASH1, %xmm1
    _op punpcklqdq, %xmm1, %xmm0, %xmm0
    _plain movdqu, %xmm0, (\tag)
.endm

.macro _forget_poly1305
    .irp name, prepare, start, resume, suspend, take_excess, add, reduce
        .purgem _poly_\name
    .endr
    .irp name, block, next_block, load_partial, absorb, finish
        .purgem _poly_\name
    .endr
.endm
