// AES-GCM (SP 800-38D) in a single pass, for every vector width. It builds on field.s and stream.s.
//
// A text is some groups of eight vectors and then a tail of one to eight, the last of which may be
// partial. A group's hash is spread between AES rounds, since the two use different execution
// units: its own rounds when decrypting, and the next group's when encrypting. The tail is one
// pass of just its size. It shares one reduction with the hash so far and, in a whole message,
// with the lengths; the AAD's last block joins them if there is no group.

.macro _gcm_roles length, encrypt=0, whole=0, segments=0
    _field_roles \length, 1
    _stream_roles
    .set ENCRYPT, \encrypt
    .set WHOLE, \whole                  // a whole message, rather than a step
    .set SEGMENTS, \segments            // a text in segments: see segments.s
    .set SRC, %r10
    .set DST, %r11
    // The group to hash is at BEHIND(CIPHERTEXT).
    .set BEHIND, 0
    .if SEGMENTS
        .set CIPHERTEXT, %rsp
    .elseif ENCRYPT
        .set CIPHERTEXT, %r11
        .set BEHIND, -GROUP
    .else
        .set CIPHERTEXT, %r10
    .endif
    .set LEN, %r8
    .set TAG, %r9                       // of a whole message
    .set AAD_LEN, %rsi
    .set TEXT_LEN, %rdx
    .set STATE, %r9                     // of a step
    .set POWERS, %rcx                   // in the tail
.endm

// Stores vector `i` of a group or the tail. They go in order.
.macro _store_vector i, vector
    .if SEGMENTS
        _give \vector
    .else
        _move \vector, \i*VL(DST)
    .endif
.endm

// ---- Groups ----

// sum ^= x*a + y*b on the chosen halves, or with `first`, sum = that.
.macro _two_terms first, sum, x_halves, x, a, y_halves, y, b
    .if \first
        _op_imm pclmulqdq, \x_halves, \x, \a, \sum
        _term 0, \y_halves, \y, \b, \sum
    .else
        _op_imm pclmulqdq, \x_halves, \x, \a, T
        _op_imm pclmulqdq, \y_halves, \y, \b, U
        _xor3 T, U, \sum
    .endif
.endm

// Makes HALVES the register in which AVX-512 holds the XORed halves of a pair of powers. Working
// them out for each call keeps four cache lines out of its key, the largest.
.macro _name_halves pair
    .irp n, 28,29,30,31
        .if \n == 28 + \pair
            _alias HALVES, \n
        .endif
    .endr
.endm

.macro _hold_halves
    .irp pair, 0,1,2,3
        _name_halves \pair
        _move {powers}+2*VL*\pair(KEY), A
        _move {powers}+2*VL*\pair+VL(KEY), B
        _xor_halves A, B, HALVES
    .endr
.endm

// One of the nine steps that continue HASH over a group. Vectors go in pairs, whose XORed halves
// fit one register, as do those of their powers.
.macro _hash_step step
    .set PAIR, \step / 2
    .set AT, BEHIND + 2*VL*PAIR
    .set POWER, {powers} + 2*VL*PAIR
    .if \step == 8
        _reduce
    .elseif \step % 2 == 0
        _move AT(CIPHERTEXT), A
        _move AT+VL(CIPHERTEXT), B
        _reverse A, A
        _reverse B, B
        .if PAIR == 0
            _xor HASH, A, A
        .endif
        _two_terms (PAIR==0), LOW, 0x00, POWER(KEY), A, 0x00, POWER+VL(KEY), B
    .else
        _two_terms (PAIR==0), HIGH, 0x11, POWER(KEY), A, 0x11, POWER+VL(KEY), B
        _xor_halves A, B, A
        .if VL == 64
            _name_halves PAIR
            _two_terms (PAIR==0), MIDDLE, 0x00, HALVES, A, 0x11, HALVES, A
        .else
            .set POWER, {xored_halves} + VL*PAIR
            _two_terms (PAIR==0), MIDDLE, 0x00, POWER(KEY), A, 0x11, POWER(KEY), A
        .endif
    .endif
.endm

// Encrypts or decrypts a group and moves past it. `between` is as for `_rounds`.
.macro _group between
    .if SEGMENTS && !ENCRYPT
        .irp i, 0,1,2,3,4,5,6,7
            _take
            _move A, \i*VL(CIPHERTEXT)
        .endr
    .endif
    _counter_blocks 8, 0
    .if !WHOLE && !SEGMENTS             // a step is usually one of many
        _prefetch LOOK_AHEAD, SRC, GROUP/64
    .endif
    _rounds 8, 0, \between
    // The last round ends by XORing its key, which can bring the text along.
    _round_key 14
    .irp i, 0,1,2,3,4,5,6,7
        .if SEGMENTS && ENCRYPT
            _take
            _xor A, ROUND_KEY, T
        .elseif SEGMENTS
            _xor \i*VL(CIPHERTEXT), ROUND_KEY, T
        .elseif VL == 16
            movdqu \i*VL(SRC), T
            pxor ROUND_KEY, T
        .else
            _xor \i*VL(SRC), ROUND_KEY, T
        .endif
        _op aesenclast, T, V\i, V\i
    .endr
    .irp i, 0,1,2,3,4,5,6,7
        .if SEGMENTS && ENCRYPT
            _move V\i, \i*VL(CIPHERTEXT)
        .endif
        _store_vector \i, V\i
    .endr
    .if !SEGMENTS
        add $GROUP, SRC
        add $GROUP, DST
    .endif
    sub $GROUP, LEN
.endm

// Does the groups of a text longer than one, and leaves 1 to GROUP bytes. When encrypting, the
// last group is still to be hashed.
.macro _groups
    _hold_keys
    .if VL == 64
        _hold_halves
    .endif
    .if ENCRYPT
        _group
    .endif
    .if WHOLE
        // The AAD's last block is still to be multiplied.
        _plain movdqa, {powers}+GROUP-16(KEY), B_X
        _product B, HASH, 1
        _reduce_lanes
    .endif
    .if ENCRYPT
        cmp $GROUP, LEN
        jbe .Ldone\@
    .endif
    .p2align 4
.Lgroup\@:
    _group _hash_step
    cmp $GROUP, LEN
    ja .Lgroup\@
.Ldone\@:
    _drop_keys
.endm

// ---- The tail ----

// Points POWERS at the power for the tail's first block, and starts the sum with HASH and the
// lengths. With `owed`, HASH stands for the block before the tail, and so needs one more H.
.macro _start_sum owed
    mov LEN, POWERS
    neg POWERS
    and $-16, POWERS
    lea {powers}+GROUP-16*WHOLE(KEY,POWERS), POWERS
    _plain movdqa, -16*\owed(POWERS), B_X
    .if WHOLE
        _plain movq, TEXT_LEN, A_X
        _op_imm pinsrq, 1, AAD_LEN, A_X, A_X
        _op psllq, $3, A_X, A_X
    .endif
    .if WHOLE && VL > 16
        vinserti128 $1, A_X, HASH_Y, HASH_Y
        vinserti128 $1, {powers}+GROUP-16(KEY), B_Y, B_Y
    .endif
    _product B, HASH, 1
    .if WHOLE && VL == 16
        movdqa {powers}+GROUP-16(KEY), B
        _product A, B
    .endif
.endm

// Makes the key stream for a tail of `count` vectors, and a whole message's TAG_MASK.
.macro _tail_stream count, between
    _counter_blocks \count, WHOLE
    _rounds \count, WHOLE, \between
    _round aesenclast, 14, \count, WHOLE
.endm

// Finds the tail's number of vectors, from `least` to `most`, makes its key stream, and jumps to
// its first vector, leaving in LEN the length of its last. Every tail ends in V7, and the pointers
// move back to suit. With `between`, the last group is hashed meanwhile and the sum started after.
.macro _tail_of least, most, id, between
    .if \least == \most
        .ifb \between
            _prefetch 48, POWERS, (\most*VL-1)/64
        .endif
        _tail_stream \most, \between
        .ifnb \between
            _start_sum 0
        .endif
        .if \most < 8 && !SEGMENTS
            sub $(8-\most)*VL, SRC
            sub $(8-\most)*VL, DST
        .endif
        .if \most < 8
            sub $(8-\most)*VL, POWERS
        .endif
        .if \most > 1
            sub $(\most-1)*VL, LEN
        .endif
        .irp count, 1,2,3,4,5,6,7,8
            .if \count == \most
                jmp .Lleft_\id\()_\count
            .endif
        .endr
    .else
        cmp $(\least+\most)/2*VL, LEN
        ja .Llonger\@
        _tail_of \least, ((\least+\most)/2), \id, \between
.Llonger\@:
        _tail_of ((\least+\most)/2+1), \most, \id, \between
    .endif
.endm

// Applies the key stream in `stream`, which is whole vector `i` of the tail, and hashes.
.macro _tail_vector i, stream
    .if SEGMENTS
        _take
    .else
        _move \i*VL(SRC), A
    .endif
    _xor A, \stream, \stream
    _store_vector \i, \stream
    .if ENCRYPT
        _reverse \stream, A
    .else
        _reverse A, A
    .endif
    _move \i*VL(POWERS), B
    _product A, B
.endm

// XORs a flat text's last LEN bytes, 1 to VL - 1, with V7, and leaves their ciphertext in A.
// Clobbers POWERS.
.macro _partial_vector
    add $(7*VL), SRC
    add $(7*VL), DST
    _load_last SRC, LEN
    _xor A, V7, V7
    .if VL == 64
        vmovdqu8 V7, (DST){{%k1}}
        .if ENCRYPT
            vmovdqu8 V7, A{{%k1}}{{z}}
        .endif
    .else
        .if ENCRYPT
            lea {gcm}+{ones_then_zeros}+32(%rip), %rax
            sub LEN, %rax
            _move (%rax), A
            _and V7, A, A
        .endif
        mov LEN, %rcx
        .if VL == 32
            cmp $(16), %ecx
            jb .Lpartial_block\@
            vmovdqu V7_X, (DST)
            and $(15), %ecx
            jz .Lstored\@
            vextracti128 $(1), V7, V7_X
            add $(16), DST
        .endif
.Lpartial_block\@:
        _store_partial V7_X, DST
.Lstored\@:
    .endif
.endm

// Reduces the sum, writes the tag or the hash, and returns.
.macro _finish
    _reduce
    _op pshufb, {field}+{reverse}(%rip), HASH_X, HASH_X
    .if WHOLE
        _xor TAG_MASK, HASH, HASH
        _plain movdqu, HASH_X, (TAG)
    .else
        _plain movdqu, HASH_X, {hash}(STATE)
    .endif
    xor %eax, %eax
    _wipe_range 0, 15
    .if VL == 64
        _wipe 16, 28, 29, 30, 31
    .endif
    .if SEGMENTS
        _leave_segments
    .endif
    _return
.endm

// Does the text at LEN, an `InOut` or `Buffers`, and returns. COUNTER and HASH are set.
// Only a whole message's text may be empty.
.macro _text
    .if SEGMENTS
        _enter_segments LEN
    .endif
    mov {src}(LEN), SRC
    mov {dst}(LEN), DST
    mov {len}(LEN), LEN
    mov LEN, TEXT_LEN
    cmp $GROUP, LEN
    ja .Lgroups\@
    _start_sum WHOLE
    .if WHOLE
        test LEN, LEN
        jz .Lempty\@
    .endif
.Ltail\@:
    _tail_of 1, 8, \@
.Lleft_\@_8:
    _tail_vector 0, V0
.Lleft_\@_7:
    _tail_vector 1, V1
.Lleft_\@_6:
    _tail_vector 2, V2
.Lleft_\@_5:
    _tail_vector 3, V3
.Lleft_\@_4:
    _tail_vector 4, V4
.Lleft_\@_3:
    _tail_vector 5, V5
.Lleft_\@_2:
    _tail_vector 6, V6
.Lleft_\@_1:
    cmp $VL, LEN
    jne .Lpartial\@
    _tail_vector 7, V7
.Lfinish\@:
    _finish
.Lpartial\@:
    _move 7*VL(POWERS), B
    .if SEGMENTS
        _last_in_segments
    .else
        _partial_vector
    .endif
    _reverse A, A
    _product A, B
    _finish
.Lgroups\@:
    _groups
    .if ENCRYPT && WHOLE
        _tail_of 1, 8, \@, _hash_step
    .else
        // A step is mostly groups, so it does without eight more tails.
        .if ENCRYPT
            .irp step, 0,1,2,3,4,5,6,7,8
                _hash_step \step
            .endr
        .endif
        _start_sum 0
        jmp .Ltail\@
    .endif
    .if WHOLE
.Lempty\@:
        _tail_stream 0
        jmp .Lfinish\@
    .endif
    .if SEGMENTS
        _piece_subroutines
    .endif
.endm

// ---- Entry points ----

// void message(const Key *key, const u8 nonce[12], const u8 *aad, usize aad_len,
//              const InOut *text, Block *tag)
//
// Encrypts or decrypts a whole message, and writes its tag. With `segments`, `text` is a `Buffers`.
.macro _message length, encrypt, segments=0
    _gcm_roles \length, \encrypt, 1, \segments
    .set AAD, %rdx
    // These come first, since vector instructions may have to wait for the previous message's.
    cmpq $GROUP, {len}(LEN)
    jbe .Lshort\@
    // With many keys in use the powers are far away, and their loads would start too late.
    _prefetch 0, KEY, {aes}/64
.Lshort\@:
    _prefetch {aes}, KEY, 4
    _counter_from_nonce %rsi

    // HASH becomes the hash of the AAD, short of its last multiplication.
    mov %rcx, AAD_LEN
    _wipe 10
    cmp $16, %rcx
    ja .Llong_aad\@
    test %ecx, %ecx
    jz .Ltext\@
.Llast_aad_block\@:
    .if VL == 64
        _byte_mask %rcx, %k1, %rax
        vmovdqu8 (AAD), A_X{{%k1}}{{z}}
    .else
        cmp $16, %ecx
        je .Lwhole_aad_block\@
        _load_partial AAD, A_X
    .endif
.Laad_loaded\@:
    _op pshufb, {field}+{reverse}(%rip), A_X, A_X
    _op pxor, A_X, HASH_X, HASH_X
.Ltext\@:
    _text

    .if VL < 64
.Lwhole_aad_block\@:
        _load_halves AAD, A_X
        jmp .Laad_loaded\@
    .endif
.Llong_aad\@:
    lea -1(AAD_LEN), %r10
    and $-16, %r10
    _hash_bytes AAD, %r10, %r11
    add %r10, AAD                       // it stopped at its last vector
    lea -1(AAD_LEN), %ecx
    and $15, %ecx
    inc %ecx
    jmp .Llast_aad_block\@
.endm

// void step(const Key *key, GcmState *state, const InOut *text)
//
// Encrypts or decrypts some text, and updates the counter and the hash.
.macro _step length, encrypt
    _gcm_roles \length, \encrypt, 0
    mov {len}(%rdx), %rax
    test %rax, %rax
    jz .Lempty\@
    mov %rsi, STATE
    mov %rdx, LEN
    add $15, %rax
    shr $4, %rax
    _counter_from_block STATE
    add ${hash}, %rsi
    _load_halves %rsi, HASH_X
    _reverse HASH, HASH
    _text
.Lempty\@:
    ret
.endm

// void finish(const Key *key, const Block *hash, const Block *first_counter,
//             u64 aad_len, u64 text_len, Block *tag)
//
// Hashes the lengths, and masks the hash to give the tag. One block needs only the first lane.
.macro _tag length
    _gcm_roles \length
    _load_halves %rdx, V7_X
    _op pxor, {aes}(KEY), V7_X, V7_X
    _rounds 1, 0
    _round aesenclast, 14, 1, 0
    _load_halves %rsi, HASH_X
    _reverse HASH, HASH
    _plain movq, %r8, A_X
    _op_imm pinsrq, 1, %rcx, A_X, A_X
    _op psllq, $3, A_X, A_X
    _xor HASH, A, A
    _plain movdqa, {powers}+GROUP-16(KEY), B_X
    _product A, B, 1
    _reduce_lanes
    _reverse HASH, HASH
    _xor V7, HASH, HASH
    _plain movdqu, HASH_X, (TAG)
    _wipe_range 7, 14
    _return
.endm

// void init(Key *key)
//
// Derives the hash's tables from the round keys, which are set.
.macro _gcm_init length
    _gcm_roles \length
    _broadcast {aes}(KEY), V7
    _rounds 1, 0
    _round aesenclast, 14, 1, 0
    // H is that block reversed, times x: shifted up a bit, plus the modulus if a bit fell out.
    _reverse V7, V7
    _plain pshufd, $0xd3, V7, T         // the top word of each half, where its carry lands
    _op psrad, $31, T, T
    _op paddq, V7, V7, V7
    _and {gcm}+{carries}(%rip), T, T
    _xor T, V7, V7
    _write_powers

    // A tail of eight vectors has the AAD before it and the lengths after: two powers more.
    _multiply V3, B, A
    _move A, {powers}-VL(KEY)
    .if VL == 16
        _multiply V2, B, A
        _move A, {powers}-2*VL(KEY)
    .endif
    .if VL < 64
        _xor_halves V0, V1, V0
        _xor_halves V2, V3, V2
        _xor_halves V4, V5, V4
        _xor_halves V6, V7, V6
        .irp i, 0,2,4,6
            _move V\i, {xored_halves}+\i/2*VL(KEY)
        .endr
    .endif
    _wipe_range 0, 14
    _return
.endm

.macro _forget_gcm
    .irp name, _gcm_roles, _store_vector, _two_terms, _name_halves, _hold_halves
        .purgem \name
    .endr
    .irp name, _hash_step, _group, _groups, _start_sum, _tail_stream, _tail_of, _tail_vector
        .purgem \name
    .endr
    .irp name, _partial_vector, _finish, _text, _message, _step, _tag, _gcm_init
        .purgem \name
    .endr
.endm
