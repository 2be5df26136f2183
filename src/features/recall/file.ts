// `recall` with a path alone: the file's last known text, and the steps that touched it.
import { type CheckedFile, checkFile, NO_DISK } from "../../engine/files/disk-check.ts";
import { knownFiles } from "../../engine/files/known-files.ts";
import { plural } from "../../engine/format.ts";
import { renderBlock } from "../../engine/quoting.ts";
import { oneLine } from "../../engine/text.ts";
import type { History } from "../../engine/transcript/history.ts";
import { lazily } from "../../lazily.ts";
import { type Hit, isAtPath } from "../../memory/hit.ts";
import { formatDay, PAST } from "../../memory/render.ts";
import { list } from "../../memory/search.ts";
import { openDisk } from "../../pi/disk.ts";
import { searchBranch } from "../../runtime/branch-search.ts";
import { textResult } from "../../runtime/tools.ts";
import { type Call, inProject, pageTokens, type Result } from "./call.ts";
import { pageOf } from "./page.ts";

interface LastSeen {
	path: string;
	text: string;
	/** When that was, and what may have happened since. */
	remark: string;
}

const SINCE: Record<CheckedFile["status"], string> = {
	current: ", and still so on disk",
	changed: ", and changed since",
	gone: ", and gone since",
	unreadable: ", and perhaps changed since",
	elsewhere: ", and perhaps changed since",
};
const MOST_STEPS = 20;
/** Other sessions to look into, where the newest touched the file without showing it. */
const MOST_SESSIONS = 3;

/** Each stretch that is known, under its line number unless it is the whole file. */
function knownText({ runs }: CheckedFile): string {
	const isWhole = runs.length === 1 && runs[0]?.line === 1 && runs[0].ends;
	if (isWhole) return runs[0]?.text ?? "";
	return runs.map(({ line, text }) => `… ${line ? `from line ${line}` : "somewhere"}:\n${text}`).join("\n");
}

/** Nothing where the history shows no text of the file, or the name fits several. */
function lastSeen(history: History, path: string, cwd: string): LastSeen | undefined {
	const files = [...knownFiles({ ...history, summarizedUpTo: 0 }).values()];
	const near = files.filter((each) => isAtPath(each.path, path) && !each.path.startsWith(`${path}/`));
	const known = near.find((each) => each.path === path) ?? (near.length === 1 ? near[0] : undefined);
	if (!known) return undefined;
	const checked = checkFile(known, history, openDisk(cwd));
	const { status } = checked;
	// What is asked for is the old text, so where the file has moved on, all of that is given.
	const seen = status === "current" ? checked : checkFile(known, { ...history, onDisk: new Set() }, NO_DISK);
	if (!seen.runs.length) return undefined;
	return {
		path: known.path,
		text: knownText(seen),
		remark: `as last seen at [${history.items[known.shownBy]?.id}]${SINCE[status]}`,
	};
}

async function lastSeenElsewhere(call: Call, steps: Hit[], path: string): Promise<LastSeen | undefined> {
	const { openElsewhere } = await lazily(() => import("./elsewhere.ts"));
	const bySession = Map.groupBy(
		steps.filter(({ origin }) => origin && !origin.abandoned),
		({ origin }) => origin?.file,
	);
	for (const [newest] of [...bySession.values()].slice(0, MOST_SESSIONS)) {
		const session = newest && (await openElsewhere(call, newest.id));
		const seen = session && lastSeen(session.history, path, call.ctx.cwd);
		if (seen)
			return {
				...seen,
				text: await session.redact(seen.text),
				remark: `old text from another session (${session.origin}), ${seen.remark}`,
			};
	}
	return undefined;
}

/** Nothing where no text of the file is known. */
export async function recallFile(
	call: Call,
	path: string,
	everywhere: boolean,
	offset: number,
): Promise<Result | undefined> {
	const branch = call.services.state.branch(call.ctx);
	const steps = everywhere
		? await inProject(call, (places) => list(places, { path }, MOST_STEPS))
		: await list({ branch: await searchBranch(branch) }, { path }, MOST_STEPS);
	const here = lastSeen(branch.history, path, call.ctx.cwd);
	const seen = here ?? (everywhere ? await lastSeenElsewhere(call, steps, path) : undefined);
	if (!seen) return undefined;
	const page = pageOf(seen.text, offset, pageTokens(call), "its known text");
	const lines = steps.map(
		({ id, heading, time, origin }) => `[${id}] ${heading}${origin ? ` (${formatDay(time)})` : ""}`,
	);
	const heading = `${oneLine(seen.path, 200)}, ${seen.remark}${page.remark}${here ? "" : ` ${PAST}`}`;
	const touched = offset
		? []
		: [renderBlock(`The newest ${plural(lines.length, "step")} that touched it:`, lines.join("\n"), true)];
	return textResult([...touched, renderBlock(heading, page.text, true)].join("\n"), {
		entries: steps.map(({ id }) => id),
		nextOffset: page.nextOffset,
		lines: [`${seen.path}, ${seen.remark}`, ...lines.slice(0, 3)],
	});
}
