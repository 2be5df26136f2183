import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { startPi } from "../support/pi.ts";
import { fillerSkills } from "../support/project.ts";
import { FAILURES, startJev } from "../support/stand-in-jev.ts";

const NAMES = ["jev_ask", "jev_models", "jev_route_skills", "jev_pick_tool", "jev_browse_action"];

async function start(opine, options) {
	const jev = await startJev(opine);
	const pi = await startPi({ jev, settings: { jev: ["tools"], topics: false }, ...options });
	const json = async (name, args) => {
		const { text, details } = await pi.use(name, args);
		if (name !== "jev_ask") expect(details).toEqual(JSON.parse(text));
		return JSON.parse(text);
	};
	return { jev, pi, json };
}

describe("the five tools", () => {
	it("are active only while Jev is on for tools, also after a resume", async () => {
		let pi = await startPi({ jev: await startJev() });
		const active = () => pi.session.getActiveToolNames().filter((name) => name.startsWith("jev_"));
		await pi.command("/jev on history");
		expect(active()).toEqual([]);
		await pi.command("/jev on");
		await pi.run("hello");
		pi = await pi.restart();
		expect(active()).toEqual(NAMES);
		expect((await pi.run("hello")).rewrote).toBe(false);
		await pi.command("/jev local");
		expect(active()).toEqual([]);
	});

	it("jev_ask answers in Jev's own terms, redacts, and names a bad question", async () => {
		const { jev, pi } = await start(({ type }) => ({ noul: 0.9, choice: "bug", score: 2 })[type]);
		const questions = {
			urgent: { type: "noul", instructions: "Urgent?" },
			kind: { type: "choice", instructions: "Kind?", criteria: { bug: "A bug", idea: null } },
			size: { type: "score", instructions: "Size?", criteria: ["s", "m", "l"] },
		};
		const { text, details } = await pi.use("jev_ask", { state: ["It crashed", { password: "swordfish" }], questions });
		expect(JSON.parse(text)).toMatchObject({
			urgent: { type: "noul", noul: 0.9 },
			kind: { choice: "bug", confidence: 1 },
			size: { score: 2, legend: { 2: "l" } },
		});
		expect(details).toEqual({ model: "jev-latest", usage: { input_tokens: jev.requests[0].tokens, output_tokens: 0 } });
		expect(jev.requests[0].body.state).toEqual(["It crashed", { password: "[redacted]" }]);
		expect(
			(await pi.use("jev_ask", { state: 1, questions: { size: { type: "score", instructions: "Size?" } } })).text,
		).toContain('Question "size": a score needs criteria');
		expect((await pi.use("jev_ask", { state: "字".repeat(200_000), questions })).text).toContain("too large");
		expect(jev.requests).toHaveLength(1);
	});

	it("jev_models lists a line per model", async () => {
		const { pi } = await start();
		expect(await pi.use("jev_models")).toMatchObject({
			text: "jev-latest: The newest Jev\njev-1.13: A pinned Jev",
			details: { count: 2 },
		});
	});

	it("jev_route_skills looks at every skill, and abstains with null", async () => {
		const skills = fillerSkills(300);
		const { name } = skills[290];
		const { jev, json } = await start(({ type, criteria }) =>
			type === "noul" ? 0.9 : name in criteria ? { [name]: 0.6, none_of_these: 0.4 } : undefined,
		);
		expect(await json("jev_route_skills", { message: "Load the tariffs", skills })).toMatchObject({
			skill: name,
			confidence: 0.6,
			probabilities: { [name]: 0.6 },
		});
		expect(
			(await json("jev_route_skills", { message: "Load the tariffs", skills, minConfidence: 0.7 })).skill,
		).toBeNull();
		jev.opine = ({ type }) => (type === "noul" ? 0.9 : undefined);
		expect(
			(await json("jev_route_skills", { message: "Load the tariffs", skills: [{ name: "bare" }] })).skill,
		).toBeNull();
	});

	it.each([
		[
			{ wipe: 0.4, look: 0.3 },
			{ tool: "wipe", confidence: 0.4, risky: 0.5, confirmRequired: true, act: true },
		],
		[
			{ look: 0.39, wipe: 0.3 },
			{ tool: "look", confidence: 0.39, risky: 0.1, confirmRequired: false, act: false },
		],
		[{ none_of_these: 0.9 }, { tool: null, confidence: 0.9, risky: 0, confirmRequired: false, act: false }],
	])("jev_pick_tool gives the risk of the tool that it picked: %j", async (pick, expected) => {
		const { json } = await start(({ type, instructions }) =>
			type === "choice" ? pick : instructions.includes('"wipe"') ? 0.5 : 0.1,
		);
		const tools = [
			{ name: "look", description: "List files" },
			{ name: "wipe", description: "Delete files" },
		];
		expect(await json("jev_pick_tool", { task: "Clean up", tools })).toEqual(expected);
	});

	it.each([
		["CLICK", "7", { operation: "CLICK", target: "7", act: true }],
		["CLICK", "none_of_these", { operation: "CLICK", target: null, act: false }],
		["DONE", "7", { operation: "DONE", target: null, act: true }],
		["BLOCKED", "7", { operation: "BLOCKED", target: null, act: false }],
	])("jev_browse_action on %s and %s", async (operation, target, expected) => {
		const { jev, json } = await start((_question, { id }) => (id === "operation" ? operation : target));
		const elements = [
			{ index: "7", label: "Buy", operations: ["CLICK"] },
			{ index: "8", label: "Password", value: "swordfish", operations: ["TYPE_TEXT"] },
		];
		expect(await json("jev_browse_action", { goal: "Buy it", page: { url: "https://shop.test" }, elements })).toEqual({
			...expected,
			confidence: 1,
			truncated: false,
		});
		expect(Object.keys(jev.requests[0].body.questions.operation.criteria)).not.toContain("SELECT");
		expect(jev.sent).not.toContain("swordfish");
	});

	it("jev_browse_action fits a huge page, and says that it cut it", async () => {
		const { json } = await start((_question, { id }) => (id === "operation" ? "CLICK" : "3"));
		const elements = Array.from({ length: 900 }, (_, n) => ({
			index: `${n}`,
			label: `链接 ${n}`.repeat(20),
			operations: ["CLICK", "SELECT"],
		}));
		expect(
			await json("jev_browse_action", { goal: "Go", page: { url: "u", text: "字".repeat(90_000) }, elements }),
		).toMatchObject({ target: "3", truncated: true });
	});

	it("fail open as ordinary text, also on a label that was never offered", async () => {
		const { jev, pi } = await start(() => ({
			raw: { type: "choice", choice: "rm", probabilities: { rm: 1 }, confidence: 1 },
		}));
		const pick = { task: "x", tools: [{ name: "a", description: "A" }] };
		expect(
			await pi.use("jev_ask", {
				state: 1,
				questions: { q: { type: "choice", instructions: "?", criteria: { a: "A" } } },
			}),
		).toMatchObject({ isError: false, text: expect.stringContaining("made no sense") });
		jev.fail = () => FAILURES.billing;
		for (const [name, args] of [
			["jev_pick_tool", pick],
			["jev_models", {}],
		])
			expect(await pi.use(name, args)).toMatchObject({
				isError: false,
				text: expect.stringContaining("out of credit"),
			});
	});
});

describe("the input advisory", () => {
	it("mentions an active tool once, and neither holds up nor changes the prompt", async () => {
		const tool = (name) => ({
			name,
			label: name,
			description: `The ${name} tool`,
			parameters: { type: "object" },
			execute: async () => ({ content: [] }),
		});
		const answer = Promise.withResolvers();
		const { jev, pi } = await start(() => answer.promise, {
			customTools: [tool("deploy"), tool("dormant")],
		});
		pi.session.setActiveToolsByName(pi.session.getActiveToolNames().filter((name) => name !== "dormant"));
		expect((await pi.run("Ship the site to production")).texts.at(-1)).toBe("Ship the site to production");
		answer.resolve("deploy");
		await expect.poll(() => pi.notices.map(({ text }) => text)).toEqual(["Jev: the deploy tool looks relevant here."]);
		expect(Object.keys(jev.requests[0].body.questions.pick.criteria)).toEqual(["deploy", "none_of_these"]);
		await pi.run("Ship the docs to production");
		await sleep(100);
		expect([pi.notices.length, jev.requests.length]).toEqual([1, 1]);
	});
});
