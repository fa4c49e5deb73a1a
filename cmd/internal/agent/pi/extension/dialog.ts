// Docket's own dialog in the terminal. It stands above the editor, which goes on working. If
// there is no room there, it covers the top of the screen.
import type { ExtensionUIContext, Theme } from "@earendil-works/pi-coding-agent";
import { type Component, isKeyRelease, type TUI } from "@earendil-works/pi-tui";
import { type Focus, Keys } from "./keys.ts";
import { Panel } from "./panel.ts";
import { type Question, type Reply, timeoutOf } from "./question.ts";

const WIDGET = "docket-dialog";
const BELL = "\x07";
/** Rows that are left to the conversation above the dialog, or to the editor below it. */
const SPARED = { conversation: 2, editor: 5 };

/** What Pi's editors have and its other components lack. */
type Focused = Component & { getText?(): string; isShowingAutocomplete?(): boolean };
type Screen = TUI & { getFocusedComponent(): Focused | null };

export function showDialog(ui: ExtensionUIContext, question: Question, signal: AbortSignal): Promise<Reply> {
  let dialog: Dialog;
  return new Promise((resolve, reject) => {
    // Pi disposes of it without a result when the session ends.
    const open = (tui: TUI, theme: Theme, _: unknown, done: (reply: Reply) => void) => {
      dialog = new Dialog(ui, tui, theme, question, (reply) => {
        resolve(reply);
        done(reply);
      });
      signal.addEventListener("abort", () => dialog.dispose());
      return dialog;
    };
    ui.custom(open, {
      overlay: true,
      overlayOptions: { anchor: "top-left", width: "100%", nonCapturing: true, visible: (width) => !dialog.fitsAboveEditor(width) },
      blocked: { kind: "permission", message: question.title.split("\n")[0] },
    }).catch(reject);
  });
}

class Dialog implements Component {
  private readonly tui: Screen;
  private readonly keys: Keys;
  private readonly panel: Panel;
  private readonly timeout: number;
  /** It has the focus while the user is choosing, so that PgUp and PgDn come here. */
  private readonly widget: Component;
  private end: ((reply: Reply) => void) | undefined;
  private previous: Component | null = null;
  private deadline: number;
  private measuring = false;

  constructor(ui: ExtensionUIContext, tui: TUI, theme: Theme, question: Question, done: (reply: Reply) => void) {
    this.tui = tui as Screen;
    this.keys = new Keys(question);
    this.panel = new Panel(question, this.keys, theme);
    this.timeout = timeoutOf(question) || Infinity;
    this.deadline = performance.now() + this.timeout;
    this.widget = {
      capturesViewportInput: true,
      render: (width) => (!this.measuring && this.fitsAboveEditor(width) ? this.draw(width, this.room(width)) : []),
      invalidate: () => this.invalidate(),
    };
    ui.setWidget(WIDGET, () => this.widget);
    const stopListening = ui.onTerminalInput((key) => ({ consume: !isKeyRelease(key) && this.press(key) }));
    const clock = setInterval(() => this.tick(), 250);
    this.end = (reply) => {
      this.end = undefined;
      clearInterval(clock);
      stopListening();
      this.returnKeyboard();
      done(reply);
      ui.setWidget(WIDGET, undefined);
    };
    tui.terminal.write(BELL);
  }

  render(width: number): string[] {
    const { rows } = this.tui.terminal;
    return this.draw(width, Math.min(rows, Math.max(this.panel.needs(width), rows - SPARED.editor)));
  }

  invalidate(): void {
    this.panel.invalidate();
  }

  dispose(): void {
    this.end?.({});
  }

  fitsAboveEditor(width: number): boolean {
    return this.room(width) >= this.panel.needs(width);
  }

  /** The rows that are left by all that Pi draws below the conversation, which is its first child. */
  private room(width: number): number {
    this.measuring = true;
    const taken = this.tui.children.slice(1).flatMap((child) => child.render(width)).length;
    this.measuring = false;
    return this.tui.terminal.rows - taken - SPARED.conversation;
  }

  private draw(width: number, rows: number): string[] {
    this.followFocus();
    const left = this.deadline - performance.now();
    return this.panel.draw(width, rows, left === Infinity ? undefined : Math.max(0, Math.ceil(left / 1000)));
  }

  private tick(): void {
    this.followFocus();
    if (performance.now() >= this.deadline) this.end?.({});
    else this.tui.requestRender();
  }

  private press(key: string): boolean {
    this.followFocus();
    const wasChoosing = this.keys.choosing;
    const { taken = false, reply, scroll = 0 } = this.keys.press(key, this.focus());
    if (this.keys.choosing && !wasChoosing) this.takeKeyboard();
    if (wasChoosing && !this.keys.choosing) this.returnKeyboard();
    this.panel.scroll(scroll);
    if (reply) this.end?.(reply);
    this.tui.requestRender();
    return taken;
  }

  private focus(): Focus {
    const focused = this.tui.getFocusedComponent();
    if (!focused?.getText || focused.isShowingAutocomplete?.()) return "other";
    return focused.getText() === "" ? "empty editor" : "editor";
  }

  // Another extension's dialog may take the focus at any time, and then the keys are its own.
  private followFocus(): void {
    if (this.keys.choosing && !this.hasFocus()) this.returnKeyboard();
    if (!this.keys.choosing) this.keys.observe(this.focus());
  }

  private hasFocus(): boolean {
    return this.tui.getFocusedComponent() === this.widget;
  }

  private takeKeyboard(): void {
    this.previous = this.tui.getFocusedComponent();
    this.tui.setFocus(this.widget);
    this.deadline = Infinity;
  }

  private returnKeyboard(): void {
    if (this.hasFocus()) this.tui.setFocus(this.previous);
    this.keys.release();
    this.deadline = performance.now() + this.timeout;
  }
}
