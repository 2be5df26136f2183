/** Each way that a call can fail: its cause, then its cure. */
const EXPLANATIONS = {
	off: "Jev is off for this. /jev on turns it on.",
	"no-key":
		"Pi has no key for the decision model. Use /login with its provider (typesafe for Jev), or set TYPESAFE_API_KEY.",
	"no-model": 'Pi knows no such decision model. Correct "model" in steward.json.',
	auth: "The decision model refused the key. Use /login to enter a valid one, then /jev on.",
	billing: "The decision model's account is out of credit. Top it up, then /jev on.",
	"too-large": "The request was too large for the decision model. Send less, or choose a model with a larger window.",
	refused: "The decision model's service refused some of the text, which is left unjudged. There is nothing to fix.",
	invalid:
		'The decision model rejected the request as invalid. Check "model" in steward.json, and any questions given.',
	busy: "The decision model is overloaded or rate-limited. It is tried again later.",
	timeout: "The decision model did not answer in time. It is tried again later; JEV_TIMEOUT_MS sets the wait.",
	network: "The decision model could not be reached. Check the network and TYPESAFE_BASE_URL; it is tried again later.",
	malformed: "The decision model's answer made no sense and was discarded. It is tried again later.",
	cancelled: "The call to the decision model was cancelled.",
} as const;

export type FailureKind = keyof typeof EXPLANATIONS;

export interface Failure {
	kind: FailureKind;
	/** Ours alone: a service's error can echo what it was sent. */
	message: string;
	status?: number;
	/** What the service said, for callers that tell codes apart. Never shown. */
	body?: string;
	retryAfterMs?: number;
}

export function failureOf(kind: FailureKind, rest: Partial<Failure> = {}): Failure {
	return {
		kind,
		message: EXPLANATIONS[kind] + (rest.status && rest.status >= 400 ? ` (HTTP ${rest.status})` : ""),
		...rest,
	};
}

export function failureOfAbort({ reason }: AbortSignal): Failure {
	return failureOf(reason?.name === "TimeoutError" ? "timeout" : "cancelled");
}

/** Whether it may be gone if we simply wait. */
export function isPassing({ kind }: Failure): boolean {
	return kind === "busy" || kind === "timeout" || kind === "network" || kind === "malformed";
}

/** Whether it is about this one request, so that others may still succeed. */
export function isAboutRequest({ kind }: Failure): boolean {
	return kind === "too-large" || kind === "refused" || kind === "invalid";
}

function kindOf(status: number | undefined, body: string): FailureKind {
	if (status === undefined) return /not configured|no api key/i.test(body) ? "no-key" : "network";
	if (status < 400) return "malformed";
	if (
		status === 413 ||
		(status === 400 && /max_tokens_exceeded|context.{0,20}(?:size|length|window)|too (?:large|long)/i.test(body))
	)
		return "too-large";
	if (status === 402) return "billing";
	// A firewall answers in HTML; the service itself, about a key, in JSON.
	if (status === 403) return /<(?:!doctype|html|head|body)/i.test(body) ? "refused" : "auth";
	if (status === 401) return "auth";
	if (status === 404) return "no-model";
	return status === 408 || status === 429 || status >= 500 ? "busy" : "invalid";
}

export function readFailure(status: number | undefined, body: string, retryAfter?: string): Failure {
	return failureOf(kindOf(status, body), { status, body, retryAfterMs: Number(retryAfter) * 1000 || undefined });
}
