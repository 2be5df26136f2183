// What the parts of one call of `recall` share.
import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazily } from "../../lazily.ts";
import type { Opened } from "../../memory/memory.ts";
import { describeProgress } from "../../memory/remarks.ts";
import type { Services } from "../../runtime/services.ts";
import { textResult } from "../../runtime/tools.ts";

export interface Details {
	entries: string[];
	nextOffset?: number;
	/** A line for each of the first hits, for the terminal. */
	lines?: string[];
}

export type Result = AgentToolResult<Details>;

export interface Call {
	services: Services;
	ctx: ExtensionContext;
	signal?: AbortSignal;
	onUpdate?(partial: Result): void;
}

const PAGE_TOKENS = 8000;

/** What one result may take: a tenth of a small window. */
export function pageTokens({ services, ctx }: Call): number {
	return Math.min(PAGE_TOKENS, (services.state.profile(ctx)?.window ?? Infinity) / 10);
}

/** Runs `work` on the project's sessions, as far as the model may see them. */
export async function inProject<T>(
	{ services, ctx, signal, onUpdate }: Call,
	work: (opened: Opened) => Promise<T>,
): Promise<T> {
	const { withMemory } = await lazily(() => import("../../memory/memory.ts"));
	const onProgress = (share: number): void => onUpdate?.(textResult(describeProgress(share), { entries: [] }));
	return withMemory(services, ctx, { asker: "model", signal, onProgress }, work);
}
