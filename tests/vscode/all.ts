/** One process for all, so that they share a VS Code. */

import "./debugging.test";
import "./editing.test";
import "./lua.test";
import "./newProject.test";
import "./panel.test";
import "./profile.test";
import "./realBoard.test";
import "./repl.test";
import "./running.test";
import "./trust.test";
