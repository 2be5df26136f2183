import { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startPi } from "../test/support/pi.ts";
import { preparePi, runProcess } from "../test/support/pi-process.ts";
import { PACKAGE_ROOT, scratch } from "../test/support/sandbox.ts";
import { say } from "../test/support/scripted-model.ts";
import { FAILURES, startJev } from "../test/support/stand-in-jev.ts";
import { job } from "../test/support/workday.ts";
import { percentile, recordWaits, timed } from "./measure.ts";

async function doJobs(pi, until) {
	for (let n = 0; !until(n); n++) {
		const { prompt, replies } = job(pi.cwd, n);
		await pi.run(prompt, replies);
	}
	return pi;
}

/** `pi -p` from start to exit, with and without the package, taking turns. */
export async function start() {
	const pis = [preparePi({ installed: true }), preparePi()];
	const times = [[], []];
	for (let run = 0; run < 16; run++)
		for (const [at, pi] of pis.entries()) times[at].push(await timed(() => pi.run("-p", "--no-session", "/nothing")));
	const [stock, steward] = times.map((own) => percentile(own.slice(1), 0.5));
	return { "pi -p, ms": { stock, steward, added: Math.round(steward - stock) } };
}

export async function compaction() {
	let pi = await startPi({ settings: { fold: false } });
	await doJobs(pi, () => pi.model.last?.tokens > 200_000);
	const [{ tokens }, leaf] = [pi.model.last, pi.session.sessionManager.getLeafId()];
	const live = await timed(() => pi.session.compact());
	await pi.session.navigateTree(leaf);
	await pi.run("go on");
	pi = await pi.restart();
	return { "/compact": { tokens, ms: live, "ms, right after a resume": await timed(() => pi.session.compact()) } };
}

export async function scan() {
	const jev = await startJev();
	const pi = await doJobs(await startPi({ jev, settings: { topics: false } }), (n) => n === 15);
	jev.delayMs = 350;
	await pi.command("/jev on history");
	const ms = await timed(() => pi.command("/rejev"));
	const rows = {
		"/rejev at 350 ms a call": {
			candidates: Number(pi.notices.at(-1).text.match(/judged (\d+)/)[1]),
			calls: jev.requests.length,
			ms,
		},
	};
	jev.fail = () => FAILURES.hang;
	for (const features of [[], ["history", "topics", "tools"]]) {
		const other = await startPi({ jev, settings: { jev: features } });
		const waits = recordWaits(other);
		await doJobs(other, (n) => n === 15);
		rows[features.length ? "a Jev that never answers" : "no Jev"] = {
			"wait p50": percentile(waits, 0.5),
			"wait p99": percentile(waits, 0.99),
		};
	}
	return rows;
}

export async function topics() {
	const pi = await startPi();
	pi.model.onSideCall = ({ text }) => say(`NEW: ${text.match(/<message>(.{30})/)[1]}`);
	await doJobs(pi, (n) => n === 8);
	for (let n = 1; n < 500; n++)
		copyFileSync(pi.file, join(pi.session.sessionManager.getSessionDir(), `copy-${n}.jsonl`));
	const ms = await timed(() => pi.command("/topics parcel pricing"));
	return {
		"/topics WORDS": {
			sessions: 500,
			MB: Math.round((statSync(pi.file).size * 500) / 1e6),
			found: pi.dialogs[0].options.length,
			ms,
		},
	};
}

/** 100 MB as many sessions, and as one. */
export async function audit() {
	const pi = await doJobs(await startPi({ stock: true }), (n) => n === 25);
	const [header, ...lines] = readFileSync(pi.file, "utf8").trimEnd().split("\n");
	const [many, one, copies] = [scratch(), scratch(), Math.ceil(100e6 / statSync(pi.file).size)];
	const chained = Array.from({ length: copies }, (_, n) => {
		copyFileSync(pi.file, join(many, `${n}.jsonl`));
		return lines
			.join("\n")
			.replace(/"(id|parentId)":"(\w{8})"/g, `"$1":"$2-${n}"`)
			.replace('"parentId":null', `"parentId":"${JSON.parse(lines.at(-1)).id}-${n - 1}"`);
	});
	writeFileSync(join(one, "all.jsonl"), [header, ...chained].join("\n"));
	const reportMemory = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";
	const rows = {};
	for (const [name, folder] of Object.entries({ [`${copies} sessions`]: many, "1 session": one })) {
		const began = performance.now();
		const { stdout, stderr } = await runProcess(process.execPath, [
			"--import",
			reportMemory,
			join(PACKAGE_ROOT, "bin/pi-steward.js"),
			"audit",
			folder,
			"--model",
			"anthropic/claude-opus-5-6",
			"--json",
		]);
		rows[`100 MB in ${name}`] = {
			requests: JSON.parse(stdout).total.requests,
			seconds: +((performance.now() - began) / 1000).toFixed(1),
			"peak MB": Math.round(Number(stderr) / 1000),
		};
	}
	return rows;
}
