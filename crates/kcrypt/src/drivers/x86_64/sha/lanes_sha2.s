// The rounds of SHA-256 and SHA-512 for lanes.s (FIPS 180-4, 6.2.2 and 6.4.2).
//
// With EVEX the new e is summed first, and the new a is worked out from
// it. That takes one subtraction more than the standard's order, and three steps from one e to the
// next in place of four: where each takes two cycles, as on Zen 5, that is what sets the pace.
// Without EVEX there are so many more instructions that only their number counts.

.set {L}STATE_WORDS, 8
.set {L}ROUNDS, 48 + 4*{L}WORD

// T0 = `x` rotated right by `a`, by `b`, and rotated or shifted by `c`, all added without carries.
//   Clobbers: T1, T2
.if {L}EVEX
    .macro {M}mix x, rotates, a, b, c
        {M}words vpror, $\a, \x, {L}T0
        {M}words vpror, $\b, \x, {L}T1
        .if \rotates
            {M}words vpror, $\c, \x, {L}T2
        .else
            {M}words vpsrl, $\c, \x, {L}T2
        .endif
        vpternlogd $0x96, {L}T2, {L}T1, {L}T0
    .endm
.else
    .macro {M}mix_in insn, count, x
        {M}words \insn, $(\count), \x, {L}T1
        vpxor {L}T1, {L}T0, {L}T0
    .endm
    .macro {M}mix x, rotates, a, b, c
        {M}words vpsrl, $\c, \x, {L}T0
        {M}mix_in vpsrl, \a, \x
        {M}mix_in vpsll, 8*{L}WORD-\a, \x
        .if \b == 8
            vpshufb {shuffles}+16(%rip), \x, {L}T1
            vpxor {L}T1, {L}T0, {L}T0
        .else
            {M}mix_in vpsrl, \b, \x
            {M}mix_in vpsll, 8*{L}WORD-\b, \x
        .endif
        .if \rotates
            {M}mix_in vpsll, 8*{L}WORD-\c, \x
        .endif
    .endm
.endif

// Adds one of the standard's four sigmas of `x` to `out`.
//   Takes:    its three counts for SHA-256, and then those for SHA-512
.macro {M}add_sigma x, out, rotates, a4, b4, c4, a8, b8, c8
    .if {L}WORD == 4
        {M}mix \x, \rotates, \a4, \b4, \c4
    .else
        {M}mix \x, \rotates, \a8, \b8, \c8
    .endif
    {M}add {L}T0, \out
.endm

// Moves word `n` of the schedule 16 on, from those that are 1, 9 and 14 after it.
.macro {M}next_word n, n1, n9, n14
    .if {L}EVEX
        {M}add {L}W\n9, {L}W\n
        {M}add_sigma {L}W\n1, {L}W\n, 0, 7, 18, 3, 1, 8, 7
        {M}add_sigma {L}W\n14, {L}W\n, 0, 17, 19, 10, 19, 61, 6
    .else
        {M}with_word vmovdqa, \n, {L}T4
        {M}with_word {M}add, \n9, {L}T4
        {M}with_word vmovdqa, \n1, {L}T3
        {M}add_sigma {L}T3, {L}T4, 0, 7, 18, 3, 1, 8, 7
        {M}with_word vmovdqa, \n14, {L}T3
        {M}add_sigma {L}T3, {L}T4, 0, 17, 19, 10, 19, 61, 6
        vmovdqa {L}T4, {L}schedule+\n*{L}VL(%rsp)
    .endif
.endm

// Leaves the new a in `d`, and the new e in `h`.
//   Takes:    %rcx: this pass's constants; %r8d: the passes after it
//             without EVEX, `bc`: b ^ c, in place of which the next round gets `ab`
.macro {M}round a, b, c, d, e, f, g, h, ab, bc, n, n1, n9, n14
    {M}words vpbroadcast, \n*{L}WORD(%rcx), {L}T3
    {M}with_word {M}add, \n, {L}T3
    {M}choose \e, \f, \g, {L}T0
    .if {L}EVEX
        {M}add \d, \h
        {M}add {L}T3, \h
        {M}add {L}T0, \h
        {M}add_sigma \e, \h, 1, 6, 11, 25, 14, 18, 41
        {M}words vpsub, \d, \h, \d
        {M}majority \a, \b, \c, {L}T0
        {M}add {L}T0, \d
    .else
        {M}add \h, {L}T3
        {M}add {L}T0, {L}T3
        {M}add_sigma \e, {L}T3, 1, 6, 11, 25, 14, 18, 41
        {M}words vpadd, {L}T3, \d, \h
        vpxor \a, \b, \ab
        vpand \ab, \bc, \bc
        vpxor \b, \bc, \bc
        {M}words vpadd, {L}T3, \bc, \d
    .endif
    {M}add_sigma \a, \d, 1, 2, 13, 22, 28, 34, 39
    test %r8d, %r8d
    jz {L}no_more_words\@
    {M}next_word \n, \n1, \n9, \n14
{L}no_more_words\@:
.endm

// Takes:    the numbers of `next_word` for each
.macro {M}four_rounds w, x, y, z
    {M}round {L}A, {L}B, {L}C, {L}D, {L}E, {L}F, {L}G, {L}H, {L}T5, {L}T6, \w
    {M}round {L}D, {L}A, {L}B, {L}C, {L}H, {L}E, {L}F, {L}G, {L}T6, {L}T5, \x
    {M}round {L}C, {L}D, {L}A, {L}B, {L}G, {L}H, {L}E, {L}F, {L}T5, {L}T6, \y
    {M}round {L}B, {L}C, {L}D, {L}A, {L}F, {L}G, {L}H, {L}E, {L}T6, {L}T5, \z
.endm

// Takes:    %rcx: the round constants
// Clobbers: %rcx, %r8
.macro {M}all_rounds
    mov $({L}ROUNDS / 16 - 1), %r8d
    .if {L}VEX
        vpxor {L}B, {L}C, {L}T6
    .endif
{L}pass\@:
    {M}four_rounds "0,1,9,14", "1,2,10,15", "2,3,11,0", "3,4,12,1"
    {M}four_rounds "4,5,13,2", "5,6,14,3", "6,7,15,4", "7,8,0,5"
    {M}four_rounds "8,9,1,6", "9,10,2,7", "10,11,3,8", "11,12,4,9"
    {M}four_rounds "12,13,5,10", "13,14,6,11", "14,15,7,12", "15,0,8,13"
    add $(16 * {L}WORD), %rcx
    sub $(1), %r8d
    jae {L}pass\@
.endm
