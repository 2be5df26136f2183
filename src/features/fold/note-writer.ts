// Has the session's model write a hand-over note, in the background, from the request that has just been cached.
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { type AssistantMessage, contentText } from "@earendil-works/pi-ai";
import { convertToLlm, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import { NOTE_PROMPT } from "../../engine/policy/notes.ts";
import type { Situation } from "../../engine/policy/situation.ts";
import { stillHolds } from "../../engine/transcript/hiding.ts";
import { condensationOf, type History } from "../../engine/transcript/history.ts";
import type { ChatModel } from "../../pi/chat-model.ts";
import { appendToPayload } from "../../pi/payloads.ts";
import { withDeadline } from "../../runtime/deadline.ts";
import type { Services } from "../../runtime/services.ts";
import { sideCall } from "../../runtime/side-call.ts";

const DEADLINE_MS = 120_000;
/** Four times what was asked for. A longer answer is something else than a note. */
const LONGEST_NOTE = 12_000;
/** An extension that is loaded after this one can replace a payload unseen. Then every call pays for the whole prompt. */
const MOST_MISSES = 2;

/** The request that a note is written from. `payload` is that request as it went on the wire. */
interface Source {
	history: History;
	messages: readonly AgentMessage[];
	/** For a model that the catalogue does not list. */
	selected?: ChatModel;
	payload?: unknown;
}

type State =
	| { is: "idle" }
	/** The request is on its way. Until its reply begins, the provider has not cached it. */
	| { is: "waiting"; source: Source }
	| { is: "running"; stop: AbortController }
	/** Unless the note that it gave still stands, it is not tried again for the fold that follows this condensation. */
	| { is: "ended"; after: number; note?: string };

function noteIn({ stopReason, content }: AssistantMessage): string | undefined {
	const text = contentText(content)
		.replace(/^[\s\S]*<\/think(?:ing)?>/, "")
		.trim();
	const isNote = stopReason === "stop" && !content.some(({ type }) => type === "toolCall");
	return isNote && text && text.length <= LONGEST_NOTE ? text.toWellFormed() : undefined;
}

export class NoteWriter {
	private state: State = { is: "idle" };
	/** The latest calls in a row that were not read from the cache. */
	private misses = 0;
	private readonly services: Services;

	constructor(services: Services) {
		this.services = services;
		const { pi, lifetime } = services;
		pi.on("before_provider_request", ({ payload }) => {
			if (this.state.is === "waiting") this.state.source.payload = payload;
		});
		pi.on("message_start", ({ message }, ctx) => {
			const { state } = this;
			if (message.role !== "assistant" || state.is !== "waiting") return;
			this.state = { is: "idle" };
			// The user may have selected another model by now, and a router is not the one that answers.
			const model = ctx.modelRegistry.find(message.provider, message.model) ?? state.source.selected;
			if (message.stopReason !== "error" && message.stopReason !== "aborted")
				void lifetime.background(ctx, () => this.write(ctx, state.source, model));
		});
		pi.on("session_before_tree", () => this.cancel());
	}

	/** What the policy needs to know of the call. */
	status({ history, settings }: Situation): Situation["noteCall"] {
		const { state } = this;
		if (state.is === "running") return "running";
		if (this.misses >= MOST_MISSES && !settings.notes) return "failed";
		if (state.is !== "ended" || state.after !== condensationOf(history).at) return undefined;
		return state.note && state.note === history.note?.text ? undefined : "failed";
	}

	/** Call with each request, as it is sent. */
	onRequest(wanted: boolean, ctx: ExtensionContext, messages: readonly AgentMessage[]): void {
		if (wanted) {
			const source = { history: this.services.state.history(ctx), messages, selected: ctx.model };
			this.state = { is: "waiting", source };
		} else if (this.state.is === "waiting") this.state = { is: "idle" };
	}

	cancel(): void {
		if (this.state.is === "running") this.state.stop.abort();
		this.state = { is: "idle" };
	}

	private async write(ctx: ExtensionContext, { history, messages, payload }: Source, model?: ChatModel): Promise<void> {
		const { services } = this;
		const running = { is: "running", stop: new AbortController() } as const;
		this.state = running;
		// Escape stops all that the run is paying for.
		const stopped = AbortSignal.any([running.stop.signal, ctx.signal ?? running.stop.signal]);
		let note: string | undefined;
		try {
			const question: AgentMessage = {
				role: "user",
				content: [{ type: "text", text: NOTE_PROMPT }],
				timestamp: Date.now(),
			};
			const answer = await sideCall(services, ctx, {
				purpose: "note",
				model,
				context: { messages: convertToLlm([...messages, question]) },
				thinking: "session",
				sharesCache: true,
				signal: withDeadline(DEADLINE_MS, stopped),
				onPayload: (own) => appendToPayload(payload, own, NOTE_PROMPT),
			});
			const { input, cacheRead, cacheWrite } = answer.usage;
			if (answer.usage.totalTokens) this.misses = cacheRead < input + cacheWrite ? this.misses + 1 : 0;
			// The note may repeat something that has been hidden in the meantime.
			if (!stopped.aborted && stillHolds(services.state.history(ctx), history.items)) note = noteIn(answer);
			if (note) services.state.store("steward-note", { through: history.items.at(-1)?.id ?? "", text: note });
		} finally {
			if (this.state === running)
				this.state = stopped.aborted ? { is: "idle" } : { is: "ended", after: condensationOf(history).at, note };
		}
	}
}
