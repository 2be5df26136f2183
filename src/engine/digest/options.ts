import type { Disk } from "../files/disk-check.ts";
import type { Weights } from "./weights.ts";

/** In a digest that could not hold every message of the user's. */
export const WORDS_LEFT_OUT = "of the user's messages are left out here for lack of room";

/** What a decision model thought of an item: keep it `whole`, rank it by `score`, or, if `stale`, leave it out. */
export interface Judgment {
	score: number;
	verdict?: "whole" | "stale";
}

/** What every digest of one moment is built from, besides the history. */
export interface DigestContext {
	disk: Disk;
	/** The items at which topics begin, in order. */
	topics: readonly number[];
	/** Whether the model has a tool to get back what is left out. */
	canRecall: boolean;
	judgments?: ReadonlyMap<number, Judgment>;
	/** In place of the shipped ones, to try a fit. */
	weights?: Weights;
}

export interface DigestOptions extends DigestContext {
	/** The digest stands for `items[0..cut)`. */
	cut: number;
	/** Tokens for what is chosen by its worth, on top of the guards. */
	budget: number;
	/** Tokens that the digest never exceeds. */
	ceiling: number;
	/** How many of the user's images may go with it, and their size in all. Without this, none do. */
	images?: { count: number; bytes: number };
	/** Tokens for the lists of files in the host's own form, which a compaction has. */
	fileLists?: number;
}
