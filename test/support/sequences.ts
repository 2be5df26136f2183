// Drives real Pi through a seeded random sequence of what users and providers do, and checks the promises after each step.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { startPi } from "./pi.ts";
import { moduleText, seeded } from "./project.ts";
import { cleanUp, resetEnvironment } from "./sandbox.ts";
import { blocksOf, call, failWith, hang, PRICES, parallel, say } from "./scripted-model.ts";
import { FAILURES, startJev } from "./stand-in-jev.ts";

const { default: steward } = await import("../../src/index.ts");

const STEPS = 14;
// Small windows and dear cache reads, so that a few steps reach folds, backstops and overflows.
const cost = { ...PRICES, cacheRead: 2 };
const MODELS = [
	{ contextWindow: 56_000, cost },
	{ id: "small", contextWindow: 32_768, cost },
	{ id: "large", contextWindow: 200_000, cost },
];
const look = {
	name: "look",
	label: "look",
	description: "Look at a module",
	parameters: { type: "object" },
	execute: async (_id, { n, functions }) => ({
		content: [{ type: "text", text: `${moduleText(n, functions)}😀 字` }],
		details: {},
		isError: n % 11 === 0,
	}),
};

const ACTIONS = {
	async work(run) {
		const replies = Array.from({ length: 1 + run.random(7) }, () => run.look());
		await run.prompt(
			replies.map((reply) => (run.random(3) ? reply : { ...reply, thinking: "Let me look.", text: "Looking." })),
		);
	},
	parallel: (run) => run.prompt([parallel(...Array.from({ length: 2 + run.random(5) }, () => run.look())), run.look()]),
	edit: (run) =>
		run.prompt([
			call("write", { path: "a.ts", content: moduleText(run.random(99), 5) }),
			call("edit", { path: "a.ts", edits: [{ oldText: run.pick(["// Revision", "absent"]), newText: "// Changed" }] }),
		]),
	abort: (run) => run.prompt([run.look(), () => void run.pi.session.abort() ?? hang()]),
	retry: (run) => run.prompt([run.look(), failWith("529 overloaded"), run.look()]),
	error: (run) => run.prompt([run.look(), failWith("400 invalid request")]),
	overflow: (run) =>
		run.prompt([
			run.look(),
			run.random(2) ? failWith("prompt is too long: 999999 tokens > 1000 maximum") : run.look(700),
			run.look(),
		]),
	askToCompact: (run) =>
		run.prompt([
			run.look(),
			call("compact_context", run.pick([{}, { notes: "My notes." }, { instructions: "the API" }])),
			run.look(),
		]),
	compact: ({ pi }) =>
		pi.session.compact().catch((error) => assert.match(error.message, /too small|Already compacted|cancelled/)),
	switchModel: (run) => run.pi.setModel(run.pick(["scripted", "small", "large"])),
	async tree(run) {
		const target = run.pick([
			...run.pi.messages("user"),
			...run.pi.messages("assistant").filter(({ message }) => message.stopReason === "stop"),
		]);
		if (target) await run.pi.session.navigateTree(target.id);
	},
	async fork(run) {
		const target = run.pick(run.pi.messages("user").slice(1));
		if (target) await run.pi.runtime.fork(target.id);
	},
	reload: ({ pi }) => pi.session.reload(),
	resume: (run) => run.restart(),
	cutFile: (run) =>
		run.restart((file) => {
			const bytes = readFileSync(file);
			const lastLine = bytes.lastIndexOf(10, -2);
			writeFileSync(file, bytes.subarray(0, lastLine + 1 + run.random(bytes.length - lastLine - 2)));
		}),
	command: (run) =>
		run.pi.command(
			run.pick([
				"/jev on",
				"/jev on history",
				"/jev local",
				"/jev off",
				"/jev buffer 0",
				"/jev buffer 2",
				"/jev threshold 0.3",
				"/jev cache off",
				"/rejev",
				"/context fold",
				"/context",
				"/topics retitle",
			]),
		),
	async jevFails(run) {
		const failure = FAILURES[run.pick([...Object.keys(FAILURES), "none", "none"])];
		run.jev.fail = () => failure;
		await run.pi.command("/jev on");
	},
};
const WEIGHTED = [...Object.keys(ACTIONS), ...Array(5).fill("work"), "parallel", "parallel", "command"];
/** What may rightly change messages that were already sent. */
const REWRITING = new Set(["compaction", "steward-fold", "steward-settings", "context_edit"]);

const textsOf = (message) =>
	blocksOf(message)
		.flatMap((block) => block.text ?? [])
		.join("\n");
const conversation = (messages) => messages.filter(({ role }) => role !== "system");

class Run {
	log = [];
	problems = [];
	prompts = 0;
	moved = false;

	constructor(seed) {
		this.random = seeded(seed);
	}

	pick(options) {
		return options[this.random(options.length || 1)];
	}

	look(functions = 3 + this.random(45)) {
		return call("look", { n: this.random(1000), functions });
	}

	prompt(replies) {
		return this.pi.run(`Request ${++this.prompts}: keep rule${this.random(1e6)} in mind, 请记住 😀`, [
			...replies,
			say("That is done."),
		]);
	}

	async restart(damage) {
		if (!this.pi.messages("assistant").length) return;
		await this.pi.quit();
		damage?.(this.pi.file);
		this.problems.push(...this.pi.faults);
		this.pi = await this.pi.restart();
	}

	checkRequest(request) {
		if (request.side) return;
		const branch = this.pi.session.sessionManager.getBranch();
		const lost = this.pi
			.messages("user")
			.map(({ message }) => textsOf(message))
			.filter((words) => !request.texts.some((text) => text.includes(words)));
		if (lost.length) this.problems.push(`the request lacks "${lost[0]}"`);
		const since = branch.slice(branch.findIndex(({ id }) => id === this.lastRequestLeaf) + 1);
		if (request.rewrote && !this.moved && !since.some((entry) => REWRITING.has(entry.customType ?? entry.type)))
			this.problems.push("a request did more than append");
		[this.lastRequestLeaf, this.moved] = [branch.at(-1).id, false];
	}

	async checkRecall() {
		const { session } = this.pi;
		const omitted = new Set(this.pi.entries("context_edit").map(({ targetId }) => targetId));
		for (const { id, message } of this.pi.entries("message")) {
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
	async checkOff() {
		const { sessionManager, extensionRunner } = this.pi.session;
		const leaf = sessionManager.getLeafId();
		if (!leaf) return;
		await this.pi.command("/jev off");
		const { messages } = sessionManager.buildSessionProjection();
		assert.deepEqual(
			conversation(await extensionRunner.emitContext(messages)),
			conversation(structuredClone(messages)),
		);
		sessionManager.branch(leaf);
		// Pi resumes at the file's last entry, so the way back has to be on record.
		sessionManager.appendCustomEntry("check", {});
		await extensionRunner.emit({ type: "session_tree", newLeafId: sessionManager.getLeafId(), oldLeafId: null });
	}

	async play() {
		process.env.JEV_TIMEOUT_MS = "60";
		this.jev = await startJev(({ type }) => (type === "noul" ? this.random(101) / 100 : undefined));
		this.pi = await startPi({
			inline: steward,
			jev: this.jev,
			settings: { jev: this.pick([[], ["history", "topics", "tools"]]) },
			models: MODELS,
			customTools: [look],
			expectFaults: true,
		});
		this.pi.model.onRequest = (request) => this.checkRequest(request);
		for (let step = 0; step < STEPS; step++) {
			const action = this.pick(WEIGHTED);
			this.log.push(action);
			this.moved ||= ["tree", "fork", "cutFile"].includes(action);
			await ACTIONS[action](this);
			await this.pi.session.waitForIdle();
			await this.checkRecall();
			await this.checkOff();
			assert.deepEqual([...this.problems, ...this.pi.faults], []);
		}
	}
}

/** Returns how much the sequence exercised. Throws where a promise was broken. */
export async function playSequence(seed) {
	const run = new Run(seed);
	try {
		await run.play();
		const count = (type) =>
			run.pi.session.sessionManager.getEntries().filter((entry) => (entry.customType ?? entry.type) === type).length;
		return {
			requests: run.pi.model.requests.length,
			folds: count("steward-fold"),
			compactions: count("compaction"),
			scans: count("steward-scores"),
		};
	} catch (error) {
		throw new Error(`Seed ${seed}, after ${run.log.join(", ")}: ${error.message}`, { cause: error });
	} finally {
		await cleanUp();
		resetEnvironment();
	}
}
