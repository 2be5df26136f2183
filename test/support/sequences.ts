// Drives real Pi through a seeded random sequence of what users and providers do, and checks the promises after each step.
import assert from "node:assert/strict";
import { seeded } from "./project.ts";
import { cleanUp, resetEnvironment } from "./sandbox.ts";
import { PATIENT_MS } from "./sequences/actions.ts";
import { checkOff, checkRecall, RequestChecks } from "./sequences/checks.ts";
import { Player, STEPS } from "./sequences/player.ts";
import { startJev } from "./stand-in-jev.ts";

const { default: steward } = await import("../../src/index.ts");

/** Our tools, with Jev's, take up to this much of every request. Stock Pi has to be answered with that to spare. */
const OWN_TOKENS = 1400;

async function playChecked(player) {
	process.env.JEV_TIMEOUT_MS = PATIENT_MS;
	const judgment = seeded(player.seed);
	player.jev = await startJev(({ type }) => (type === "noul" ? judgment(101) / 100 : undefined));
	await player.start({ inline: steward, jev: player.jev });
	const checks = new RequestChecks();
	player.pi.model.onRequest = (request) => {
		// A provider that calls a small request too large leaves nothing to shrink but the pastes.
		if (player.log.includes("falseOverflow")) checks.smallestWindow = 0;
		checks.check(player.pi, request);
	};
	for (let step = 0; step < STEPS; step++) {
		checks.smallestWindow = Math.min(checks.smallestWindow, player.pi.session.model.contextWindow);
		await player.play(step);
		const { pi, log } = player;
		checks.moved ||= ["tree", "fork", "cutFile"].includes(log.at(-1));
		// The user has turned off all that could make room, in a history that folding may have let grow past stock Pi's.
		if (!player.compacts && pi.footer?.includes("folding off")) player.unanswered.delete(step);
		await checkRecall(pi);
		await checkOff(pi);
		assert.deepEqual([...checks.problems, ...player.pastFaults, ...pi.faults], []);
	}
}

/** Those of the steps in which stock Pi gets its answer. */
async function answeredByStock(seed, steps, narrowedBy) {
	if (!steps.length) return [];
	const twin = new Player(seed);
	await twin.start({ stock: true }, narrowedBy);
	for (let step = 0; step <= steps.at(-1); step++) {
		await twin.play(step);
		// As the checks leave one, so that a cut file loses no more than it does in ours.
		twin.pi.session.sessionManager.appendCustomEntry("check", {});
	}
	return steps.filter((step) => twin.answered.has(step));
}

/** Whatever stock Pi gets answered, we get answered. It has to play only where we went without an answer. */
async function checkAgainstStock({ seed, unanswered, log }) {
	const suspects = await answeredByStock(seed, [...unanswered.keys()], 0);
	const [step] = await answeredByStock(seed, suspects, OWN_TOKENS);
	if (step !== undefined)
		assert.fail(`stock Pi is answered in step ${step} (${log[step]}), not we: ${unanswered.get(step)}`);
}

/** Returns how much the sequence exercised. Throws where a promise was broken. */
export async function playSequence(seed) {
	const player = new Player(seed);
	try {
		await playChecked(player);
		const entries = player.pi.session.sessionManager.getEntries();
		const count = (type) => entries.filter((entry) => (entry.customType ?? entry.type) === type).length;
		await player.pi.quit();
		await checkAgainstStock(player);
		return {
			requests: player.pi.model.requests.length,
			refused: player.pi.model.refusals.length,
			answered: player.answered.size,
			unanswered: player.unanswered.size,
			folds: count("steward-fold"),
			compactions: count("compaction"),
			noteCalls: player.pi.model.noteCalls.length,
			notes: count("steward-note"),
			drops: count("steward-drop"),
			pins: count("steward-pin") + count("steward-pin-file"),
			scans: count("steward-scores"),
		};
	} catch (error) {
		const models = player.pi?.models.map(({ id, contextWindow }) => `${id} ${contextWindow}`).join(", ");
		throw new Error(`Seed ${seed} on ${models}, after ${player.log.join(", ")}: ${error.message}`, { cause: error });
	} finally {
		await cleanUp();
		resetEnvironment();
	}
}
