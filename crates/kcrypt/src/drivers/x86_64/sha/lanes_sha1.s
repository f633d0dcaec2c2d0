// The rounds of SHA-1 for lanes.s (FIPS 180-4, 6.1.2). T5 has the round constant.

.set {L}STATE_WORDS, 5

// `out` = `x` rotated left.
//   Clobbers: T1
.if {L}EVEX
    .macro {M}rotate count, x, out
        vprold $\count, \x, \out
    .endm
.else
    .macro {M}rotate count, x, out
        vpsrld $(32 - \count), \x, {L}T1
        vpslld $\count, \x, \out
        vpor {L}T1, \out, \out
    .endm
.endif

// Moves word `n` of the schedule 16 on, from those that are 2, 8 and 13 after it.
.macro {M}next_word n, n2, n8, n13
    .if {L}EVEX
        vpternlogd $0x96, {L}W\n2, {L}W\n8, {L}W\n
        vpxord {L}W\n13, {L}W\n, {L}W\n
        vprold $1, {L}W\n, {L}W\n
    .else
        {M}with_word vmovdqa, \n, {L}T0
        .irp other, \n2, \n8, \n13
            {M}with_word vpxor, \other, {L}T0, {L}T0
        .endr
        {M}rotate 1, {L}T0, {L}T0
        vmovdqa {L}T0, {L}schedule+\n*{L}VL(%rsp)
    .endif
.endm

// Leaves the new a in `e`.
.macro {M}round a, b, c, d, e, n, n2, n8, n13
    .if {L}ROUND % 20 == 0
        vpbroadcastd {L}ROUND/5(%rcx), {L}T5
    .endif
    {M}add {L}T5, \e
    {M}with_word {M}add, \n, \e
    .if {L}ROUND < 20
        {M}choose \b, \c, \d, {L}T0
    .elseif {L}ROUND / 20 == 2
        {M}majority \b, \c, \d, {L}T0
    .elseif {L}EVEX
        vmovdqa64 \b, {L}T0
        vpternlogd $0x96, \c, \d, {L}T0
    .else
        vpxor \c, \d, {L}T0
        vpxor \b, {L}T0, {L}T0
    .endif
    {M}add {L}T0, \e
    {M}rotate 5, \a, {L}T0
    {M}add {L}T0, \e
    {M}rotate 30, \b, \b
    .if {L}ROUND < 64
        {M}next_word \n, \n2, \n8, \n13
    .endif
    .set {L}ROUND, {L}ROUND + 1
.endm

// Takes:    the numbers of `next_word` for each
.macro {M}five_rounds a, b, c, d, e, v, w, x, y, z
    {M}round \a, \b, \c, \d, \e, \v
    {M}round \e, \a, \b, \c, \d, \w
    {M}round \d, \e, \a, \b, \c, \x
    {M}round \c, \d, \e, \a, \b, \y
    {M}round \b, \c, \d, \e, \a, \z
.endm

.macro {M}sixteen_rounds roles:vararg
    {M}five_rounds \roles, "0,2,8,13", "1,3,9,14", "2,4,10,15", "3,5,11,0", "4,6,12,1"
    {M}five_rounds \roles, "5,7,13,2", "6,8,14,3", "7,9,15,4", "8,10,0,5", "9,11,1,6"
    {M}five_rounds \roles, "10,12,2,7", "11,13,3,8", "12,14,4,9", "13,15,5,10", "14,0,6,11"
    {M}round \roles, 15, 1, 7, 12
.endm

// Takes:    %rcx: the round constants
.macro {M}all_rounds
    .set {L}ROUND, 0
    {M}sixteen_rounds {L}A, {L}B, {L}C, {L}D, {L}E
    {M}sixteen_rounds {L}E, {L}A, {L}B, {L}C, {L}D
    {M}sixteen_rounds {L}D, {L}E, {L}A, {L}B, {L}C
    {M}sixteen_rounds {L}C, {L}D, {L}E, {L}A, {L}B
    {M}sixteen_rounds {L}B, {L}C, {L}D, {L}E, {L}A
.endm
