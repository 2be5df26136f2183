// Small windows, and the room that Pi leaves for an answer.
import { describe, expect, it } from "vitest";
import { prose } from "../support/providers/inputs.ts";
import { route } from "../support/providers/routes.ts";
import { startOn } from "../support/providers/start.ts";
import { writeFiles } from "../support/sandbox.ts";
import { call, parallel, say } from "../support/scripted-model.ts";

const settings = { topics: false };
const NO_COMPACTION = { compaction: { enabled: false } };
const RULE = "Keep the public API as it is.";

describe.each([
	["on", undefined],
	["off", NO_COMPACTION],
])("with Pi's own compaction %s", (_state, piSettings) => {
	it.each([
		["Japanese", 4000, 32_768],
		["Russian", 4000, 32_768],
		["Japanese", 3000, 16_384],
		["English", 600, 8192],
	])("stays inside the window on %s reads of %d tokens, where it is %d", async (language, tokens, contextWindow) => {
		const pi = await startOn(route("opencode", { contextWindow, maxTokens: 4096 }), { settings, piSettings });
		const replies = Array.from({ length: 16 }, (_, n) => {
			writeFiles(pi.cwd, { [`page-${n}.txt`]: prose(language, n, tokens) });
			return call("read", { path: `page-${n}.txt` });
		});
		const last = await pi.run(RULE, [...replies, say("All read.")]);
		const failed = pi.model.requests.filter(({ refused, stop }) => refused || stop === "length");
		const describeFailure = (request) => request.refused?.message ?? `cut off at ${request.maxTokens} tokens`;
		expect([failed.map(describeFailure), pi.outcome]).toEqual([[], "All read."]);
		expect(last.text).toContain(RULE);
	});
});

describe("the first folded request", () => {
	const ESSAY = prose("English", 1, 3000);

	it.each(["anthropic", "responses", "google"])("has room to answer after a switch to %s at 128k", async (name) => {
		const large = route("opencode");
		const small = route(name, { contextWindow: 128_000 });
		const pi = await startOn([large, small], { settings, piSettings: NO_COMPACTION });
		await pi.command("/jev off");
		expect((await pi.work(54)).tokens).toBeGreaterThan(130_000);
		await pi.command("/jev local");
		await pi.setModel(small.model.id);
		const folded = await pi.run("Explain it all", [say(ESSAY)]);
		expect(folded.tokens).toBeLessThan(64_000);
		expect(folded.maxTokens).toBeGreaterThan(30_000);
		expect(pi.outcome).toBe(ESSAY);
	});

	it.each([false, true])("has room to answer after a fold by hand near the window; resumed: %s", async (resumed) => {
		const chosen = route("opencode", { contextWindow: 64_000 });
		const first = await startOn(chosen, { settings, piSettings: NO_COMPACTION });
		await first.command("/jev off");
		expect((await first.work(22)).tokens).toBeGreaterThan(54_000);
		await first.command("/jev local");
		await first.command("/context fold");
		const pi = resumed ? await first.restart() : first;
		const folded = await pi.run("Explain it all", [say(ESSAY)]);
		expect(folded.maxTokens).toBeGreaterThan((64_000 - folded.tokens) / 2);
	});
});

describe("where one step fills the window, and the provider refuses the limit on output that is left", () => {
	it.each([
		["on", true, true, "All read."],
		["off", false, true, "All read."],
		["off, and so is compaction", false, false, expect.stringContaining("max_tokens")],
	])("the run goes on if anything may make room: folding is %s", async (_state, fold, enabled, outcome) => {
		const small = route("budget", { contextWindow: 32_768, maxTokens: 4096 });
		const pi = await startOn(small, { settings: { fold }, piSettings: { compaction: { enabled } } });
		pi.model.tolerated = ["max_tokens"];
		await pi.run("Read them all", [parallel(...pi.reads(20)), say("All read.")]);
		expect([pi.model.refusals, pi.outcome]).toEqual([[expect.stringContaining("max_tokens")], outcome]);
		expect(pi.model.last.text).toContain("Read them all");
	});
});
