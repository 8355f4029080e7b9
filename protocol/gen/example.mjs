import { execFileSync } from "node:child_process";
import { connect } from "node:net";

const [to, body] = process.argv.slice(2);
const server = connect(JSON.parse(execFileSync("wilco", ["server", "start", "--json"])).socket);

async function* frames() {
  let unread = Buffer.alloc(0);
  for await (const chunk of server) {
    unread = Buffer.concat([unread, chunk]);
    for (let header; (header = /^Content-Length: (\d+).*?\r\n\r\n/s.exec(unread.toString("latin1", 0, 200))); ) {
      const end = header[0].length + Number(header[1]);
      if (unread.length < end) break;
      yield JSON.parse(unread.subarray(header[0].length, end));
      unread = unread.subarray(end);
    }
  }
}

// With one call at a time and no subscription, the next frame is always the answer.
const answers = frames();
let id = 0;
async function call(method, params) {
  const request = JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params });
  server.write(`Content-Length: ${Buffer.byteLength(request)}\r\n\r\n${request}`);
  const { value: answer } = await answers.next();
  if (!answer || answer.error) throw new Error(answer?.error.message ?? "The server has stopped.");
  return answer.result;
}

await call("initialize", { protocolVersion: 1, client: "example", token: process.env.WILCO_TOKEN });
const sent = await call("message/send", { to, body });
const { message } = await call("message/wait", { id: sent.id, until: "ended" });
console.log(message.turn?.reply ?? message.summary);
server.destroy();
