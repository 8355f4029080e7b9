import { Person } from "../protocol.gen";

/** Puts text on one line of at most `limit` characters, without the controls that could reorder what follows it. */
export function excerpt(text: string, limit = 200): string {
  const line = text
    .trimStart()
    .slice(0, limit * 4)
    .replace(/[\u202a-\u202e\u2066-\u2069]/g, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trimEnd();
  const characters = Array.from(line);
  return characters.length > limit ? `${characters.slice(0, limit - 1).join("")}…` : line;
}

/**
 * Keeps text from becoming a link or an icon. VS Code reads `[label](command:…)` in toasts and prompts
 * and `$(icon)` in pickers and the status bar. An invisible joiner breaks both and looks the same.
 */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u2060(");
}

/** Spells out the characters that would hide a part of a command, or reorder it. */
export function visible(text: string): string {
  return text.replace(/\r(?!\n)|(?![\r\n\t\u200c\u200d])[\p{Cc}\p{Cf}\u2028\u2029]/gu, codeOf);
}

/** The same, and also the joiners, selectors and fillers, in which words for a model can be hidden. */
export function spelledOut(text: string): string {
  return visible(text).replace(/[\p{Default_Ignorable_Code_Point}\p{Co}\p{Cn}]/gu, codeOf);
}

function codeOf(character: string): string {
  return `<U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}>`;
}

/** The other machine that an address names, if any. */
export function machineOf(address: string): string | undefined {
  return /^([^/:]+):.*\//.exec(address)?.[1];
}

/** Reports the person, in any window of this machine. Of one on another, there is only that machine's word. */
export function isPerson(party: string): boolean {
  return party === Person || (party.endsWith(`/${Person}`) && !machineOf(party));
}

/** A sender's name as the person reads it. */
export function partyName(party: string): string {
  if (!isPerson(party)) return party;
  return party === Person ? "you" : `you in ${party.slice(0, -Person.length - 1)}`;
}

/** Folds away the differences that a person who searches does not mean: letter case and Unicode form. */
export function fold(text: string): string {
  return text.normalize("NFKC").toLowerCase();
}

/** Joins the parts that are present. */
export function joined(separator: string, ...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(separator);
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** A length of time in its largest whole unit. */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 86_400) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86_400)} d`;
}

/** A name of the protocol, such as `in_progress`, as words. */
export function words(name: string): string {
  return name.replace(/[_-]/g, " ");
}

export function describeError(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
