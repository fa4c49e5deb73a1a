// Times Docket's check and cc-safety-net's side by side, inside Pi.
import { readFileSync } from "node:fs";

export default async function measure(pi) {
  const { default: docket } = await import(process.env.DOCKET_EXTENSION);
  const { checkCommand } = await import(process.env.PEER_API);

  let check;
  docket({
    ...pi,
    on(event, handler) {
      if (event === "tool_call") check = handler;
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
      const time = async (times, run) => {
        for (const command of harmless) {
          const start = performance.now();
          await run(command);
          times.push(performance.now() - start);
        }
      };
      // The first round warms both up.
      for (let round = 0; round <= rounds; round++) {
        await time(round ? ours : [], async (command) => {
          if (await check({ toolCallId: "call", toolName: "bash", input: { command } }, ctx)) throw new Error(`blocked: ${command}`);
        });
        await time(round ? theirs : [], (command) => checkCommand({ command, cwd: ctx.cwd }));
      }
      const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];
      ctx.ui.notify(`measured ${median(ours)} ${median(theirs)}`);
    },
  });
}
