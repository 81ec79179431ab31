// A real Gitea and a real Mailpit on free loopback ports, from what scripts/setup.sh installs.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import net, { type AddressInfo } from "node:net";
import { homedir, tmpdir, userInfo } from "node:os";
import path from "node:path";
import { promisify } from "node:util";

import { expect } from "@playwright/test";

import type { Server } from "./servers.ts";

const BIN = path.join(process.env.XDG_CACHE_HOME || path.join(homedir(), ".cache"), "planwire/gitea-1.25.5-mailpit-1.30.1/bin");
const ENV = { ...process.env, PATH: `${BIN}${path.delimiter}${process.env.PATH}` };

export const HAS_REAL_APIS = ["gitea", "mailpit"].every((name) => existsSync(path.join(BIN, name)));
export const PASSWORD = "made-up-password";

export interface Gitea extends Server {
  /** Of its administrator. */
  token: string;
  call<T>(method: string, route: string, body?: unknown): Promise<T>;
}

export interface Mail {
  Subject: string;
  Text: string;
  Attachments: { PartID: string; FileName: string; ContentType: string; bytes: Buffer }[];
}

export interface Mailpit extends Server {
  /** `HOST:PORT`. */
  smtp: string;
  /** All that it has been sent, the latest first. */
  mails(): Promise<Mail[]>;
}

export async function freePort(): Promise<number> {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await promisify(server.close.bind(server))();
  return port;
}

/** Starts a program, and waits until `route` answers. */
async function serve(program: string, args: string[], port: number, route: string): Promise<Server> {
  const child = spawn(path.join(BIN, program), args, { env: ENV, stdio: "ignore" });
  const [url, exit] = [`http://127.0.0.1:${port}/`, once(child, "exit")];
  const close = async () => {
    child.kill();
    await exit;
  };
  try {
    await expect.poll(() => fetch(url + route).then(({ ok }) => ok, () => false), { timeout: 60_000 }).toBe(true);
  } catch (error) {
    await close();
    throw error;
  }
  return { url, close };
}

export async function serveMailpit(...options: string[]): Promise<Mailpit> {
  const [port, smtp] = [await freePort(), `127.0.0.1:${await freePort()}`];
  const usual = ["--listen", `127.0.0.1:${port}`, "--smtp", smtp, "--disable-version-check", "--smtp-disable-rdns", "--api-cors", "*"];
  const server = await serve("mailpit", [...usual, ...options], port, "readyz");
  const get = (route: string) => fetch(`${server.url}api/v1/${route}`);
  const read = async ({ ID }: { ID: string }): Promise<Mail> => {
    const mail: Mail = await (await get(`message/${ID}`)).json();
    for (const file of mail.Attachments) file.bytes = Buffer.from(await (await get(`message/${ID}/part/${file.PartID}`)).arrayBuffer());
    return mail;
  };
  return { ...server, smtp, mails: async () => Promise.all((await (await get("messages")).json()).messages.map(read)) };
}

/** Writes `cert.pem` and `key.pem` for 127.0.0.1 into `folder`, with the OpenSSL that comes with the two servers. */
export async function makeCertificate(folder: string): Promise<void> {
  const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test";
  const extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE"];
  await promisify(execFile)("openssl", [...words.split(" "), ...extensions], { env: ENV, cwd: folder });
}

/** `sections` are added to its configuration. */
export async function serveGitea(sections: Record<string, object> = {}): Promise<Gitea> {
  const [home, port] = [await mkdtemp(path.join(tmpdir(), "planwire-gitea-")), await freePort()];
  const settings = {
    "": { RUN_USER: userInfo().username, I_AM_BEING_UNSAFE_RUNNING_AS_ROOT: true },
    server: { HTTP_ADDR: "127.0.0.1", HTTP_PORT: port, ROOT_URL: `http://127.0.0.1:${port}/`, DISABLE_SSH: true, OFFLINE_MODE: true },
    database: { DB_TYPE: "sqlite3" },
    security: { INSTALL_LOCK: true },
    cors: { ENABLED: true, HEADERS: "Content-Type,Authorization" },
    "cron.update_checker": { ENABLED: false },
    log: { LEVEL: "Error" },
    ...sections,
  };
  const lines = Object.entries(settings).flatMap(([section, keys]) => [
    section && `[${section}]`,
    ...Object.entries(keys).map(([key, value]) => `${key} = ${value}`),
  ]);
  const config = path.join(home, "app.ini");
  await writeFile(config, lines.join("\n"));
  const common = ["--work-path", home, "--config", config];
  const command = async (words: string) =>
    (await promisify(execFile)(path.join(BIN, "gitea"), [...common, ...words.split(" ")], { env: ENV })).stdout;
  await command("migrate");
  await command(`admin user create --admin --username lead --password ${PASSWORD} --email lead@example.com`);
  const token = (await command("admin user generate-access-token --username lead --scopes all --raw")).trim().split(/\s/).at(-1)!;

  const { url, close } = await serve("gitea", [...common, "web"], port, "api/v1/version");
  return {
    url,
    token,
    async call<T>(method: string, route: string, body?: unknown) {
      const headers = { authorization: `token ${token}`, "content-type": "application/json" };
      const response = await fetch(`${url}api/v1/${route}`, { method, headers, body: JSON.stringify(body) });
      const text = await response.text();
      expect(response.ok, `${method} ${route}: ${text}`).toBe(true);
      return JSON.parse(text || "null") as T;
    },
    async close() {
      await close();
      await rm(home, { recursive: true });
    },
  };
}
