//! Tells the crate where the scripts that run inside frames are. The npm build gives bundled and
//! minified ones. Cargo alone has no bundler, so the guard's modules are joined here.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const NAME: &str = "CASEMENT_FRAME_SCRIPTS";

/// Adds a module after those that it imports. Each import is one line, and all share one scope.
fn join(folder: &Path, name: &str, seen: &mut Vec<String>, script: &mut String) -> io::Result<()> {
    if seen.iter().any(|known| known == name) {
        return Ok(());
    }
    seen.push(name.into());
    for line in fs::read_to_string(folder.join(name))?.lines() {
        match line.strip_prefix("import ").and_then(|import| import.split('"').nth(1)) {
            Some(imported) => join(folder, imported, seen, script)?,
            None => script.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]),
        }
    }
    Ok(())
}

fn write_from_sources() -> io::Result<PathBuf> {
    let (sources, out) =
        (Path::new("src/js/frame"), PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()));
    println!("cargo::rerun-if-changed={}", sources.display());
    let mut guard = String::new();
    join(&sources.join("guard"), "main.js", &mut Vec::new(), &mut guard)?;
    fs::write(out.join("guard.js"), format!("(() => {{\n{guard}}})();"))?;
    fs::copy(sources.join("shell.js"), out.join("shell.js"))?;
    Ok(out)
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed={NAME}");
    let folder = env::var_os(NAME).map_or_else(write_from_sources, |given| Ok(given.into()))?;
    println!("cargo::rustc-env={NAME}={}", folder.display());
    Ok(())
}
