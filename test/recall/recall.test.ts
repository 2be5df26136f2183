import { describe, expect, it } from "vitest";
import { startPi } from "../support/pi.ts";
import { markerOf, modulePath, moduleText, PIXEL } from "../support/project.ts";
import { call } from "../support/scripted-model.ts";

describe("recall", () => {
	it("finds folded and compacted text by words, identifier or path, and returns the original exactly", async () => {
		const pi = await startPi();
		await pi.workUntilFold();
		await pi.session.compact();
		const entry = pi.messages("toolResult")[2].id;
		const identifier = moduleText(3).match(/function (\w+)/)[1];
		for (const query of ["revision notes quota 7039", identifier, modulePath(3)]) {
			const { details, text } = await pi.use("recall", { query });
			expect(details.entries.slice(0, 2)).toContain(entry);
			expect(text).toContain(`[${entry}] read ${modulePath(3)}`);
		}
		expect((await pi.use("recall", { query: "quota 7039" })).text).toContain(markerOf(3));
		expect((await pi.use("recall", { entry: `[${entry}]` })).content[1].text).toBe(moduleText(3));
	});

	it.each([
		["数据库连接池的大小应该改成二十", "连接池"],
		["決済の再試行は三回までにしてください", "再試行"],
		["대시보드의 차트가 깨져 보입니다", "차트"],
		["La migración de la tabla falló anoche", "migracion"],
		["Кэш нужно очищать каждую ночь", "кэш"],
		["ปรับขนาดฐานข้อมูลให้เล็กลง", "ฐานข้อมูล"],
		["Rename parseHttpHeader before the release", "http header"],
		["The operator ?.[ broke the build", "?.["],
	])("finds %s by %s", async (said, query) => {
		const pi = await startPi();
		await pi.run("Something else entirely");
		await pi.run(said);
		const { details, text } = await pi.use("recall", { query });
		expect(details.entries).toEqual([pi.messages("user")[1].id]);
		expect(text).toContain(said);
	});

	it("pages a long entry without losing or splitting a character", async () => {
		const pi = await startPi();
		const original = `${"𠮷野家 and 😀 line\n".repeat(6000)}end`;
		await pi.run(original);
		const entry = pi.messages("user")[0].id;
		const pages = [];
		for (let offset = 0; offset !== undefined; ) {
			const { content, details } = await pi.use("recall", { entry, offset });
			pages.push(content[1].text);
			offset = details.nextOffset;
		}
		expect(pages.length).toBeGreaterThan(2);
		expect(pages.join("")).toBe(original);
	});

	it("returns images, and what a write wrote", async () => {
		const pi = await startPi({ files: { "shot.png": Buffer.from(PIXEL, "base64") } });
		await pi.run("Look", [
			call("read", { path: "shot.png" }),
			call("write", { path: "a.txt", content: 'one "line"\n\ttwo' }),
		]);
		const [shot, write] = pi.messages("toolResult");
		expect((await pi.use("recall", { entry: shot.id })).content.at(-1)).toEqual(shot.message.content.at(-1));
		expect((await pi.use("recall", { entry: write.id })).text).toContain('one "line"\n\ttwo');
	});

	it("never returns !! output, but does return ! output", async () => {
		const pi = await startPi();
		await pi.run("hello");
		await pi.session.executeBash("echo private-$((6*7))", undefined, { excludeFromContext: true });
		await pi.session.executeBash("echo public-$((6*7))");
		const [hidden] = pi.messages("bashExecution");
		expect((await pi.use("recall", { query: "private 42" })).text).toContain("public-42");
		expect((await pi.use("recall", { entry: hidden.id })).isError).toBe(true);
		await pi.use("quoted", { entry: hidden.id });
		await pi.workUntilFold();
		expect(pi.model.requests.filter(({ text }) => text.includes("private-"))).toEqual([]);
	});

	it("stays on the branch, and says what is wrong with a bad call", async () => {
		const pi = await startPi();
		await pi.run("hello");
		const fork = pi.messages("assistant")[0].id;
		await pi.run("The zeppelin plan");
		const entry = pi.messages("user")[1].id;
		await pi.session.navigateTree(fork);
		expect((await pi.use("recall", { query: "zeppelin" })).text).toContain("Nothing on this branch matches");
		expect((await pi.use("recall", { entry })).text).toContain("There is no entry");
		expect((await pi.use("recall", {})).text).toContain("Give either query");
		expect((await pi.use("recall", { entry: fork, offset: 999 })).text).toContain("past the end");
	});
});
