// Decides whether a key was meant for the dialog or for the editor.
//
// The keyboard stays the editor's until the user takes it with a key that could mean nothing
// there: Ctrl+R, or ↓ or → while the editor has been empty ever since the dialog opened. Any key
// that the dialog has no use for hands it back. So no prose answers, however it is timed.
import { matchesKey } from "@earendil-works/pi-tui";
import type { Question, Reply } from "./question.ts";

/** A key that comes sooner after the dialog was pressed without seeing it. */
const REACTION_TIME = 500;

/** What a key does. It goes on to Pi unless it is taken. */
export interface Effect {
  taken?: boolean;
  reply?: Reply;
  /** Pages to scroll by. */
  scroll?: number;
}

/** What has Pi's focus when the dialog does not. */
export type Focus = "empty editor" | "editor" | "other";

export class Keys {
  /** Set while the dialog has the keyboard. */
  choosing = false;
  /** The index of the selected option, or -1. */
  selected = -1;
  /** Set once arrow keys may be meant for something else. */
  busy = false;

  private readonly question: Question;
  private shownAt = Infinity;

  constructor(question: Question) {
    this.question = question;
  }

  /** Notes where the focus is, before each drawing and each key. */
  observe(focus: Focus): void {
    this.shownAt = Math.min(this.shownAt, performance.now());
    this.busy ||= focus !== "empty editor";
  }

  press(key: string, focus: Focus): Effect {
    if (this.choosing) return this.choose(key);
    this.observe(focus);
    const deliberate = !this.busy && performance.now() - this.shownAt >= REACTION_TIME;
    if (matchesKey(key, "escape")) {
      // If it may have been meant to stop the agent, it does that too.
      return focus === "other" ? {} : { taken: deliberate, reply: { dismissed: true } };
    }
    this.choosing = matchesKey(key, "ctrl+r") || (deliberate && (matchesKey(key, "down") || matchesKey(key, "right")));
    return this.choosing ? this.choose(key) : {};
  }

  release(): void {
    this.choosing = false;
    this.selected = -1;
  }

  private choose(key: string): Effect {
    const choice = this.question.options?.[this.selected]?.label;
    if (matchesKey(key, "escape") || matchesKey(key, "ctrl+c")) return { taken: true, reply: { dismissed: true } };
    if (matchesKey(key, "enter")) return choice ? { taken: true, reply: { choice } } : { taken: true };
    if (matchesKey(key, "right") || matchesKey(key, "pageDown")) return { taken: true, scroll: 1 };
    if (matchesKey(key, "left") || matchesKey(key, "pageUp")) return { taken: true, scroll: -1 };
    if (matchesKey(key, "down")) this.move(1);
    else if (matchesKey(key, "up")) this.move(-1);
    else if (!matchesKey(key, "ctrl+r")) this.release();
    return { taken: this.choosing };
  }

  // The keys that allow an everyday command must not allow one that cannot be undone.
  private move(step: number): void {
    const { options = [], irreversible } = this.question;
    const first = irreversible || step < 0 ? options.findIndex((option) => !option.approves) : 0;
    const next = this.selected < 0 ? first : this.selected + step;
    this.selected = Math.max(0, Math.min(next, options.length - 1));
  }
}
