// Keeps a sidecar running for as long as the session lasts.
import type { Host } from "./host.ts";
import { type CallOptions, describe, Sidecar } from "./sidecar.ts";

export interface LinkSettings {
  binary: string;
  protocol: number;
  maxMessage: number;
}

const START_TIMEOUT = 90_000;
const STOP_TIMEOUT = 25_000;
const LONGEST_PAUSE = 60_000;
const AROUND_TOOLS = new Set(["beforeTool", "afterTool", "skipped"]);

export class Link {
  readonly host: Host;

  private readonly settings: LinkSettings;
  // A copy, so that a restarted sidecar does not inherit what the first one set.
  private readonly env = { ...process.env };
  private current: Promise<Sidecar> | undefined;
  private failures = 0;
  private retry: NodeJS.Timeout | undefined;
  private closed = false;
  private complained = false;
  private running = false;
  private lastMiss = "";

  constructor(host: Host, settings: LinkSettings, reason: string) {
    this.host = host;
    this.settings = settings;
    this.connect(reason).catch(() => {});
  }

  async call<T>(method: string, args: unknown, options?: CallOptions): Promise<T> {
    const sidecar = await this.connect("restart");
    const session = AROUND_TOOLS.has(method) ? this.host.glance() : this.host.session();
    return sidecar.call<T>(method, { session, args }, options);
  }

  tell(method: string, args: unknown): void {
    const params = { session: this.host.session(), args };
    this.current?.then((sidecar) => sidecar.tell(method, params)).catch(() => {});
  }

  /** Says that a hook failed, unless the user has just been told that the sidecar has. */
  missed(what: string, error: unknown): undefined {
    const text = `Docket could not handle ${what}: ${describe(error)}. If that happens again, run \`docket doctor\`.`;
    const known = this.closed || (this.complained && !this.running) || text === this.lastMiss;
    if (!known) this.host.notify({ level: "warning", text });
    this.lastMiss = text;
  }

  async close(reason: string): Promise<void> {
    this.closed = true;
    this.host.quitting = reason === "quit";
    this.host.asker.close();
    clearTimeout(this.retry);
    const sidecar = await this.current?.catch(() => undefined);
    await sidecar?.call("stop", { session: this.host.session(), args: reason }, { timeout: STOP_TIMEOUT }).catch(() => {});
    await sidecar?.close();
    this.host.close();
  }

  private connect(reason: string): Promise<Sidecar> {
    if (this.closed) return Promise.reject(new Error("the session has ended"));
    return (this.current ??= this.start(reason));
  }

  private async start(reason: string): Promise<Sidecar> {
    const { binary, protocol, maxMessage } = this.settings;
    const methods = this.host as unknown as Record<string, (args: unknown, signal: AbortSignal) => unknown>;
    const sidecar = new Sidecar(binary, this.env, maxMessage, (method, args, signal) => methods[method](args, signal));
    const started = Date.now();
    void sidecar.ended.then((cause) => this.restart(cause, Date.now() - started));
    try {
      await sidecar.call("start", { session: this.host.session(), args: { protocol, reason } }, { timeout: START_TIMEOUT });
      this.running = true;
      return sidecar;
    } catch (error) {
      this.complain(error);
      await sidecar.close();
      throw error;
    }
  }

  // A call starts a new sidecar at once. The timer is for the work that goes on between calls.
  private restart(cause: string, lived: number): void {
    this.current = undefined;
    this.running = false;
    if (this.closed) return;
    if (lived > LONGEST_PAUSE) this.complained = false;
    this.complain(cause);
    this.failures = lived > LONGEST_PAUSE ? 0 : this.failures + 1;
    clearTimeout(this.retry);
    const pause = Math.min(50 * 2 ** this.failures, LONGEST_PAUSE);
    this.retry = setTimeout(() => this.connect("restart").catch(() => {}), pause).unref();
  }

  // Once, until a sidecar has lasted again.
  private complain(cause: unknown): void {
    if (!this.complained) this.host.notify({ level: "error", text: unavailable(cause) });
    this.complained = true;
  }
}

export function unavailable(error: unknown): string {
  return `Docket's sidecar failed: ${describe(error)}. If that happens again, run \`docket doctor\`.`;
}
