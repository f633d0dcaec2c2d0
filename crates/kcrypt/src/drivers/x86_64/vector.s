// One vocabulary for every tier: register names, wipes and instructions. asm/mod.rs puts this file
// after the tier's line, and states the conventions that all the files follow.
//
// Operands are in AT&T order, destination last. Under SSE, which has only two operands:
//  - `op x, a, out` copies `a` to `out` first unless both are spelled alike, so `x` is not `out`;
//  - a memory operand is 16-byte aligned, unless the macro says that it may have any alignment.
//
// A macro without parameters writes an immediate as `$(16)`. For Mach-O the assembler would
// otherwise read `$16` as argument 1 followed by a 6.

// ---- Register maps and wipes ----

// Sets of vector registers, a bit for each. A function's register map fills them.
.set {L}SECRETS, 0                      // wiped before returning
.set {L}HELD_KEYS, 0                    // wiped after their loop, so that a short text need not

// Names vector register `n`, for values that need no wipe.
//   Gives:    `name` at full width, `name_X` and `name_Y` as xmm and ymm, and its number `name_N`
.macro {M}public name, n
    .set \name\()_N, \n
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

// The same, and adds it to SECRETS.
.macro {M}secret name, n
    {M}public \name, \n
    .set {L}SECRETS, {L}SECRETS | (1 << \n)
.endm

// The same, and adds it to HELD_KEYS.
.macro {M}held_key name, n
    {M}public \name, \n
    .set {L}HELD_KEYS, {L}HELD_KEYS | (1 << \n)
.endm

// Names secret registers by their numbers.
//   Takes:    `states`: a digit for each, such as 567 for V5, V6 and V7
.macro {M}name_states states
    .irpc i, \states
        {M}secret {L}V\i, \i
    .endr
.endm

// Zeroes register `n` at its full width, in the shortest encoding.
.macro {M}zero_number n, xmm
    .if {L}SSE
        pxor \xmm, \xmm
    .elseif \n < 16
        vpxor \xmm, \xmm, \xmm
    .else
        vpxord \xmm, \xmm, \xmm
    .endif
.endm

// Zeroes registers by name: to start a sum, or to wipe after a short path that used only these.
.macro {M}zero name, others:vararg
    {M}zero_number \name\()_N, \name\()_X
    .ifnb \others
        {M}zero \others
    .endif
.endm

// Zeroes a set of registers. It is cheaper than vzeroall.
.macro {M}wipe set
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        .if (\set >> \n) & 1
            {M}zero_number \n, %xmm\n
        .endif
    .endr
.endm

// Returns, with the upper halves clean if the tier uses them. Wipes come first.
.macro {M}return
    .if {L}VL > 16
        vzeroupper
    .endif
    {M}pop_frame_and_return
.endm

// ---- Instructions ----
//
// Each is defined for the tier in hand. Testing the tier at every use would be most of the build.
//
//   op insn, x, a, out           out = a INSN x, for an instruction named as in SSE
//   op_imm insn, imm, x, a, out  the same with an immediate
//   op_each insn, x, states      Vi = Vi INSN x, for each digit i of `states`
//   insn insn, operands          an instruction with the same operands in every encoding
//   xor x, a, out                out = a ^ x
//   and x, a, out                out = a & x
//   xor3 x, y, out               out ^= x ^ y, where only `x` may be in memory
//   move from, to                a copy, load or store, at any alignment
//   broadcast memory, out        a block, at any alignment, into every lane
//
// None clobbers anything.

.if {L}SSE
    .macro {M}op insn, x, a, out
        .ifnc \a, \out
            movdqa \a, \out
        .endif
        \insn \x, \out
    .endm
    .macro {M}op_imm insn, imm, x, a, out
        .ifnc \a, \out
            movdqa \a, \out
        .endif
        \insn $(\imm), \x, \out
    .endm
    .macro {M}op_each insn, x, states
        .irpc i, \states
            \insn \x, {L}V\i
        .endr
    .endm
    .macro {M}insn insn, operands:vararg
        \insn \operands
    .endm
.else
    .macro {M}op insn, x, a, out
        v\insn \x, \a, \out
    .endm
    .macro {M}op_imm insn, imm, x, a, out
        v\insn $(\imm), \x, \a, \out
    .endm
    .macro {M}op_each insn, x, states
        .irpc i, \states
            v\insn \x, {L}V\i, {L}V\i
        .endr
    .endm
    .macro {M}insn insn, operands:vararg
        v\insn \operands
    .endm
.endif

.if {L}SSE
    .macro {M}xor x, a, out
        .ifnc \a, \out
            movdqa \a, \out
        .endif
        pxor \x, \out
    .endm
    .macro {M}and x, a, out
        {M}op pand, \x, \a, \out
    .endm
    .macro {M}move from, to
        movdqu \from, \to
    .endm
.elseif {L}VEX
    .macro {M}xor x, a, out
        vpxor \x, \a, \out
    .endm
    .macro {M}and x, a, out
        vpand \x, \a, \out
    .endm
    .macro {M}move from, to
        vmovdqu \from, \to
    .endm
.else
    .macro {M}xor x, a, out
        vpxord \x, \a, \out
    .endm
    .macro {M}and x, a, out
        vpandd \x, \a, \out
    .endm
    .macro {M}move from, to
        vmovdqu64 \from, \to
    .endm
.endif

.if {L}HAS_TERNARY
    .macro {M}xor3 x, y, out
        vpternlogd $0x96, \x, \y, \out
    .endm
.else
    .macro {M}xor3 x, y, out
        {M}xor \x, \out, \out
        {M}xor \y, \out, \out
    .endm
.endif

.if {L}VL == 16
    .macro {M}broadcast memory, out
        {M}move \memory, \out
    .endm
.elseif {L}VEX
    .macro {M}broadcast memory, out
        vbroadcasti128 \memory, \out
    .endm
.else
    .macro {M}broadcast memory, out
        vbroadcasti32x4 \memory, \out
    .endm
.endif

// out = a ^ memory, at any alignment.
//   Clobbers: `scratch`, under SSE if `a` is `out`
.if {L}SSE
    .macro {M}xor_memory memory, a, out, scratch
        .ifc \a, \out
            movdqu \memory, \scratch
            pxor \scratch, \out
        .else
            movdqu \memory, \out
            pxor \a, \out
        .endif
    .endm
.else
    .macro {M}xor_memory memory, a, out, scratch
        {M}xor \memory, \a, \out
    .endm
.endif

// Copies the first lane of a named register to its others.
.macro {M}spread name
    .if {L}VL == 32
        vinserti128 $1, \name\()_X, \name, \name
    .elseif {L}VL == 64
        vshufi32x4 $0, \name, \name, \name
    .endif
.endm

// Loads a block that the caller may have just written in halves. One 16-byte load from two stores
// would be a store-forwarding stall.
//   Takes:    `base`: a register with its address
.macro {M}load_halves base, xmm
    {M}insn movq, (\base), \xmm
    {M}op movhps, 8(\base), \xmm, \xmm
.endm

// Prefetches `lines` cache lines from `offset(base)` on. It reads nothing and cannot fault.
.macro {M}prefetch offset, base, lines
    .set {L}LINE, 0
    .rept \lines
        prefetcht0 \offset+64*{L}LINE(\base)
        .set {L}LINE, {L}LINE + 1
    .endr
.endm

// How far ahead a long text is prefetched. The CPU's own prefetcher starts afresh on each page.
.set {L}LOOK_AHEAD, 2048
