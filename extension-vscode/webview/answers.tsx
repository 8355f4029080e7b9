import { useState } from "preact/hooks";
import { joined, visible } from "../src/model/text";
import { Allow, type AnswerParams, Deny, type Prompt } from "../src/protocol.gen";
import { Icon } from "./controls";

interface AnswersProps {
  prompt: Prompt;
  ready: boolean;
  onAnswer: (answer: Omit<AnswerParams, "id">) => void;
}

/** A prompt's options as buttons, and its field for a text. */
export function Answers({ prompt: { kind, options, several, freeText }, ready, onAnswer }: AnswersProps) {
  const [picked, setPicked] = useState<string[]>([]);
  const [text, setText] = useState("");
  const question = kind === "question";
  const hint = question ? "Or type an answer" : "Or deny with a reason";

  const press = (id: string) => {
    if (several) setPicked(picked.includes(id) ? picked.filter((each) => each !== id) : [...picked, id]);
    else onAnswer({ options: [id], text: id === Deny && !question ? text : "" });
  };

  return (
    <>
      <div class={joined(" ", "choices", options.some(({ description }) => description) && "described")}>
        {options.map(({ id, label, description }) => (
          <button
            key={id}
            class={id === Allow ? "primary" : "secondary"}
            aria-disabled={!ready}
            aria-pressed={several ? picked.includes(id) : undefined}
            onClick={({ detail }) => ready && (several || detail < 2) && press(id)}
          >
            {several && <Icon name={picked.includes(id) ? "pass-filled" : "circle-large-outline"} />}
            <bdi>{visible(label)}</bdi>
            {description && <small dir="auto">{visible(description)}</small>}
          </button>
        ))}
        {several && (
          <button
            class="primary"
            aria-disabled={!ready || picked.length === 0}
            onClick={() => picked.length > 0 && onAnswer({ options: picked })}
          >
            Answer
          </button>
        )}
      </div>
      {freeText && (
        <input
          type="text"
          dir="auto"
          placeholder={hint}
          aria-label={hint}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={({ key, isComposing }) => {
            if (key === "Enter" && !isComposing && text.trim()) onAnswer({ options: question ? [] : [Deny], text });
          }}
        />
      )}
    </>
  );
}
