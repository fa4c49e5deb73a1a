// Docket's adapter for Pi. It forwards hooks; every rule, schema and text is in the sidecar.
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { ExtensionAPI, ToolCallEvent, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { Host } from "./host.ts";
import { renderMessage, renderUnlessDone } from "./layout.ts";
import { Link, type LinkSettings, unavailable } from "./link.ts";

/** Written beside this file by `docket install`. */
interface Manifest extends LinkSettings {
  tools: Tool[];
  commands: { name: string; description: string; completions?: string[] }[];
  flags: { name: string; description: string; type: "string" | "boolean" }[];
  messageKinds: string[];
  suspect: string;
}

interface Tool {
  name: string;
  label: string;
  description: string;
  parameters: object;
  inactive?: boolean;
  exclusive?: boolean;
  forModel?: boolean;
}

interface ToolResult {
  text: string;
  details?: object;
  failed?: boolean;
  endsTurn?: boolean;
}

/** For hooks that Pi cannot cancel. It outlasts a git step. */
const HOOK = { timeout: 330_000 };

const text = (content: string) => ({ type: "text" as const, text: content });
const toolCall = (event: ToolCallEvent | ToolResultEvent) => ({ id: event.toolCallId, name: event.toolName, input: event.input });

export default function docket(pi: ExtensionAPI): void {
  const manifest: Manifest = JSON.parse(readFileSync(new URL("docket.json", import.meta.url), "utf8"));
  let link: Link;

  // Not awaited: the sidecar starts while Pi does, and the first hook waits for it.
  pi.on("session_start", (event, ctx) => {
    const flags = manifest.flags.map((flag) => flag.name);
    link = new Link(new Host(pi, ctx, flags), manifest, event.reason);
  });
  pi.on("session_shutdown", (event) => link?.close(event.reason));

  registerNames(pi, manifest, () => link);
  forwardToolHooks(pi, new RegExp(manifest.suspect), () => link);
  forwardAgentHooks(pi, () => link);
}

function registerNames(pi: ExtensionAPI, manifest: Manifest, link: () => Link): void {
  for (const { name, description, type } of manifest.flags) pi.registerFlag(name, { description, type });
  for (const kind of manifest.messageKinds) pi.registerMessageRenderer(kind, renderMessage);

  for (const { name, description, completions = [] } of manifest.commands) {
    pi.registerCommand(name, {
      description,
      getArgumentCompletions(prefix) {
        // Not a finished word, or the list would swallow the Enter that follows it.
        const words = completions.filter((word) => word.startsWith(prefix) && word !== prefix);
        return words.length > 0 ? words.map((word) => ({ value: word, label: word })) : null;
      },
      handler: (args) =>
        link()
          .call<void>("command", { name, args })
          .catch((error) => link().host.notify({ level: "error", text: unavailable(error) })),
    });
  }

  for (const { inactive, exclusive, forModel, ...tool } of manifest.tools) {
    pi.registerTool({
      ...tool,
      defaultActive: !inactive,
      ...(exclusive && { exposure: "model-only", executionMode: "sequential" }),
      ...(forModel && { renderResult: renderUnlessDone }),
      async execute(id, input, signal, update) {
        const { displays } = link().host;
        displays.set(id, (progress) => update?.({ content: [text(progress)], details: {} }));
        const result = await link()
          .call<ToolResult>("tool", { id, name: tool.name, input }, { signal })
          .catch((error): ToolResult => ({ text: signal?.aborted ? "Stopped." : unavailable(error), failed: true }));
        displays.delete(id);
        return { content: [text(result.text)], details: result.details ?? {}, isError: result.failed, terminate: result.endsTurn };
      },
    });
  }
}

function forwardToolHooks(pi: ExtensionAPI, suspect: RegExp, link: () => Link): void {
  const awaitingResult = new Set<string>();
  pi.on("tool_call", async (event, ctx) => {
    awaitingResult.add(event.toolCallId);
    const reason = await link()
      .call<string>("beforeTool", toolCall(event), { signal: ctx.signal })
      .catch((error) => {
        const { command, path } = event.input as { command?: unknown; path?: unknown };
        const overwrites = event.toolName === "write" && existsSync(resolve(ctx.cwd, String(path)));
        return overwrites || suspect.test(String(command)) ? `Blocked, because it cannot be checked or undone. ${unavailable(error)}` : "";
      });
    return reason ? { block: true, reason } : undefined;
  });

  // No signal: what a call did must be recorded even if the run was aborted.
  pi.on("tool_result", async (event) => {
    awaitingResult.delete(event.toolCallId);
    const notes = await link()
      .call<string[]>("afterTool", { ...toolCall(event), failed: event.isError }, HOOK)
      .catch((error) => link().missed("a tool's result", error));
    if (!notes?.length) return undefined;
    return { content: [...event.content, ...notes.map(text)], structuredContent: event.structuredContent };
  });

  // A call that is blocked, by any extension, ends without a tool_result.
  pi.on("tool_execution_end", async ({ toolCallId }) => {
    if (!awaitingResult.delete(toolCallId)) return;
    await link()
      .call<void>("skipped", toolCallId, HOOK)
      .catch((error) => link().missed("a blocked call", error));
  });
}

// Without a sidecar these hooks do nothing, and Pi's other work goes on.
function forwardAgentHooks(pi: ExtensionAPI, link: () => Link): void {
  const forward = <T>(method: string, args?: unknown) =>
    link()
      .call<T>(method, args, HOOK)
      .catch((error) => link().missed(`Pi's ${method} hook`, error));

  pi.on("input", async ({ text: typed, source, streamingBehavior, images = [] }) => {
    const handled = await forward<boolean>("input", { text: typed, source, queued: !!streamingBehavior, images: images.length });
    return { action: handled ? "handled" : "continue" };
  });

  pi.on("before_agent_start", async (event) => {
    Object.assign(event.systemPromptOptions.sections, await forward<Record<string, string>>("prompt"));
  });

  let failed = false;
  pi.on("agent_end", ({ messages }) => {
    failed = messages.findLast((message) => message.role === "assistant")?.stopReason === "error";
  });
  pi.on("agent_settled", ({ aborted }) => {
    link().host.waking = false;
    return forward<void>("settled", aborted ? "aborted" : failed ? "error" : "completed");
  });
  pi.on("session_tree", () => forward<void>("navigated"));

  const selected = (setting: string) => () => {
    if (link()?.host.selecting === false) link().tell("selected", setting);
  };
  pi.on("model_select", selected("model"));
  pi.on("thinking_level_select", selected("thinking"));
}
