import {
  type AnyNode,
  type ClassBody,
  type FunctionDeclaration,
  type FunctionExpression,
  type MethodDefinition,
  parse,
  type Property,
} from "acorn";

/** A long text that needs no escape, such as a word list. It is kept out of the code cache. */
const LONG_TEXT = /^[\w\n ,]{2000,}$/;

/**
 * The same script with its functions in parentheses, which tells V8 to compile them at once. Deno
 * caches only what is compiled by then; any other function is parsed anew in every process.
 *
 * @param isWanted Whether to do so with the function that starts at an offset.
 */
export function eager(script: string, isWanted: (at: number) => boolean = () => true): string {
  /** The text between two offsets, with the nodes in it rewritten. */
  const spliced = (nodes: AnyNode[], start: number, end: number, edit = rewritten): string => {
    let text = "";
    // In `{ a }`, the key and the value are the same text.
    for (const node of nodes.sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (node.start < start) continue;
      text += script.slice(start, node.start) + edit(node);
      start = node.end;
    }
    return text + script.slice(start, end);
  };
  const inside = (node: AnyNode): string =>
    spliced(childrenOf(node), node.start, node.end, (child) => {
      const isBody = /Function/.test(node.type) && child.type === "BlockStatement";
      return isBody
        ? `{${statements(child.body, child.start + 1, child.end - 1)}}`
        : rewritten(child);
    });

  /** A function declaration cannot be put in parentheses, so it becomes a variable at the top. */
  const statements = (nodes: AnyNode[], start: number, end: number): string => {
    const afterDirectives = nodes.findLast((node) => "directive" in node)?.end ?? start;
    const isDeclaration = (node: AnyNode): node is FunctionDeclaration =>
      node.type === "FunctionDeclaration" && isWanted(node.start);
    const hoisted = nodes.flatMap((node) =>
      isDeclaration(node) ? `var ${node.id.name}=(${inside(node)});` : []
    );
    return script.slice(start, afterDirectives) + hoisted.join("") +
      spliced(nodes, afterDirectives, end, (node) => isDeclaration(node) ? ";" : rewritten(node));
  };

  /** For each enclosing class, the innermost last: what its private names are to be written as. */
  const privateNames: Map<string, string>[] = [];

  /** Whether a method or getter can be moved out of its class or object, into parentheses. */
  const isMovable = (node: MethodDefinition | Property, siblings: AnyNode[] = []): boolean => {
    const { key, value, kind, computed, start, end } = node;
    const hasSetter = siblings.some((other) => "kind" in other && other.kind === "set");
    const isGetter = kind === "get" && node.type === "MethodDefinition" && !hasSetter;
    return isWanted(value.start) && (isGetter || kind === "method" || kind === "init") &&
      !computed && /Identifier$/.test(key.type) &&
      !/^static\b|\bsuper\b/.test(script.slice(start, end));
  };

  /** A method cannot be put in parentheses, so it becomes a function-valued property. */
  const member = (node: MethodDefinition | Property, siblings?: AnyNode[]): string => {
    if (!isMovable(node, siblings)) return spliced(childrenOf(node), node.start, node.end, inside);
    const value = node.value as FunctionExpression;
    const keyword = `${value.async ? "async " : ""}function${value.generator ? "*" : ""}`;
    const [name, text] = [rewritten(node.key), `(${keyword}${inside(value)})`];
    if (node.type === "Property") return `${name}:${text}`;
    return node.kind === "get"
      ? `static{Object.defineProperty(this.prototype,"${name}",{get:${text}})}`
      : `static{this.prototype.${name}=${text}}`;
  };

  /** A private method that moves to the prototype gets a public name that no other class has. */
  const classBody = ({ body, start, end }: ClassBody): string => {
    const names = new Map<string, string>();
    for (const node of body) {
      if (node.type === "StaticBlock" || node.key.type !== "PrivateIdentifier") continue;
      const moves = node.type === "MethodDefinition" && isMovable(node, body);
      names.set(node.key.name, `${moves ? `$${start}_` : "#"}${node.key.name}`);
    }
    privateNames.push(names);
    const text = spliced(
      [...body],
      start,
      end,
      (node) => node.type === "MethodDefinition" ? member(node, body) : rewritten(node),
    );
    privateNames.pop();
    return text;
  };

  const rewritten = (node: AnyNode): string => {
    if (node.type === "ClassBody") return classBody(node);
    if (node.type === "PrivateIdentifier") {
      return privateNames.findLast((names) => names.has(node.name))!.get(node.name)!;
    }
    if (node.type === "Property" && (node.method || node.kind !== "init")) return member(node);
    if (node.type === "VariableDeclarator" && node.init) {
      const text = longString(node.init);
      if (text) return script.slice(node.start, node.init.start) + uncached(text);
    }
    const isEager = /FunctionExpression$/.test(node.type) && isWanted(node.start);
    return isEager ? `(${inside(node)})` : inside(node);
  };

  const { body } = parse(script, { ecmaVersion: "latest", sourceType: "module" });
  return statements(body, 0, script.length);
}

function longString(node: AnyNode): string | undefined {
  const isTemplate = node.type === "TemplateLiteral" && node.expressions.length === 0;
  const value = isTemplate ? node.quasis[0].value.cooked : node.type === "Literal" && node.value;
  return typeof value === "string" && LONG_TEXT.test(value) ? value : undefined;
}

/** Code that slices the text out of an uncompiled function's source, which needs no copy. */
function uncached(text: string): string {
  return `String(()=>\`${text}\`).slice(5,-1)`;
}

function childrenOf(node: AnyNode): AnyNode[] {
  return Object.values(node).flat().filter((value) => typeof value?.type === "string");
}
