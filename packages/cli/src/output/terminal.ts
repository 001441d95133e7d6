import type { Progress } from "@varve/table";
import colors from "picocolors";
import type { Io } from "../io.ts";
import { escapeControls, escapeLines } from "./escape.ts";
import { counted } from "./units.ts";

const PHASES = { read: "Reading", write: "Writing", list: "Listing", delete: "Deleting" } as const;
const QUIET_MILLISECONDS = 400;
const REDRAW_MILLISECONDS = 100;
const BAR_CELLS = 24;

export type Style = "bold" | "dim" | "red" | "yellow";

/** Data goes to standard output; notices, errors and progress go to standard error. */
export class Terminal {
  readonly io: Io;
  /** Aborts on Ctrl-C, and when standard output fails or is closed. */
  readonly signal: AbortSignal;
  /** Leaves out notices and progress. */
  isQuiet = false;
  readonly #outputFailure = new AbortController();
  #nextDraw = performance.now() + QUIET_MILLISECONDS;
  #hasProgress = false;

  constructor(io: Io) {
    this.io = io;
    this.signal = io.signal ? AbortSignal.any([io.signal, this.#outputFailure.signal]) : this.#outputFailure.signal;
    io.stdout.on("error", (error) => this.#outputFailure.abort(error));
    // With nowhere left to complain to, the work goes on.
    io.stderr.on("error", () => {});
  }

  get isScreen(): boolean {
    return this.io.stdout.isTTY === true;
  }

  paint(style: Style, text: string, stream: "stdout" | "stderr" = "stdout"): string {
    const { NO_COLOR, TERM } = this.io.env;
    return colors.createColors(this.io[stream].isTTY === true && !NO_COLOR && TERM !== "dumb")[style](text);
  }

  /** Resolves once the stream has taken the data, so that a slow reader slows the command. */
  write(data: string | Uint8Array): Promise<void> {
    if (this.isScreen) this.clearProgress();
    return new Promise((resolve, reject) => {
      this.io.stdout.write(data, (error) => (error ? reject(error) : resolve()));
    });
  }

  /** Prints lines that may quote data. */
  say(...lines: readonly string[]): Promise<void> {
    return this.write(lines.map((line) => `${escapeControls(line)}\n`).join(""));
  }

  readonly notice = (message: string): void => {
    if (!this.isQuiet) this.#tell(this.paint("dim", "note:", "stderr"), message);
  };

  warn(message: string): void {
    this.#tell(this.paint("yellow", "warning:", "stderr"), message);
  }

  error(message: string): void {
    this.#tell(this.paint("red", "error:", "stderr"), message);
  }

  /** Shows on a terminal only, and only once the work has taken a while. */
  readonly progress = (label: string, fraction?: number): void => {
    const { stderr, env } = this.io;
    if (this.isQuiet || !stderr.isTTY || env.TERM === "dumb" || performance.now() < this.#nextDraw) return;
    this.#nextDraw = performance.now() + REDRAW_MILLISECONDS;
    const share = Math.min(1, fraction ?? 0);
    const bar = `${"█".repeat(share * BAR_CELLS).padEnd(BAR_CELLS, "░")} ${String(Math.floor(share * 100)).padStart(3)}%  `;
    // Wrapping is turned off for the line, since a wrapped one cannot be erased.
    stderr.write(`\r\x1b[K\x1b[?7l${fraction === undefined ? "" : bar}${escapeControls(label)}\x1b[?7h`);
    this.#hasProgress = true;
  };

  readonly onProgress = ({ phase, rows, files, totalFiles }: Progress): void => {
    const label = `${PHASES[phase]}: ${rows > 0 ? `${counted(rows, "row")}, ` : ""}${counted(files, "file")}`;
    this.progress(label, totalFiles ? files / totalFiles : undefined);
  };

  clearProgress(): void {
    if (this.#hasProgress) this.io.stderr.write("\r\x1b[K");
    this.#hasProgress = false;
    this.#nextDraw = performance.now() + QUIET_MILLISECONDS;
  }

  #tell(label: string, message: string): void {
    this.clearProgress();
    this.io.stderr.write(`${label} ${escapeLines(message)}\n`);
  }
}
