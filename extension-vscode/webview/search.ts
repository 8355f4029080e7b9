import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { type Found, NOTHING_FOUND } from "../src/model/rows";
import { listen, post } from "./host";

/** What the server has found for just these words. Undefined while it is still looking. */
export function useFound(words: string, live: boolean): Found | undefined {
  const [found, setFound] = useState(NOTHING_FOUND);
  // A question would start a server that the person has stopped.
  const wanted = live ? words : "";

  useEffect(() => post({ type: "search", words: wanted }), [wanted]);
  useLayoutEffect(
    () =>
      listen((message) => {
        if (message.type === "found") setFound(message.found);
        if (message.type !== "update" || message.cleared.length === 0) return;
        // Their texts may have been erased.
        const gone = new Set(message.cleared);
        setFound((before) => ({ ...before, messages: before.messages.filter(({ id }) => !gone.has(id)) }));
      }),
    [],
  );
  if (!wanted) return NOTHING_FOUND;
  return found.words === wanted ? found : undefined;
}
