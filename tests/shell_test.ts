import assert from "node:assert/strict";
import { shellWrites } from "../lib/shell/writes.ts";

const FOLDERS = {
  "/r": ["lib", "tpl"],
  "/r/lib": ["a.cs", "b.cs", "c.ts", ".d.cs"],
  "/r/tpl": ["sub", "x.vue"],
  "/r/tpl/sub": ["c.ts"],
};

const place = {
  cwd: "/r",
  home: "/h",
  isFolder: (path) => path in FOLDERS,
  namesIn: (folder) => FOLDERS[folder] ?? [],
};

// A command, and the files that it writes.
const TABLE = [
  ["cat > src/a.ts <<'EOF'\necho x > no\nEOF\necho y >>b", "/r/src/a.ts /r/b"],
  ["cat <<-A <<B >a\n\t> no\n\tA\n> no\nB\n>b", "/r/a /r/b"],
  ["make 2>err &>all >|out 2>&1 >&2 >/dev/null <in", "/r/err /r/all /r/out"],
  ["echo 'a > no' \"b > no\" c \\> no # > no", ""],
  ["echo a#b > a", "/r/a"],
  ["ls | sudo tee -a a /etc/b", "/r/a /etc/b"],
  ["sed -i 's/a/>b/' a b", "/r/a /r/b"],
  ["sed -i '' -e s/a/b/ a; sed -Ei.bak s/a/b/ b; sed --in-place -f script c", "/r/a /r/b /r/c"],
  [
    "sed -i s/a/b/ lib/*.cs new/*.cs; cp lib/?.ts out/",
    "/r/lib/a.cs /r/lib/b.cs /r/new/*.cs /r/out/c.ts",
  ],
  ["mkdir -p o && cp a o; cp -r tpl new; mv o p", "/r/o/a /r/new/x.vue /r/new/sub/c.ts /r/p/*"],
  ["cp -r tpl/. lib/; cp -r tpl/sub lib", "/r/lib/x.vue /r/lib/sub/c.ts"],
  ["sed -i s/a/b/ lib/{a,b}.ts '{c,d}'; mv x.{ts,js}", "/r/lib/a.ts /r/lib/b.ts /r/{c,d} /r/x.js"],
  ["sed -i s/a/b/ */c.ts lib/[ax].cs tpl/*/*.ts", "/r/lib/c.ts /r/lib/a.cs /r/tpl/sub/c.ts"],
  ["tee app/[id]/a.ts", "/r/app/[id]/a.ts"],
  ["cd lib && make && cd - && echo > a", "/r/a"],
  ["make > >(tee a) 2> >(cd lib; tee b >&2) > c", "/r/a /r/lib/b /r/c"],
  ["echo | tee >(cat) a; cat > >(cat) b", "/r/a"],
  ["cat > a <<EOF\n\tEOF\necho > no\nEOF", "/r/a"],
  ["pushd src && echo > a && popd && echo > b", "/r/src/a /r/b"],
  ["ls | sudo -u www tee a; timeout 5 sed -i s/a/b/ b", "/r/a /r/b"],
  ["sed -n 1p a; grep -i x a", ""],
  [
    "cp a b; mv -f c d/; cp e f g; cp h lib; cp -t i j; git mv k l",
    "/r/b /r/d/c /r/g/e /r/g/f /r/lib/h /r/i/j /r/l",
  ],
  ["cd src && echo > a; cd ../lib; echo > b", "/r/src/a /r/lib/b"],
  ["(cd src; echo > a); echo > b", "/r/src/a /r/b"],
  ["cd $DIR && echo > a > /b", "/b"],
  ["echo > $FILE > `x` > \"${A}/b\" > ~/c > '~/d'", "/h/c /r/~/d"],
  ["[[ a > b ]] && (( 1 > 2 )) && echo $((3 > 4)) > a", "/r/a"],
  ["git commit -m \"$(cat <<'EOF'\nit's a > b :)\nEOF\n)\" > a", "/r/a"],
  ["if true; then A=1 tee a; fi; diff <(ls) >(cat)", "/r/a"],
  ["echo tee no; echo cp a no; echo x \\\n > a", "/r/a"],
];

for (const [command, files] of TABLE) {
  Deno.test(`The shell reader understands ${JSON.stringify(command)}`, () => {
    assert.equal(shellWrites(command, place).join(" "), files);
  });
}

Deno.test("A quoted name keeps its spaces", () => {
  assert.deepEqual(shellWrites(`echo > "a b".ts > c\\ d`, place), ["/r/a b.ts", "/r/c d"]);
});

Deno.test("One command looks at a bounded part of the disk", () => {
  let looks = 0;
  const names = Array.from({ length: 50 }, (_, n) => `d${n}`);
  const endless = { cwd: "/r", isFolder: () => (looks++, true), namesIn: () => (looks++, names) };
  const written = shellWrites(
    `cp -r a/* b; tee ${"{a,b}".repeat(20)} ${"x/*/y ".repeat(100)}`,
    endless,
  );
  assert.ok(looks < 500 && written.length < 1000, `${looks} looks, ${written.length} files`);
});
