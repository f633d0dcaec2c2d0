//! Prints the public items in a rustdoc JSON file, one a line.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let json = std::env::args_os()
        .nth(1)
        .ok_or("usage: kcrypt-api RUSTDOC_JSON")?;
    // Auto traits stay in: losing `Send` or `Sync` breaks programs too.
    let api = public_api::Builder::from_rustdoc_json(json)
        .omit_blanket_impls(true)
        .build()?;
    let is_unstable = |item: &String| {
        ["::Freeze ", "::UnsafeUnpin "]
            .iter()
            .any(|name| item.contains(name))
    };
    for item in api
        .items()
        .map(ToString::to_string)
        .filter(|item| !is_unstable(item))
    {
        println!("{item}");
    }
    Ok(())
}
