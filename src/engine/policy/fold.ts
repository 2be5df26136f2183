// Makes a fold: a cut, and a digest that fits the room which the cut leaves.
import { buildDigest, type Digest } from "../digest/digest.ts";
import type { DigestOptions } from "../digest/options.ts";
import { knownFiles } from "../files/known-files.ts";
import { clamp } from "../lists.ts";
import { findCut } from "../transcript/cuts.ts";
import { condensationOf, type History } from "../transcript/history.ts";
import { tokensOf } from "../transcript/item.ts";
import { recalledEntries, wasRefetched } from "../transcript/refetches.ts";
import type { FoldReason } from "./fold-reasons.ts";
import { ceilingOf, KEPT_FREE, usableTokens } from "./profile.ts";
import { digestContextOf, type Situation } from "./situation.ts";
import { bulkOf, estimatedTokens, imageAllowance, measure, unfoldedTokens } from "./size.ts";
import { assessFold, CROWDED, chooseCut } from "./timing.ts";

export interface Fold extends Digest {
	cut: number;
	reason: FoldReason;
	before: number;
	after: number;
	/** How much smaller requests now are than the host's own. */
	hidden: number;
	/** Dollars that the next request costs more because it rewrites the cache. */
	price: number;
}

/** What is chosen by worth takes at most this share of what a fold replaces, or the fold would hardly pay. */
const MOST_KEPT = 0.6;
const GROWTH_PER_REFETCH = 0.02;
/** A digest with nothing in it but the user's first and last words needs about this much. */
export const LEAST_DIGEST = 1200;
/** An answer needs some more than the host keeps free. */
const ANSWER_ROOM = KEPT_FREE + 1000;
/** After a refusal, a request has to come down to this share of its tokens or of its bytes. */
export const REAL_ROOM = 0.75;

/** The budget grows with each file and entry that the model has had to fetch again since the last fold. */
function budgetOf({ history, settings }: Situation): number {
	const files = [...knownFiles(history).values()].filter((file) => wasRefetched(file, history));
	return settings.digestBudget * Math.min(2, 1 + GROWTH_PER_REFETCH * (files.length + recalledEntries(history).size));
}

/** The most that guards may take beside `fixed` tokens of prompt and kept steps: what the window itself has left. */
export function roomForGuards({ profile }: Pick<Situation, "profile">, fixed: number, scale: number): number {
	const most = ceilingOf(profile) / Math.max(1, scale);
	const left = (profile.window - ANSWER_ROOM) / Math.max(1, scale) - fixed;
	// Where no digest would make the request fit, cutting the user's words gains nothing.
	return left + ANSWER_ROOM < LEAST_DIGEST ? most : clamp(left, Math.min(most, LEAST_DIGEST), most);
}

export function makeFold(situation: Situation, cut: number, reason: FoldReason, limits?: Partial<DigestOptions>): Fold {
	const { history, profile } = situation;
	const { scale, tokens: before } = measure(history);
	const fixed = history.systemTokens + tokensOf(history.items, cut);
	const replaced = estimatedTokens(history) - fixed;
	// What is only nice to have must not bring the next fold on at once.
	const spare = (usableTokens(profile) * CROWDED.from * REAL_ROOM) / Math.max(1, scale) - fixed;
	const digest = buildDigest(history, {
		...digestContextOf(situation),
		cut,
		budget: clamp(Math.min(spare, replaced * MOST_KEPT), 0, budgetOf(situation)),
		ceiling: roomForGuards(situation, fixed, scale),
		images: imageAllowance(history, cut, profile),
		...limits,
	});
	const after = Math.round((fixed + digest.tokens) * scale);
	const { price } = assessFold(situation, digest.tokens);
	return { ...digest, cut, reason, before, after, hidden: unfoldedTokens(history) - after, price };
}

/** A fold at any size and price, unless there is nothing to fold or it would not make the request any smaller. */
export function forceFold(situation: Situation, reason: FoldReason): Fold | undefined {
	const { history } = situation;
	const { compaction, fold: current } = history;
	const cut = chooseCut(situation, compaction.cut, measure(history).scale);
	if (cut <= compaction.cut && !compaction.text) return undefined;
	const fold = makeFold(situation, cut, reason);
	return fold.hidden > 0 || current || compaction.text ? fold : undefined;
}

/** Whether a request with this digest would be well smaller than the present one, and larger in no way. */
function makesRealRoom(history: History, digest: Digest, cut: number): boolean {
	const tokens = (history.systemTokens + digest.tokens + tokensOf(history.items, cut)) / estimatedTokens(history);
	const bytes = bulkOf(history, { ...digest, cut }).bytes / bulkOf(history, condensationOf(history)).bytes;
	return Math.min(tokens, bytes) <= REAL_ROOM && bytes < 1;
}

/**
 * After the provider has refused a request as too large: a fold without the buffer or any image and, failing that,
 * without the last step, and last with guards cut. Each one makes real room, so trying again comes to an end.
 */
export function foldAfterRefusal(situation: Situation, failedReply: number): Fold | undefined {
	const { history } = situation;
	const current = condensationOf(history);
	const cuts = [findCut(history.items, current.cut, 0), failedReply].filter((cut) => cut > 0);
	for (const guardsGiveWay of [false, true]) {
		for (const cut of cuts) {
			const half = (current.tokens + tokensOf(history.items, current.cut, cut)) / 2;
			const limits = guardsGiveWay ? { ceiling: clamp(half, LEAST_DIGEST, ceilingOf(situation.profile)) } : {};
			const fold = makeFold(situation, cut, "window", { ...limits, images: undefined });
			if (makesRealRoom(history, fold, cut)) return fold;
		}
	}
	return undefined;
}
