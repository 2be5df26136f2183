// Everything that the package knows of a branch, as a function of its entries. It owns every cache of them.
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import {
	getCurrentSystemMessage,
	getSystemMessageText,
	type ImageContent,
	type SystemMessage,
} from "@earendil-works/pi-ai";
import {
	type CompactionEntry,
	type SessionEntry,
	sessionEntryToContextMessages,
} from "@earendil-works/pi-coding-agent";
import { sum } from "../engine/lists.ts";
import { estimateTokens } from "../engine/text.ts";
import { afterHiding, isRecalled, lossTest } from "../engine/transcript/hiding.ts";
import type { Condensation, History } from "../engine/transcript/history.ts";
import { IMAGE_TOKENS, type Item } from "../engine/transcript/item.ts";
import type { BranchSettings } from "../settings/schema.ts";
import { type BranchState, changesBy, compactNotesIn, emptyState, rewordNotes } from "./branch-state.ts";
import type { FindModel } from "./chat-model.ts";
import { type OwnEntry, readCompactionMark, readOwnEntry, SIDE_CALL, type Stored } from "./entries.ts";
import { fileListsIn, toMessage } from "./items.ts";
import { Messages } from "./messages.ts";
import { hidesMore } from "./patches.ts";
import { CacheLog } from "./prices/cache-log.ts";
import { type MatchedRequest, matchRequest } from "./request.ts";
import { Savings } from "./savings.ts";
import { isStaleThinkingError } from "./stale-thinking.ts";
import { showingsOf } from "./views.ts";

/** The words in which Pi wraps a summary. */
const WRAPPER_TOKENS = 35;

export class Branch {
	readonly cwd: string;
	readonly scores = new Map<string, number>();
	readonly cache = new CacheLog();
	readonly savings: Savings;
	settings: BranchSettings = {};
	system?: SystemMessage;
	leafId: string | null = null;
	/** The item of the latest compaction. */
	compactionIndex = -1;
	/** The first item that we saw pass through other extensions' hooks; undefined until a request has. */
	watchedFrom?: number;
	/** How many items the branch had when a provider last refused a request for its stale thinking. */
	thinkingRefusedAt = 0;
	private readonly messages: Messages;
	/** For every entry, the first item at or after it. */
	private readonly places = new Map<string, number>();
	private state = emptyState((id) => this.indexOf(id));
	private snapshot?: History;

	constructor(cwd: string, findModel?: FindModel) {
		this.cwd = cwd;
		this.savings = new Savings(this.cache, findModel);
		this.messages = new Messages(cwd);
	}

	static of(entries: Iterable<SessionEntry>, cwd: string): Branch {
		const branch = new Branch(cwd);
		for (const entry of entries) branch.add(entry);
		return branch;
	}

	get history(): History {
		this.snapshot ??= { ...this.state, items: [...this.messages.items] };
		return this.snapshot;
	}

	imagesOf(index: number): ImageContent[] {
		return this.messages.imagesOf(index);
	}

	/** An item as a message for another session, with nothing in it that other extensions took out. */
	messageOf(index: number): AgentMessage | undefined {
		const { message, beforeHooks, afterHooks } = this.messages.versions(index) ?? {};
		if (!message || !afterHooks || afterHooks === beforeHooks) return message;
		return afterHooks.role === "hidden" ? undefined : toMessage(afterHooks, message, this.imagesOf(index));
	}

	/** Matches a request to the branch, and lists what other extensions have changed in it that we have no record of. */
	match(request: AgentMessage[]): MatchedRequest {
		return matchRequest(this.messages, this.state.compaction.cut, this.compactionIndex, request);
	}

	/** Every item so far has passed the hooks, or the user has said that none would change it. */
	markSeen(): void {
		this.update({ seen: this.length });
	}

	/** Takes the branch's next entry. */
	add(entry: SessionEntry): void {
		this.leafId = entry.id;
		this.places.set(entry.id, this.length);
		const time = Date.parse(entry.timestamp) || 0;
		const own = readOwnEntry(entry);
		this.cache.add(entry, own, time);
		if (own) this.addOwn(own, time);
		else if (entry.type === "compaction") this.addCompaction(entry, time);
		else if (entry.type === "context_edit") {
			const index = this.indexOf(entry.targetId);
			if (index >= 0) this.change(index, () => this.messages.edit(index, entry.replacement));
		} else if (entry.type === "usage") {
			if (entry.kind === "cache_warm") this.update({ warmedAt: time });
			else if (String(entry.kind).startsWith(SIDE_CALL))
				this.savings.countSideCall(entry.kind, entry.usage?.cost?.total ?? 0, Number(entry.usage?.totalTokens) || 0);
		} else if (entry.type !== "message" || entry.message) {
			const extra = entry.type === "branch_summary" ? { touched: fileListsIn(entry.details) } : undefined;
			for (const message of sessionEntryToContextMessages(entry)) this.addMessage(entry.id, time, message, extra);
		}
	}

	private get length(): number {
		return this.messages.items.length;
	}

	private indexOf(id: string): number {
		const place = this.places.get(id) ?? -1;
		return this.messages.items[place]?.id === id ? place : -1;
	}

	private update(changes: Partial<BranchState>): void {
		this.state = { ...this.state, ...changes };
		this.snapshot = undefined;
	}

	private addMessage(id: string, at: number, message: AgentMessage, extra?: Partial<Item>): void {
		if (message.role === "system") {
			if (this.system) this.update({ systemChanges: [...this.state.systemChanges, this.length] });
			this.system = getCurrentSystemMessage(this.system ? [this.system, message] : [message]);
			const text = this.system ? getSystemMessageText(this.system) + JSON.stringify(this.system.toolsAdded ?? []) : "";
			this.update({ systemTokens: estimateTokens(text) });
			return;
		}
		const item = { ...this.messages.toItem({ id, at }, message), ...extra };
		if (item.role === "assistant" && this.watchedFrom !== undefined) this.markSeen();
		if (message.role === "assistant" && isStaleThinkingError(message.errorMessage))
			this.thinkingRefusedAt = this.length;
		if (item.reply) this.savings.countReply(this.cache.countReply(id, at, item.reply, this.state.systemTokens));
		this.messages.add(message, item);
		this.snapshot = undefined;
		const { items } = this.messages;
		if (items.at(-1)?.step?.action.kind !== "compact" || item.failed) return;
		const reply = items.findLast(({ role }) => role === "assistant");
		const notes = new Set(compactNotesIn(reply, this.cwd).values());
		if (notes.size) this.update({ compactNotes: [...notes].join("\n\n") });
	}

	/** Changes an item, and ends whatever was made from the text that it loses. */
	private change(index: number, apply: () => void): void {
		const { items } = this.messages;
		const before = items[index] as Item;
		apply();
		this.snapshot = undefined;
		const after = items[index] as Item;
		// Pi omits a failed reply before it tries again, and had never sent it.
		if ((before.role === "assistant" && before.failed) || !hidesMore(before, before, after)) return;
		const { compaction, summarizedUpTo, compactNotes, reminders, memo } = this.state;
		const showsLoss = lossTest({ items, memo }, index, before);
		this.update(afterHiding(this.state, index, showsLoss));
		this.update({ compactNotes: rewordNotes(compactNotes, before, after, this.cwd) });
		// Someone else's summary is theirs to answer for, and stock Pi would go on sending it.
		if (summarizedUpTo === compaction.cut) this.update({ compaction });
		if (this.state.reminders.length < reminders.length) this.update({ rewrittenAt: this.length });
		for (let later = index + 1; later < items.length; later++) {
			const item = items[later] as Item;
			if (!isRecalled(item) || item.withdrawn || !showsLoss(item.text, later)) continue;
			this.messages.withdraw(later);
			this.update({ rewrittenAt: this.length });
		}
	}

	private condense(cut: number, text: string, images: string[], time: number): Condensation {
		const pictures = sum(images, (id) => this.messages.items[this.indexOf(id)]?.images ?? 0);
		const tokens = estimateTokens(text) + pictures * IMAGE_TOKENS + WRAPPER_TOKENS;
		this.update({ reminders: [], rewrittenAt: this.length });
		return { cut, at: this.length, time, text, images, tokens, outdated: false };
	}

	private addCompaction(entry: CompactionEntry, time: number): void {
		const mark = readCompactionMark(entry.details);
		const cut = this.places.get(entry.firstKeptEntryId) ?? this.length;
		const { fold, compactNotes, summarizedUpTo } = this.state;
		const sameAsFold = mark?.backstop && fold?.cut === cut;
		const compaction = sameAsFold ? fold : this.condense(cut, String(entry.summary ?? ""), mark?.images ?? [], time);
		this.update({
			compaction,
			fold: undefined,
			compactNotes: mark?.notes ?? compactNotes,
			writtenSummary: mark && !mark.written ? this.state.writtenSummary : { index: this.length, isOurs: !!mark },
			summarizedUpTo: mark ? summarizedUpTo : cut,
		});
		this.savings.close();
		this.compactionIndex = this.length;
		// A digest is never built from an earlier digest, so of ours only what a model wrote is history.
		const extra = mark ? { text: mark.written ?? "" } : { touched: fileListsIn(entry.details) };
		this.addMessage(entry.id, time, sessionEntryToContextMessages(entry).at(-1) as AgentMessage, extra);
	}

	private addViews(record: Stored<"steward-seen">): void {
		const { compaction, summarizedUpTo, indexOf } = this.state;
		this.watchedFrom ??= compaction.cut;
		const quotedUpTo = summarizedUpTo === compaction.cut ? 0 : compaction.cut;
		const watch = { from: this.watchedFrom, compaction: this.compactionIndex, quotedUpTo };
		for (const { index, item, hides } of showingsOf(this.messages, record, indexOf, watch)) {
			if (hides) this.change(index, () => this.messages.show(index, item));
			else this.messages.show(index, item);
		}
		this.markSeen();
	}

	private liftFold(): void {
		const { fold, reminders, rewrittenAt } = this.state;
		const dropped = this.messages.items.flatMap((item, index) => (item.droppedTokens === undefined ? [] : index));
		for (const index of dropped) this.messages.setDropped(index, false);
		const rewrites = fold || reminders.length || dropped.length;
		this.update({ fold: undefined, reminders: [], rewrittenAt: rewrites ? this.length : rewrittenAt });
		this.savings.close();
	}

	private addOwn(own: OwnEntry, time: number): void {
		const { type, data } = own;
		const { state } = this;
		if (type === "steward-fold") {
			const cut = this.places.get(data.firstKept) ?? -1;
			if (cut < state.compaction.cut) return;
			this.update({ fold: this.condense(cut, data.digest, data.images, time) });
			this.savings.open(data, time);
		} else if (type === "steward-reminder" && this.indexOf(data.after) >= 0) {
			const reminder = { after: this.indexOf(data.after), text: data.text, tokens: estimateTokens(data.text) };
			this.update({ reminders: [...state.reminders, reminder] });
			this.savings.countReminder(reminder.tokens);
		} else if (type === "steward-drop" && this.indexOf(data.entry) >= 0) {
			this.messages.setDropped(this.indexOf(data.entry), data.dropped);
			this.update({ rewrittenAt: this.length });
		} else if (type === "steward-settings") {
			const { v: _version, ...values } = data;
			// A compaction's images are sent only while folding is on.
			if (values.fold === !(this.settings.fold ?? true) && state.compaction.images.length)
				this.update({ rewrittenAt: this.length });
			this.settings = { ...this.settings, ...values };
			if (values.fold === false) this.liftFold();
		} else if (type === "steward-unfold") this.liftFold();
		else if (type === "steward-seen") this.addViews(data);
		else if (type === "steward-scores")
			for (const [key, score] of Object.entries(data.scores)) this.scores.set(key, score);
		else this.update(changesBy(own, state));
	}
}
