import type { Usage } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { buildDigest, type Digest } from "../../engine/digest/digest.ts";
import type { Judgment } from "../../engine/digest/options.ts";
import { newestFiles, renderFileLists } from "../../engine/digest/render/file-lists.ts";
import { listFiles } from "../../engine/files/file-lists.ts";
import { describeError, formatTokens } from "../../engine/format.ts";
import {
	type CompactionInput,
	compactionCuts,
	compactionImages,
	FILE_LIST_TOKENS,
	planCompaction,
} from "../../engine/policy/compaction.ts";
import { ceilingOf } from "../../engine/policy/profile.ts";
import { asProse } from "../../engine/quoting.ts";
import { estimateTokens } from "../../engine/text.ts";
import { stillHolds } from "../../engine/transcript/hiding.ts";
import { type Item, tokensOf } from "../../engine/transcript/item.ts";
import type { Decision } from "../../judge/history.ts";
import { isClient, type Judge } from "../../judge/judge.ts";
import { lazily } from "../../lazily.ts";
import type { CompactionMark } from "../../pi/entries.ts";
import { compactionSettings } from "../../pi/model.ts";
import { withDeadline } from "../../runtime/deadline.ts";
import { historyInSight } from "../../runtime/fold-switch.ts";
import { digestContext } from "../../runtime/folding.ts";
import type { Services } from "../../runtime/services.ts";
import { summarize } from "./summarize.ts";

export interface Order {
	reason: "manual" | "threshold" | "overflow" | "backstop";
	instructions?: string;
	notes?: string;
	signal?: AbortSignal;
}

export interface Compaction {
	summary: string;
	firstKeptEntryId: string;
	details: unknown;
	usage?: Usage;
	before: number;
	after: number;
	/** What it was made from. */
	items: readonly Item[];
}

const JEV_DEADLINE_MS = 2500;
const KEEP_THRESHOLD = 0.2;

function keepThreshold(): number {
	const chosen = Number.parseFloat(process.env.OMP_JEV_KEEP_THRESHOLD ?? "");
	return chosen >= 0 && chosen <= 1 ? chosen : KEEP_THRESHOLD;
}

function gather(services: Services, ctx: ExtensionContext, order: Order): CompactionInput | undefined {
	const profile = services.state.profile(ctx);
	const history = historyInSight(services, ctx);
	const leaf = ctx.sessionManager.getLeafId();
	return (
		profile && {
			history: { ...history, compactNotes: order.notes || history.compactNotes },
			profile,
			buffer: services.settings.get(ctx).buffer,
			keepTokens: compactionSettings(services.pi, ctx).keepRecentTokens,
			overflowed: order.reason === "overflow",
			mayTakeAll: order.reason === "overflow" && history.items.at(-1)?.id !== leaf,
			...digestContext(services, ctx),
		}
	);
}

async function askJev(
	judge: Judge,
	ctx: ExtensionContext,
	input: CompactionInput,
	signal?: AbortSignal,
): Promise<Decision[]> {
	const cut = compactionCuts(input).at(-1);
	if (cut === undefined || !judge.ready(ctx, "history")) return [];
	const deadline = withDeadline(JEV_DEADLINE_MS, signal);
	const client = await judge.open(ctx, "history");
	if (!isClient(client)) return [];
	const { judgePairs } = await lazily(() => import("../../judge/history.ts"));
	const { decisions, failure } = await judgePairs(client, input.history, cut, keepThreshold(), deadline);
	judge.report(ctx, failure);
	return decisions;
}

/** What goes with a written summary: the user's words, the other guards and the file lists. */
function guardsOnly(input: CompactionInput, cut: number, ceiling: number): Digest {
	return buildDigest(
		{ ...input.history, writtenSummary: undefined },
		{ ...input, cut, budget: 0, fileLists: FILE_LIST_TOKENS, images: compactionImages(input, cut), ceiling },
	);
}

/** The compaction to write, or why there is none. */
export async function compact(
	services: Services,
	judge: Judge,
	ctx: ExtensionContext,
	order: Order,
): Promise<Compaction | string> {
	const input = gather(services, ctx, order);
	if (!input) return "no model is selected";
	const { history } = input;
	const branch = services.state.branch(ctx);
	const leaf = ctx.sessionManager.getLeafId() ?? "";
	const leftToPi = services.settings.get(ctx).compaction === "pi";
	const written = leftToPi || !!order.instructions;
	const decisions = written ? [] : await askJev(judge, ctx, input, order.signal);
	const toJudgment = ({ entry, keepResult, stale }: Decision): [number, Judgment] => [
		branch.history.indexOf(entry),
		{ score: keepResult, verdict: stale ? "stale" : undefined },
	];
	const plan = planCompaction({ ...input, judgments: new Map(decisions.map(toJudgment)) });
	if (!plan) return "the session is too small to compact";
	if (order.reason === "manual" && !written && plan.after >= plan.before)
		return "it is already as small as it can be without losing your words";

	// Pi could not recover from the overflow once a compaction stands after that step. Left alone, it can.
	if (
		order.reason === "threshold" &&
		history.systemTokens + tokensOf(history.items, plan.cut) > input.profile.window * 0.9
	) {
		return "the last step alone fills the window, and is compacted if the provider refuses it";
	}

	const { cut, before } = plan;
	let { digest } = plan;
	let summary: Awaited<ReturnType<typeof summarize>> | undefined;
	if (written || plan.cramped) {
		try {
			summary = await summarize(services, ctx, input, cut, order.instructions, order.signal);
			digest = guardsOnly(input, cut, Math.max(plan.digest.tokens, ceilingOf(input.profile) / 2) + 100);
		} catch (error) {
			// Where Pi needs room to go on, a digest beats no compaction.
			const digestWillDo = !written || (!leftToPi && order.reason !== "manual");
			if (!digestWillDo && !order.signal?.aborted) return `the summary failed (${describeError(error)})`;
		}
	}
	if (order.signal?.aborted) return "it was cancelled";
	if (services.lifetime.ended || !stillHolds(services.state.history(ctx), history.items))
		return "the conversation was changed in the meantime";

	const files = listFiles(history.items, 0, cut);
	const own = leftToPi ? [renderFileLists(files, FILE_LIST_TOKENS), asProse(history.compactNotes)] : [digest.text];
	const text = [summary && asProse(summary.text), ...own].filter(Boolean).join("\n\n").toWellFormed();
	const after = Math.max(0, plan.after + estimateTokens(text) - estimateTokens(plan.digest.text));
	const mark: CompactionMark = {
		v: 1,
		written: summary?.text,
		notes: history.compactNotes || undefined,
		images: digest.images,
	};
	const details = {
		shortSummary: `${summary ? "Summarised" : "Compacted word for word"}: ${formatTokens(before)} → ${formatTokens(after)} tokens`,
		threshold: keepThreshold(),
		decisions,
		...newestFiles(files),
		steward: leftToPi ? undefined : mark,
	};
	return {
		summary: text,
		firstKeptEntryId: history.items[cut]?.id ?? leaf,
		details,
		usage: summary?.usage,
		before,
		after,
		items: history.items,
	};
}
