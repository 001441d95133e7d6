// Finds a Rust that has the WebAssembly target, and the clang that zstd's C needs.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter } from "node:path";
import { fileURLToPath } from "node:url";

export const TARGET = "wasm32-unknown-unknown";
/** A position among the bits of this much memory fits 32 bits. */
const MAX_MEMORY = 512 << 20;

/** The parts of zstd for dictionaries and streams, which a page never needs. The linker puts a trap in place of each. */
const UNUSED = [
  ...["greedy", "lazy", "lazy2"].flatMap((kind) =>
    ["dictMatchState", "dedicatedDictSearch", "extDict"].flatMap((mode) => [`${kind}_${mode}`, `${kind}_${mode}_row`]),
  ),
  ...["fast", "doubleFast", "btlazy2", "btopt", "btultra"].flatMap((kind) => [
    `${kind}_dictMatchState`,
    `${kind}_extDict`,
  ]),
];
const LINKER_FLAGS = [
  `--max-memory=${MAX_MEMORY}`,
  "--unresolved-symbols=ignore-all",
  "--compress-relocations",
  ...UNUSED.map((name) => `--wrap=ZSTD_compressBlock_${name}`),
  // Only zstd's training of dictionaries sorts.
  "--wrap=rust_zstd_wasm_shim_qsort",
];
const RUST_FLAGS = ["target-feature=+simd128", ...LINKER_FLAGS.map((flag) => `link-arg=${flag}`)];

const fromRoot = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

function hasTarget(env) {
  const { status, stdout } = spawnSync("rustc", ["--print", "target-libdir", "--target", TARGET], {
    env,
    encoding: "utf8",
  });
  return status === 0 && existsSync(stdout.trim());
}

/** The environment in which cargo builds for WebAssembly, or why there is none. */
export function wasmToolchain() {
  // The second is where .ci/run installs one.
  const paths = [process.env.PATH, `${fromRoot(".cache/rust-wasm/bin")}${delimiter}${process.env.PATH}`];
  const PATH = paths.find((path) => hasTarget({ ...process.env, PATH: path }));
  if (PATH === undefined) return { reason: `Rust with the target ${TARGET} was not found` };
  const missing = ["clang", "llvm-ar"].find((program) => spawnSync(program, ["--version"]).status !== 0);
  if (missing) return { reason: `${missing} was not found` };
  return {
    env: {
      ...process.env,
      PATH,
      // It may be another Rust than the addon's, and the two would keep rebuilding what they share.
      CARGO_TARGET_DIR: fromRoot("target/wasm"),
      CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS: RUST_FLAGS.map((flag) => `-C ${flag}`).join(" "),
      CC_wasm32_unknown_unknown: "clang",
      AR_wasm32_unknown_unknown: "llvm-ar",
      CFLAGS_wasm32_unknown_unknown:
        "-msimd128 -mbulk-memory -DZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT -DZSTD_STRIP_ERROR_STRINGS -DHUF_FORCE_DECOMPRESS_X1",
    },
  };
}
