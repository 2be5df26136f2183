import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { lastReplyIndex } from "../../engine/transcript/history.ts";
import { showQuotes } from "../../engine/transcript/quotes.ts";
import type { Judge } from "../../judge/judge.ts";
import { lazily } from "../../lazily.ts";
import type { Services } from "../../runtime/services.ts";
import { completeWord, textResult } from "../../runtime/tools.ts";
import { isOneShot } from "../../ui/notices.ts";
import { HidingWatch } from "./hidden.ts";
import { readInstallToken } from "./installs.ts";
import { readWritten } from "./records.ts";
import { TitleQueue } from "./title-queue.ts";
import { TypedInput } from "./typed.ts";

/** How long a print run, whose answer is already out, stays for a title. */
const LAST_TITLE_MS = 5000;

export function setUpTopics(services: Services, judge: Judge): void {
	const { pi } = services;
	const queue = new TitleQueue(services, judge);
	const typed = new TypedInput(services);
	const hiding = new HidingWatch(services);
	// Also with topics off, since titles from before may be there.
	const dropHidden = (ctx: ExtensionContext): Promise<void> =>
		services.lifetime.background(ctx, () => hiding.check(ctx));

	services.tools.addAtStart({
		name: "quoted",
		label: "Quoted",
		description: "Read a message that the user quoted, with those around it.",
		promptSnippet: "Read a quoted message by the entry attribute of its <quote> tag",
		promptGuidelines: ["When a message holds a <quote> tag, read it with quoted before you answer"],
		parameters: Type.Object({ entry: Type.String() }),
		async execute(_id, { entry }, _signal, _onUpdate, ctx) {
			const { readQuoted } = await lazily(() => import("./quoted.ts"));
			return textResult(readQuoted(ctx, services.state.branch(ctx), entry.trim()), { entry });
		},
	});
	pi.registerMarkdownTransformer(showQuotes, { messageTypes: ["user"] });

	pi.on("session_start", async (_event, ctx) => {
		// Asking whether the tool is ours, not where its file is, holds behind a symlink too.
		const source = services.settings.get(ctx).topics ? services.tools.sourceOf("quoted") : undefined;
		const token = source && (await readInstallToken(ctx.cwd, source));
		if (token && !readWritten(ctx).installs.has(token)) queue.startOver(ctx, token);
		else queue.carryOn(ctx);
	});
	pi.on("session_tree", (_event, ctx) => queue.carryOn(ctx));

	pi.on("session_start", (_event, ctx) => void dropHidden(ctx));
	pi.on("session_tree", (_event, ctx) => void dropHidden(ctx));
	pi.on("agent_settled", (_event, ctx) => void dropHidden(ctx));

	let newest: string | undefined;
	services.requests.observe((ctx) => {
		void dropHidden(ctx);
		const history = services.state.history(ctx);
		const { items } = history;
		const prompt = items.findLast(({ role }) => role === "user")?.id;
		if (prompt === newest) return;
		const fresh = items.slice(Math.max(lastReplyIndex(items), history.indexOf(newest ?? "")) + 1);
		newest = prompt;
		if (services.settings.get(ctx).topics) for (const item of fresh) if (item.role === "user") typed.match(item);
		queue.wake(ctx);
	});
	services.lifetime.beforeEnd(async (ctx, reason) => {
		await dropHidden(ctx);
		if (reason === "quit" && isOneShot(ctx))
			await Promise.race([queue.settled, sleep(LAST_TITLE_MS, undefined, { ref: false })]);
	});

	services.tools.addCommand("topics", {
		description: "List this session's topics, search all sessions for WORDS, or retitle",
		getArgumentCompletions: (typed) =>
			completeWord(/^\w+$/.test(typed) ? { retitle: "Title this session again" } : {}, typed),
		handler: async (args, ctx) =>
			(await lazily(() => import("./topics-command.ts"))).topicsCommand(services, queue, ctx, args.trim()),
	});
	services.tools.addCommand("quote", {
		description: "Quote an earlier message in your next one",
		handler: async (args, ctx) =>
			(await lazily(() => import("./quote-command.ts"))).quoteCommand(services, ctx, args.trim()),
	});
}
