// Prints what happens, in order, to a call that times out while the user is being asked.
import { setTimeout } from "node:timers/promises";
import { Sidecar } from "../extension/sidecar.ts";

const TIMEOUT = 10;

const sidecar: Sidecar = new Sidecar(process.argv[2], process.env, 1000, async () => {
  sidecar.call("afterTool", {}, { timeout: TIMEOUT }).catch((error) => {
    console.log(error.message);
    return sidecar.close();
  });
  await setTimeout(10 * TIMEOUT);
  console.log("answered");
});
