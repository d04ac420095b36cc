// A charger on ocpp-rpc, which checks every message in both directions against the OCPP 1.6 schemas.
// It prints each call that it receives as a line of JSON, and makes the calls that it reads from standard input.
const readline = require("node:readline");
const { RPCClient } = require("ocpp-rpc");

const [endpoint, identity, password] = process.argv.slice(2);
const client = new RPCClient({ endpoint, identity, password, protocols: ["ocpp1.6"], strictMode: true, reconnect: false });
const print = (line) => console.log(JSON.stringify(line));
const configurationKey = [{ key: "ChargeProfileMaxStackLevel", readonly: true, value: "3" }];

client.on("strictValidationFailure", ({ error }) => print({ invalid: String(error) }));
client.on("badMessage", ({ error }) => print({ invalid: String(error) }));
client.handle(({ method, params }) => {
  print({ method, params });
  return method === "GetConfiguration" ? { configurationKey } : { status: "Accepted" };
});

(async () => {
  await client.connect();
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const [method, params] = JSON.parse(line);
    print({ method, result: await client.call(method, params) });
  }
  await client.close();
})().catch((error) => {
  print({ invalid: String(error) });
  process.exit(1);
});
