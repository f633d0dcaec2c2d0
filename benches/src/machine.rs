//! The CPU and the build that the figures belong to.

/// Whether the `aes` crate, and so RustCrypto and kcrypt's `generic` driver, uses AES instructions.
pub fn rustcrypto_uses_hardware() -> bool {
    aes::hardware_accelerated()
}

/// The processor's own name for itself, and its core where that is known.
pub fn cpu() -> String {
    match identity() {
        Some((brand, family, model)) => {
            let core = amd_core(&brand, family, model).map(|core| format!("{core}, "));
            let core = core.unwrap_or_default();
            format!("{brand} ({core}family {family}, model {model})")
        }
        None => format!("an {} CPU", std::env::consts::ARCH),
    }
}

pub fn is_amd() -> bool {
    identity().is_some_and(|(brand, ..)| brand.starts_with("AMD"))
}

fn amd_core(brand: &str, family: u32, model: u32) -> Option<&'static str> {
    match (brand.starts_with("AMD"), family, model) {
        (true, 0x17, 0x30..) => Some("Zen 2"),
        (true, 0x19, 0x00..=0x0f | 0x20..=0x5f) => Some("Zen 3"),
        (true, 0x19, _) => Some("Zen 4"),
        (true, 0x1a, 0x00..=0x4f | 0x60..=0x7f) => Some("Zen 5"),
        _ => None,
    }
}

/// Brand, family and model.
#[cfg(target_arch = "x86_64")]
fn identity() -> Option<(String, u32, u32)> {
    use std::arch::x86_64::__cpuid;

    let words = (0x8000_0002..=0x8000_0004).map(__cpuid);
    let words = words.flat_map(|leaf| [leaf.eax, leaf.ebx, leaf.ecx, leaf.edx]);
    let bytes = words
        .flat_map(u32::to_le_bytes)
        .take_while(|&byte| byte != 0);
    let brand: String = bytes.map(char::from).collect();
    let signature = __cpuid(1).eax;
    let family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
    let model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
    Some((brand.trim().into(), family, model))
}

#[cfg(not(target_arch = "x86_64"))]
fn identity() -> Option<(String, u32, u32)> {
    None
}
