// `/context`. All that it does is loaded on first use.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazily } from "../../lazily.ts";
import { showFooter } from "../../runtime/footer.ts";
import type { Services } from "../../runtime/services.ts";
import { completeWord } from "../../runtime/tools.ts";
import { WORDS } from "./usage.ts";

export function setUpInspector(services: Services): void {
	const { pi, tools } = services;
	// Pi gives a completion no context of its own.
	let session: ExtensionContext | undefined;
	pi.on("session_start", (_event, ctx) => {
		session = ctx;
	});
	// Another model may be paid for in another way.
	pi.on("model_select", (_event, ctx) => showFooter(services, ctx));

	tools.addCommand("context", {
		description: "See what fills the window and what it costs; pin, drop, turn folding off, settings",
		getArgumentCompletions(typed) {
			const words = Object.fromEntries(Object.entries(WORDS).map(([word, { does }]) => [word, does]));
			// "fold" is a word of its own, and Enter must not turn it into "folded".
			if (!typed.includes(" ")) return typed in words ? [] : completeWord(words, typed);
			const ctx = session;
			return ctx
				? lazily(() => import("./completion.ts")).then(({ completeArgument }) => completeArgument(services, ctx, typed))
				: [];
		},
		handler: async (args, ctx) => (await lazily(() => import("./command.ts"))).contextCommand(services, ctx, args),
	});
}
