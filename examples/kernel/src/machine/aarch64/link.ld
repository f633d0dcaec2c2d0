/* One image, above the device tree that QEMU puts at the start of memory. */
ENTRY(boot)

SECTIONS {
    . = 0x40200000;
    .text : { KEEP(*(.boot)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    .data : ALIGN(4096) { data_start = .; *(.data .data.* .got .got.*) }
    .bss : ALIGN(16) { bss_start = .; *(.bss .bss.*) . = ALIGN(16); bss_end = .; }
    /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}

ASSERT(bss_end <= 0x41000000, "the kernel outgrew the memory that mmu.rs maps")
