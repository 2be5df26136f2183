import { baseName, listFiles } from "../files/file-lists.ts";
import { clamp } from "../lists.ts";
import type { Item } from "../transcript/item.ts";
import { isAcknowledgement, wordEnds } from "../transcript/prompts.ts";
import { ownWords } from "./own-words.ts";

export const ROUTING_LIMITS = {
	/** The newest messages of a topic that Jev is shown. */
	userMessages: 31,
	messageCharacters: 512,
	latestCharacters: 2048,
	/** A title that fits at this or less is rewritten. */
	staleTitle: 0.2,
} as const;

/** Whether a message continues a topic of `length` messages. The longer the topic, the surer Jev has to be. */
export function continuesTopic(continues: number, significant: number, length: number): boolean {
	const bar = 0.3 * clamp((length - 2) / 6, 0, 1);
	// Jev answers in hundredths, and a sum of binary fractions must not tip an exact tie.
	const slack = 1e-9;
	return continues >= 0.5 + bar - slack || (significant <= 0.5 - bar + slack && continues >= 0.2);
}

const TERSE_WORDS = 2;
const SHORT_WORDS = 14;
/** Words that point back at what came before. */
const POINTS_BACK =
	/^(?:and|but|also|so|why|no|yes|wait|hm+|ok(?:ay)?,|y|pero|también|por qué)(?![\p{L}])|(?<!\p{L})(?:it|its|that|those|them|again|still|instead|too|same|eso|esto|otra vez|todavía|también)(?![\p{L}])|还是|再|这个|那个|它|为什么|それ|これ|まだ|もう一度|なぜ|다시|그거|이거|아직|왜/iu;
const ANNOUNCES_CHANGE =
	/\b(?:new|different|another|next|other) (?:task|topic|thing|question|issue)|\bunrelated\b|\bswitch(?:ing)? to\b|otro tema|otra cosa|另外|换个|別の|別件|다른/iu;

export function announcesChange(words: string): boolean {
	return ANNOUNCES_CHANGE.test(words.slice(0, 200));
}

/** Whether a message so plainly carries on from `items[start..index)` that no model need be asked. */
export function plainlyContinues(items: readonly Item[], start: number, index: number): boolean {
	const words = ownWords(items[index]);
	if (announcesChange(words)) return false;
	const length = wordEnds(words, SHORT_WORDS + 1).length;
	if (isAcknowledgement(words) || length <= TERSE_WORDS || (length <= SHORT_WORDS && POINTS_BACK.test(words)))
		return true;
	const { readFiles, modifiedFiles } = listFiles(items, start, index);
	const files = new Set([...readFiles, ...modifiedFiles].map(baseName));
	return (words.slice(0, 4000).match(/[\p{L}\p{N}_-][\p{L}\p{N}_.-]{0,80}\.\w{1,8}/gu) ?? []).some((name) =>
		files.has(name),
	);
}
