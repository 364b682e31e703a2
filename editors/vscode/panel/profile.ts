/** The profile's page. */

import type { FromProfilePage, ProfilePage } from "../src/profile/messages";
import { button, html, setText } from "./dom";
import { report } from "./profileReport";

declare function acquireVsCodeApi(): { postMessage(message: FromProfilePage): void };

const editor = acquireVsCodeApi();
let isRunning = false;

const title = html("h1");
const board = html("span", { class: "note" });
const runOrStop = button("Stop", () => editor.postMessage({ kind: isRunning ? "stop" : "run" }));
const clear = button("Clear", () => editor.postMessage({ kind: "clear" }));
const status = html("p", { class: "note", role: "status" });
const body = html("main");

window.addEventListener("message", ({ data }: MessageEvent<ProfilePage>) => {
  const { script, boardTitle, running, profile, code } = data;
  isRunning = running;
  setText(title, script);
  setText(board, `on ${boardTitle}`);
  setText(runOrStop, running ? "Stop" : "Profile again");
  setText(
    status,
    running
      ? "Profiling. The result appears when the program ends, or when you stop it."
      : "The run ended without a profile. The Ferrule terminal says why.",
  );
  status.hidden = Boolean(profile);
  clear.hidden = running;
  body.replaceChildren(
    ...(profile ? report(profile, code, (at) => editor.postMessage({ kind: "open", at })) : []),
  );
});

document.body.append(html("header", {}, title, board, runOrStop, clear), status, body);
editor.postMessage({ kind: "ready" });
