// A home of its own with no keys in it, and a tripwire on any request that would leave this machine.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const PACKAGE_ROOT = fileURLToPath(new URL("../..", import.meta.url)).replace(/[\\/]$/, "");
export const REAL_ENV = { ...process.env };
const root = realpathSync(mkdtempSync(join(tmpdir(), "steward-")));
export const removeSandbox = () => rmSync(root, { recursive: true, force: true });
process.on("exit", removeSandbox);

export const scratch = () => mkdtempSync(join(root, "d"));

export function resetEnvironment() {
	for (const name of Object.keys(process.env)) {
		if (/_API_KEY$|_TOKEN$|^(?:TYPESAFE|JEV|OMP|PI|AWS|GOOGLE)_/.test(name)) delete process.env[name];
	}
	Object.assign(process.env, {
		HOME: root,
		PI_CODING_AGENT_DIR: join(root, "agent"),
		PI_OFFLINE: "1",
		PI_SKIP_VERSION_CHECK: "1",
	});
}
resetEnvironment();

export const outsideRequests = [];
const realFetch = globalThis.fetch;
globalThis.fetch = (input, init) => {
	const url = new URL(input.url ?? input);
	if (url.hostname === "127.0.0.1") return realFetch(input, init);
	outsideRequests.push(url.href);
	return Promise.reject(new Error(`A test tried to reach ${url.host}`));
};

/** Writes `{relative path: content}`. Anything but a string or a buffer is written as JSON. */
export function writeFiles(folder, files) {
	for (const [name, content] of Object.entries(files)) {
		if (content === undefined) continue;
		mkdirSync(dirname(join(folder, name)), { recursive: true });
		writeFileSync(
			join(folder, name),
			typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
		);
	}
	return folder;
}

/** Whatever a test has started, to be stopped when it ends. */
export const cleanups = [];

export async function cleanUp() {
	for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}

export function emptySandbox() {
	removeSandbox();
	mkdirSync(root);
}
