// A fold that the user has asked for.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { formatTokens } from "../engine/format.ts";
import { forceFold } from "../engine/policy/fold.ts";
import { folds, whyNotFolding } from "./fold-switch.ts";
import { carryOut, situationOf } from "./folding.ts";
import type { Services } from "./services.ts";

/** Folds at once and at any size, unless that would not make the request smaller. Returns what to tell the user. */
export function foldNow(services: Services, ctx: ExtensionContext): string {
	const situation = situationOf(services, ctx);
	const fold = situation?.settings.fold ? forceFold(situation, "asked") : undefined;
	if (!situation || !fold) return folds(services, ctx) ? "Nothing to fold yet." : whyNotFolding(services, ctx);
	carryOut(services, ctx, { fold }, situation);
	const percent = Math.round((100 * fold.hidden) / (fold.after + fold.hidden));
	const against = percent > 0 ? `, ${percent}% less than unfolded` : "";
	return `Context: ${formatTokens(fold.before)} → ${formatTokens(fold.after)} tokens${against}.`;
}
