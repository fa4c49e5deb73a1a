// Times Docket's check and cc-safety-net's side by side, inside Pi.
import { readFileSync } from "node:fs";

export default async function measure(pi) {
  const { default: docket } = await import(process.env.DOCKET_EXTENSION);
  const { checkCommand } = await import(process.env.PEER_API);

  const hooks = {};
  docket({
    ...pi,
    on(event, handler) {
      hooks[event] = handler;
      pi.on(event, handler);
    },
  });

  pi.registerCommand("measure", {
    async handler(args, ctx) {
      const [rounds, repeats] = args.split(" ").map(Number);
      const cases = readFileSync(process.env.CORPUS, "utf8").trim().split("\n").map((line) => JSON.parse(line));
      const harmless = cases.filter((c) => c.want === "allow").map((c) => `${c.command}\n`.repeat(repeats));
      const ours = [];
      const theirs = [];
      const time = async (times, run, end) => {
        for (const command of harmless) {
          const start = performance.now();
          await run(command);
          times.push(performance.now() - start);
          await end?.();
        }
      };
      const check = async (command) => {
        if (await hooks.tool_call({ toolCallId: "call", toolName: "bash", input: { command } }, ctx)) throw new Error(`blocked: ${command}`);
      };
      // The first round warms both up.
      for (let round = 0; round <= rounds; round++) {
        await time(round ? ours : [], check, () => hooks.tool_execution_end({ toolCallId: "call" }));
        await time(round ? theirs : [], (command) => checkCommand({ command, cwd: ctx.cwd }));
      }
      const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];
      const mean = (times) => times.reduce((a, b) => a + b) / times.length;
      ctx.ui.notify(`measured ${median(ours)} ${median(theirs)} ${mean(theirs) / mean(ours)}`);
    },
  });
}
