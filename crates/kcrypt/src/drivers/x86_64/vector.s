// One vocabulary for three vector widths. A function starts with `kcrypt_tier` and ends with
// `kcrypt_return`. Every symbol starts with the private prefix of asm.rs, which comments leave out.
//
// Operands are in AT&T order, destination last. Under SSE, which has only two operands:
//  - `kcrypt_op x, a, out` copies `a` to `out` first unless both are spelled alike, so `x` is not
//    `out`;
//  - a memory operand is 16-byte aligned, unless the macro says that it may have any alignment.
//
// A macro without parameters writes an immediate as `$(16)`. For Mach-O the assembler would
// otherwise read `$16` as argument 1 followed by a 6.

// Names vector register `n`: `name` at full width, `name_X` and `name_Y` as xmm and ymm.
.macro kcrypt_alias name, n
    .set \name\()_X, %xmm\n
    .set \name\()_Y, %ymm\n
    .if {L}VL == 16
        .set \name, %xmm\n
    .elseif {L}VL == 32
        .set \name, %ymm\n
    .else
        .set \name, %zmm\n
    .endif
.endm

// Selects the tier by its vector length in bytes: 16 (SSE), 32 (AVX2) or 64 (AVX-512).
// Defines VL, LANES (blocks in a vector), and V0, V0_X, V0_Y and so on up to V31.
.macro kcrypt_tier length
    .set {L}VL, \length
    .set {L}LANES, {L}VL / 16
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        kcrypt_alias {L}V\n, \n
    .endr
.endm

// out = a INSN x, for an instruction named as in SSE: `kcrypt_op aesenc, KEY, V0, V0`.
.macro kcrypt_op insn, x, a, out
    .if {L}VL == 16
        .ifnc \a, \out
            movdqa \a, \out
        .endif
        \insn \x, \out
    .else
        v\insn \x, \a, \out
    .endif
.endm

// The same with an immediate: `kcrypt_op_imm pclmulqdq, 0x11, H, V0, V1`.
.macro kcrypt_op_imm insn, imm, x, a, out
    .if {L}VL == 16
        .ifnc \a, \out
            movdqa \a, \out
        .endif
        \insn $(\imm), \x, \out
    .else
        v\insn $(\imm), \x, \a, \out
    .endif
.endm

// An instruction with the same operands in every encoding: `kcrypt_plain pshufd, $0x4e, V0, V1`.
.macro kcrypt_plain insn, operands:vararg
    .if {L}VL == 16
        \insn \operands
    .else
        v\insn \operands
    .endif
.endm

.macro kcrypt_xor x, a, out
    .if {L}VL == 64
        vpxord \x, \a, \out
    .else
        kcrypt_op pxor, \x, \a, \out
    .endif
.endm

.macro kcrypt_and x, a, out
    .if {L}VL == 64
        vpandd \x, \a, \out
    .else
        kcrypt_op pand, \x, \a, \out
    .endif
.endm

// out ^= x ^ y. Only `x` may be in memory.
.macro kcrypt_xor3 x, y, out
    .if {L}VL == 64
        vpternlogd $0x96, \x, \y, \out
    .else
        kcrypt_xor \x, \out, \out
        kcrypt_xor \y, \out, \out
    .endif
.endm

// A copy, load or store, at any alignment.
.macro kcrypt_move from, to
    .if {L}VL == 64
        vmovdqu64 \from, \to
    .else
        kcrypt_plain movdqu, \from, \to
    .endif
.endm

// out = a ^ memory, at any alignment. If `a` is `out`, SSE clobbers `scratch`.
.macro kcrypt_xor_memory memory, a, out, scratch
    .if {L}VL > 16
        kcrypt_xor \memory, \a, \out
    .else
        .ifc \a, \out
            movdqu \memory, \scratch
            pxor \scratch, \out
        .else
            movdqu \memory, \out
            pxor \a, \out
        .endif
    .endif
.endm

// Loads a block, at any alignment, into every lane of a full-width register.
.macro kcrypt_broadcast memory, out
    .if {L}VL == 16
        movdqu \memory, \out
    .elseif {L}VL == 32
        vbroadcasti128 \memory, \out
    .else
        vbroadcasti32x4 \memory, \out
    .endif
.endm

// Copies the first lane of the register called `name` (see `kcrypt_alias`) to its others.
.macro kcrypt_spread name
    .if {L}VL == 32
        vinserti128 $1, \name\()_X, \name, \name
    .elseif {L}VL == 64
        vshufi32x4 $0, \name, \name, \name
    .endif
.endm

// Loads a block that the caller may have just written in halves. One 16-byte load could not be
// forwarded from two stores, and would wait for both to reach the cache.
.macro kcrypt_load_halves base, xmm
    kcrypt_plain movq, (\base), \xmm
    kcrypt_op movhps, 8(\base), \xmm, \xmm
.endm

// AVX-512: sets the low `len` bits of mask register `k`, for `len` up to 255; 64 or more sets all.
// `len` and `scratch` are 64-bit registers.
.macro kcrypt_byte_mask len, k, scratch
    mov $-1, \scratch
    bzhi \len, \scratch, \scratch
    kmovq \scratch, \k
.endm

// Loads the %rcx bytes at `base`, 1 to 15 of them, into `xmm`, padded with zeros. Two loads overlap
// in the middle, so that no other byte is touched. Clobbers %rcx, and leaves data
// in %rax. (AVX-512 has `kcrypt_byte_mask` instead.)
.macro kcrypt_load_partial base, xmm
    cmp $8, %ecx
    jbe {L}up_to_8\@
    kcrypt_plain movq, (\base), \xmm
    mov -8(\base,%rcx), %rax
    neg %ecx
    shl $3, %ecx
    shr %cl, %rax                       // by 8 * (16 - len), modulo 64
    kcrypt_op_imm pinsrq, 1, %rax, \xmm, \xmm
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
    kcrypt_plain movq, %rax, \xmm
{L}loaded\@:
.endm

// Stores the first %rcx bytes of `xmm`, 1 to 15 of them, at `base`. Clobbers `base`, and leaves
// data in %rax.
.macro kcrypt_store_partial xmm, base
    kcrypt_plain movq, \xmm, %rax
    test $8, %cl
    jz {L}four\@
    mov %rax, (\base)
    add $8, \base
    kcrypt_plain pextrq, $1, \xmm, %rax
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

// Zeroes vector registers, by number, at their full width. It is cheaper than vzeroall.
.macro kcrypt_wipe numbers:vararg
    .irp n, \numbers
        .if {L}VL == 16
            pxor %xmm\n, %xmm\n
        .elseif \n < 16
            vpxor %xmm\n, %xmm\n, %xmm\n
        .else
            vpxord %xmm\n, %xmm\n, %xmm\n
        .endif
    .endr
.endm

.macro kcrypt_wipe_range first, last
    .irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        .if \i >= \first && \i <= \last
            kcrypt_wipe \i
        .endif
    .endr
.endm

.macro kcrypt_return
    .if {L}VL > 16
        vzeroupper
    .endif
    kcrypt_pop_frame_and_return
.endm

// Asks for `lines` cache lines from `offset(base)` on. It reads nothing and cannot fault.
.macro kcrypt_prefetch offset, base, lines
    .set {L}LINE, 0
    .rept \lines
        prefetcht0 \offset+64*{L}LINE(\base)
        .set {L}LINE, {L}LINE + 1
    .endr
.endm

// How far ahead a long text is asked for. The CPU's own prefetching starts afresh on each page.
.set {L}LOOK_AHEAD, 2048

.macro kcrypt_forget_vector
    .irp name, prefetch, alias, tier, op, op_imm, plain, xor, and, xor3, move, xor_memory, broadcast
        .purgem kcrypt_\name
    .endr
    .irp name, spread, load_halves, byte_mask, load_partial, store_partial, wipe, wipe_range, return
        .purgem kcrypt_\name
    .endr
.endm
