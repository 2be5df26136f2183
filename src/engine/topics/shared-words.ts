// Apart from the other rules, since it needs the stemmers, which are slow to load.
import { termsIn } from "../search/terms.ts";
import type { Item } from "../transcript/item.ts";
import { ownWords } from "./own-words.ts";
import { announcesChange } from "./rules.ts";

/** Where no model may be asked: whether a message shares enough words with the topic's last exchanges to belong to it. */
export function sharesWords(items: readonly Item[], start: number, index: number): boolean {
	const words = ownWords(items[index]).slice(0, 2000);
	const said = items.slice(start, index).filter(({ role, text }) => text && (role === "user" || role === "assistant"));
	const known = new Set(said.slice(-8).flatMap(({ text }) => termsIn(text.slice(0, 2000))));
	const terms = [...new Set(termsIn(words))];
	return !announcesChange(words) && terms.filter((term) => known.has(term)).length >= terms.length * 0.4;
}
