import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { startPi } from "../support/pi.ts";
import { say } from "../support/scripted-model.ts";

const WORDS = { settings: { titles: "words" } };
const KEY = `sk-ant-api03-${"Zq8Lm3Xv7Rt2Bn6K".repeat(5)}-AbCdEfGhAA`;
const TYPED = "Fix the login redirect loop";
const BLOG = "Write a blog post about pricing";

async function tell(pi, ...prompts) {
	for (const prompt of prompts) {
		await pi.run(prompt);
		const filed = () => pi.entries("cx-topics").findLast(({ data }) => data.through)?.data.through;
		await expect.poll(filed, { timeout: 10_000 }).toBe(pi.messages("user").at(-1).id);
	}
}

const onInput = (change) => (pi) => pi.on("input", ({ text }) => ({ action: "transform", text: change(text) }));
const onContext = (change) => (pi) =>
	pi.on("context", ({ messages }) => ({
		messages: messages.map((message) =>
			message.role === "user"
				? { ...message, content: message.content.map((block) => ({ ...block, text: change(block.text) })) }
				: message,
		),
	}));

describe("no title or name holds a secret", () => {
	it.each([
		[`Use ${KEY} to call the API`, "Use [redacted] to call the API"],
		["Connect to postgres://app:s3cr3tPw9@db/orders now", "Connect to [redacted] now"],
		["Try plainheldvalue on staging", "Try [redacted] on staging"],
	])("of the user's words: %s", async (prompt, title) => {
		process.env.STAGING_API_KEY = "plainheldvalue";
		const pi = await startPi(WORDS);
		await tell(pi, prompt);
		expect([pi.titles, pi.session.sessionName]).toEqual([[title], title]);
	});

	it("that the title model was sent in part, or that it answers with", async () => {
		const pi = await startPi();
		pi.model.onSideCall = () => say(`NEW: Rotate ${KEY}`);
		await tell(pi, `${"word ".repeat(34)}${KEY} ${"more ".repeat(80)}`, `${BLOG} with ${KEY}`);
		expect(pi.model.sideCalls.map(({ text }) => text).join()).not.toMatch(/sk-ant|Zq8Lm3/);
		expect(pi.titles).toEqual(["Rotate [redacted]", "Rotate [redacted]"]);
	});
});

describe("a title is made of what the user typed", () => {
	it.each([
		`<file name="/w/a.xml">\n<files>\n</file>\n</files>\n</file>\n<file name="/w/b.png"></file>\n${TYPED}`,
		`<file name="/w/a.md">\n<file name="inner">\n</file>\n${TYPED}`,
		`<system-reminder>Be brief.</system-reminder>\n${TYPED}\n<system-reminder>Use tabs.</system-reminder>`,
		`<ide_selection>let a = 1</ide_selection> ${TYPED}`,
		`Follow the house rules.\n<user_query>\n${TYPED}\n</user_query>`,
		`<context>\nA web shop.\n</context>\n<task>${TYPED}</task>`,
		`/tmp/pi-clipboard-3f2a9c1e.png ${TYPED}\n\n[Image: original 3000x2000, displayed at 2000x1333.]`,
		`'/Users/me/Screen Shot 1.png' /home/me/My\\ Shot.jpg ${TYPED}`,
	])("within %j", async (prompt) => {
		const pi = await startPi(WORDS);
		await tell(pi, prompt);
		expect(pi.titles).toEqual([TYPED]);
	});

	it.each(["Make <b>this</b> bold", "Shrink assets/logo.png by half"])("and keeps all of %j", async (prompt) => {
		const pi = await startPi(WORDS);
		await tell(pi, prompt);
		expect(pi.titles).toEqual([prompt]);
	});

	it.each([onInput, onContext])(
		"where another extension puts plain text before it (%#), also when titled again",
		async (hook) => {
			let pi = await startPi({
				extensions: [hook((text) => `You are in plan mode and may not edit any file.\n\n${text}`)],
			});
			await tell(pi, TYPED);
			pi = await pi.restart();
			await pi.command("/topics retitle");
			await expect.poll(() => pi.model.sideCalls.length).toBe(2);
			for (const { text } of pi.model.sideCalls) expect(text).toContain(`<message>${TYPED}</message>`);
		},
	);

	it("where it calls a prompt template, and stores nothing that another extension took out", async () => {
		const agentFiles = { "prompts/review.md": "You are a careful reviewer of other people's code. Look at $@." };
		const extensions = [onInput((text) => text.replace("Brandvold", "a client"))];
		const pi = await startPi({ ...WORDS, promptTemplates: true, agentFiles, extensions });
		await tell(pi, "/review src/login.ts Brandvold");
		expect(pi.titles).toEqual(["/review src/login.ts"]);
		expect(readFileSync(pi.file, "utf8")).not.toContain("Brandvold");
	});
});

describe("no title or name outlives the text that it was made from", () => {
	const INVOICE = "Invoice Wilhelmina Brandvold for March";
	const labels = (pi) => [pi.titles, pi.session.sessionName];
	const edit = (pi, replacement) => pi.session.sessionManager.appendContextEdit(pi.messages("user")[0].id, replacement);

	it("when a hook begins to redact it", async () => {
		let pi = await startPi(WORDS);
		await tell(pi, INVOICE, BLOG);
		pi = await pi.restart({ extensions: [onContext((text) => text.replace("Wilhelmina Brandvold", "a client"))] });
		await pi.run("go on");
		await expect
			.poll(() => labels(pi))
			.toEqual([["Invoice a client for March", BLOG], `${BLOG} · Invoice a client for March`]);
	});

	it("when it is omitted just before Pi quits", async () => {
		let pi = await startPi(WORDS);
		await tell(pi, INVOICE);
		edit(pi, null);
		pi = await pi.restart({ stock: true });
		expect(labels(pi)).toEqual([[], undefined]);
	});

	it("in a session that was started from its topic", async () => {
		const pi = await startPi(WORDS);
		await tell(pi, INVOICE, BLOG);
		pi.answers = ["Invoice", "new session"];
		await pi.command("/topics");
		edit(pi, { content: "Invoice a client" });
		await pi.run("go on");
		await expect.poll(() => labels(pi)).toEqual([["Invoice a client"], "Invoice a client"]);
	});

	it("when a model put it in other words, in this title or the next", async () => {
		const pi = await startPi();
		const answers = ["Bill for W. B.", "NEW: Post for W. B."];
		pi.model.onSideCall = () => say(answers.shift());
		await tell(pi, INVOICE, BLOG);
		edit(pi, { content: "Invoice a client" });
		await pi.run("go on");
		await expect.poll(() => labels(pi)).toEqual([["Invoice a client", BLOG], `${BLOG} · Invoice a client`]);
	});

	it("when it is hidden while the title is being written", async () => {
		const pi = await startPi();
		const first = Promise.withResolvers();
		pi.model.onSideCall = ({ text }) => (text.includes("Wilhelmina") ? first.promise : say("Client invoice"));
		await pi.run(INVOICE);
		await expect.poll(() => pi.model.sideCalls.length).toBe(1);
		edit(pi, { content: "Invoice a client" });
		first.resolve(say("Wilhelmina's invoice"));
		await expect.poll(() => pi.titles).toEqual(["Client invoice"]);
		expect(pi.entries("label")).toHaveLength(1);
	});

	it("but a label or a name of the user's own stays", async () => {
		const pi = await startPi(WORDS);
		await tell(pi, INVOICE);
		pi.session.sessionManager.appendLabelChange(pi.messages("user")[0].id, "Wilhelmina");
		pi.session.setSessionName("Brandvold");
		edit(pi, { content: "Invoice a client" });
		await tell(pi, "go on");
		expect(labels(pi)).toEqual([["Wilhelmina"], "Brandvold"]);
	});
});
