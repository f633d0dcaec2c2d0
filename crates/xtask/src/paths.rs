//! Where the sources, the build products and the downloads are.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

/// The project's root.
pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.ancestors().nth(2).expect("xtask is in crates/")
}

/// Cargo's folder for build products.
pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A folder for one task's build products and logs, `target/xtask/NAME`. It is created if need be.
pub fn scratch(name: &str) -> Result<PathBuf> {
    create(target().join("xtask").join(name))
}

/// [`scratch`], without what an earlier run left in it.
pub fn empty_scratch(name: &str) -> Result<PathBuf> {
    fs::remove_dir_all(scratch(name)?)?;
    scratch(name)
}

/// The folder for downloads and sysroots, outside the sources. It is created if need be.
///
/// This is `$KCRYPT_CACHE`, or else `kcrypt` in the user's cache folder.
pub fn cache() -> Result<PathBuf> {
    let var = |name| {
        env::var_os(name)
            .filter(|v| !v.is_empty())
            .map(PathBuf::from)
    };
    let folder = var("KCRYPT_CACHE")
        .or_else(|| Some(var("XDG_CACHE_HOME")?.join("kcrypt")))
        .or_else(|| Some(env::home_dir()?.join(".cache/kcrypt")))
        .context("there is no home folder: set KCRYPT_CACHE to a folder for downloads")?;
    create(std::path::absolute(folder)?)
}

/// The folder `name` in the cache, which `fill` creates the first time.
///
/// Concurrent callers wait for each other, and an interrupted `fill` is started afresh.
pub fn cached(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = cache()?.join(name);
    let complete = folder.join(".complete");
    let _lock = lock(name)?;
    if !complete.exists() {
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fill(&folder).with_context(|| format!("cannot set up {}", folder.display()))?;
        fs::write(complete, "")?;
    }
    Ok(folder)
}

/// Excludes other runs of xtask from `name` until the file is dropped.
pub fn lock(name: &str) -> Result<fs::File> {
    let file = fs::File::create(cache()?.join(format!("{name}.lock")))?;
    file.lock()?;
    Ok(file)
}

fn create(folder: PathBuf) -> Result<PathBuf> {
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder)
}
