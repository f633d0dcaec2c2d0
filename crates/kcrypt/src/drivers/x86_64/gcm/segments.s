// A GCM text in segments, on AVX-512. gcm.s takes and gives its vectors through these macros.
//
// A vector that lies in one segment is a plain load or store. One that does not is a masked one for
// each of its pieces, aimed so far before the piece that the bytes fall into place. The hash reads
// a group's ciphertext from a copy on the stack; plaintext is never there.

// Starts a function's walk over the `Buffers` at `text`, whose SRC and DST the caller loads.
.macro _enter_segments text
    .set SRC_RUN, %rbx                  // the bytes from SRC to the end of its segment
    .set DST_RUN, %r12
    .set DONE, %r13                     // within a vector
    .set UP_TO, %r14
    .set WANTED, %r15
    .set SRC_NEXT, -40                  // from %rbp: the address of the next segment's slice
    .set DST_NEXT, -48
    push %rbp
    mov %rsp, %rbp
    .irp register, %rbx, %r12, %r13, %r14
        push \register
    .endr
    pushq {src}+{next_segment}(\text)
    pushq {dst}+{next_segment}(\text)
    push %r15
    sub $GROUP, %rsp
    and $-VL, %rsp
    mov {src}+{run}(\text), SRC_RUN
    mov {dst}+{run}(\text), DST_RUN
.endm

.macro _leave_segments
    mov -8(%rbp), %rbx
    mov -16(%rbp), %r12
    mov -24(%rbp), %r13
    mov -32(%rbp), %r14
    mov -56(%rbp), %r15
    leave
.endm

// Loads the source's next vector into A.
.macro _take
    cmp $VL, SRC_RUN
    jae .Lin_one\@
    mov $VL, WANTED
    _call_pieces take
    jmp .Ltaken\@
.Lin_one\@:
    _move (SRC), A
    add $VL, SRC
    sub $VL, SRC_RUN
.Ltaken\@:
.endm

// Stores the destination's next vector.
.macro _give vector
    cmp $VL, DST_RUN
    jae .Lin_one\@
    mov $VL, WANTED
    _move \vector, T
    _call_pieces give
    jmp .Lgiven\@
.Lin_one\@:
    _move \vector, (DST)
    add $VL, DST
    sub $VL, DST_RUN
.Lgiven\@:
.endm

// XORs the text's last LEN bytes, 1 to VL - 1, with V7, and leaves their ciphertext in A.
.macro _last_in_segments
    mov LEN, WANTED
    _call_pieces take
    _xor A, V7, T
    _call_pieces give
    .if ENCRYPT
        _byte_mask LEN, %k1, %rax
        vmovdqu8 T, A{{%k1}}{{z}}
    .endif
.endm

// The two subroutines follow all their callers. `take` loads WANTED bytes into A, padded with
// zeros, and `give` stores that many from T.
.macro _call_pieces which
    .ifc \which, take
        call 8f
    .else
        call 9f
    .endif
.endm

.macro _piece_subroutines
8:
    _wipe 11
    _each_piece SRC, SRC_RUN, SRC_NEXT, (SRC), A
9:
    _each_piece DST, DST_RUN, DST_NEXT, T, (DST)
.endm

.macro _each_piece at, run, next, from, to
    mov $0, DONE
.Lpiece\@:
    test \run, \run
    jz .Lnext_segment\@
    add DONE, \run                      // both now count from where the vector would start
    sub DONE, \at
    mov WANTED, UP_TO
    cmp UP_TO, \run
    cmovb \run, UP_TO
    mov $-1, %rax
    shlx DONE, %rax, %rax
    bzhi UP_TO, %rax, %rax
    kmovq %rax, %k1
    vmovdqu8 \from, \to{{%k1}}
    add UP_TO, \at
    sub UP_TO, \run
    mov UP_TO, DONE
    cmp WANTED, DONE
    jb .Lnext_segment\@
    ret
.Lnext_segment\@:
    mov \next(%rbp), %rax
    mov (%rax), \at
    mov 8(%rax), \run
    add $16, %rax
    mov %rax, \next(%rbp)
    jmp .Lpiece\@
.endm

.macro _forget_segments
    .irp name, _enter_segments, _leave_segments, _take, _give, _last_in_segments, _call_pieces
        .purgem \name
    .endr
    .purgem _piece_subroutines
    .purgem _each_piece
.endm
