// Turns an agent's reply into HTML that can load nothing and run nothing.
import MarkdownIt from "markdown-it";
import { excerpt } from "./text";

/** A place in a file, as a reply names it. */
export interface FileLink {
  path: string;
  line?: number;
  column?: number;
}

const NAME = String.raw`[\p{L}\p{N}\p{M}_@+.-]`;
const PLACE = String.raw`(?::(\d+)(?::(\d+)|-\d+)?|#L(\d+)(?:-L?\d+)?)`;
const PATH_IN_TEXT = new RegExp(
  String.raw`(?<![/:~]|${NAME})(~?(?:/|${NAME})+\.[a-z][a-z\d]{0,9}${PLACE}?)(?![\p{L}\p{N}/])`,
  "giu",
);
const PATH = new RegExp(String.raw`^([^:#]+)${PLACE}?$`, "u");
const WEB = /^(https?|mailto):/i;

/** Reads `src/a.ts`, `src/a.ts:3:7`, `src/a.ts:3-9` or `src/a.ts#L3`. */
export function fileLink(text: string): FileLink | undefined {
  const [, path, line, column, anchor] = PATH.exec(text) ?? [];
  if (!path || path.startsWith("//")) return undefined;
  return { path, line: Number(line ?? anchor) || undefined, column: Number(column) || undefined };
}

const markdown = new MarkdownIt({ html: false, breaks: true, linkify: true }).disable("image");
const { escapeHtml } = markdown.utils;
const { rules } = markdown.renderer;
// Otherwise README.md would be a site in Moldova.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
markdown.validateLink = (target) => WEB.test(target) || !!fileLink(target);

const fileAnchor = (target: string) => `<a role="link" tabindex="0" data-file="${escapeHtml(target)}">`;

/** Links the paths in a text. In prose, a bare name such as Node.js is left alone. */
function withPaths(text: string, within: "prose" | "code" | "link"): string {
  let [html, done] = ["", 0];
  for (const { 0: path, index } of text.matchAll(PATH_IN_TEXT)) {
    if (within === "link" || (!/[/:#]/.test(path) && (within === "prose" || path !== text))) continue;
    html += `${escapeHtml(text.slice(done, index))}${fileAnchor(path)}${escapeHtml(path)}</a>`;
    done = index + path.length;
  }
  return html + escapeHtml(text.slice(done));
}

// Links cannot nest, so `state.inLink` keeps a path in one from becoming another.
rules.text = (tokens, at, _, state = {}) => withPaths(tokens[at]?.content ?? "", state.inLink ? "link" : "prose");
rules.code_inline = (tokens, at, _, state = {}) =>
  `<code>${withPaths(tokens[at]?.content ?? "", state.inLink ? "link" : "code")}</code>`;
rules.link_open = (tokens, at, _, state = {}) => {
  const target = String(tokens[at]?.attrGet("href"));
  const address = escapeHtml(target);
  state.inLink = true;
  return WEB.test(target) ? `<a href="${address}" title="${address}">` : fileAnchor(markdown.normalizeLinkText(target));
};
rules.link_close = (_tokens, _at, _, state = {}) => {
  state.inLink = false;
  return "</a>";
};

export function renderReply(reply: string): string {
  return markdown.render(reply, {});
}

/** The first words of a reply, without its markup. */
export function replyExcerpt(reply: string): string {
  const inline = markdown.parse(reply.slice(0, 1000), {}).map(({ children, content }) => {
    return children?.map((token) => (token.type === "softbreak" ? " " : token.content)).join("") ?? content;
  });
  return excerpt(inline.join(" "));
}
