// What there is to search in an item: its texts, each with the kind of writing that it is.
import { stringsIn } from "../text.ts";
import { callText, fullText } from "../transcript/describe.ts";
import type { Call, Item, Step } from "../transcript/item.ts";

/** `report` is prose by another agent or a summary, and `document` the text of a file that is prose. */
export const KINDS = [
	"user",
	"answer",
	"narration",
	"thinking",
	"report",
	"document",
	"command",
	"code",
	"output",
] as const;
export type Kind = (typeof KINDS)[number];

export interface Part {
	kind: Kind;
	text: string;
}

const AUTHORS = ["user", "assistant", "tool"] as const;
export type Author = (typeof AUTHORS)[number];

/** The messages that this package puts into a session have types that begin so. All are copies of older text. */
const OWN_MESSAGE = "steward-";
const OWN_SEARCH = /\bpi-steward(?:\.js|@\S+)?["']? +search\b/;
const PROSE_FILE = /\.(?:md|mdx|markdown|txt|rst|adoc|org)$/i;
/** A call that is longer does not fit in a heading. */
const HEADING_CHARACTERS = 180;
const CONTEXT_CHARACTERS = 200;

/** The files that a step read or changed. */
export function pathsOf({ action }: Step): string[] {
	if (action.kind === "read") return [action.path];
	return action.kind === "change" ? action.changes.map(({ path }) => path) : [];
}

/** What was recalled or attached before would crowd out the originals. */
export function isCopy({ step, role, source }: Item): boolean {
	if (!step) return role === "advice" || !!source?.startsWith(OWN_MESSAGE);
	return step.action.kind === "recall" || (step.action.kind === "shell" && OWN_SEARCH.test(step.action.command));
}

function kindsOf(step: Step, failed: boolean): { asked: Kind; answered: Kind } {
	const file = pathsOf(step).some((path) => PROSE_FILE.test(path)) ? "document" : "code";
	const { kind } = step.action;
	if (kind === "read") return { asked: "output", answered: failed ? "output" : file };
	if (kind === "change") return { asked: file, answered: "output" };
	if (kind === "ask") return { asked: "narration", answered: failed ? "output" : "user" };
	if (kind === "delegate") return { asked: "report", answered: "report" };
	if (kind === "plan" || kind === "tasks" || kind === "compact") return { asked: "answer", answered: "output" };
	return { asked: "command", answered: step.refused ? "report" : "output" };
}

/** A path is in the heading already. */
function argumentsOf({ args }: Call, paths: string[] = []): string[] {
	const isPath = (text: string): boolean => !text.includes("\n") && paths.some((path) => text.endsWith(path));
	return stringsIn(args).filter((text) => !isPath(text));
}

/** A call is searched with its result. These have none, as when the run was stopped. */
function unanswered(items: readonly Item[], index: number): readonly Call[] {
	const { calls } = items[index] as Item;
	if (!calls.length) return calls;
	const answered = new Set<string | undefined>();
	let next = index + 1;
	for (; next < items.length && items[next]?.role !== "assistant"; next++) answered.add(items[next]?.step?.call.id);
	// The newest step is still running, and is what asks.
	const isRunning = next === items.length;
	return isRunning ? [] : calls.filter(({ id }) => !answered.has(id));
}

function allParts(items: readonly Item[], index: number): Part[] {
	const { role, step, text, thinking, calls, skill, failed } = items[index] as Item;
	if (step) {
		const { asked, answered } = kindsOf(step, failed);
		const given = argumentsOf(step.call, pathsOf(step)).map((argument) => ({ kind: asked, text: argument }));
		return [...given, { kind: answered, text }];
	}
	if (role === "user")
		return [
			{ kind: "user", text },
			{ kind: "document", text: skill?.text ?? "" },
		];
	if (role !== "assistant") return [{ kind: "report", text }];
	const given = unanswered(items, index).flatMap((call) => argumentsOf(call));
	return [
		{ kind: "thinking", text: thinking },
		{ kind: calls.length ? "narration" : "answer", text },
		...given.map((argument): Part => ({ kind: "output", text: argument })),
	];
}

export function partsOf(items: readonly Item[], index: number): Part[] {
	return isCopy(items[index] as Item) ? [] : allParts(items, index).filter(({ text }) => /\S/.test(text));
}

export function authorOf({ role, step, failed }: Item): Author | undefined {
	if (step) return step.action.kind === "ask" && !failed ? "user" : "tool";
	return role === "user" || role === "assistant" ? role : undefined;
}

/** Words that a question about a part would use, and that its own text may lack. */
export function contextOf({ kind }: Part, { step, failed }: Item, prompt: Item | undefined): string {
	if (kind === "user") return "user say said ask";
	if (kind === "answer" && !step) return prompt?.text.slice(0, CONTEXT_CHARACTERS) ?? "";
	if (kind === "command") return "command run";
	return `${failed ? "error fail " : ""}${step?.subject.slice(0, CONTEXT_CHARACTERS) ?? ""}`;
}

/** An entry word for word. The result of a write says nothing, and a long command does not fit in a heading. */
export function entryText(item: Item): string {
	const asked = item.step ? callText(item.step.call) : "";
	const showsCall = item.step?.action.kind === "change" || asked.length > HEADING_CHARACTERS;
	return [fullText(item), showsCall ? asked : ""].filter(Boolean).join("\n\n");
}
