// The one redactor, for all that leaves the conversation.
import { setImmediate as nextTick } from "node:timers/promises";
import { pack } from "../engine/lists.ts";
import { lazily } from "../lazily.ts";
import { type LongWord, longWordsIn } from "./long-words.ts";
import { isSecretName } from "./names.ts";
import { spansNearNames } from "./near-names.ts";
import { spansInPlaces } from "./places.ts";
import { isPlain, randomSpans } from "./random.ts";
import { blankOut, REDACTED, type Span, spansOf } from "./spans.ts";

/** A few milliseconds of work. */
const GROUP_CHARACTERS = 250_000;
/** The body of a key, even of a made-up one that is not random. */
const UNBROKEN = /[_./-][A-Za-z\d]{20}/;
/** A mark can bring a name and a value closer together, so a text that has changed is looked at again. */
const MOST_PASSES = 5;

/** Every key that the rule set knows is a long word that is jumbled or has a long body, and showing it those alone is many times quicker. */
async function secretsByRules(words: LongWord[][]): Promise<Map<string, string[]>> {
	const distinct = new Set<string>();
	for (const ofText of words)
		for (const { word } of ofText) if (!isPlain(word) || UNBROKEN.test(word)) distinct.add(word);
	if (distinct.size === 0) return new Map();
	const { lintWords } = await lazily(() => import("./rule-set.ts"));
	return lintWords([...distinct]);
}

function spansIn(text: string, words: LongWord[], held: string[], byRules: Map<string, string[]>): Span[] {
	const spans = [...spansNearNames(text), ...spansInPlaces(text), ...randomSpans(text, words)];
	for (const secret of held) for (const span of spansOf(secret, text)) spans.push(span);
	for (const { word, at } of words)
		for (const secret of byRules.get(word) ?? [])
			for (const [from, to] of spansOf(secret, word)) spans.push([at + from, at + to]);
	return spans;
}

async function redactGroup(texts: string[], held: string[], passes: number): Promise<string[]> {
	const words = texts.map(longWordsIn);
	const byRules = await secretsByRules(words);
	const redacted = texts.map((text, at) => blankOut(text, spansIn(text, words[at] ?? [], held, byRules)));
	const changed = redacted.filter((text, at) => text !== texts[at]);
	if (changed.length === 0 || passes === 1) return redacted;
	const settled = (await redactGroup(changed, held, passes - 1)).values();
	return redacted.map((text, at) => (text === texts[at] ? text : (settled.next().value ?? text)));
}

/**
 * The texts, well-formed, with their lines and without secrets. `held` are known credentials, which go wherever they
 * stand. Redact before cutting: half a secret, or one without its name, may not be recognised.
 */
export async function redactAll(texts: string[], held: string[]): Promise<string[]> {
	const redacted: string[][] = [];
	for (const group of pack(texts, ({ length }) => length, GROUP_CHARACTERS)) {
		// A model request that is ready to leave goes first.
		await nextTick();
		redacted.push(
			await redactGroup(
				group.map((text) => text.toWellFormed()),
				held,
				MOST_PASSES,
			),
		);
	}
	return redacted.flat();
}

const isLabel = (text: string): boolean => /^[\w.-]{1,80}$/.test(text) && isSecretName(text);

/** A JSON value with every string and key redacted, and with the value of any field that is named like a secret. */
export async function redactJson<T>(value: T, held: string[]): Promise<T> {
	const strings = new Set<string>();
	JSON.stringify(value, (key, field: unknown) => {
		strings.add(key);
		if (typeof field === "string") strings.add(field);
		return field;
	});
	const originals = [...strings];
	const clean = new Map((await redactAll(originals, held)).map((text, at) => [originals[at], text]));
	const rebuild = (field: unknown, name: string): unknown => {
		if (Array.isArray(field)) return field.map((each) => rebuild(each, name));
		if (field && typeof field === "object") {
			// A field called "value" goes by the name beside it or above it.
			const label = Object.values(field).find((each) => typeof each === "string" && isLabel(each)) ?? name;
			const named = (key: string): string => (/^value$/i.test(key) ? label : key);
			return Object.fromEntries(
				Object.entries(field).map(([key, each]) => [clean.get(key), rebuild(each, named(key))]),
			);
		}
		if (typeof field !== "boolean" && field && isSecretName(name)) return REDACTED;
		return typeof field === "string" ? clean.get(field) : field;
	};
	return rebuild(value, "") as T;
}
