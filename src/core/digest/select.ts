import { memoize } from "../lists.ts";
import { namesIn } from "../names.ts";
import { estimateTokens } from "../text.ts";
import type { Excerpt } from "./excerpt.ts";

/** Lines `from..to` of an excerpt, taken together or not at all. With no lines, it is the heading alone. */
export interface Piece {
	excerpt: Excerpt;
	from: number;
	to: number;
	/** The chance that it will be needed, apart from the names that it shows. */
	worth: number;
	/** Scales all that it is worth, names included. */
	boost: number;
}

const FENCE_TOKENS = 4;
const GAP_TOKENS = 1.5;
/** Pieces whose use per token differs by less than a rank count as equal, which makes choosing linear in time. */
const RANKS_PER_DOUBLING = 3;
const RANKS = 60;

const headingOf = memoize((excerpt: Excerpt) => ({
	tokens: estimateTokens(excerpt.heading) + 1,
	names: namesIn(excerpt.heading),
}));

/** What taking a piece would add: its tokens, and the names that it would bring into sight. */
function appraise({ excerpt, from, to }: Piece, onName: (name: string) => void): number {
	let tokens = 0;
	for (const opened of excerpt.backing ? [excerpt, ...excerpt.backing] : [excerpt]) {
		if (opened.chosen) continue;
		const heading = headingOf(opened);
		tokens += heading.tokens;
		for (const name of heading.names) onName(name);
	}
	const { chosen, lines } = excerpt;
	if (from < to && !chosen?.size) tokens += FENCE_TOKENS;
	if (from < to && !chosen?.has(from - 1) && !chosen?.has(to)) tokens += GAP_TOKENS;
	for (let line = from; line < to; line++) {
		if (chosen?.has(line)) continue;
		tokens += lines.tokens[line] as number;
		for (const name of lines.names[line] as string[]) onName(name);
	}
	return tokens;
}

function take({ excerpt, from, to }: Piece): void {
	for (const opened of [excerpt, ...(excerpt.backing ?? [])]) opened.chosen ??= new Set();
	for (let line = from; line < to; line++) excerpt.chosen?.add(line);
}

/**
 * Marks the pieces with the most expected use per token as chosen, until the budget is spent or what is left is worth
 * less than `leastUse` a token. `wanted` gives the chance that each name will be needed; a name counts once, and is
 * removed from the map when a piece shows it. Returns the tokens spent.
 */
export function choose(pieces: Piece[], wanted: Map<string, number>, budget: number, leastUse: number): number {
	const ranks: Piece[][] = Array.from({ length: RANKS }, () => []);
	const counted = new Set<string>();
	let gain = 0;
	const count = (name: string): void => {
		const chance = wanted.get(name);
		if (!chance || counted.has(name)) return;
		counted.add(name);
		gain += chance;
	};
	const measure = (piece: Piece): { rank: number; tokens: number } => {
		if (counted.size) counted.clear();
		gain = piece.worth;
		const tokens = appraise(piece, count);
		const use = (gain * piece.boost) / Math.max(1, tokens) / leastUse;
		return { rank: Math.min(RANKS - 1, Math.floor(Math.log2(use) * RANKS_PER_DOUBLING)), tokens };
	};

	for (const piece of pieces) ranks[measure(piece).rank]?.push(piece);
	let spent = 0;
	for (let rank = RANKS - 1; rank >= 0 && spent < budget - 10; rank--) {
		for (const piece of ranks[rank]?.reverse() ?? []) {
			const now = measure(piece);
			if (now.rank < rank) ranks[now.rank]?.push(piece);
			if (now.rank < rank || spent + now.tokens > budget) continue;
			take(piece);
			spent += now.tokens;
			for (const name of counted) wanted.delete(name);
		}
	}
	return spent;
}
