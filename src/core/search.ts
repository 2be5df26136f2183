import { termsIn } from "./terms.ts";

export interface Hit<T> {
	value: T;
	score: number;
	/** The score as a share of the most that this query could score. */
	strength: number;
}

/** A text, and how many times each of its words counts. */
export type Field = [text: string, weight: number];

// BM25's usual constants.
const SATURATION = 1.2;
const LENGTH_PENALTY = 0.75;
const LONGEST_QUERY = 4000;

/** The one ranked search, for recall, skills and topics: BM25 over weighted fields. */
export class SearchIndex<T> {
	private readonly values: T[] = [];
	private readonly lengths: number[] = [];
	private totalLength = 0;
	/** For each term: a document, its count there, the next document, and so on. */
	private readonly postings = new Map<string, number[]>();

	add(value: T, fields: Field[]): void {
		const document = this.values.push(value) - 1;
		let length = 0;
		for (const [text, weight] of fields) {
			for (const term of termsIn(text)) {
				const posting = this.postings.get(term);
				if (!posting) this.postings.set(term, [document, weight]);
				else if (posting[posting.length - 2] === document) (posting[posting.length - 1] as number) += weight;
				else posting.push(document, weight);
				length += weight;
			}
		}
		this.lengths.push(length);
		this.totalLength += length;
	}

	/** How telling a term is: the fewer documents hold it, the more. */
	rarity(term: string): number {
		const holders = (this.postings.get(term)?.length ?? 0) / 2;
		return Math.log(1 + (this.values.length - holders + 0.5) / (holders + 0.5));
	}

	/** The newest values that pass a test. */
	scan(test: (value: T) => boolean, limit: number): T[] {
		const found: T[] = [];
		for (let at = this.values.length - 1; at >= 0 && found.length < limit; at--) {
			if (test(this.values[at] as T)) found.push(this.values[at] as T);
		}
		return found;
	}

	/** The best matches first and, among equals, the newest. */
	search(query: string, limit: number, accept: (value: T) => boolean = () => true): Hit<T>[] {
		const scores = new Float64Array(this.values.length);
		const usualLength = this.totalLength / this.values.length;
		let most = 0;
		for (const term of new Set(termsIn(query.slice(0, LONGEST_QUERY)))) {
			const [posting, rarity] = [this.postings.get(term) ?? [], this.rarity(term)];
			most += rarity;
			for (let at = 0; at < posting.length; at += 2) {
				const [document, count] = [posting[at] as number, posting[at + 1] as number];
				const padding = 1 - LENGTH_PENALTY + (LENGTH_PENALTY * (this.lengths[document] as number)) / usualLength;
				(scores[document] as number) += (rarity * count) / (count + SATURATION * padding);
			}
		}
		const hits: Hit<T>[] = [];
		for (let document = scores.length - 1; document >= 0; document--) {
			const [score, value] = [scores[document] as number, this.values[document] as T];
			if (score <= (hits[limit - 1]?.score ?? 0) || !accept(value)) continue;
			const place = hits.findIndex((hit) => hit.score < score);
			hits.splice(place < 0 ? hits.length : place, 0, { value, score, strength: score / most });
			hits.length = Math.min(hits.length, limit);
		}
		return hits;
	}
}
