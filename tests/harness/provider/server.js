// npm's oidc-provider on loopback, with a form that asks for no password, and with faults that a test can switch on.
// Usage: node server.js CLIENT_SECRET RETURN_ADDRESS
import { createHmac, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json, text } from "node:stream/consumers";
import Provider from "oidc-provider";

const [secret, returnAddress] = process.argv.slice(2);
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
// To a browser this is another site than the console's 127.0.0.1, as a real provider is.
const issuer = `http://localhost:${server.address().port}`;
const FORM = '<!doctype html><form method="post"><label>Account <input name="account"></label><button>Go on</button></form>';
const newKey = () => generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
const encoded = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const people = {};
const held = [];
let faults = {};
let key, provider, serve;

function spoiled(idToken) {
  const [header, claims] = idToken.split(".", 2).map((part) => JSON.parse(Buffer.from(part, "base64url")));
  const signed = `${encoded({ ...header, ...faults.header })}.${encoded({ ...claims, ...faults.claims })}`;
  const signature = {
    none: () => Buffer.alloc(0),
    HS256: () => createHmac("sha256", secret).update(signed).digest(),
    RS256: () => sign("sha256", Buffer.from(signed), faults.foreign_key ? newKey() : key),
  }[faults.header?.alg ?? "RS256"]();
  return `${signed}.${signature.toString("base64url")}`;
}

function useNewKey() {
  key = newKey();
  provider = new Provider(issuer, {
    clients: [{ client_id: "jobnet", client_secret: secret, redirect_uris: [returnAddress] }],
    jwks: { keys: [{ ...key.export({ format: "jwk" }), kid: randomUUID() }] },
    cookies: { keys: ["for tests only"] },
    claims: { profile: ["name", "preferred_username"], groups: ["groups"] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
  });
  provider.use(async (context, next) => {
    await next();
    const route = context.oidc?.route;
    if (route === "token" && context.body.id_token && (faults.header || faults.claims || faults.foreign_key)) {
      context.body.id_token = spoiled(context.body.id_token);
    }
    if (faults[route]) context.body = { ...context.body, ...faults[route] };
    if (faults.without_id_token && route === "token") delete context.body.id_token;
  });
  serve = provider.callback();
}

async function control(request, response) {
  const asked = await json(request);
  Object.assign(people, asked.people);
  if (asked.new_key) useNewKey();
  if (asked.faults) {
    faults = asked.faults;
    for (const socket of held.splice(0)) socket.destroy();
  }
  response.end(JSON.stringify({ held: held.length }));
}

async function interact(request, response) {
  if (request.method === "GET") return response.setHeader("Content-Type", "text/html").end(FORM);
  const accountId = new URLSearchParams(await text(request)).get("account");
  if (!people[accountId]) return provider.interactionFinished(request, response, { error: "access_denied" });
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

useNewKey();
server.on("request", (request, response) => {
  if (request.url === "/control") control(request, response);
  else if (faults.down) request.socket.destroy();
  else if (faults.hangs) held.push(request.socket);
  else if (request.url.startsWith("/interaction/")) interact(request, response);
  else serve(request, response);
});
console.log(`Serving ${issuer}.`);
