// A GCM text in segments, on AVX-512. gcm.s takes and gives its vectors through these macros.
//
// A vector that lies in one segment is a plain load or store. One that does not is a masked one for
// each of its pieces, aimed so far before the piece that the bytes fall into place. The hash reads
// a group's ciphertext from a copy on the stack; plaintext is never there.

// Starts a function's walk over the `Buffers` at `text`, whose SRC and DST the caller loads.
.macro kcrypt_enter_segments text
    .set {L}SRC_RUN, %rbx               // the bytes from SRC to the end of its segment
    .set {L}DST_RUN, %r12
    .set {L}DONE, %r13                  // within a vector
    .set {L}UP_TO, %r14
    .set {L}WANTED, %r15
    .set {L}SRC_NEXT, -48               // from %rbp: the address of the next segment's slice
    .set {L}DST_NEXT, -56
    kcrypt_push_frame saves_all=1
    pushq {src}+{next_segment}(\text)
    pushq {dst}+{next_segment}(\text)
    sub ${L}GROUP, %rsp
    and $-{L}VL, %rsp
    mov {src}+{run}(\text), {L}SRC_RUN
    mov {dst}+{run}(\text), {L}DST_RUN
.endm

// Loads the source's next vector into A.
.macro kcrypt_take
    cmp ${L}VL, {L}SRC_RUN
    jae {L}in_one\@
    mov ${L}VL, {L}WANTED
    kcrypt_call_pieces take
    jmp {L}taken\@
{L}in_one\@:
    kcrypt_move ({L}SRC), {L}A
    add ${L}VL, {L}SRC
    sub ${L}VL, {L}SRC_RUN
{L}taken\@:
.endm

// Stores the destination's next vector.
.macro kcrypt_give vector
    cmp ${L}VL, {L}DST_RUN
    jae {L}in_one\@
    mov ${L}VL, {L}WANTED
    kcrypt_move \vector, {L}T
    kcrypt_call_pieces give
    jmp {L}given\@
{L}in_one\@:
    kcrypt_move \vector, ({L}DST)
    add ${L}VL, {L}DST
    sub ${L}VL, {L}DST_RUN
{L}given\@:
.endm

// XORs the text's last LEN bytes, 1 to VL - 1, with V7, and leaves their ciphertext in A.
.macro kcrypt_last_in_segments
    mov {L}LEN, {L}WANTED
    kcrypt_call_pieces take
    kcrypt_xor {L}A, {L}V7, {L}T
    kcrypt_call_pieces give
    .if {L}ENCRYPT
        kcrypt_byte_mask {L}LEN, %k1, %rax
        vmovdqu8 {L}T, {L}A{{%k1}}{{z}}
    .endif
.endm

// The two subroutines follow all their callers. `take` loads WANTED bytes into A, padded with
// zeros, and `give` stores that many from T.
.macro kcrypt_call_pieces which
    .ifc \which, take
        call 8f
    .else
        call 9f
    .endif
.endm

.macro kcrypt_piece_subroutines
    kcrypt_frameless
8:
    kcrypt_wipe 11
    kcrypt_each_piece {L}SRC, {L}SRC_RUN, {L}SRC_NEXT, ({L}SRC), {L}A
9:
    kcrypt_each_piece {L}DST, {L}DST_RUN, {L}DST_NEXT, {L}T, ({L}DST)
.endm

.macro kcrypt_each_piece at, run, next, from, to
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
    vmovdqu8 \from, \to{{%k1}}
    add {L}UP_TO, \at
    sub {L}UP_TO, \run
    mov {L}UP_TO, {L}DONE
    cmp {L}WANTED, {L}DONE
    jb {L}next_segment\@
    ret
{L}next_segment\@:
    mov \next(%rbp), %rax
    mov (%rax), \at
    mov 8(%rax), \run
    add $16, %rax
    mov %rax, \next(%rbp)
    jmp {L}piece\@
.endm

.macro kcrypt_forget_segments
    .irp name, enter_segments, take, give, last_in_segments, call_pieces
        .purgem kcrypt_\name
    .endr
    .irp name, piece_subroutines, each_piece
        .purgem kcrypt_\name
    .endr
.endm
