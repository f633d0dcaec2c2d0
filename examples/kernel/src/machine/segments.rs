//! Segments for ring 0 and ring 3, and the stacks that traps switch to.

use spin::Once;
use x86_64::instructions::tables::load_tss;
use x86_64::registers::segmentation::{CS, SS, Segment, SegmentSelector};
use x86_64::structures::gdt::{Descriptor, GlobalDescriptorTable};
use x86_64::structures::tss::TaskStateSegment;
use x86_64::{PrivilegeLevel::Ring0, PrivilegeLevel::Ring3, VirtAddr};

const KERNEL_CODE: SegmentSelector = SegmentSelector::new(1, Ring0);
const KERNEL_DATA: SegmentSelector = SegmentSelector::new(2, Ring0);
pub(super) const USER_CODE: SegmentSelector = SegmentSelector::new(3, Ring3);
pub(super) const USER_DATA: SegmentSelector = SegmentSelector::new(4, Ring3);
const TASK_STATE: SegmentSelector = SegmentSelector::new(5, Ring0);

/// The index of the NMI's own stack in the interrupt stack table.
pub(super) const NMI_STACK_INDEX: u16 = 0;

static GDT: Once<GlobalDescriptorTable> = Once::new();
// These two are mutable statics because it is the CPU that uses them.
static mut TSS: TaskStateSegment = TaskStateSegment::new();
static mut NMI_STACK: [u128; 8192] = [0; 8192];

pub(super) fn init() {
    let gdt = GDT.call_once(|| {
        let mut gdt = GlobalDescriptorTable::new();
        gdt.append(Descriptor::kernel_code_segment());
        gdt.append(Descriptor::kernel_data_segment());
        gdt.append(Descriptor::user_code_segment());
        gdt.append(Descriptor::user_data_segment());
        // SAFETY: the segment is a static.
        gdt.append(unsafe { Descriptor::tss_segment_unchecked(&raw const TSS) });
        gdt
    });
    gdt.load();
    let nmi_stack_top = VirtAddr::from_ptr((&raw mut NMI_STACK).wrapping_add(1));
    // SAFETY: the selectors follow the order above, and nothing else runs yet.
    unsafe {
        TSS.interrupt_stack_table[NMI_STACK_INDEX as usize] = nmi_stack_top;
        CS::set_reg(KERNEL_CODE);
        SS::set_reg(KERNEL_DATA);
        load_tss(TASK_STATE);
    }
}

/// Sets the stack on which traps from ring 3 arrive.
///
/// # Safety
/// Interrupts are off, and the stack below `top` is free whenever the current task is in ring 3.
pub unsafe fn set_kernel_stack(top: usize) {
    // SAFETY: there is one CPU, and it cannot be interrupted by another writer.
    unsafe { TSS.privilege_stack_table[0] = VirtAddr::new(top as u64) };
}
