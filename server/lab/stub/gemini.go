package stub

import (
	"net/http"

	"github.com/tidwall/gjson"
)

// gemini is the generateContent API, as Gemini CLI uses it.
type gemini struct {
	*stream
	// streaming is false for side requests, which all expect JSON.
	streaming bool
	tools     toolbox
}

func (g *gemini) read(body gjson.Result) (conversation []item, turn bool) {
	g.tools = newToolbox(body.Get("tools.#.functionDeclarations|@flatten"))
	for _, content := range body.Get("contents").Array() {
		if content.Get("role").Str == "model" {
			conversation = append(conversation, texts(assistant, content.Get("parts"))...)
			continue
		}
		for _, result := range content.Get("parts.#.functionResponse.response.@values|@flatten").Array() {
			conversation = append(conversation, item{role: tool, text: result.String()})
		}
		conversation = append(conversation, texts(user, content.Get("parts"))...)
	}
	if !g.streaming || !g.tools.ownLoop() {
		g.fixed = "{}"
	}
	return conversation, g.fixed == ""
}

func (*gemini) begin() {}

func (g *gemini) say(text string) {
	if g.streaming {
		g.data(encode(object{"candidates": []object{candidate(object{"text": text})}}))
	}
}

func (g *gemini) end(reply Reply) {
	last := candidate(object{"text": ""})
	switch {
	case !g.streaming:
		last = candidate(object{"text": g.fixed})
	case reply.Call != nil:
		name, arguments := g.tool(*reply.Call)
		last = candidate(object{"functionCall": object{"name": name, "args": arguments}})
	}
	last["finishReason"] = "STOP"
	tokens := max(reply.InputTokens, 10)
	response := object{
		"candidates":    []object{last},
		"usageMetadata": object{"promptTokenCount": tokens, "candidatesTokenCount": 5, "totalTokenCount": tokens + 5},
	}
	if g.streaming {
		g.data(encode(response))
	} else {
		g.plain(http.StatusOK, response)
	}
}

func (g *gemini) tool(call Call) (name string, arguments object) {
	switch name, arguments = g.tools.use(call); {
	case call.Questions != nil:
		arguments = questions(call, func(q Question) object { return object{"type": "choice", "multiSelect": q.Several} })
	case call.Plan != "":
		arguments = object{"plan_filename": call.Plan}
	case call.Old != "":
		arguments["instruction"] = "Change it"
	}
	return name, arguments
}

func candidate(part object) object {
	return object{"content": object{"role": "model", "parts": []object{part}}}
}
