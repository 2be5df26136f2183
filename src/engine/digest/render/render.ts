// Lays a digest out: the dialogue, documents, files, the outline, the state of the work, and the notes.
import { renderBlock } from "../../quoting.ts";
import type { Candidate } from "../candidates/candidate.ts";
import type { MeasuredFile } from "../facts.ts";
import type { FittedGuards } from "../guards/fit.ts";
import { WORDS_LEFT_OUT } from "../options.ts";
import type { Scene } from "../scene.ts";
import type { Frame } from "./frame.ts";
import { renderOutline } from "./outline.ts";
import { describeChanges, renderPassages } from "./passages.ts";

const LEFT_IDS = 30;

interface Placed {
	order: number;
	text: string;
}

function listIds(ids: (string | undefined)[]): string {
	const distinct = [...new Set(ids)].filter(Boolean);
	const earlier = distinct.length > LEFT_IDS ? ` and ${distinct.length - LEFT_IDS} earlier entries` : "";
	return `[${distinct.slice(-LEFT_IDS).join(" ")}]${earlier}`;
}

/** A divider before each topic. Titles are for the user and stay out. */
function topicDividers({ topics, cut }: Scene, placed: Placed[]): Placed[] {
	const shown = new Set(placed.map(({ order }) => order));
	return (topics.length < 2 ? [] : topics).flatMap((start, at) => {
		const name = at === topics.length - 1 ? "Current topic" : `Topic ${at + 1}`;
		return start < cut && shown.has(start) ? { order: start - 0.5, text: `=== ${name} ===` } : [];
	});
}

/** The guards and sections that stand in the order of the conversation, each item once and at its longest. */
function placeSections({ kept, left }: FittedGuards, chosen: Candidate[], isState: boolean): Placed[] {
	const lostWords = left.filter(({ kind }) => kind === "words");
	const lastLost = lostWords.at(-1)?.order ?? -1;
	const placed = new Map<number, string>();
	for (const { kind, order, section, blocks } of kept) {
		if (kind === "image" || blocks || (kind === "state") !== isState || (kind === "outcome" && placed.has(order)))
			continue;
		placed.set(order, section.text);
	}
	for (const candidate of chosen) {
		const belongs = (candidate.part === "checks" || candidate.part === "commands") === isState;
		if (candidate.kind === "section" && belongs) placed.set(candidate.index, candidate.section.text);
	}
	if (lostWords.length && !isState)
		placed.set(
			lastLost,
			`${lostWords.length} ${WORDS_LEFT_OUT}: ${listIds(lostWords.map(({ id }) => id))}. They may overrule what the user said above.`,
		);
	return [...placed].map(([order, text]) => ({ order, text }));
}

const inOrder = (placed: Placed[]): string[] => placed.sort((a, b) => a.order - b.order).map(({ text }) => text);
const under = (title: string, texts: string[]): string =>
	texts.length ? [`=== ${title} ===`, ...texts].join("\n") : "";

function renderFiles({ history }: Scene, files: MeasuredFile[], { kept }: FittedGuards, chosen: Candidate[]): string[] {
	const offered = chosen.filter((candidate) => candidate.kind === "block");
	const blocks = new Set([...offered.map(({ block }) => block), ...kept.flatMap((guard) => guard.blocks ?? [])]);
	const documents = new Set(offered.flatMap(({ part, path }) => (part === "documents" ? path : [])));
	const rank = ({ checked }: MeasuredFile): number => Number(!documents.has(checked.known.path));
	const ordered = files.toReversed().sort((a, b) => rank(a) - rank(b));
	const passages = (elsewhere: boolean): string[] =>
		ordered
			.filter(({ checked }) => (checked.status === "elsewhere") === elsewhere)
			.flatMap((file) => renderPassages(history.items, file, blocks));
	const changes = describeChanges(
		history.items,
		files.map(({ checked }) => checked),
	);
	return [
		under("Documents and files, each passage as it was on the disk when this digest was made", passages(false)),
		under("Documents and files as last seen. They could not be checked, and may have changed since", passages(true)),
		changes.length ? renderBlock("=== Files to read again before relying on them ===", changes.join("\n"), true) : "",
	];
}

export function render(
	scene: Scene,
	frame: Frame,
	files: MeasuredFile[],
	guards: FittedGuards,
	chosen: Candidate[],
): string {
	const dialogue = placeSections(guards, chosen, false);
	const omitted = guards.left.filter(({ kind, id }) => id && kind !== "words" && kind !== "fetched");
	const outline = renderOutline(
		chosen.filter((candidate) => candidate.kind === "name"),
		scene.root,
	);
	const parts = [
		frame.opening,
		omitted.length ? `Left out for lack of room: ${listIds(omitted.map(({ id }) => id))}.` : "",
		inOrder([...dialogue, ...topicDividers(scene, dialogue)]).join("\n"),
		...renderFiles(scene, files, guards, chosen),
		outline && renderBlock("=== Outline of the files seen, with some of the names in each ===", outline, true),
		under(
			"State: the latest run of each command, tasks, and what was left running",
			inOrder(placeSections(guards, chosen, true)),
		),
		...frame.closing,
	];
	return parts.filter(Boolean).join("\n\n").toWellFormed();
}
