import * as vscode from "vscode";
import { DEBUG_TYPE } from "../protocol";
import { mentions } from "./mentions";

const LONGEST_VALUE = 40;
/** What is code rather than data. */
const UNSHOWN_TYPES = new Set(["module", "type", "function", "closure", "bound_method", "generator"]);

interface Variable {
  name: string;
  value: string;
  type?: string;
  variablesReference: number;
}

const isData = ({ type }: Variable): boolean => !UNSHOWN_TYPES.has(type ?? "");

/** Reads a paused frame's variables and their attributes. It runs none of the program's code. */
async function frameReader(
  session: vscode.DebugSession,
  frameId: number,
): Promise<(dotted: string) => Promise<Variable | undefined>> {
  const known = new Map<number, Variable[]>();
  async function inside(variablesReference: number): Promise<Variable[]> {
    if (variablesReference === 0) return [];
    const request = { variablesReference, filter: "named" };
    const variables =
      known.get(variablesReference) ??
      ((await session.customRequest("variables", request)) as { variables: Variable[] }).variables;
    known.set(variablesReference, variables);
    return variables;
  }

  const { scopes } = (await session.customRequest("scopes", { frameId })) as { scopes: Variable[] };
  const reachable: Variable[] = [];
  for (const scope of scopes)
    if (scope.name !== "Board") reachable.push(...(await inside(scope.variablesReference)));
  return async (dotted) => {
    const [first, ...attributes] = dotted.split(".");
    let variable = reachable.find(({ name }) => name === first);
    for (const attribute of attributes)
      variable = (await inside(variable?.variablesReference ?? 0)).find(({ name }) => name === attribute);
    return variable;
  };
}

/** Shows each variable of the paused function once, beside the last line so far that names it. */
export const inlineValues: vscode.InlineValuesProvider = {
  async provideInlineValues(document, _visible, { frameId, stoppedLocation }) {
    const session = vscode.debug.activeDebugSession;
    if (session?.type !== DEBUG_TYPE) return [];
    const values: vscode.InlineValue[] = [];
    try {
      const read = await frameReader(session, frameId);
      for (const [name, line] of mentions(document.getText(), stoppedLocation.start.line)) {
        const variable = await read(name);
        if (!variable || !isData(variable)) continue;
        const { value } = variable;
        const shown = value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE)}…` : value;
        values.push(new vscode.InlineValueText(document.lineAt(line).range, `${name} = ${shown}`));
      }
    } catch {
      // The program has moved on, and the editor will ask again at its next stop.
      return [];
    }
    return values;
  },
};
