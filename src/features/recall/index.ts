// The `recall` tool and how it looks in the terminal. All that it does is loaded on its first call.
import { StringEnum } from "@earendil-works/pi-ai";
import type { Theme, ToolRenderResultOptions } from "@earendil-works/pi-coding-agent";
import { type Component, Text, truncateToWidth } from "@earendil-works/pi-tui";
import { Type } from "typebox";
import { oneLine, printable } from "../../engine/text.ts";
import { lazily } from "../../lazily.ts";
import { RECALL_TOOL } from "../../pi/vocabulary/index.ts";
import type { Services } from "../../runtime/services.ts";
import type { Result } from "./call.ts";
import type { Arguments } from "./recall.ts";

const parameters = Type.Object({
	query: Type.Optional(Type.String({ description: "Words, an identifier or a question" })),
	scope: Type.Optional(StringEnum(["session", "project"] as const)),
	from: Type.Optional(StringEnum(["user", "assistant", "tool"] as const)),
	path: Type.Optional(Type.String({ description: "Only steps on this file. Alone: its last known text" })),
	failed: Type.Optional(Type.Boolean({ description: "Only failed steps" })),
	entry: Type.Optional(Type.String({ description: "An entry id to read whole" })),
	offset: Type.Optional(Type.Integer({ minimum: 0, description: "Where to go on" })),
});

const cutToWidth = (lines: string[]): Component => ({
	render: (width) => lines.map((line) => truncateToWidth(line, width, "…")),
	invalidate() {},
});

function renderCall({ query, entry, ...rest }: Record<string, unknown>, theme: Theme): Component {
	const options = Object.entries(rest).flatMap(([name, value]) =>
		value ? (value === true ? name : `${name}: ${value}`) : [],
	);
	const parts = [
		theme.fg("toolTitle", theme.bold("recall")),
		(entry || query) && theme.fg("accent", oneLine(String(entry || query), 200)),
		options.length && theme.fg("dim", oneLine(options.join(", "), 200)),
	];
	return cutToWidth([parts.filter(Boolean).join(" ")]);
}

/** Collapsed, it is a line for each of the first hits. */
function renderResult({ content, details }: Result, { expanded }: ToolRenderResultOptions, theme: Theme): Component {
	const text = content.map((block) => (block.type === "text" ? block.text : "[image]")).join("\n");
	if (expanded) return new Text(theme.fg("toolOutput", printable(text)), 0, 0);
	if (!details?.lines?.length) return new Text(theme.fg("muted", oneLine(text.split("\n", 1)[0] ?? "", 300)), 0, 0);
	const more = details.entries.length - details.lines.length;
	const lines = details.lines.map((line) => theme.fg("toolOutput", oneLine(line, 300)));
	return cutToWidth(more > 0 ? [...lines, theme.fg("dim", `and ${more} more`)] : lines);
}

export function setUpRecall(services: Services): void {
	services.tools.addAtStart({
		name: RECALL_TOOL,
		label: "Recall",
		description:
			"Get back earlier parts of this conversation, even folded or compacted ones, word for word. " +
			'With scope "project" it also searches earlier sessions: use that when the user refers to past work ' +
			'("like last time") that you cannot see. Filters without a query list the newest first.',
		parameters,
		renderCall,
		renderResult,
		async execute(_id, args, signal, onUpdate, ctx) {
			const { recall } = await lazily(() => import("./recall.ts"));
			return recall({ services, ctx, signal, onUpdate }, args as Arguments);
		},
	});
}
