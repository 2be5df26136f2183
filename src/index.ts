import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { setUpCompaction } from "./compact/index.ts";
import { setUpFolding } from "./fold/index.ts";
import { setUpInspector } from "./inspect/index.ts";
import { setUpJevTools } from "./jev-tools/index.ts";
import { Judge } from "./judge/judge.ts";
import { keepConsentWithdrawn } from "./judge/withdrawal.ts";
import { setUpRecall } from "./recall/index.ts";
import { Steward } from "./session/steward.ts";
import { setUpSkills } from "./skills/index.ts";
import { setUpTopics } from "./topics/index.ts";

export { JEV } from "./session/scores.ts";
export { INSTALLS_FILE, installKey } from "./topics/installs.ts";

export default function piSteward(pi: ExtensionAPI): void {
	const steward = new Steward(pi);
	// Before any feature, so that none can act on a grant that has been withdrawn.
	keepConsentWithdrawn(steward);
	const judge = new Judge(steward);
	setUpRecall(steward);
	setUpFolding(steward, judge);
	setUpCompaction(steward, judge);
	setUpTopics(steward, judge);
	setUpJevTools(steward, judge);
	setUpSkills(steward, judge);
	setUpInspector(steward);
	steward.endWithSession();
}
