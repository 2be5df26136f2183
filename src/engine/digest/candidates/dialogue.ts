// What was said: answers whole or in brief, narration that says something, plans, and other agents' reports.
import { estimateTokens, oneLine } from "../../text.ts";
import { isAnswer, speaks } from "../../transcript/exchanges.ts";
import type { Item } from "../../transcript/item.ts";
import { answerAt, followsChanges } from "../answers.ts";
import { judgedFactor, type Scene } from "../scene.ts";
import { headingOf, type Section, section } from "../section.ts";
import { briefOf } from "../shorten.ts";
import { fade } from "../weights.ts";
import { offerSection, type SectionCandidate } from "./candidate.ts";

/** Older answers than these are far past any budget, and keep their opening. */
const MOST_ANSWERS = 150;
/** So many of the newest answers come first, whatever they say. */
const NEWEST_ANSWERS = 2;
/** A shorter result only says that the agent has started. */
const LEAST_REPORT = 400;

function narrationOf({ id, text, calls }: Item): Section {
	const tools = oneLine([...new Set(calls.map(({ name }) => name))].join(", "), 60);
	return section(`[${id}] assistant, before ${tools}:`, text.trim());
}

function reportOf(item: Item): Section {
	return section(`${headingOf(item)} (list items and outcome only):`, briefOf(item.text), true);
}

export function dialogueCandidates(scene: Scene): SectionCandidate[] {
	const { history, cut, horizon, ages, weights } = scene;
	const { leastTokens, fullTokens, halfLife } = weights.rules.narration;
	const candidates: SectionCandidate[] = [];
	let answers = 0;
	let hasPlan = false;
	for (let index = cut - 1; index >= 0 && (index >= horizon || answers < MOST_ANSWERS); index--) {
		const item = history.items[index] as Item;
		const action = item.failed ? undefined : item.step?.action;
		const freshness = fade(ages[index] as number, halfLife) * judgedFactor(scene, index);
		if (isAnswer(item) && answers++ < MOST_ANSWERS) {
			const { halfLife, afterChanges } = weights.rules.answer;
			const isReport = answers > NEWEST_ANSWERS && followsChanges(history.items, index);
			const worth = fade(ages[index] as number, halfLife) * (isReport ? afterChanges : 1);
			candidates.push(
				offerSection("answers", index, answerAt(history, index, "whole"), worth),
				offerSection("briefs", index, answerAt(history, index, "brief"), worth),
			);
		} else if (index < horizon) continue;
		else if (speaks(item) && item.calls.length && estimateTokens(item.text) >= leastTokens) {
			const substance = Math.min(1, estimateTokens(item.text) / fullTokens);
			candidates.push(offerSection("narration", index, history.memo.of(narrationOf, item), substance * freshness));
		} else if (action?.kind === "delegate" && item.text.length >= LEAST_REPORT) {
			candidates.push(offerSection("reports", index, history.memo.of(reportOf, item), freshness));
		} else if (action?.kind === "plan" && !hasPlan) {
			hasPlan = true;
			candidates.push(offerSection("answers", index, section(`[${item.id}] assistant's plan:`, action.text), 1));
		}
	}
	return candidates;
}
