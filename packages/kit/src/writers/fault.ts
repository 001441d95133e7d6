/** A rule of the protocol that a writer has broken. */
export class Fault extends Error {}

export function demand(holds: unknown, problem: string): asserts holds {
  if (!holds) throw new Fault(problem);
}
