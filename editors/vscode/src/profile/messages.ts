/** What the extension and the profile's webview say to each other. */

import type { Location, Profile } from "../protocol";

export interface ProfilePage {
  script: string;
  boardTitle: string;
  running: boolean;
  profile?: Profile;
  /** The code of each line that can be opened, by `placeName`. */
  code: Record<string, string>;
}

export type FromProfilePage = { kind: "ready" | "run" | "stop" | "clear" } | { kind: "open"; at: Location };

export const placeName = ({ file, line }: Location): string => `${file}:${line}`;
