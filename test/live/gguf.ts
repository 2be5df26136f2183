// Repacks a Llama-architecture model from Hugging Face's files into GGUF, so that the live test needs no Python.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const TYPE = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };
const [F32, BF16, ALIGNMENT] = [0, 30, 32];
const [NORMAL_TOKEN, CONTROL_TOKEN] = [1, 3];
const NAMES = {
	embed_tokens: "token_embd",
	norm: "output_norm",
	input_layernorm: "attn_norm",
	post_attention_layernorm: "ffn_norm",
	q_proj: "attn_q",
	k_proj: "attn_k",
	v_proj: "attn_v",
	o_proj: "attn_output",
	gate_proj: "ffn_gate",
	up_proj: "ffn_up",
	down_proj: "ffn_down",
};

const bytesOf = (typed) => Buffer.from(typed.buffer);
const u32 = (value) => bytesOf(Uint32Array.of(value));
const u64 = (value) => bytesOf(BigUint64Array.of(BigInt(value)));
const string = (value) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const ENCODE = {
	u32,
	i32: u32,
	f32: (value) => bytesOf(Float32Array.of(value)),
	bool: (value) => Buffer.of(+value),
	string,
};
const padded = (bytes) => Buffer.concat([bytes, Buffer.alloc(-bytes.length & (ALIGNMENT - 1))]);

function field([key, type, value]) {
	const body = Array.isArray(value)
		? [u32(TYPE.array), u32(TYPE[type]), u64(value.length), ...value.map(ENCODE[type])]
		: [u32(TYPE[type]), ENCODE[type](value)];
	return Buffer.concat([string(key), ...body]);
}

/** Hugging Face keeps the two halves of each rotary pair apart, and llama.cpp keeps them side by side. */
function interleave(bytes, rows, heads) {
	const [size, perHead] = [bytes.length / rows, rows / heads];
	const sourceOf = (row) => row - (row % perHead) + ((row % perHead) >> 1) + (row % 2) * (perHead / 2);
	return Buffer.concat(
		Array.from({ length: rows }, (_, row) => bytes.subarray(sourceOf(row) * size, (sourceOf(row) + 1) * size)),
	);
}

function readTensors(file, config) {
	const bytes = readFileSync(file);
	const start = 8 + Number(bytes.readBigUInt64LE());
	const { __metadata__, ...header } = JSON.parse(bytes.subarray(8, start));
	return Object.entries(header).map(([key, { shape, data_offsets }]) => {
		const [kind, layer] = [key.split(".").at(-2), key.match(/layers\.(\d+)/)?.[1]];
		const raw = bytes.subarray(start + data_offsets[0], start + data_offsets[1]);
		const heads = { q_proj: config.num_attention_heads, k_proj: config.num_key_value_heads }[kind];
		const name = `${layer ? `blk.${layer}.` : ""}${NAMES[kind]}.weight`;
		if (shape.length === 1)
			return {
				name,
				shape,
				type: F32,
				data: bytesOf(Uint32Array.from({ length: shape[0] }, (_, at) => raw.readUInt16LE(at * 2) << 16)),
			};
		return { name, shape, type: BF16, data: heads ? interleave(raw, shape[0], heads) : raw };
	});
}

export function writeGguf(folder, target) {
	const [config, tokenizer, { chat_template }] = ["config", "tokenizer", "tokenizer_config"].map((name) =>
		JSON.parse(readFileSync(join(folder, `${name}.json`), "utf8")),
	);
	const tokens = Object.entries(tokenizer.model.vocab)
		.sort(([, a], [, b]) => a - b)
		.map(([token]) => token);
	const special = new Set(tokenizer.added_tokens.map(({ id }) => id));
	const fields = [
		["general.architecture", "string", "llama"],
		["llama.context_length", "u32", config.max_position_embeddings],
		["llama.embedding_length", "u32", config.hidden_size],
		["llama.feed_forward_length", "u32", config.intermediate_size],
		["llama.block_count", "u32", config.num_hidden_layers],
		["llama.attention.head_count", "u32", config.num_attention_heads],
		["llama.attention.head_count_kv", "u32", config.num_key_value_heads],
		["llama.attention.layer_norm_rms_epsilon", "f32", config.rms_norm_eps],
		["llama.rope.freq_base", "f32", config.rope_theta],
		["tokenizer.ggml.model", "string", "gpt2"],
		["tokenizer.ggml.pre", "string", "smollm"],
		["tokenizer.ggml.tokens", "string", tokens],
		["tokenizer.ggml.token_type", "i32", tokens.map((_, id) => (special.has(id) ? CONTROL_TOKEN : NORMAL_TOKEN))],
		["tokenizer.ggml.merges", "string", tokenizer.model.merges.map((merge) => [merge].flat().join(" "))],
		["tokenizer.ggml.bos_token_id", "u32", config.bos_token_id],
		["tokenizer.ggml.eos_token_id", "u32", config.eos_token_id],
		["tokenizer.ggml.add_bos_token", "bool", false],
		["tokenizer.chat_template", "string", chat_template],
	];
	const tensors = readTensors(join(folder, "model.safetensors"), config).map((tensor) => ({
		...tensor,
		data: padded(tensor.data),
	}));
	let offset = 0;
	const infos = tensors.map(({ name, shape, type, data }) => {
		offset += data.length;
		return Buffer.concat([
			string(name),
			u32(shape.length),
			...shape.toReversed().map(u64),
			u32(type),
			u64(offset - data.length),
		]);
	});
	const header = Buffer.concat([
		Buffer.from("GGUF"),
		u32(3),
		u64(tensors.length),
		u64(fields.length),
		...fields.map(field),
		...infos,
	]);
	writeFileSync(target, Buffer.concat([padded(header), ...tensors.map(({ data }) => data)]));
}
