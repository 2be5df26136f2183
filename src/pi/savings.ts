import { sum } from "../engine/lists.ts";
import type { FindModel } from "./chat-model.ts";
import { SIDE_CALL, type Stored } from "./entries.ts";
import type { CacheLog, CacheUse } from "./prices/cache-log.ts";
import { priceOfMiss } from "./prices/misses.ts";
import { priceRequest, type Tariff, tariffOf } from "./prices/tariff.ts";

/** Both ways of counting. Plans and local models have only the second. */
export interface Amount {
	dollars: number;
	tokens: number;
}

export interface FoldAccount {
	fold: Stored<"steward-fold">;
	time: number;
	/** The tokens that this fold took out of each request, beyond those that earlier folds had. */
	share: number;
	/** Saved so far, less its note, the rewrite and the side calls made since. */
	net: Amount;
}

export interface SideCalls extends Amount {
	count: number;
}

const NOTE_CALL = `${SIDE_CALL}_note`;

function add(amount: Amount, dollars: number, tokens: number): void {
	amount.dollars += dollars;
	amount.tokens += tokens;
}

/** A running estimate of what folding has saved against stock Pi. */
export class Savings {
	readonly accounts: FoldAccount[] = [];
	readonly notes: SideCalls = { count: 0, dollars: 0, tokens: 0 };
	/** For titles and Jev. */
	readonly otherCalls: SideCalls = { count: 0, dollars: 0, tokens: 0 };
	private readonly beforeFolds: Amount = { dollars: 0, tokens: 0 };
	/** A note is written for the fold that follows it. */
	private forNextFold: Amount = { dollars: 0, tokens: 0 };
	/** The folds whose tokens stock Pi would still be sending. */
	private live: FoldAccount[] = [];
	private justFolded = false;
	private readonly cache: CacheLog;
	private readonly findModel?: FindModel;

	/** Without `findModel`, the rates stored with each fold stand in for the catalogue. */
	constructor(cache: CacheLog, findModel?: FindModel) {
		this.cache = cache;
		this.findModel = findModel;
	}

	get net(): Amount {
		const parts = [this.beforeFolds, this.forNextFold, ...this.accounts.map(({ net }) => net)];
		return { dollars: sum(parts, ({ dollars }) => dollars), tokens: sum(parts, ({ tokens }) => tokens) };
	}

	open(fold: Stored<"steward-fold">, time: number): void {
		const account = { fold, time, share: fold.hidden - sum(this.live, ({ share }) => share), net: this.forNextFold };
		this.forNextFold = { dollars: 0, tokens: 0 };
		if (fold.rates) add(account.net, -this.billed(fold.price), 0);
		this.accounts.push(account);
		this.live.push(account);
		this.justFolded = true;
	}

	/** After a compaction stock Pi sends as little as we do, and with folding off we send as much as it does. */
	close(): void {
		this.live = [];
	}

	countReply(use: CacheUse): void {
		const rate = this.billed(this.rateSpared(use));
		for (const { net, share } of this.live) add(net, share * rate, share);
		// Turning folding off rewrites a cache that stock Pi would have hit.
		const tariff = use.change === "unfold" ? this.tariffFor(use) : undefined;
		const last = this.accounts.at(-1);
		if (last && tariff && use.idleMs <= tariff.cacheLifeMs) add(last.net, -this.billed(priceOfMiss(tariff, use)), 0);
		this.justFolded = false;
	}

	countReminder(tokens: number): void {
		const account = this.live.at(-1);
		if (!account) return;
		account.share -= tokens;
		add(account.net, -this.billed(tokens * (account.fold.rates?.write ?? 0)), 0);
	}

	countSideCall(kind: string, listPrice: number, tokens: number): void {
		const isNote = kind === NOTE_CALL;
		const dollars = isNote ? this.billed(listPrice) : listPrice;
		const calls = isNote ? this.notes : this.otherCalls;
		calls.count++;
		add(calls, dollars, tokens);
		add(isNote ? this.forNextFold : (this.accounts.at(-1)?.net ?? this.beforeFolds), -dollars, -tokens);
	}

	private tariffFor({ provider, model: id }: CacheUse): Tariff | undefined {
		const model = this.findModel?.(provider, id);
		return model && tariffOf(model, this.cache.evidenceOf(provider, id));
	}

	/** Pi lists prices for plans too. What was spared while on one is no money saved after a switch. */
	private billed(listPrice: number): number {
		const latest = listPrice ? this.cache.uses.at(-1) : undefined;
		const billing = latest && this.tariffFor(latest)?.billing;
		return !billing || billing === "tokens" ? listPrice : 0;
	}

	/** Dollars that stock Pi would have paid on this request for each token that we hid, any higher tier included. */
	private rateSpared(use: CacheUse): number {
		const latest = this.live.at(-1)?.fold;
		const hidden = sum(this.live, ({ share }) => share);
		if (!latest || hidden <= 0) return 0;
		// Stock Pi has no miss that we caused. A fold that had no price was made when the cache was lost anyway.
		const warm = this.justFolded ? latest.price > 0 : !use.missed || use.change === "drop";
		const tariff = this.tariffFor(use);
		if (!tariff) return (warm ? latest.rates?.read : latest.rates?.write) ?? 0;
		const stock = { ...use, prompt: use.prompt + hidden, cached: use.cached + (warm ? hidden : 0) };
		return (priceRequest(tariff, stock).cost.total - priceRequest(tariff, use).cost.total) / hidden;
	}
}
