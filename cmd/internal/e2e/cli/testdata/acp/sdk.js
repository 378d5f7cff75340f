// Drives stet with the official SDK: a turn with an approval, a cancelled turn, and a reload in a second process.
// It prints what it saw as one JSON object, with the lines of both directions for schema.js.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { PassThrough, Readable, Writable } from "node:stream";
import { client, methods, ndJsonStream } from "@agentclientprotocol/sdk";

const seen = { stops: [], approved: [], replayed: "", trace: "" };
const place = { cwd: process.cwd(), mcpServers: [] };

async function withStet(onUpdate, work) {
  const stet = spawn(process.argv[2], ["acp", "--mode", "ask"], { stdio: ["pipe", "pipe", "inherit"] });
  const sent = new PassThrough(), received = new PassThrough();
  createInterface({ input: sent }).on("line", (line) => { seen.trace += `> ${line}\n`; stet.stdin.write(line + "\n"); });
  createInterface({ input: stet.stdout }).on("line", (line) => { seen.trace += `< ${line}\n`; received.write(line + "\n"); });
  await client({ name: "test" })
    .onNotification(methods.client.session.update, ({ params }) => onUpdate(params.update))
    .onRequest(methods.client.session.requestPermission, ({ params }) => {
      seen.approved.push(params.toolCall.kind);
      return { outcome: { outcome: "selected", optionId: params.options.find((o) => o.kind === "allow_once").optionId } };
    })
    .connectWith(ndJsonStream(Writable.toWeb(sent), Readable.toWeb(received)), async (agent) => {
      await agent.request(methods.agent.initialize, { protocolVersion: 1, clientCapabilities: { session: { notices: {} } } });
      await work(agent);
    });
  stet.stdin.end();
  await once(stet, "close");
}

let sessionId, onText = () => {};
async function prompt(agent, text) {
  const { stopReason } = await agent.request(methods.agent.session.prompt, { sessionId, prompt: [{ type: "text", text }] });
  seen.stops.push(stopReason);
}

await withStet((update) => update.sessionUpdate === "agent_message_chunk" && onText(), async (agent) => {
  ({ sessionId } = await agent.request(methods.agent.session.new, place));
  await prompt(agent, "Write the file");
  onText = () => agent.notify(methods.agent.session.cancel, { sessionId });
  await prompt(agent, "Take your time");
});
await withStet((update) => { if (update.sessionUpdate === "user_message_chunk") seen.replayed += update.content.text + ";"; }, async (agent) => {
  await agent.request(methods.agent.session.load, { sessionId, ...place });
  await prompt(agent, "Go on");
});
console.log(JSON.stringify(seen));
