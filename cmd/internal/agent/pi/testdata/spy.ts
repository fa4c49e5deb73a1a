// Pi's own editor, which also appends each key that reaches it to the file $KEYS.
import { appendFileSync } from "node:fs";
import { CustomEditor, type ExtensionAPI } from "@earendil-works/pi-coding-agent";

class Spy extends CustomEditor {
  override handleInput(key: string): void {
    appendFileSync(process.env.KEYS ?? "", key);
    super.handleInput(key);
  }
}

export default function spy(pi: ExtensionAPI): void {
  pi.on("session_start", (_, { ui }) => {
    ui.setEditorComponent((tui, theme, keybindings) => new Spy(tui, theme, keybindings));
    ui.setStatus("spy", "listening");
  });
}
