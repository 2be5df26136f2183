// How each request of a branch fared with the prompt cache, from the usage that its provider reported.
import type { Usage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { missedTokens, type Pause, SHORTEST_CACHE_LIFE_MS, survived } from "../../engine/policy/cache-hits.ts";
import type { Reply } from "../../engine/transcript/item.ts";
import type { OwnEntry } from "../entries.ts";

/** What changed in a request that had been sent before. `prompt` is the system prompt or the tools. */
export type CacheChange = "model" | "compaction" | "fold" | "unfold" | "drop" | "prompt" | "thinking" | "extension";

export interface CacheUse extends Reply {
	entry: string;
	at: number;
	/** Since the cache was last used or warmed. */
	idleMs: number;
	/** Tokens that it repeated from the request before, and paid for afresh. Zero is a hit. */
	missed: number;
	change?: CacheChange;
}

/** What a branch has shown of one model's cache. */
export interface CacheEvidence {
	/** The latest pauses that were long enough to test its life. */
	pauses: Pause[];
	/** Requests that should have found their predecessor, and those that reported any cached token. */
	chances: number;
	hits: number;
	/** Whether its latest write was for an hour, where the provider says. */
	wroteForAnHour?: boolean;
}

const MOST_PAUSES = 16;
/** Of several changes before one request, the cause is the surest to have rewritten most, and among equals the latest. */
const REACH: Record<CacheChange, number> = {
	thinking: 1,
	prompt: 2,
	drop: 3,
	extension: 3,
	fold: 4,
	unfold: 4,
	compaction: 5,
	model: 6,
};

export class CacheLog {
	readonly uses: CacheUse[] = [];
	private readonly evidence = new Map<string, CacheEvidence>();
	/** The entries since the last reply. They are in no cache yet, so changing them costs nothing. */
	private readonly unsent = new Set<string>();
	private change?: CacheChange;
	/** Whether requests differ from Pi's own, so that turning folding off rewrites them. */
	private isFolded = false;
	private usedAt = 0;
	private sentAt = 0;
	private usage?: Usage;

	evidenceOf(provider: string, model: string): CacheEvidence | undefined {
		return this.evidence.get(`${provider}/${model}`);
	}

	/** Takes every entry of the branch. For a reply, `countReply` follows. */
	add(entry: SessionEntry, own: OwnEntry | undefined, time: number): void {
		const change = this.changeMadeBy(entry, own);
		if (change && (!this.change || REACH[change] >= REACH[this.change])) this.change = change;
		if (own?.type === "steward-fold" || own?.type === "steward-drop" || own?.type === "steward-reminder")
			this.isFolded = true;
		else if (change === "unfold" || entry.type === "compaction") this.isFolded = false;
		this.unsent.add(entry.id);
		if (entry.type === "usage" && entry.kind === "cache_warm") this.usedAt = time;
		else if (entry.type === "message" && entry.message?.role === "assistant") this.usage = entry.message.usage;
		else if (entry.type === "message" || entry.type === "custom_message") this.sentAt = time;
	}

	countReply(entry: string, at: number, reply: Reply, systemTokens: number): CacheUse {
		const last = this.uses.at(-1);
		// What an unfold brings back had all been sent before, too.
		const repeated = this.change === "unfold" ? reply.prompt : Math.min(last?.prompt ?? 0, reply.prompt);
		const switched = last && (last.provider !== reply.provider || last.model !== reply.model);
		const use: CacheUse = {
			...reply,
			entry,
			at,
			idleMs: last ? Math.max(0, this.sentAt - this.usedAt) : 0,
			missed: missedTokens(repeated, reply.cached),
			change: switched ? "model" : this.change,
		};
		this.learn(use, survived(repeated, reply.cached, systemTokens));
		this.uses.push(use);
		this.unsent.clear();
		this.unsent.add(entry);
		this.change = undefined;
		this.usedAt = at;
		return use;
	}

	private learn({ provider, model, cached, dollars, idleMs, change }: CacheUse, outlived: boolean | undefined): void {
		const known = this.evidenceOf(provider, model) ?? { pauses: [], chances: 0, hits: 0 };
		this.evidence.set(`${provider}/${model}`, known);
		if (cached) known.hits++;
		// After a switch, the pause was that of another cache. After any other change, only a hit says something.
		if (outlived !== undefined && change !== "model" && (outlived || !change)) {
			if (idleMs >= SHORTEST_CACHE_LIFE_MS)
				known.pauses = [...known.pauses, { idleMs, survived: outlived }].slice(-MOST_PAUSES);
			// A server that charges nothing may well have a cache and not report it.
			else if (dollars) known.chances++;
		}
		const { cacheWrite, cacheWrite1h } = this.usage ?? {};
		if (!cacheWrite || cacheWrite1h === undefined) return;
		if (known.wroteForAnHour === !cacheWrite1h) known.pauses = [];
		known.wroteForAnHour = cacheWrite1h > 0;
	}

	private changeMadeBy(entry: SessionEntry, own: OwnEntry | undefined): CacheChange | undefined {
		if (!this.uses.length) return undefined;
		if (own) return this.changeMadeByUs(own);
		if (entry.type === "context_edit") return this.unsent.has(entry.targetId) ? undefined : "extension";
		if (entry.type === "compaction" || entry.type === "branch_summary") return "compaction";
		if (entry.type === "thinking_level_change") return "thinking";
		return entry.type === "message" && entry.message?.role === "system" ? "prompt" : undefined;
	}

	private changeMadeByUs({ type, data }: OwnEntry): CacheChange | undefined {
		if (type === "steward-seen")
			return data.views.some(({ entry }) => !this.unsent.has(entry)) ? "extension" : undefined;
		if (type === "steward-fold") return data.reason === "hidden" ? "extension" : "fold";
		if (type === "steward-drop") return this.unsent.has(data.entry) ? undefined : "drop";
		const unfolds = type === "steward-unfold" || (type === "steward-settings" && data.fold === false);
		return unfolds && this.isFolded ? "unfold" : undefined;
	}
}
