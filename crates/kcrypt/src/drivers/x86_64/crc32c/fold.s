// CRC32C by carry-less folding, with the crc32 instruction doing half of the work alongside.
//
// The data is a row of units, each a run of bytes for crc32 and then one vector. The CRC of a run,
// XORed into the four bytes after it, stands for the whole run. So every run starts from zero and
// is independent of the others, and what is left is vectors with zeros between them.
//
// Folding replaces a 128-bit lane by one that is congruent to it and lies further on: its halves
// times two powers of x. It is then XORed into the data that is there.

.set CRC,  %edi
.set DATA, %rsi
.set LEN,  %rdx

// Reduces unit \index at DATA to \vector. Its run starts from %eax, which is zero afterwards.
.macro _crc_unit index, vector
    .set .Loffset, \index * {unit}
    .rept ({unit} - VL) / 8
        crc32q  .Loffset(DATA), %rax
        .set .Loffset, .Loffset + 8
    .endr
    vmovd   %eax, VECTOR_X
    xor     %eax, %eax
    _xor .Loffset(DATA), VECTOR, \vector
.endm

// \sum = \sum moved on by the distance that POWERS is for, plus \next.
.macro _crc_fold sum, next
    vpclmulqdq $0x00, POWERS, \sum, PRODUCT
    vpclmulqdq $0x11, POWERS, \sum, \sum
    _xor3 \next, PRODUCT, \sum
.endm

// fn(crc, data, len) -> crc, where len is a whole number of units, and not zero.
.macro _crc_update width
    _tier \width
    .irp n, 0, 1, 2, 3
        _alias SUM\n, \n
    .endr
    _alias POWERS, 4
    _alias VECTOR, 5
    _alias PRODUCT, 6

    mov     CRC, %eax
    _crc_unit 0, SUM0
    sub     $4*{unit}, LEN
    jb      .Lsingly\@
    _crc_unit 1, SUM1
    _crc_unit 2, SUM2
    _crc_unit 3, SUM3
    sub     $4*{unit}, LEN
    jb      .Lmerge\@

    _broadcast {powers}+{four_units}(%rip), POWERS
    .p2align 4
.Lfour\@:
    add     $4*{unit}, DATA
    .irp index, 0, 1, 2, 3
        _crc_unit \index, VECTOR
        _crc_fold SUM\index, VECTOR
    .endr
    sub     $4*{unit}, LEN
    jae     .Lfour\@

.Lmerge\@:
    _broadcast {powers}+{two_units}(%rip), POWERS
    _crc_fold SUM0, SUM2
    _crc_fold SUM1, SUM3
    _broadcast {powers}+{one_unit}(%rip), POWERS
    _crc_fold SUM0, SUM1
    add     $3*{unit}, DATA
    add     ${unit}, LEN

    // SUM0 is at the unit at DATA, and LEN is three units short of what follows that.
.Lsingly\@:
    add     $3*{unit}, LEN
    jz      .Lreduce\@
    _broadcast {powers}+{one_unit}(%rip), POWERS
.Lone\@:
    add     ${unit}, DATA
    _crc_unit 0, VECTOR
    _crc_fold SUM0, VECTOR
    sub     ${unit}, LEN
    jnz     .Lone\@

    // Fold every lane onto the last one's place. The CRC of those 16 bytes is that of the data.
.Lreduce\@:
    vpclmulqdq $0x00, {powers}+{last_lane}+64-VL(%rip), SUM0, PRODUCT
    vpclmulqdq $0x11, {powers}+{last_lane}+64-VL(%rip), SUM0, SUM0
    _xor PRODUCT, SUM0, SUM0
    .if VL == 64
        vextracti64x4 $1, SUM0, SUM1_Y
        vpxor   SUM1_Y, SUM0_Y, SUM0_Y
    .endif
    vextracti128 $1, SUM0_Y, SUM1_X
    vpxor   SUM1_X, SUM0_X, SUM0_X
    vmovq   SUM0_X, %rdx
    crc32q  %rdx, %rax
    vpextrq $1, SUM0_X, %rdx
    crc32q  %rdx, %rax

    xor     %edx, %edx
    _wipe_range 0, 6
    _return
.endm

.macro _forget_fold
    .irp name, unit, fold, update
        .purgem _crc_\name
    .endr
.endm
