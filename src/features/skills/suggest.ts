import type { ExtensionContext, Skill } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../engine/text.ts";
import type { CallOptions } from "../../judge/call.ts";
import { isClient, type Judge } from "../../judge/judge.ts";
import type { Routing } from "../../judge/route-skill.ts";
import { lazily } from "../../lazily.ts";
import { withDeadline } from "../../runtime/deadline.ts";
import type { Services } from "../../runtime/services.ts";
import { Roster, readBody } from "./roster.ts";

/** So many candidates are described in full, and as many again in brief. */
const CANDIDATES = 10;
const DESCRIPTION_CHARACTERS = { full: 400, brief: 100 };
const TOOL_DEADLINE_MS = 20_000;
const NEXT = "Read the file at location, and follow it if it fits the task.";

const indexSkills = (skills: Skill[]): Promise<Roster> => Roster.of(skills);

/** The index of a list of skills, built once for as long as the list stays the same. */
export function rosterOf({ memo }: Services, skills: Skill[]): Promise<Roster> {
	return memo.of(indexSkills, skills);
}

function describeSkills(skills: Skill[], characters: number): object[] {
	return skills.map(({ name, description, filePath }) => ({
		skill: name,
		description: oneLine(description, characters),
		location: filePath,
	}));
}

/** Jev's pick; nothing where Jev is off or has failed. */
export async function routeWithJev(
	services: Services,
	judge: Judge,
	ctx: ExtensionContext,
	task: string,
	skills: Skill[],
	call: CallOptions,
): Promise<Routing | undefined> {
	if (!judge.ready(ctx, "skills")) return undefined;
	const { shortlistSize } = services.settings.get(ctx);
	const client = await judge.open(ctx, "skills");
	const { routeSkill } = await lazily(() => import("../../judge/route-skill.ts"));
	const roster = skills.map((skill) => ({
		name: skill.name,
		description: skill.description,
		readBody: () => readBody(skill),
	}));
	const routing = isClient(client) ? await routeSkill(client, task, roster, shortlistSize, call) : client;
	if (!("kind" in routing)) return routing;
	judge.report(ctx, routing);
	return undefined;
}

/** The result of `skill_suggest`, and what its details add. */
export async function suggest(
	services: Services,
	judge: Judge,
	ctx: ExtensionContext,
	task: string,
	skills: Skill[],
	signal?: AbortSignal,
): Promise<{ result: object; extra: object }> {
	const found = (skill: Skill, reason: string): object => ({
		skill: skill.name,
		location: skill.filePath,
		reason,
		next: NEXT,
	});
	const unrouted = { gate: null, shortlist: [], fits: {} };
	const wanted = task
		.trim()
		.replace(/^\/?skill:/, "")
		.toLowerCase();
	const named =
		skills.find(({ name }) => name === task.trim()) ?? skills.find(({ name }) => name.toLowerCase() === wanted);
	if (named) return { result: found(named, "Asked for by name."), extra: { ok: true, ...unrouted } };

	const deadline = withDeadline(TOOL_DEADLINE_MS, signal);
	const routing = await routeWithJev(services, judge, ctx, task, skills, { signal: deadline, retries: 1 });
	if (routing) {
		const { reason, gate, shortlist, fits } = routing;
		const skill = skills.find(({ name }) => name === routing.skill);
		return {
			result: skill ? found(skill, reason) : { skill: null, reason },
			extra: { ok: true, gate, shortlist, fits },
		};
	}
	const { best, next } = (await rosterOf(services, skills)).candidates(task, CANDIDATES);
	const candidates = [
		...describeSkills(best, DESCRIPTION_CHARACTERS.full),
		...describeSkills(next, DESCRIPTION_CHARACTERS.brief),
	];
	const reason = candidates.length
		? "These are the nearest by words. Read the file of one only if its description fits; none may. Other words for the task find others."
		: "No skill shares a word with the task. Try other words, in the skills' own language, or an exact name.";
	return { result: { skill: null, reason, candidates }, extra: { ok: !judge.granted(ctx, "skills"), ...unrouted } };
}
