/** Shaped like Varve's own errors. The referees import nothing from Varve, so that a fault there cannot reach them. */
export class ConformanceError extends Error {
  override readonly name: string = "ConformanceError";
  readonly code: string;
  readonly [fact: string]: unknown;

  constructor(code: string, message: string, facts: Readonly<Record<string, unknown>> = {}) {
    const { cause, ...fields } = facts;
    super(message, cause === undefined ? undefined : { cause });
    Object.assign(this, fields);
    this.code = code;
  }
}
