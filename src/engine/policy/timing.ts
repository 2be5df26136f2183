// When to fold. Holding a token costs a cache read on every request, and a fold costs one rewrite of what remains.
// Folding when the first has added up to the second keeps their sum least, without knowing the future.
import { sum } from "../lists.ts";
import { findCut } from "../transcript/cuts.ts";
import { condensationOf, type History, lastReplyIndex } from "../transcript/history.ts";
import { type Item, tokensOf } from "../transcript/item.ts";
import type { FoldReason } from "./fold-reasons.ts";
import { priceOfNote } from "./notes.ts";
import { ceilingOf, type ModelProfile, usableTokens } from "./profile.ts";
import type { Situation } from "./situation.ts";
import { bulkOf, measure, shareOfLimits, tokensReread } from "./size.ts";

/** The share of its cost that must have been paid. The end of a topic is a good moment to lose reasoning, so less will do. */
const PATIENCE = { usual: 1, newTopic: 0.8 };
/** A model that cannot recall gets this many times the floor, the patience and the buffer. */
const CAUTION = 2;
/** A fold takes out at least this share of the request; less will do where the window is filling up. */
export const LEAST_GAIN = { usual: 0.25, crowded: 0.05 };
/** A first fold that costs over this share of the bill waits until it has been paid for so many times, or for that size. */
const FIRST_FOLD = { risk: 0.065, patience: 3.5, upToTokens: 125_000 };
/** Shares of the usable size, or of a limit: where a request is crowded, and what the steps kept may then take. */
export const CROWDED = { from: 0.85, kept: 0.5 };
/** What a first digest is expected to take. Few fill their budget. */
const USUAL_DIGEST = 22_000;

export interface Outlook {
	cut: number;
	tokens: number;
	floor: number;
	/** Tokens that a fold would take out of each request. */
	gain: number;
	/** Dollars paid so far to re-read those tokens, and what the rewrite would cost. */
	paid: number;
	price: number;
	/** Set when it is time to fold. */
	reason?: FoldReason;
}

/** Why the next request would miss the cache even without a fold, if it would. */
export function whyUncached(history: History, profile: ModelProfile, now: number): "cold" | "switch" | undefined {
	const last = history.items[lastReplyIndex(history.items)];
	if (!last?.reply) return undefined;
	if (last.reply.provider !== profile.provider || last.reply.model !== profile.model) return "switch";
	return now - Math.max(last.at, history.warmedAt) > profile.cacheLifeMs ? "cold" : undefined;
}

const cautionOf = ({ canRecall }: Situation): number => (canRecall ? 1 : CAUTION);

/** The cut that leaves the buffer whole, or as much of it as leaves real room. It is never before `from`. */
export function chooseCut(situation: Situation, from: number, scale: number): number {
	const { history, profile, settings } = situation;
	const results = history.items.slice(from).filter(({ role }) => role === "result").length;
	for (let buffer = Math.min(results, settings.buffer * cautionOf(situation)); ; buffer = Math.floor(buffer * 0.8)) {
		const cut = findCut(history.items, from, buffer);
		const tokens = (history.systemTokens + tokensOf(history.items, cut)) * scale;
		const bulk = bulkOf(history, { cut, tokens: 0, images: [] });
		if (!buffer || Math.max(tokens / usableTokens(profile), shareOfLimits(bulk, profile)) <= CROWDED.kept) return cut;
	}
}

/** The last digest and the guards that have come since. Building one just to weigh it would slow every request. */
function expectedDigest({ history, profile, settings }: Situation, cut: number): number {
	const ceiling = ceilingOf(profile);
	// A paste that is over the ceiling by itself is cut to far less.
	const staysWhole = ({ id, role, tokens, step }: Item): boolean =>
		tokens < ceiling && (["user", "extension", "summary"].includes(role) || history.pins.has(id) || !!step?.skill);
	const { cut: from, tokens } = condensationOf(history);
	const guards = sum(history.items.slice(from, cut), (item) => (staysWhole(item) ? item.tokens : 0));
	return Math.min(
		ceiling,
		(history.fold ? tokens : Math.max(tokens, Math.min(settings.digestBudget, USUAL_DIGEST))) + guards,
	);
}

/** `digestTokens` is the size of a digest that has been built, in place of the expected one. */
export function assessFold(situation: Situation, digestTokens?: number): Outlook {
	const { history, profile, topics, settings, now } = situation;
	const current = condensationOf(history);
	const { tokens, scale } = measure(history);
	const cut = chooseCut(situation, current.cut, scale);
	const digest = digestTokens ?? expectedDigest(situation, cut);
	const rewritten = digest + tokensOf(history.items, cut);
	const reminders = sum(history.reminders, (reminder) => reminder.tokens);
	const gain = (current.tokens + reminders + tokensOf(history.items, current.cut, cut) - digest) * scale;
	const uncached = whyUncached(history, profile, now);
	const later = profile.ratesAt(tokens - gain);
	const price = uncached ? 0 : rewritten * scale * Math.max(0, later.write - later.read);
	const paid = tokensReread(history, history.systemTokens + rewritten) * scale * profile.ratesAt(tokens).read;
	const crowded = usableTokens(profile) * CROWDED.from;
	const floor = Math.min(settings.foldFrom * cautionOf(situation), crowded);
	const outlook: Outlook = { cut, tokens, floor, gain, paid, price };

	if (cut <= current.cut) return outlook;
	if (shareOfLimits(bulkOf(history, current), profile) >= CROWDED.from) return { ...outlook, reason: "window" };
	// A digest can always be made smaller than expected, so a full window does not wait on the guess.
	if (tokens >= crowded && (digestTokens === undefined || gain >= tokens * LEAST_GAIN.crowded))
		return { ...outlook, reason: uncached ?? "window" };
	if (tokens < floor || gain < tokens * LEAST_GAIN.usual) return outlook;
	if (uncached) return { ...outlook, reason: uncached };

	const fullPrice = price + priceOfNote(situation, tokens);
	const cost = fullPrice * cautionOf(situation);
	// The session may end right after its first fold, and should then have lost next to nothing.
	const isRisky = (): boolean => fullPrice > FIRST_FOLD.risk * sum(history.items, ({ reply }) => reply?.dollars ?? 0);
	const isFirst = !current.cut && profile.priced && tokens < FIRST_FOLD.upToTokens;
	if (isFirst && paid < fullPrice * FIRST_FOLD.patience && isRisky()) return outlook;
	if (paid >= cost * PATIENCE.usual) return { ...outlook, reason: "pays" };
	const topicIsNew = topics.length > 1 && (topics.at(-1) as number) >= Math.max(cut, current.at);
	return topicIsNew && paid >= cost * PATIENCE.newTopic ? { ...outlook, reason: "topic" } : outlook;
}

/** Nothing has been taken out and no fold is due, so there is nothing to decide. A host need not load the digest yet. */
export function isUneventful(situation: Situation): boolean {
	const { fold, compaction, reminders, items } = situation.history;
	if (fold || compaction.cut || compaction.text || reminders.length) return false;
	return items.every(({ droppedTokens }) => droppedTokens === undefined) && !assessFold(situation).reason;
}
