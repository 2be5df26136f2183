// Where a request was refused and Pi has given up, makes one that will be taken, and has the run go on.
import { isContextOverflow } from "@earendil-works/pi-ai";
import type { SessionBoundaryDraft } from "@earendil-works/pi-coding-agent";
import { KEPT_FREE } from "../../engine/policy/profile.ts";
import { measure } from "../../engine/policy/size.ts";
import { lazily } from "../../lazily.ts";
import { amongDrafts } from "../../pi/boundary.ts";
import { backstopEntry, foldEntry, toCustomDraft } from "../../pi/decisions.ts";
import { isStaleThinkingError } from "../../pi/stale-thinking.ts";
import { situationOf } from "../../runtime/folding.ts";
import type { Services } from "../../runtime/services.ts";

/** Refusals for bytes or images, few of which Pi takes for an overflow. */
const TOO_BULKY =
	/^413\b|(?:payload|request|body|entity).{0,20}(?:too (?:large|big|long)|size exceeds)|too many images/i;

export function recoverFromRefusals(services: Services): void {
	// Pi recovers once, and only where it finds something to compact. It cannot see the images that go with a digest.
	services.pi.on("agent_before_settle", async ({ entries }, ctx) => {
		const { items } = services.state.history(ctx);
		const last = items.findLastIndex(({ role }) => role !== "compaction");
		const entry = ctx.sessionManager.getEntry(items[last]?.id ?? "");
		const reply = entry?.type === "message" && entry.message.role === "assistant" ? entry.message : undefined;
		// Pi takes away an answer that the window cut off, to try again after a compaction.
		const wasCutOff = reply?.stopReason === "length" && items[last]?.role === "hidden";
		if (!entry || !reply || !(wasCutOff || reply.stopReason === "error")) return undefined;
		const { foldAfterRefusal } = await lazily(() => import("../../engine/policy/fold.ts"));
		const situation = situationOf(services, ctx);
		if (!situation) return undefined;
		const omission: SessionBoundaryDraft = { type: "context_edit", targetId: entry.id, replacement: null };

		// The branch now has the refusal on record, so the next request goes without that thinking.
		const hasTried = items[last - 1]?.role === "hidden";
		if (isStaleThinkingError(reply.errorMessage) && !hasTried)
			return { entries: [...entries, omission], continue: true };

		// A request that leaves no room to answer is also refused in other words, such as for its limit on output.
		const isFull = measure(situation.history).tokens >= situation.profile.window - KEPT_FREE;
		const isTooLarge = wasCutOff || isFull || isContextOverflow(reply) || TOO_BULKY.test(reply.errorMessage ?? "");
		const { settings, profile } = situation;
		// With folding off, the same cut is made as a compaction, where those are on and are ours to make.
		const mayCut = settings.fold || (profile.autoCompacts && services.settings.get(ctx).compaction === "verbatim");
		const fold = mayCut && isTooLarge ? foldAfterRefusal(situation, last) : undefined;
		if (!fold) return undefined;
		const branch = services.state.branch(ctx);
		const smaller = settings.fold ? toCustomDraft(foldEntry(branch, fold, profile)) : backstopEntry(branch, fold);
		return { entries: amongDrafts(entries, [omission, smaller]), continue: true };
	});
}
