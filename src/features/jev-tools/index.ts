import type { Judge } from "../../judge/judge.ts";
import { lazily } from "../../lazily.ts";
import type { Services } from "../../runtime/services.ts";
import { setUpAdvisory } from "./advisory.ts";

export function setUpJevTools(services: Services, judge: Judge): void {
	let names: string[] | undefined;
	services.settings.onChange(async (ctx) => {
		if (judge.granted(ctx, "tools"))
			names ??= (await lazily(() => import("./tools.ts"))).addJevTools(services, judge, ctx);
		services.tools.setActive(names ?? [], judge.granted(ctx, "tools"));
	});
	setUpAdvisory(services, judge);
}
