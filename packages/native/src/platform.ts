/** The parts of Node's `process` that finding the addon needs. */
export interface Host {
  readonly platform: string;
  readonly arch: string;
  getBuiltinModule(id: "node:fs"): { readFileSync(path: string, as: "utf8"): string };
}

function usesMusl(host: Host): boolean {
  try {
    return host.getBuiltinModule("node:fs").readFileSync("/proc/self/maps", "utf8").includes("/ld-musl-");
  } catch {
    // Without /proc, or the permission to read it, the more common C library is the better guess.
    return false;
  }
}

/** This platform as napi-rs names it, such as `linux-x64-gnu` or `darwin-arm64`. */
export function platformName(host: Host): string {
  const name = `${host.platform}-${host.arch}`;
  if (host.platform === "linux") return `${name}-${usesMusl(host) ? "musl" : "gnu"}`;
  return host.platform === "win32" ? `${name}-msvc` : name;
}
