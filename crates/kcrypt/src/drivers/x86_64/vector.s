// One vocabulary for three vector widths. A function starts with `_tier` and ends with `_return`.
//
// Operands are in AT&T order, destination last. Under SSE, which has only two operands:
//  - `_op x, a, out` copies `a` to `out` first unless both are spelled alike, so `x` is not `out`;
//  - a memory operand is 16-byte aligned, unless the macro says that it may have any alignment.
//
// A macro without parameters writes an immediate as `$(16)`. For Mach-O the assembler would
// otherwise read `$16` as argument 1 followed by a 6.

// Names vector register `n`: `name` at full width, `name_X` and `name_Y` as xmm and ymm.
.macro _alias name, n
    .set \name\()_X, %xmm\n
    .set \name\()_Y, %ymm\n
    .if VL == 16
        .set \name, %xmm\n
    .elseif VL == 32
        .set \name, %ymm\n
    .else
        .set \name, %zmm\n
    .endif
.endm

// Selects the tier by its vector length in bytes: 16 (SSE), 32 (AVX2) or 64 (AVX-512).
// Defines VL, LANES (blocks in a vector), and V0, V0_X, V0_Y and so on up to V31.
.macro _tier length
    .set VL, \length
    .set LANES, VL / 16
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        _alias V\n, \n
    .endr
.endm

// out = a INSN x, for an instruction named as in SSE: `_op aesenc, KEY, V0, V0`.
.macro _op insn, x, a, out
    .if VL == 16
        .ifnc \a, \out
            movdqa \a, \out
        .endif
        \insn \x, \out
    .else
        v\insn \x, \a, \out
    .endif
.endm

// The same with an immediate: `_op_imm pclmulqdq, 0x11, H, V0, V1`.
.macro _op_imm insn, imm, x, a, out
    .if VL == 16
        .ifnc \a, \out
            movdqa \a, \out
        .endif
        \insn $(\imm), \x, \out
    .else
        v\insn $(\imm), \x, \a, \out
    .endif
.endm

// An instruction whose operands are the same in every encoding: `_plain pshufd, $0x4e, V0, V1`.
.macro _plain insn, operands:vararg
    .if VL == 16
        \insn \operands
    .else
        v\insn \operands
    .endif
.endm

.macro _xor x, a, out
    .if VL == 64
        vpxord \x, \a, \out
    .else
        _op pxor, \x, \a, \out
    .endif
.endm

.macro _and x, a, out
    .if VL == 64
        vpandd \x, \a, \out
    .else
        _op pand, \x, \a, \out
    .endif
.endm

// out ^= x ^ y. Only `x` may be in memory.
.macro _xor3 x, y, out
    .if VL == 64
        vpternlogd $0x96, \x, \y, \out
    .else
        _xor \x, \out, \out
        _xor \y, \out, \out
    .endif
.endm

// A copy, load or store, at any alignment.
.macro _move from, to
    .if VL == 64
        vmovdqu64 \from, \to
    .else
        _plain movdqu, \from, \to
    .endif
.endm

// out = a ^ memory, at any alignment. If `a` is `out`, SSE clobbers `scratch`.
.macro _xor_memory memory, a, out, scratch
    .if VL > 16
        _xor \memory, \a, \out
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
.macro _broadcast memory, out
    .if VL == 16
        movdqu \memory, \out
    .elseif VL == 32
        vbroadcasti128 \memory, \out
    .else
        vbroadcasti32x4 \memory, \out
    .endif
.endm

// Copies the first lane of the register called `name` (see `_alias`) to its others.
.macro _spread name
    .if VL == 32
        vinserti128 $1, \name\()_X, \name, \name
    .elseif VL == 64
        vshufi32x4 $0, \name, \name, \name
    .endif
.endm

// Loads a block that the caller may have just written in halves. One 16-byte load could not be
// forwarded from two stores, and would wait for both to reach the cache.
.macro _load_halves base, xmm
    _plain movq, (\base), \xmm
    _op movhps, 8(\base), \xmm, \xmm
.endm

// AVX-512: sets the low `len` bits of mask register `k`, for `len` up to 255; 64 or more sets all.
// `len` and `scratch` are 64-bit registers.
.macro _byte_mask len, k, scratch
    mov $-1, \scratch
    bzhi \len, \scratch, \scratch
    kmovq \scratch, \k
.endm

// Loads the %rcx bytes at `base`, 1 to 15 of them, into `xmm`, padded with zeros. Two loads overlap
// in the middle, so that no other byte is touched. Clobbers %rcx, and leaves data
// in %rax. (AVX-512 has `_byte_mask` instead.)
.macro _load_partial base, xmm
    cmp $8, %ecx
    jbe .Lup_to_8\@
    _plain movq, (\base), \xmm
    mov -8(\base,%rcx), %rax
    neg %ecx
    shl $3, %ecx
    shr %cl, %rax                       // by 8 * (16 - len), modulo 64
    _op_imm pinsrq, 1, %rax, \xmm, \xmm
    jmp .Lloaded\@
.Lup_to_8\@:
    cmp $4, %ecx
    jb .Lup_to_3\@
    mov -4(\base,%rcx), %eax
    lea -32(,%rcx,8), %ecx
    shl %cl, %rax
    mov (\base), %ecx
    jmp .Lmerge\@
.Lup_to_3\@:
    movzbl (\base), %eax
    cmp $2, %ecx
    jb .Lto_vector\@
    movzwl -2(\base,%rcx), %eax
    lea -16(,%rcx,8), %ecx
    shl %cl, %eax
    movzbl (\base), %ecx
.Lmerge\@:
    or %rcx, %rax
    xor %ecx, %ecx
.Lto_vector\@:
    _plain movq, %rax, \xmm
.Lloaded\@:
.endm

// Stores the first %rcx bytes of `xmm`, 1 to 15 of them, at `base`. Clobbers `base`, and leaves
// data in %rax.
.macro _store_partial xmm, base
    _plain movq, \xmm, %rax
    test $8, %cl
    jz .Lfour\@
    mov %rax, (\base)
    add $8, \base
    _plain pextrq, $1, \xmm, %rax
.Lfour\@:
    test $4, %cl
    jz .Ltwo\@
    mov %eax, (\base)
    add $4, \base
    shr $32, %rax
.Ltwo\@:
    test $2, %cl
    jz .Lone\@
    mov %ax, (\base)
    add $2, \base
    shr $16, %eax
.Lone\@:
    test $1, %cl
    jz .Lstored\@
    mov %al, (\base)
.Lstored\@:
.endm

// Zeroes vector registers, by number, at their full width. It is cheaper than vzeroall.
.macro _wipe numbers:vararg
    .irp n, \numbers
        .if VL == 16
            pxor %xmm\n, %xmm\n
        .elseif \n < 16
            vpxor %xmm\n, %xmm\n, %xmm\n
        .else
            vpxord %xmm\n, %xmm\n, %xmm\n
        .endif
    .endr
.endm

.macro _wipe_range first, last
    .irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        .if \i >= \first && \i <= \last
            _wipe \i
        .endif
    .endr
.endm

.macro _return
    .if VL > 16
        vzeroupper
    .endif
    ret
.endm

// Asks for `lines` cache lines from `offset(base)` on. It reads nothing and cannot fault.
.macro _prefetch offset, base, lines
    .set LINE, 0
    .rept \lines
        prefetcht0 \offset+64*LINE(\base)
        .set LINE, LINE + 1
    .endr
.endm

// How far ahead a long text is asked for. The CPU's own prefetching starts afresh on each page.
.set LOOK_AHEAD, 2048

.macro _forget_vector
    .purgem _prefetch
    .irp name, _alias, _tier, _op, _op_imm, _plain, _xor, _and, _xor3, _move, _xor_memory
        .purgem \name
    .endr
    .irp name, _broadcast, _spread, _load_halves, _byte_mask, _load_partial, _store_partial
        .purgem \name
    .endr
    .irp name, _wipe, _wipe_range, _return
        .purgem \name
    .endr
.endm
