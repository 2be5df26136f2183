// Limits on the bytes of a request and on its images.
import { describe, expect, it } from "vitest";
import { picture } from "../support/providers/inputs.ts";
import { route } from "../support/providers/routes.ts";
import { startOn } from "../support/providers/start.ts";
import { writeFiles } from "../support/sandbox.ts";
import { call } from "../support/scripted-model.ts";

const MEGABYTE = 1_000_000;
const settings = { topics: false };
/** The catalogue does not know this limit: only the refusal tells. */
const capped = route("responses", { rules: { maxBytes: MEGABYTE } });
const BOTH = [
	["stock Pi", true],
	["pi-steward", false],
];

/** Sends a prompt with each list of images and has a module read. Returns the prompts that got no answer. */
async function show(pi, imageLists) {
	const unanswered = [];
	for (const [n, images] of imageLists.entries()) {
		await pi.run(`Here is screen ${n} of the checkout`, pi.reads(1), { images });
		if (pi.outcome !== "Done.") unanswered.push(`${n}: ${pi.outcome}`);
	}
	return unanswered;
}

const oneEach = (count, bytes) => Array.from({ length: count }, (_, n) => [picture(n, bytes)]);

describe.each(BOTH)("where a request may weigh 1 MB, %s", (_who, stock) => {
	it("answers 16 prompts with an image each", async () => {
		const pi = await startOn(capped, { settings, stock });
		expect(await show(pi, oneEach(16, 90_000))).toEqual([]);
		expect(pi.model.requests.some(({ overflowed }) => overflowed)).toBe(true);
		expect(pi.model.last.images).toContain(picture(15, 90_000).data);
		if (!stock) expect(pi.model.last.text).toContain("Here is screen 0 of the checkout");
	});

	it("answers after one image that nearly fills a request", async () => {
		const pi = await startOn(capped, { settings, stock });
		expect(await show(pi, [[picture(0, 870_000)], ...Array(16).fill([])])).toEqual([]);
		expect(pi.model.requests.some(({ overflowed }) => overflowed)).toBe(true);
	});

	it("answers where tools return images as well", async () => {
		const pi = await startOn(capped, { settings, stock });
		const outcomes = [];
		for (let n = 0; n < 20; n++) {
			writeFiles(pi.cwd, { "shot.png": Buffer.from(picture(100 + n, 35_000).data, "base64") });
			const replies = [call("read", { path: "shot.png" }), ...pi.reads(1)];
			await pi.run(`Compare with design ${n}`, replies, { images: [picture(n, 70_000)] });
			outcomes.push(pi.outcome);
		}
		expect(outcomes).toEqual(Array(20).fill("Done."));
		expect(pi.model.last.images).toContain(picture(119, 35_000).data);
	});

	it("makes a refused request lighter on /compact", async () => {
		const pi = await startOn(capped, { settings, stock, piSettings: { compaction: { enabled: false } } });
		await show(pi, oneEach(10, 90_000));
		await pi.run("And the last screen", [], { images: [picture(10, 90_000)] });
		await pi.session.compact();
		await pi.run("go on");
		expect(pi.outcome).toBe("Done.");
	});
});

it.each(["google", "opencode", "bedrock", "gateway"])(
	"goes on where %s refuses the bytes in its own words",
	async (name) => {
		const pi = await startOn(route(name, { rules: { maxBytes: MEGABYTE } }), { settings });
		pi.model.tolerated = ["bytes"];
		await show(pi, oneEach(3, 200_000));
		await pi.work(14);
		await pi.command("/context fold");
		expect(await show(pi, [[picture(9, 500_000)]])).toEqual([]);
		expect(pi.model.refusals).not.toEqual([]);
		expect(pi.model.last.images).toEqual([picture(9, 500_000).data]);
	},
);

it("goes on after an image that no request can hold", async () => {
	const pi = await startOn(capped, { settings });
	await pi.work(14);
	await pi.run("Here is the whole poster", [], { images: [picture(0, 1.2 * MEGABYTE)] });
	await pi.work(1, "Never mind the poster");
	expect(pi.outcome).toBe("I have read up to module 15.");
	expect(pi.model.last.text).toContain("Here is the whole poster");
});

it("keeps a folded request within the bytes that the catalogue allows", async () => {
	const pi = await startOn(route("google", { inputLimits: { maxRequestBytes: MEGABYTE } }), { settings });
	await show(pi, oneEach(9, 90_000));
	await pi.work(6);
	await pi.command("/context fold");
	const heavy = picture(9, 200_000);
	const folded = await pi.run("One more", [], { images: [heavy] });
	expect([pi.model.refusals, pi.folds.length > 0]).toEqual([[], true]);
	expect(folded.images).toContain(heavy.data);
});

describe("where a message may hold 20 images", () => {
	async function startWith26(options) {
		const pi = await startOn("bedrock", { settings, ...options });
		expect(
			await show(
				pi,
				Array.from({ length: 13 }, (_, n) => [picture(n), picture(100 + n)]),
			),
		).toEqual([]);
		return pi;
	}

	it("answers after a fold of 26, and keeps the newest", async () => {
		const pi = await startWith26();
		await pi.work(6);
		await pi.command("/context fold");
		const folded = await pi.run("go on");
		expect([pi.outcome, pi.folds.length > 0]).toEqual(["Done.", true]);
		expect(folded.images).toContain(picture(112).data);
	});

	it.each(BOTH)("answers after a compaction under %s", async (_who, stock) => {
		const pi = await startWith26({ stock });
		await pi.work(12);
		await pi.session.compact();
		await pi.run("go on");
		expect(pi.outcome).toBe("Done.");
	});

	it("counts the images of the prompt that follows the digest", async () => {
		const pi = await startWith26();
		await pi.work(6);
		const images = Array.from({ length: 12 }, (_, n) => picture(200 + n));
		await pi.run("Twelve more", [], { images });
		await pi.command("/jev buffer 0");
		await pi.command("/context fold");
		const folded = await pi.run("go on");
		expect(pi.outcome).toBe("Done.");
		expect(folded.images).toContain(images.at(-1).data);
	});
});

it.each(BOTH)("answers after a compaction where a request may hold 12 images, under %s", async (_who, stock) => {
	const limited = route("anthropic", { inputLimits: { images: { maxPerRequest: 12 } } });
	const pi = await startOn(limited, { settings, stock });
	await show(pi, oneEach(11));
	await pi.work(12);
	await pi.session.compact();
	expect(await show(pi, [[picture(20), picture(21), picture(22)]])).toEqual([]);
});
