import { useMemo } from "preact/hooks";
import { fileLink, renderReply } from "../src/model/markdown";
import { IconButton } from "./controls";
import { post } from "./host";

/** The last that an agent said in a message's turn. */
export function Reply({ id, text }: { id: string; text: string }) {
  const html = useMemo(() => renderReply(text), [text]);
  const follow = ({ target }: Event) => {
    const anchor = target instanceof Element ? target.closest("[data-file]") : null;
    const link = fileLink(anchor?.getAttribute("data-file") ?? "");
    if (link) post({ type: "openFile", id, link });
  };
  return (
    <>
      <h2>
        Reply
        <IconButton icon="copy" label="Copy Reply" onClick={() => post({ type: "copy", id, part: "reply" })} />
        <IconButton icon="go-to-file" label="Open Reply in Editor" onClick={() => post({ type: "openReply", id })} />
      </h2>
      <div
        class="reply"
        dir="auto"
        dangerouslySetInnerHTML={{ __html: html }}
        onClick={follow}
        onKeyDown={(event) => event.key === "Enter" && follow(event)}
      />
    </>
  );
}
