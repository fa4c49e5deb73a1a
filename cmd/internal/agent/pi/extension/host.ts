// What the sidecar can have Pi do. Each public method is a method of the protocol.
import { existsSync } from "node:fs";
import { type ExtensionAPI, type ExtensionContext, parseArgs, type SessionEntry } from "@earendil-works/pi-coding-agent";
import { Asker } from "./ask.ts";
import type { Question } from "./question.ts";

type Model = NonNullable<ExtensionContext["model"]>;
type ThinkingLevel = ReturnType<ExtensionAPI["getThinkingLevel"]>;

function lastSaid(entries: SessionEntry[]) {
  const messages = entries.flatMap((entry) => (entry.type === "message" && entry.message.role === "assistant" ? [entry.message] : []));
  return (messages.at(-1)?.content ?? []).flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

interface Mark {
  field: string;
  value: string;
}

interface Message {
  kind: string;
  text: string;
  shown?: string;
  expanded?: string;
  hidden?: boolean;
  wake?: boolean;
  ifIdle?: boolean;
  mark?: Mark;
}

// Pi loads this module anew for each session, so only a global outlives one.
const lasting = globalThis as { docketPreviousSession?: string };

const PLAIN_SHELL = /(^|\/)(ba|z|da|k)?sh$/;
const CONFINES = /sandbox|bwrap|jail|unshare|chroot|docker|podman|\bs(sh|rt)\b/;

const nameOf = (model: Model | undefined) => (model ? `${model.provider}/${model.id}` : "");

export class Host {
  /** Set while Docket itself is switching models. */
  selecting = false;
  /** Set from a wake until its run has settled. Pi may defer the run and still say that it is idle. */
  waking = false;
  quitting = false;
  /** Where the running tool calls show their progress. */
  readonly displays = new Map<string, (text: string) => void>();
  readonly asker: Asker;

  private readonly pi: ExtensionAPI;
  private readonly ctx: ExtensionContext;
  private readonly flags: Record<string, string | boolean | undefined>;
  private readonly replacedEnv = new Map<string, string | undefined>();
  private wasSandboxed = true;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, flags: string[]) {
    this.pi = pi;
    this.ctx = ctx;
    this.asker = new Asker(ctx);
    // As typed, because Pi makes a boolean flag true whatever its value, even "off".
    const typed = parseArgs(process.argv.slice(2)).unknownFlags;
    this.flags = Object.fromEntries(flags.map((name) => [name, typed.get(name) ?? pi.getFlag(name)]));
  }

  session() {
    this.wasSandboxed = this.sandboxed();
    return this.glance();
  }

  /** The session for the hooks around each tool call, which have no time to copy Pi's settings. */
  glance() {
    const { pi, ctx } = this;
    return {
      id: ctx.sessionManager.getSessionId(),
      previous: lasting.docketPreviousSession,
      dir: ctx.cwd,
      hasUI: ctx.hasUI,
      idle: ctx.isIdle(),
      trusted: ctx.isProjectTrusted(),
      model: nameOf(ctx.model),
      thinking: pi.getThinkingLevel(),
      flags: this.flags,
      sandboxed: this.wasSandboxed,
    };
  }

  notify({ level, text }: { level: "info" | "warning" | "error"; text: string }) {
    // On quitting, the terminal's interface stops before the session does.
    if (this.ctx.hasUI && !(this.quitting && this.ctx.mode === "tui")) this.ctx.ui.notify(text, level);
    else process.stderr.write(`${text}\n`);
  }

  status({ key, text }: { key: string; text: string }) {
    this.ctx.ui.setStatus(key, text || undefined);
  }

  progress({ id, text }: { id: string; text: string }) {
    this.displays.get(id)?.(text);
  }

  // Looking and sending happen in one tick, so nothing can come between them.
  send({ kind, text, shown, expanded, hidden, wake, ifIdle, mark }: Message) {
    if (!(mark && this.find(mark).stored) && (!ifIdle || (this.ctx.isIdle() && !this.waking))) {
      if (wake && ifIdle) this.waking = true;
      this.pi.sendMessage(
        { customType: kind, content: text, display: !hidden, details: { shown, expanded, ...(mark && { [mark.field]: mark.value }) } },
        wake ? { triggerTurn: true, deliverAs: "followUp" } : { triggerTurn: false },
      );
    }
    return mark && this.find(mark);
  }

  find({ field, value }: Mark) {
    const sessions = this.ctx.sessionManager;
    const marked = (entry: SessionEntry) =>
      entry.type === "custom_message" && (entry.details as Record<string, unknown> | undefined)?.[field] === value;
    const stored = sessions.getEntries().some(marked);
    const branch = stored ? sessions.getBranch() : [];
    const at = branch.findIndex(marked);
    return {
      stored,
      onBranch: at >= 0,
      lastSaid: at >= 0 ? lastSaid(branch.slice(at)) : "",
      onDisk: stored && existsSync(sessions.getSessionFile() ?? ""),
    };
  }

  ask(question: Question, signal: AbortSignal) {
    return this.asker.ask(question, signal);
  }

  setTools({ active, names }: { active: boolean; names: string[] }) {
    const before = this.pi.getActiveTools();
    if (names.every((name) => before.includes(name) === active)) return;
    const others = before.filter((name) => !names.includes(name));
    this.pi.setActiveTools(active ? [...others, ...names] : others);
  }

  setEnv(variables: Record<string, string>) {
    for (const [name, value] of Object.entries(variables)) {
      if (!this.replacedEnv.has(name)) this.replacedEnv.set(name, process.env[name]);
      process.env[name] = value.replace(`$${name}`, () => this.replacedEnv.get(name) ?? "");
    }
  }

  close() {
    lasting.docketPreviousSession = this.session().id;
    for (const [name, value] of this.replacedEnv) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  }

  abort() {
    if (!this.ctx.isIdle()) this.ctx.abort();
  }

  models() {
    const registry = this.ctx.modelRegistry;
    return registry.getAll().map((model) => ({
      name: nameOf(model),
      contextWindow: model.contextWindow,
      loggedIn: registry.hasConfiguredAuth(model),
    }));
  }

  async select({ model, thinking }: { model: string; thinking: ThinkingLevel }) {
    this.selecting = true;
    try {
      const wanted = this.lookUp(model);
      // A switch that fails shows in the session that is returned.
      if (wanted && model !== nameOf(this.ctx.model)) await this.pi.setModel(wanted).catch(() => false);
      // Second, because a switch brings the new model's own level.
      this.pi.setThinkingLevel(thinking);
    } finally {
      this.selecting = false;
    }
    return this.session();
  }

  async complete(request: { model: string; system: string; prompt: string; maxTokens?: number }, signal: AbortSignal) {
    const model = this.lookUp(request.model);
    if (!model) throw new Error(`Pi has no model ${request.model}`);
    const { content, usage, stopReason, errorMessage } = await this.ctx.modelRegistry.complete(
      model,
      { systemPrompt: request.system, messages: [{ role: "user", content: request.prompt, timestamp: Date.now() }] },
      { signal, maxTokens: request.maxTokens },
    );
    this.pi.appendUsage({ kind: "docket", provider: model.provider, model: model.id, usage });
    if (stopReason === "error" || stopReason === "aborted") throw new Error(errorMessage ?? stopReason);
    return { text: content.map((part) => (part.type === "text" ? part.text : "")).join(""), usage };
  }

  /** An agent whose shell tool is wrapped, replaced or turned off may not be meant to run code here. */
  private sandboxed(): boolean {
    const bash = this.pi.getAllTools().find((tool) => tool.name === "bash");
    const { shellPath = "bash", shellCommandPrefix = "" } = this.pi.getSettings();
    const wrapped = !PLAIN_SHELL.test(shellPath) || CONFINES.test(shellCommandPrefix);
    return wrapped || bash?.sourceInfo.source !== "builtin" || !this.pi.getActiveTools().includes("bash");
  }

  private lookUp(name: string): Model | undefined {
    const [provider = "", ...id] = name.split("/");
    return this.ctx.modelRegistry.find(provider, id.join("/"));
  }
}
