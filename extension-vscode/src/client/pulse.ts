/**
 * Pings a server again and again, and tells `changed` when it stops answering and when it answers again.
 * It gets `patienceMs` for each. Returns a function that ends this.
 */
export function watchPulse(ping: () => Promise<unknown>, patienceMs: number, changed: (hangs: boolean) => void) {
  let timer: NodeJS.Timeout | undefined;
  let ended = false;
  const ask = () => {
    let state: "asked" | "hangs" | "answered" = "asked";
    const overdue = () => {
      if (state !== "asked" || ended) return;
      state = "hangs";
      changed(true);
    };
    // If it is this process that was held up, the answer is waiting to be read.
    timer = setTimeout(() => setImmediate(overdue), patienceMs);
    const answered = () => {
      clearTimeout(timer);
      if (ended) return;
      if (state === "hangs") changed(false);
      state = "answered";
      timer = setTimeout(ask, patienceMs);
    };
    // A refusal is an answer too.
    ping().then(answered, answered);
  };
  timer = setTimeout(ask, patienceMs);
  return () => {
    ended = true;
    clearTimeout(timer);
  };
}
