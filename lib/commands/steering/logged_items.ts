// A log holds only ids. This finds the items behind them, in whichever project they are.
import type { Agent } from "../../agents/agent.ts";
import type { Forecast } from "../../forecast/forecast.ts";
import { type Mode, modeOf } from "../../model/checks.ts";
import { COLLECTIONS, type Item } from "../../model/item.ts";
import { LAYER, type Layer } from "../../model/layers.ts";
import type { AnyRule, FollowedRule } from "../../model/rule_file.ts";
import { findProject, projectFolder } from "../../project/project.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { Catalog } from "../../store/catalog.ts";
import { readCheckout } from "../../store/checkout.ts";
import { knownProjects } from "../../store/known_projects.ts";
import { cached } from "../../util/cached.ts";
import { stat } from "../../util/files.ts";
import { ruleFileForecast } from "../common/arrivals.ts";
import { agentsInUse } from "../common/in_use.ts";
import { when } from "../rule/words.ts";

/** What is known here of an item that a log names. */
export interface Described {
  /** null for an item that is not stored here, or no longer. */
  text: string | null;
  /** The file of a followed or imported rule. */
  source?: string;
  /** A followed rule's first line in it. */
  line?: number;
}

/** The same for a rule that watches for something. */
export interface DescribedCheck extends Described {
  /** Its patterns or its need, in a few words. */
  check?: string;
  /** What it does to a call that it matches. */
  mode?: Mode;
}

/** An item in a log. */
type Logged = { id: string; project: string };

/** The text of an item, and its place in a rule file if it has one. */
export function describe(item?: Item | FollowedRule): Described {
  const { text = null, source, line } = (item ?? {}) as Partial<FollowedRule>;
  return { text, source, line };
}

/** The same, with a rule's patterns and mode. */
export function describeCheck(item?: Item | FollowedRule): DescribedCheck {
  if (!item || !("gate" in item)) return describe(item);
  const rule = item as AnyRule;
  // That it also goes out at a start or on prompts says nothing about a catch.
  const check = when({ ...rule, scope: rule.scope === "file" ? "file" : "match" });
  return { ...describe(rule), check, mode: modeOf(rule) };
}

/** The items of this project and of the other known ones, each project read on first use. */
export class LoggedItems {
  readonly workspace: Workspace;
  /** The layer that everyone in the logs reads. */
  readonly commonLayer: Layer;
  readonly #projects = new Map<string, { catalog: Catalog; name?: string; root?: string }>();
  readonly #unread: Catalog[];
  readonly #stored = new Map<string, Item>();
  readonly #ruleSets = new Map<string, RuleSet>();
  readonly #forecasts = new Map<string, Forecast>();

  /**
   * @param agents The agents that the logs name.
   * @param collected The logs may be other people's.
   */
  constructor(catalog: Catalog, readonly agents: readonly Agent[], readonly collected: boolean) {
    const { home, project: here } = this.workspace = catalog.workspace;
    this.commonLayer = collected ? "shared" : "project";
    this.#projects.set(here.id, { catalog, name: here.name, root: here.root });
    for (const known of knownProjects(home).filter(({ id }) => id !== here.id)) {
      const { id } = known;
      const seen = readCheckout(home!, id);
      const name = known.name === id ? seen?.name : known.name;
      // A folder may be gone, or hold another project by now.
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

  /** A project's rules as a layer's readers have them: the shared layer alone, or all of yours. */
  ruleSetFor(project: string, layer: Layer): RuleSet {
    return cached(this.#ruleSets, `${project} ${layer}`, () => {
      const { catalog } = this.#projects.get(project) ??
        this.#projects.get(this.workspace.project.id)!;
      return openRuleSet(
        LAYER[layer].committed ? new Catalog(catalog.workspace, [layer]) : catalog,
      );
    });
  }

  /** The layer that the people who miss an item read. A personal one that is stored here is yours. */
  layerToCure(row: Logged): Layer {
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

  /** A followed rule. Its id comes from a file name and a heading, so it counts in one project only. */
  followed(id: string, project: string): FollowedRule | undefined {
    const ruleSet = this.ruleSet(project);
    // Others may follow the files by a setting of their own.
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
}

/** Whether teammates do not have an item. */
export function isPersonal({ layer }: Item | FollowedRule): boolean {
  return layer !== "file" && !LAYER[layer].committed;
}
