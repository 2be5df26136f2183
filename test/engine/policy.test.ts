// The policy alone: state, prices and time in, and what to do out.
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { NO_DISK } from "../../src/engine/files/disk-check.ts";
import { decide } from "../../src/engine/policy/policy.ts";
import { assessFold } from "../../src/engine/policy/timing.ts";
import { DEFAULT_SETTINGS } from "../../src/settings/schema.ts";
import { historyOf } from "../support/histories.ts";
import { modulePath, moduleText } from "../support/project.ts";

const MINUTE = 60_000;
const PROFILE = {
	provider: "p",
	model: "m",
	window: 1_000_000,
	threshold: 980_000,
	autoCompacts: true,
	cacheLifeMs: 5 * MINUTE,
	priced: true,
	billing: "tokens",
	caches: true,
	limits: { bytes: Infinity, images: Infinity, imagesPerMessage: Infinity },
	ratesAt: () => ({ read: 0.2e-6, write: 5e-6, output: 20e-6 }),
};

/** A prompt and so many reads of about 2,500 tokens, each reply billed at `dollars`. */
function reading(count, dollars = 0.2) {
	const usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, cost: { total: dollars } };
	const steps = Array.from({ length: count }, (_, n) => [
		{
			role: "assistant",
			content: [{ type: "toolCall", id: `c${n}`, name: "read", arguments: { path: modulePath(n) } }],
			...{ provider: "p", model: "m", stopReason: "toolUse", usage },
		},
		{ role: "toolResult", toolCallId: `c${n}`, toolName: "read", content: moduleText(n) },
	]);
	return historyOf([{ role: "user", content: "Survey the code." }, ...steps.flat()]);
}

const situationOf = (history, { profile, settings, ...rest } = {}) => ({
	history,
	profile: { ...PROFILE, ...profile },
	settings: { ...DEFAULT_SETTINGS, notes: false, ...settings },
	...{ now: MINUTE, topics: [], disk: NO_DISK, canRecall: true },
	...rest,
});
const reasonFor = (history, changes) => decide(situationOf(history, changes)).fold?.reason;

describe("a fold", () => {
	const [short, middling, long] = [reading(12), reading(26), reading(70)];

	it("comes once re-reading has cost what the rewrite will, and not before", () => {
		const [early, late] = [middling, long].map((history) => assessFold(situationOf(history)));
		expect([early.paid < early.price, late.paid > late.price]).toEqual([true, true]);
		expect([reasonFor(middling), reasonFor(long)]).toEqual([undefined, "pays"]);
	});

	it("comes early where the cache is lost anyway, but never under the floor", () => {
		const cold = { now: 6 * MINUTE };
		const switched = { profile: { model: "another" } };
		expect([reasonFor(middling, cold), reasonFor(middling, switched)]).toEqual(["cold", "switch"]);
		expect([reasonFor(short, cold), reasonFor(short, switched)]).toEqual([undefined, undefined]);
	});

	it("comes under the floor and at any price where the window is filling up", () => {
		expect(reasonFor(short, { profile: { window: 40_000, threshold: 32_000 } })).toBe("window");
	});

	it("waits longer where it would be a large part of the session's bill, until the request is large", () => {
		const profile = { ratesAt: () => ({ read: 0.2e-6, write: 2.5e-6, output: 20e-6 }) };
		const reasons = [reading(42, 0.2), reading(42, 0.005), reading(54, 0.005)].map((each) =>
			reasonFor(each, { profile }),
		);
		expect(reasons).toEqual(["pays", undefined, "pays"]);
	});

	it("never comes while folding is off", () => {
		expect(reasonFor(long, { settings: { fold: false }, now: 6 * MINUTE })).toBeUndefined();
	});

	it("makes the request smaller and inside the window, the same way each time", () => {
		const windows = fc.integer({ min: 24_000, max: 300_000 });
		const property = fc.property(fc.constantFrom(short, middling, long), windows, (history, window) => {
			const situation = situationOf(history, { profile: { window, threshold: window - 16_384 }, now: 6 * MINUTE });
			const { fold } = decide(situation);
			expect(fold?.after ?? assessFold(situation).tokens).toBeLessThan(Math.min(window, fold?.before ?? Infinity));
			expect(decide(situation).fold).toEqual(fold);
		});
		fc.assert(property, { seed: 20270102, numRuns: 25 });
	});

	describe("with notes", () => {
		const settings = { notes: undefined };

		it("asks once for a note, and comes when that is there or has failed", () => {
			const note = { through: long.items.length - 1, text: "Open: the tariffs." };
			expect(decide(situationOf(long, { settings }))).toMatchObject({ askForNote: true, fold: undefined });
			expect(decide(situationOf(long, { settings, noteCall: "running" }))).toMatchObject({
				askForNote: false,
				fold: undefined,
			});
			expect(reasonFor(long, { settings, noteCall: "failed" })).toBe("pays");
			expect(decide(situationOf({ ...long, note }, { settings })).fold.text).toContain(note.text);
		});

		it("does not wait for one where the cache is cold, or the call would not be cheap", () => {
			const changes = [
				{ now: 6 * MINUTE },
				{ profile: { billing: "requests" } },
				{ profile: { billing: "free" } },
				{ profile: { caches: false } },
			];
			expect(changes.map((change) => reasonFor(long, { settings, ...change }))).toEqual([
				"cold",
				"pays",
				"pays",
				"pays",
			]);
		});
	});
});
