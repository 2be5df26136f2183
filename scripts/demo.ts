// npm start: one made-up session through real Pi, once stock and once with the package.
import { join, relative } from "node:path";
import { getBuiltinModel } from "@earendil-works/pi-ai/providers/all";
import { formatDollars, formatTokens } from "../src/engine/format.ts";
import { FOLD_REASONS } from "../src/engine/policy/fold-reasons.ts";
import { startPi } from "../test/support/pi.ts";
import { runProcess } from "../test/support/pi-process.ts";
import { markerOf } from "../test/support/project.ts";
import { cleanUp, PACKAGE_ROOT } from "../test/support/sandbox.ts";
import { call, say, textOf } from "../test/support/scripted-model.ts";
import { job, REQUESTS_PER_JOB } from "../test/support/workday.ts";

const JOBS = 20;
const [PROVIDER, MODEL] = ["anthropic", "claude-opus-5-6"];
const { cost, contextWindow, name } = getBuiltinModel(PROVIDER, MODEL);

/** The model answers from its context if it can, and otherwise recalls first. */
function askAboutTheStart(pi) {
	const answer = ({ text }) =>
		say(`It is ${text.match(/Revision note 2: the quota of this module is (\d+)/)?.[1] ?? "unknown"} units.`);
	const first = (request) =>
		request.text.includes(markerOf(2)) ? answer(request) : call("recall", { query: "Revision note 2: the quota" });
	return pi.run("What was the quota of module 2?", [first, answer]);
}

async function play(stock) {
	console.log(`\n${stock ? "Stock Pi" : "Pi with pi-steward"}`);
	const pi = await startPi({ stock, model: { cost, contextWindow } });
	pi.model.forgetful = true;
	pi.model.onSideCall = ({ text }) => say(`NEW: ${text.match(/<message>(.*?)(?: for region|<)/)[1]}`);
	pi.session.subscribe(({ entry }) => {
		if (entry?.customType !== "steward-fold") return;
		const { before, after, reason } = entry.data;
		console.log(
			`  request ${pi.messages("assistant").length + 1}: folded ${formatTokens(before)} → ${formatTokens(after)} tokens, as ${FOLD_REASONS[reason]}`,
		);
	});
	for (let n = 0; n < JOBS; n++) {
		const { prompt, replies } = job(pi.cwd, n);
		await pi.run(prompt, replies);
	}
	const { tokens } = await askAboutTheStart(pi);
	console.log("  user: What was the quota of module 2?");
	const recalled = pi.messages("toolResult").find(({ message }) => message.toolName === "recall");
	if (recalled) {
		const lines = textOf(recalled.message).split("\n");
		console.log(
			`  That was folded away, so the model calls recall, which finds:\n    ${lines[1]}\n    ${lines.find((line) => line.includes("quota"))}`,
		);
	}
	console.log(`  model: ${pi.session.getLastAssistantText()}`);
	const bill = pi.session.getSessionStats().cost;
	console.log(`  Last request: ${formatTokens(tokens)} tokens. Bill: ${formatDollars(bill)}`);
	return { bill, file: pi.file, session: pi.session };
}

console.log(
	`This session is made up: a scripted model makes ${JOBS * REQUESTS_PER_JOB} requests through real Pi and its\nreal tools, billed at the prices of ${name}. No key is used and nothing is sent.`,
);
const [stock, steward] = [await play(true), await play(false)];
console.log(
	`\nStock Pi ${formatDollars(stock.bill)}, pi-steward ${formatDollars(steward.bill)}: ${(steward.bill / stock.bill).toFixed(2)}× the bill.`,
);

console.log("\nWhat `pi-steward audit` predicts from the stock session alone:\n");
stock.session.setSessionName("The made-up session");
const page = join(PACKAGE_ROOT, "demo-report.html");
const audit = await runProcess(process.execPath, [
	join(PACKAGE_ROOT, "bin/pi-steward.js"),
	"audit",
	stock.file,
	"--model",
	`${PROVIDER}/${MODEL}`,
	"--html",
	page,
]);
console.log(
	audit.status ? audit.stderr : `${audit.stdout}\nThe same report as a page: ${relative(process.cwd(), page)}`,
);
await cleanUp();
process.exitCode = audit.status;
