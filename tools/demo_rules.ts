/** An invented team's rules: three more than the default cap lets through. */
export const TEAM_RULES: string[] = [
  "Run the tests before you commit.",
  "Keep each commit to one change.",
  "Use the logger, never console.log.",
  "Store money as whole cents.",
  "Keep all times in UTC.",
  "Validate input at the API's edge.",
  "Ask before adding a dependency.",
  "Give exported functions a return type.",
  "Never edit generated files.",
  "Put each migration in its own file.",
  "Name tests after the behaviour.",
  "Prefer early returns to nesting.",
  "Never log card numbers.",
  "Never push to main.",
  "Update the docs with the code.",
];
