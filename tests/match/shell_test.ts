import assert from "node:assert/strict";
import { readShell } from "../../lib/match/shell/read.ts";
import { NO_READS, READS } from "../support/shell_reads.ts";

const FOLDERS = {
  "/r": [".git", "lib", "tpl"],
  "/r/lib": ["a.cs", "b.cs", "c.ts", ".d.cs"],
  "/r/tpl": ["sub", "x.vue"],
  "/r/tpl/sub": ["c.ts"],
};

const place = {
  cwd: "/r",
  userHome: "/h",
  isFolder: (path) => path in FOLDERS,
  namesIn: (folder) => FOLDERS[folder] ?? [],
};

const written = (line, where = place) => readShell(line, where).changes.map(({ path }) => path);
const changesOf = ({ changes }) => changes.map(({ by: _, ...change }) => change);
const DIFF = "--- a/src/a.ts\n+++ b/src/a.ts\n@@ -1 +1 @@\n-old\n+new\n";
const GIT_DIFF = `diff --git a/lib/a.ts b/lib/a.ts\n${DIFF.replaceAll("src", "lib")}`;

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
  [
    "mkdir -p o && cp a o; cp -r tpl new; mv o p",
    "/r/o/a /r/new/x.vue /r/new/sub/c.ts /r/p/* /r/o",
  ],
  ["cp -r tpl/. lib/; cp -r tpl/sub lib", "/r/lib/x.vue /r/lib/sub/c.ts"],
  [
    "sed -i s/a/b/ lib/{a,b}.ts '{c,d}'; mv x.{ts,js}",
    "/r/lib/a.ts /r/lib/b.ts /r/{c,d} /r/x.js /r/x.ts",
  ],
  ["sed -i s/a/b/ */c.ts lib/[ax].cs tpl/*/*.ts", "/r/lib/c.ts /r/lib/a.cs /r/tpl/sub/c.ts"],
  [
    "find . -exec rm a \\; -execdir rm no \\;; sh <<E\ncd lib; rm $X/no b\nE\nrm c",
    "/r/a /r/lib/b /r/c",
  ],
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
    "/r/b /r/d/c /r/c /r/g/e /r/g/f /r/lib/h /r/i/j /r/l /r/k",
  ],
  ["cd src && echo > a; cd ../lib; echo > b", "/r/src/a /r/lib/b"],
  ["(cd src; echo > a); echo > b", "/r/src/a /r/b"],
  ["cd src | cat; echo > a; cd src & echo > b", "/r/a /r/b"],
  ["cd $DIR && echo > a > /b", "/b"],
  ["echo > $FILE > `x` > \"${A}/b\" > ~/c > '~/d'", "/h/c /r/~/d"],
  ["[[ a > b ]] && (( 1 > 2 )) && echo $((3 > 4)) > a", "/r/a"],
  ["git commit -m \"$(cat <<'EOF'\nit's a > b :)\nEOF\n)\" > a", "/r/a"],
  ["if true; then A=1 tee a; fi; diff <(ls) >(cat)", "/r/a"],
  ["echo tee no; echo cp a no; echo x \\\n > a", "/r/a"],
  ["perl -pi -e 's/a/b/' a; perl -0pi -e s/a/b/ b; perl -i.bak -pe s/a/b/ c", "/r/a /r/b /r/c"],
  ["perl -Mstrict -i -p fix.pl a; perl -ne print no; perl -Ilib x.pl -i no", "/r/a"],
  [
    "bash -lc 'echo new > src/a.ts'; sh -c \"cd lib; sh -c 'tee b'\"; >c",
    "/r/src/a.ts /r/lib/b /r/c",
  ],
  ["bash script.sh 'echo > no'; bash -nc 'echo > no'; python -c 'a > no'", ""],
  [
    "git -C src mv a.ts b.ts; git -C a -C b mv c d; git mv -n e no; >f",
    "/r/src/b.ts /r/src/a.ts /r/a/b/d /r/a/b/c /r/f",
  ],
  ['echo > "$PWD/a" > ${PWD}/b > "$(pwd)"/c; cd lib; echo > $PWD/d', "/r/a /r/b /r/c /r/lib/d"],
  ['echo > "$PWD/$X" > $PWDX/a > ${PWD}x > x/$PWD', ""],
  ["x=$(echo a | tee a) y=`cd lib; echo > b`; cd lib > c", "/r/a /r/lib/b /r/c"],
  ["ls | xargs -I{} sed -i s/a/b/ {}; cd; echo > a", "/h/a"],
  [`git apply <<'E'\n${DIFF}E`, "/r/src/a.ts"],
  [`cat <<E | git -C web apply -p2 --directory=x -\n${DIFF}E`, "/r/web/x/a.ts"],
  [`cd lib && git apply <<E\n${GIT_DIFF}E`, "/r/lib/a.ts"],
  [`patch -p1 <<E\n${DIFF}E\npatch <<E\n${DIFF}E`, "/r/src/a.ts /r/a.ts"],
  [`patch -d web -p 0 <<E\n${DIFF}E\npatch x <<E\n${DIFF}E`, "/r/web/b/src/a.ts /r/x"],
  ...["git apply --check", "git apply --stat", "git apply x.diff", "patch -p1 --dry-run", "cat"]
    .map((command) => [`${command} <<E\n${DIFF}E`, ""]),
];

for (const [command, files] of TABLE) {
  Deno.test(`The shell reader understands ${JSON.stringify(command)}`, () => {
    assert.equal(written(command).join(" "), files);
  });
}

Deno.test("A quoted name keeps its spaces", () => {
  assert.deepEqual(written(`echo > "a b".ts > c\\ d`), ["/r/a b.ts", "/r/c d"]);
});

Deno.test("One command looks at a bounded part of the disk", () => {
  let looks = 0;
  const names = Array.from({ length: 50 }, (_, n) => `d${n}`);
  const endless = { cwd: "/r", isFolder: () => (looks++, true), namesIn: () => (looks++, names) };
  const files = written(
    `cp -r a/* b; tee ${"{a,b}".repeat(20)} ${"x/*/y ".repeat(100)}`,
    endless,
  );
  assert.ok(looks < 500 && files.length < 1000, `${looks} looks, ${files.length} files`);
});

// A line, and what is known of the text of its one file.
const TEXTS = [
  ["cat > a <<'E'\n$x `y` \\$\nE", { content: "$x `y` \\$\n" }],
  ["cat <<\\E >> a\n$x\nE\n", { appended: "$x\n" }],
  ["cat > a <<E\none \\$x\n$(two)\n${three}\nfo\\\nur 5$\nE", { content: "one $x\n\n\nfour 5$\n" }],
  ["cat > a <<-E\n\t\tx\n\tE", { content: "x\n" }],
  ["cat > a <<E\r\nx\r\nE\r\n", { content: "x\r\n" }],
  ["cat > a <<E\nnever closed", { content: "never closed" }],
  ["cat <<< 'x y' > a", { content: "x y\n" }],
  ["echo 'x  y' z > a", { content: "x  y z\n" }],
  ["echo -ne 'x\\ny' >> a", { appended: "x\ny" }],
  ["echo $'x\\ny' &> a", { content: "x\ny\n" }],
  ["echo x | sudo tee -a a > /dev/null", { appended: "x\n" }],
  ["cat <<E |\nx\nE\n tee a", { content: "x\n" }],
  ["sudo sh -c 'cat > a' <<E\nx\nE", { content: "x\n" }],
  ["tee a <<E\nx\nE", { content: "x\n" }],
  ["echo x >> a; echo y >> a", { appended: "x\ny\n" }],
  ["echo x >> a; echo y > a; echo z >> a", { content: "y\n", appended: "z\n" }],
  [": > a; echo x >> a", { content: "x\n" }],
  [`git apply <<E\n${DIFF.replaceAll("src/a.ts", "a")}E`, {
    lines: { added: ["new"], removed: ["old"] },
  }],
  [`patch -R a <<E\n${DIFF}E`, { lines: { added: ["old"], removed: ["new"] } }],
  ["(echo x) > a", { content: "x\n" }],
  ["{ echo x; cat b; echo no >&2; echo no | wc; echo y; } >> a", { appended: "x\ny\n" }],
  ["{ cd lib; echo x; } > a", { content: "x\n" }],
  ["echo x | { cat; echo y; } | tee a", { content: "x\ny\n" }],
  ['for n in 1 2; do echo "x$n"; done > a', { content: "x\n" }],
  ["if b; then echo x; fi > a", { content: "x\n" }],
  ["sh -c 'echo x' > a", { content: "x\n" }],
  ["printf 'log(1)\\n' > a", { content: "log(1)\n" }],
  ["printf -- '%s=%3d%%\\n' x 1 y > a", { content: "x=1%\ny=%\n" }],
  ["printf '%b|%s' 'x\\ty' 'x\\ty' > a", { content: "x\ty|x\\ty" }],
  ['echo "log($n) $(grep no b)${no}." > a', { content: "log() .\n" }],
  ['printf "%s\\n" "log($n)" > a', { content: "log()\n" }],
  ['cat <<< "log($n)" > a', { content: "log()\n" }],
  ["cat > a <<E\nlog($n) `no`\nE", { content: "log() \n" }],
  ["echo x | dd of=a status=none", { content: "x\n" }],
  ["printf -v x no > a", {}],
  ["{ echo no; }; b > a", {}],
  ["(echo no) 2> a", {}],
  ['echo "$(grep x b)" > a', {}],
  ["echo x 2> a", {}],
  ["echo x | grep -v x > a", {}],
  ["echo x >&2 | tee a", {}],
  ["echo x; tee a", {}],
  ["echo x | tee a < b", {}],
  ["cat b > a <<E\nx\nE", {}],
  ["python3 > a <<E\nx\nE", {}],
  ["while read x; do :; done <<E\nx\nE\ncat > a", {}],
];

Deno.test("The text of a write is given where it is plain", () => {
  for (const [line, text] of TEXTS) {
    assert.deepEqual(changesOf(readShell(line, place)), [{ path: "/r/a", ...text }], line);
  }
});

// A line, and its commands.
const COMMANDS = [
  ["a 1 && b || c; d | e & f\ng |& h", "a 1", "b", "c", "d", "e", "f", "g", "h"],
  [`"gi"t  'push' \\\n -f > log 2>&1`, "git push -f"],
  ["echo 'a; b' \"c\nd\" '' # e; f", "echo 'a; b' 'c\\nd' ''"],
  ["A=1 B='x y' sudo -u me env -i C=2 ls", "sudo -u me env -i C=2 ls", "env -i C=2 ls", "ls"],
  ["timeout -s KILL 5 a; xargs -n 1 b", "timeout -s KILL 5 a", "a", "xargs -n 1 b", "b"],
  ["command -v npm; sudo -l rm", "command -v npm", "sudo -l rm"],
  ["bash -o pipefail -lc 'a | b' c", "bash -o pipefail -lc 'a | b' c", "a", "b"],
  ['x="$(a "$(b)")" y=`c`; d <(e)', "b", "a $(b)", "c", "e", "d"],
  ["echo '$(a)' \"\\$(b)\" $((c + 1))", "echo $(a) $(b) '$((c + 1))'"],
  ["cat <<E; a\nb\n$(c)\nE\nd", "c", "cat", "a", "d"],
  ["if ! a; then b; else { c; }; fi; (d); while e; do f; done", ..."abcdef"],
  ["for npm in a $(b); do c; done; for ((i=0; i<3; i++)); do d; done", "b", "c", "d"],
  ["case $x in npm|rm) a;; (yarn) b;; *) c; esac; d", ..."abcd"],
  ["x=$(case y in rm) a;; esac); b", "a", "b"],
  ["rm() { a; }; function npm { b; }; function yarn() { c; }", ..."abc"],
  ["list=(npm install $(a)); [[ -n x && rm < y ]] && b", "a", "b"],
  ["case $x\nin\nnpm) a;; esac; for y\nin rm; do z=${y#\\{}; done; b", "a", "b"],
  ["a; a; 'a'", "a"],
  ["stdbuf -oL -e 0 a", "stdbuf -oL -e 0 a", "a"],
  [
    "find -exec a {} + -ok b + \\; -exec no",
    "find -exec a {} + -ok b + ';' -exec no",
    "a {}",
    "b +",
  ],
  ["bash -e <<'E'\na $x\nE\nsh -s x <<< b", "bash -e", "a $x", "sh -s x", "b"],
  ["cat <<E | sudo sh\na $x/b\nE", "cat", "sudo sh", "sh", "a $x/b"],
  ["bash x.sh <<E\nno\nE\nbash -n <<E\nno\nE", "bash x.sh", "bash -n"],
  ['echo "no$x" | sh; echo no | xargs sh', "echo no$x", "sh", "echo no", "xargs sh"],
  ["cat <<E\n'$(a)' `b` \\$(no) $((1 + $(c))) `no\nE", "a", "b", "c", "cat"],
  ["cat <<'E'\n$(no)\nE\nwhile a; do b; done <<E\n$(c)\nE", "cat", "a", "b", "c"],
  ["x=$(( $(a) - 1 )); (( `b` > no )); y=${z:-$(c)} w=${z:-'$(no)'}", ..."abc"],
];

Deno.test("Each simple command is found, and nothing that only looks like one", () => {
  for (const [line, ...texts] of COMMANDS) {
    assert.deepEqual(readShell(line, place).commands.map(({ text }) => text), texts, line);
  }
  assert.deepEqual(readShell(`git commit -m "a 'b'"`, place).commands[0].words, [
    ...["git", "commit", "-m", "a 'b'"],
  ]);
});

Deno.test("A command's folder follows its options, and is unknown where bee cannot tell", () => {
  for (
    const [line, folder] of [
      ["git -C lib -C .. -C tpl commit", "/r/tpl"],
      ["git commit -C HEAD", "/r"],
      ["make test -C lib", "/r/lib"],
      ["npm --prefix=lib install", "/r/lib"],
      ["pnpm -C lib add x", "/r/lib"],
      ["yarn --cwd $X add x", undefined],
      ["git --work-tree=/o commit", undefined],
      ["GIT_DIR=/o/.git git commit", undefined],
      ["sudo env GIT_WORK_TREE=/o git commit", undefined],
      ["GIT_DIR=/o sh -c 'git commit'", undefined],
      ["export GIT_DIR=/o; git commit", undefined],
      ["(export GIT_DIR=/o); git commit", "/r"],
      ["GIT_DIR=/o git log; git commit", "/r"],
      ["GIT_DIR=/o make", "/r"],
      ["git commit -m GIT_DIR=/o", "/r"],
      ["env -C lib git commit", undefined],
      ["sudo --chdir=lib nice make", undefined],
      ["env -C lib ls; git commit", "/r"],
      ["sudo -C 3 make", "/r"],
      ["git init -b main lib && cd lib && git commit", undefined],
      ["cd tpl && git init && cd sub && make", undefined],
      ["git -C lib init; git -C lib commit", undefined],
      ["git clone --depth 1 host:a/b.git && cd b && make", undefined],
      ["git clone ../b lib && cd lib && make", undefined],
      ["git worktree add -b x lib && cd lib && make", undefined],
      ["git init lib && git commit", "/r"],
      ["git init && git commit", "/r"],
    ]
  ) assert.equal(readShell(line, place).steps.at(-1).runs.at(-1).folder, folder, line);
});

Deno.test("A wrapper that changes folder writes nothing in the shell's", () => {
  assert.deepEqual(written("env -C /o rm a /b > log; rm c"), ["/b", "/r/log", "/r/c"]);
});

Deno.test("Entered folders are absolute", () => {
  assert.deepEqual(readShell("cd lib; (cd /o; ls); cd $X", place).folders, ["/r/lib", "/o"]);
});

Deno.test("A file is printed only by a line that Claude Code takes for a read", () => {
  const printed = (lines) => lines.map((line) => readShell(line, place).printed.join());
  assert.deepEqual(printed(READS), READS.map(() => "/r/a.txt"));
  assert.deepEqual(printed(NO_READS), NO_READS.map(() => ""));
  assert.deepEqual(printed(["cat a && head -1 /o/b"]), ["/r/a,/o/b"]);
});

const gone = (path) => ({ path, deleted: true });
const goneFolder = (path) => ({ path, deleted: true, folder: true });

// A line, and its changes.
const DELETES = [
  ["rm -f a -- -b; unlink c", gone("/r/a"), gone("/r/-b"), gone("/r/c")],
  ["cd lib; sudo rm *.cs", gone("/r/lib/a.cs"), gone("/r/lib/b.cs")],
  ["rm -rf tpl new/ a", goneFolder("/r/tpl"), goneFolder("/r/new"), gone("/r/a")],
  ['rm tpl; rmdir tpl; rm "$X" $X/a; ls | xargs rm; find . -exec rm {} +'],
  ["git -C lib rm -q '*.ts'; git rm -r tpl", gone("/r/lib/c.ts"), goneFolder("/r/tpl")],
  ["git rm --cached a; git rm -rn tpl; git rm --dry-run a; git rm tpl; git rm -r . ':!a'"],
  ["mv a $X; git mv b c", gone("/r/a"), { path: "/r/c" }, gone("/r/b")],
  ["mv -t $X tpl", goneFolder("/r/tpl")],
  ["truncate -s 0 a; truncate -r no b", { path: "/r/a" }, { path: "/r/b" }],
  ["install -m 755 a b; install -d no x; install -o me a lib", { path: "/r/b" }, {
    path: "/r/lib/a",
  }],
  ["dd if=no of=a bs=1; dd if=no of=/dev/null; dd of=$X", { path: "/r/a" }],
  ["rm a; echo x >> a", { path: "/r/a", content: "x\n" }],
  ["rm a; cp b a", { path: "/r/a" }],
  ["echo x > a; rm a", { ...gone("/r/a"), content: "x\n" }],
  ["git apply <<E\n--- a/a\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\nE", {
    ...gone("/r/a"),
    lines: { added: [], removed: ["x"] },
  }],
  ["git apply -R <<E\n--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+x\nE", {
    ...gone("/r/a"),
    lines: { added: [], removed: ["x"] },
  }],
];

Deno.test("To delete, truncate or move a file away is to write it", () => {
  for (const [line, ...changes] of DELETES) {
    assert.deepEqual(changesOf(readShell(line, place)), changes, line);
  }
});

Deno.test("A deleted folder is not listed", () => {
  const namesIn = () => assert.fail("listed");
  assert.deepEqual(written("rm -r tpl", { ...place, namesIn }), ["/r/tpl"]);
});

// A line, and each of its commands as written.
const AS_WRITTEN = [
  ['a  "$x" 2>&1 && B=1 b >f # c', 'a  "$x" 2>&1', "B=1 b >f"],
  ["if ! a 1; then { b; }; fi | c", "a 1", "b", "c"],
  ["case $x in y) a;; esac; f() { b; }; (c; d)", ..."abcd"],
  ["A=1 sudo a; b", "A=1 sudo a", "A=1 sudo a", "b"],
  ["a <<E | b\nx\nE\nc", "a <<E\nx\nE", "b", "c"],
  ["a \"$(b <<'E'\nx\nE\n)\"; c", "b <<'E'\nx\nE", "a \"$(b <<'E'\nx\nE\n)\"", "c"],
  ["a; X=1 sh -c 'b'", "a", "X=1 sh -c 'b'", "X=1 b"],
  [
    'bash -c "a 1; sudo sh -c b"',
    'bash -c "a 1; sudo sh -c b"',
    "a 1",
    ...Array(2).fill("sudo sh -c b"),
    "sudo b",
  ],
  ["eval 'a; b' 1", "eval 'a; b' 1", "a", "b 1"],
  ["find -exec a {} +", "find -exec a {} +", "find -exec a {} +"],
  ["sh <<E\na\nE", "sh <<E\na\nE", "a"],
  ["echo a | sh", "echo a", "sh", "a"],
];

Deno.test("A command is also given as written, without the others of its line", () => {
  const texts = (line, dialect) =>
    readShell(line, place, dialect).steps.flatMap(({ runs }) => runs.map((run) => run.written));
  for (const [line, ...expected] of AS_WRITTEN) assert.deepEqual(texts(line), expected, line);
  assert.deepEqual(texts("$x = a  $y > f; & b | c # d", "powershell"), [
    "$x = a  $y > f",
    "& b",
    "c",
  ]);
});

Deno.test("A change names each command that writes its file", () => {
  const line = "ls; X=1 rm a; echo x > a; echo | tee a b; { c; d; } > b; sh -c 'rm c'";
  assert.deepEqual(readShell(line, place).changes.map(({ by }) => by), [
    ["X=1 rm a", "echo x > a", "tee a b"],
    ["tee a b", "{ c; d; } > b"],
    ["rm c"],
  ]);
});

// A PowerShell line, and its changes.
const POWERSHELL = [
  ["'it''s' > src\\a.ts", { path: "C:/r/src/a.ts", content: "it's\n" }],
  ['echo "x`ty" >> a 2>&1; dir > $null', { path: "C:/r/a", appended: "x\ty\n" }],
  ["Set-Content -Encoding utf8 -Path a -Value 'x', 'y'", { path: "C:/r/a", content: "x\ny\n" }],
  ["add-content D:\\a x", { path: "D:/a", appended: "x\n" }],
  ["@'\r\nx > $no\r\n'@ | Out-File -Append \"$PWD\\a\"", { path: "C:/r/a", appended: "x > $no\n" }],
  ["(Get-Content a) -replace 'x','y' | Set-Content -NoNewline a", { path: "C:/r/a" }],
  ['Set-Location lib; if ($x) { Set-Content a "$y" }', { path: "C:/r/lib/a" }],
  ["New-Item -ItemType Directory d; Copy-Item a -Destination d", { path: "C:/r/d/a" }],
  ["New-Item -Path d -Name a -Value x -Force", { path: "C:/r/d/a", content: "x\n" }],
  ["git mv a \\\\host\\share\\b", { path: "//host/share/b" }, gone("C:/r/a")],
  [
    "Remove-Item -Force a, b -ErrorAction Ignore; del c,d",
    ...[..."abcd"].map((name) => gone(`C:/r/${name}`)),
  ],
  ["rm -r -LiteralPath 'db\\1.sql'", gone("C:/r/db/1.sql")],
  ["mkdir d; Remove-Item d; rmdir d -Recurse", { ...gone("C:/r/d"), folder: true }],
  ["Remove-Item a -WhatIf; Remove-Item * -Include *.log; Remove-Item $x"],
  ["Move-Item a -Destination b", { path: "C:/r/b" }, gone("C:/r/a")],
  ["Rename-Item db\\a b", { path: "C:/r/db/b" }, gone("C:/r/db/a")],
  ["Clear-Content a", { path: "C:/r/a" }],
  ['Set-Content a "log($n)"', { path: "C:/r/a", content: "log()\n" }],
  ['@"\nlog($n) `$x\n"@ > a', { path: "C:/r/a", content: "log() $x\n" }],
  ['@"\na`tb`nc\n"@ > a', { path: "C:/r/a", content: "a\tb\nc\n" }],
  ["Set-Content a x -WhatIf; Write-Host 'x > no' <# > no #> # > no"],
];

Deno.test("PowerShell's writes and commands are read", () => {
  const read = (line) => readShell(line, { ...place, cwd: "C:/r" }, "powershell");
  for (const [line, ...changes] of POWERSHELL) {
    assert.deepEqual(changesOf(read(line)), changes, line);
  }
  const line = `$x = a 1; 'npm i' | b; & "C:\\my dir\\c.exe" -f; @{ npm = 1 }; % { d "$(e)" }`;
  assert.deepEqual(read(line).commands.map(({ words }) => words[0]), [
    ...["a", "b", "C:\\my dir\\c.exe", "e", "d", "%"],
  ]);
});

Deno.test("Written paths are bounded in depth, in folders and in number", () => {
  const many = (make) => Array.from({ length: 5000 }, (_, n) => make(n)).join(";");
  assert.equal(written("cd a; echo>b.ts;".repeat(500)).length, 38);
  assert.equal(written(many((n) => `>d${n}/a`)).length, 100);
  assert.equal(written(many((n) => `>a${n}`)).length, 1000);
  assert.deepEqual(written(`${">a;".repeat(10_000)}>b`), ["/r/a"]);
  let looks = 0;
  written(many((n) => `cp a b${n}`), { ...place, isFolder: () => (looks++, false) });
  assert.equal(looks, 200);
});

Deno.test("Each limit that a line exceeds is named", () => {
  const many = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join(" ");
  const full = {
    ...place,
    isFolder: (path) => path === "/r/big",
    namesIn: () => many(300, String).split(" "),
  };
  for (
    const [line, limit] of [
      ["a;".repeat(100_001), "words or nested brackets"],
      [`${"A=1 ".repeat(5000)}sh -c '(${"a;".repeat(5000)})'`, "words or nested brackets"],
      ["$(".repeat(25), "words or nested brackets"],
      [`cat <<E\n${"`a`\n".repeat(50_000)}E`, "words or nested brackets"],
      [`${"{ ".repeat(9)}echo a; } > b`, "nested blocks"],
      [`${"sudo ".repeat(9)}a`, "wrappers"],
      [`${"npx ".repeat(5)}a`, "wrappers"],
      [`a ${many(10_000, String)}`, "arguments"],
      [many(1001, (n) => `>a${n}`), "written files"],
      [many(101, (n) => `>${n}/a`), "written files"],
      [">a ".repeat(10_001), "paths"],
      [`>${"a/".repeat(40)}b`, "folders in a path"],
      [`tee ${"{a,b}".repeat(8)}`, "brace expansions"],
      ["tee */*/a", "folders to list"],
      [`tee ${many(201, (n) => `x${n}*`)}`, "wildcards"],
      ["cp -r big copy", "files in a copied folder"],
      [`rm ${many(201, String)}`, "paths to look up"],
      [`printf '${"%s".repeat(10_001)}' > a`, "conversions in printf"],
      [`cat > a <<'E'\n${"x".repeat(5_000_000)}\nE`, "characters"],
    ]
  ) assert.ok(readShell(line, full).exceeded.includes(limit), line.slice(0, 40));
  assert.deepEqual(readShell("cd a && sudo npx b > c; rm -r {d,e}/1; cp 1* f", full).exceeded, []);
});

Deno.test("No here-document keeps the commands after it from being read", () => {
  for (
    const text of ["Call `a`.\n".repeat(200_000), "$(a\n".repeat(30), "$(cat <<F\n".repeat(30)]
  ) {
    const { steps } = readShell(`cat > a.md <<E\n${text}E\ngit push`, place);
    assert.equal(steps.at(-1).runs[0].command.text, "git push");
    assert.ok(steps.flatMap(({ runs }) => runs).length < 50_002);
  }
});

Deno.test("Reading stops at the allowance, and gives no command that was cut short", () => {
  const texts = (line) => readShell(line, place).commands.map(({ text }) => text);
  assert.deepEqual(texts(`a; b ${"x ".repeat(200_000)}; c`), ["a"]);
  assert.deepEqual(texts(`a; b ${"$(".repeat(100_000)}`), ["a"]);
  assert.deepEqual(texts(`cat <<E\n${"x y\n".repeat(500_000)}E\nb`), ["cat", "b"]);
  assert.deepEqual(texts("x".repeat(5000)), [`${"x".repeat(4096)}…(904 more)`]);
});
