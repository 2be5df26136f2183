// A new session that begins with one topic's messages, and with the user's rules.
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ExtensionCommandContext, SessionManager } from "@earendil-works/pi-coding-agent";
import { carryOver, collectWords } from "../../memory/earlier-words.ts";
import { Branch } from "../../pi/branch.ts";
import type { Services } from "../../runtime/services.ts";
import { readWritten } from "./records.ts";

const NO_COST = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** Copies a topic's messages whole, so that the new session can fold and recall them like any others. */
function copyTopic(
	messages: (AgentMessage | undefined)[],
	{ title, isOurs }: { title: string; isOurs: boolean },
	target: SessionManager,
): void {
	const ids = messages.flatMap((message) => {
		if (!message || message.role === "compactionSummary" || message.role === "branchSummary") return [];
		// The old usage is of a larger context, and has been paid for once already.
		const usage = { ...NO_COST, totalTokens: 0, cost: { ...NO_COST, total: 0 } };
		return target.appendMessage(message.role === "assistant" ? { ...message, usage } : message);
	});
	if (!ids[0]) return;
	// Without the record it would count as the user's label, and stay when its message is hidden.
	if (isOurs) target.appendCustomEntry("cx-topics", { v: 1, titled: { entry: ids[0], title } });
	target.appendLabelChange(ids[0], title);
	target.appendCustomEntry("cx-topics", { v: 1, named: title });
	target.appendSessionInfo(title);
}

/** `leaf` is the end of the branch that the topic is on, where that is not the open one. */
export async function startFrom(
	services: Services,
	ctx: ExtensionCommandContext,
	{ id, title, leaf }: { id: string; title: string; leaf?: string },
): Promise<void> {
	await ctx.waitForIdle();
	const { sessionManager } = ctx;
	const open = services.state.branch(ctx);
	const branch = leaf ? Branch.of(sessionManager.getBranch(leaf), ctx.cwd) : open;
	const { items } = branch.history;
	const start = branch.history.indexOf(id);
	const next = items.findIndex(
		(item, index) => index > start && item.role === "user" && sessionManager.getLabel(item.id),
	);
	const end = next < 0 ? items.length : next;
	const messages = Array.from({ length: end - start }, (_, at) => branch.messageOf(start + at));
	const words = await collectWords(services, ctx, items.slice(0, start), items.slice(end));
	const label = sessionManager.getLabel(id);
	const isOurs = !label || label === readWritten(ctx).titles.get(id);
	await ctx.newSession({
		parentSession: sessionManager.getSessionFile(),
		async setup(target) {
			carryOver(target, open, words);
			copyTopic(messages, { title, isOurs }, target);
		},
	});
}
