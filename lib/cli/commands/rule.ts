import type { Command } from "../command.ts";
import { add } from "./rule/add.ts";
import { edit } from "./rule/edit.ts";
import { list, search } from "./rule/list.ts";
import { show } from "./rule/show.ts";
import { disable, enable, rm } from "./rule/stop.ts";

/** `bee rule …` */
export const ruleCommands: Command[] = [add, list, search, show, edit, rm, enable, disable];
