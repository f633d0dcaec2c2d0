// Loads and stores of less than a vector, which touch no byte outside their buffer.
//
// With HAS_MASKS they are masked. Otherwise they go through %rax, in pieces.
//
// A masked access whose unused bytes lie in an absent page does not fault, but takes hundreds of
// cycles. So one that starts in a page's last 64 bytes is aimed to end with its data instead, and
// the bytes are rotated into place.

// Makes the mask of a vector's first `len` bytes.
//   Takes:    `len`: a 64-bit register, up to 255; 64 or more sets every bit
//   Gives:    mask register `k`
//   Clobbers: `scratch`, a 64-bit register
.macro {M}byte_mask len, k, scratch
    mov $-1, \scratch
    bzhi \len, \scratch, \scratch
    kmovq \scratch, \k
.endm

// Sets the zero flag if the address in `base` is in a page's last 64 bytes.
//   Clobbers: %rax
.macro {M}test_page_end base
    lea 64(\base), %eax
    test $0xfc0, %eax
.endm

// Rotates a named zmm register down by `count` bytes, modulo 64: by whole words, and then the rest.
//   Clobbers: the named registers `t` and `u`, %rax
.macro {M}rotate_bytes count, x, t, u
    movabs $0x0706050403020100, %rax
    vmovq %rax, \t\()_X
    vpmovzxbq \t\()_X, \t
    vpbroadcastq \count, \u
    vpsrlq $3, \u, \u
    vpaddq \u, \t, \t
    valignq $1, \t, \t, \u
    vpermq \x, \u, \u                   // the word after each
    vpermq \x, \t, \x
    lea (,\count,8), %eax
    and $63, %eax
    vpbroadcastq %rax, \t
    vpsrlvq \t, \x, \x
    neg %eax
    add $64, %eax
    vpbroadcastq %rax, \t
    vpsllvq \t, \u, \u
    vporq \u, \x, \x
.endm

// Makes the mask of a zmm register's last `len` bytes, 1 to 64.
//   Gives:    %k3, and `len` negated
//   Clobbers: %rax
.macro {M}end_mask len
    neg \len
    mov $-1, %rax
    shlx \len, %rax, %rax
    kmovq %rax, %k3
.endm

// Loads the first bytes of a zmm register.
//   Takes:    `len` bytes at `base`, 1 to 64, and their mask in %k1
//   Gives:    `out`, padded with zeros
//   Clobbers: the named registers `t` and `u`, %rax, %k3
.macro {M}load_masked base, len, out, t, u
    {M}test_page_end \base
    jnz {L}mid_page\@
    {M}end_mask \len
    mov \base, %rax
    sub \len, %rax
    vmovdqu8 -64(%rax), \out{{%k3}}{{z}}
    {M}rotate_bytes \len, \out, \t, \u
    neg \len
    jmp {L}loaded\@
{L}mid_page\@:
    vmovdqu8 (\base), \out{{%k1}}{{z}}
{L}loaded\@:
.endm

// Stores them.
//   Takes:    `len`, 1 to 64, and its mask in %k1
//   Gives:    that many bytes of `vector` at `base`
//   Clobbers: `vector`, the named registers `t` and `u`, %rax, %k3
.macro {M}store_masked vector, base, len, t, u
    {M}test_page_end \base
    jnz {L}mid_page\@
    {M}rotate_bytes \len, \vector, \t, \u
    {M}end_mask \len
    neg \len
    vmovdqu8 \vector, -64(\base,\len){{%k3}}
    jmp {L}stored\@
{L}mid_page\@:
    vmovdqu8 \vector, (\base){{%k1}}
{L}stored\@:
.endm

// Loads part of a block, as two loads that overlap in the middle.
//   Takes:    %rcx: 1 to 15 bytes, at `base`
//   Gives:    `xmm`, padded with zeros
//   Clobbers: %rcx, and %rax, which is left with data
.macro {M}load_partial base, xmm
    cmp $8, %ecx
    jbe {L}up_to_8\@
    {M}insn movq, (\base), \xmm
    mov -8(\base,%rcx), %rax
    neg %ecx
    shl $3, %ecx
    shr %cl, %rax                       // by 8 * (16 - len), modulo 64
    {M}op_imm pinsrq, 1, %rax, \xmm, \xmm
    jmp {L}loaded\@
{L}up_to_8\@:
    cmp $4, %ecx
    jb {L}up_to_3\@
    mov -4(\base,%rcx), %eax
    lea -32(,%rcx,8), %ecx
    shl %cl, %rax
    mov (\base), %ecx
    jmp {L}merge\@
{L}up_to_3\@:
    movzbl (\base), %eax
    cmp $2, %ecx
    jb {L}to_vector\@
    movzwl -2(\base,%rcx), %eax
    lea -16(,%rcx,8), %ecx
    shl %cl, %eax
    movzbl (\base), %ecx
{L}merge\@:
    or %rcx, %rax
    xor %ecx, %ecx
{L}to_vector\@:
    {M}insn movq, %rax, \xmm
{L}loaded\@:
.endm

// Stores part of a block.
//   Takes:    %rcx: 1 to 15 bytes, the first of `xmm`
//   Gives:    those bytes at `base`
//   Clobbers: `base`, and %rax, which is left with data
.macro {M}store_partial xmm, base
    {M}insn movq, \xmm, %rax
    test $8, %cl
    jz {L}four\@
    mov %rax, (\base)
    add $8, \base
    {M}insn pextrq, $1, \xmm, %rax
{L}four\@:
    test $4, %cl
    jz {L}two\@
    mov %eax, (\base)
    add $4, \base
    shr $32, %rax
{L}two\@:
    test $2, %cl
    jz {L}one\@
    mov %ax, (\base)
    add $2, \base
    shr $16, %eax
{L}one\@:
    test $1, %cl
    jz {L}stored\@
    mov %al, (\base)
{L}stored\@:
.endm

// Stores part of the named register `vector`, at a width of 16 or 32.
//   Takes:    `len`: 1 to VL - 1
//   Gives:    that many bytes at `base`
//   Clobbers: `vector`, `base`, %rcx, and %rax, which is left with data
.macro {M}store_last vector, base, len
    mov \len, %rcx
    .if {L}VL == 32
        cmp $16, %ecx
        jb {L}partial_block\@
        vmovdqu \vector\()_X, (\base)
        and $15, %ecx
        jz {L}stored\@
        vextracti128 $1, \vector, \vector\()_X
        add $16, \base
    .endif
{L}partial_block\@:
    {M}store_partial \vector\()_X, \base
{L}stored\@:
.endm
