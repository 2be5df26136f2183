// What Pi's own adapters put on the wire after a fold. The server only records it: no provider has seen these.
import { getBuiltinModel, getBuiltinModels } from "@earendil-works/pi-ai/providers/all";
import { expect, it } from "vitest";
import { serve } from "../support/loopback.ts";
import { startPi } from "../support/pi.ts";
import { PIXEL } from "../support/project.ts";
import { parallel } from "../support/scripted-model.ts";

const RULE = "Keep the public API as it is.";

async function payloadAfterFold(model, signing) {
	const bodies = [];
	const baseUrl = await serve(
		({ raw }) => bodies.push(JSON.parse(raw)) && { status: 400, body: { error: { message: "recorded" } } },
	);
	const pi = await startPi({
		model: { ...model, cost: { ...model.cost, cacheRead: model.cost.input / 2 } },
		settings: { topics: false },
		thinkingLevel: "medium",
	});
	await pi.run(RULE, [], { images: [{ type: "image", data: PIXEL, mimeType: "image/png" }] });
	while (!pi.folds.length)
		await pi.run("go on", [{ ...parallel(...pi.reads(3)), thinking: "Three more files.", ...signing }]);
	const agentFiles = { "models.json": { providers: { [model.provider]: { baseUrl, apiKey: "test-key" } } } };
	await (await pi.restart({ realModel: [model.provider, model.id], agentFiles })).run("What next?");
	const sent = JSON.stringify(bodies[0]);
	expect(sent).toContain("automatic digest");
	expect(sent).toContain(RULE);
	expect(sent).toContain(PIXEL);
	expect(sent).toContain("<rules>");
	expect(sent).not.toContain("No result provided");
	return bodies[0];
}

it("gives Anthropic paired tool blocks and intact signed thinking", async () => {
	const { messages, tools } = await payloadAfterFold(getBuiltinModel("anthropic", "claude-opus-5-6"), {});
	const turns = messages.filter(({ role }) => role !== "system");
	const ids = (message, type, key) =>
		(Array.isArray(message?.content) ? message.content : [])
			.filter((block) => block.type === type)
			.map((block) => block[key]);
	const callers = turns.filter((message) => ids(message, "tool_use", "id").length);
	expect(tools.map(({ name }) => name)).toContain("recall");
	expect([turns[0].role, turns.at(-1).role]).toEqual(["user", "user"]);
	expect(callers).toHaveLength(2);
	for (const [at, message] of turns.entries())
		expect(ids(turns[at + 1], "tool_result", "tool_use_id")).toEqual(ids(message, "tool_use", "id"));
	for (const { content } of callers)
		expect(content[0]).toMatchObject({
			type: "thinking",
			thinking: "Three more files.",
			signature: expect.any(String),
		});
});

it("gives OpenAI each call with its output and its reasoning item", async () => {
	const sign = (n) => JSON.stringify({ type: "reasoning", id: `rs_${n}`, summary: [], encrypted_content: "opaque" });
	const { input } = await payloadAfterFold(getBuiltinModel("openai", "gpt-6.2-sol"), { sign });
	const ids = (type) => input.filter((item) => item.type === type).map(({ call_id }) => call_id);
	expect(ids("function_call")).toHaveLength(6);
	expect(ids("function_call_output")).toEqual(ids("function_call"));
	expect(input.flatMap((item, at) => (item.type === "reasoning" ? input[at + 1].type : []))).toEqual([
		"function_call",
		"function_call",
	]);
	expect(input.findLast(({ role }) => role).role).toBe("user");
});

it("gives Google a response for each call, after a user turn, with its signature", async () => {
	const model = getBuiltinModels("google").findLast(({ id, reasoning }) => reasoning && /^gemini-3.*pro/.test(id));
	const { contents } = await payloadAfterFold(model, { callFields: { thoughtSignature: "c2lnbmVk" } });
	const count = (content, kind) => content?.parts.filter((part) => part[kind]).length ?? 0;
	const callers = contents.filter((content) => count(content, "functionCall"));
	expect([contents[0].role, contents.at(-1).role]).toEqual(["user", "user"]);
	expect(callers).toHaveLength(2);
	for (const caller of callers) {
		const at = contents.indexOf(caller);
		expect([contents[at - 1].role, count(contents[at + 1], "functionResponse")]).toEqual(["user", 3]);
		expect(caller.parts.find((part) => part.functionCall).thoughtSignature).toBe("c2lnbmVk");
	}
});
