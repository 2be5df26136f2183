import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Request } from "../pi/request.ts";
import type { Lifetime } from "./lifetime.ts";
import type { SessionState } from "./session-state.ts";

type Shaper = (request: Request, ctx: ExtensionContext) => Promise<AgentMessage[] | undefined>;
type Observer = (ctx: ExtensionContext, sent: readonly AgentMessage[]) => void;

/** The one hook on model requests: record what other extensions hid, shape the request, then tell the observers. */
export class Requests {
	private readonly state: SessionState;
	private readonly lifetime: Lifetime;
	private readonly observers: Observer[] = [];
	private shaper?: Shaper;

	constructor(pi: ExtensionAPI, state: SessionState, lifetime: Lifetime) {
		this.state = state;
		this.lifetime = lifetime;
		pi.on("context_with_system", async ({ messages }, ctx) => {
			const shaped = await this.handle(messages, ctx);
			return shaped && { messages: shaped };
		});
	}

	/** There is one shaper, so the request cannot depend on an order. */
	shapeWith(shaper: Shaper): void {
		this.shaper = shaper;
	}

	observe(observer: Observer): void {
		this.observers.push(observer);
	}

	/**
	 * Whether the history may be sent somewhere now. Until one request has gone by, we cannot know what other
	 * extensions would redact from it, and only the user can say that none would.
	 */
	async mayShareHistory(ctx: ExtensionContext): Promise<boolean> {
		const branch = this.state.branch(ctx);
		if (branch.watchedFrom !== undefined || !branch.history.items.length) return true;
		const question =
			"If another extension hides secrets from the model, it has not shown pi-steward which. Send it as it is?";
		if (ctx.mode !== "tui" || !(await ctx.ui.confirm("This history is older than pi-steward", question))) return false;
		branch.markSeen();
		return true;
	}

	private async handle(messages: AgentMessage[], ctx: ExtensionContext): Promise<AgentMessage[] | undefined> {
		const branch = this.state.branch(ctx);
		const { request, views } = branch.match(messages);
		if (views.length || branch.watchedFrom === undefined) this.state.store("steward-seen", { views });
		else branch.markSeen();
		const shaped = await this.shaper?.(request, ctx).catch((error) => void this.lifetime.reportFault(ctx, error));
		for (const observer of this.observers)
			void this.lifetime.background(ctx, async () => observer(ctx, shaped ?? messages));
		return shaped;
	}
}
