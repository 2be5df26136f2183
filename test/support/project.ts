// A made-up project for the scripted model to work on.
export function seeded(seed) {
	let state = seed >>> 0;
	return (below) => {
		state = (state + 0x6d2b79f5) >>> 0;
		let mixed = Math.imul(state ^ (state >>> 15), state | 1);
		mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
		return ((mixed ^ (mixed >>> 14)) >>> 0) % below;
	};
}

const VERBS = ["load", "parse", "merge", "price", "refund", "ship", "audit", "queue", "check", "render"];
const NOUNS = ["Order", "Invoice", "Basket", "Coupon", "Parcel", "Ledger", "Stock", "Account", "Receipt", "Tariff"];

export const modulePath = (n) => `src/module-${n}.ts`;
/** A line that is in module `n` and nowhere else. */
export const markerOf = (n) => `// Revision note ${n}: the quota of this module is ${7000 + n * 13} units.`;

/** About 90 tokens a function. */
export function moduleText(n, functions = 30) {
	const random = seeded(n);
	const bodies = Array.from({ length: functions }, (_, at) => {
		const noun = NOUNS[random(10)];
		return [
			`export function ${VERBS[random(10)]}${noun}${n}x${at}(input: ${noun}, limit = ${random(900)}) {`,
			`\tconst total = input.lines.reduce((sum, line) => sum + line.amount * ${random(97)}, ${n * 100 + at});`,
			`\tif (total > limit) throw new RangeError("the ${noun.toLowerCase()} is over its limit by " + (total - limit));`,
			`\treturn { ...input, total, step: "${n}.${at}" };`,
			"}",
		].join("\n");
	});
	bodies.splice(functions >> 1, 0, markerOf(n));
	return `${bodies.join("\n\n")}\n`;
}

/** A 1×1 PNG. */
export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

export function skillFiles(skills, folder = "skills") {
	return Object.fromEntries(
		skills.map(({ name, description, body = `Follow the ${name} procedure.`, extra = "" }) => [
			`${folder}/${name}/SKILL.md`,
			`---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n${extra}---\n${body}\n`,
		]),
	);
}

export function fillerSkills(count) {
	return Array.from({ length: count }, (_, n) => ({
		name: `${VERBS[n % 10]}-${NOUNS[Math.floor(n / 10) % 10].toLowerCase()}-${n}`,
		description: `Use when you have to ${VERBS[n % 10]} ${NOUNS[Math.floor(n / 10) % 10].toLowerCase()} records of region r${n}, following the regional handbook, its approval steps, and the retention rules that apply to such records there.`,
	}));
}
