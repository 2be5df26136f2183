// What loads on first use, through the loader of the real `pi` command.
import { expect, it } from "vitest";
import { preparePi } from "./support/pi-process.ts";
import { call, parallel, say } from "./support/scripted-model.ts";

it("answers each of several calls that are a tool's first", async () => {
	const calls = [{ query: "alpha" }, { query: "alpha", scope: "project" }, { from: "user" }, { path: "a.ts" }];
	const pi = preparePi({ replies: [parallel(...calls.map((args) => call("recall", args))), say("Found.")] });
	const { stdout } = await pi.run("--mode", "json", "-p", "Look for alpha");
	const events = stdout.trim().split("\n").map(JSON.parse);
	const ends = events.filter(({ type }) => type === "tool_execution_end");
	expect(ends.map(({ isError }) => isError)).toEqual([false, false, false, false]);
});

it("leaves the digest and the search unloaded in a short session", async () => {
	const { stdout, stderr } = await preparePi({ env: { JITI_DEBUG: "1" } }).run("-p", "Fix the login redirect loop");
	const loaded = ["topics/pass.ts", "digest/digest.ts", "search/terms.ts"].filter((file) =>
		`${stdout}${stderr}`.includes(file),
	);
	expect(loaded).toEqual(["topics/pass.ts"]);
});
