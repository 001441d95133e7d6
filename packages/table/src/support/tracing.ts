// Spans for OpenTelemetry. They hold counts, sizes and error codes, and never a value, a key or a message.
import { CodedError } from "@varve/base";
import { invalidOption } from "./options.ts";

export type Attributes = Record<string, string | number | boolean>;

/** As much of OpenTelemetry's span as Varve uses. */
export interface Span {
  setAttributes(attributes: Attributes): unknown;
  setStatus(status: { code: number }): unknown;
  end(): void;
}

/** As much of OpenTelemetry's tracer as Varve uses. */
export interface Tracer {
  startActiveSpan<Work extends (span: Span) => unknown>(
    name: string,
    options: { attributes?: Attributes },
    work: Work,
  ): ReturnType<Work>;
}

const STATUS_ERROR = 2;

export function checkTracer(tracer: Tracer | undefined): Tracer | undefined {
  if (tracer === undefined || typeof tracer?.startActiveSpan === "function") return tracer;
  throw invalidOption("tracer", "an OpenTelemetry tracer, as trace.getTracer(name) gives");
}

/** Runs `work` as the active span, so that the spans which it starts are children of this one. */
export function inSpan<Result>(
  tracer: Tracer | undefined,
  name: string,
  attributes: Attributes,
  work: () => Promise<Result>,
  describe?: (result: Result) => Attributes,
): Promise<Result> {
  if (tracer === undefined) return work();
  return tracer.startActiveSpan(`varve.${name}`, { attributes }, async (span: Span) => {
    try {
      const result = await work();
      if (describe) span.setAttributes(describe(result));
      return result;
    } catch (error) {
      span.setAttributes({ "error.type": error instanceof CodedError ? error.code : "_OTHER" });
      span.setStatus({ code: STATUS_ERROR });
      throw error;
    } finally {
      span.end();
    }
  });
}

/** One span over a stream. A generator runs in the context of whoever pulls it, so the pulling is done inside the span. */
async function* spanned<Item>(
  tracer: Tracer,
  name: string,
  attributes: Attributes,
  items: AsyncIterable<Item>,
  rowsOf: (item: Item) => number,
): AsyncGenerator<Item> {
  let hand: (next: { item: Item; goOn: (wantsMore: boolean) => void } | undefined) => void = () => {};
  const handed = (): Promise<Parameters<typeof hand>[0]> =>
    new Promise((resolve) => {
      hand = resolve;
    });
  const pull = async (): Promise<number> => {
    let rows = 0;
    for await (const item of items) {
      rows += rowsOf(item);
      if (!(await new Promise<boolean>((goOn) => hand({ item, goOn })))) break;
    }
    return rows;
  };
  let coming = handed();
  const pulling = inSpan(tracer, name, attributes, pull, (rows) => ({ "varve.rows": rows }));
  const end = (): void => hand(undefined);
  pulling.then(end, end);
  let next = await coming;
  try {
    for (; next; next = await coming) {
      yield next.item;
      coming = handed();
      next.goOn(true);
    }
  } finally {
    next?.goOn(false);
    await pulling;
  }
}

export function streamInSpan<Item>(
  tracer: Tracer | undefined,
  name: string,
  attributes: Attributes,
  items: AsyncGenerator<Item>,
  rowsOf: (item: Item) => number,
): AsyncGenerator<Item> {
  return tracer ? spanned(tracer, name, attributes, items, rowsOf) : items;
}

/** The version and the numbers of an operation's result. */
export function resultAttributes(result: unknown): Attributes {
  const { version, committed, metrics = {} } = Object(result) as Record<string, unknown>;
  const entries = Object.entries({ version, committed, ...(metrics as object) });
  return Object.fromEntries(
    entries.flatMap(([name, value]) =>
      typeof value === "number" || typeof value === "boolean" ? [[`varve.${name}`, value]] : [],
    ),
  );
}
