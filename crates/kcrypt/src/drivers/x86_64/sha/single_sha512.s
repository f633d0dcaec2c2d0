// SHA-512's message schedule for single.s. A group of one block fills a register.
//
// A group's last two words depend on its first two, so sigma1 is done on each half in turn. The
// halves stay in xmm registers meanwhile, which keeps slow moves between lanes out of that chain.
//
// The jobs each run one `round`. `w0` to `w3` are the last four groups, oldest first.

{M}secret {L}UPPER, 8                   // the last half of the new group, before its sigma1
{M}secret {L}NEWEST, 9                  // the last two words of the schedule

// Loads the block in hand into W0 to W3 and NEWEST.
//   Clobbers: ADDRESS, TERM0
.macro {M}sha2_load
    mov     {L}block(%rbp), {L}ADDRESS
    vbroadcasti128 {shuffles}+{big_endian}(%rip), {L}TERM0
    .irpc n, 0123
        vmovdqu 32*\n({L}ADDRESS), {L}W\n
        vpshufb {L}TERM0, {L}W\n, {L}W\n
    .endr
    vextracti128 $(1), {L}W3, {L}NEWEST_X
.endm

// out = the last three words of `low`, and the first of `high`
.macro {M}sha2_straddle low, high, out
    .if {L}EVEX
        valignq $1, \low, \high, \out
    .else
        vperm2i128 $0x21, \high, \low, \out
        vpalignr $8, \low, \out, \out
    .endif
.endm

// w0 += the words from 7 back, and INPUT = those from 15 back.
.macro {M}sha2_gather w0, w1, w2, w3, round:vararg
    {M}sha2_part1 \round
    {M}sha2_part2 \round
    {M}sha2_straddle \w0, \w1, {L}INPUT
    {M}sha2_part3 \round
    {M}sha2_straddle \w2, \w3, {L}TERM1
    {M}sha2_part4 \round
    vpaddq  {L}TERM1, \w0, \w0
.endm

// w0 += sigma0(INPUT), and UPPER = its last half.
.macro {M}sha2_add_sigma0 w0, round:vararg
    {M}sha2_small_sigma q, _Y, {L}INPUT, 1, 8, 7, \round
    vpaddq  {L}SIGMA, \w0, \w0
    vextracti128 $1, \w0, {L}UPPER_X
.endm

// Completes the first half of `w0`.
.macro {M}sha2_first_half w0, w3, round:vararg
    {M}sha2_small_sigma q, _X, {L}NEWEST, 19, 61, 6, \round
    vpaddq  {L}SIGMA_X, \w0\()_X, \w0\()_X
.endm

// Completes the second, and NEWEST.
.macro {M}sha2_second_half w0, round:vararg
    {M}sha2_small_sigma q, _X, \w0, 19, 61, 6, \round
    vpaddq  {L}SIGMA_X, {L}UPPER_X, {L}NEWEST_X
    vinserti128 $1, {L}NEWEST_X, \w0, \w0
.endm
