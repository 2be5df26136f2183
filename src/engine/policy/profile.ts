/** Dollars per token: of prompt read from the cache, of prompt written to it, and of output. */
export interface Rates {
	read: number;
	write: number;
	output: number;
}

/** The model that answers and the host's settings for it, as far as the policy cares. */
export interface ModelProfile {
	provider: string;
	model: string;
	window: number;
	/** The size at which the host compacts. */
	threshold: number;
	/** False where the user has turned the host's own compaction off. */
	autoCompacts: boolean;
	/** How long an unused cache lasts: as documented, and corrected by what this session has reported. */
	cacheLifeMs: number;
	/** False where the model has no prices, and `ratesAt` gives only a usual ratio. */
	priced: boolean;
	/** How the user pays: by the token, through a plan that counts tokens or one that counts requests, or not at all. */
	billing: "tokens" | "subscription" | "requests" | "free";
	/** Whether a repeated prefix costs less. */
	caches: boolean;
	/** What one request may hold besides tokens. */
	limits: { bytes: number; images: number; imagesPerMessage: number };
	ratesAt(promptTokens: number): Rates;
}

/** The host keeps this much of the window free, and lets an answer have only what is left beyond it. */
export const KEPT_FREE = 4096;

/** The size that a request should stay under: the host's threshold, unless its reserve swallows most of a small window. */
export function usableTokens({ window, threshold }: ModelProfile): number {
	return Math.max(threshold, Math.min(window / 2, 16_000));
}

/** The most that a digest may take. */
export function ceilingOf(profile: ModelProfile): number {
	return Math.floor(Math.min(profile.window / 4, usableTokens(profile) * 0.4));
}
