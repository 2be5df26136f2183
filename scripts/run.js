// Runs the project's tasks on a fresh clone: finds a Node that Pi supports, installs the dependencies, then runs each
// task named on the command line. Plain JavaScript, because the Node that starts it may be too old for anything else.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = join(dirname(fileURLToPath(import.meta.url)), "..");
const tool = (name) => join(root, "node_modules", name);
const vitest = [tool("vitest/vitest.mjs"), "run"];
const biome = [tool("@biomejs/biome/bin/biome"), "check", "--error-on-warnings"];
const TASKS = {
	lint: biome,
	format: [...biome, "--write"],
	types: [tool("typescript/bin/tsc")],
	tests: [...vitest, "--project", "tests"],
	live: [...vitest, "--project", "live"],
	soak: ["test/support/soak.ts"],
	demo: ["scripts/demo.ts"],
	topics: ["scripts/calibrate-topics.ts"],
	schema: ["scripts/write-schema.ts"],
	bench: ["bench/index.ts"],
};

function fail(message) {
	console.error(message);
	process.exit(1);
}

function findNode() {
	const [major, minor] = process.versions.node.split(".").map(Number);
	if (major > 22 || (major === 22 && minor >= 19)) return process.execPath;
	const prefix = join(root, ".tools", "node");
	const node = join(prefix, process.platform === "win32" ? "node.exe" : "bin/node");
	if (existsSync(node)) return node;
	const fetched = spawnSync("micromamba", ["create", "-q", "-y", "-p", prefix, "-c", "conda-forge", "nodejs=24"], {
		stdio: ["ignore", "ignore", "inherit"],
	});
	if (fetched.status !== 0)
		fail(`Install Node 22.19 or later (this is ${process.version}), or micromamba, which can fetch it.`);
	return node;
}

const node = findNode();
const env = { ...process.env, PATH: dirname(node) + delimiter + process.env.PATH };
// npm passes its own settings down to scripts, and a nested npm would take them for the user's.
for (const name of Object.keys(env))
	if (/^npm_(?:config_(?:local_prefix|prefix)|execpath|node_execpath)$/i.test(name)) delete env[name];

function run(command, args, shell = false) {
	const { status, error } = spawnSync(command, args, { cwd: root, env, stdio: "inherit", shell });
	if (error) fail(`Could not run ${command}: ${error.message}`);
	if (status !== 0) process.exit(status ?? 1);
}

const stamp = tool(".installed-lockfile");
const lockfile = createHash("sha256")
	.update(readFileSync(join(root, "package-lock.json")))
	.digest("hex");
if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== lockfile) {
	run("npm", ["ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"], process.platform === "win32");
	writeFileSync(stamp, lockfile);
}

const words = process.argv.slice(2);
const count = words.findIndex((word) => !Object.hasOwn(TASKS, word));
const [tasks, rest] = count < 0 ? [words, []] : [words.slice(0, count), words.slice(count)];
for (const [at, task] of tasks.entries()) run(node, [...TASKS[task], ...(at === tasks.length - 1 ? rest : [])]);
