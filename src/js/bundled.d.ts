/** A source file as the text of one minified script. */
declare module "bundle:*" {
  const script: string;
  export default script;
}

declare module "*.wasm" {
  const bytes: Uint8Array;
  export default bytes;
}
