// A Jev on loopback. It speaks the service's wire format and enforces its limits; the test supplies the judgment.
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "./loopback.ts";

const [SINGLE_LIMIT, TOTAL_LIMIT] = [32_768, 65_536];
const detail = (status, error_type, headers) => ({ status, body: { detail: { error_type } }, headers });

export const FAILURES = {
	tooLarge: detail(400, "max_tokens_exceeded"),
	auth: detail(401, "authentication_error"),
	billing: detail(402, "billing_error"),
	noKey: detail(403, "authentication_error"),
	firewall: { status: 403, body: "<!DOCTYPE html><html><body>Sorry, you have been blocked</body></html>" },
	invalid: { status: 422, body: { detail: [{ loc: ["body", "model"], msg: "Unknown model", type: "value_error" }] } },
	rateLimit: detail(429, "rate_limit_error", { "retry-after": "0.05" }),
	overloaded: detail(529, "system_overloaded"),
	dropped: { drop: true },
	notJson: { status: 200, body: "<html>a captive portal</html>" },
	noAnswers: { status: 200, body: { model: "jev-1.13", answers: {}, usage: { input_tokens: 1, output_tokens: 0 } } },
	hang: { hang: true },
};

/** The published characters per token: 4.9 for English, 2.35 for JSON, 1.8 for Russian, 1 for Chinese. Hashes are worst. */
export function jevTokens(value) {
	const json = JSON.stringify(value) ?? "";
	const length = (pattern) => (json.match(pattern) ?? []).reduce((all, run) => all + run.length, 0);
	const [wide, cyrillic, dense] = [
		length(/[\u2e80-\uffff]+/g),
		length(/[\u0400-\u04ff]+/g),
		length(/[A-Za-z0-9+/]{40,}/g),
	];
	const prose = length(/(?<![A-Za-z0-9+/])[A-Za-z]{1,20} /g);
	return Math.ceil(
		wide + cyrillic / 1.8 + dense / 1.1 + prose / 4.9 + (json.length - wide - cyrillic - dense - prose) / 2.35,
	);
}

function problemIn({ model, state, questions }) {
	const problem = (loc, msg) => ({
		status: 422,
		body: { detail: [{ loc: ["body", ...loc], msg, type: "value_error" }] },
	});
	if (typeof model !== "string" || state === undefined) return problem([], "model and state are required");
	if (!questions || !Object.keys(questions).length) return problem(["questions"], "at least one is required");
	for (const [id, { type, criteria }] of Object.entries(questions)) {
		const count = Object.keys(criteria ?? {}).length;
		const valid = {
			noul: () => Object.keys(criteria ?? {}).every((key) => key === "true" || key === "false"),
			choice: () => !Array.isArray(criteria) && count >= 1 && count <= 255,
			score: () => Array.isArray(criteria) && count >= 2 && count <= 10,
		}[type];
		if (!valid?.()) return problem(["questions", id], "invalid type or criteria");
	}
	return undefined;
}

const hundredths = (value) => Math.round(value * 100) / 100;

/** `opinion` is a probability, a level, a label, or labels with their probabilities. */
function answerOf({ type, criteria }, opinion) {
	if (opinion?.raw) return opinion.raw;
	if (type === "noul") return { type, noul: hundredths(opinion ?? 0.15) };
	const labels = Object.keys(criteria);
	const given = typeof opinion === "object" ? opinion : { [opinion ?? labels.at(-1)]: 1 };
	const probabilities = Object.fromEntries(
		labels.map((label) => [label, hundredths(Object.hasOwn(given, label) ? given[label] : 0)]),
	);
	const best = labels.reduce((top, label) => (probabilities[label] >= probabilities[top] ? label : top));
	probabilities[best] ||= 1;
	const confidence = probabilities[best];
	return type === "choice"
		? { type, choice: best, probabilities, confidence }
		: { type, score: Number(best), legend: { ...criteria }, probabilities, confidence };
}

export async function startJev(opine = () => undefined) {
	const jev = {
		key: "stand-in-key-0123456789",
		/** `(question, {id, state}) => opinion` */
		opine,
		/** `(request) => one of FAILURES`, or nothing to answer it. */
		fail: () => undefined,
		delayMs: 0,
		requests: [],
		inFlight: 0,
		mostInFlight: 0,
		get sent() {
			return this.requests.map(({ raw }) => raw).join("\n");
		},
	};

	function refuse(request) {
		if (!request.headers.authorization) return FAILURES.noKey;
		if (request.headers.authorization !== `Bearer ${jev.key}`) return FAILURES.auth;
		if (request.method === "GET") return request.path === "/v1/models" ? undefined : detail(404, "not_found");
		if (request.path !== "/v1/systemone") return detail(404, "not_found");
		// JSON.stringify escapes a surrogate only where it stands alone.
		if (/(?<!\\)(?:\\\\)*\\ud[89a-f]/i.test(JSON.stringify(request.body))) return detail(400, "invalid_request_error");
		const problem = problemIn(request.body);
		if (problem) return problem;
		const [state, sizes] = [jevTokens(request.body.state), Object.values(request.body.questions).map(jevTokens)];
		request.tokens = sizes.reduce((all, size) => all + size, state);
		return state + Math.max(...sizes) > SINGLE_LIMIT || request.tokens > TOTAL_LIMIT ? FAILURES.tooLarge : undefined;
	}

	async function respond(request) {
		const failure = refuse(request) ?? jev.fail(request);
		if (failure?.hang) return request.closed.then(() => ({ drop: true }));
		if (jev.delayMs) await sleep(jev.delayMs);
		if (failure) return failure;
		if (request.method === "GET")
			return {
				body: {
					models: [
						{ name: "jev-latest", description: "The newest Jev" },
						{ name: "jev-1.13", description: "A pinned Jev" },
					],
				},
			};
		const { model, state, questions } = request.body;
		const answers = await Promise.all(
			Object.entries(questions).map(async ([id, question]) => [
				id,
				answerOf(question, await jev.opine(question, { id, state })),
			]),
		);
		return {
			body: { model, answers: Object.fromEntries(answers), usage: { input_tokens: request.tokens, output_tokens: 0 } },
		};
	}

	jev.url = await serve(async (request) => {
		jev.requests.push(Object.assign(request, { body: JSON.parse(request.raw || "{}") }));
		jev.mostInFlight = Math.max(jev.mostInFlight, ++jev.inFlight);
		const response = await respond(request);
		jev.inFlight--;
		request.status = response.status ?? 200;
		return response;
	});
	return jev;
}
