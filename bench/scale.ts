import { join } from "node:path";
import { runProcess } from "../test/support/pi-process.ts";

/** Times in ms, through real Pi and its real tools, on a 1M window. */
export async function scale() {
	const rows = {};
	for (const requests of ["500", "5000"]) {
		for (const kind of ["steward", "stock"]) {
			const { stdout, stderr, status } = await runProcess(process.execPath, [
				"--expose-gc",
				join(import.meta.dirname, "scale-session.ts"),
				requests,
				kind,
			]);
			if (status) throw new Error(stderr);
			rows[`${requests} ${kind}`] = JSON.parse(stdout);
		}
	}
	return rows;
}
