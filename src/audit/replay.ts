import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { Usage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { planCompaction } from "../core/compaction.ts";
import { measure } from "../core/economics.ts";
import { type FoldInput, planFold } from "../core/fold-plan.ts";
import type { FoldReason } from "../core/fold-reasons.ts";
import { callOf, frontOf, type Item } from "../core/history.ts";
import { planReminder } from "../core/reminders.ts";
import { shouldWarm } from "../core/warming.ts";
import { Branch } from "../session/branch.ts";
import { foldEntry } from "../session/folding.ts";
import { type ChatModel, termsOf } from "../session/model.ts";
import { Meter } from "./meter.ts";
import { type Need, NeedFinder, textOf } from "./needs.ts";
import { outputOf, type Run } from "./replay-stock.ts";
import type { Script, Turn } from "./script.ts";

export interface StewardRun extends Run {
	/** `request` counts from 0. */
	folds: { request: number; reason: FoldReason | "compaction"; before: number; after: number }[];
	topics: { request: number; title: string }[];
	/** Replies that used something from earlier that was no longer in the request. */
	outOfSight: number;
}

/** Our three tools in the prompt, and one title call's input and output. */
const [TOOL_TOKENS, TITLE_INPUT, TITLE_OUTPUT] = [400, 250, 15];
const [REFETCH_OUTPUT, AROUND_NAME] = [120, 300];

/** The session as it would run with the package: the product's own fold logic over a branch of its own. */
class Replay {
	readonly meter = new Meter();
	readonly run: StewardRun = { bill: this.meter.bill, context: [], folds: [], topics: [], outOfSight: 0 };
	private readonly branch = new Branch();
	private readonly needs = new NeedFinder();
	private readonly topics: number[] = [];
	private readonly script: Script;
	private readonly buffer: number;
	private unfiled = 0;
	private made = 0;

	constructor(script: Script, buffer: number) {
		this.script = script;
		this.buffer = buffer;
		this.branch.history.systemTokens = script.systemTokens + TOOL_TOKENS;
	}

	private append(fields: object, at: number): void {
		this.branch.add({
			id: `replay-${this.made++}`,
			parentId: null,
			timestamp: new Date(at).toISOString(),
			...fields,
		} as SessionEntry);
	}

	wait(until: number, idle: boolean, model: ChatModel): void {
		const { history } = this.branch;
		const lifeMs = termsOf(model).cacheLifeMs;
		const warmedAt = this.meter.wait(until, idle, (at, warm, miss) =>
			shouldWarm({ ...history, items: history.items.slice(0, this.lastReply + 1) }, at, lifeMs, warm, miss),
		);
		history.warmedAt = warmedAt ?? history.warmedAt;
	}

	private get lastReply(): number {
		return this.branch.history.items.findLastIndex(({ role }) => role === "assistant");
	}

	/** Does what the package does before a request, and returns the request's size. */
	private prepare(model: ChatModel, at: number): number {
		const { history } = this.branch;
		history.seen = history.items.length;
		const input: FoldInput = {
			history,
			terms: termsOf(model),
			buffer: this.buffer,
			now: at,
			cwd: this.script.cwd,
			topics: this.topics,
		};
		const overflows = measure(history).tokens > input.terms.threshold;
		const plan = overflows
			? planCompaction({ ...input, judgments: undefined, keepTokens: 0, overflowed: false, mayTakeAll: false })
			: undefined;
		if (plan)
			this.append(
				{
					type: "compaction",
					summary: plan.digest.text,
					firstKeptEntryId: history.items[plan.cut]?.id,
					details: { steward: { v: 1, images: [] } },
				},
				at,
			);
		const fold = plan ? undefined : planFold(input);
		if (fold)
			this.append(
				{ type: "custom", customType: "steward-fold", data: { v: 1, ...foldEntry(this.branch, fold, input.terms) } },
				at,
			);
		const change = plan ?? fold;
		if (change) {
			this.meter.rewrite(history.systemTokens);
			this.run.folds.push({
				request: this.run.context.length,
				reason: fold?.reason ?? "compaction",
				before: change.before,
				after: change.after,
			});
		}
		const text = planReminder(input);
		if (text)
			this.append(
				{ type: "custom", customType: "steward-reminder", data: { v: 1, after: history.items.at(-1)?.id, text } },
				at,
			);
		return measure(history).tokens;
	}

	private findMissing(reply: Item): Need[] {
		const { history } = this.branch;
		const { items, reminders } = history;
		const front = frontOf(history);
		const isShown = (text: string): boolean =>
			[front, ...reminders].some((part) => part.text.includes(text)) ||
			items.slice(front.cut).some((item) => textOf(item).includes(text));
		return front.cut
			? this.needs
					.needsOf(items, items.length, reply)
					.filter(({ text, source }) => source < front.cut && !isShown(text))
			: [];
	}

	/** One more turn, in which the model reads again an edit's source, or searches for a name. */
	private refetch(missing: Need[], model: ChatModel, at: number, usage: Usage): void {
		const { items } = this.branch.history;
		const sources = new Map(missing.map((need) => [need.kind === "anchor" ? need.source : need.text, need]));
		const fetched = [...sources.values()].map(({ kind, text, source }, n) => {
			const whole = textOf(items[source] as Item);
			const start = Math.max(0, whole.indexOf(text) - AROUND_NAME);
			const { name, args } = (kind === "anchor" && callOf(items, source)) || { name: "grep", args: { pattern: text } };
			const call = { type: "toolCall", id: `again-${n}`, name, arguments: args };
			return { call, text: kind === "anchor" ? whole : whole.slice(start, start + AROUND_NAME * 2) };
		});
		this.append(
			{
				type: "message",
				message: {
					role: "assistant",
					content: fetched.map(({ call }) => call),
					provider: model.provider,
					model: model.id,
					usage,
				},
			},
			at,
		);
		for (const { call, text } of fetched) {
			this.append(
				{ type: "message", message: { role: "toolResult", toolCallId: call.id, toolName: call.name, content: text } },
				at,
			);
		}
	}

	play({ entry, item, request, title, filed }: Turn): void {
		if (!request || entry.type !== "message") {
			if (title) this.topics.push(this.branch.history.items.length);
			if (title) this.run.topics.push({ request: this.run.context.length, title });
			if (filed) this.unfiled++;
			this.branch.add(entry);
			return;
		}
		const { model, at, idle } = request;
		this.wait(at, idle, model);
		for (; this.unfiled; this.unfiled--) this.meter.sideCall(model, TITLE_INPUT, TITLE_OUTPUT);
		let size = this.prepare(model, at);
		const missing = this.findMissing(item);
		if (missing.length) {
			this.run.outOfSight++;
			const first = this.meter.request(model, at, size, REFETCH_OUTPUT);
			this.refetch(missing, model, at, first);
			size = this.prepare(model, at);
		}
		// The turn that the reply had to wait for is what the miss cost.
		const usage = this.meter.request(
			model,
			at,
			size,
			missing.length ? 0 : outputOf(item),
			missing.length ? "refetch" : undefined,
		);
		if (missing.length) this.meter.bill.output += (outputOf(item) * model.cost.output) / 1e6;
		this.run.context.push(size);
		const message = {
			...entry.message,
			provider: model.provider,
			model: model.id,
			usage: { ...usage, output: item.reply?.output ?? 0 },
		};
		this.branch.add({ ...entry, message: message as AgentMessage });
	}
}

export function replayWithSteward(script: Script, buffer: number): StewardRun {
	const replay = new Replay(script, buffer);
	for (const turn of script.turns) replay.play(turn);
	const last = script.turns.findLast(({ request }) => request)?.request;
	if (last) replay.wait(Infinity, true, last.model);
	return replay.run;
}
