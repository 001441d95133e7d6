/** `toLocaleString` would load ICU's data, which takes longer than a small command does. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function counted(count: number | undefined, noun: string): string {
  return `${formatCount(count ?? 0)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${" KMGT"[power]}iB`;
}

export function formatShare(share: number): string {
  return `${(share * 100).toFixed(1)}%`;
}
