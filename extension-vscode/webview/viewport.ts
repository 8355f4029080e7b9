import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { offsetsOf, rowsToDraw } from "../src/model/viewport";

/** The height taken for a row that has never been drawn. */
const GUESS = 68;
/** How far beyond each edge rows are drawn, so that a scroll shows no gap. */
const MARGIN = 400;

/**
 * Picks the rows of a long list to draw. Rows differ in height, so each element with a `data-id` is
 * measured once it is drawn; the browser's scroll anchoring hides the corrections.
 */
export function useViewport(ids: string[], pinned: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const heights = useRef(new Map<string, number>()).current;
  const [measured, setMeasured] = useState(0);
  const [sight, setSight] = useState({ top: 0, height: innerHeight });

  const look = () => {
    if (scroller.current) setSight({ top: scroller.current.scrollTop, height: scroller.current.clientHeight });
  };
  const observer = useMemo(
    () =>
      new ResizeObserver((entries) => {
        for (const { target, borderBoxSize } of entries) {
          const id = target.getAttribute("data-id");
          const height = borderBoxSize[0]?.blockSize;
          if (target === scroller.current) look();
          if (!id || !height || heights.get(id) === height) continue;
          heights.set(id, height);
          setMeasured((count) => count + 1);
        }
      }),
    [],
  );

  const offsets = useMemo(() => offsetsOf(ids.map((id) => heights.get(id) ?? GUESS)), [ids, measured]);
  const drawn = rowsToDraw(offsets, sight.top - MARGIN, sight.top + sight.height + MARGIN, pinned);

  useLayoutEffect(() => {
    if (!scroller.current) return;
    for (const element of [scroller.current, ...scroller.current.querySelectorAll("[data-id]")]) {
      observer.observe(element, { box: "border-box" });
    }
    return () => observer.disconnect();
  }, [drawn.map((index) => ids[index]).join()]);

  /** The space that the rows from `start` up to `end` would take. */
  const span = (start: number, end: number) => (offsets[end] ?? 0) - (offsets[start] ?? 0);
  return { scroller, drawn, span, onScroll: look, pageRows: Math.max(1, Math.floor(sight.height / GUESS)) };
}
