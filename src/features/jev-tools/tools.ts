import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Static, type TSchema, Type } from "typebox";
import { oneLine } from "../../engine/text.ts";
import type { CallOptions } from "../../judge/call.ts";
import type { JudgeClient } from "../../judge/client.ts";
import { isClient, type Judge } from "../../judge/judge.ts";
import { lazily } from "../../lazily.ts";
import type { Services } from "../../runtime/services.ts";
import { textResult } from "../../runtime/tools.ts";
import type { Outcome } from "./judgments.ts";
import { AskParameters, BrowseParameters, PickParameters, RouteParameters } from "./schemas.ts";

const DEADLINE_MS = 60_000;
const judgments = () => lazily(() => import("./judgments.ts"));

/** Registers the five tools, and returns their names. */
export function addJevTools(services: Services, judge: Judge, startCtx: ExtensionContext): string[] {
	function add<P extends TSchema>(
		name: string,
		description: string,
		parameters: P,
		run: (client: JudgeClient, parameters: Static<P>, call: CallOptions, ctx: ExtensionContext) => Promise<Outcome>,
	): string {
		services.tools.add<P, unknown>(startCtx, {
			name,
			label: name,
			description,
			parameters,
			async execute(_id, given, signal, _onUpdate, ctx) {
				const client = await judge.open(ctx, "tools");
				const outcome = isClient(client)
					? await run(client, given, { signal, retries: 1, deadlineMs: DEADLINE_MS }, ctx)
					: client;
				if ("kind" in outcome)
					return textResult(`No judgment: ${outcome.message} Decide without it.`, { error: outcome.kind });
				const { result, details = result } = outcome;
				return textResult(typeof result === "string" ? result : JSON.stringify(result), details);
			},
		});
		return name;
	}

	return [
		add(
			"jev_ask",
			"Ask Jev, a fast decision model, yes/no (noul), choice or score questions about a JSON state. It answers with probabilities.",
			AskParameters,
			async (client, given, call) => (await judgments()).ask(client, given, call),
		),
		add(
			"jev_models",
			"List the decision models that the configured key can use.",
			Type.Object({}),
			async (client, _given, call, ctx) => {
				const models = await (await lazily(() => import("../../judge/list-models.ts"))).listModels(
					client,
					ctx.modelRegistry,
					call.signal,
				);
				if ("kind" in models) return models;
				const lines = models.map(({ name, description }) =>
					oneLine(description ? `${name}: ${description}` : name, 200),
				);
				return { result: lines.join("\n") || "No models.", details: { count: models.length } };
			},
		),
		add(
			"jev_route_skills",
			"Have Jev pick one of the given skills for a message, or none. Give descriptions, not bare names.",
			RouteParameters,
			async (client, given, call, ctx) =>
				(await judgments()).routeSkills(client, given, services.settings.get(ctx).shortlistSize, call),
		),
		add(
			"jev_pick_tool",
			"Have Jev pick one of the given tools for a task, or none, and say whether to confirm first. Runs nothing.",
			PickParameters,
			async (client, given, call) => {
				const pick = await (await judgments()).pickTool(client, given, call);
				return "kind" in pick ? pick : { result: pick };
			},
		),
		add(
			"jev_browse_action",
			"Have Jev pick the next browser operation and its element from a page snapshot. Runs nothing.",
			BrowseParameters,
			async (client, given, call) => (await judgments()).browseAction(client, given, call),
		),
	];
}
