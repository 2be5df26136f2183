// Images of a chosen weight, and text in other scripts.
import { PIXEL, seeded } from "../project.ts";

/** Picture `n`, which takes about `bytes` of a request: one pixel, and padding that decoders skip. */
export function picture(n, bytes = 200) {
	const padding = Buffer.alloc(Math.round(bytes * 0.75), `picture ${n};`);
	const data = Buffer.concat([Buffer.from(PIXEL, "base64"), padding]).toString("base64");
	return { type: "image", mimeType: "image/png", data };
}

const WORDS = {
	English: "the order is checked against its limit before a parcel leaves stock and each invoice is kept".split(" "),
	Japanese: "注文は 上限と 照合されて から 荷物が 倉庫を 出て 請求書は すべて 保管 されます".split(" "),
	Russian: "заказ сверяется с лимитом прежде чем посылка покинет склад и каждый счёт хранится".split(" "),
};
export const LANGUAGES = Object.keys(WORDS);

/** Text `n`, of about `tokens` as the providers here count them. */
export function prose(language, n, tokens) {
	const random = seeded(n);
	const words = WORDS[language];
	const gap = language === "Japanese" ? "" : " ";
	let text = "";
	for (let line = 1, bytes = 0; bytes < tokens * 3.6; line++) {
		const added = `${n}.${line} ${Array.from({ length: 14 }, () => words[random(words.length)]).join(gap)}\n`;
		text += added;
		bytes += Buffer.byteLength(added);
	}
	return text;
}
