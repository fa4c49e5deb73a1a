// Draws the dialog in a given number of rows. The heading, the title and the options come
// first, then the warnings; whatever is left over scrolls.
import type { Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Keys } from "./keys.ts";
import type { Question } from "./question.ts";

/** The fewest rows of detail that are worth scrolling through. */
const LEAST_WINDOW = 3;

const fill = (words: string, ...numbers: number[]) => words.replaceAll("%", () => String(numbers.shift()));

export class Panel {
  private readonly question: Question;
  private readonly keys: Keys;
  private readonly theme: Theme;
  private readonly tone: ThemeColor;
  private wrapped = { width: 0, title: [] as string[], warnings: [] as string[], detail: [] as string[] };
  private top = 0;
  private window = 1;

  constructor(question: Question, keys: Keys, theme: Theme) {
    this.question = question;
    this.keys = keys;
    this.theme = theme;
    this.tone = question.irreversible ? "error" : "accent";
  }

  scroll(pages: number): void {
    this.top += pages * this.window;
  }

  invalidate(): void {
    this.wrapped.width = 0;
  }

  /** The rows that it takes to cut nothing short but the detail. */
  needs(width: number): number {
    const { title, warnings, detail } = this.wrap(width);
    return title.length + warnings.length + Math.min(detail.length, LEAST_WINDOW) + this.options().length + 3;
  }

  draw(width: number, rows: number, secondsLeft: number | undefined): string[] {
    const { words } = this.question;
    const options = rows < this.needs(width) ? this.pack(this.options(), width) : this.options();
    const { lines, position } = this.body(width, rows - options.length - 3);
    const heading = this.rule(width, this.theme.bold(words.heading), secondsLeft === undefined ? "" : fill(words.countdown, secondsLeft));
    const hint = this.keys.choosing ? words.choosing : this.keys.busy ? words.typing : words.waiting;
    const all = [heading, ...lines, this.rule(width, "", position), ...options, this.theme.fg("muted", ` ${hint}`)];
    return all.slice(0, rows).map((line) => truncateToWidth(line, width, "…", true));
  }

  private body(width: number, rows: number): { lines: string[]; position: string } {
    const { title, warnings, detail } = this.wrap(width);
    const all = [...title, ...warnings, ...detail];
    if (all.length <= rows) return { lines: all, position: "" };
    const pinned = Math.max(0, Math.min(title.length + warnings.length, rows - 1));
    const total = all.length - pinned;
    this.window = Math.max(1, rows - pinned);
    this.top = Math.max(0, Math.min(this.top, total - this.window));
    const shown = all.slice(pinned + this.top, pinned + this.top + this.window);
    const position = fill(this.question.words.position, this.top + 1, this.top + shown.length, total);
    return { lines: [...all.slice(0, pinned), ...shown], position };
  }

  // Each line has a margin that its text cannot draw, so none can pass for an option or for two lines.
  private wrap(width: number) {
    if (this.wrapped.width === width) return this.wrapped;
    const { theme, question } = this;
    const lines = (text: string, first: string, next: string, style: (part: string) => string) =>
      text
        .replaceAll("\t", "    ")
        .split("\n")
        .flatMap((line) => wrapTextWithAnsi(line, Math.max(1, width - visibleWidth(first))).map((part, i) => (i ? next : first) + style(part)));
    const warn = (part: string) => theme.fg(question.irreversible ? "error" : "warning", part);
    return (this.wrapped = {
      width,
      title: lines(question.title, " ", " ", (part) => theme.bold(part)),
      warnings: (question.warnings ?? []).flatMap((warning) => lines(warning, warn(" ⚠ "), "   ", warn)),
      detail: question.detail ? lines(question.detail, theme.fg("dim", " │ "), theme.fg("dim", " ↳ "), (part) => part) : [],
    });
  }

  private options(): string[] {
    const { theme, keys } = this;
    return (this.question.options ?? []).map(({ label }, i) => (i === keys.selected ? theme.fg(this.tone, theme.bold(` → ${label}`)) : `   ${label}`));
  }

  /** Puts as many options on each line as fit. */
  private pack(options: string[], width: number): string[] {
    const lines: string[] = [];
    for (const option of options) {
      if (lines.length > 0 && visibleWidth(lines.at(-1) + option) <= width) lines[lines.length - 1] += option;
      else lines.push(option);
    }
    return lines;
  }

  private rule(width: number, left: string, right: string): string {
    const dash = this.question.irreversible ? "━" : "─";
    const label = (text: string) => (text ? ` ${text} ` : "");
    const end = label(right) + dash;
    const start = truncateToWidth(dash + label(left), Math.max(0, width - visibleWidth(end)), "");
    const paint = (text: string) => this.theme.fg(this.tone, text);
    return paint(start) + paint(dash.repeat(Math.max(0, width - visibleWidth(start + end))) + end);
  }
}
