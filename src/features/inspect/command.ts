// `/context` and its words. They work in every mode; in the terminal, those that only show something open a screen.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../engine/text.ts";
import { lazily } from "../../lazily.ts";
import { bareId } from "../../pi/vocabulary/index.ts";
import { foldNow } from "../../runtime/fold-now.ts";
import { historyInSight } from "../../runtime/fold-switch.ts";
import { showFooter } from "../../runtime/footer.ts";
import type { Services } from "../../runtime/services.ts";
import type { Plan } from "./actions/action.ts";
import { drop } from "./actions/drop.ts";
import { pin, unpin } from "./actions/pin.ts";
import { findFile, pinFile, unpinFile } from "./actions/pin-file.ts";
import { restore } from "./actions/restore.ts";
import { foldedGroups } from "./items/groups.ts";
import { renderCache } from "./pages/cache.ts";
import { digestText, noteText } from "./pages/digest.ts";
import { listFound, listGroups, listLargest, listPins, NOTHING_FOLDED, renderRow, showItem } from "./pages/lists.ts";
import { renderOverview } from "./pages/overview.ts";
import type { Layout } from "./pages/words.ts";
import type { Exit, TabName } from "./screens/context-screen.ts";
import { settingsCommand, switchFolding } from "./settings/command.ts";
import { isWord, splitWord, usageOf, WORDS, type Word } from "./usage.ts";

/** For a pipe or an RPC client, whose width is not known. */
const USUAL_WIDTH = 100;
const LISTED = { largest: 20, groups: 10 };
const SCREENS = new Map<string, TabName>([
	["", "Overview"],
	["largest", "Largest"],
	["folded", "Folded"],
	["note", "Note"],
	["cache", "Cache"],
]);
const ITEM_ACTIONS = { drop, restore, pin, unpin };

/** Words that cannot be followed. The message says how to mend them. */
class Mistake extends Error {}
/** Words that are right, for something that cannot be done. */
class Refusal extends Mistake {}

function layoutFor({ mode }: ExtensionContext): Layout {
	const columns = mode === "rpc" ? undefined : process.stdout.columns;
	return { width: columns ? Math.max(20, columns - 2) : USUAL_WIDTH, paint: (_color, text) => text, showsIds: true };
}

function findItem(services: Services, ctx: ExtensionContext, id: string): number | undefined {
	const { items, indexOf } = services.state.history(ctx);
	const index = indexOf(bareId(id));
	return (items[index]?.role ?? "hidden") === "hidden" ? undefined : index;
}

function noEntry(typed: string, orFile = ""): never {
	throw new Mistake(
		`This branch has no entry "${oneLine(typed, 60)}"${orFile}. /context largest, folded and search list ids.`,
	);
}

function planFor(services: Services, ctx: ExtensionContext, word: keyof typeof ITEM_ACTIONS, target: string): Plan {
	const index = findItem(services, ctx, target);
	if (index !== undefined) return ITEM_ACTIONS[word](services, ctx, index);
	if (word === "drop" || word === "restore") return noEntry(target);
	const path = findFile(services, ctx, target) ?? noEntry(target, ", and there is no such file");
	return (word === "pin" ? pinFile : unpinFile)(services, ctx, path);
}

/** Says first what a rewrite costs, and asks where there is someone to ask. */
async function follow(services: Services, ctx: ExtensionContext, makePlan: () => Plan): Promise<string[]> {
	const asked = makePlan();
	const warning = "warning" in asked ? asked.warning : undefined;
	if (warning && ctx.hasUI && !(await ctx.ui.confirm(warning.question, warning.cost))) return ["Nothing was changed."];
	// A run may have gone on while the user thought.
	const plan = warning ? makePlan() : asked;
	if ("refusal" in plan) throw new Refusal(plan.refusal);
	const outcome = plan.carryOut();
	showFooter(services, ctx);
	return warning && !ctx.hasUI ? [warning.cost, outcome] : [outcome];
}

function countIn(word: Word, typed: string): number {
	if (!/^[1-9]\d*$/.test(typed)) throw new Mistake(`Use ${usageOf(word)}, where N is a number from 1.`);
	return Number(typed);
}

function listFolded(services: Services, ctx: ExtensionContext, typed: string, layout: Layout): string[] {
	const groups = foldedGroups(services, ctx);
	if (!groups.length) return [NOTHING_FOLDED];
	if (!typed) return listGroups(services, ctx, Infinity, layout);
	const group = groups[countIn("folded", typed) - 1];
	if (!group) throw new Mistake(`The last group is number ${groups.length}.`);
	return group.indexes.map((index) => renderRow(historyInSight(services, ctx), index, layout));
}

async function answer(
	services: Services,
	ctx: ExtensionContext,
	word: Exclude<Word, "on" | "off" | "settings">,
	rest: string,
): Promise<string[]> {
	const layout = layoutFor(ctx);
	const history = historyInSight(services, ctx);
	const { takes } = WORDS[word];
	if (rest ? !takes : takes && !takes.startsWith("[")) throw new Mistake(`Use ${usageOf(word)}.`);
	switch (word) {
		case "largest":
			return listLargest(history, rest ? countIn(word, rest) : LISTED.largest, layout);
		case "folded":
			return listFolded(services, ctx, rest, layout);
		case "cache":
			return renderCache(services, ctx, layout);
		case "digest":
			return [digestText(services, ctx)];
		case "note":
			return [noteText(services, ctx)];
		case "search":
			return listFound(services, ctx, rest, layout);
		case "show":
			return showItem(history, findItem(services, ctx, rest) ?? noEntry(rest), layout);
		case "fold":
			return [foldNow(services, ctx)];
		case "help":
			return Object.entries(WORDS).map(([each, { does }]) => `${usageOf(each as Word).padEnd(34)}${does}`);
		default:
			return rest ? follow(services, ctx, () => planFor(services, ctx, word, rest)) : listPins(history, layout);
	}
}

function printOverview(services: Services, ctx: ExtensionContext): string[] {
	const layout = layoutFor(ctx);
	const groups = listGroups(services, ctx, LISTED.groups, layout);
	const words = `/context ${Object.keys(WORDS).join(" | ")}`;
	return [...renderOverview(services, ctx, layout), ...(groups.length ? ["", ...groups] : []), "", words];
}

export async function contextCommand(services: Services, ctx: ExtensionContext, args: string): Promise<void> {
	const { notices } = services;
	const [word, rest] = splitWord(args.trimEnd());
	const tab = ctx.mode === "tui" && !rest ? SCREENS.get(word) : undefined;
	if (tab) {
		const { ContextScreen } = await lazily(() => import("./screens/context-screen.ts"));
		const exit = await ctx.ui.custom<Exit>(
			(tui, theme, _keys, done) => new ContextScreen(services, ctx, tab, tui, theme, done),
		);
		return exit && settingsCommand(services, ctx, "");
	}
	if (!word) return notices.say(ctx, printOverview(services, ctx).join("\n"));
	if (!isWord(word))
		return notices.say(ctx, `Use /context alone, or with one of: ${Object.keys(WORDS).join(", ")}.`, "error");
	if (word === "settings") return settingsCommand(services, ctx, rest);
	if (word === "on" || word === "off") return switchFolding(services, ctx, word === "on", rest);
	try {
		notices.say(ctx, (await answer(services, ctx, word, rest)).join("\n"));
	} catch (error) {
		if (!(error instanceof Mistake)) throw error;
		notices.say(ctx, error.message, error instanceof Refusal ? "warning" : "error");
	}
}
