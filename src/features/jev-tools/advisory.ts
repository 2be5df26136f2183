import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../engine/text.ts";
import { isAcknowledgement } from "../../engine/transcript/prompts.ts";
import { isClient, type Judge } from "../../judge/judge.ts";
import { lazily } from "../../lazily.ts";
import { PI_TOOLS } from "../../pi/vocabulary/index.ts";
import type { Services } from "../../runtime/services.ts";

const SURE_ENOUGH = 0.6;
const DEADLINE_MS = 5000;

/** Tells the user, once per tool, that an unused tool looks right for their prompt. The prompt itself goes on untouched. */
export function setUpAdvisory(services: Services, judge: Judge): void {
	const mentioned = new Set<string>();
	let advised: string | undefined;

	async function advise(ctx: ExtensionContext, task: string): Promise<void> {
		const used = new Set(services.state.history(ctx).items.map(({ source }) => source));
		const active = new Set(services.pi.getActiveTools());
		const tools = services.pi
			.getAllTools()
			.filter(
				({ name }) =>
					active.has(name) &&
					!PI_TOOLS.includes(name) &&
					!services.tools.isActive(name) &&
					!used.has(name) &&
					!mentioned.has(name),
			)
			.map(({ name, description }) => ({ name, description }));
		const client = tools.length ? await judge.open(ctx, "tools") : undefined;
		if (!client || !isClient(client)) return;
		const { pickTool } = await lazily(() => import("./judgments.ts"));
		const pick = await pickTool(client, { task, tools }, { deadlineMs: DEADLINE_MS }, false);
		if ("kind" in pick) return judge.report(ctx, pick);
		if (!pick.tool || pick.confidence < SURE_ENOUGH || mentioned.has(pick.tool) || client.signal.aborted) return;
		mentioned.add(pick.tool);
		services.notices.say(ctx, `Jev: the ${oneLine(pick.tool, 60)} tool looks relevant here.`);
	}

	// At the request rather than at input, so that Jev gets the prompt as other extensions left it for the model.
	services.requests.observe((ctx) => {
		if (!ctx.hasUI || !judge.granted(ctx, "tools")) return undefined;
		const prompt = services.state.history(ctx).items.findLast(({ role }) => role === "user" || role === "assistant");
		if (prompt?.role !== "user" || prompt.id === advised || prompt.skill || isAcknowledgement(prompt.text))
			return undefined;
		advised = prompt.id;
		void services.lifetime.background(ctx, () => advise(ctx, prompt.text));
		return undefined;
	});
}
