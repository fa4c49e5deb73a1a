// Puts questions to the user, one at a time.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Question, type Reply, timeoutOf } from "./question.ts";

/** How much before its time Pi's own timer may end a dialog. */
const TIMER_SLACK = 50;

export class Asker {
  private readonly ctx: ExtensionContext;
  private readonly closing = new AbortController();
  private readonly dialog: Promise<typeof import("./dialog.ts")> | undefined;
  private last: Promise<unknown>;

  constructor(ctx: ExtensionContext) {
    this.ctx = ctx;
    // Only the terminal needs it, and Pi's start need not wait for it.
    this.dialog = ctx.mode === "tui" ? import("./dialog.ts") : undefined;
    this.last = Promise.allSettled([this.dialog]);
  }

  ask(question: Question, withdrawn: AbortSignal): Promise<Reply> {
    // Pi waits for its hooks before it stops a run, quits or changes session.
    const run = this.ctx.signal ? [this.ctx.signal] : [];
    const signal = AbortSignal.any([withdrawn, this.closing.signal, ...run]);
    const reply = this.last.then(() => (signal.aborted || !this.ctx.hasUI ? {} : this.show(question, signal)));
    this.last = reply.catch(() => {});
    return reply;
  }

  /** Leaves every question unanswered. */
  close(): void {
    this.closing.abort();
  }

  private async show(question: Question, signal: AbortSignal): Promise<Reply> {
    const { ui } = this.ctx;
    const own = question.options?.some((option) => option.approves) && (await this.dialog);
    const reply = await (own ? own.showDialog(ui, question, signal) : this.showPlain(question, signal));
    const asks = question.options?.find((option) => option.label === reply.choice)?.asks;
    if (!asks) return reply;
    // An RPC client's countdown cannot stop, and it may not know how to ask for text.
    return { ...reply, text: await ui.input(asks, undefined, { signal, timeout: own ? 0 : timeoutOf(question) }) };
  }

  private async showPlain(question: Question, signal: AbortSignal): Promise<Reply> {
    const { title, warnings = [], detail, options } = question;
    const text = [title, ...warnings, ...(detail ? ["", detail] : [])].join("\n");
    if (question.draft) {
      const edited = await this.ctx.ui.editor(text, question.draft);
      return edited === undefined ? { dismissed: true } : { text: edited };
    }
    const limits = { signal, timeout: timeoutOf(question) };
    const deadline = performance.now() + (limits.timeout || Infinity) - TIMER_SLACK;
    const labels = options?.map((option) => option.label);
    const answer = await (labels ? this.ctx.ui.select(text, labels, limits) : this.ctx.ui.input(text, undefined, limits));
    if (answer === undefined) return { dismissed: !signal.aborted && performance.now() < deadline };
    return labels ? { choice: answer } : { text: answer };
  }
}
