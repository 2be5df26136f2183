import type { ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { formatTokens, plural } from "../../engine/format.ts";
import { measure, unfoldedTokens } from "../../engine/policy/size.ts";
import { oneLine } from "../../engine/text.ts";
import type { Judge } from "../../judge/judge.ts";
import { cachedJudgments, judgeName } from "../../judge/scores.ts";
import { lazily } from "../../lazily.ts";
import { folds, historyInSight, whyNotFolding } from "../../runtime/fold-switch.ts";
import { describeSaving } from "../../runtime/footer.ts";
import type { Services } from "../../runtime/services.ts";
import { completeWord } from "../../runtime/tools.ts";
import { checkSetting } from "../../settings/files.ts";
import { type BranchSettings, JEV_FEATURES, type JevFeature } from "../../settings/schema.ts";
import { describeSending, WHAT_IS_SENT } from "./invitation.ts";
import type { Scanner } from "./scan.ts";

const ACTIONS: Record<string, string> = {
	status: "Show the settings and what folding has saved",
	on: "Fold, and let Jev help: all features, or those named",
	local: "Fold by local rules and send nothing",
	off: "Stop folding, bring everything back, send nothing",
	threshold: "Keep whole what Jev scores above X (0 to 1)",
	buffer: "Leave the newest N tool pairs untouched",
	cache: "Reuse Jev's scores: on or off",
};
const USAGE = `Use /jev status | on [${JEV_FEATURES.join(" ")}] | local | off | threshold X | buffer N | cache on|off. Add --save to make it the default.`;

/** The settings that the words ask for, or what is wrong with them. */
function parseChange([action, ...rest]: string[]): BranchSettings | string {
	if (action === "on") {
		const unknown = rest.find((word) => !JEV_FEATURES.includes(word as JevFeature));
		if (unknown) return `"${oneLine(unknown, 30)}" is not a feature. Choose from ${JEV_FEATURES.join(", ")}.`;
		return { fold: true, jev: JEV_FEATURES.filter((feature) => !rest.length || rest.includes(feature)) };
	}
	if ((action === "local" || action === "off") && !rest.length) return { fold: action === "local", jev: [] };
	const [word] = rest;
	if (word === undefined || rest.length > 1) return USAGE;
	if (action === "cache")
		return word === "on" || word === "off" ? { cache: word === "on" } : "Use /jev cache on or /jev cache off.";
	if (action !== "threshold" && action !== "buffer") return USAGE;
	const value = /^-?\d*\.?\d+$/.test(word) ? Number(word) : word;
	const problem = checkSetting(action, value);
	return problem ? `${problem}.` : { [action]: value };
}

function complete(typed: string): ReturnType<typeof completeWord> {
	const words = typed.split(" ");
	const [action] = words;
	const save = { "--save": "Make this the default for new sessions" };
	const needsValue = words.length === 2 && ["threshold", "buffer", "cache"].includes(action ?? "");
	let choices: Record<string, string> = action === "status" || needsValue ? {} : save;
	if (words.length === 1) choices = ACTIONS;
	else if (action === "on") choices = { ...WHAT_IS_SENT, ...save };
	else if (action === "cache" && needsValue)
		choices = { on: "Judge only what is new", off: "Judge again for each prompt" };
	return completeWord(choices, typed);
}

function describeState(services: Services, judge: Judge, ctx: ExtensionContext): string {
	const settings = services.settings.get(ctx);
	const isFolding = folds(services, ctx);
	const folding = isFolding ? "Folding is on." : whyNotFolding(services, ctx);
	const asked = services.settings.jevChoice(ctx) ?? [];
	if (!asked.length)
		return `${isFolding ? "Folding is on, by local rules." : folding} Nothing is sent to a decision model.`;
	const barred = asked.filter((feature) => !settings.jev.includes(feature));
	const narrowed = barred.length ? `\nThis project's settings rule out: ${barred.join(", ")}.` : "";
	if (!settings.jev.length) return `${folding} Jev is off in this project.${narrowed}`;
	const found = judge.find(ctx);
	const name = judgeName(settings);
	const state =
		"kind" in found
			? `Jev (${name}) is allowed, but cannot be used yet. ${found.message}\nIt will be sent`
			: `Jev is on (${name}). It is sent`;
	return `${folding} ${state}, with secrets redacted:\n${describeSending(settings.jev)}${narrowed}`;
}

function describeStatus(services: Services, judge: Judge, scanner: Scanner, ctx: ExtensionContext): string {
	const branch = services.state.branch(ctx);
	const settings = services.settings.get(ctx);
	const history = historyInSight(services, ctx);
	const { tokens } = measure(history);
	const unfolded = unfoldedTokens(history);
	const judgments = [...cachedJudgments(branch, settings).values()];
	const above = judgments.filter(({ verdict }) => verdict === "whole").length;
	return [
		describeState(services, judge, ctx),
		`Context: ${formatTokens(tokens)} tokens, ${formatTokens(unfolded)} unfolded. ${plural(branch.savings.accounts.length, "fold")}, ${describeSaving(services, ctx)} (estimated).`,
		`buffer ${settings.buffer} · threshold ${settings.threshold} · cache ${settings.cache ? "on" : "off"} · compaction ${settings.compaction}`,
		settings.jev.includes("history") && `${plural(judgments.length, "score")} cached, ${above} above the threshold.`,
		scanner.pause && `Judging has paused. ${scanner.pause.failure.message}`,
		...services.settings.layers.problems,
	]
		.filter(Boolean)
		.join("\n");
}

async function applyScores(services: Services, ctx: ExtensionContext): Promise<string> {
	return (await lazily(() => import("../../runtime/fold-now.ts"))).foldNow(services, ctx);
}

async function rejudge(services: Services, scanner: Scanner, ctx: ExtensionContext): Promise<void> {
	const { judged, total, failure } = await scanner.rescan(ctx, (done, all) =>
		ctx.ui.setStatus("steward-scan", `Jev: judged ${done}/${all}`),
	);
	if (services.lifetime.ended) return;
	ctx.ui.setStatus("steward-scan", undefined);
	const count = `Jev judged ${judged} of ${plural(total, "candidate")}.`;
	const applies = failure?.kind !== "cancelled" && (judged || !failure);
	const outcome = applies ? await applyScores(services, ctx) : "";
	services.notices.say(ctx, [count, outcome, failure?.message].filter(Boolean).join(" "), failure ? "warning" : "info");
}

export function addJevCommands(services: Services, judge: Judge, scanner: Scanner): void {
	services.tools.addCommand("jev", {
		description: "Let Jev, an optional decision model, help: status, on, local, off",
		getArgumentCompletions: complete,
		async handler(args, ctx) {
			const all = args
				.toLowerCase()
				.split(/\s+|,(?!\d)/)
				.filter(Boolean);
			const words = all.filter((word) => word !== "--save");
			const saving = words.length < all.length;
			const asksStatus = !words.length || words.join() === "status";
			if (asksStatus && !saving) return services.notices.say(ctx, describeStatus(services, judge, scanner, ctx));
			const change = asksStatus ? services.state.branch(ctx).settings : parseChange(words);
			if (typeof change === "string") return services.notices.say(ctx, change, "error");

			const lines = await services.settings.setOnBranch(ctx, change, saving);
			if (change.jev) scanner.resume();
			const judged =
				change.threshold !== undefined && cachedJudgments(services.state.branch(ctx), services.settings.get(ctx)).size;
			if (judged) lines.unshift(await applyScores(services, ctx));
			const summary = change.jev || asksStatus ? describeState(services, judge, ctx) : `Set ${words.join(" to ")}.`;
			services.notices.say(ctx, [summary, ...lines].join("\n"));
			await services.settings.announce(ctx, "command");
			if (!services.lifetime.ended) scanner.scanIfDue(ctx, 1);
		},
	});

	services.tools.addCommand("rejev", {
		description: "Have Jev judge this branch again, and apply the result now",
		async handler(_args, ctx: ExtensionCommandContext) {
			if (!judge.granted(ctx, "history"))
				return services.notices.say(ctx, "Jev is off for the history. /jev on turns it on.", "warning");
			if (!ctx.isIdle()) return services.notices.say(ctx, "Pi is busy. Use /rejev when it has finished.", "warning");
			if (await services.requests.mayShareHistory(ctx))
				return services.lifetime.background(ctx, () => rejudge(services, scanner, ctx));
			scanner.afterNextRequest = (later) => rejudge(services, scanner, later);
			services.notices.say(
				ctx,
				"Jev will judge this branch after your next message, once other extensions have had their chance to redact it.",
			);
		},
	});
}
