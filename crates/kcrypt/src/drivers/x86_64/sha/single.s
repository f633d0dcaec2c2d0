// SHA-256 and SHA-512 of one message (FIPS 180-4, 6.2.2 and 6.4.2), without SHA instructions.
//
// The rounds run in general registers, and the vector units make the message schedule beside them.
// A group is four words of the schedule, and so four rounds. W0 to W3 hold the last four groups,
// and the rounds read them from the frame, with their constants added.
//
// The integer units are the bottleneck, and stay busy only if the two kinds of instruction are
// finely mixed. So a round is in four parts, which the hash's own file puts between its schedule's
// instructions. That file comes second, and has `sha2_load` and the four jobs of `sha2_group`.

{M}require ({L}VL==32), "a group takes a ymm register"

.set {L}CONSTANTS, %rsi                 // those of the 16 rounds after the ones in hand
.set {L}WORDS,     %rdi                 // where the ones in hand read their words
.set {L}ADDRESS,   %r12                 // between rounds

// Names a general register, at the size of a word. All are secret.
.macro {M}sha2_name name, long, quad
    .if {word} == 4
        .set \name, \long
    .else
        .set \name, \quad
    .endif
.endm

{M}sha2_name {L}A, %eax, %rax           // the working variables, whose roles move on each round
{M}sha2_name {L}B, %ebx, %rbx
{M}sha2_name {L}C, %ecx, %rcx
{M}sha2_name {L}D, %edx, %rdx
{M}sha2_name {L}E, %r8d, %r8
{M}sha2_name {L}F, %r9d, %r9
{M}sha2_name {L}G, %r10d, %r10
{M}sha2_name {L}H, %r11d, %r11
{M}sha2_name {L}T, %r12d, %r12
{M}sha2_name {L}U, %r13d, %r13
{M}sha2_name {L}P, %r14d, %r14          // in turn b ^ c, and a ^ b, which is the next round's b ^ c
{M}sha2_name {L}Q, %r15d, %r15

.irpc n, 0123
    {M}secret {L}W\n, \n
.endr
{M}secret {L}INPUT, 4                   // of a small sigma
{M}secret {L}SIGMA, 5
{M}secret {L}TERM0, 6
{M}secret {L}TERM1, 7

// Offsets from %rbp, below the five saved registers.
.set {L}state, -48                      // the state's address
.set {L}block, -56                      // the address of the block in hand
.set {L}end,   -64

// SHA-256 schedules a pair of blocks at once, and keeps every group for the second one's rounds.
// SHA-512 keeps only four, each in the place of the one that it follows in W0 to W3.
.set {L}PAIRS, 2 - {word} / 4
.set {L}rounds, 80 - 16 * {L}PAIRS
.set {L}stride, 128 * {L}PAIRS          // of WORDS, for 16 rounds
.set {L}words_len, 128 + 3 * {L}stride  // they are at the bottom of the frame

.if {L}PAIRS
    .set {L}big0_0, 2
    .set {L}big0_1, 13
    .set {L}big0_2, 22
    .set {L}big1_0, 6
    .set {L}big1_1, 11
    .set {L}big1_2, 25
.else
    .set {L}big0_0, 28
    .set {L}big0_1, 34
    .set {L}big0_2, 39
    .set {L}big1_0, 14
    .set {L}big1_1, 18
    .set {L}big1_2, 41
.endif

// ---- A round ----
//
// Its parts all take the same arguments, which other macros pass on as `round`: its word's offset
// from WORDS, and the registers in their roles. The new e is left in `d`, and the new a in `h`.
// Between two parts no general register is free.
//
// Ch(e, f, g) is (f ^ g) & e ^ g, and Maj(a, b, c) is (a ^ b) & (b ^ c) ^ b. The order of the
// instructions is the fastest that a search found on Zen 3, where orders differ by a tenth.

// Adds the word to h, and starts on Sigma1 in T and on Ch in `ab`.
.macro {M}sha2_part1 at, a, b, c, d, e, f, g, h, bc, ab
    rorx    ${L}big1_0, {L}\e, {L}T
    add     \at({L}WORDS), {L}\h
    mov     {L}\f, {L}\ab
    xor     {L}\g, {L}\ab
    and     {L}\e, {L}\ab
.endm

// Completes both, and adds Ch to h.
.macro {M}sha2_part2 at, a, b, c, d, e, f, g, h, bc, ab
    xor     {L}\g, {L}\ab
    rorx    ${L}big1_1, {L}\e, {L}U
    xor     {L}U, {L}T
    add     {L}\ab, {L}\h
    rorx    ${L}big1_2, {L}\e, {L}U
    mov     {L}\a, {L}\ab
    xor     {L}U, {L}T
.endm

// Adds Sigma1 to h and h to d, makes Maj in `bc`, and starts on Sigma0 in T.
.macro {M}sha2_part3 at, a, b, c, d, e, f, g, h, bc, ab
    add     {L}T, {L}\h
    xor     {L}\b, {L}\ab
    add     {L}\h, {L}\d
    and     {L}\ab, {L}\bc
    xor     {L}\b, {L}\bc
    rorx    ${L}big0_0, {L}\a, {L}T
.endm

// Completes Sigma0, and adds both to h.
.macro {M}sha2_part4 at, a, b, c, d, e, f, g, h, bc, ab
    rorx    ${L}big0_1, {L}\a, {L}U
    xor     {L}U, {L}T
    rorx    ${L}big0_2, {L}\a, {L}U
    add     {L}\bc, {L}\h
    xor     {L}U, {L}T
    add     {L}T, {L}\h
.endm

// A round with nothing beside it.
.macro {M}sha2_round round:vararg
    {M}sha2_part1 \round
    {M}sha2_part2 \round
    {M}sha2_part3 \round
    {M}sha2_part4 \round
.endm

// A round, and beside it a small sigma of `in`: the XOR of two rotations and a shift.
//   Takes:    `size`: d or q; `view`: _X or _Y, for the named registers
//   Gives:    SIGMA
//   Clobbers: TERM0, TERM1
.macro {M}sha2_small_sigma size, view, in, first, second, shift, round:vararg
    {M}sha2_part1 \round
    vpsrl\size $\shift, \in\view, {L}SIGMA\view
    .if {L}HAS_TERNARY
        {M}sha2_part2 \round
        vpror\size $\first, \in\view, {L}TERM0\view
        {M}sha2_part3 \round
        vpror\size $\second, \in\view, {L}TERM1\view
        {M}sha2_part4 \round
        {M}xor3 {L}TERM0\view, {L}TERM1\view, {L}SIGMA\view
    .else
        vpsrl\size $\first, \in\view, {L}TERM0\view
        {M}sha2_part2 \round
        vpsll\size $8*{word}-\first, \in\view, {L}TERM1\view
        vpxor   {L}TERM0\view, {L}SIGMA\view, {L}SIGMA\view
        vpsrl\size $\second, \in\view, {L}TERM0\view
        {M}sha2_part3 \round
        vpxor   {L}TERM1\view, {L}SIGMA\view, {L}SIGMA\view
        vpsll\size $8*{word}-\second, \in\view, {L}TERM1\view
        {M}sha2_part4 \round
        vpxor   {L}TERM1\view, {L}TERM0\view, {L}TERM0\view
        vpxor   {L}TERM0\view, {L}SIGMA\view, {L}SIGMA\view
    .endif
.endm

// ---- A block ----

// Adds its constants to the group in register W`n`, and stores it `ahead` bytes past its place
// among the rounds in hand.
//   Clobbers: TERM0
.macro {M}sha2_publish n, ahead
    .if {L}PAIRS
        vbroadcasti128 16*\n({L}CONSTANTS), {L}TERM0
        vpaddd  {L}TERM0, {L}W\n, {L}TERM0
    .else
        vpaddq  32*\n({L}CONSTANTS), {L}W\n, {L}TERM0
    .endif
    vmovdqa {L}TERM0, \ahead+32*\n({L}WORDS)
.endm

// The four rounds of the oldest group, `w0`, which meanwhile becomes the group after `w3`.
.macro {M}sha2_group w0, w1, w2, w3, a, b, c, d, e, f, g, h
    {M}sha2_gather {L}W\w0, {L}W\w1, {L}W\w2, {L}W\w3, 32*\w0, \a,\b,\c,\d,\e,\f,\g,\h, P,Q
    {M}sha2_add_sigma0 {L}W\w0, 32*\w0+{word}, \h,\a,\b,\c,\d,\e,\f,\g, Q,P
    {M}sha2_first_half {L}W\w0, {L}W\w3, 32*\w0+2*{word}, \g,\h,\a,\b,\c,\d,\e,\f, P,Q
    {M}sha2_second_half {L}W\w0, 32*\w0+3*{word}, \f,\g,\h,\a,\b,\c,\d,\e, Q,P
    {M}sha2_publish \w0, {L}stride
.endm

// Four rounds of a group that is `at` bytes from WORDS.
.macro {M}sha2_plain_group at, a, b, c, d, e, f, g, h
    {M}sha2_round \at, \a,\b,\c,\d,\e,\f,\g,\h, P,Q
    {M}sha2_round \at+{word}, \h,\a,\b,\c,\d,\e,\f,\g, Q,P
    {M}sha2_round \at+2*{word}, \g,\h,\a,\b,\c,\d,\e,\f, P,Q
    {M}sha2_round \at+3*{word}, \f,\g,\h,\a,\b,\c,\d,\e, Q,P
.endm

// Loads the working variables from the state at ADDRESS, or with `add` adds them to it.
.macro {M}sha2_with_state insn
    .set {L}offset, 0
    .irpc variable, ABCDEFGH
        \insn   {L}offset({L}ADDRESS), {L}\variable
        .ifc \insn, add
            mov     {L}\variable, {L}offset({L}ADDRESS)
        .endif
        .set {L}offset, {L}offset + {word}
    .endr
.endm

// void absorb(State *state, const u8 *blocks, usize len)
// `len` is a whole number of blocks, perhaps none.
.macro {M}sha2_absorb
    test    %rdx, %rdx
    jnz     {L}some\@
    {M}ret
{L}some\@:
    {M}push_frame saves_all=1
    add     %rsi, %rdx
    push    %rdi
    push    %rsi
    push    %rdx
    sub     ${L}words_len, %rsp
    and     $(-32), %rsp
    mov     %rdi, {L}ADDRESS
    {M}sha2_with_state mov

{L}schedule\@:
    {M}sha2_load
    lea     {constants}(%rip), {L}CONSTANTS
    mov     %rsp, {L}WORDS
    .irpc n, 0123
        {M}sha2_publish \n, 0
    .endr
    mov     {L}B, {L}P
    xor     {L}C, {L}P
    .p2align 4
{L}sixteen\@:
    add     $(16*{word}), {L}CONSTANTS
    {M}sha2_group 0,1,2,3, A,B,C,D,E,F,G,H
    {M}sha2_group 1,2,3,0, E,F,G,H,A,B,C,D
    {M}sha2_group 2,3,0,1, A,B,C,D,E,F,G,H
    {M}sha2_group 3,0,1,2, E,F,G,H,A,B,C,D
    .if {L}PAIRS
        add     ${L}stride, {L}WORDS
    .endif
    lea     {constants}+({L}rounds-16)*{word}(%rip), {L}ADDRESS
    cmp     {L}ADDRESS, {L}CONSTANTS
    jne     {L}sixteen\@

    lea     {L}words_len(%rsp), {L}CONSTANTS
{L}eight\@:
    {M}sha2_plain_group 0, A,B,C,D,E,F,G,H
    {M}sha2_plain_group 32, E,F,G,H,A,B,C,D
    add     $(64), {L}WORDS
    cmp     {L}CONSTANTS, {L}WORDS
    jb      {L}eight\@

    mov     {L}state(%rbp), {L}ADDRESS
    {M}sha2_with_state add
    mov     {L}block(%rbp), {L}ADDRESS
    add     $(16*{word}), {L}ADDRESS
    mov     {L}ADDRESS, {L}block(%rbp)
    cmp     {L}end(%rbp), {L}ADDRESS
    .if {L}PAIRS
        je      {L}done\@
        cmp     {L}CONSTANTS, {L}WORDS  // a second block's words end 16 bytes further on
        jne     {L}schedule\@
        lea     16(%rsp), {L}WORDS
        mov     {L}B, {L}P
        xor     {L}C, {L}P
        jmp     {L}eight\@
    .else
        jne     {L}schedule\@
    .endif

    // Popping the frame overwrites the registers that are callee-saved.
{L}done\@:
    {M}wipe {L}SECRETS
    .set {L}offset, 0
    .rept {L}words_len / 32
        vmovdqa {L}W0, {L}offset(%rsp)
        .set {L}offset, {L}offset + 32
    .endr
    .irp register, %eax, %ecx, %edx, %r8d, %r9d, %r10d, %r11d
        xor     \register, \register
    .endr
    {M}return
.endm
