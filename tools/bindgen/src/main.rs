//! Writes the JavaScript glue for a module: `casement-bindgen <module> <folder>`.
//! It does one job of wasm-bindgen-cli, in a tenth of the build time, at the version of Cargo.lock.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let (Some(module), Some(folder)) = (arguments.next(), arguments.next()) else {
        return Err("Give the path of the module and the folder to write.".into());
    };
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(module)
        .out_name("casement")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .generate(folder)?;
    Ok(())
}
