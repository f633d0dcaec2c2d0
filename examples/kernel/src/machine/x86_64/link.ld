/* One image at 1 MiB, entered at its first byte. */
ENTRY(boot)

PHDRS {
    image PT_LOAD;
    note PT_NOTE;
}

SECTIONS {
    . = 1M;
    .text : { KEEP(*(.boot)) *(.text .text.*) } :image
    .note : { KEEP(*(.note.pvh)) } :image :note
    .rodata : { *(.rodata .rodata.*) } :image
    .data : { *(.data .data.* .got .got.*) } :image
    .bss : { bss_start = .; *(.bss .bss.*) . = ALIGN(8); bss_end = .; } :image
    /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}

ASSERT(bss_end <= 16M, "the kernel outgrew the memory that boot.s maps")
