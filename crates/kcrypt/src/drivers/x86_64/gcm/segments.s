// A GCM text in segments. gcm.s gathers and scatters its vectors through these macros.
//
// A vector that lies in one segment is a plain load or store. One that does not is a masked one for
// each of its pieces, aimed so far before the piece that the bytes fall into place. The hash reads
// a group's ciphertext from a copy on the stack; plaintext is never there.
//
// A masked access that spans two pages is slow if one is absent (see partial.s). So it is made as
// one for each of its two cache lines that has any of the piece, and rotated.

{M}require {L}HAS_MASKS, "a text in segments needs masks"

{M}secret {L}ROTATED, 16

.set {L}SRC_RUN, %rbx                   // the bytes from SRC to the end of its segment
.set {L}DST_RUN, %r12
.set {L}DONE, %r13                      // a piece is bytes DONE to UP_TO of a vector of WANTED
.set {L}UP_TO, %r14
.set {L}WANTED, %r15
.set {L}SRC_NEXT, -48                   // from %rbp: the address of the next segment's slice
.set {L}DST_NEXT, -56

// Makes the frame, and starts the walk. The caller loads SRC and DST.
//   Takes:    the `Buffers` at `text`
//   Gives:    SRC_RUN, DST_RUN, SRC_NEXT, DST_NEXT; a group's space at %rsp
.macro {M}enter_segments text
    {M}push_frame saves_all=1
    pushq {src}+{next_segment}(\text)
    pushq {dst}+{next_segment}(\text)
    sub ${L}GROUP, %rsp
    and $-{L}VL, %rsp
    mov {src}+{run}(\text), {L}SRC_RUN
    mov {dst}+{run}(\text), {L}DST_RUN
.endm

// Loads the source's next vector.
//   Gives:    A; SRC and SRC_RUN past it
//   Clobbers: B, U, ROTATED, DONE, UP_TO, WANTED, %rax, %k1, %k3
.macro {M}gather
    cmp ${L}VL, {L}SRC_RUN
    jae {L}in_one\@
    mov ${L}VL, {L}WANTED
    call {gather_pieces}
    jmp {L}loaded\@
{L}in_one\@:
    {M}move ({L}SRC), {L}A
    add ${L}VL, {L}SRC
    sub ${L}VL, {L}SRC_RUN
{L}loaded\@:
.endm

// Stores the destination's next vector.
//   Gives:    DST and DST_RUN past it
//   Clobbers: T, and what `gather` does
.macro {M}scatter vector
    cmp ${L}VL, {L}DST_RUN
    jae {L}in_one\@
    mov ${L}VL, {L}WANTED
    {M}move \vector, {L}T
    call {scatter_pieces}
    jmp {L}stored\@
{L}in_one\@:
    {M}move \vector, ({L}DST)
    add ${L}VL, {L}DST
    sub ${L}VL, {L}DST_RUN
{L}stored\@:
.endm

// Runs the text's final vector.
//   Takes:    LEN: 1 to VL; its key stream in V7
//   Gives:    its ciphertext in A, padded with zeros
//   Clobbers: what `scatter` does
.macro {M}final_in_segments
    mov {L}LEN, {L}WANTED
    call {gather_pieces}
    {M}xor {L}A, {L}V7, {L}T
    call {scatter_pieces}
    {M}if_flag {decrypt}, {L}hashed_as_read\@
    {M}byte_mask {L}LEN, %k1, %rax
    vmovdqu8 {L}T, {L}A{{%k1}}{{z}}
{L}hashed_as_read\@:
.endm

// Copies a group of ciphertext to the stack, for the hash to read before it is decrypted.
//   Clobbers: as `gather`
.macro {M}gather_ahead
    {M}unless_flag {decrypt}, {L}done\@
    mov $-{L}GROUP, {L}HASHED
{L}vector\@:
    {M}gather
    vmovdqa64 {L}A, {L}GROUP(%rsp,{L}HASHED)
    add ${L}VL, {L}HASHED
    jnz {L}vector\@
    mov %rsp, {L}HASHED
{L}done\@:
.endm

// A group's last round, and its stores.
//   Gives:    its ciphertext on the stack; SRC, DST and their runs past it
//   Clobbers: V0 to V7, A, and what `scatter` does
.macro {M}end_group_in_segments
    {M}if_flag {decrypt}, {L}from_the_stack\@
    .irpc i, 01234567
        {M}gather
        {M}xor {L}A, {L}KEY14, {L}T
        vaesenclast {L}T, {L}V\i, {L}V\i
        {M}move {L}V\i, \i*{L}VL(%rsp)
    .endr
    jmp {L}store\@
{L}from_the_stack\@:
    .irpc i, 01234567
        {M}xor \i*{L}VL(%rsp), {L}KEY14, {L}T
        vaesenclast {L}T, {L}V\i, {L}V\i
    .endr
{L}store\@:
    .irpc i, 01234567
        {M}scatter {L}V\i
    .endr
.endm

// The subroutine that loads WANTED bytes into A, padded with zeros. It works on its caller's frame.
.macro {M}gather_pieces
    {M}zero {L}A
    {M}each_piece {L}SRC, {L}SRC_RUN, {L}SRC_NEXT, load=1
.endm

// The one that stores WANTED bytes from T.
.macro {M}scatter_pieces
    {M}each_piece {L}DST, {L}DST_RUN, {L}DST_NEXT, load=0
.endm

// Moves the part of a piece that is in one cache line, if any is, to or from ROTATED.
//   Takes:    its mask in %rax; the line, which is `offset` after that of `at`
//   Clobbers: %rax, %k3
.macro {M}part_in_line at, offset, load
    test %rax, %rax
    jz {L}none\@
    kmovq %rax, %k3
    mov \at, %rax
    and $-64, %rax
    .if \load
        vmovdqu8 \offset(%rax), {L}ROTATED{{%k3}}
    .else
        vmovdqu8 {L}ROTATED, \offset(%rax){{%k3}}
    .endif
{L}none\@:
.endm

// Moves a piece whose vector, at the unaligned `at`, spans two pages.
//   Takes:    its mask in %k1
//   Clobbers: B, U, ROTATED, %rax, %k3
.macro {M}piece_across_pages at, load
    neg \at
    .if !\load
        {M}move {L}T, {L}ROTATED
        {M}rotate_bytes \at, {L}ROTATED, {L}B, {L}U
    .endif
    kmovq %k1, %rax
    shrx \at, %rax, %rax
    neg \at
    {M}part_in_line \at, 64, \load
    kmovq %k1, %rax
    shlx \at, %rax, %rax
    {M}part_in_line \at, 0, \load
    .if \load
        {M}rotate_bytes \at, {L}ROTATED, {L}B, {L}U
        vmovdqu8 {L}ROTATED, {L}A{{%k1}}
    .endif
.endm

// The body of either: moves WANTED bytes, a piece at a time, and returns.
//   Takes:    `at`, `run` and `next`: one side's place in its segments
//   Gives:    those three past the bytes
//   Clobbers: B, U, ROTATED, DONE, UP_TO, %rax, %k1, %k3
.macro {M}each_piece at, run, next, load
    mov $0, {L}DONE
{L}piece\@:
    test \run, \run
    jz {L}next_segment\@
    add {L}DONE, \run                   // both now count from where the vector would start
    sub {L}DONE, \at
    mov {L}WANTED, {L}UP_TO
    cmp {L}UP_TO, \run
    cmovb \run, {L}UP_TO
    mov $-1, %rax
    shlx {L}DONE, %rax, %rax
    bzhi {L}UP_TO, %rax, %rax
    kmovq %rax, %k1
    {M}test_page_end \at
    jz {L}page_end\@
{L}in_one_page\@:
    .if \load
        vmovdqu8 (\at), {L}A{{%k1}}
    .else
        vmovdqu8 {L}T, (\at){{%k1}}
    .endif
{L}moved\@:
    add {L}UP_TO, \at
    sub {L}UP_TO, \run
    mov {L}UP_TO, {L}DONE
    cmp {L}WANTED, {L}DONE
    jb {L}next_segment\@
    {M}ret
{L}next_segment\@:
    mov \next(%rbp), %rax
    mov (%rax), \at
    mov 8(%rax), \run
    add $16, %rax
    mov %rax, \next(%rbp)
    jmp {L}piece\@
{L}page_end\@:
    test $63, \at
    jz {L}in_one_page\@
    {M}piece_across_pages \at, \load
    jmp {L}moved\@
.endm
