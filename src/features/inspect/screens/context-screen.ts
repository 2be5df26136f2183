// The frame of `/context` in the terminal: its tabs, its keys, and the question before a rewrite.
import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { type Component, matchesKey, type TUI, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { clamp } from "../../../engine/lists.ts";
import type { Item } from "../../../engine/transcript/item.ts";
import { foldNow } from "../../../runtime/fold-now.ts";
import { folds } from "../../../runtime/fold-switch.ts";
import { showFooter } from "../../../runtime/footer.ts";
import type { Services } from "../../../runtime/services.ts";
import { frame } from "../../../ui/picker.ts";
import type { ItemAction } from "../actions/action.ts";
import { drop } from "../actions/drop.ts";
import { pin, unpin } from "../actions/pin.ts";
import { restore } from "../actions/restore.ts";
import { isPinned } from "../items/rows.ts";
import { renderCache } from "../pages/cache.ts";
import { digestText, noteText } from "../pages/digest.ts";
import { renderOverview } from "../pages/overview.ts";
import type { Layout } from "../pages/words.ts";
import { Browser } from "./browser.ts";
import { Page, type Tab } from "./tab.ts";

const TABS = ["Overview", "Largest", "Folded", "Digest", "Note", "Cache"] as const;
export type TabName = (typeof TABS)[number];
/** Where the user wants to go from here. */
export type Exit = "settings" | undefined;

/** Rows that the frame, the tabs, the help line and Pi's footer take. */
const CHROME = 9;
const HEIGHT = { least: 10, most: 36 };

export class ContextScreen implements Component {
	/** Keeps Pi's own scrolling off the paging keys. */
	readonly capturesViewportInput = true;
	private readonly services: Services;
	private readonly ctx: ExtensionContext;
	private readonly tui: TUI;
	private readonly theme: Theme;
	private readonly close: (exit: Exit) => void;
	private name: TabName;
	private tab: Tab;
	private notice = "";
	/** What `y` would do. */
	private asked?: () => string;

	constructor(
		services: Services,
		ctx: ExtensionContext,
		name: TabName,
		tui: TUI,
		theme: Theme,
		close: (exit: Exit) => void,
	) {
		this.services = services;
		this.ctx = ctx;
		this.tui = tui;
		this.theme = theme;
		this.close = close;
		this.name = name;
		this.tab = this.open();
	}

	private open(): Tab {
		const { services, ctx, theme } = this;
		const layout = (width: number, height: number): Layout => ({
			width,
			height,
			paint: (color, text) => theme.fg(color, text),
		});
		const host = { services, ctx, theme, redraw: () => this.tui.requestRender() };
		switch (this.name) {
			case "Overview": {
				const keys = [...(folds(services, ctx) ? ["f fold now"] : []), "s settings"];
				return new Page((width, height) => renderOverview(services, ctx, layout(width, height)), keys);
			}
			case "Largest":
				return new Browser(host, "largest");
			case "Folded":
				return new Browser(host, "folded");
			case "Digest":
				return new Page(() => digestText(services, ctx));
			case "Note":
				return new Page(() => noteText(services, ctx));
			case "Cache":
				return new Page((width, height) => renderCache(services, ctx, layout(width, height)));
		}
	}

	private turn(by: number): void {
		this.name = TABS.at((TABS.indexOf(this.name) + by) % TABS.length) as TabName;
		this.tab = this.open();
	}

	private actionFor(data: string, index: number): ItemAction | undefined {
		const history = this.services.state.history(this.ctx);
		if (matchesKey(data, "p")) return isPinned(history, history.items[index] as Item) ? unpin : pin;
		if (matchesKey(data, "d")) return drop;
		return matchesKey(data, "r") ? restore : undefined;
	}

	private begin(action: ItemAction, index: number): void {
		const { services, ctx } = this;
		const plan = action(services, ctx, index);
		if ("refusal" in plan) this.notice = plan.refusal;
		else if (!plan.warning) this.finish(plan.carryOut);
		else {
			this.notice = `${plan.warning.question}\n${plan.warning.cost}`;
			this.asked = plan.carryOut;
		}
	}

	private finish(carryOut: () => string): void {
		this.notice = carryOut();
		showFooter(this.services, this.ctx);
	}

	private handleCommand(data: string): void {
		const { services, ctx, tab } = this;
		const action = tab.item === undefined ? undefined : this.actionFor(data, tab.item);
		if (matchesKey(data, "q")) this.close(undefined);
		else if (matchesKey(data, "tab") || matchesKey(data, "right")) this.turn(1);
		else if (matchesKey(data, "shift+tab") || matchesKey(data, "left")) this.turn(-1);
		else if (action && tab.item !== undefined) this.begin(action, tab.item);
		else if (this.name === "Overview" && matchesKey(data, "s")) this.close("settings");
		else if (this.name === "Overview" && matchesKey(data, "f")) {
			this.notice = foldNow(services, ctx);
			this.tab = this.open();
		} else tab.handleInput(data);
	}

	handleInput(data: string): void {
		const { asked, tab } = this;
		this.notice = "";
		this.asked = undefined;
		if (asked) {
			if (matchesKey(data, "y")) this.finish(asked);
		} else if (matchesKey(data, "escape") || matchesKey(data, "ctrl+c")) {
			if (!tab.back?.()) this.close(undefined);
		} else if (tab.isTyping) tab.handleInput(data);
		else this.handleCommand(data);
		this.tui.requestRender();
	}

	invalidate(): void {}

	render(width: number): string[] {
		const { theme } = this;
		const inner = Math.max(10, width - 2);
		const height = clamp(this.tui.terminal.rows - CHROME, HEIGHT.least, HEIGHT.most);
		const notice = this.notice ? wrapTextWithAnsi(this.notice, inner).map((line) => theme.fg("warning", line)) : [];
		// A notice covers the last rows, so that the list above it stays where it is.
		const room = Math.max(1, height - notice.length);
		const body = this.tab.render(inner, height).slice(0, room);
		const tabs = TABS.map((name) =>
			name === this.name ? theme.bold(theme.fg("accent", `[${name}]`)) : theme.fg("muted", ` ${name} `),
		);
		const lines = [
			`${theme.bold("Context")}  ${tabs.join(" ")}`,
			"",
			...body,
			...new Array<string>(room - body.length).fill(""),
			...notice,
			theme.fg("dim", this.asked ? "y yes · any other key no" : this.tab.help),
		];
		return frame(
			lines.map((line) => ` ${line}`),
			width,
			theme,
		);
	}
}
