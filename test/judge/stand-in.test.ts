// The stand-in, as TypeSafe's own client sees it.
import * as sdk from "@typesafe-ai/sdk";
import { expect, it } from "vitest";
import { FAILURES, startJev } from "../support/stand-in-jev.ts";

const clientOf = (jev, apiKey = jev.key) =>
	new sdk.TypeSafeClient({ apiKey, baseURL: jev.url, retry: { maxRetries: 0 } });
const ask = (client, state, questions = { ok: sdk.noul("Is it fine?") }) => client.systemOne({ state, questions });

it("answers all three kinds of question, and lists its models", async () => {
	const client = clientOf(
		await startJev(({ type }) => ({ noul: 0.914, choice: { red: 0.7, blue: 0.3 }, score: 1 })[type]),
	);
	const questions = {
		ok: sdk.noul("Is it fine?"),
		colour: sdk.choice("Which?", { red: "Red", blue: "Blue" }),
		size: sdk.score("How big?", ["small", "medium", "large"]),
	};
	const { answers, usage, model } = await ask(client, { text: "hello" }, questions);
	expect(answers.ok).toEqual({ type: "noul", noul: 0.91 });
	expect(answers.colour).toEqual({
		type: "choice",
		choice: "red",
		probabilities: { red: 0.7, blue: 0.3 },
		confidence: 0.7,
	});
	expect(answers.size).toMatchObject({ score: 1, legend: { 1: "medium" } });
	expect([model, usage.input_tokens > 0]).toEqual(["jev-latest", true]);
	expect((await client.models.list()).map(({ name }) => name)).toContain("jev-latest");
});

it("enforces the limits on size, options and well-formed text", async () => {
	const client = clientOf(await startJev());
	const many = (count, make) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`n${n}`, make(n)]));
	await expect(ask(client, "word ".repeat(30_000))).resolves.toBeDefined();
	await expect(ask(client, "字".repeat(33_000))).rejects.toMatchObject({
		status: 400,
		body: { detail: { error_type: "max_tokens_exceeded" } },
	});
	await expect(
		ask(
			client,
			"x",
			many(3, () => sdk.noul("字".repeat(25_000))),
		),
	).rejects.toBeInstanceOf(sdk.BadRequestError);
	await expect(ask(client, "half \ud83d")).rejects.toBeInstanceOf(sdk.BadRequestError);
	await expect(ask(client, "x", { wide: sdk.choice("Which?", many(256, String)) })).rejects.toBeInstanceOf(
		sdk.UnprocessableEntityError,
	);
});

it("fails in the ways that the client knows", async () => {
	const jev = await startJev();
	await expect(ask(clientOf(jev, "wrong"), "x")).rejects.toBeInstanceOf(sdk.AuthenticationError);
	for (const [failure, kind] of [
		["firewall", sdk.PermissionDeniedError],
		["rateLimit", sdk.RateLimitError],
		["overloaded", sdk.InternalServerError],
		["dropped", sdk.APIConnectionError],
	]) {
		jev.fail = () => FAILURES[failure];
		await expect(ask(clientOf(jev), "x")).rejects.toBeInstanceOf(kind);
	}
});
