// Keeps up with new history, so that a fold has little left to do.
import { setTimeout as sleep } from "node:timers/promises";
import { pathsOf } from "../../engine/files/file-lists.ts";
import type { Memo } from "../../engine/memo.ts";
import { unfoldedTokens } from "../../engine/policy/size.ts";
import { lazily } from "../../lazily.ts";
import { isOnDisk } from "../../pi/disk.ts";
import type { Services } from "../../runtime/services.ts";
import { inSlices } from "../../runtime/slices.ts";

/** Of the size from which a fold may come. A session that stays smaller never loads the digest's code. */
const STUDY_FROM = 0.5;

export function lookAhead({ pi, state, settings, requests, lifetime }: Services): void {
	// A file that is missing later is gone if it was here, and otherwise belongs to a remote tool or another machine.
	pi.on("turn_end", ({ toolResults }, ctx) => {
		const { items, onDisk } = state.history(ctx);
		const touched = new Set(items.slice(items.length - toolResults.length).flatMap(pathsOf));
		const paths = [...touched].filter((path) => !onDisk.has(path) && isOnDisk(path, ctx.cwd));
		if (paths.length) state.store("steward-on-disk", { paths });
	});

	let studied: { memo: Memo; items: number } | undefined;
	requests.observe((ctx) => {
		const history = state.history(ctx);
		if (!studied && unfoldedTokens(history) < settings.get(ctx).foldFrom * STUDY_FROM) return;
		const from = studied?.memo === history.memo ? studied.items : 0;
		studied = { memo: history.memo, items: history.items.length };
		void lifetime.background(ctx, async () => {
			// The request leaves first.
			await sleep(0);
			const { study } = await lazily(() => import("../../engine/digest/study.ts"));
			if (!from) await lazily(() => import("../../engine/policy/policy.ts"));
			await inSlices(study(history, from), lifetime.signal);
		});
	});
}
