// A made-up stretch of coding for the scripted model: it reads, searches, edits and checks, with Pi's real tools.
import { modulePath, moduleText, seeded } from "./project.ts";
import { writeFiles } from "./sandbox.ts";
import { call, say } from "./scripted-model.ts";

const JOBS = [
	"Raise the order limits",
	"Audit the refund rules",
	"Speed up parcel pricing",
	"Tidy the invoice checks",
	"Review the coupon totals",
	"Document the stock queue",
];
export const REQUESTS_PER_JOB = 20;

/** The prompt and the 20 replies of job `n`. They add about 700 tokens a request, as real sessions do. */
export function job(cwd, n) {
	const random = seeded(n);
	const modules = [0, 1, 2, 3].map((at) => n * 4 + at);
	writeFiles(cwd, Object.fromEntries(modules.map((module) => [modulePath(module), moduleText(module)])));
	const steps = modules.flatMap((module) => {
		const [path, functions] = [modulePath(module), moduleText(module).split("\n\n")];
		const oldText = functions[random(14)];
		return [
			call("read", { path }, { thinking: `Module ${module} should hold one of the limits.` }),
			call("read", { path, offset: 20 + random(100), limit: 30 }),
			call(
				"edit",
				{ path, edits: [{ oldText, newText: oldText.replace(/limit = \d+/, "limit = 1000") }] },
				{ text: `I will raise the limit in ${path}.` },
			),
			call("read", { path, offset: 1, limit: 25 }),
		];
	});
	const checks = modules
		.slice(0, 3)
		.map((module) => call("bash", { command: `grep -n "limit = 1" ${modulePath(module)}` }));
	const answer = say(`The limits in ${modules.map(modulePath).join(", ")} are now 1000, and I checked each edit.`);
	return {
		prompt: `${JOBS[n % JOBS.length]} for region ${n}, leaving public names alone.`,
		replies: [...steps, ...checks, answer],
	};
}
