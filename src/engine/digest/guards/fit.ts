// Brings the guards under a digest's ceiling: the least important give way first and, among equals, the oldest.
import { sum } from "../../lists.ts";
import { section } from "../section.ts";
import { cutTo, cutToTokens } from "./bounded.ts";
import { GUARD_KINDS, type Guard, type GuardKind } from "./guard.ts";

export interface FittedGuards {
	kept: Guard[];
	left: Guard[];
}

const LONG_PASTE = 2000;
const LONGEST_GIANT = 12_000;

/** An outcome at its shortest says only that the message was answered. */
function toHeading(outcome: Guard): Guard {
	const short = section(
		outcome.section.heading
			.replace(/(?:[,(].*|:)$/, "")
			.trimEnd()
			.concat(" answered"),
	);
	return outcome.section.body ? { ...outcome, section: short, tokens: short.tokens } : outcome;
}

export function fitGuards(all: Guard[], ceiling: number): FittedGuards {
	let excess = sum(all, ({ tokens }) => tokens) - ceiling;
	if (excess <= 0) return { kept: all, left: [] };
	const kept = new Map(all.map((original) => [original, original]));
	const outcomes = new Map(all.flatMap((each) => (each.kind === "outcome" ? [[each.prompt, each] as const] : [])));
	const replace = (original: Guard | undefined, changed?: Guard): void => {
		const current = original && kept.get(original);
		if (!current || (changed && changed.tokens >= current.tokens)) return;
		excess -= current.tokens - (changed?.tokens ?? 0);
		if (changed) kept.set(original, changed);
		else kept.delete(original);
	};
	const shrink = (guards: Guard[], change: (original: Guard) => Guard): void => {
		for (const original of guards) if (excess > 0) replace(original, change(original));
	};
	const drop = (guards: Guard[]): void => {
		for (const original of guards) {
			if (excess <= 0) return;
			replace(original);
			if (original.kind === "words") replace(outcomes.get(original.order));
		}
	};
	const ofKind = (kind: GuardKind): Guard[] => all.filter((each) => each.kind === kind);

	drop([...ofKind("fetched"), ...ofKind("image")]);
	// One giant must not push out everything that ranks below it.
	const giants = all.filter(({ tokens, section: { body } }) => body && tokens > ceiling / 2);
	shrink(giants, (giant) => cutToTokens(giant, Math.min(ceiling / 3, LONGEST_GIANT)));
	for (const kind of GUARD_KINDS.slice(GUARD_KINDS.indexOf("pin")).toReversed()) drop(ofKind(kind));
	// The first message tends to hold the task and its rules, and the last is what is being worked on.
	const words = ofKind("words");
	const middle = words.slice(1, -1);
	const ends = words.filter((_, at) => at === 0 || at === words.length - 1);
	shrink(middle, (paste) => cutTo(paste, LONG_PASTE));
	shrink(ofKind("outcome"), toHeading);
	shrink(ofKind("answer"), (answer) => cutToTokens(answer, ceiling / 4));
	shrink(middle, (paste) => cutTo(paste, LONG_PASTE / 4));
	drop(ofKind("answer").slice(0, -1));
	drop(ofKind("outcome"));
	// A short rule is worth more than the body of an old paste.
	const pastes = middle.filter(({ section: { body } }) => body.length > LONG_PASTE);
	shrink(pastes, (paste) => cutTo(paste, LONG_PASTE / 10));
	shrink(ends.slice(0, -1), (paste) => cutToTokens(paste, ceiling / 6));
	drop(middle);
	shrink(ends, (paste) => cutToTokens(paste, ceiling / 3));
	drop([...ofKind("answer"), ...ends]);
	return { kept: [...kept.values()], left: all.filter((original) => !kept.has(original)) };
}
