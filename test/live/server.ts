// A real llama.cpp router on loopback. The first run fetches it and a model into .tools/.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PACKAGE_ROOT, REAL_ENV, scratch } from "../support/sandbox.ts";
import { writeGguf } from "./gguf.ts";

const TOOLS = join(PACKAGE_ROOT, ".tools");
const REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct";
export const [MODEL_ID, WINDOW] = ["live", 8192];

const run = (command, ...args) =>
	execFileSync(command, args, { env: REAL_ENV, stdio: ["ignore", "ignore", "inherit"] });

function findServer() {
	const server = join(TOOLS, "llama.cpp/bin/llama-server");
	if (!existsSync(server))
		run("micromamba", "create", "-q", "-y", "-p", join(TOOLS, "llama.cpp"), "-c", "conda-forge", "llama.cpp");
	return server;
}

function findModel() {
	if (REAL_ENV.LIVE_GGUF) return resolve(REAL_ENV.LIVE_GGUF);
	const folder = join(TOOLS, "model");
	const model = join(folder, "model.gguf");
	if (existsSync(model)) return model;
	mkdirSync(folder, { recursive: true });
	for (const file of ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]) {
		run("curl", "-fsSL", "-o", join(folder, file), `https://huggingface.co/${REPOSITORY}/resolve/main/${file}`);
	}
	writeGguf(folder, model);
	return model;
}

async function freePort() {
	const probe = createServer().listen(0, "127.0.0.1");
	await once(probe, "listening");
	const { port } = probe.address();
	await once(probe.close(), "close");
	return port;
}

export async function startLlama() {
	const [models, port] = [scratch(), await freePort()];
	symlinkSync(findModel(), join(models, `${MODEL_ID}.gguf`));
	// The default model's own template has no place for tools, so the server is given one that has.
	const template = REAL_ENV.LIVE_GGUF ? [] : ["--chat-template-file", join(PACKAGE_ROOT, "test/live/tools.jinja")];
	const args = [
		"--host",
		"127.0.0.1",
		"--port",
		port,
		"--models-dir",
		models,
		"--offline",
		"--jinja",
		"-c",
		WINDOW,
		"-np",
		1,
		"--temp",
		0,
		...template,
	];
	const server = spawn(findServer(), args.map(String), { stdio: "ignore" });
	const url = `http://127.0.0.1:${port}`;
	for (let tries = 0; tries < 600; tries++) {
		const response = await fetch(`${url}/props?model=${MODEL_ID}`).catch(() => undefined);
		if (response?.ok) return { url, stop: () => server.kill() };
		await sleep(100);
	}
	server.kill();
	throw new Error("llama-server did not load the model within a minute");
}
