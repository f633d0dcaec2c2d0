// SHA-256's message schedule for single.s. Each lane holds a group of one of a pair of blocks.
//
// A group's last two words depend on its first two, so sigma1 is done on each half in turn. That
// leaves room to hold each word twice, so that a 64-bit shift rotates it.
//
// The jobs each run one `round`. `w0` to `w3` are the last four groups, oldest first.

{M}public {L}TO_FIRST_HALF, 8           // byte shuffles, of the even words
{M}public {L}TO_SECOND_HALF, 9

// Loads the block in hand into W0 to W3, beside the next one or, if it is the last, itself.
//   Clobbers: ADDRESS, CONSTANTS, TERM0
.macro {M}sha2_load
    mov     {L}block(%rbp), {L}ADDRESS
    lea     64({L}ADDRESS), {L}CONSTANTS
    cmp     {L}end(%rbp), {L}CONSTANTS
    cmove   {L}ADDRESS, {L}CONSTANTS
    vbroadcasti128 {shuffles}+{big_endian}(%rip), {L}TERM0
    .irpc n, 0123
        vmovdqu 16*\n({L}ADDRESS), %xmm\n
        vinserti128 $(1), 16*\n({L}CONSTANTS), {L}W\n, {L}W\n
        vpshufb {L}TERM0, {L}W\n, {L}W\n
    .endr
    vbroadcasti128 {shuffles}+{to_first_half}(%rip), {L}TO_FIRST_HALF
    vbroadcasti128 {shuffles}+{to_second_half}(%rip), {L}TO_SECOND_HALF
.endm

// w0 += the words from 7 back, and INPUT = those from 15 back.
.macro {M}sha2_gather w0, w1, w2, w3, round:vararg
    {M}sha2_part1 \round
    {M}sha2_part2 \round
    vpalignr $4, \w0, \w1, {L}INPUT
    {M}sha2_part3 \round
    vpalignr $4, \w2, \w3, {L}TERM1
    {M}sha2_part4 \round
    vpaddd  {L}TERM1, \w0, \w0
.endm

// w0 += sigma0(INPUT)
.macro {M}sha2_add_sigma0 w0, round:vararg
    {M}sha2_small_sigma d, _Y, {L}INPUT, 7, 18, 3, \round
    vpaddd  {L}SIGMA, \w0, \w0
.endm

// Adds sigma1 of two words to a half of `w0`.
//   Takes:    `doubling`: the shuffle that picks them from `from`; `placing`: that for the half
.macro {M}sha2_add_sigma1 from, doubling, placing, w0, round:vararg
    {M}sha2_part1 \round
    vpshufd $\doubling, \from, {L}INPUT
    vpsrld  $10, {L}INPUT, {L}SIGMA
    {M}sha2_part2 \round
    vpsrlq  $17, {L}INPUT, {L}TERM0
    vpsrlq  $19, {L}INPUT, {L}TERM1
    {M}sha2_part3 \round
    {M}xor3 {L}TERM0, {L}TERM1, {L}SIGMA
    {M}sha2_part4 \round
    vpshufb \placing, {L}SIGMA, {L}SIGMA
    vpaddd  {L}SIGMA, \w0, \w0
.endm

// Completes the first half of `w0`.
.macro {M}sha2_first_half w0, w3, round:vararg
    {M}sha2_add_sigma1 \w3, 0xfa, {L}TO_FIRST_HALF, \w0, \round
.endm

// Completes the second.
.macro {M}sha2_second_half w0, round:vararg
    {M}sha2_add_sigma1 \w0, 0x50, {L}TO_SECOND_HALF, \w0, \round
.endm
