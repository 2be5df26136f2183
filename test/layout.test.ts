// The rules of docs/contributing.md that a program can check.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { describe, expect, it } from "vitest";
import { PACKAGE_ROOT } from "./support/sandbox.ts";

const SOURCE = join(PACKAGE_ROOT, "src");
const files = readdirSync(SOURCE, { recursive: true })
	.filter((file) => file.endsWith(".ts"))
	.map((file) => {
		const text = readFileSync(join(SOURCE, file), "utf8");
		const imports = [...text.matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, name]) => name);
		const [first, second] = file.split(sep);
		return {
			file,
			code: text.replace(/^\s*(?:\/\/|\/\*|\* ).*$/gm, ""),
			layer: first,
			feature: first === "features" ? second : undefined,
			libraries: imports.filter((name) => !name.startsWith(".")),
			own: imports.filter((name) => name.startsWith(".")).map((name) => join(dirname(file), name)),
		};
	});
const byName = new Map(files.map((source) => [source.file, source]));
const engine = files.filter(({ layer }) => layer === "engine");
const matching = (sources, pattern) =>
	sources.flatMap(({ file, code }) => [...code.matchAll(pattern)].map(([found]) => `${file}: ${found}`));
const importsWhere = (isStray) =>
	files.flatMap((from) =>
		from.own.filter((to) => byName.has(to) && isStray(from, byName.get(to))).map((to) => `${from.file} → ${to}`),
	);

describe("imports", () => {
	/** A layer may import those of its own rank and of lower ones. */
	const RANKS = {
		engine: 0,
		"lazily.ts": 1,
		settings: 1,
		secrets: 2,
		pi: 3,
		ui: 4,
		runtime: 5,
		judge: 5,
		memory: 6,
		features: 7,
		cli: 8,
		"index.ts": 9,
		"load.ts": 10,
	};

	it("go one way between layers", () => {
		expect(files.filter(({ layer }) => !(layer in RANKS))).toEqual([]);
		expect(importsWhere((from, to) => RANKS[to.layer] > RANKS[from.layer])).toEqual([]);
	});

	it("never go from one feature to another", () => {
		expect(importsWhere((from, to) => from.feature && to.feature && from.feature !== to.feature)).toEqual([]);
	});

	it("take turns, where a running Pi makes them on first use", () => {
		const inPi = files.filter(({ layer }) => layer !== "cli" && layer !== "load.ts");
		expect(matching(inPi, /(?<!lazily\(\s*\(\) =>\s*)import\("\.[^"]+"\)/g)).toEqual([]);
	});

	it("form no cycle", () => {
		const cleared = new Set();
		const cycleFrom = (file, path) => {
			if (path.includes(file)) return [[...path.slice(path.indexOf(file)), file].join(" → ")];
			if (cleared.has(file)) return [];
			cleared.add(file);
			return (byName.get(file)?.own ?? []).flatMap((next) => cycleFrom(next, [...path, file]));
		};
		expect(files.flatMap(({ file }) => cycleFrom(file, []))).toEqual([]);
	});
});

describe("the engine", () => {
	it("has no host, clock, disk or network", () => {
		expect(engine.flatMap(({ libraries }) => libraries).filter((name) => /^node:|^@earendil-works/.test(name))).toEqual(
			[],
		);
		expect(matching(engine, /Date\.now|new Date\(\)|performance\.|process\.|\bfetch\(|Math\.random/g)).toEqual([]);
	});

	it("knows no tool by its name or its arguments", () => {
		expect(matching(engine, /"(?:bash|powershell|grep|find|ls|apply_patch|todo)"|\bargs\.\w+|name [!=]== "/g)).toEqual(
			[],
		);
	});
});

it("keeps nothing mutable at module level", () => {
	const emptyCollection =
		/^(?:export )?const \w+(?::[^=\n]+)? = (?:new (?:Weak)?(?:Map|Set)(?:<.*>)?\(\)|\[\]|\{\});/gm;
	expect([...matching(files, /^(?:export )?(?:let|var) \w+/gm), ...matching(files, emptyCollection)]).toEqual([]);
});

it("declares one thing a line", () => {
	expect(matching(files, /\b(?:const|let) \[[^\]\n]*\] = \[.*\];/g)).toEqual([]);
});

it("reaches a decision model only from the judge", () => {
	expect(
		matching(
			files.filter(({ layer }) => layer !== "judge"),
			/\.classify\(|[^\w.]fetch\(/g,
		),
	).toEqual([]);
});
