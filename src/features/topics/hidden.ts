// No title or session name of ours outlives text that it may have been made from.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazily } from "../../lazily.ts";
import { hiddenBy, outdatedLabels } from "../../pi/titles.ts";
import type { Services } from "../../runtime/services.ts";
import { nameSession, readWritten, writeTitle } from "./records.ts";

/** Keeps a topic's place for the moment that it takes to redact what is left of its first message. */
const UNTITLED = "(untitled)";

export class HidingWatch {
	private readonly services: Services;
	private checkedUpTo: string | null = null;

	constructor(services: Services) {
		this.services = services;
	}

	/** Cheap where nothing has been hidden since the last call. The titles go at once; the promise is of their successors. */
	async check(ctx: ExtensionContext): Promise<void> {
		const { services } = this;
		if (!this.hasNewHiding(ctx)) return;
		const { sessionManager } = ctx;
		const history = services.state.history(ctx);
		const { titles } = readWritten(ctx);
		const outdated = outdatedLabels(sessionManager.getEntries(), history).filter(
			(id) => titles.get(id) === sessionManager.getLabel(id),
		);
		if (!outdated.length) return;
		const gone = outdated.filter((id) => history.items[history.indexOf(id)]?.role === "hidden");
		const left = outdated.filter((id) => !gone.includes(id));
		for (const id of gone) services.pi.setLabel(id, undefined);
		for (const id of left) writeTitle(services, ctx, id, titles.get(id), UNTITLED);
		nameSession(services, ctx);
		const { titleFromWords } = await lazily(() => import("./pass.ts"));
		for (const id of left) await titleFromWords(services, ctx, id, UNTITLED);
	}

	private hasNewHiding({ sessionManager }: ExtensionContext): boolean {
		const { checkedUpTo } = this;
		this.checkedUpTo = sessionManager.getLeafId();
		let entry = sessionManager.getLeafEntry();
		while (entry && entry.id !== checkedUpTo) {
			if (hiddenBy(entry).length) return true;
			entry = sessionManager.getEntry(entry.parentId ?? "");
		}
		return false;
	}
}
