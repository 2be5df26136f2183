// Claude from 5.1 on refuses thinking whose prefix has changed. Other models need theirs back.
import { describe, expect, it } from "vitest";
import { markerOf } from "../support/project.ts";
import { picture } from "../support/providers/inputs.ts";
import { DEAR_READS, route } from "../support/providers/routes.ts";
import { startOn } from "../support/providers/start.ts";
import { say } from "../support/scripted-model.ts";

const settings = { topics: false };
const gateway = (changes) => route("gateway", { cost: DEAR_READS, ...changes });

async function startFolded(chosen = gateway()) {
	const pi = await startOn(chosen, { settings });
	await pi.work(14);
	await pi.command("/context fold");
	expect(pi.folds).toHaveLength(1);
	return pi;
}

/** The session goes on, the model gets its new thinking back, and requests only append. */
async function expectToGoOn(pi) {
	await pi.run("go on", [{ ...pi.reads(1)[0], thinking: "A fresh thought." }, say("Still here.")]);
	expect([pi.model.refusals, pi.outcome]).toEqual([[], "Still here."]);
	const last = await pi.run("and on");
	expect([last.thinking.includes("A fresh thought."), last.rewrote, pi.outcome]).toEqual([true, false, "Done."]);
	return last;
}

describe("a model that refuses stale thinking", () => {
	it.each([
		["stock Pi", true],
		["folding", false],
	])("answers a long run under %s", async (_who, stock) => {
		const pi = await startOn(gateway(), { settings, stock });
		await pi.work(40);
		expect([pi.model.refusals, pi.folds.length > 0]).toEqual([[], !stock]);
		await expectToGoOn(pi);
	});

	it("goes on under an alias that names no version", async () => {
		await expectToGoOn(await startFolded(gateway({ provider: "openrouter", id: "~anthropic/claude-opus-latest" })));
	});

	it("goes on where Bedrock is not asked to drop it", async () => {
		const pi = await startFolded("bedrock");
		process.env.AWS_REGION = "us-gov-west-1";
		await expectToGoOn(pi);
	});

	it.each([undefined, "the limits"])("goes on after /compact with instructions %s", async (instructions) => {
		const pi = await startOn(gateway(), { settings });
		await pi.work(14);
		await pi.session.compact(instructions);
		await expectToGoOn(pi);
	});

	it("goes on after a compaction while folding is off", async () => {
		const pi = await startOn(gateway(), { settings });
		await pi.command("/jev off");
		await pi.work(14);
		await pi.session.compact();
		await expectToGoOn(pi);
	});

	it("goes on when a compaction's images leave with folding, and come back with it", async () => {
		const pi = await startOn(gateway(), { settings });
		await pi.run("Match this design", [say("I will.")], { images: [picture(1, 500)] });
		await pi.work(14);
		await pi.session.compact();
		await expectToGoOn(pi);
		for (const command of ["/context off", "/context on"]) {
			await pi.command(command);
			await expectToGoOn(pi);
		}
	});

	it("goes on after the backstop", async () => {
		const pi = await startOn(gateway({ contextWindow: 110_000 }), { settings });
		await pi.work(40);
		expect([pi.model.refusals, pi.entries("compaction").length]).toEqual([[], 1]);
		await expectToGoOn(pi);
	});

	it("goes on when the fold is lifted, and when it is put back", async () => {
		const pi = await startFolded();
		await expectToGoOn(pi);
		await pi.command("/jev off");
		expect((await expectToGoOn(pi)).text).toContain(markerOf(1));
		await pi.command("/jev local");
		await expectToGoOn(pi);
	});

	it.each(["/context", "/jev off"])("goes on after %s and a resume, with the cache intact", async (command) => {
		const pi = await startFolded();
		await expectToGoOn(pi);
		await pi.command(command);
		await expectToGoOn(pi);
		const resumed = await pi.restart();
		expect((await resumed.run("Where were we?")).rewrote).toBe(false);
		await expectToGoOn(resumed);
	});

	it("goes on after a fold that was made under another model", async () => {
		const pi = await startOn([gateway(), "responses"], { settings });
		await pi.work(14);
		await pi.setModel(pi.models[1].id);
		await pi.command("/context fold");
		await pi.run("go on");
		await pi.setModel(pi.models[0].id);
		await expectToGoOn(pi);
	});

	it("keeps all its thinking on a branch from before the fold", async () => {
		const pi = await startFolded();
		await expectToGoOn(pi);
		await pi.session.navigateTree(pi.messages("assistant")[14].id);
		expect([(await pi.run("Another way")).thinking.length, pi.outcome]).toEqual([15, "Done."]);
	});
});

it.each([
	["Claude with a budget", route("budget")],
	["Claude 5 behind a gateway", gateway({ id: "anthropic/claude-opus-5", rules: { bindsThinking: false } })],
	["GPT", route("responses")],
	["Kimi", route("opencode")],
	["Gemini", route("google")],
])("leaves %s the thinking of the steps that a fold keeps", async (_who, chosen) => {
	const pi = await startOn(chosen, { settings });
	await pi.work(13);
	await pi.run("go on", [{ ...pi.reads(1)[0], thinking: "An earlier thought." }]);
	await pi.command("/context fold");
	const folded = await pi.run("go on");
	expect([folded.rewrote, pi.outcome]).toEqual([true, "Done."]);
	expect(folded.thinking).toContain("An earlier thought.");
});
