import { defineConfig } from "vitest/config";

const shared = {
	setupFiles: ["test/support/setup.ts"],
	testTimeout: 120_000,
	hookTimeout: 600_000,
	expect: { poll: { timeout: 20_000, interval: 10 } },
};

export default defineConfig({
	test: {
		projects: [
			{ test: { ...shared, name: "tests", include: ["test/**/*.test.ts"], exclude: ["test/live/**"] } },
			{ test: { ...shared, name: "live", include: ["test/live/*.test.ts"], testTimeout: 900_000 } },
		],
	},
});
