// Checks stet's lines against the protocol's schema. Standard input has the client's lines after "> " and stet's after "< ".
import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";

const read = (name) => JSON.parse(readFileSync(new URL(`node_modules/@agentclientprotocol/sdk/schema/v1/${name}`, import.meta.url)));
const schemas = { stable: read("schema.json"), unstable: read("schema.unstable.json") };
const ajv = new Ajv({ strict: false, validateFormats: false, schemas });

// The schema's root lets any extension through, so each message is also held to the definition for its method.
function definition(method, suffix) {
  const version = method === "session/fork" ? "unstable" : "stable";
  const found = Object.entries(schemas[version].$defs).find(([name, d]) => d["x-method"] === method && name.endsWith(suffix));
  if (!found) throw new Error(`the schema has no ${suffix} for ${method}`);
  return `${version}#/$defs/${found[0]}`;
}

const methods = new Map();
let checked = 0;
for (const line of readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const m = JSON.parse(line.slice(2));
  if (line[0] === ">") {
    if (m.method) methods.set(m.id, m.method);
    continue;
  }
  const [part, ref] = m.error ? [m.error, "stable#/$defs/Error"]
    : m.method ? [m.params, definition(m.method, "id" in m ? "Request" : "Notification")]
    : [m.result, definition(methods.get(m.id), "Response")];
  if (!ajv.validate("stable", m) || !ajv.validate(ref, part)) throw new Error(`${line} does not fit ${ref}: ${ajv.errorsText().slice(0, 300)}`);
  checked++;
}
console.log(`${checked} lines fit the schema`);
