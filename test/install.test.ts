// Each way of installing, outside the checkout. These fetch the dependencies with npm, like a user's install.
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { startPi } from "./support/pi.ts";
import { PI_CLI, preparePi, readModules, runProcess } from "./support/pi-process.ts";
import { PACKAGE_ROOT, REAL_ENV, scratch, writeFiles } from "./support/sandbox.ts";
import { startJev } from "./support/stand-in-jev.ts";

const [tarballs, remotes] = [scratch(), scratch()];
const repository = join(remotes, "owner", "pi-steward");
// Pi refuses file: URLs, so git is told that this host lives in a folder.
const env = {
	...REAL_ENV,
	npm_config_prefer_offline: "true",
	GIT_CONFIG_COUNT: "1",
	GIT_CONFIG_KEY_0: `url.file://${remotes}/.insteadOf`,
	GIT_CONFIG_VALUE_0: "https://localhost/",
};
const tarball = () => join(tarballs, readdirSync(tarballs)[0]);

async function must(cwd, command, ...args) {
	const { status, stdout, stderr } = await runProcess(command, args, { cwd, env });
	expect(status, stderr).toBe(0);
	return stdout;
}

beforeAll(async () => {
	await must(PACKAGE_ROOT, "npm", "pack", "--pack-destination", tarballs);
	const files = (await must(PACKAGE_ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")).split(
		"\0",
	);
	for (const file of files)
		if (file && existsSync(join(PACKAGE_ROOT, file))) cpSync(join(PACKAGE_ROOT, file), join(repository, file));
	await must(repository, "git", "init", "-q");
	await must(repository, "git", "add", ".");
	await must(
		repository,
		"git",
		"-c",
		"user.name=test",
		"-c",
		"user.email=test@example.com",
		"-c",
		"commit.gpgsign=false",
		"commit",
		"-qm",
		"test",
	);
});

async function unpacked() {
	const folder = scratch();
	await must(folder, "tar", "xzf", tarball(), "--strip-components=1");
	await must(folder, "npm", "install", "--omit=dev", "--legacy-peer-deps");
	return folder;
}

describe("pi install, through to a fold, a recall and a redacted call to Jev", { timeout: 600_000 }, () => {
	it.each([
		["of the tarball's contents", unpacked],
		["of a git URL", () => "git:localhost/owner/pi-steward"],
		["of a path", () => PACKAGE_ROOT],
	])("%s", async (_name, source) => {
		const jev = await startJev();
		const pi = preparePi({
			installed: true,
			jev,
			modules: 70,
			replies: [...readModules(70), { calls: [["recall", { query: "quota 7013" }]] }],
		});
		const installing = await runProcess(process.execPath, [PI_CLI, "install", await source()], {
			cwd: scratch(),
			env: { ...env, PI_CODING_AGENT_DIR: pi.agentDir },
		});
		expect(installing.status, installing.stderr).toBe(0);
		const { status, stdout, stderr } = await pi.run("-p", "Read them all", "/context", "/jev on history", "/rejev");
		expect([status, stderr]).toEqual([0, ""]);
		expect(pi.requests().at(-1).text).toMatch(/automatic digest[\s\S]*Best matches[\s\S]*7013 units/);
		expect(stdout).toMatch(/\d folds?: [\s\S]*Jev judged (\d+) of \1/);
	});
});

describe("the command line after npm install", { timeout: 600_000 }, () => {
	it.each([
		["of the tarball", tarball],
		["of a git URL", () => `git+file://${repository}`],
	])("%s", async (_name, source) => {
		const recorded = await startPi({ stock: true });
		await recorded.work(70);
		const folder = writeFiles(scratch(), { "package.json": { private: true } });
		await must(folder, "npm", "install", source());
		const report = await must(
			folder,
			"npx",
			"--no",
			"--",
			"pi-steward",
			"audit",
			recorded.file,
			"--model",
			"anthropic/claude-opus-5-6",
			"--json",
		);
		expect(JSON.parse(report).sessions[0].steward.folds.length).toBeGreaterThan(0);
	});
});

it("has a changelog entry for its version, in the form that Pi shows", () => {
	const { version } = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"));
	expect(readFileSync(join(PACKAGE_ROOT, "CHANGELOG.md"), "utf8")).toContain(`\n## [${version}]`);
});
