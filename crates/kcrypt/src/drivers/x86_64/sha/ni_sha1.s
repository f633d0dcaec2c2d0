// SHA-1 for ni.s. A stream's state is ABCD in FIRST and E in SECOND, highest word first. During a
// block, SECOND and SPARE take turns to hold ABCD of four rounds ago, from which E follows.

// Names a stream's registers.
.macro {M}name_stream s, first, second, spare
    {M}secret {L}FIRST\s, \first
    {M}secret {L}SECOND\s, \second
    {M}secret {L}SPARE\s, \spare
.endm

// The state's halves are as they are in memory.
.macro {M}arrange low, high, first, second
    movdqa \low, \first
    movdqa \high, \second
.endm

.macro {M}unarrange first, second, low, high
    {M}arrange \first, \second, \low, \high
.endm

// Adds the half of the state that a block began with.
.macro {M}add_second x, s
    sha1nexte \x, {L}SECOND\s
.endm

.macro {M}rounds_from words, abcd, e, next_e
    .if {L}QUAD == 0
        paddd \words, \e
    .else
        sha1nexte \words, \e
    .endif
    movdqa \abcd, \next_e
    sha1rnds4 $({L}QUAD / 5), \e, \abcd
.endm

// Runs four rounds on M`a`, and then moves that register 16 words on.
.macro {M}four_rounds s, a, b, c, d
    .if \a & 1
        {M}rounds_from {L}M\s\a, {L}FIRST\s, {L}SPARE\s, {L}SECOND\s
    .else
        {M}rounds_from {L}M\s\a, {L}FIRST\s, {L}SECOND\s, {L}SPARE\s
    .endif
    .if {L}QUAD < 16
        sha1msg1 {L}M\s\b, {L}M\s\a
        pxor {L}M\s\c, {L}M\s\a
        sha1msg2 {L}M\s\d, {L}M\s\a
    .endif
.endm

.set {L}QUADS, 20
