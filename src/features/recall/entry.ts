// `recall` with an entry's id.
import { renderBlock } from "../../engine/quoting.ts";
import { entryText } from "../../engine/search/parts.ts";
import { oneLine } from "../../engine/text.ts";
import { describeItem } from "../../engine/transcript/describe.ts";
import type { Item } from "../../engine/transcript/item.ts";
import { lazily } from "../../lazily.ts";
import { splitId } from "../../memory/hit.ts";
import { PAST } from "../../memory/render.ts";
import { textResult } from "../../runtime/tools.ts";
import { type Call, pageTokens, type Result } from "./call.ts";
import { pageOf } from "./page.ts";
import { nameOf, wayOn } from "./way-on.ts";

const blocksOf = (...texts: string[]): Result["content"] =>
	texts.filter(Boolean).flatMap((text) => textResult(text, undefined).content);

const lineFor = (item: Item, text: string): string => `${oneLine(describeItem(item), 60)}: ${oneLine(text, 140)}`;

function noSuchEntry(id: string, where: string): Error {
	return new Error(`There is no entry "${oneLine(id, 60)}" to recall ${where}. Search with query instead.`);
}

async function readElsewhere(call: Call, id: string, offset: number): Promise<Result> {
	const found = await (await lazily(() => import("./elsewhere.ts"))).openElsewhere(call, id);
	const item = found?.history.items[found.index];
	if (!found || !item || item.role === "hidden") throw noSuchEntry(id, "in this project's sessions");
	const { history, index, origin, clean } = found;
	const [named] = (await clean([item])) as [Item];
	const page = pageOf(entryText(named), offset, pageTokens(call), `entry ${id}`);
	const kind = item.step?.action.kind;
	const old = kind === "read" || kind === "change" ? " The file may have changed since." : "";
	const images = item.images ? " Its images stay in that session." : "";
	const heading = `${nameOf(named)} (${origin})${page.remark} It is from another session. ${PAST}${old}${images}`;
	return {
		content: blocksOf(renderBlock(heading, page.text, true), offset ? "" : await wayOn(history.items, index, clean)),
		details: { entries: [id], nextOffset: page.nextOffset, lines: [lineFor(named, page.text)] },
	};
}

export async function recallEntry(call: Call, id: string, offset: number): Promise<Result> {
	const branch = call.services.state.branch(call.ctx);
	const { items } = branch.history;
	const index = branch.history.indexOf(id);
	const item = items[index];
	if (!item && splitId(id)) return readElsewhere(call, id, offset);
	if (!item || item.role === "hidden") throw noSuchEntry(id, "on this branch");
	const page = pageOf(entryText(item), offset, pageTokens(call), `entry ${id}`);
	const onward = offset ? "" : await wayOn(items, index, async (same) => same);
	const heading = nameOf(item) + page.remark;
	// The second block is always the entry itself, exactly.
	const texts = page.text ? [heading, page.text, onward] : [`${heading} ${onward}`];
	return {
		content: [...blocksOf(...texts), ...(offset ? [] : branch.imagesOf(index))],
		details: { entries: [id], nextOffset: page.nextOffset, lines: [lineFor(item, page.text)] },
	};
}
