// CRC32C by carry-less folding, with the crc32 instruction doing half of the work alongside.
//
// The data is a row of units, each a run of bytes for crc32 and then one vector. The CRC of a run,
// XORed into the four bytes after it, stands for the whole run. So every run starts from zero and
// is independent of the others, and what is left is vectors with zeros between them.
//
// Folding replaces a 128-bit lane by one that is congruent to it and lies further on: its halves
// times two powers of x. It is then XORed into the data that is there.

{M}require ({L}VL>16), "folding needs a width of 32 or 64"

.set {L}CRC,  %edi
.set {L}DATA, %rsi
.set {L}LEN,  %rdx
.irpc n, 0123
    {M}secret {L}SUM\n, \n              // four chains, a unit apart
.endr
{M}secret {L}POWERS, 4
{M}secret {L}VECTOR, 5
{M}secret {L}PRODUCT, 6

// Reduces unit `index` at DATA to one vector.
//   Takes:    %eax: the CRC that its run starts from
//   Gives:    `vector`, and zero in %eax
//   Clobbers: VECTOR
.macro {M}crc_unit index, vector
    .set {L}offset, \index * {unit}
    .rept ({unit} - {L}VL) / 8
        crc32q  {L}offset({L}DATA), %rax
        .set {L}offset, {L}offset + 8
    .endr
    vmovd   %eax, {L}VECTOR_X
    xor     %eax, %eax
    {M}xor {L}offset({L}DATA), {L}VECTOR, \vector
.endm

// sum = sum moved on by the distance that POWERS is for, plus `next`.
//   Clobbers: PRODUCT
.macro {M}crc_fold sum, next
    vpclmulqdq $0x00, {L}POWERS, \sum, {L}PRODUCT
    vpclmulqdq $0x11, {L}POWERS, \sum, \sum
    {M}xor3 \next, {L}PRODUCT, \sum
.endm

// Folds every lane of SUM0 onto the last one's place, and returns the CRC of those 16 bytes, which
// is that of the data.
//   Takes:    zero in %eax
.macro {M}crc_finish
    vpclmulqdq $(0x00), {powers}+{last_lane}+64-{L}VL(%rip), {L}SUM0, {L}PRODUCT
    vpclmulqdq $(0x11), {powers}+{last_lane}+64-{L}VL(%rip), {L}SUM0, {L}SUM0
    {M}xor {L}PRODUCT, {L}SUM0, {L}SUM0
    .if {L}VL == 64
        vextracti64x4 $(1), {L}SUM0, {L}SUM1_Y
        vpxor   {L}SUM1_Y, {L}SUM0_Y, {L}SUM0_Y
    .endif
    vextracti128 $(1), {L}SUM0_Y, {L}SUM1_X
    vpxor   {L}SUM1_X, {L}SUM0_X, {L}SUM0_X
    vmovq   {L}SUM0_X, %rdx
    crc32q  %rdx, %rax
    vpextrq $(1), {L}SUM0_X, %rdx
    crc32q  %rdx, %rax

    xor     %edx, %edx
    {M}wipe {L}SECRETS
    {M}return
.endm

// u32 update(u32 crc, const u8 *data, usize len)
// `len` is a whole number of units, and not zero.
.macro {M}crc_update
    mov     {L}CRC, %eax
    {M}crc_unit 0, {L}SUM0
    sub     $(4)*{unit}, {L}LEN
    jb      {L}singly\@
    {M}crc_unit 1, {L}SUM1
    {M}crc_unit 2, {L}SUM2
    {M}crc_unit 3, {L}SUM3
    sub     $(4)*{unit}, {L}LEN
    jb      {L}merge\@

    {M}broadcast {powers}+{four_units}(%rip), {L}POWERS
    .p2align 4
{L}four\@:
    add     $(4)*{unit}, {L}DATA
    .irp index, 0, 1, 2, 3
        {M}crc_unit \index, {L}VECTOR
        {M}crc_fold {L}SUM\index, {L}VECTOR
    .endr
    sub     $(4)*{unit}, {L}LEN
    jae     {L}four\@

{L}merge\@:
    {M}broadcast {powers}+{two_units}(%rip), {L}POWERS
    {M}crc_fold {L}SUM0, {L}SUM2
    {M}crc_fold {L}SUM1, {L}SUM3
    {M}broadcast {powers}+{one_unit}(%rip), {L}POWERS
    {M}crc_fold {L}SUM0, {L}SUM1
    add     $(3)*{unit}, {L}DATA
    add     $({unit}), {L}LEN

    // SUM0 is at the unit at DATA, and LEN is three units short of what follows that.
{L}singly\@:
    add     $(3)*{unit}, {L}LEN
    jz      {L}reduce\@
    {M}broadcast {powers}+{one_unit}(%rip), {L}POWERS
{L}one\@:
    add     $({unit}), {L}DATA
    {M}crc_unit 0, {L}VECTOR
    {M}crc_fold {L}SUM0, {L}VECTOR
    sub     $({unit}), {L}LEN
    jnz     {L}one\@

{L}reduce\@:
    {M}crc_finish
.endm

// u32 update_mostly_folding(u32 crc, const u8 *data, usize len)
// The same with two more vectors in each unit, for a CPU whose crc32 is the slower of the two.
// `len` is a whole number of these long units, and not zero.
.macro {M}crc_update_mostly_folding
    .set {L}long_unit, 2 * {unit}
    {M}require ({unit}==2*{L}VL), "a long unit is as long as two"
    mov     {L}CRC, %eax
    {M}crc_unit 0, {L}SUM0
    {M}move {unit}({L}DATA), {L}SUM1
    {M}move {unit}+{L}VL({L}DATA), {L}SUM2
    sub     ${L}long_unit, {L}LEN
    jz      {L}merge\@
    {M}broadcast {powers}+{two_units}(%rip), {L}POWERS
    .p2align 4
{L}long\@:
    add     ${L}long_unit, {L}DATA
    {M}crc_unit 0, {L}VECTOR
    {M}crc_fold {L}SUM0, {L}VECTOR
    {M}crc_fold {L}SUM1, {unit}({L}DATA)
    {M}crc_fold {L}SUM2, {unit}+{L}VL({L}DATA)
    sub     ${L}long_unit, {L}LEN
    jnz     {L}long\@
{L}merge\@:
    {M}broadcast {powers}+{one_vector}(%rip), {L}POWERS
    {M}crc_fold {L}SUM0, {L}SUM1
    {M}crc_fold {L}SUM0, {L}SUM2
    {M}crc_finish
.endm
