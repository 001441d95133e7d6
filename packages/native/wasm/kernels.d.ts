/** The compiled module, as workerd gives it for an import of a `.wasm` file. */
declare const compiled: object;
export default compiled;
