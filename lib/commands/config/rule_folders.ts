// What `config set ruleFolders` stores, and what it says at once.
import { LAYER, type Layer } from "../../model/layers.ts";
import type { Workspace } from "../../project/workspace.ts";
import { folderName, isInRepository, listRuleFolder } from "../../rules/markdown/rule_folders.ts";
import type { Catalog } from "../../store/catalog.ts";
import { BeeError } from "../../util/errors.ts";
import { realPath } from "../../util/files.ts";
import { resolveGiven, resolvePath } from "../../util/paths.ts";

/**
 * Folders given from the current one, as a layer keeps them: from the root where they lie in the
 * repository and the layer is about it alone, and else by their whole path.
 */
export function storedFolders(
  { cwd, project: { root } }: Workspace,
  given: readonly string[],
  layer: Layer,
): string[] {
  return given.map((path) => {
    const whole = resolvePath(
      root,
      folderName(root, path[0] === "~" ? path : resolveGiven(realPath(cwd), path)),
    );
    const real = realPath(whole);
    if (LAYER[layer].committed && !isInRepository(root, real)) {
      throw new BeeError(
        "usage",
        `${path} leads out of the repository, so it cannot be shared. Add the rules as a submodule or a package, or use --global.`,
      );
    }
    if (LAYER[layer].everyProject) return whole;
    // The repository itself may have been named through a link.
    return folderName(root, [whole, real].find((one) => isInRepository(root, one)) ?? whole) || ".";
  });
}

/** Why the entries of `ruleFolders` would give no rules here. */
export function folderWarnings(catalog: Catalog): string[] {
  const folders = catalog.ruleFolders();
  const faults = folders.flatMap((folder) => listRuleFolder(catalog.workspace.project.root, folder))
    .flatMap(({ source, refusal, within }) =>
      source === within?.source ? `${source} ${refusal}.` : []
    );
  const isIdle = folders.length > 0 && catalog.config().ruleFiles !== "follow";
  return isIdle
    ? [
      ...faults,
      "Rule files are not followed here, so their text is not sent. To follow them: bee init",
    ]
    : faults;
}
