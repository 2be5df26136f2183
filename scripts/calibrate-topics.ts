// Replays the topic calibration set against the real decision model. It needs a key, and sends only the made-up cases.
import { replayCalibration } from "../test/topics/calibration-replay.ts";

const results = await replayCalibration();
const missed = results.filter(({ got, wanted }) => got !== wanted);
for (const { title, message, wanted, got } of missed)
	console.log(`${title} | ${message}\n  wanted ${wanted}, got: ${got}`);
console.log(`${results.length - missed.length} of ${results.length} as wanted`);
process.exitCode = missed.length ? 1 : 0;
