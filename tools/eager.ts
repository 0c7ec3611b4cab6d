import { type Node, parse } from "acorn";
import { fullAncestor } from "acorn-walk";

/**
 * The same script with its functions in parentheses, which tells V8 to compile them at once. Deno
 * caches only what is compiled by then; any other function is parsed anew in every process.
 */
export function eager(script: string): string {
  const program = parse(script, { ecmaVersion: "latest", sourceType: "module" });
  const marks: [at: number, mark: string][] = [];
  fullAncestor(program, (node, _state, ancestors) => {
    const parent = ancestors.at(-2) as Node & { method?: boolean; kind?: string };
    const plain = parent?.type !== "MethodDefinition" && !parent?.method &&
      !/^[gs]et$/.test(parent?.kind ?? "");
    if (node.type === "ArrowFunctionExpression" || (node.type === "FunctionExpression" && plain)) {
      marks.push([node.start, "("], [node.end, ")"]);
    }
  });
  marks.sort((a, b) => a[0] - b[0]);

  const marked = ({ start, end }: Node): string => {
    let text = "";
    for (const [at, mark] of marks.filter(([at]) => start <= at && at <= end)) {
      text += script.slice(start, at) + mark;
      start = at;
    }
    return text + script.slice(start, end);
  };
  // A declaration cannot stand in parentheses, so it becomes a variable, hoisted by hand.
  const hoisted: string[] = [];
  const rest: string[] = [];
  for (const node of program.body) {
    if (node.type === "FunctionDeclaration") hoisted.push(`var ${node.id.name}=(${marked(node)});`);
    else rest.push(marked(node));
  }
  return [...hoisted, ...rest].join("\n");
}
