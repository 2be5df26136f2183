// What the features that fold, compact or show a fold have in common.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type DigestContext, WORDS_LEFT_OUT } from "../engine/digest/options.ts";
import type { Decision } from "../engine/policy/policy.ts";
import type { Situation } from "../engine/policy/situation.ts";
import { condensationOf } from "../engine/transcript/history.ts";
import { cachedJudgments } from "../judge/scores.ts";
import { entriesOf } from "../pi/decisions.ts";
import { openDisk } from "../pi/disk.ts";
import { RECALL_TOOL } from "../pi/vocabulary/index.ts";
import { folds } from "./fold-switch.ts";
import { showFooter } from "./footer.ts";
import type { Services } from "./services.ts";
import { topicStarts } from "./topics.ts";

export function digestContext(services: Services, ctx: ExtensionContext): DigestContext {
	return {
		disk: openDisk(ctx.cwd),
		topics: topicStarts(services, ctx),
		canRecall: services.tools.isActive(RECALL_TOOL),
	};
}

/** What the policy decides from. Nothing, where no model is selected. */
export function situationOf(services: Services, ctx: ExtensionContext): Situation | undefined {
	const profile = services.state.profile(ctx);
	if (!profile) return undefined;
	const branch = services.state.branch(ctx);
	const settings = services.settings.get(ctx);
	return {
		...digestContext(services, ctx),
		history: branch.history,
		profile,
		settings: { ...settings, fold: folds(services, ctx) },
		now: Date.now(),
		judgments: () => cachedJudgments(branch, settings),
	};
}

/** Call before a digest is stored. The user hears of it the first time that one cannot hold all that they said. */
export function tellIfWordsAreLeftOut({ state, lifetime }: Services, ctx: ExtensionContext, digest: string): void {
	if (!digest.includes(WORDS_LEFT_OUT) || condensationOf(state.history(ctx)).text.includes(WORDS_LEFT_OUT)) return;
	const text =
		"Your messages no longer all fit in the digest, so older ones are left out. recall still finds them. Repeat any rule that must hold.";
	lifetime.tellAfterRedraw(ctx, text, "warnOnce");
}

export function carryOut(services: Services, ctx: ExtensionContext, decision: Decision, { profile }: Situation): void {
	if (decision.fold) tellIfWordsAreLeftOut(services, ctx, decision.fold.text);
	for (const { type, data } of entriesOf(services.state.branch(ctx), decision, profile))
		services.state.store(type, data);
	if (decision.fold || decision.unfold) showFooter(services, ctx);
}
