// Serves the pending requests at the moments when Pi can take a compaction.
import type {
	ExtensionContext,
	SessionBeforeCompactEvent,
	SessionBoundaryDraft,
	TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import { formatTokens } from "../../engine/format.ts";
import type { Judge } from "../../judge/judge.ts";
import { lazily } from "../../lazily.ts";
import { amongDrafts } from "../../pi/boundary.ts";
import { backstopEntry, foldEntry, toCustomDraft } from "../../pi/decisions.ts";
import { situationOf, tellIfWordsAreLeftOut } from "../../runtime/folding.ts";
import type { Services } from "../../runtime/services.ts";
import type { Compaction, Order } from "./compact.ts";
import { type Pending, PendingCompaction } from "./pending.ts";

const BACKSTOP = "The history behind the fold was nearing the window, so it is now compacted. recall still reaches it.";

const describeSizes = (before: number, after: number): string =>
	`Compacted: ${formatTokens(before)} → ${formatTokens(after)} tokens (estimated).`;

const toDraft = ({ summary, firstKeptEntryId, details, usage }: Compaction): SessionBoundaryDraft => ({
	type: "compaction",
	summary,
	firstKeptEntryId,
	details,
	usage,
});

export class Compactor {
	readonly pending = new PendingCompaction();
	/** Our sizes for the compaction that Pi is now storing, which are truer than its own. */
	private outcome?: string;
	private readonly services: Services;
	private readonly judge: Judge;

	constructor(services: Services, judge: Judge) {
		this.services = services;
		this.judge = judge;
		const { pi, lifetime, state } = services;
		pi.on("session_before_compact", (event, ctx) => this.answerPi(event, ctx));
		pi.on("session_compact", ({ compactionEntry }, ctx) => {
			if (compactionEntry.fromHook && this.outcome && ctx.hasUI) lifetime.tellAfterRedraw(ctx, this.outcome);
		});
		pi.on("turn_end", async (event, ctx) => {
			const drafts = await this.atTurnEnd(event, ctx);
			return drafts.length ? { entries: amongDrafts(event.entries, drafts) } : undefined;
		});
		// For a request made after the last turn had ended.
		pi.on("agent_settled", ({ aborted }, ctx) => {
			if (aborted) this.pending.take(state.history(ctx));
			else if (this.pending.isWaiting) void this.compactNow(ctx);
		});
	}

	/** Makes a compaction, or tells the user why there is none. */
	async make(ctx: ExtensionContext, order: Order): Promise<Compaction | undefined> {
		const { services } = this;
		const result = await (await lazily(() => import("./compact.ts"))).compact(services, this.judge, ctx, order);
		if (services.lifetime.ended) return undefined;
		if (typeof result === "string") services.notices.say(ctx, `Not compacted: ${result}. Nothing was lost.`, "warning");
		else tellIfWordsAreLeftOut(services, ctx, result.summary);
		return typeof result === "string" ? undefined : result;
	}

	/** Resolves when Pi's own compaction has ended, so that print mode does not exit first. */
	compactNow(ctx: ExtensionContext, customInstructions?: string): Promise<void> {
		const { lifetime, notices, state } = this.services;
		return new Promise((resolve) => {
			const done = (text?: string): void => {
				if (text && !lifetime.ended) notices.tell(ctx, text);
				resolve();
			};
			ctx.compact({
				customInstructions,
				onComplete: ({ tokensBefore, estimatedTokensAfter = 0 }) =>
					done(
						this.outcome && ctx.hasUI ? undefined : (this.outcome ?? describeSizes(tokensBefore, estimatedTokensAfter)),
					),
				onError: ({ message }) => {
					// Pi may refuse before it asks us, and the request must not then be served by surprise.
					if (!lifetime.ended) this.pending.take(state.history(ctx));
					// The terminal shows Pi's own error.
					done(ctx.mode === "tui" ? undefined : `Not compacted: ${message}`);
				},
			});
		});
	}

	private serve(ctx: ExtensionContext, pending: Pending, order: Order): Promise<Compaction | undefined> | Compaction {
		if (pending.is === "prepared") return pending.compaction;
		return this.make(ctx, pending.is === "requested" ? { ...pending.request, ...order } : order);
	}

	private async answerPi(
		{ preparation, customInstructions, reason, signal }: SessionBeforeCompactEvent,
		ctx: ExtensionContext,
	) {
		const { settings, state } = this.services;
		this.outcome = undefined;
		if (settings.get(ctx).compaction === "pi" && !this.pending.isWaiting) return undefined;
		if (customInstructions) this.pending.request({ instructions: customInstructions });
		const compaction = await this.serve(ctx, this.pending.take(state.history(ctx)), { reason, signal });
		// Declining here would have Pi summarise after all, without the user's words.
		if (!compaction) return { cancel: true };
		const { summary, firstKeptEntryId, details, usage, before, after } = compaction;
		this.outcome = describeSizes(before, after);
		return { compaction: { summary, firstKeptEntryId, tokensBefore: preparation.tokensBefore, details, usage } };
	}

	private async atTurnEnd(
		{ entries, outcome, message }: TurnEndEvent,
		ctx: ExtensionContext,
	): Promise<SessionBoundaryDraft[]> {
		const { state, notices, lifetime } = this.services;
		const pending = this.pending.take(state.history(ctx));
		// Another extension's compaction serves the request. The model's notes are on the branch, and outlast it.
		if (entries.some(({ type }) => type === "compaction")) return [];
		const isStopped = pending.is === "requested" && (outcome === "aborted" || ctx.signal?.aborted);
		if (isStopped) notices.tell(ctx, "Not compacted: the turn was stopped. Nothing was lost.");
		const made =
			pending.is === "nothing" || isStopped
				? undefined
				: await this.serve(ctx, pending, { reason: "manual", signal: ctx.signal });
		if (lifetime.ended) return [];
		if (made) lifetime.tellAfterRedraw(ctx, describeSizes(made.before, made.after));
		// After a refusal or a cut-off answer, a compaction would stand in the way of Pi's own recovery.
		const mayRecover = outcome === "error" || (message.role === "assistant" && message.stopReason === "length");
		return made ? [toDraft(made)] : mayRecover ? [] : this.backstop(ctx);
	}

	private async backstop(ctx: ExtensionContext): Promise<SessionBoundaryDraft[]> {
		const { services } = this;
		if (!services.state.history(ctx).fold) return [];
		const { decideBackstop } = await lazily(() => import("../../engine/policy/policy.ts"));
		const situation = services.lifetime.ended ? undefined : situationOf(services, ctx);
		const due = situation && decideBackstop(situation);
		const fold = due?.fold ?? situation?.history.fold;
		if (!situation || !due || !fold) return [];
		const branch = services.state.branch(ctx);
		const drafts: SessionBoundaryDraft[] = [];
		if (services.settings.get(ctx).compaction === "pi") {
			const written = await this.make(ctx, { reason: "backstop", signal: ctx.signal });
			if (written) drafts.push(toDraft(written));
		} else {
			if (due.fold) drafts.push(toCustomDraft(foldEntry(branch, due.fold, situation.profile)));
			drafts.push(backstopEntry(branch, fold));
		}
		if (drafts.length && !services.lifetime.ended && ctx.hasUI) services.lifetime.tellAfterRedraw(ctx, BACKSTOP);
		return drafts;
	}
}
