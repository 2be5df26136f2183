// `/context settings`, `/context on` and `/context off`.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { formatTokens } from "../../../engine/format.ts";
import { measure } from "../../../engine/policy/size.ts";
import { oneLine } from "../../../engine/text.ts";
import { lazily } from "../../../lazily.ts";
import { folds, historyInSight, whyNotFolding } from "../../../runtime/fold-switch.ts";
import type { Services } from "../../../runtime/services.ts";
import { KEYS, keyFor } from "../../../settings/schema.ts";
import { changeSetting, DEFAULT, describeSetting, explainSetting, type Key, whereSaved } from "./values.ts";

const COLUMN = 15;

export async function settingsCommand(services: Services, ctx: ExtensionContext, words: string): Promise<void> {
	const { notices } = services;
	if (!words && ctx.mode === "tui") {
		const { SettingsScreen } = await lazily(() => import("./screen.ts"));
		return ctx.ui.custom<void>((tui, theme, _keys, done) => new SettingsScreen(services, ctx, tui, theme, done));
	}
	const rowOf = (key: Key): string => {
		const { value, layer } = describeSetting(services, ctx, key);
		return `${key.padEnd(COLUMN)}${value.padEnd(COLUMN)} ${layer}`;
	};
	const usage = `/context settings NAME explains one, and NAME VALUE or NAME ${DEFAULT} changes it. ${whereSaved()}`;
	if (!words) return notices.say(ctx, [...KEYS.map(rowOf), ...services.settings.layers.problems, "", usage].join("\n"));
	const [name = "", ...rest] = words.split(/\s+/);
	const key = keyFor(name);
	if (!key) return notices.say(ctx, `"${oneLine(name, 40)}" is not one of ${KEYS.join(", ")}.`, "error");
	// A change is always saved, and someone who knows the other commands will add the flag.
	const typed = rest.filter((word) => word !== "--save").join(" ");
	if (!typed) return notices.say(ctx, `${rowOf(key)}\n${explainSetting(services, ctx, key)}`);
	const { text, failed } = await changeSetting(services, ctx, key, typed);
	notices.say(ctx, text, failed ? "error" : "info");
}

function describeFolding(services: Services, ctx: ExtensionContext, fold: boolean, where: string): string {
	if (fold)
		return folds(services, ctx)
			? `Folding is on${where}: old context is folded when that pays.`
			: whyNotFolding(services, ctx);
	const history = historyInSight(services, ctx);
	const all = history.compaction.text ? "all since the last compaction" : "everything";
	return `Folding is off${where}: the model sees ${all}, ${formatTokens(measure(history).tokens)} tokens. /context on turns it on.`;
}

export async function switchFolding(
	services: Services,
	ctx: ExtensionContext,
	fold: boolean,
	words: string,
): Promise<void> {
	const saving = words.toLowerCase() === "--save";
	if (words && !saving)
		return services.notices.say(
			ctx,
			`Use /context ${fold ? "on" : "off"}, with --save to make it your default.`,
			"error",
		);
	const lines = await services.settings.setOnBranch(ctx, { fold }, saving);
	services.notices.say(
		ctx,
		[describeFolding(services, ctx, fold, saving ? "" : " for this branch"), ...lines].join("\n"),
	);
	await services.settings.announce(ctx, "command");
}
