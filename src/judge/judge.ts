import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazily } from "../lazily.ts";
import type { Services } from "../runtime/services.ts";
import type { JevFeature } from "../settings/schema.ts";
import type { JudgeClient } from "./client.ts";
import { type Failure, type FailureKind, failureOf } from "./failure.ts";
import { type DecisionModel, findModel } from "./model.ts";
import { judgeName } from "./scores.ts";

/** The one way from a session to a decision model. It holds the user's consent. */
export class Judge {
	private readonly services: Services;
	private readonly consents = new Map<JevFeature, AbortController>();
	private readonly reported = new Set<FailureKind>();

	constructor(services: Services) {
		this.services = services;
		services.settings.onChange((ctx, cause) => {
			if (cause === "command") this.reported.clear();
			for (const [feature, consent] of this.consents) {
				if (this.granted(ctx, feature)) continue;
				consent.abort();
				this.consents.delete(feature);
			}
		});
	}

	granted(ctx: ExtensionContext, feature: JevFeature): boolean {
		return this.services.settings.get(ctx).jev.includes(feature);
	}

	/** The decision model, or why there is none to ask. */
	find(ctx: ExtensionContext): DecisionModel | Failure {
		const model = findModel(ctx.modelRegistry, judgeName(this.services.settings.get(ctx)));
		if (!model) return failureOf("no-model");
		return ctx.modelRegistry.getProviderAuthStatus(model.provider).configured ? model : failureOf("no-key");
	}

	/** Whether the feature is granted and has a model with a key. Where it lacks one, the user is told once. */
	ready(ctx: ExtensionContext, feature: JevFeature): boolean {
		if (!this.granted(ctx, feature)) return false;
		const found = this.find(ctx);
		if ("kind" in found) this.report(ctx, found);
		return !("kind" in found);
	}

	/** Tells the user of each kind of failure once. */
	report(ctx: ExtensionContext, failure: Failure | undefined): void {
		if (!failure || failure.kind === "cancelled" || this.reported.has(failure.kind) || this.services.lifetime.ended)
			return;
		this.reported.add(failure.kind);
		this.services.notices.say(ctx, `pi-steward: ${failure.message} Local rules carry on.`, "warning");
	}

	async open(ctx: ExtensionContext, feature: JevFeature): Promise<JudgeClient | Failure> {
		const { services } = this;
		const model = this.granted(ctx, feature) ? this.find(ctx) : failureOf("off");
		if ("kind" in model) return model;
		const consent = this.consents.get(feature) ?? new AbortController();
		this.consents.set(feature, consent);
		const signal = AbortSignal.any([consent.signal, services.lifetime.signal]);
		const registry = ctx.modelRegistry;
		const chatProvider = ctx.model?.provider;
		const { openClient } = await lazily(() => import("./client.ts"));
		return openClient(registry, model, signal, {
			chatProvider,
			allowed: () => !signal.aborted && this.granted(ctx, feature),
			onResult: (result) => services.lifetime.ended || services.state.countUsage("jev", result),
		});
	}
}

export function isClient(opened: JudgeClient | Failure): opened is JudgeClient {
	return "ask" in opened;
}
