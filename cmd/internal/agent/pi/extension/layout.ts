// Draws Docket's messages in the terminal. They are Markdown with nothing but bold text, code
// spans and fences. Pi would print the fences, and wrap a long line so that it passes for two.
import type { MessageRenderer, Theme, ThemeColor, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type Component, Text, wrapTextWithAnsi } from "@earendil-works/pi-tui";

export const renderMessage: MessageRenderer<{ shown?: string; expanded?: string }> = ({ content, details }, options, theme) => {
  const text = details?.shown ?? String(content);
  if (!details?.expanded) return layOut(text, theme);
  const hint = options.keyHint("app.tools.expand", options.expanded ? "to collapse" : "for details");
  return layOut(`${options.expanded ? details.expanded : text} ${hint}`, theme);
};

/** For a tool whose result is meant for the model: shows its progress and its failure, and the rest on request. */
export const renderUnlessDone: NonNullable<ToolDefinition["renderResult"]> = ({ content }, { expanded, isPartial }, theme, { isError }) => {
  const text = content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
  return new Text(expanded || isPartial || isError ? theme.fg("toolOutput", text) : "", 0, 0);
};

function layOut(markdown: string, theme: Theme): Component {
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
  let [fence, paint, setOff] = ["", marks, false];
  for (const line of markdown.replaceAll("\t", "    ").split("\n")) {
    const opening = fence ? null : /^(`{3,})(diff)?$/.exec(line);
    const closing = fence !== "" && line === fence;
    if (opening) [fence, paint] = [opening[1], opening[2] ? diffMarks : marks];
    else if (closing) fence = "";
    else if (fence) yield* wrap(paint(line, theme), 6).map((part, i) => edge + (i ? theme.fg("dim", "  ↳ ") : "  ") + part);
    // A heading or the end of an indent sets a section off, and a small screen needs the row.
    else if (line || !setOff) yield* wrap(spans(line, theme), 2).map((part) => edge + part);
    setOff = closing || line.startsWith("**");
  }
}

function spans(line: string, theme: Theme): string {
  return line.replace(/(`+) ?(.+?) ?\1(?!`)|\*\*(.+?)\*\*/g, (_, _ticks, code, bold) => (code ? theme.fg("mdCode", code) : theme.bold(bold)));
}

function marks(line: string, theme: Theme): string {
  return line.replace(/^✓|^✗|⚠.*/, (mark) => theme.fg(mark === "✓" ? "success" : mark === "✗" ? "error" : "warning", mark));
}

const DIFF_COLOURS: Record<string, ThemeColor> = { "+": "toolDiffAdded", "-": "toolDiffRemoved", "@": "accent", " ": "toolDiffContext" };

function diffMarks(line: string, theme: Theme): string {
  const colour = DIFF_COLOURS[line.charAt(0)];
  return colour ? theme.fg(colour, line) : theme.bold(line);
}
