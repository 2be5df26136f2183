// `/recall` and `/handoff`, and how what they bring looks in the transcript.
import type { ExtensionContext, MessageRenderer } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { oneLine, printable } from "../../engine/text.ts";
import { lazily } from "../../lazily.ts";
import { ATTACHMENT, type Attaching, HANDOFF, type Labelled } from "../../memory/messages.ts";
import { EARLIER_WORDS } from "../../pi/entries.ts";
import type { Services } from "../../runtime/services.ts";

/** One line, until the user expands it. */
const renderMessage: MessageRenderer<Labelled> = ({ content, details }, { expanded }, theme) => {
	const label = theme.fg("customMessageLabel", oneLine(String(details?.label ?? "From earlier work"), 200));
	const text = expanded && typeof content === "string" ? `\n${theme.fg("toolOutput", printable(content))}` : "";
	return new Text(label + text, 1, 0);
};

/** What the user has attached, until their next prompt takes it along. */
class Pending {
	private attached: Attaching[] = [];

	constructor({ pi }: Services) {
		pi.events.on(ATTACHMENT, (data) => {
			const attaching = data as Attaching;
			this.attached = [...this.attached.filter(({ content }) => content !== attaching.content), attaching];
			this.show(attaching.ctx);
		});
		pi.on("before_agent_start", (_event, ctx) => {
			const taken = this.take(ctx);
			if (!taken.length) return undefined;
			const details: Labelled = { v: 1, label: `Attached ${taken.map(({ label }) => label).join("; ")}` };
			const content = taken.map((each) => each.content).join("\n\n");
			return { message: { customType: ATTACHMENT, content, display: true, details } };
		});
	}

	take(ctx: ExtensionContext): Attaching[] {
		const taken = this.attached.splice(0);
		if (taken.length) this.show(ctx);
		return taken;
	}

	private show(ctx: ExtensionContext): void {
		const { attached } = this;
		const what = attached.length > 1 ? `${attached.length} attachments` : attached[0]?.label;
		const line = `Attached: ${what} · /recall clear`;
		ctx.ui.setWidget(ATTACHMENT, what ? [ctx.mode === "tui" ? ctx.ui.theme.fg("muted", line) : line] : undefined);
	}
}

export function setUpMemory(services: Services): void {
	const pending = new Pending(services);
	for (const type of [ATTACHMENT, HANDOFF, EARLIER_WORDS]) services.pi.registerMessageRenderer(type, renderMessage);
	services.tools.addCommand("recall", {
		description: "Search this project's sessions for WORDS, and attach what you find",
		async handler(args, ctx) {
			const words = args.trim();
			if (words.toLowerCase() === "clear" && pending.take(ctx).length)
				return services.notices.say(ctx, "Nothing is attached now.");
			await (await lazily(() => import("./recall-command.ts"))).recallCommand(services, ctx, words);
		},
	});
	services.tools.addCommand("handoff", {
		description: "Go on in a new session, from a digest of this one, with an optional goal",
		handler: async (args, ctx) =>
			(await lazily(() => import("./handoff.ts"))).handoffCommand(services, ctx, args.trim()),
	});
}
