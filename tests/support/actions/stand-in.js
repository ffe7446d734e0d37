// Stand-ins for GitHub's actions, on plain folders below STORE. They keep the documented behaviour
// that a workflow can get wrong: lost modes, immutable names, single matches and cache scopes.
const { execFileSync } = require("child_process");
const fs = require("fs");
const path = require("path");

const env = process.env;
const input = (name) => (env[`INPUT_${name.toUpperCase()}`] || "").trim();
const artifacts = path.join(env.STORE, "artifacts");
const list = (folder) => (fs.existsSync(folder) ? fs.readdirSync(folder).sort() : []);
const copy = (from, to) => fs.cpSync(from, to, { recursive: true });
const scope = (ref) => path.join(env.STORE, "cache", encodeURIComponent(ref));

function fail(message) {
  console.log(`::error::${message}`);
  process.exit(1);
}

function filesBelow(place) {
  if (!fs.existsSync(place)) return [];
  if (fs.statSync(place).isFile()) return [place];
  const shown = (name) => input("include-hidden-files") === "true" || !name.startsWith(".");
  return list(place).filter(shown).flatMap((name) => filesBelow(path.join(place, name)));
}

function upload() {
  const [source, target] = [input("path"), path.join(artifacts, input("name"))];
  const files = filesBelow(source);
  if (!files.length) return input("if-no-files-found") === "error" && fail(`no files at ${source}`);
  if (fs.existsSync(target) && input("overwrite") !== "true") fail(`${input("name")} exists already`);
  fs.rmSync(target, { recursive: true, force: true });
  for (const file of files) {
    const stored = path.join(target, path.relative(source, file) || path.basename(file));
    fs.mkdirSync(path.dirname(stored), { recursive: true });
    fs.writeFileSync(stored, fs.readFileSync(file), { mode: 0o644 });
  }
}

function download() {
  const pattern = new RegExp(`^${input("name") || input("pattern").replaceAll("*", ".*")}$`);
  const names = list(artifacts).filter((name) => pattern.test(name));
  if (input("name") && !names.length) fail(`no artifact ${input("name")}`);
  const flat = names.length === 1 || input("merge-multiple") === "true";
  for (const name of names) copy(path.join(artifacts, name), path.join(input("path"), flat ? "" : name));
}

// An entry is found only under the path that it was saved with.
const entries = (ref) => path.join(scope(ref), encodeURIComponent(input("path")));

function restore() {
  for (const folder of [env.GITHUB_REF, "refs/heads/main"].map(entries)) {
    const age = (key) => -fs.statSync(path.join(folder, key)).mtimeMs;
    const newestFirst = list(folder).sort((a, b) => age(a) - age(b));
    const key = newestFirst.find((each) => each.startsWith(input("restore-keys") || input("key")));
    if (key) return copy(path.join(folder, key), input("path"));
  }
}

function save() {
  const entry = path.join(entries(env.GITHUB_REF), input("key"));
  if (fs.existsSync(input("path")) && !fs.existsSync(entry)) copy(input("path"), entry);
}

// Like actions/checkout, it leaves Git LFS pointers in place unless `lfs` is true.
function checkout() {
  const git = (...words) => execFileSync("git", words, { env: { ...env, GIT_LFS_SKIP_SMUDGE: "1" } });
  git("clone", "--quiet", `file://${env.REPOSITORY_FOLDER}`, ".");
  if (input("lfs") === "true") [["install", "--local"], ["pull"]].forEach((words) => git("lfs", ...words));
}

function setUpPython() {
  fs.appendFileSync(env.GITHUB_PATH, `${env.PYTHON_FOLDER}\n`);
}

function setUpJava() {
  fs.appendFileSync(env.GITHUB_ENV, `REQUESTED_JDK=${input("distribution")}-${input("java-version")}\n`);
}

function uploadPages() {
  copy(input("path"), path.join(artifacts, "github-pages"));
}

// Pages reports success for a commit that it has deployed before, and keeps the old site, but for a dispatch.
function deployPages() {
  const marker = path.join(env.STORE, `deployed-${env.GITHUB_SHA}`);
  if (fs.existsSync(marker) && env.GITHUB_EVENT_NAME !== "workflow_dispatch") return;
  fs.writeFileSync(marker, "");
  copy(path.join(artifacts, "github-pages"), path.join(env.STORE, "site"));
}

function attest() {
  const subjects = filesBelow(input("subject-path").replace(/\/\*\*$/, ""));
  if (!subjects.length) fail("nothing to attest");
  fs.writeFileSync(path.join(env.STORE, "attested.txt"), subjects.join("\n"));
}

module.exports = { upload, download, restore, save, checkout, setUpPython, setUpJava, uploadPages, deployPages, attest };
