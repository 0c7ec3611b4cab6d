import { type AnyNode, type MethodDefinition, type Node, parse, type Property } from "acorn";
import { fullAncestor } from "acorn-walk";

/** Puts a text in the place of that between two offsets. */
type Edit = [start: number, end: number, text: string];

/**
 * The same script with its functions in parentheses, which tells V8 to compile them at once. Deno
 * caches only what is compiled by then; any other function is parsed anew in every process.
 */
export function eager(script: string): string {
  const program = parse(script, { ecmaVersion: "latest", sourceType: "module" });
  const edits: Edit[] = [];
  fullAncestor(program, (visited, _state, ancestors) => {
    const [node, parent] = [visited, ancestors.at(-2)] as AnyNode[];
    if (!/FunctionExpression$/.test(node.type)) return;
    if (!isMember(parent)) edits.push([node.start, node.start, "("], [node.end, node.end, ")"]);
    else edits.push(...asFunction(parent, script));
  });
  edits.sort((a, b) => a[0] - b[0] || a[1] - b[1]);

  const marked = ({ start, end }: Node): string => {
    let text = "";
    for (const [from, to, mark] of edits.filter(([at]) => start <= at && at <= end)) {
      text += script.slice(start, from) + mark;
      start = to;
    }
    return text + script.slice(start, end);
  };
  // A declaration cannot stand in parentheses, so it becomes a variable, hoisted by hand.
  const hoisted: string[] = [];
  const rest: string[] = [];
  for (const node of program.body) {
    if (node.type !== "FunctionDeclaration") rest.push(marked(node));
    else hoisted.push(`var ${node.id.name}=(${marked(node)});`);
  }
  return [...hoisted, ...rest].join("\n");
}

function isMember(node: AnyNode): node is MethodDefinition | Property {
  return node.type === "MethodDefinition" ||
    (node.type === "Property" && (node.method || node.kind !== "init"));
}

/** A method cannot stand in parentheses, so a plain one becomes a function under the same name. */
function asFunction(member: MethodDefinition | Property, script: string): Edit[] {
  const { key, kind, value, start, end } = member;
  if (value.type !== "FunctionExpression" || value.generator || member.computed) return [];
  if (!/^(method|init)$/.test(kind) || /^static|\bsuper\b/.test(script.slice(start, end))) {
    return [];
  }
  const name = script.slice(key.start, key.end);
  const around = (before: string, after: string): Edit[] => [
    [start, value.start, `${before}(${value.async ? "async " : ""}function`],
    [end, end, `)${after}`],
  ];
  if (member.type === "Property") return around(`${name}:`, "");
  return key.type === "Identifier" ? around(`static{this.prototype.${name}=`, "}") : [];
}
