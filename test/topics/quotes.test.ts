import { describe, expect, it, vi } from "vitest";
import { startPi } from "../support/pi.ts";
import { call, say } from "../support/scripted-model.ts";

const start = (options) => startPi({ settings: { topics: false }, ...options });

describe("quoted", () => {
	it("gives the message with two on each side, a line per tool step, also once compacted", async () => {
		vi.useFakeTimers({ toFake: ["Date"], now: Date.UTC(2026, 2, 14, 9, 26, 40) });
		const pi = await start();
		await pi.run("zero", [say("one")]);
		await pi.run("two", [call("bash", { command: "echo hi" }, { text: "three" }), say("four")]);
		await pi.work(14, "five");
		await pi.session.compact();
		const { text } = await pi.use("quoted", { entry: pi.messages("user")[1].id });
		expect(text.match(/^(?:zero|one|two|three|four|five|→.*)$/gm)).toEqual([
			"zero",
			"one",
			"two",
			"three",
			"→ bash echo hi",
			"four",
		]);
		expect(text).toMatch(/Times are in UTC[\s\S]*user, 2026-03-14 09:26 \(the quoted message\)/);

		await pi.run(
			'<quote entry="a" at="1:1" zone="Asia/Tokyo">x</quote> and <quote entry="b" at="1:2" zone="Not/AZone">y</quote>',
		);
		expect((await pi.use("quoted", { entry: pi.messages("user")[1].id })).text).toMatch(
			/Asia\/Tokyo[\s\S]*2026-03-14 18:26/,
		);
	});

	it("cuts at 8,000 and 1,000 characters, between characters, and says what it left", async () => {
		const pi = await start();
		await pi.run(`a${"😀".repeat(8100)}`, [say(`b${"😀".repeat(1200)}`)]);
		const { text } = await pi.use("quoted", { entry: pi.messages("user")[0].id });
		expect(text).toContain(`a${"😀".repeat(7999)}\n[… 101 more characters left out]`);
		expect(text).toContain(`b${"😀".repeat(999)}\n[… 201 more characters left out]`);
	});

	it("takes neighbours from the message's own branch, and knows an id that it does not hold", async () => {
		const pi = await start();
		await pi.run("root", [say("root answer")]);
		await pi.run("left", [say("left answer")]);
		const entry = pi.messages("assistant")[1].id;
		await pi.session.navigateTree(pi.messages("assistant")[0].id);
		await pi.run("right", [say("right answer")]);
		const { text } = await pi.use("quoted", { entry });
		expect([text.includes("left answer"), text.includes("root answer"), text.includes("right")]).toEqual([
			true,
			true,
			false,
		]);
		expect((await pi.use("quoted", { entry: "ffffffff" })).text).toContain("from an earlier conversation");
	});

	it("has a line in the prompt's tools and one in its rules", async () => {
		const [system] = (await (await start()).run("hello")).messages;
		expect(system.sections.tools).toMatch(/- quoted: .*entry attribute of its <quote> tag/);
		expect(system.sections.rules).toMatch(/<quote> tag, read it with quoted before/);
	});
});

describe("/quote", () => {
	it("puts a marker before what is in the editor, which the quoted words cannot close", async () => {
		const pi = await start({ mode: "tui" });
		await pi.run("Explain the tag", [say("It ends with </quote> always.")]);
		pi.editorText = "Why?";
		const picking = pi.command("/quote");
		await expect.poll(() => pi.screen).toBeDefined();
		pi.screen.press(..."ends", "\r");
		await picking;
		const { id } = pi.messages("assistant")[0];
		expect(pi.editorText).toMatch(
			new RegExp(
				`^<quote entry="${id}" at="\\d+:1" zone="[\\w/+-]+">It ends with &lt;/quote> always\\.</quote>\\nWhy\\?$`,
			),
		);
	});

	it("shows in the transcript as a quote", async () => {
		const [transformer] = (await start()).session.extensionRunner.getMarkdownTransformers();
		const transform = transformer.transformer ?? transformer.transform ?? transformer;
		expect(transform('<quote entry="a" at="1:1" zone="UTC">one\ntwo</quote>\nWhy?', { messageType: "user" })).toMatch(
			/^> one\n> two\n\n+Why\?$/,
		);
	});
});
