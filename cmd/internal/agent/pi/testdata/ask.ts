// Asks the question in each file NAME.question that appears in $QUESTIONS, withdraws it when
// that file is removed, and writes NAME.reply. /other opens a dialog as another extension would.
import { existsSync, readFileSync, renameSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Asker } from "../extension/ask.ts";

export default function ask(pi: ExtensionAPI): void {
  const folder = process.env.QUESTIONS ?? "";
  const asked = new Map<string, AbortController>();
  pi.registerCommand("other", { handler: async (_, { ui }) => ui.notify(`picked ${await ui.select("Another's", ["first", "second"])}`) });
  pi.on("session_start", (_, ctx) => {
    const asker = new Asker(ctx);
    watch(folder, async (_event, name) => {
      if (!name?.endsWith(".question")) return;
      const path = join(folder, name);
      if (!existsSync(path)) return asked.get(name)?.abort();
      if (asked.has(name)) return;
      const withdrawal = new AbortController();
      asked.set(name, withdrawal);
      writeFileSync(`${path}.new`, JSON.stringify(await asker.ask(JSON.parse(readFileSync(path, "utf8")), withdrawal.signal)));
      renameSync(`${path}.new`, path.replace(/question$/, "reply"));
    }).unref();
    ctx.ui.setStatus("ask", "listening");
  });
}
