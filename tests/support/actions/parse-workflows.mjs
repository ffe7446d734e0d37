// Prints, as JSON, the errors that GitHub's own parser finds in each workflow file named on standard input.
// Run it in the folder where npm installed @actions/workflow-parser.
import { readFileSync } from "node:fs";
import { register } from "node:module";
import { pathToFileURL } from "node:url";

// The package is meant for bundlers: it imports JSON without the attribute that Node asks for.
const hook = `export const load = (url, context, next) =>
  next(url, url.endsWith(".json") ? { ...context, importAttributes: { type: "json" } } : context);`;
register(`data:text/javascript,${encodeURIComponent(hook)}`);
const parser = await import(pathToFileURL("node_modules/@actions/workflow-parser/dist/index.js"));

const errors = [];
for (const name of JSON.parse(readFileSync(0, "utf8"))) {
  const file = { name, content: readFileSync(name, "utf8") };
  const { context, value } = parser.parseWorkflow(file, new parser.NoOperationTraceWriter());
  if (value && !context.errors.count) await parser.convertWorkflowTemplate(context, value);
  errors.push(context.errors.getErrors().map((error) => error.message));
}
console.log(JSON.stringify(errors));
