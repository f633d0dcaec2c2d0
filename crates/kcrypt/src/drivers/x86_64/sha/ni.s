// SHA-1 and SHA-256 on SHA-NI, for one stream or two. The hash's own file comes first.
//
// Each round waits for the one before, which leaves the unit idle half the time: a second stream
// fills that. A single stream pads its last blocks in registers, so that a short message has no
// store to wait for, and the next message can start beneath it.
//
// The instructions have only the SSE encoding, so everything here has.

{M}secret {L}T, 0                       // `sha256rnds2` reads this one
{M}secret {L}U, 1

// Names stream `s`'s state, and its 16 words of the schedule in M0 to M3.
.macro {M}name_all s, first, second, spare, m0, m1, m2, m3
    {M}name_stream \s, \first, \second, \spare
    {M}secret {L}M\s\()0, \m0
    {M}secret {L}M\s\()1, \m1
    {M}secret {L}M\s\()2, \m2
    {M}secret {L}M\s\()3, \m3
.endm

// Clobbers: T, U
.macro {M}load_state s, base
    movdqu (\base), {L}T
    movdqu 16(\base), {L}U
    pshufb {shuffles}+{state_order}(%rip), {L}T
    pshufb {shuffles}+{state_order}(%rip), {L}U
    {M}arrange {L}T, {L}U, {L}FIRST\s, {L}SECOND\s
.endm

// Takes:    `order`: the offset of the shuffle for a state or for a digest
// Gives:    its bytes in T and U
.macro {M}state_to_bytes s, order
    {M}unarrange {L}FIRST\s, {L}SECOND\s, {L}T, {L}U
    pshufb {shuffles}+\order(%rip), {L}T
    pshufb {shuffles}+\order(%rip), {L}U
.endm

.macro {M}store_bytes base
    movdqu {L}T, (\base)
    movdqu {L}U, 16(\base)
.endm

// Runs all the rounds, on message bytes in M0 to M3 of each stream.
//   Takes:    `streams`: a letter for each
.macro {M}all_rounds streams
    .irpc s, \streams
        .irpc i, 0123
            pshufb {shuffles}+{message_order}(%rip), {L}M\s\i
        .endr
    .endr
    .set {L}QUAD, 0
    .rept {L}QUADS / 4
        .irp order, "0,1,2,3", "1,2,3,0", "2,3,0,1", "3,0,1,2"
            .irpc s, \streams
                {M}four_rounds \s, \order
            .endr
            .set {L}QUAD, {L}QUAD + 1
        .endr
    .endr
.endm

// Hashes one stream.
//   Takes:    %rdi: the state; %rdx bytes at %rsi; %r8: the message's length in all
//             8(%rsp): 0 for whole blocks, or else the digest's length, to end the message
//             %r9: an HMAC's outer state, or 0
//   Gives:    the state or the digest at %rcx
.macro {M}one_stream
    {M}name_all x, 2, 3, 4, 5, 6, 7, 8
    {M}secret {L}OLD_FIRST, 9
    {M}secret {L}OLD_SECOND, 10
    // %r10d says what follows the whole blocks.
    .set {L}STATE, 0
    .set {L}END_MARK, 1
    .set {L}LENGTH, 2
    .set {L}DIGEST, 3
    xor %r10d, %r10d
    cmpl $(0), 8(%rsp)
    setne %r10b
    lea {constants}(%rip), %r11
    {M}load_state x, %rdi
    mov %rcx, %rdi
    cmp $(64), %rdx
    jb {L}no_whole_block\@
{L}whole_block\@:
    .irpc i, 0123
        movdqu 16*\i(%rsi), {L}Mx\i
    .endr
    add $(64), %rsi
    sub $(64), %rdx
{L}compress\@:
    movdqa {L}FIRSTx, {L}OLD_FIRST
    movdqa {L}SECONDx, {L}OLD_SECOND
    {M}all_rounds x
    paddd {L}OLD_FIRST, {L}FIRSTx
    {M}add_second {L}OLD_SECOND, x
    cmp $(64), %rdx
    jae {L}whole_block\@
{L}no_whole_block\@:
    cmp ${L}DIGEST, %r10d
    je {L}digest\@
    cmp ${L}END_MARK, %r10d
    jb {L}state\@
    {M}zero {L}Mx0, {L}Mx1, {L}Mx2, {L}Mx3
    ja {L}length\@

    // T is the 16 bytes that have the mark.
    mov %edx, %ecx
    lea {shuffles}+{end_mark}(%rip), %rax
    and $(15), %ecx
    sub %rcx, %rax
    movdqu (%rax), {L}T
    test %ecx, %ecx
    jz {L}marked\@
    mov %edx, %r10d
    and $(48), %r10d
    add %rsi, %r10
    {M}load_partial %r10, {L}U
    por {L}U, {L}T
{L}marked\@:
    .irpc i, 012
        movdqa {L}T, {L}Mx\i
        cmp $(16 * \i + 16), %edx
        jb {L}length\@
        movdqu 16*\i(%rsi), {L}Mx\i
    .endr
    movdqa {L}T, {L}Mx3
    mov ${L}LENGTH, %r10d
    cmp $(56), %edx
    jae {L}compress\@
{L}length\@:
    shl $(3), %r8
    bswap %r8
    pinsrq $(1), %r8, {L}Mx3
    mov ${L}DIGEST, %r10d
    jmp {L}compress\@

{L}state\@:
    {M}state_to_bytes x, {state_order}
    jmp {L}store\@
{L}digest\@:
    {M}state_to_bytes x, {digest_order}
    test %r9, %r9
    jnz {L}outer\@
{L}store\@:
    {M}store_bytes %rdi
    xor %eax, %eax
    {M}wipe {L}SECRETS
    {M}return

    // The digest, of 17 to 32 bytes, is the outer hash's last block.
{L}outer\@:
    mov 8(%rsp), %r8d
    lea {shuffles}+{end_mark}(%rip), %rax
    sub %r8, %rax
    movdqa {L}T, {L}Mx0
    movdqu (%rax), {L}Mx1
    movdqu 16(%rax), {L}T
    movdqu 32(%rax), {L}Mx2
    pand {L}U, {L}Mx1
    por {L}T, {L}Mx1
    {M}zero {L}Mx3
    {M}load_state x, %r9
    xor %r9d, %r9d
    add $(64), %r8d
    jmp {L}length\@
.endm

// Keeps what a block begins with in the stream's own state, as it is in the registers.
.macro {M}start_block s, state, data
    movdqu {L}FIRST\s, (\state)
    movdqu {L}SECOND\s, 16(\state)
    .irpc i, 0123
        movdqu 16*\i(\data,%rsi), {L}M\s\i
    .endr
.endm

.macro {M}end_block s, state
    movdqu (\state), {L}T
    movdqu 16(\state), {L}U
    paddd {L}T, {L}FIRST\s
    {M}add_second {L}U, \s
.endm

// Hashes two streams, whose states differ.
//   Takes:    %rdi: the two `Stream`s; from offset %rsi to %rdx of each, at least a block
.macro {M}two_streams
    {M}name_all x, 2, 3, 4, 5, 6, 7, 8
    {M}name_all y, 9, 10, 11, 12, 13, 14, 15
    lea {constants}(%rip), %r11
    mov (%rdi), %rax
    mov 8(%rdi), %rcx
    mov 16(%rdi), %r8
    mov 24(%rdi), %r9
    {M}load_state x, %rax
    {M}load_state y, %r8
{L}block\@:
    {M}start_block x, %rax, %rcx
    {M}start_block y, %r8, %r9
    {M}all_rounds xy
    {M}end_block x, %rax
    {M}end_block y, %r8
    add $(64), %rsi
    cmp %rdx, %rsi
    jb {L}block\@
    {M}state_to_bytes x, {state_order}
    {M}store_bytes %rax
    {M}state_to_bytes y, {state_order}
    {M}store_bytes %r8
    {M}wipe {L}SECRETS
    {M}return
.endm
