// A key's table of the powers of H. It builds on field.s.
//
// Each step doubles the powers known, by multiplying them all by the highest. B has that in every
// lane, from squaring, which is sooner than it could be spread from the table.

{M}name_states 01234567                 // the table, which ends in V7
{M}name_field_registers

// out = x*y, lane by lane.
//   Clobbers: the sum, T, U
.macro {M}multiply x, y, out
    {M}product \x, \y, 1
    {M}reduce_lanes
    {M}move {L}HASH, \out
.endm

// B = B*B. A square has no middle term, so it is quicker than a product.
//   Clobbers: LOW, T
.macro {M}square
    {M}op_imm pclmulqdq, 0x00, {L}B, {L}B, {L}LOW
    {M}op_imm pclmulqdq, 0x11, {L}B, {L}B, {L}B
    {M}op_imm pclmulqdq, 0x00, {field}+{modulus}(%rip), {L}LOW, {L}T
    {M}insn pshufd, $(0x4e), {L}LOW, {L}LOW
    {M}xor {L}T, {L}LOW, {L}LOW
    {M}op_imm pclmulqdq, 0x00, {field}+{modulus}(%rip), {L}LOW, {L}T
    {M}insn pshufd, $(0x4e), {L}LOW, {L}LOW
    {M}xor3 {L}LOW, {L}T, {L}B
.endm

// Fills the key's table.
//   Takes:    H in every lane of V7
//   Gives:    the table also in the registers that end at V7, and the last multiplier in B
//   Clobbers: the sum, A, T, U
.macro {M}write_powers
    {M}move {L}V7, {L}B
    {M}square
    .if {L}VL == 16
        {M}move {L}B, {L}V6
    .else
        vpblendd $(0x0f), {L}B_Y, {L}V7_Y, {L}V7_Y
        .if {L}VL == 64
            {M}multiply {L}V7, {L}B, {L}A
            {M}square
            vinserti64x4 $(1), {L}V7_Y, {L}A, {L}V7
        .endif
        {M}multiply {L}V7, {L}B, {L}V6
    .endif
    .if {L}GROUP > 2*{L}VL
        .if {L}VL > 16
            {M}square
        .endif
        {M}multiply {L}V7, {L}B, {L}V5
        {M}multiply {L}V6, {L}B, {L}V4
    .endif
    .if {L}GROUP > 4*{L}VL
        .if {L}VL == 16
            {M}move {L}V4, {L}B
        .else
            {M}square
        .endif
        {M}multiply {L}V7, {L}B, {L}V3
        {M}multiply {L}V6, {L}B, {L}V2
        {M}multiply {L}V5, {L}B, {L}V1
        {M}multiply {L}V4, {L}B, {L}V0
    .endif
    .irp i, 0,1,2,3,4,5,6,7
        .if (8-\i)*{L}VL <= {L}GROUP
            {M}move {L}V\i, {powers}+{L}GROUP-(8-\i)*{L}VL({L}KEY)
        .endif
    .endr
.endm

// void polyval_init(Key *key, const Block *h)
.macro {M}polyval_init vectors
    .set {L}GROUP, \vectors * {L}VL
    {M}require ({key_size}>={L}GROUP+{L}VL-16), "the key is too small for this width"
    {M}load_halves %rsi, {L}V7_X
    {M}spread {L}V7
    {M}write_powers
    {M}wipe {L}SECRETS
    {M}return
.endm
