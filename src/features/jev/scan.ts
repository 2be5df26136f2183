import { setImmediate as nextTick } from "node:timers/promises";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { findCut } from "../../engine/transcript/cuts.ts";
import { type Candidate, candidatesBefore } from "../../judge/candidates.ts";
import { type Failure, isAboutRequest, isPassing } from "../../judge/failure.ts";
import { isClient, type Judge } from "../../judge/judge.ts";
import { judgeName, scoreKey } from "../../judge/scores.ts";
import { lazily } from "../../lazily.ts";
import { folds } from "../../runtime/fold-switch.ts";
import type { Services } from "../../runtime/services.ts";

/** While Pi works, candidates are gathered into batches of this many. */
const BATCH = 8;
const FIRST_PAUSE_MS = 30_000;
const LONGEST_PAUSE_MS = 900_000;

export interface ScanResult {
	judged: number;
	total: number;
	failure?: Failure;
}

/** Has the decision model score old history, in the background. */
export class Scanner {
	/** Why judging has paused, and until when. */
	pause?: { failure: Failure; until: number };
	/** Set to judge everything afresh at the next chance, and hear of the result. */
	afterNextRequest?: (ctx: ExtensionContext) => Promise<void>;
	private readonly services: Services;
	private readonly judge: Judge;
	private running?: AbortController;
	private failures = 0;
	/** Candidates that need no other question: refused ones and, with the cache off, those judged for this prompt. */
	private readonly refused = new Set<string>();
	private readonly fresh = new Set<string>();

	constructor(services: Services, judge: Judge) {
		this.services = services;
		this.judge = judge;
		services.pi.on("input", () => {
			this.cancel();
			this.fresh.clear();
		});
		services.pi.on("session_before_tree", () => this.cancel());
		services.pi.on("agent_settled", (_event, ctx) => this.scanIfDue(ctx, 1));
		services.requests.observe((ctx) => void this.scanIfDue(ctx, BATCH));
	}

	cancel(): void {
		this.running?.abort();
		this.running = undefined;
	}

	resume(): void {
		this.pause = undefined;
		this.failures = 0;
	}

	scanIfDue(ctx: ExtensionContext, least: number): void {
		if (!this.judge.granted(ctx, "history")) return;
		void this.services.lifetime.background(ctx, async () => {
			// The request that woke us leaves first.
			await nextTick();
			if (this.services.lifetime.ended) return;
			const deferred = this.afterNextRequest;
			if (deferred && ctx.isIdle()) {
				this.afterNextRequest = undefined;
				return deferred(ctx);
			}
			const resting = deferred || this.running || Date.now() < (this.pause?.until ?? 0);
			if (resting || !folds(this.services, ctx) || !this.judge.ready(ctx, "history")) return;
			const pending = this.pending(ctx, false);
			if (pending.size >= least) await this.scan(ctx, pending, 0);
		});
	}

	/** Judges every candidate again, whatever is cached. */
	rescan(ctx: ExtensionContext, onProgress: (judged: number, total: number) => void): Promise<ScanResult> {
		this.cancel();
		this.resume();
		this.refused.clear();
		return this.scan(ctx, this.pending(ctx, true), 2, onProgress);
	}

	private pending(ctx: ExtensionContext, all: boolean): Map<Candidate, string> {
		const { history, scores } = this.services.state.branch(ctx);
		const settings = this.services.settings.get(ctx);
		const end = findCut(history.items, history.compaction.cut, settings.buffer);
		const known = settings.cache ? scores : this.fresh;
		const pending = new Map<Candidate, string>();
		const keys = new Set<string>();
		for (const candidate of candidatesBefore(history, end)) {
			const key = scoreKey(history, candidate, judgeName(settings));
			if (keys.has(key) || (!all && (known.has(key) || this.refused.has(key)))) continue;
			keys.add(key);
			pending.set(candidate, key);
		}
		return pending;
	}

	private async scan(
		ctx: ExtensionContext,
		pending: Map<Candidate, string>,
		retries: number,
		onProgress?: (judged: number, total: number) => void,
	): Promise<ScanResult> {
		const { services } = this;
		const running = new AbortController();
		this.running = running;
		const history = services.state.history(ctx);
		const { timeoutMs } = services.settings.get(ctx);
		const items = history.items.slice(0, history.seen);
		const result: ScanResult = { judged: 0, total: pending.size };
		onProgress?.(0, pending.size);
		const onScores = (scores: Map<Candidate, number>): void => {
			if (running.signal.aborted || services.lifetime.ended) return;
			const keyed = [...scores].map(([candidate, score]) => [pending.get(candidate) as string, score] as const);
			services.state.store("steward-scores", { scores: Object.fromEntries(keyed) });
			for (const [key] of keyed) this.fresh.add(key);
			for (const candidate of scores.keys()) pending.delete(candidate);
			result.judged += scores.size;
			onProgress?.(result.judged, result.total);
		};
		try {
			const client = await this.judge.open(ctx, "history");
			const { scoreCandidates } = await lazily(() => import("../../judge/history.ts"));
			const options = { signal: running.signal, deadlineMs: timeoutMs, retries, onScores };
			result.failure = isClient(client) ? await scoreCandidates(client, items, [...pending.keys()], options) : client;
		} finally {
			if (this.running === running) this.running = undefined;
		}
		this.settle(result, pending);
		if (!onProgress) this.judge.report(ctx, result.failure);
		return result;
	}

	private settle({ failure }: ScanResult, unjudged: Map<Candidate, string>): void {
		if (!failure) this.resume();
		else if (isAboutRequest(failure)) for (const key of unjudged.values()) this.refused.add(key);
		else if (failure.kind !== "cancelled") {
			const wait = Math.min(LONGEST_PAUSE_MS, failure.retryAfterMs ?? FIRST_PAUSE_MS * 2 ** this.failures++);
			this.pause = { failure, until: isPassing(failure) ? Date.now() + wait : Infinity };
		}
	}
}
