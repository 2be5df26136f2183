import { setImmediate as nextTick } from "node:timers/promises";
import type { ItemSearch } from "../core/item-search.ts";
import { memoize } from "../core/lists.ts";
import type { Branch } from "./branch.ts";

const SLICE_MS = 12;

/** Runs long work in slices, so that the terminal keeps drawing and Escape keeps working. */
export async function inSlices(work: Iterable<unknown>, signal?: AbortSignal): Promise<void> {
	let since = performance.now();
	for (const _ of work) {
		if (performance.now() - since < SLICE_MS) continue;
		await nextTick();
		signal?.throwIfAborted();
		since = performance.now();
	}
}

const searchOf = memoize((_branch: Branch) => ({
	ready: import("../core/item-search.ts").then((module) => new module.ItemSearch()),
}));

/** The branch's search, brought up to date. Parallel callers take turns. */
export function searchBranch(branch: Branch): Promise<ItemSearch> {
	const shared = searchOf(branch);
	shared.ready = shared.ready.then(async (search) => {
		await inSlices(search.update(branch.history.items));
		return search;
	});
	return shared.ready;
}
