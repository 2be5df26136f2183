import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { formatTokens } from "../../engine/format.ts";
import { FOLD_REASONS } from "../../engine/policy/fold-reasons.ts";
import type { Decision } from "../../engine/policy/policy.ts";
import type { Situation } from "../../engine/policy/situation.ts";
import { isUneventful } from "../../engine/policy/timing.ts";
import { shouldWarm } from "../../engine/policy/warming.ts";
import { lazily } from "../../lazily.ts";
import { readEntry } from "../../pi/entries.ts";
import { applyFold } from "../../pi/folded-request.ts";
import { RECALL_TOOL } from "../../pi/vocabulary/index.ts";
import { folds } from "../../runtime/fold-switch.ts";
import { carryOut, situationOf } from "../../runtime/folding.ts";
import { showFooter } from "../../runtime/footer.ts";
import type { Services } from "../../runtime/services.ts";
import { lookAhead } from "./look-ahead.ts";
import { NoteWriter } from "./note-writer.ts";
import { recoverFromRefusals } from "./recovery.ts";

/** Returns a function that does what the policy says before a request, and tells whether it wants a note. */
function policyFollower(services: Services, notes: NoteWriter): (ctx: ExtensionContext) => Promise<boolean> {
	let policy: { decide(situation: Situation): Decision } | undefined;
	return async (ctx) => {
		try {
			const early = policy ? undefined : situationOf(services, ctx);
			if (early && isUneventful(early)) return false;
			policy ??= await lazily(() => import("../../engine/policy/policy.ts"));
			const situation = situationOf(services, ctx);
			if (!situation) return false;
			const decision = policy.decide({ ...situation, noteCall: notes.status(situation) });
			carryOut(services, ctx, decision, situation);
			return !!decision.askForNote;
		} catch (error) {
			// The fold that is already there must still be applied, or the request would jump to its unfolded size.
			services.lifetime.reportFault(ctx, error);
			return false;
		}
	};
}

export function setUpFolding(services: Services): void {
	const { pi, state, tools } = services;
	const notes = new NoteWriter(services);
	const followPolicy = policyFollower(services, notes);
	lookAhead(services);
	recoverFromRefusals(services);

	services.requests.shapeWith(async (request, ctx) => {
		const wantsNote = await followPolicy(ctx);
		const messages = applyFold(state.branch(ctx), request, {
			modelOf: (provider, id) => ctx.modelRegistry.find(provider, id),
			thinkingIsOff: ctx.thinkingLevel === "off",
			canRecall: tools.isActive(RECALL_TOOL),
			carriesImages: folds(services, ctx),
		});
		notes.onRequest(wantsNote, ctx, messages);
		return messages;
	});

	// Pi assumes that few users return, which is too few for the small contexts that folding leaves.
	pi.on("cache_warming_decision", ({ action, warmCost, missCost, continuationProbability }, ctx) => {
		const profile = state.profile(ctx);
		if (!profile || action === "warm" || continuationProbability >= 1 || !folds(services, ctx)) return undefined;
		return shouldWarm(state.history(ctx), Date.now(), profile.cacheLifeMs, warmCost, missCost)
			? { action: "warm" }
			: undefined;
	});

	pi.registerEntryRenderer("steward-fold", (entry, _options, theme) => {
		const fold = readEntry(entry, "steward-fold");
		if (!fold) return undefined;
		const line = `Folded ${formatTokens(fold.before)} → ${formatTokens(fold.after)} tokens: ${FOLD_REASONS[fold.reason]}.`;
		const undo = fold.first ? " Nothing is deleted: /context shows it, /context off undoes it." : "";
		return new Text(theme.fg("dim", line + undo), 1, 0);
	});

	const refresh = (_event: unknown, ctx: ExtensionContext): void => showFooter(services, ctx);
	pi.on("turn_start", refresh);
	pi.on("agent_settled", refresh);
	pi.on("session_compact", refresh);
	services.settings.onChange((ctx) => showFooter(services, ctx));
}
