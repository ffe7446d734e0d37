# Pyodide's ABI versions: the releases that have each, its Emscripten, and the flags that a library must
# share with the interpreter. Source: docs/development/abi/ in https://github.com/pyodide/pyodide.
default: 2025_0
abis:
  2024_0: {releases: 0.26 or 0.27, emscripten: 3.1.58, flags: [-fexceptions, -sWASM_BIGINT]}
  2025_0: {releases: 0.28 or 0.29, emscripten: 4.0.9, flags: [-fwasm-exceptions, -sSUPPORT_LONGJMP=wasm]}
  2026_0: {releases: 314, emscripten: 5.0.3, flags: [-fwasm-exceptions, -sSUPPORT_LONGJMP=wasm]}
  2026_5: {releases: 315, emscripten: 6.0.5, flags: [-fwasm-exceptions, -sSUPPORT_LONGJMP=wasm]}
