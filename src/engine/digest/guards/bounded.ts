// Cuts guards to size.
import { charactersWithin, headAndTail } from "../../text.ts";
import { remarked } from "../section.ts";
import type { Guard } from "./guard.ts";

export function cutTo(long: Guard, characters: number): Guard {
	const short = remarked(long.section, "cut", headAndTail(long.section.body, characters));
	return { ...long, section: short, tokens: short.tokens };
}

export const cutToTokens = (long: Guard, tokens: number): Guard =>
	cutTo(long, charactersWithin(long.section.body, tokens));

/**
 * Guards for the items, which come newest first, each cut to size. None stays where a later one has no room. A tool
 * can be taken for what it is not, and this bounds what guarding its steps can cost.
 */
export function newestWithin(
	indexes: number[],
	guardOf: (index: number) => Guard,
	tokens: { each: number; all: number },
): Guard[] {
	const guards: Guard[] = [];
	let room = tokens.all;
	for (const index of indexes) {
		const whole = guardOf(index);
		const shown = whole.tokens > tokens.each ? cutToTokens(whole, tokens.each) : whole;
		room -= shown.tokens;
		if (room < 0) break;
		guards.push(shown);
	}
	return guards;
}
