// Many streams of SHA-1 or SHA-2, one in each word of a vector. The hash's rounds come after this
// file, as the macro `all_rounds`.
//
// Four words of every stream move at a time. Each 16 bytes are loaded straight into the part of a
// register where a transposition within those parts needs them, which serves states and blocks,
// every width and both sizes of word. States go back the same way.
//
// The 16 words of the schedule are in registers 16 to 31 if there are any, and else on the stack.

{M}require {L}VL>16, "lanes need AVX2"
.set {L}WORD, {word}

{M}secret {L}A, 0
{M}secret {L}B, 1
{M}secret {L}C, 2
{M}secret {L}D, 3
{M}secret {L}E, 4
{M}secret {L}F, 5
{M}secret {L}G, 6
{M}secret {L}H, 7
{M}secret {L}T0, 8
{M}secret {L}T1, 9
{M}secret {L}T2, 10
{M}secret {L}T3, 11
{M}secret {L}T4, 12
{M}secret {L}T5, 13
{M}secret {L}T6, 14
{M}public {L}BIG_ENDIAN, 15

// Offsets from %rsp.
.set {L}old_state, 0
.set {L}schedule, 8*{L}VL
.set {L}frame, {L}schedule + 16*{L}VL*{L}VEX

// `words insn, operands` is the instruction's form for the hash's words.
.if {L}WORD == 4
    .macro {M}words insn, operands:vararg
        \insn\()d \operands
    .endm
    .macro {M}add x, out
        vpaddd \x, \out, \out
    .endm
.else
    .macro {M}words insn, operands:vararg
        \insn\()q \operands
    .endm
    .macro {M}add x, out
        vpaddq \x, \out, \out
    .endm
.endif

// `with_word step, n, operands` is `step` with word `n` of the schedule as its first operand.
// `set_word insn, x, a, n` makes that word, and clobbers T6.
// `choose` and `majority` are the standard's Ch and Maj, and clobber T1.
.if {L}EVEX
    .irp pair, "0,16", "1,17", "2,18", "3,19", "4,20", "5,21", "6,22", "7,23", "8,24", "9,25", "10,26", "11,27", "12,28", "13,29", "14,30", "15,31"
        {M}secret {L}W\pair
    .endr
    .macro {M}with_word step, n, operands:vararg
        \step {L}W\n, \operands
    .endm
    .macro {M}set_word step, x, a, n
        \step \x, \a, {L}W\n
    .endm
    .macro {M}choose x, y, z, out
        vmovdqa64 \x, \out
        vpternlogd $0xca, \z, \y, \out
    .endm
    .macro {M}majority x, y, z, out
        vmovdqa64 \x, \out
        vpternlogd $0xe8, \z, \y, \out
    .endm
.else
    .macro {M}with_word step, n, operands:vararg
        \step {L}schedule+\n*{L}VL(%rsp), \operands
    .endm
    .macro {M}set_word step, x, a, n
        \step \x, \a, {L}T6
        vmovdqa {L}T6, {L}schedule+\n*{L}VL(%rsp)
    .endm
    .macro {M}choose x, y, z, out
        vpxor \z, \y, \out
        vpand \x, \out, \out
        vpxor \z, \out, \out
    .endm
    .macro {M}majority x, y, z, out
        vpxor \z, \y, \out
        vpand \z, \y, {L}T1
        vpand \x, \out, \out
        vpxor {L}T1, \out, \out
    .endm
.endif

// Finds the 16 bytes that part `part` of row `row` has, of words 4 `quad` to 4 `quad` + 3.
//   Takes:    `field`: 0 for the state, or 8 for the data
//   Gives:    PLACE from %rax
.macro {M}locate field, quad, row, part
    .set {L}PLACE, 4*{L}WORD*\quad + 16*(\row * {L}WORD / 16)
    mov \field+16*((16 * \part + \row * {L}WORD % 16) / {L}WORD)(%rdi), %rax
.endm

// Takes:    `index`: a register to add to each address
.macro {M}load_row field, index, quad, row, out
    {M}locate \field, \quad, \row, 0
    {M}move "{L}PLACE(%rax,\index)", \out\()_X
    .irpc part, 123
        .if \part < {L}LANES
            {M}locate \field, \quad, \row, \part
            .if {L}EVEX
                vinserti32x4 $\part, {L}PLACE(%rax,\index), \out, \out
            .else
                vinserti128 $\part, {L}PLACE(%rax,\index), \out, \out
            .endif
        .endif
    .endr
.endm

// Makes a row of the states with `insn`, and stores it.
.macro {M}store_row insn, x, a, row
    \insn \x, \a, {L}T6
    .irpc part, 0123
        .if \part < {L}LANES
            {M}locate 0, {L}QUAD, \row, \part
            .if {L}EVEX
                vextracti32x4 $\part, {L}T6, {L}PLACE(%rax)
            .else
                vextracti128 $\part, {L}T6, {L}PLACE(%rax)
            .endif
        .endif
    .endr
.endm

.macro {M}set_register insn, x, a, out
    \insn \x, \a, \out
.endm

// Turns four rows into four words, or back. `sink insn, x, a, out` makes and takes each.
//   Clobbers: T0, T1, T4, T5
.macro {M}transpose sink, i0, i1, i2, i3, o0, o1, o2, o3
    .if {L}WORD == 4
        vpunpckldq \i1, \i0, {L}T4
        vpunpckhdq \i1, \i0, {L}T5
        vpunpckldq \i3, \i2, {L}T0
        vpunpckhdq \i3, \i2, {L}T1
        \sink vpunpcklqdq, {L}T0, {L}T4, \o0
        \sink vpunpckhqdq, {L}T0, {L}T4, \o1
        \sink vpunpcklqdq, {L}T1, {L}T5, \o2
        \sink vpunpckhqdq, {L}T1, {L}T5, \o3
    .else
        \sink vpunpcklqdq, \i1, \i0, \o0
        \sink vpunpckhqdq, \i1, \i0, \o1
        \sink vpunpcklqdq, \i3, \i2, \o2
        \sink vpunpckhqdq, \i3, \i2, \o3
    .endif
.endm

.macro {M}load_state quad, a, b, c, d
    .irpc row, 0123
        {M}load_row 0, %rcx, \quad, \row, {L}T\row
    .endr
    {M}transpose {M}set_register, {L}T0, {L}T1, {L}T2, {L}T3, \a, \b, \c, \d
.endm

.macro {M}store_state quad, a, b, c, d
    .set {L}QUAD, \quad
    {M}transpose {M}store_row, \a, \b, \c, \d, 0, 1, 2, 3
.endm

// Makes words `a` to `d` of the schedule from the blocks. With EVEX their rows are already there.
.macro {M}load_words a, b, c, d
    .irp pair, "0,\a", "1,\b", "2,\c", "3,\d"
        {M}big_endian_row \pair
    .endr
    {M}transpose {M}set_word, {L}T0, {L}T1, {L}T2, {L}T3, \a, \b, \c, \d
.endm

.macro {M}big_endian_row row, n
    .if {L}EVEX
        vpshufb {L}BIG_ENDIAN, {L}W\n, {L}T\row
    .else
        {M}load_row 8, %rsi, (\n/4), \row, {L}T\row
        vpshufb {L}BIG_ENDIAN, {L}T\row, {L}T\row
    .endif
.endm

// Invokes `step register, offset` for each word of the state that the hash has.
.macro {M}each_of_state step
    .set {L}PLACE, 0
    .irpc name, ABCDEFGH
        .if {L}PLACE < {L}STATE_WORDS*{L}VL
            \step {L}\name, {L}old_state+{L}PLACE
        .endif
        .set {L}PLACE, {L}PLACE + {L}VL
    .endr
.endm

.macro {M}keep_old register, offset
    {M}move \register, \offset(%rsp)
.endm

.macro {M}add_old register, offset
    {M}add \offset(%rsp), \register
.endm

// Takes:    %rdi: a `Stream` for each lane; from offset %rsi to %rdx of each, at least a block
.macro {M}lanes
    {M}push_frame 0
    sub ${L}frame, %rsp
    and $-{L}VL, %rsp
    {M}broadcast {shuffles}(%rip), {L}BIG_ENDIAN
    xor %ecx, %ecx
    {M}load_state 0, {L}A, {L}B, {L}C, {L}D
    {M}load_state 1, {L}E, {L}F, {L}G, {L}H
{L}block\@:
    {M}each_of_state {M}keep_old
    .if {L}EVEX
        // A few streams at a time: pages that are alike share a cache set, with too few ways.
        .irp n, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15
            {M}load_row 8, %rsi, (\n/4), (\n&3), {L}W\n
        .endr
    .endif
    {M}load_words 0, 1, 2, 3
    {M}load_words 4, 5, 6, 7
    {M}load_words 8, 9, 10, 11
    {M}load_words 12, 13, 14, 15
    lea {constants}(%rip), %rcx
    {M}all_rounds
    {M}each_of_state {M}add_old
    add $(16 * {L}WORD), %rsi
    cmp %rdx, %rsi
    jb {L}block\@

    {M}store_state 0, {L}A, {L}B, {L}C, {L}D
    {M}store_state 1, {L}E, {L}F, {L}G, {L}H
    {M}wipe {L}SECRETS
    .set {L}PLACE, 0
    .rept {L}frame / {L}VL
        {M}move {L}A, {L}PLACE(%rsp)
        .set {L}PLACE, {L}PLACE + {L}VL
    .endr
    {M}return
.endm
