// Puts the calibration cases to the package's own topic judge, through Pi's registry.
import { ModelRegistry, ModelRuntime } from "@earendil-works/pi-coding-agent";
import { openLine } from "../../src/judge/line.ts";
import { findModel } from "../../src/judge/model.ts";
import { judgeName } from "../../src/session/scores.ts";
import { judgeMessage } from "../../src/topics/ask-jev.ts";
import { CASES } from "./calibration-cases.ts";

/** Each case with the outcome that it `got`. The key and address come from the environment, as in Pi. */
export async function replayCalibration() {
	const registry = new ModelRegistry(await ModelRuntime.create());
	const line = await openLine(registry, findModel(registry, judgeName({})), new AbortController().signal, {
		allowed: () => true,
		onResult() {},
	});
	const results = [];
	for (const each of CASES) {
		const verdict = await judgeMessage(line, each.title, each.messages, each.message);
		results.push({ ...each, got: verdict.message ?? verdict });
	}
	return results;
}
