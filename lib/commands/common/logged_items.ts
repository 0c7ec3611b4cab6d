// A log holds only ids. This finds the items behind them, in whichever project they are.
import type { Agent } from "../../agents/agent.ts";
import { GUARD_ID, GUARD_TEXT } from "../../engine/denial_guard.ts";
import type { Forecast } from "../../forecast/forecast.ts";
import { arrivalOf, ruleFileForecast } from "../../forecast/outcomes.ts";
import { isObligation, type Mode, modeOf } from "../../model/checks.ts";
import { COLLECTIONS, inScope, isRule, type Item } from "../../model/item.ts";
import { LAYER, type Layer } from "../../model/layers.ts";
import { type LogRecord, ruleFileId } from "../../model/log_record.ts";
import type { AnyRule, FollowedRule } from "../../model/rule_file.ts";
import { findProject, projectFolder } from "../../project/project.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import { sourcesOf } from "../../rules/followed.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { Catalog } from "../../store/catalog.ts";
import { readCheckout } from "../../store/log.ts";
import { knownProjects } from "../../store/known_projects.ts";
import { cached } from "../../util/cached.ts";
import { stat } from "../../util/files.ts";
import { agentsInUse } from "./in_use.ts";
import { summarizeCheck } from "../../rules/describe.ts";

/** What is known on this machine about an item that a log names. */
export interface Described {
  /** null for an item that is not stored here, has changed, or is hidden. */
  text: string | null;
  /** The file of a followed or imported rule. */
  source?: string;
  /** The line in `source` on which a followed rule starts. */
  line?: number;
  /** The heading directly above a followed rule. */
  heading?: string;
  /** The item is personal and the report is for other people, so only its id is shown. */
  hidden?: true;
}

/** What is known on this machine about a check that a log names. */
export interface DescribedCheck extends Described {
  /** The check's patterns or requirement, in a few words. */
  check?: string;
  /** Whether the check reminds, blocks once or always blocks. */
  mode?: Mode;
  /**
   * The check requires a run, a change or a file. Only for such checks can bee see whether the
   * agent complied.
   */
  obligation?: boolean;
  /** The check was in a rule file, and has since been edited or removed. */
  changed?: true;
}

/** The ids of the rules that a call had to send or withhold, in queue order. */
export interface DueRules {
  stored: string[];
  /** The followed rules that are over `caps.files.chars`. */
  overFileCap: string[];
}

/** An item in a log. */
type Logged = { id: string; project: string };

/** Where the logs come from, and who will read the report. */
interface ReportContext {
  /** The agents that the logs name. */
  agents: readonly Agent[];
  /** The logs may be other people's. */
  collected: boolean;
  /** Other people may read the report. */
  shareable: boolean;
}

/** The items of this project and of the other known ones, each project read on first use. */
export class LoggedItems {
  readonly workspace: Workspace;
  readonly agents: readonly Agent[];
  readonly collected: boolean;
  /** The layer that everyone whose logs are being read has in common. */
  readonly commonLayer: Layer;
  readonly #projects = new Map<string, { catalog: Catalog; name?: string; root?: string }>();
  readonly #unread: Catalog[];
  readonly #stored = new Map<string, Item>();
  readonly #ruleSets = new Map<string, RuleSet>();
  readonly #forecasts = new Map<string, Forecast>();
  readonly #shareable: boolean;

  constructor(catalog: Catalog, { agents, collected, shareable }: ReportContext) {
    this.agents = agents;
    this.collected = collected;
    this.#shareable = shareable;
    const { home, project: here } = this.workspace = catalog.workspace;
    this.commonLayer = collected ? "shared" : "project";
    this.#projects.set(here.id, { catalog, name: here.name, root: here.root });
    for (const known of knownProjects(home).filter(({ id }) => id !== here.id)) {
      const { id } = known;
      const seen = readCheckout(home!, id);
      const name = known.name === id ? seen?.name : known.name;
      // A recorded folder may have been deleted, or may now contain another project.
      const root = [...seen ? [seen.root] : [], ...known.roots]
        .findLast((folder) => stat(folder) && findProject(home, folder).ids.includes(id));
      const project = { ...known, root: root ?? projectFolder(home!, id) };
      this.#projects.set(id, { catalog: new Catalog({ ...this.workspace, project }), name, root });
    }
    this.#unread = [...this.#projects.values()].map(({ catalog }) => catalog);
  }

  /** A project's name, if it is known. */
  nameOf(project: string): string | undefined {
    return this.#projects.get(project)?.name;
  }

  /** A checkout of a project, if there is one here. */
  rootOf(project: string): string | undefined {
    return this.#projects.get(project)?.root;
  }

  /** A project's rules, if it has a checkout here. */
  ruleSet(project: string): RuleSet | undefined {
    return this.rootOf(project) ? this.ruleSetFor(project, "project") : undefined;
  }

  /** A project's rules: for `shared`, as a teammate has them; otherwise with your own layers. */
  ruleSetFor(project: string, layer: Layer): RuleSet {
    return cached(this.#ruleSets, `${project} ${layer}`, () => {
      const { catalog } = this.#projects.get(project) ??
        this.#projects.get(this.workspace.project.id)!;
      return openRuleSet(
        LAYER[layer].committed ? new Catalog(catalog.workspace, [layer]) : catalog,
      );
    });
  }

  /** The layer whose settings a fix for this item must change. */
  layerToFix(row: Logged): Layer {
    const item = this.find(row);
    return item && isPersonal(item) ? "project" : this.commonLayer;
  }

  /** The forecast of a project's rule files, for its agents and those of the logs. */
  ruleFileForecast(project: string, layer: Layer = "project"): Forecast {
    return cached(this.#forecasts, `${project} ${layer}`, () => {
      const ruleSet = this.ruleSetFor(project, layer);
      const agents = agentsInUse(ruleSet.catalog, this.agents);
      return ruleFileForecast(LAYER[layer].committed ? ruleSet.following : ruleSet, agents);
    });
  }

  /**
   * Looks up a followed rule. Its id comes from a file name and a heading, so it is unique only
   * within one project.
   */
  followed(id: string, project: string): FollowedRule | undefined {
    const ruleSet = this.ruleSet(project);
    // In collected logs, other users may have turned on `ruleFiles` in their own settings.
    return (this.collected ? ruleSet?.following : ruleSet)?.all.find(id)?.rule;
  }

  /** An item that is stored in this project or, as a submodule's, in another. */
  stored(id: string): Item | undefined {
    while (!this.#stored.has(id) && this.#unread.length > 0) {
      const catalog = this.#unread.shift()!;
      for (const item of COLLECTIONS.flatMap((name) => catalog.items(name))) {
        if (!this.#stored.has(item.id)) this.#stored.set(item.id, item);
      }
    }
    return this.#stored.get(id);
  }

  /** The item, followed or stored, that a row of counts is about. */
  find({ id, project }: Logged): Item | FollowedRule | undefined {
    return this.followed(id, project) ?? this.stored(id);
  }

  /** An item's text, and its place in a rule file if it has one. */
  describe(row: Logged, item = this.find(row)): Described {
    if (item && this.#isHidden(item, row.project)) return { text: null, hidden: true };
    const { text = null, source, line, heading } = (item ?? {}) as Described;
    return { text, source, line, heading };
  }

  /**
   * Like `describe`, plus the check's patterns and mode.
   *
   * @param fileId The id of the check's rule file, from the log.
   */
  describeCheck(row: Logged, fileId?: string): DescribedCheck {
    const { id, project } = row;
    if (id === GUARD_ID) {
      return {
        text: GUARD_TEXT,
        check: "bee commands that turn off a check",
        mode: "gate",
        obligation: false,
      };
    }
    // The check is still in its file if `ruleFiles` has been turned off.
    const item = this.find(row) ?? this.ruleSet(project)?.following.all.find(id)?.rule;
    if (!item && fileId && this.rootOf(project)) {
      const { files } = this.ruleSetFor(project, this.commonLayer).following.all;
      const source = [...sourcesOf(files)].find((one) => ruleFileId(one) === fileId);
      if (source) return { text: null, source, changed: true };
    }
    const described = this.describe(row, item);
    if (!item || !isRule(item) || described.hidden) return described;
    const rule = item as AnyRule;
    // Omit that the rule is also sent at a start or on prompts, which is irrelevant to what it
    // caught.
    const check = summarizeCheck({ ...rule, scope: rule.scope === "file" ? "file" : "match" });
    return { ...described, check, mode: modeOf(rule), obligation: isObligation(rule) };
  }

  /**
   * The rules that would be due on a logged start or prompt, given the current files and settings.
   */
  dueOn({ project, agent: name, surface, delivery, time }: LogRecord): DueRules {
    if (!this.rootOf(project)) return { stored: [], overFileCap: [] };
    const forecast = this.ruleFileForecast(project, this.commonLayer);
    const { ruleSet } = forecast;
    const agent = this.agents.find((one) => one.name === name);
    const takesAnyScope = delivery === "adaptive" && surface === "prompt";
    const stored = ruleSet.standing().filter((rule) =>
      rule.createdAt <= time && (takesAnyScope || inScope(rule, surface as "session" | "prompt")) &&
      !ruleSet.all.replaced.has(rule.id) &&
      !(agent && rule.imported && arrivalOf(forecast, rule, agent) === "left")
    );
    const overFileCap = forecast.withheld
      .filter((one) => one.agent === agent && one.surface === surface && one.reason === "file-cap");
    return {
      stored: stored.map(({ id }) => id),
      overFileCap: overFileCap.map(({ item }) => item.id),
    };
  }

  /** A report for others hides personal notes, and one about a team hides personal rules too. */
  #isHidden(item: Item | FollowedRule, project: string): boolean {
    if (!this.#shareable || (isRule(item) && !this.collected)) return false;
    if (item.layer !== "file") return isPersonal(item);
    const { all } = this.ruleSetFor(project, "shared").following;
    const found = all.find(item.id);
    return !found || all.isPrivate(found.rule.source) || all.isPrivate(found.file.source);
  }
}

/** Whether an item is in one of your own layers, which teammates do not have. */
export function isPersonal({ layer }: Item | FollowedRule): boolean {
  return layer !== "file" && !LAYER[layer].committed;
}
