import { afterAll, afterEach, expect, vi } from "vitest";
import { cleanUp, outsideRequests, removeSandbox, resetEnvironment } from "./sandbox.ts";

afterEach(async () => {
	vi.useRealTimers();
	await cleanUp();
	resetEnvironment();
	expect(outsideRequests.splice(0)).toEqual([]);
});
afterAll(removeSandbox);
