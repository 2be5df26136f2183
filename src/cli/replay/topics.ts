// The topics of a recorded session, with titles that are fit to show.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { asTyped, ownWords } from "../../engine/topics/own-words.ts";
import { plainlyContinues } from "../../engine/topics/rules.ts";
import { sharesWords } from "../../engine/topics/shared-words.ts";
import { firstWords, withoutRedacted } from "../../engine/topics/titles.ts";
import type { History } from "../../engine/transcript/history.ts";
import type { Recording } from "../../pi/session-file.ts";
import { outdatedLabels, typedIn } from "../../pi/titles.ts";

export type Redact = (texts: string[]) => Promise<string[]>;

export interface RecordedTopics {
	/** By the entry that opens the topic. */
	titles: Map<string, string>;
	/** The messages that the session's model would have been asked to file. */
	filed: Set<string>;
	name?: string;
}

/** A session's name is cut at any point, so this much of a title shows that it is in there. */
const TITLE_START = 8;

function findTopics(entries: SessionEntry[], labels: Recording["labels"], history: History) {
	const items = asTyped(history.items, typedIn(entries));
	const labelled = items.some(({ id, role }) => role === "user" && labels.get(id));
	const filed = new Set<string>();
	const openers: { id: string; words: string }[] = [];
	let start = -1;
	items.forEach((item, index) => {
		const words = ownWords(item);
		if (!words) return;
		if (start < 0 || !plainlyContinues(items, start, index)) filed.add(item.id);
		const opens = labelled
			? labels.get(item.id)
			: filed.has(item.id) && (start < 0 || !sharesWords(items, start, index));
		if (!opens) return;
		start = index;
		openers.push({ id: item.id, words });
	});
	return { openers, filed };
}

/** Topics are the session's labels, or else come from the local rules. `history` is as other extensions left it. */
export async function readTopics(
	{ entries, labels, name }: Recording,
	history: History,
	redact: Redact,
): Promise<RecordedTopics> {
	const { openers, filed } = findTopics(entries, labels, history);
	const outdated = outdatedLabels(entries, history);
	const labelOf = (id: string): string => String(labels.get(id) ?? "");
	const sources = openers.map(({ words }) => words);
	const cleanSources = await redact(sources);
	const isNameOutdated = outdated.some((id) => String(name).includes(labelOf(id).slice(0, TITLE_START)));
	const [cleanName = "", ...cleanLabels] = await redact([
		withoutRedacted(isNameOutdated ? "" : String(name ?? ""), sources.join("\n"), cleanSources.join("\n")),
		...openers.map(({ id, words }, n) =>
			outdated.includes(id) ? "" : withoutRedacted(labelOf(id), words, cleanSources[n] ?? ""),
		),
	]);
	const titles = new Map(openers.map(({ id }, n) => [id, cleanLabels[n] || firstWords(cleanSources[n] ?? "")]));
	return { titles, filed, name: cleanName || undefined };
}
