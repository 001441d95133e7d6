/**
 * For the commonest spelling, -12.5 with at most 15 digits and no leading zero: how many characters follow the
 * whole part, the point included. For anything else, -1.
 */
export function plainTail(text: string): number {
  const { length } = text;
  const start = text.charCodeAt(0) === 45 ? 1 : 0;
  if (length === start || length - start > 15) return -1;
  let point = length;
  for (let at = start; at < length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 48 && code <= 57) continue;
    if (code !== 46 || point < length || at === start || at === length - 1) return -1;
    point = at;
  }
  return text.charCodeAt(start) === 48 && point - start > 1 ? -1 : length - point;
}

/** As `plainTail`, but also for the longer fractions that programs print a double as. */
export function printedTail(text: string): number {
  if (text.length <= 15 || text.length > 25) return plainTail(text);
  const point = text.indexOf(".");
  return point > 0 && !text.includes("e") && String(Number(text)) === text ? text.length - point : plainTail(text);
}
