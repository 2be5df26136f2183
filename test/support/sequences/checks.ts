// The promises that hold for every request, and after every step.
import assert from "node:assert/strict";
import { countTokens } from "../providers/parts.ts";
import { blocksOf } from "../scripted-model.ts";

/** What may rightly change messages that were already sent. */
const REWRITING = new Set([
	"compaction",
	"steward-fold",
	"steward-settings",
	"steward-drop",
	"steward-unfold",
	"context_edit",
]);
/** Beside the system prompt, the recent steps and room to answer, a window holds this share of the user's words. */
const WORDS_SHARE = 1 / 6;
/** In a window as small as this, a digest has room for little more than its frame. */
const TINY_WINDOW = 8192;
const ANSWER_ROOM = 5096;

const textsOf = (message) =>
	blocksOf(message)
		.flatMap((block) => block.text ?? [])
		.join("\n");

/** Without thinking, which has to stay out where it was made under a fold. */
const conversation = (messages) =>
	messages
		.filter(({ role }) => role !== "system")
		.map((message) =>
			message.role === "assistant"
				? { ...message, content: message.content.filter(({ type }) => type !== "thinking") }
				: message,
		);

export class RequestChecks {
	problems = [];
	/** The branch has changed by other means than growing. */
	moved = false;
	smallestWindow = Infinity;

	check(pi, request) {
		if (request.side) return;
		this.checkWords(pi, request);
		const branch = pi.session.sessionManager.getBranch();
		const since = branch.slice(branch.findIndex(({ id }) => id === this.lastLeaf) + 1);
		// Where a provider takes no system message in mid-conversation, Pi itself rewrites the first one.
		const isCause = (entry) => REWRITING.has(entry.customType ?? entry.type) || entry.message?.role === "system";
		if (request.rewrote && !this.moved && request.model === this.lastModel && !since.some(isCause))
			this.problems.push("a request did more than append");
		Object.assign(this, { lastLeaf: branch.at(-1).id, lastModel: request.model, moved: false });
	}

	/** Every prompt that the user has not dropped is there whole. Where they cannot all be, a paste may be cut, but not the line before it. */
	checkWords(pi, request) {
		const dropped = new Set(pi.entries("steward-drop").map(({ data }) => data.entry));
		const prompts = pi
			.messages("user")
			.filter(({ id }) => !dropped.has(id))
			.map(({ message }) => textsOf(message));
		// A paste that takes over half of a digest is cut before a pin or a written summary is given up.
		const summaries = pi.entries("compaction").filter(({ details }) => details?.steward?.written);
		const rivals = [...pi.entries("steward-pin"), ...pi.entries("steward-pin-file"), ...summaries];
		const share = WORDS_SHARE / (rivals.length ? 2 : 1);
		const room = this.smallestWindow * (this.smallestWindow > TINY_WINDOW ? share : WORDS_SHARE / 3);
		// So it is where the last step leaves the window too little.
		const left = pi.session.model.contextWindow - ANSWER_ROOM - request.tokens;
		const fit = countTokens(prompts.join("\n")) <= Math.min(room, left);
		const lost = prompts
			.map((words) => (fit ? words.trim() : words.split("\n")[0]))
			.find((words) => !request.texts.some((text) => text.includes(words)));
		if (lost) this.problems.push(`the request lacks ${fit ? "all of " : ""}"${lost.split("\n")[0]}"`);
	}
}

export async function checkRecall(pi) {
	const { session } = pi;
	const omitted = new Set(pi.entries("context_edit").map(({ targetId }) => targetId));
	for (const { id, message } of pi.entries("message")) {
		if (message.role === "system" || omitted.has(id)) continue;
		let recalled = "";
		for (let offset = 0; offset !== undefined; ) {
			const { content, details } = await session
				.getToolDefinition("recall")
				.execute("check", { entry: id, offset }, undefined, undefined, session.extensionRunner.createContext());
			[recalled, offset] = [recalled + (content[1]?.text ?? ""), details.nextOffset];
		}
		const exact = message.role === "user" || message.toolName === "look";
		assert.ok(
			exact ? recalled === textsOf(message) : recalled.includes(textsOf(message)),
			`entry ${id} is not recalled exactly`,
		);
	}
}

/** Switches off on a side branch, so that the sequence itself goes on undisturbed. */
export async function checkOff(pi) {
	const { sessionManager, extensionRunner } = pi.session;
	const leaf = sessionManager.getLeafId();
	if (!leaf) return;
	await pi.command("/jev off");
	const { messages } = sessionManager.buildSessionProjection();
	assert.deepEqual(conversation(await extensionRunner.emitContext(messages)), conversation(structuredClone(messages)));
	sessionManager.branch(leaf);
	// Pi resumes at the file's last entry, so the way back has to be on record.
	sessionManager.appendCustomEntry("check", {});
	await extensionRunner.emit({ type: "session_tree", newLeafId: sessionManager.getLeafId(), oldLeafId: null });
}
