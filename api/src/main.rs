//! Prints the public items in a rustdoc JSON file, one a line.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use serde_json::{Deserializer, Value, json};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).map(PathBuf::from);
    let path = path.ok_or("usage: kcrypt-api RUSTDOC_JSON")?;
    let text = fs::read_to_string(&path)?;
    let mut parser = Deserializer::from_str(&text);
    // typenum's numbers nest deeply.
    parser.disable_recursion_limit();
    let mut docs: Value = parser.into_iter().next().ok_or("the file is empty")??;

    let mut paths = docs["paths"].take();
    drop_modules(&mut paths);
    hide_private_names(&mut docs, &paths);
    docs["paths"] = paths;
    let path = path.with_extension("public.json");
    fs::write(&path, docs.to_string())?;

    // Auto traits stay in: losing `Send` or `Sync` breaks programs too.
    let api = public_api::Builder::from_rustdoc_json(path)
        .omit_blanket_impls(true)
        .build()?;
    let is_unstable = |item: &String| {
        ["::Freeze ", "::UnsafeUnpin "]
            .iter()
            .any(|name| item.contains(name))
    };
    // Gaining one is no removal.
    let lacks_trait = |item: &String| item.starts_with("impl") && item.contains(" !core::");
    for item in api
        .items()
        .map(ToString::to_string)
        .filter(|item| !is_unstable(item) && !lacks_trait(item))
    {
        println!("{item}");
    }
    Ok(())
}

/// Shortens the items of our other crates to `crate::Name`. rustdoc knows them only by the module
/// that defines them, which may be private. Their own crate's listing holds their public paths.
fn drop_modules(paths: &mut Value) {
    for item in paths
        .as_object_mut()
        .into_iter()
        .flat_map(|all| all.values_mut())
    {
        if item["crate_id"] != 0
            && let Some([library, .., name]) = item["path"].as_array().map(Vec::as_slice)
            && library.as_str().is_some_and(|it| it.starts_with("kcrypt"))
        {
            item["path"] = json!([library, name]);
        }
    }
}

/// Calls every item that has no public path `Private`, such as the supertrait that seals a trait.
/// It would otherwise be listed as the source spells it.
fn hide_private_names(value: &mut Value, paths: &Value) {
    if value["path"].is_string() && value["id"].is_u64() && paths[value["id"].to_string()].is_null()
    {
        value["path"] = json!("Private");
    }
    let hide = |child| hide_private_names(child, paths);
    match value {
        Value::Array(children) => children.iter_mut().for_each(hide),
        Value::Object(children) => children.values_mut().for_each(hide),
        _ => {}
    }
}
