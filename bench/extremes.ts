import { startPi } from "../test/support/pi.ts";
import { moduleText, PIXEL } from "../test/support/project.ts";
import { cleanUp } from "../test/support/sandbox.ts";
import { call, parallel } from "../test/support/scripted-model.ts";
import { percentile, recordWaits, timed, useTool } from "./measure.ts";

const screenshot = {
	type: "image",
	mimeType: "image/png",
	data: Buffer.concat([Buffer.from(PIXEL, "base64"), Buffer.alloc(150_000)]).toString("base64"),
};
const OUTPUTS = {
	dump: () => [{ type: "text", text: moduleText(1, 34_000) }],
	line: () => [{ type: "text", text: moduleText(2, 3400).replaceAll("\n", " ") }],
	small: (n) => [{ type: "text", text: moduleText(n, 8) }],
	shot: () => [screenshot],
};
const tool = {
	name: "get",
	label: "get",
	description: "get",
	parameters: { type: "object" },
	execute: async (_id, { kind, n }) => ({ content: OUTPUTS[kind](n), details: {} }),
};
const get = (kind, n = 0) => call("get", { kind, n });

const CASES = {
	"10 MB tool result": (pi) => pi.run("Get it", [get("dump")]),
	"1 MB paste": (pi) => pi.run(moduleText(3, 3400)),
	"1 MB line": (pi) => pi.run("Get it", [get("line")]),
	"200 parallel calls": (pi) =>
		pi.run("Get them", [parallel(...Array.from({ length: 200 }, (_, n) => get("small", n)))]),
	"300 screenshots": (pi) =>
		pi.run(
			"Watch it",
			Array.from({ length: 300 }, () => get("shot")),
		),
};

/** Each extreme, then 40 ordinary steps. Times in ms. */
export async function extremes() {
	const rows = {};
	for (const [name, extreme] of Object.entries(CASES)) {
		rows[name] = {};
		for (const stock of [true, false]) {
			const pi = await startPi({ stock, customTools: [tool], piSettings: { images: { autoResize: false } } });
			const waits = recordWaits(pi);
			await extreme(pi);
			await pi.work(40);
			const ended = pi.messages("assistant").at(-1).message.stopReason;
			const size = ended === "stop" ? pi.model.last.tokens : ended;
			if (stock) Object.assign(rows[name], { "stock: worst wait": percentile(waits, 1), "stock: tokens": size });
			else {
				const search = () => useTool(pi, "recall", { query: "quota of this module" });
				Object.assign(rows[name], {
					"worst wait": percentile(waits, 1),
					tokens: size,
					"first recall": await timed(search),
					"warm recall": await timed(search),
				});
			}
			await cleanUp();
		}
	}
	return rows;
}
