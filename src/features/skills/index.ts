import { contentText } from "@earendil-works/pi-ai";
import type { ExtensionContext, Skill } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { isAcknowledgement } from "../../engine/transcript/prompts.ts";
import { withoutQuotes } from "../../engine/transcript/quotes.ts";
import type { Judge } from "../../judge/judge.ts";
import { lazily } from "../../lazily.ts";
import { SKILL_ADVICE } from "../../pi/entries.ts";
import { SKILL_OPENERS } from "../../pi/vocabulary/index.ts";
import type { Services } from "../../runtime/services.ts";
import { completeWord, textResult } from "../../runtime/tools.ts";
import { chooseMode, MODES } from "./mode.ts";

/** Up to this many, Pi's own listing is cheap enough and better than any routing. */
const SMALL_ROSTER = 30;
const TOOL = "skill_suggest";

export function setUpSkills(services: Services, judge: Judge): void {
	const { pi } = services;
	let skills: Skill[] = [];
	let mode: "tool" | "auto" | undefined;
	let listing: { key: string; text: string } | undefined;
	let promptIsNext = false;

	function addTool(ctx: ExtensionContext): void {
		services.tools.add(ctx, {
			name: TOOL,
			label: "Skill suggest",
			description: "Find a skill's file. Word the task in the skills' language and usual terms, or give an exact name.",
			parameters: Type.Object({ task: Type.String() }),
			async execute(_id, { task }, signal, _onUpdate, toolCtx) {
				const { result, extra } = await (await lazily(() => import("./suggest.ts"))).suggest(
					services,
					judge,
					toolCtx,
					task,
					skills,
					signal,
				);
				return textResult(JSON.stringify(result), { ...result, ...extra });
			},
		});
	}

	pi.on("before_agent_start", async ({ systemPromptOptions: options, messageType }, ctx) => {
		const settings = services.settings.get(ctx);
		const visible = options.skills.filter(({ disableModelInvocation }) => !disableModelInvocation);
		const canRead = options.selectedTools.some((name) => SKILL_OPENERS.includes(name));
		const routes = settings.skills && canRead && visible.length > (settings.mode ? 0 : SMALL_ROSTER);
		const wanted = routes ? (settings.mode ?? "tool") : undefined;
		if (wanted === "tool") addTool(ctx);
		// Only on a change, so that someone who has switched the tool off is not overruled.
		if (wanted !== mode) services.tools.setActive([TOOL], wanted === "tool");
		mode = wanted;
		promptIsNext = false;
		// A package that holds the tool's name finds skills in its own way.
		if (!mode || (mode === "tool" && services.tools.isTaken(TOOL))) return;

		// A sub-agent's allowlist leaves the tool out.
		const hasTool = services.tools.isActive(TOOL);
		const key = JSON.stringify([
			hasTool,
			visible.map(({ name, description, filePath }) => [name, description, filePath]),
		]);
		if (listing?.key !== key) {
			skills = visible;
			listing = { key, text: (await lazily(() => import("./listing.ts"))).renderListing(skills, hasTool) };
		}
		// A section of this name takes the place of Pi's, and other extensions still see the roster.
		options.sections.skills = listing.text;
		promptIsNext = messageType === "user";
	});

	// Here and not before the run, because only a run has a signal for Escape. A message steered in now joins the first request.
	pi.on("message_end", async ({ message }, ctx) => {
		if (!promptIsNext || message.role !== "user") return;
		promptIsNext = false;
		const prompt = withoutQuotes(contentText(message.content));
		if (/^(?:<skill name=|\/skill:)/.test(prompt) || isAcknowledgement(prompt)) return;
		if (services.tools.isActive(TOOL) && judge.ready(ctx, "skills")) return;
		// A project may choose auto, but may not send the prompts of a user who chose not to.
		const { user, environment } = services.settings.layers;
		const withJev = mode === "auto" && (environment.mode ?? user.mode) !== "tool";
		const content = await (await lazily(() => import("./advice.ts"))).advise(
			services,
			judge,
			ctx,
			prompt,
			skills,
			withJev,
		);
		if (content && !services.lifetime.ended)
			pi.sendMessage({ customType: SKILL_ADVICE, content, display: true, details: { v: 1 } });
	});

	let offered = false;
	services.settings.onChange(async (ctx, cause) => {
		const hasSkills = (): boolean => pi.getCommands().some(({ source }) => source === "skill");
		const { mode: chosen, skills: enabled } = services.settings.get(ctx);
		const granted = judge.granted(ctx, "skills");
		const turnedOn = cause === "command" && granted && !offered;
		offered ||= granted;
		if (turnedOn && ctx.mode === "tui" && enabled && !chosen && hasSkills()) await chooseMode(services, ctx, "");
	});

	services.tools.addCommand("jev-skill-mode", {
		description: "Choose how skills are found: tool or auto",
		getArgumentCompletions: (typed) => completeWord(typed.includes(" ") ? {} : MODES, typed),
		handler: (args, ctx) => chooseMode(services, ctx, args.trim().toLowerCase()),
	});
}
