// Loads and stores of less than a vector, which touch no byte outside their buffer.
//
// With HAS_MASKS they are masked. Otherwise they go through %rax, in pieces.

// Makes the mask of a vector's first `len` bytes.
//   Takes:    `len`: a 64-bit register, up to 255; 64 or more sets every bit
//   Gives:    mask register `k`
//   Clobbers: `scratch`, a 64-bit register
.macro {M}byte_mask len, k, scratch
    mov $-1, \scratch
    bzhi \len, \scratch, \scratch
    kmovq \scratch, \k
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
