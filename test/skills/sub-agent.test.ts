import { expect, it } from "vitest";
import { delegate, REPORT } from "./delegate.ts";

it("a sub-agent with a tool allowlist folds at the default settings", async () => {
	const { child } = await delegate({ modules: 75 });
	expect(child.requests().at(-1).tokens).toBeLessThan(100_000);
}, 120_000);

it("a sub-agent with a tool allowlist folds and gets the short index, and hears of no tool that it lacks", async () => {
	const { parent, child } = await delegate({ modules: 80, settings: { digestBudget: 3000, buffer: 2 } });
	const requests = child.requests();
	const { text, tokens, faults } = requests.at(-1);
	expect(parent.requests().at(-1).text.includes(REPORT)).toBe(true);
	expect(requests[0].tokens).toBeLessThan(4000);
	expect(tokens).toBeLessThan(100_000);
	expect(text).toContain("automatic digest");
	expect(text).toContain(`${child.agentDir}/skills/NAME/SKILL.md: `);
	expect(text).not.toMatch(/recall|skill_suggest|compact_context|<available_skills>/);
	expect(faults).toEqual([]);
}, 120_000);
