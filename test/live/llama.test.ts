// The real `pi` over RPC, with a real model on a real llama.cpp server, through Pi's own provider.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { preparePi } from "../support/pi-process.ts";
import { markerOf, modulePath, moduleText } from "../support/project.ts";
import { scratch, writeFiles } from "../support/sandbox.ts";
import { MODEL_ID, startLlama } from "./server.ts";

const PATIENT = { timeout: 120_000, interval: 200 };
const llama = {};
beforeAll(async () => Object.assign(llama, await startLlama()));
afterAll(() => llama.stop?.());

/**
 * Pi is offline, so this has it list the server's models. And a model this small cannot choose a tool, so the prompt
 * chooses: it must call `recall` when asked to, and else say one sentence, or it would never stop.
 */
const STEER = `export default (pi) => {
pi.on("session_start", (_event, ctx) => ctx.modelRegistry.refresh({ providers: ["llama.cpp"], allowNetwork: true }));
pi.on("before_provider_request", ({ payload }) => {
	const asked = payload.messages.at(-1).role === "user" && JSON.stringify(payload.messages.at(-1)).includes("Call recall");
	if (!asked) return { ...payload, tool_choice: "none", stop: [".", "\\n"] };
	const [tool] = payload.tools.filter((each) => each.function.name === "recall");
	const parameters = { type: "object", properties: { query: { type: "string", enum: ["quota of this module"] } }, required: ["query"] };
	const messages = [...payload.messages, { role: "assistant", content: "<tool_call>\\n" }];
	return { ...payload, messages, tools: [{ ...tool, function: { ...tool.function, parameters } }], tool_choice: "required", stop: ["</tool_call>"], max_tokens: 100 };
});
};`;

async function start(settings) {
	const folder = writeFiles(scratch(), { "steer.ts": STEER });
	const agentFiles = { "settings.json": { compaction: { reserveTokens: 3500, keepRecentTokens: 1500 } } };
	const files = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [modulePath(n), moduleText(n, 6)]));
	const session = join(folder, "session.jsonl");
	const rpc = preparePi({ settings, agentFiles, files, env: { LLAMA_BASE_URL: llama.url } }).rpc(
		"-e",
		join(folder, "steer.ts"),
		"--system-prompt",
		"Answer briefly.",
		"--tools",
		"recall",
		"--session",
		session,
	);
	const send = async (command) => {
		const id = String(Math.random());
		rpc.send({ ...command, id });
		await expect
			.poll(() => rpc.events.some((event) => event.type === "response" && event.id === id), PATIENT)
			.toBe(true);
		return rpc.events.find((event) => event.type === "response" && event.id === id);
	};
	await expect
		.poll(async () => (await send({ type: "set_model", provider: "llama.cpp", modelId: MODEL_ID })).success)
		.toBe(true);
	const entries = (type) =>
		readFileSync(session, "utf8")
			.trim()
			.split("\n")
			.map((line) => JSON.parse(line))
			.filter((entry) => (entry.customType ?? entry.type) === type);
	async function prompt(message) {
		const settled = rpc.count("agent_settled");
		await send({ type: "prompt", message });
		await expect.poll(() => rpc.count("agent_settled"), PATIENT).toBeGreaterThan(settled);
		expect(entries("message").at(-1).message.errorMessage).toBeUndefined();
	}
	return { rpc, send, prompt, entries };
}

it("titles topics", async () => {
	const { prompt, entries } = await start({ titles: "model" });
	const prompts = [
		"Please fix the login redirect loop in the admin area",
		"Write a short blog post announcing our new pricing plans",
		"帮我写一封给客户的道歉邮件",
	];
	for (const [at, words] of prompts.entries()) {
		await prompt(words);
		await expect.poll(() => entries("cx-topics").filter(({ data }) => data.through).length, PATIENT).toBe(at + 1);
	}
	const titles = entries("label").map(({ label }) => label);
	console.log("Titles:", titles);
	expect([titles.length > 0, entries("usage").length]).toEqual([true, 3]);
	for (const title of titles) expect(title).toMatch(/^(?!NEW|SAME|RETITLE|<)\S+(?: \S+){0,7}$/);
});

it("folds a window that fills, recalls what was folded, and has the same model judge the history", async () => {
	const { rpc, send, prompt, entries } = await start({
		topics: false,
		buffer: 0,
		model: `llama.cpp/${MODEL_ID}`,
		timeoutMs: 500_000,
	});
	for (let n = 0; n < 12 && (n === 0 || !entries("steward-fold").length); n++) {
		await send({ type: "bash", command: `cat ${modulePath(n)}` });
		await prompt(`Say what module ${n} is for, in a few words.`);
	}
	expect(entries("steward-fold")).toHaveLength(1);
	const [{ data: fold }] = entries("steward-fold");
	const { usage } = entries("message").at(-1).message;
	console.log(
		`Folded ${fold.before} → ${fold.after} by estimate; the server then counted ${usage.input + usage.cacheRead}.`,
	);
	expect(usage.input + usage.cacheRead).toBeLessThan(fold.before * 0.8);
	expect(fold.digest).toContain("Say what module 0 is for");

	await prompt("Call recall to find the quota of this module.");
	const { content } = entries("message").findLast(({ message }) => message.toolName === "recall").message;
	expect(content[0].text).toContain(markerOf(0));

	await send({ type: "prompt", message: "/jev on history" });
	await send({ type: "prompt", message: "/rejev" });
	const scores = entries("steward-scores").flatMap(({ data }) => Object.values(data.scores));
	console.log(rpc.notices().split("\n").at(-1), scores.map((score) => score.toFixed(2)).join(" "));
	expect(rpc.notices()).toMatch(/Jev judged ([1-9]\d*) of \1/);
	expect(rpc.count("extension_error")).toBe(0);
});
