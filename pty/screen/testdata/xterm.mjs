// Plays scripts on @xterm/headless for the Go tests: one JSON script per line
// in, one JSON answer per line out. See xterm_test.go for both shapes.
import { createInterface } from "node:readline";
import unicode11 from "@xterm/addon-unicode11";
import headless from "@xterm/headless";

function color(isDefault, isRGB, value) {
  if (isDefault) return "";
  return isRGB ? "#" + value.toString(16).padStart(6, "0") : String(value);
}

// isUnderline() is also true of a link, so this reads the flag that SGR sets.
const underlined = (cell) => cell.fg & 0x10000000;

function style(term, cell) {
  const bg = color(cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor());
  if (cell.getChars() === "") return `,${bg},0,`;
  const fg = color(cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor());
  const attrs = [
    cell.isBold(),
    cell.isDim(),
    cell.isItalic(),
    underlined(cell),
    cell.isBlink(),
    cell.isInverse(),
    cell.isInvisible(),
    cell.isStrikethrough(),
    cell.isOverline(),
  ].reduce((bits, on, i) => (on ? bits | (1 << i) : bits), 0);
  const link = cell.hasExtendedAttrs() && term._core._oscLinkService.getLinkData(cell.extended.urlId);
  return `${fg},${bg},${attrs},${link ? link.uri : ""}`;
}

function describeLine(term, line, cell) {
  const plain = ",,0,";
  let text = line.isWrapped ? "↪" : "";
  let current = plain;
  for (let x = 0; x < term.cols; x += Math.max(cell.getWidth(), 1)) {
    line.getCell(x, cell);
    const next = cell.isAttributeDefault() ? plain : style(term, cell);
    if (next !== current) text += `{${(current = next)}}`;
    text += (cell.getChars() || " ") + (cell.getWidth() === 2 ? "_" : "");
  }
  return text.replace(/ +$/, "");
}

function look(term, title) {
  const buffer = term.buffer.active;
  const cell = buffer.getNullCell();
  return {
    lines: Array.from({ length: buffer.baseY + term.rows }, (_, y) => describeLine(term, buffer.getLine(y), cell)),
    x: buffer.cursorX,
    y: buffer.cursorY,
    hidden: term._core.coreService.isCursorHidden,
    alt: buffer.type === "alternate",
    title,
  };
}

function play({ cols, rows, scrollback, steps }) {
  const windowOptions = { getWinSizeChars: true };
  const term = new headless.Terminal({
    cols,
    rows,
    scrollback,
    windowOptions,
    allowProposedApi: true,
    logLevel: "off",
  });
  term.loadAddon(new unicode11.Unicode11Addon());
  term.unicode.activeVersion = "11"; // VS Code's default
  term._core._oscLinkService._removeMarkerFromLink = () => {}; // or it forgets links that are still on screen

  const result = { views: [], replies: "" };
  let title = "";
  term.onTitleChange((text) => (title = text));
  term.onData((text) => (result.replies += text));

  const writes = steps.map((step) => Buffer.from(step.write ?? "", "base64"));
  const start = process.cpuUsage();
  try {
    steps.forEach((step, i) => {
      if (step.cols) term.resize(step.cols, step.rows);
      term._core.writeSync(writes[i]);
      if (step.look) result.views.push(look(term, title));
    });
  } catch (error) {
    result.error = String(error);
  }
  const { user, system } = process.cpuUsage(start);
  result.cpu = (user + system) * 1000;
  term.dispose();
  return result;
}

for await (const line of createInterface({ input: process.stdin })) {
  process.stdout.write(JSON.stringify(play(JSON.parse(line))) + "\n");
}
