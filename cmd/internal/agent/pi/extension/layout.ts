// Draws Docket's messages in the terminal. They are Markdown with nothing but bold text, code
// spans and fences. Pi would print the fences, and wrap a long line so that it passes for two.
import type { Theme } from "@earendil-works/pi-coding-agent";
import { type Component, wrapTextWithAnsi } from "@earendil-works/pi-tui";

export function layOut(markdown: string, theme: Theme): Component {
  let drawn = { width: 0, lines: [] as string[] };
  return {
    render(width) {
      if (width !== drawn.width) drawn = { width, lines: [...draw(markdown, theme, width)] };
      return drawn.lines;
    },
    invalidate() {
      drawn.width = 0;
    },
  };
}

function* draw(markdown: string, theme: Theme, width: number): Generator<string> {
  const edge = theme.fg("customMessageLabel", "▌ ");
  const wrap = (text: string, indent: number) => wrapTextWithAnsi(text, Math.max(1, width - indent));
  let fence = "";
  for (const line of markdown.replaceAll("\t", "    ").split("\n")) {
    if (fence ? line === fence : /^`{3,}$/.test(line)) fence = fence ? "" : line;
    else if (fence) yield* wrap(marks(line, theme), 6).map((part, i) => edge + (i ? theme.fg("dim", "  ↳ ") : "  ") + part);
    else yield* wrap(spans(line, theme), 2).map((part) => edge + part);
  }
}

function spans(line: string, theme: Theme): string {
  return line.replace(/(`+) ?(.+?) ?\1(?!`)|\*\*(.+?)\*\*/g, (_, _ticks, code, bold) => (code ? theme.fg("mdCode", code) : theme.bold(bold)));
}

function marks(line: string, theme: Theme): string {
  return line.replace(/^✓|^✗|⚠.*/, (mark) => theme.fg(mark === "✓" ? "success" : mark === "✗" ? "error" : "warning", mark));
}
