import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, it } from "vitest";
import { PACKAGE_ROOT } from "./support/sandbox.ts";

const SOURCE = join(PACKAGE_ROOT, "src");
const SHARED = { core: ["core"], session: ["core", "session"] };
const files = readdirSync(SOURCE, { recursive: true })
	.filter((file) => file.endsWith(".ts") && file !== "index.ts")
	.map((file) => {
		const text = readFileSync(join(SOURCE, file), "utf8");
		return {
			file,
			text,
			folder: file.split(sep)[0],
			imports: [...text.matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, name]) => name),
		};
	});

it("has features that import core, session and judge, and never each other", () => {
	const strays = files.flatMap(({ file, folder, imports }) => {
		const allowed = SHARED[folder] ?? ["core", "session", "judge", folder];
		const folderOf = (name) => relative(SOURCE, join(SOURCE, dirname(file), name)).split(sep)[0];
		return imports
			.filter((name) => name.startsWith(".") && !allowed.includes(folderOf(name)))
			.map((name) => `${file} → ${name}`);
	});
	expect([files.length > 50, strays]).toEqual([true, []]);
});

it("has a core with no Pi, clock, files or network", () => {
	const core = files.filter(({ folder }) => folder === "core");
	expect(new Set(core.flatMap(({ imports }) => imports.filter((name) => !name.startsWith("."))))).toEqual(
		new Set(["stemmer", "stopword", "stopwords-en/stopwords-en.json"]),
	);
	expect(
		core
			.filter(({ text }) => /Date\.now|new Date\(\)|performance\.|process\.|fetch\(|Math\.random/.test(text))
			.map(({ file }) => file),
	).toEqual([]);
});

it("reaches a decision model only from the judge", () => {
	expect(
		files
			.filter(({ text, folder }) => folder !== "judge" && /\.classify\(|[^\w.]fetch\(/.test(text))
			.map(({ file }) => file),
	).toEqual([]);
});
