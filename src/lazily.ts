import pLimit from "p-limit";

/**
 * Runs an `import()` of one of our modules once the others have ended. Pi's loader hands out a module that is still
 * loading, so two imports at once, as from parallel tool calls, can get one that is half made.
 */
export const lazily: <Module>(load: () => Promise<Module>) => Promise<Module> = pLimit(1);
