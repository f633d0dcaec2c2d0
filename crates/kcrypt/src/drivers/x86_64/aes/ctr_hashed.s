// A little-endian counter mode fused with POLYVAL of its output. It builds on ctr.s and field.s.
//
// Each pass hashes the one before it between its rounds. Only AVX-512 has the registers for that.

// Adds `text`, a pass's vector `i`, to the hash, with its powers in B.
.macro _hash_term i, text
    .if \i == 0
        _xor HASH, \text, \text
    .endif
    _product \text, B, (\i==0)
    .if \i == 7
        _reduce
    .endif
.endm

.macro _hash_vector i
    _move \i*VL-PASS(DST), A
    _move \i*VL(POWERS), B
    _hash_term \i, A
.endm

// The last pass has LEN bytes, and only its eighth vector may be partial. That suits HCTR2, which
// takes one block off a sector. Its output is hashed from the registers.
.macro _final_pass
    sub $(7*VL), LEN
    _byte_mask LEN, %k1, %rax
    .irp i, 0,1,2,3,4,5,6,7
        _enter \i, , V\i
    .endr
    _each_round 0, _full_round
    .irp i, 0,1,2,3,4,5,6
        _leave \i, \i*VL(SRC), V\i
        _move V\i, \i*VL(DST)
    .endr
    vmovdqu8 7*VL(SRC), A{{%k1}}{{z}}
    _leave 7, A, V7
    vmovdqu8 V7, 7*VL(DST){{%k1}}
    vmovdqu8 V7, V7{{%k1}}{{z}}

    // Fewer blocks line up with the end of the table.
    add $(15), LEN
    and $-16, LEN
    _byte_mask LEN, %k1, %rax
    sub LEN, POWERS
    .irp i, 0,1,2,3,4,5,6
        _move (\i+1)*VL(POWERS), B
        _hash_term \i, V\i
    .endr
    vmovdqu8 8*VL(POWERS), B{{%k1}}{{z}}
    _hash_term 7, V7
.endm

// void ctr_hashed(const RoundKeys *keys, const u8 *src, u8 *dst, usize len, const Block *counter,
//                 const Block *mask, const Block powers[32], Block *hash)
//
// `len` is two or more full passes, less up to 63 bytes.
.macro _ctr_hashed
    _field_roles 64, 0
    _ctr_roles 64, 0
    .set POWERS, %r10
    .set STATE, %r11
    _alias LOW, 8                       // ROUND_KEY and EDGE serve only a last pass
    _alias MIDDLE, 9
    _alias T, 10
    _alias HIGH, 11
    _alias HASH, 11
    _alias A, 16
    _alias B, 17
    _alias U, 18
    mov 8(%rsp), POWERS
    mov 16(%rsp), STATE
    _start_counter
    _hold_keys
    _load_halves STATE, HASH_X
    _full_pass
    sub $PASS, LEN
    .set HASHED, 1
    cmp $PASS, LEN
    jbe .Lfinal_pass\@
    .p2align 4
.Lpass\@:
    _full_pass
    sub $PASS, LEN
    cmp $PASS, LEN
    ja .Lpass\@
.Lfinal_pass\@:
    _final_pass
    vmovdqu HASH_X, (STATE)
    _wipe_range 0, 31
    _return
.endm

.macro _forget_ctr_hashed
    .irp name, _hash_term, _hash_vector, _final_pass, _ctr_hashed
        .purgem \name
    .endr
.endm
