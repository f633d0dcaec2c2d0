//! The few UEFI services that the application uses.

use core::ffi::c_void;
use core::fmt::{self, Write};
use core::ptr::{self, null_mut};

use r_efi::efi::{self, Status, SystemTable};
use r_efi::protocols::mp_services;

pub struct Firmware(&'static SystemTable);

impl Firmware {
    /// # Safety
    /// `table` is the one that the image was started with, and the caller is on the boot CPU.
    pub unsafe fn new(table: *const SystemTable) -> Self {
        // SAFETY: passed on to the caller.
        Self(unsafe { &*table })
    }

    /// Runs `work` on the second CPU, and waits for it. No service may be called there.
    pub fn on_second_cpu<R: Send>(&self, work: impl Fn() -> R + Sync) -> Result<R, Status> {
        unsafe extern "efiapi" fn call(closure: *mut c_void) {
            // SAFETY: it is the reference below, whose owner is waiting.
            unsafe { (*closure.cast::<&mut dyn FnMut()>())() }
        }
        let mut result = None;
        let mut closure: &mut dyn FnMut() = &mut || result = Some(work());
        let mut protocol = null_mut::<mp_services::Protocol>();
        // SAFETY: the arguments are as the UEFI and PI specifications ask. Without an event or a
        // time limit, the call returns only once the procedure has.
        let status = unsafe {
            let guid = ptr::from_ref(&mp_services::PROTOCOL_GUID).cast_mut();
            let locate = (*self.0.boot_services).locate_protocol;
            match locate(guid, null_mut(), (&raw mut protocol).cast()) {
                Status::SUCCESS => {
                    let (start, closure) = ((*protocol).startup_this_ap, (&raw mut closure).cast());
                    start(protocol, call, 1, null_mut(), 0, closure, null_mut())
                }
                error => error,
            }
        };
        result.ok_or(status)
    }

    pub fn power_off(&self) {
        // SAFETY: a shutdown takes no data.
        unsafe {
            let reset = (*self.0.runtime_services).reset_system;
            reset(efi::RESET_SHUTDOWN, Status::SUCCESS, 0, null_mut());
        }
    }
}

/// The console.
impl Write for Firmware {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for unit in text.encode_utf16() {
            let mut string = match unit {
                0x0a => [0x0d, 0x0a, 0],
                _ => [unit, 0, 0],
            };
            // SAFETY: the table has a console, and the string ends with a zero.
            unsafe { ((*self.0.con_out).output_string)(self.0.con_out, string.as_mut_ptr()) };
        }
        Ok(())
    }
}
