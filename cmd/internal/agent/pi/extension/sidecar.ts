// The child process, and JSON-RPC 2.0 with it. Nothing here knows about Pi.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { StringDecoder } from "node:string_decoder";

/** Carries out one request of the sidecar's. */
export type Serve = (method: string, args: unknown, signal: AbortSignal) => unknown;

export interface CallOptions {
  signal?: AbortSignal | undefined;
  /** Milliseconds, counted afresh after each question to the user. A call without one waits until it is cancelled. */
  timeout?: number;
}

interface Message {
  id?: number | null;
  method?: string;
  params?: { call?: number; args?: unknown };
  result?: unknown;
  error?: { message: string };
}

interface Waiter {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** How long a cancelled call may take to say how far it got. */
const CANCEL_GRACE = 5000;

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export class Sidecar {
  /** Resolves, with the cause, when the process has ended. */
  readonly ended: Promise<string>;

  private readonly child: ChildProcessWithoutNullStreams;
  private readonly maxMessage: number;
  private readonly serve: Serve;
  private readonly waiting = new Map<number, Waiter>();
  private readonly serving = new Map<number, AbortController>();
  private lastId = 0;
  private questions = 0;
  private answeredAt = -Infinity;
  private cause: string | undefined;

  constructor(binary: string, env: NodeJS.ProcessEnv, maxMessage: number, serve: Serve) {
    this.maxMessage = maxMessage;
    this.serve = serve;
    // Detached from the terminal, so that Ctrl+C cannot cut a step short. It ends with its input.
    this.child = spawn(binary, ["sidecar"], { env, detached: true });
    this.child.stdin.on("error", () => {}); // its exit says more
    this.readLines();

    let complaint = "";
    this.child.stderr.on("data", (text) => (complaint = (complaint + text).slice(0, 500)));
    this.ended = new Promise<string>((resolve) => {
      this.child.on("error", (error) => resolve(error.message));
      this.child.on("close", (code, signal) => resolve(complaint.trim() || `it ended with ${signal ?? `status ${code}`}`));
    }).then((cause) => {
      this.cause = cause;
      for (const waiter of this.waiting.values()) waiter.reject(new Error(cause));
      for (const work of this.serving.values()) work.abort();
      return cause;
    });
  }

  async call<T>(method: string, params: object, { signal, timeout }: CallOptions = {}): Promise<T> {
    const id = ++this.lastId;
    const timers: NodeJS.Timeout[] = [];
    const reply = new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
    const giveUp = (after: number, why: string) =>
      timers.push(setTimeout(() => this.waiting.get(id)?.reject(new Error(why)), after));
    const expire = (limit: number) => {
      const left = this.questions > 0 ? limit : this.answeredAt + limit - performance.now();
      if (left > 0) timers.push(setTimeout(expire, left, limit));
      else giveUp(0, `it did not answer within ${limit / 1000} s`);
    };
    const cancel = () => {
      this.write({ method: "cancel", params: { args: id } });
      giveUp(CANCEL_GRACE, "it did not stop when asked to");
    };
    try {
      signal?.throwIfAborted();
      if (this.cause) throw new Error(this.cause);
      this.write({ id, method, params });
      signal?.addEventListener("abort", cancel);
      if (timeout) timers.push(setTimeout(expire, timeout, timeout));
      return (await reply) as T;
    } finally {
      this.waiting.delete(id);
      signal?.removeEventListener("abort", cancel);
      timers.forEach(clearTimeout);
    }
  }

  /** Sends a message that has no reply. The sidecar handles it before anything sent later. */
  tell(method: string, params: object): void {
    this.write({ method, params });
  }

  /** Lets the process end, and keeps it from holding up Pi's exit for long. */
  async close(): Promise<void> {
    this.child.stdin.end();
    const timer = setTimeout(() => this.child.kill("SIGKILL"), CANCEL_GRACE);
    await this.ended;
    clearTimeout(timer);
  }

  private write(message: object): void {
    const line = JSON.stringify({ jsonrpc: "2.0", ...message });
    if (Buffer.byteLength(line) > this.maxMessage) {
      throw new Error(`the message is larger than the limit of ${this.maxMessage >> 20} MiB`);
    }
    this.child.stdin.write(`${line}\n`);
  }

  // Not node:readline, which also splits at U+2028.
  private readLines(): void {
    const decoder = new StringDecoder();
    let partial = "";
    this.child.stdout.on("data", (chunk: Buffer) => {
      const lines = decoder.write(chunk).split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) this.receive(line).catch(() => this.child.kill("SIGKILL"));
    });
  }

  private async receive(line: string): Promise<void> {
    const { id, method, params = {}, result, error }: Message = JSON.parse(line);
    if (method === undefined) {
      const waiter = this.waiting.get(id ?? 0);
      return error ? waiter?.reject(new Error(error.message)) : waiter?.resolve(result);
    }
    if (method === "cancel") return this.serving.get((params.args as { call: number }).call)?.abort();

    const work = new AbortController();
    const call = params.call ?? 0;
    this.serving.set(call, work);
    if (method === "ask") this.questions++;
    let reply: object;
    try {
      reply = { result: (await this.serve(method, params.args, work.signal)) ?? null };
    } catch (failure) {
      reply = { error: { code: -32000, message: describe(failure) } };
    }
    this.serving.delete(call);
    if (method === "ask") {
      this.questions--;
      this.answeredAt = performance.now();
    }
    if (id !== undefined && !work.signal.aborted) this.write({ id, ...reply });
  }
}
