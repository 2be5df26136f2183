// One row of the scale benchmark, in a process of its own so that its heap is its own.
import { statSync } from "node:fs";
import { startPi } from "../test/support/pi.ts";
import { cleanUp } from "../test/support/sandbox.ts";
import { job, REQUESTS_PER_JOB } from "../test/support/workday.ts";
import { median, percentile, recordWaits, timed, useTool } from "./measure.ts";

function heapMegabytes() {
	globalThis.gc();
	return process.memoryUsage().heapUsed / 1e6;
}

async function measureSession(requests, stock) {
	let pi = await startPi({ stock });
	const waits = recordWaits(pi);
	for (let n = 0; n < requests / REQUESTS_PER_JOB; n++) {
		const { prompt, replies } = job(pi.cwd, n);
		await pi.run(prompt, replies);
	}
	const row = {
		"wait p50": percentile(waits, 0.5),
		"wait p99": percentile(waits, 0.99),
		"file MB": +(statSync(pi.file).size / 1e6).toFixed(1),
	};
	if (!stock) {
		row.fold = await median(3, () => pi.command("/context fold"));
		row["first recall"] = await timed(() => useTool(pi, "recall", { query: "quota of module 7" }));
		row["warm recall"] = await median(9, (run) => useTool(pi, "recall", { query: `refund limit in module-${run}.ts` }));
		row["/context"] = await median(3, () => pi.command("/context"));
	}
	row["heap MB"] = Math.round(heapMegabytes());
	row["resume + prompt"] = await timed(async () => {
		pi = await pi.restart();
		await pi.run("go on");
	});
	if (!stock) row["fold after resume"] = await timed(() => pi.command("/context fold"));
	await cleanUp();
	return row;
}

const [requests, kind] = process.argv.slice(2);
console.log(JSON.stringify(await measureSession(Number(requests), kind === "stock")));
