// The index of session files: a cache that is brought up to date before each use, and that may fail in any way.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describeError } from "../../engine/format.ts";
import { sum } from "../../engine/lists.ts";
import { lazily } from "../../lazily.ts";
import { readHeader } from "../../pi/session-lines.ts";
import { isInProject, listSessionFiles, type Scope, type SessionFile } from "../folders.ts";
import { eachInSlices } from "../slices.ts";
import { IN_MEMORY, IndexFault, removeDatabase } from "./database.ts";
import { IndexedSession } from "./indexed-session.ts";
import type { Indexed, Tools } from "./indexer.ts";
import { emptyRecord, type SessionRecord } from "./records.ts";
import { Store } from "./store.ts";

export interface Update extends Tools {
	/** In bytes of session files. */
	onProgress?(done: number, all: number): void;
}

/** A change to what is stored, or to how words become terms, takes a new name. */
const FILE = "steward-index/1.sqlite";
/** Another process holds the lock for one session or one search at a time, unless it has been stopped. */
const PATIENCE_MS = 5000;
const PAUSE_MS = 25;

async function readSession(file: string, known: SessionRecord | undefined, tools: Tools): Promise<Indexed | undefined> {
	const { indexSession } = await lazily(() => import("./indexer.ts"));
	try {
		return await indexSession(file, known, tools);
	} catch (error) {
		tools.signal?.throwIfAborted();
		const header = headerOf(file);
		const session = header && { ...emptyRecord(file, header), problem: describeError(error) };
		return session && { session, segments: [], isAddition: false };
	}
}

function headerOf(file: string): ReturnType<typeof readHeader> {
	try {
		return readHeader(file);
	} catch {
		return undefined;
	}
}

export class SessionIndex {
	/** Why the index is kept in memory, once it is. */
	fallback?: { reason: string; store: Store };
	/** Files of the last use that are no sessions, or could not be opened. */
	strays: string[] = [];
	private readonly path: string;
	private readonly loaded = new Map<string, IndexedSession>();
	/** The project of each file that is not in the index. */
	private readonly projects = new Map<string, { stamp: string; cwd: string | undefined }>();
	private queue: Promise<unknown> = Promise.resolve();
	private waitingSince?: number;

	constructor(agentDir: string) {
		this.path = join(agentDir, FILE);
	}

	/** Runs `work` on the sessions in scope as they are now. It may be run again, and calls take turns. */
	use<T>(scope: Scope, update: Update, work: (sessions: IndexedSession[], store: Store) => Promise<T>): Promise<T> {
		const result = this.queue.then(() =>
			this.persevere(update.signal, async (store) => {
				const files = listSessionFiles(scope.folders);
				await this.refresh(store, files, scope, update);
				return store.reading(async () => work(await this.load(store, files, scope), store));
			}),
		);
		this.queue = result.catch(() => {});
		return result;
	}

	/** Waits out a lock, makes a damaged index again, and failing those carries on in memory. */
	private async persevere<T>(signal: AbortSignal | undefined, work: (store: Store) => Promise<T>): Promise<T> {
		this.waitingSince = undefined;
		for (let isRebuilt = false; !this.fallback; ) {
			signal?.throwIfAborted();
			try {
				return await this.onDisk(work);
			} catch (error) {
				if (!(error instanceof IndexFault)) throw error;
				this.waitingSince ??= Date.now();
				if (error.kind === "busy" && Date.now() - this.waitingSince < PATIENCE_MS)
					await sleep(PAUSE_MS * (1 + Math.random()));
				else if (error.kind === "damaged" && !isRebuilt) {
					this.discard();
					isRebuilt = true;
				} else this.fallback = { reason: error.message, store: new Store(IN_MEMORY) };
			}
		}
		return work(this.fallback.store);
	}

	private async onDisk<T>(work: (store: Store) => Promise<T>): Promise<T> {
		const store = new Store(this.path);
		try {
			return await work(store);
		} finally {
			store.close();
		}
	}

	private discard(): void {
		try {
			removeDatabase(this.path);
		} catch {
			// The next try fails as this one did, and goes on in memory.
		}
	}

	private projectOf({ file, stamp }: SessionFile): string | undefined {
		if (this.projects.get(file)?.stamp !== stamp) {
			const header = headerOf(file);
			this.projects.set(file, { stamp, cwd: header && String(header.cwd ?? "") });
		}
		return this.projects.get(file)?.cwd;
	}

	private async refresh(store: Store, files: SessionFile[], scope: Scope, update: Update): Promise<void> {
		const stamps = new Map(store.rows().map(({ file, stamp }) => [file, stamp]));
		const listed = new Set(files.map(({ file }) => file));
		const changed = files.filter(({ file, stamp }) => stamps.get(file) !== stamp);
		await eachInSlices(changed, (each) => this.projectOf(each), update.signal);
		const wanted = changed.filter((each) => isInProject(scope, this.projectOf(each)));
		this.strays = changed.filter((each) => this.projectOf(each) === undefined).map(({ file }) => file);
		// Whatever project a session was of, it goes once its file has.
		const gone = [...stamps.keys()].filter((file) => !listed.has(file) && !existsSync(file));
		const outdated = changed.filter((each) => stamps.has(each.file) && !isInProject(scope, this.projectOf(each)));
		for (const file of [...gone, ...outdated.map(({ file }) => file)]) await store.remove(file);
		const all = sum(wanted, ({ size }) => size);
		let done = 0;
		for (const { file, stamp, size } of wanted) {
			update.signal?.throwIfAborted();
			update.onProgress?.(done, all);
			const known = store.session(file);
			const indexed = known?.stamp === stamp ? undefined : await readSession(file, known?.record, update);
			// What could not be read gets no stamp, and so is tried again.
			if (indexed) await store.save(indexed.session.problem ? "" : stamp, known, indexed);
			this.waitingSince = undefined;
			done += size;
		}
	}

	private async load(store: Store, files: SessionFile[], scope: Scope): Promise<IndexedSession[]> {
		const revisions = new Map(store.rows().map(({ file, revision }) => [file, revision]));
		for (const [file, { revision }] of this.loaded) if (revisions.get(file) !== revision) this.loaded.delete(file);
		const missing = files.filter(({ file }) => revisions.has(file) && !this.loaded.has(file));
		await eachInSlices(missing, ({ file }) => {
			const stored = store.session(file);
			if (stored) this.loaded.set(file, new IndexedSession(stored));
		});
		return files
			.flatMap(({ file }) => this.loaded.get(file) ?? [])
			.filter(({ record }) => isInProject(scope, record.cwd));
	}
}
