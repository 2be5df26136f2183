import { readFileSync } from "node:fs";
import type { Skill } from "@earendil-works/pi-coding-agent";
import { type Hit, SearchIndex } from "../core/search.ts";
import { inSlices } from "../session/search.ts";

type Listed = Pick<Skill, "name" | "description" | "filePath">;

/** A name says most about a skill and its body least, word for word. */
const [NAME_WEIGHT, DESCRIPTION_WEIGHT, BODY_WEIGHT] = [4, 2, 1];
const BODY_CHARACTERS = 20_000;
/** A hint needs a match on this share of the prompt, by weight, and on more than one chance word. */
const [STRONG_SHARE, STRONG_SCORE] = [0.45, 1.5];
const HINTED = 3;

/** A skill's instructions. A file that has gone missing has none. */
export function readBody({ filePath }: Listed): string {
	try {
		// Pi's own stripFrontmatter parses the YAML, which at thousands of skills takes seconds.
		return new TextDecoder()
			.decode(readFileSync(filePath))
			.replace(/^---\r?\n[\s\S]*?\n---[^\n]*\n?/, "")
			.slice(0, BODY_CHARACTERS);
	} catch {
		return "";
	}
}

/** The skills that a model may load, ranked without any model. */
export class Roster<T extends Listed = Skill> {
	private readonly index = new SearchIndex<T>();

	static async of<T extends Listed>(skills: T[]): Promise<Roster<T>> {
		const roster = new Roster<T>();
		await inSlices(roster.fill(skills));
		return roster;
	}

	private *fill(skills: T[]): Generator<void> {
		for (const skill of skills) {
			yield this.index.add(skill, [
				[skill.name, NAME_WEIGHT],
				[skill.description, DESCRIPTION_WEIGHT],
				[readBody(skill), BODY_WEIGHT],
			]);
		}
	}

	rank(task: string, limit: number): Hit<T>[] {
		return this.index.search(task, limit);
	}

	/** The best few, where the prompt matches them strongly enough to be worth a word to the model. */
	strongMatches(prompt: string): T[] {
		const least = STRONG_SCORE * this.index.rarity("");
		return this.rank(prompt, HINTED)
			.filter(({ strength, score }) => strength >= STRONG_SHARE && score >= least / 2)
			.map(({ value }) => value);
	}
}
