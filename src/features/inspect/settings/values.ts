// Each setting in words: its value, the layer that it came from, and a change to the user's own file.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../../engine/text.ts";
import { JEV } from "../../../judge/scores.ts";
import { showFooter } from "../../../runtime/footer.ts";
import type { Services } from "../../../runtime/services.ts";
import { checkSetting } from "../../../settings/files.ts";
import { type LayerName, layerOf, userSettingsPath } from "../../../settings/layers.ts";
import { DEFAULT_SETTINGS, FIELDS, type Settings } from "../../../settings/schema.ts";

export type Key = keyof Settings;

/** As a value, it takes the key out of the user's file. */
export const DEFAULT = "default";
/** Consent has one way in, which says what would be sent. */
const JEV_HINT = "/jev on and /jev local change it, and say what is sent.";

const LAYERS: Record<LayerName, string> = {
	default: "default",
	user: "your settings",
	project: "this project",
	environment: "environment",
	branch: "this branch",
};

export function showValue(key: Key, value: unknown): string {
	if (value === undefined) return key === "model" ? JEV.id : "unset";
	if (typeof value === "boolean") return value ? "on" : "off";
	return oneLine(Array.isArray(value) ? value.join(", ") || "none" : String(value), 60);
}

export function describeSetting(services: Services, ctx: ExtensionContext, key: Key): { value: string; layer: string } {
	const layer = layerOf(key, services.settings.layers, services.state.branch(ctx).settings);
	return { value: showValue(key, services.settings.get(ctx)[key]), layer: LAYERS[layer] };
}

/** What a setting is for, and what each layer says of it. */
export function explainSetting(services: Services, ctx: ExtensionContext, key: Key): string {
	const { user, project, environment } = services.settings.layers;
	const all: Record<LayerName, Partial<Settings>> = {
		default: DEFAULT_SETTINGS,
		user,
		project,
		environment,
		branch: services.state.branch(ctx).settings,
	};
	const said = Object.entries(all).flatMap(([name, values]) =>
		key in values ? `${LAYERS[name as LayerName]}: ${showValue(key, values[key])}` : [],
	);
	return [FIELDS[key].description, key === "jev" && JEV_HINT, said.length > 1 && `(${said.join("; ")})`]
		.filter(Boolean)
		.join(" ");
}

/** The words that a setting takes, where they are few. */
export function choicesOf(key: Key): string[] | undefined {
	const { type, enum: values, default: usual } = FIELDS[key];
	const choices = type === "boolean" ? ["on", "off"] : values?.map(String);
	return choices && (usual === undefined ? [...choices, DEFAULT] : choices);
}

function parseValue(key: Key, typed: string): unknown {
	const word = typed.toLowerCase();
	if (key === "model") return typed;
	if (FIELDS[key].type === "boolean" && /^(?:on|off|true|false)$/.test(word)) return word === "on" || word === "true";
	const [, figure, thousands] = word.match(/^(-?\d*\.?\d+)(k?)$/) ?? [];
	return figure ? Number(`${figure}e${thousands ? 3 : 0}`) : word;
}

/** Writes a value to the user's file. Where the branch has its own, that follows, or nothing would seem to happen. */
export async function changeSetting(
	services: Services,
	ctx: ExtensionContext,
	key: Key,
	typed: string,
): Promise<{ text: string; failed: boolean }> {
	if (key === "jev") return { text: JEV_HINT, failed: true };
	const value = typed.toLowerCase() === DEFAULT ? undefined : parseValue(key, typed);
	const fault = value === undefined ? undefined : checkSetting(key, value);
	const problem = fault ? `${fault}.` : await services.settings.save(ctx, { [key]: value });
	if (problem) return { text: problem, failed: true };
	const own = services.settings.layers.user[key] ?? DEFAULT_SETTINGS[key];
	if (key in services.state.branch(ctx).settings) services.state.store("steward-settings", { [key]: own });
	else if (key === "fold" && !own) services.state.store("steward-unfold", {});
	await services.settings.announce(ctx, "load");
	showFooter(services, ctx);
	const now = describeSetting(services, ctx, key);
	const overruled = now.value === showValue(key, own) ? "" : ` Here it is ${now.value} (${now.layer}).`;
	return { text: `Saved ${key}: ${showValue(key, own)}.${overruled}`, failed: false };
}

export const whereSaved = (): string => `Changes are saved to ${userSettingsPath()}.`;
