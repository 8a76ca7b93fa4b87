//! Tells the crate where the scripts that run inside frames are. The npm build gives minified ones.

fn main() {
    const NAME: &str = "CASEMENT_FRAME_SCRIPTS";
    let sources = concat!(env!("CARGO_MANIFEST_DIR"), "/src/js/frame");
    println!("cargo::rerun-if-env-changed={NAME}");
    println!("cargo::rustc-env={NAME}={}", std::env::var(NAME).as_deref().unwrap_or(sources));
}
