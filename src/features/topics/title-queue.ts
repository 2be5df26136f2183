import { setImmediate as nextTick } from "node:timers/promises";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Judge } from "../../judge/judge.ts";
import { lazily } from "../../lazily.ts";
import type { Services } from "../../runtime/services.ts";
import { readProgress, startOver } from "./records.ts";

/** Runs one pass at a time, in the background. A pass that is asked for meanwhile follows it. */
export class TitleQueue {
	private readonly services: Services;
	private readonly judge: Judge;
	private queue: Promise<void> = Promise.resolve();
	private waiting = false;
	private generation = 0;

	constructor(services: Services, judge: Judge) {
		this.services = services;
		this.judge = judge;
	}

	/** Resolves when the passes asked for so far have ended. */
	get settled(): Promise<void> {
		return this.queue;
	}

	wake(ctx: ExtensionContext): void {
		if (this.waiting || !this.services.settings.get(ctx).topics) return;
		this.waiting = true;
		const run = async (): Promise<void> => {
			// The request that woke us leaves first.
			await nextTick();
			const { runPass } = await lazily(() => import("./pass.ts"));
			const { generation } = this;
			this.waiting = false;
			await runPass(
				this.services,
				this.judge,
				ctx,
				() => !this.services.lifetime.ended && generation === this.generation,
			);
		};
		this.queue = this.queue.then(() => this.services.lifetime.background(ctx, run));
	}

	/** On a branch that it has never seen, the pass starts at the newest message and asks nothing of older ones. */
	carryOn(ctx: ExtensionContext): void {
		if (!this.services.settings.get(ctx).topics) return;
		const { items } = this.services.state.history(ctx);
		const newest = items.findLastIndex(({ role }) => role === "user");
		const progress = readProgress(this.services, ctx);
		if (newest < 0) return;
		if (progress === undefined) this.services.state.store("cx-topics", { through: items[newest]?.id });
		else if (progress <= newest) this.wake(ctx);
	}

	startOver(ctx: ExtensionContext, install: string): void {
		this.generation++;
		startOver(this.services, ctx, install);
		this.wake(ctx);
	}
}
