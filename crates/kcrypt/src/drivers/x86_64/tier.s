// What a tier's code may use. asm/mod.rs puts this file, and one `tier` line, before every function.
//
// Three things vary separately, and code tests the one that it depends on:
//
//   width     VL is a vector's bytes, and LANES its 16-byte blocks. A width of 16 uses nothing of
//             AVX2, so that its VEX form runs wherever there is AVX.
//   encoding  SSE has two operands and wants memory aligned. VEX has three. EVEX adds rotations,
//             broadcast operands and registers 16 to 31, which REGISTERS counts.
//   extras    HAS_TERNARY (vpternlog), HAS_MASKS (byte masks, made with BMI2) and HAS_IFMA.
//
// A file states with `require` what its method needs beyond that.

// Stops the build unless `condition`, which has no spaces, holds.
.macro {M}require condition, message
    .ifeq \condition
        .error "\message"
    .endif
.endm

// Selects the tier.
//   Takes:    `width`: 16, 32 or 64; `encoding`: sse, vex or evex; 1 for each extra
//   Gives:    the symbols above
.macro {M}tier width:req, encoding:req, ternary=0, masks=0, ifma=0
    .irp name, {L}SSE, {L}VEX, {L}EVEX
        .set \name, 0
    .endr
    .ifc \encoding, sse
        .set {L}SSE, 1
    .endif
    .ifc \encoding, vex
        .set {L}VEX, 1
    .endif
    .ifc \encoding, evex
        .set {L}EVEX, 1
    .endif
    .set {L}VL, \width
    .set {L}LANES, {L}VL / 16
    .set {L}REGISTERS, 16 + 16*{L}EVEX
    .set {L}HAS_TERNARY, \ternary
    .set {L}HAS_MASKS, \masks
    .set {L}HAS_IFMA, \ifma
    {M}require ({L}SSE|{L}VEX|{L}EVEX), "the encoding is sse, vex or evex"
    {M}require ({L}VL==16||{L}VL==32||{L}VL==64), "the width is 16, 32 or 64"
    {M}require ({L}VL==16||!{L}SSE), "SSE has only a width of 16"
    {M}require ({L}VL<64||{L}EVEX), "a width of 64 needs EVEX"
    {M}require ({L}EVEX||!(\ternary|\masks|\ifma)), "the extras need EVEX"
.endm
