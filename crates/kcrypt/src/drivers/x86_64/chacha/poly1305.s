// Poly1305 (RFC 8439, section 2.5) on the integer units: h = (h + block + 2^128) r mod 2^130 - 5.
//
// With r = r0 + 2^64 r1, clamping makes r1 a multiple of 4, so 2^128 r1 = 5 r1 / 4 =: f, and
//
//     h r = (h0 r0 + h1 f) + 2^64 (h0 r1 + h1 r0 + h2 f) + 2^128 h2 r0.
//
// r0 and r1 are below 2^60 and h2 is at most 6 once a block is added, so no sum below overflows.
//
// frame.s has the register map.

// mulx is BMI2, which a tier of 16 bytes need not have.
.set {L}HAS_MULX, {L}VL > 16

// Derives f from the clamped `r1`.
//   Gives:    r1_folded, in the frame
//   Clobbers: %rax
.macro {M}poly_prepare r1
    mov     \r1, %rax
    shr     $2, %rax
    add     \r1, %rax
    mov     %rax, {L}r1_folded(%rbp)
.endm

// Starts a hash.
//   Takes:    its key: the first 32 bytes of the keystream
//   Gives:    the key in the frame, and a hash of zero
//   Clobbers: the scratch
.macro {M}poly_start
    .if {L}VL == 64
        vmovdqu {L}ROW_A0_Y, {L}r0(%rbp)
    .else
        {M}move {L}ROW_A0_X, {L}r0(%rbp)
        {M}move {L}ROW_B0_X, {L}pad(%rbp)
    .endif
    movabs  $(0x0ffffffc0fffffff), {L}TMP0
    lea     -3({L}TMP0), {L}TMP1
    and     {L}r0(%rbp), {L}TMP0
    and     {L}r1(%rbp), {L}TMP1
    mov     {L}TMP0, {L}r0(%rbp)
    mov     {L}TMP1, {L}r1(%rbp)
    {M}poly_prepare {L}TMP1
    xor     {L}HASH0, {L}HASH0
    xor     {L}HASH1, {L}HASH1
    xor     {L}HASH2, {L}HASH2
.endm

// Continues the hash of the `Poly1305` at `state`.
//   Gives:    r in the frame, and the hash
//   Clobbers: the scratch
.macro {M}poly_resume state
    mov     {poly_r}(\state), {L}TMP1
    mov     {poly_r}+8(\state), {L}TMP2
    mov     {L}TMP1, {L}r0(%rbp)
    mov     {L}TMP2, {L}r1(%rbp)
    {M}poly_prepare {L}TMP2
    mov     {poly_hash}(\state), {L}HASH0
    mov     {poly_hash}+8(\state), {L}HASH1
    mov     {poly_hash}+16(\state), {L}HASH2
.endm

// Writes the hash back to it.
//   Clobbers: the scratch
.macro {M}poly_suspend state
    {M}poly_reduce
    mov     {L}HASH0, {poly_hash}(\state)
    mov     {L}HASH1, {poly_hash}+8(\state)
    mov     {L}HASH2, {poly_hash}+16(\state)
.endm

// Removes the bits from 2^130 up from the hash.
//   Gives:    five times them in TMP0
.macro {M}poly_split_excess
    mov     {L}HASH2, {L}TMP0
    shr     $(2), {L}TMP0
    and     $(3), {L}HASH2
    lea     ({L}TMP0,{L}TMP0,4), {L}TMP0
.endm

// Adds three words to the hash.
.macro {M}poly_add low, high, top
    add     \low, {L}HASH0
    adc     \high, {L}HASH1
    adc     \top, {L}HASH2
.endm

// Brings HASH2 down to at most 4.
//   Clobbers: TMP0
.macro {M}poly_reduce
    {M}poly_split_excess
    {M}poly_add {L}TMP0, $(0), $(0)
.endm

// Hashes the block whose halves are `low` and `high`. The last product is only reduced now, so that
// the block can be added while its excess is being worked out.
//   Clobbers: the scratch
.macro {M}poly_block low, high
    {M}poly_split_excess
    {M}poly_add \low, \high, $1
    {M}poly_add {L}TMP0, $0, $0
    // TMP0:HASH0 = h0 r0 + h1 f, and TMP2:HASH1 = h0 r1 + h1 r0.
    .if !{L}HAS_MULX
        mov     {L}r1(%rbp), %rax
        mul     {L}HASH0
        mov     %rax, {L}TMP1
        mov     %rdx, {L}TMP2
        mov     {L}r0(%rbp), %rax
        mul     {L}HASH0
        mov     %rax, {L}HASH0
        mov     %rdx, {L}TMP0
        mov     {L}r1_folded(%rbp), %rax
        mul     {L}HASH1
        add     %rax, {L}HASH0
        adc     %rdx, {L}TMP0
        mov     {L}r0(%rbp), %rax
        mul     {L}HASH1
        mov     %rax, {L}HASH1
        add     {L}TMP1, {L}HASH1
        adc     %rdx, {L}TMP2
    .else
        mov     {L}HASH0, %rdx
        mulx    {L}r0(%rbp), {L}HASH0, {L}TMP0
        mulx    {L}r1(%rbp), {L}TMP1, {L}TMP2
        mov     {L}HASH1, %rdx
        mulx    {L}r1_folded(%rbp), %rax, {L}HASH1
        add     %rax, {L}HASH0
        adc     {L}HASH1, {L}TMP0
        mulx    {L}r0(%rbp), {L}HASH1, %rax
        add     {L}TMP1, {L}HASH1
        adc     %rax, {L}TMP2
    .endif
    mov     {L}r1_folded(%rbp), {L}TMP1
    imul    {L}HASH2, {L}TMP1
    imul    {L}r0(%rbp), {L}HASH2
    add     {L}TMP1, {L}TMP0
    add     {L}TMP0, {L}HASH1
    adc     {L}TMP2, {L}HASH2
.endm

// Hashes the block at UNHASHED, and moves past it.
//   Clobbers: the scratch
.macro {M}poly_next_block
    {M}poly_block ({L}UNHASHED), 8({L}UNHASHED)
    add     $(16), {L}UNHASHED
.endm

// Loads part of a block.
//   Takes:    COUNT bytes at UNHASHED, 1 to 15
//   Gives:    TMP2:TMP1, padded with zeros
//   Clobbers: COUNT, the rest of the scratch
.macro {M}poly_load_partial
    xor     {L}TMP2, {L}TMP2
    cmp     $(8), {L}COUNT
    jbe     {L}one_word\@
    mov     ({L}UNHASHED), {L}TMP1
    mov     -8({L}UNHASHED,{L}COUNT), {L}TMP2
    imul    $-8, {L}COUNT, {L}TMP0      // the overlap in bits, modulo 64
    shr     %cl, {L}TMP2
    jmp     {L}loaded\@
{L}one_word\@:
    cmp     $(4), {L}COUNT
    jb      {L}few_bytes\@
    mov     -4({L}UNHASHED,{L}COUNT), %eax
    lea     -32(,{L}COUNT,8), {L}TMP0
    shl     %cl, %rax
    mov     ({L}UNHASHED), %edx
    or      %rdx, %rax
    mov     %rax, {L}TMP1
    jmp     {L}loaded\@
{L}few_bytes\@:
    xor     {L}TMP1, {L}TMP1
{L}next_byte\@:
    movzbl  -1({L}UNHASHED,{L}COUNT), %eax
    shl     $(8), {L}TMP1
    or      %rax, {L}TMP1
    dec     {L}COUNT
    jnz     {L}next_byte\@
{L}loaded\@:
.endm

// The subroutine `absorb`.
//   Takes:    COUNT bytes at UNHASHED, which are padded with zeros to whole blocks
//   Gives:    the hash
//   Clobbers: both of those, the scratch; with IFMA also zmm16 to zmm31, %k1, %k3
.macro {M}poly_absorb
    .if {L}HAS_IFMA
        cmp     ${L}ifma_break_even, {L}COUNT
        jae     {L}vectors\@
    .endif
    sub     $(16), {L}COUNT
    jb      {L}partial\@
    .p2align 4
{L}whole\@:
    {M}poly_next_block
    sub     $(16), {L}COUNT
    jae     {L}whole\@
{L}partial\@:
    add     $(16), {L}COUNT
    jz      {L}done\@
    {M}poly_load_partial
    {M}poly_block {L}TMP1, {L}TMP2
{L}done\@:
    {M}ret
    .if {L}HAS_IFMA
{L}vectors\@:
        {M}ifma_absorb
        {M}ret
    .endif
.endm

// Writes (h mod 2^130 - 5) + pad to the 16 bytes at `tag`. Once below twice the modulus, h is
// either the remainder already or h + 5 reaches 2^130.
//   Clobbers: the hash, the scratch, xmm0, xmm1
.macro {M}poly_finish tag
    {M}poly_reduce
    mov     {L}HASH0, %rax
    mov     {L}HASH1, %rdx
    add     $5, %rax
    adc     $0, %rdx
    adc     $0, {L}HASH2
    cmp     $4, {L}HASH2
    cmovae  %rax, {L}HASH0
    cmovae  %rdx, {L}HASH1
    add     {L}pad(%rbp), {L}HASH0
    adc     {L}pad+8(%rbp), {L}HASH1
    // One store, so that the caller's 16-byte load can be forwarded from it.
    {M}insn movq, {L}HASH0, %xmm0
    {M}insn movq, {L}HASH1, %xmm1
    {M}op punpcklqdq, %xmm1, %xmm0, %xmm0
    {M}insn movdqu, %xmm0, (\tag)
.endm
