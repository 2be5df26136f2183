import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { ownWords } from "../../engine/topics/own-words.ts";
import { plainlyContinues } from "../../engine/topics/rules.ts";
import { firstWords } from "../../engine/topics/titles.ts";
import type { Item } from "../../engine/transcript/item.ts";
import { isClient, type Judge } from "../../judge/judge.ts";
import { lazily } from "../../lazily.ts";
import { isPriced, isVirtual } from "../../pi/chat-model.ts";
import { answeringModel } from "../../pi/model.ts";
import { billingOf } from "../../pi/prices/billing.ts";
import type { Services } from "../../runtime/services.ts";
import { topicStarts } from "../../runtime/topics.ts";
import { isOneShot } from "../../ui/notices.ts";
import { judgeMessage, type Outcome } from "./ask-jev.ts";
import { askTitleModel, isRefusal, type NoAnswer } from "./ask-model.ts";
import { readProgress, readWritten, writeTitle } from "./records.ts";
import { redact } from "./redact.ts";
import { typedItems } from "./typed.ts";

/** What to do about a message: `title` is still to be asked for where it is undefined. */
type Filing = { kind: Outcome; title?: string } | NoAnswer;

interface OpenTopic {
	id: string;
	start: number;
	title: string;
	messages: string[];
}

/** A title is worth a model call where someone will come back to read it, and the call does not tie up a local model. */
function usesModel(services: Services, ctx: ExtensionContext, withJev: boolean): boolean {
	const { titles } = services.settings.get(ctx);
	if (titles || withJev) return titles !== "words";
	const model = answeringModel(ctx, services.state.history(ctx));
	if (!model || isOneShot(ctx) || !ctx.sessionManager.getSessionFile()) return false;
	return isVirtual(model) || (isPriced(model) && billingOf(model) !== "free");
}

function topicBefore(
	services: Services,
	ctx: ExtensionContext,
	items: readonly Item[],
	index: number,
): OpenTopic | undefined {
	const start = topicStarts(services, ctx).findLast((each) => each < index);
	const id = items[start ?? -1]?.id;
	if (start === undefined || !id) return undefined;
	return {
		id,
		start,
		title: ctx.sessionManager.getLabel(id) ?? "",
		messages: items.slice(start, index).map(ownWords).filter(Boolean),
	};
}

async function decideWithJev(judge: Judge, ctx: ExtensionContext, topic: OpenTopic, words: string): Promise<Filing> {
	const client = await judge.open(ctx, "topics");
	const verdict = isClient(client) ? await judgeMessage(client, topic.title, topic.messages, words) : client;
	if (typeof verdict === "string") return { kind: verdict };
	judge.report(ctx, verdict);
	return {
		refused: verdict.kind === "malformed" || verdict.kind === "too-large" || isRefusal(verdict.status, verdict.body),
	};
}

/** Titles a message with its own first words, if its label is still `askedOn`. */
export async function titleFromWords(
	services: Services,
	ctx: ExtensionContext,
	id: string,
	askedOn: string | undefined,
): Promise<void> {
	const wordsNow = (): string => ownWords(typedItems(services, ctx)[services.state.history(ctx).indexOf(id)]);
	const words = wordsNow();
	const [clean = ""] = await redact(services, ctx, [words]);
	if (wordsNow() === words) writeTitle(services, ctx, id, askedOn, firstWords(clean));
}

/** Files one message. Returns false where a call failed in a way that makes it worth asking again later. */
async function fileMessage(
	services: Services,
	judge: Judge,
	ctx: ExtensionContext,
	index: number,
	isCurrent: () => boolean,
): Promise<boolean> {
	const items = typedItems(services, ctx);
	const id = items[index]?.id ?? "";
	const words = ownWords(items[index]);
	if (!words || ctx.sessionManager.getLabel(id)) return true;
	const topic = topicBefore(services, ctx, items, index);
	const withJev = judge.ready(ctx, "topics");
	const withModel = usesModel(services, ctx, withJev);

	const byWords = async (open: OpenTopic): Promise<Filing> => {
		const { sharesWords } = await lazily(() => import("../../engine/topics/shared-words.ts"));
		return { kind: sharesWords(items, open.start, index) ? "same" : "new", title: "" };
	};
	let filing: Filing;
	if (!topic) filing = { kind: "new" };
	else if (withJev) filing = await decideWithJev(judge, ctx, topic, words);
	else if (plainlyContinues(items, topic.start, index)) filing = { kind: "same" };
	else if (withModel) {
		filing = await askTitleModel(services, ctx, "judge", words, topic);
		if ("refused" in filing && filing.refused) filing = await byWords(topic);
	} else filing = await byWords(topic);
	if (!isCurrent()) return false;
	if ("refused" in filing) return filing.refused;
	const rewritten = filing.kind === "retitle" ? topic : undefined;
	if (filing.kind === "same" || (rewritten && readWritten(ctx).titles.get(rewritten.id) !== rewritten.title))
		return true;

	const answer =
		filing.title === undefined && withModel
			? await askTitleModel(services, ctx, rewritten ? "retitle" : "title", words, rewritten)
			: filing;
	if (!isCurrent()) return false;
	if ("refused" in answer && !answer.refused) return false;
	const title = "refused" in answer ? "" : (answer.title ?? "");
	if (rewritten) writeTitle(services, ctx, rewritten.id, rewritten.title, title);
	else if (title) writeTitle(services, ctx, id, undefined, title);
	else await titleFromWords(services, ctx, id, undefined);
	return isCurrent();
}

function hasSamePrompts(then: readonly Item[], now: readonly Item[], through: number): boolean {
	return then.every((item, at) => at > through || item.role !== "user" || now[at]?.text === item.text);
}

/** Files the user's messages in order, from the progress on. `isLive` turns false when the pass has been superseded. */
export async function runPass(
	services: Services,
	judge: Judge,
	ctx: ExtensionContext,
	isLive: () => boolean,
): Promise<void> {
	// Without a record of the start, a reload during the first call would take this for an older conversation.
	if (isLive() && readProgress(services, ctx) === undefined)
		services.state.store("cx-topics", { install: "first message" });
	while (isLive()) {
		const { items, seen } = services.state.history(ctx);
		const from = readProgress(services, ctx) ?? 0;
		const index = items.findIndex((item, at) => at >= from && at < seen && item.role === "user");
		const through = items[index]?.id;
		if (!through) return;
		const isHere = (): boolean => isLive() && services.state.history(ctx).indexOf(through) === index;
		const isCurrent = (): boolean => isHere() && hasSamePrompts(items, services.state.history(ctx).items, index);
		if (await fileMessage(services, judge, ctx, index, isCurrent)) services.state.store("cx-topics", { through });
		// Where something was hidden during the call, the message is filed again from what is left.
		else if (!isHere() || isCurrent()) return;
	}
}
