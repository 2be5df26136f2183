import type { ItemSearch } from "../engine/search/item-search.ts";
import { lazily } from "../lazily.ts";
import type { Branch } from "../pi/branch.ts";
import { inSlices } from "./slices.ts";

const startSearch = (): { ready: Promise<ItemSearch> } => ({
	ready: lazily(() => import("../engine/search/item-search.ts")).then((module) => new module.ItemSearch()),
});

/** The branch's search, brought up to date. Parallel callers take turns. */
export function searchBranch(branch: Branch): Promise<ItemSearch> {
	const shared = branch.history.memo.of(startSearch, branch);
	shared.ready = shared.ready.then(async (search) => {
		await inSlices(search.update(branch.history.items));
		return search;
	});
	return shared.ready;
}
