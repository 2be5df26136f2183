// Seeded sessions on real files with Pi's real tools. TRUTH_SEEDS=2000 runs more of them.
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { passagesIn } from "../support/digests.ts";
import { seeded } from "../support/project.ts";
import { cleanUp, scratch, writeFiles } from "../support/sandbox.ts";
import { call, parallel } from "../support/scripted-model.ts";
import {
	bash,
	commitAll,
	edit,
	expectTruePassages,
	fillers,
	GIT,
	read,
	remoteTools,
	start,
	textOnDisk,
} from "./support.ts";

const SEEDS = Number(process.env.TRUTH_SEEDS ?? 15);
const timeout = 60_000 + SEEDS * 5000;
const PATHS = ["a.ts", "lib/b.ts"];
/** Lines that recur, that only a loose match finds, and that look like a digest's frame. */
const COMMON = [
	"",
	"",
	"}",
	"\treturn total;",
	"\tif (total > limit) throw new RangeError('over the limit');",
	"\tif (total > limit) throw new RangeError('over the limit');",
	"// it’s “so” — really  ",
	"/// </summary>",
	"```",
];
const plainly = (text) => text.replace(/[“”]/g, '"').replaceAll("’", "'").replaceAll("—", "-").replace(/ +$/gm, "");

/** Makes up the steps of one session, each from what the files hold at that moment. */
class Author {
	serial = 0;

	constructor(seed, folder) {
		this.random = seeded(seed);
		this.folder = folder;
		writeFiles(folder, Object.fromEntries(PATHS.map((path) => [path, this.file()])));
	}

	pick(options) {
		return options[this.random(options.length)];
	}

	lines(count) {
		const fresh = () => `const itemCount${++this.serial} = ${this.pick(["1;", "“a”;", "2;  ", "'it’s';"])}`;
		return Array.from({ length: count }, () => (this.random(5) < 2 ? this.pick(COMMON) : fresh())).join("\n");
	}

	file() {
		const text = this.lines(this.pick([3, 20, 40, 70])) + this.pick(["\n", "\n", ""]);
		return this.pick(["", "", "\ufeff"]) + text.replaceAll("\n", this.pick(["\n", "\n", "\r\n"]));
	}

	textOf(path) {
		try {
			return textOnDisk(this.folder, path);
		} catch {
			return "gone";
		}
	}

	/** Whole lines or any stretch, quoted exactly or loosely. */
	replacement(path) {
		const text = this.textOf(path);
		const lines = text.split("\n");
		const [line, at] = [this.random(lines.length), this.random(text.length || 1)];
		const quoted = this.random(2)
			? lines.slice(line, line + 1 + this.random(5)).join("\n") + this.pick(["", "", "\n"])
			: text.slice(at, at + 8 + this.random(120));
		const oldText = this.random(3) ? quoted : plainly(quoted);
		const added = this.lines(this.random(4));
		return [oldText, this.pick([added, added, `${oldText}\n${added}`, `${added}\n${oldText}`, `${added}\n`])];
	}

	/** A step that says all that it does to a file. */
	openStep(path = this.pick(PATHS)) {
		const part = () => read(path, { offset: 1 + this.random(30), limit: 1 + this.random(25) });
		const edits = () => edit(path, ...Array.from({ length: this.pick([1, 1, 2, 3]) }, () => this.replacement(path)));
		const write = () => call("write", { path, content: this.file() });
		return this.pick([() => read(path), part, part, part, edits, edits, edits, edits, edits, write])();
	}

	changeOutside() {
		const path = this.pick(PATHS);
		const lines = this.textOf(path).split("\n");
		lines.splice(this.random(lines.length), this.random(4), this.lines(this.random(4)));
		writeFileSync(join(this.folder, path), lines.join(this.pick(["\n", "\r\n"])));
	}

	anyStep() {
		const path = this.pick([...PATHS, "link.ts"]);
		const line = 1 + this.random(20);
		const command = this.pick([
			"git reset -q --hard",
			`${GIT} stash -q`,
			`${GIT} commit -qam next`,
			"sed -i.bak 's/= 1;/= 9;/' a*.ts lib/*.ts",
			`sed -i.bak ${line}d ${path}`,
			`echo 'appendedLine();' >> ${path}`,
			"mv a.ts t && mv lib/b.ts a.ts && mv t lib/b.ts",
			"ln -sf lib/b.ts link.ts",
			"rm a.ts",
			`cat ${path}`,
			`sed -n '${line},${line + 12}p' ${path}`,
		]);
		if (!this.random(8)) this.changeOutside();
		const open = () => this.openStep(path);
		return this.pick([open, open, open, () => bash(command), () => parallel(open(), bash(command))])();
	}
}

/** A pinned file is shown with all that is known of it, which leaves no mistake unseen. With no budget, reminders show it. */
async function begin(seed, options) {
	const pi = await start({
		...options,
		settings: { buffer: seed % 3, notes: false, ...(seed % 4 ? {} : { digestBudget: 0 }) },
	});
	for (const path of seed % 2 ? PATHS : [])
		pi.session.sessionManager.appendCustomEntry("steward-pin-file", { v: 1, path, pinned: true });
	await pi.run("Begin", fillers());
	return pi;
}

const countEdits = (pi) =>
	pi.messages("toolResult").filter(({ message }) => message.toolName === "edit" && !message.isError).length;

async function forEachSeed(play) {
	const counts = {};
	const count = (name, amount) => Object.assign(counts, { [name]: (counts[name] ?? 0) + amount / SEEDS });
	for (let seed = 1; seed <= SEEDS; seed++) {
		await play(seed, count).catch((error) => {
			throw Object.assign(error, { message: `Seed ${seed}: ${error.message}` });
		});
		await cleanUp();
	}
	return counts;
}

it("shows as current only passages that are in the file, at their line numbers", { timeout }, async () => {
	const perSeed = await forEachSeed(async (seed, count) => {
		const cwd = scratch();
		const author = new Author(seed, cwd);
		symlinkSync("a.ts", join(cwd, "link.ts"));
		commitAll(cwd);
		const pi = await begin(seed, { cwd });
		const checked = new Set();
		const problems = [];
		const checkNew = () => {
			for (const type of ["steward-fold", "steward-reminder", "compaction"]) {
				for (const { id, data, summary } of pi.entries(type).filter((entry) => !checked.has(entry.id))) {
					checked.add(id);
					const text = summary ?? data.digest ?? data.text;
					count("changes", Number(text.includes(" has changed since ")));
					try {
						count(type, expectTruePassages(cwd, text).length);
					} catch (error) {
						problems.push(error);
					}
				}
			}
		};
		pi.model.onRequest = checkNew;
		for (let round = 0; round < 5; round++) {
			const steps = Array.from({ length: 5 }, () => () => author.anyStep());
			await pi.run(`What of ${author.pick(["a.ts", "b.ts"])} and itemCount${author.random(author.serial)}?`, steps);
			if (round === 2) await pi.run("go on", fillers(9)).then(() => pi.session.compact());
			else await pi.command("/context fold");
			checkNew();
			if (author.random(2)) author.changeOutside();
		}
		if (problems.length) throw problems[0];
		count("edits", countEdits(pi));
		rmSync(cwd, { recursive: true });
	});
	const least = { "steward-fold": 8, "steward-reminder": 0.8, compaction: 2, changes: 2, edits: 2 };
	for (const [name, amount] of Object.entries(least)) expect(perSeed[name], name).toBeGreaterThan(amount);
	if (process.env.TRUTH_SEEDS) console.log(perSeed);
});

it("shows of remote files only text that they had after the last step", { timeout }, async () => {
	const perSeed = await forEachSeed(async (seed, count) => {
		const remote = scratch();
		const author = new Author(seed, remote);
		const pi = await begin(seed, { customTools: remoteTools(remote) });
		for (let round = 0; round < 12; round++) {
			await pi.run("go on", [() => author.openStep(), () => author.openStep()]);
			await pi.command("/context fold");
			for (const { path, from, to, text, isCurrent } of passagesIn(pi.folds.at(-1).digest)) {
				const now = author.textOf(path);
				expect(isCurrent).toBe(false);
				if (from)
					expect(text).toBe(
						now
							.split("\n", to)
							.slice(from - 1)
							.join("\n"),
					);
				else expect(now).toContain(text);
				count(from ? "numbered" : "unnumbered", 1);
			}
		}
		count("edits", countEdits(pi));
	});
	const least = { numbered: 15, unnumbered: 3, edits: 4 };
	for (const [name, amount] of Object.entries(least)) expect(perSeed[name], name).toBeGreaterThan(amount);
	if (process.env.TRUTH_SEEDS) console.log(perSeed);
});
