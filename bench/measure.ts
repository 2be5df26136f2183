export async function timed(work) {
	const start = performance.now();
	await work();
	return Math.round((performance.now() - start) * 10) / 10;
}

export function percentile(values, share) {
	const sorted = values.toSorted((a, b) => a - b);
	return Math.round(sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))] * 10) / 10;
}

export async function median(runs, work) {
	const times = [];
	for (let run = 0; run < runs; run++) times.push(await timed(() => work(run)));
	return percentile(times, 0.5);
}

/** Calls a tool as the model would, without a turn around it. */
export function useTool({ session }, name, args) {
	return session
		.getToolDefinition(name)
		.execute("bench", args, undefined, undefined, session.extensionRunner.createContext());
}

/** Records the time from each reply to the next request, tools included. */
export function recordWaits(pi) {
	const waits = [];
	let previous = {};
	pi.model.forgetful = true;
	pi.model.onRequest = (request) => {
		if (request.side) return;
		if (previous.answered) waits.push(request.arrived - previous.answered);
		previous = request;
	};
	return waits;
}
