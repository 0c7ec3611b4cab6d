import { BeeError } from "../util/errors.ts";

/** Where an item is kept, and so who sees it. */
export type Layer = "shared" | "project" | "global";

/** The properties of a layer. */
export interface LayerSpec {
  /**
   * The layer is stored in the repository, so anyone may have written it, and the whole team reads
   * it.
   */
  committed: boolean;
  /**
   * The layer applies in every project, so it has no overrides and names files by their whole path.
   */
  everyProject: boolean;
  /** Under a cap, the lower value is sent first. */
  capOrder: number;
  /** If two items share an id, the lower value wins, so a clone cannot hide a personal item. */
  readOrder: number;
  /** For settings and overrides, the higher value wins. */
  strength: number;
  /** The flag that selects this layer. */
  flag: string;
  /** A sentence that says who sees its items. */
  audience(project: string): string;
}

/** The table of layers. */
export const LAYER: Record<Layer, LayerSpec> = {
  project: {
    committed: false,
    everyProject: false,
    capOrder: 2,
    readOrder: 1,
    strength: 3,
    flag: "",
    audience: (project) => `Only you see it, in the project ${project}.`,
  },
  shared: {
    committed: true,
    everyProject: false,
    capOrder: 1,
    readOrder: 3,
    strength: 1,
    flag: " --shared",
    audience: () => "Everyone with this repository sees it, once you commit the .bee folder.",
  },
  global: {
    committed: false,
    everyProject: true,
    capOrder: 3,
    readOrder: 2,
    strength: 2,
    flag: " --global",
    audience: () => "Only you see it, in every project.",
  },
};

/** The name of each layer, the default first. */
export const LAYERS = Object.keys(LAYER) as readonly Layer[];

/** The layers sorted by one of their numeric properties, lowest first. */
export function layersBy(order: "capOrder" | "readOrder" | "strength"): Layer[] {
  return LAYERS.toSorted((a, b) => LAYER[a][order] - LAYER[b][order]);
}

/** Validates a layer's name. */
export function validateLayer(layer: string): Layer {
  if (LAYERS.includes(layer as Layer)) return layer as Layer;
  throw new BeeError("usage", `Unknown layer '${layer}': use project, shared or global.`);
}
